"""The reductions and searches, for every kind of input."""

import math
import operator
from collections.abc import Iterator
from typing import Any, NamedTuple, SupportsIndex

import numpy as np

from upsweep import _dtypes
from upsweep._axes import one_axis, reduced_axes
from upsweep._chunks import Totals, are_chunks, nulls_for, total_of_column, total_of_iterator
from upsweep._compaction import backend_for_marks, counted, integers_from
from upsweep._job import Job
from upsweep._libraries import Array, Library, Shape, adopt, adopt_marks
from upsweep._libraries.columns import Column
from upsweep._lines import apply_marks, chosen_marks
from upsweep._native import MAX_RANK, Algorithm, Lines, Op
from upsweep._publish import publish
from upsweep._rules import Work
from upsweep._signatures import Axes, BackendName, Function, Input, Number

_AXES_DOC = """axis: an axis or a tuple of them. None takes all.
        keepdims: leave each reduced axis in the result, with one element.
        initial: a value to start every result.
        where: booleans that broadcast to the input, and say which elements count.
        by_keys: a number for each position on one axis. Each run of equal ones gives a result.
        by_offsets: k + 1 rising positions on one axis. Each segment between them gives a result."""
_LEFT_OUT = np._NoValue
"""NumPy's own default, which its wrappers pass on."""
_DEFAULTS: dict[str, Any] = {"keepdims": False, "initial": None, "where": True}


class Request(NamedTuple):
    work: Work
    axis: Axes
    dtype: object
    out: Array | None
    keepdims: bool
    threads: int
    backend: str | None
    initial: Number | None = None
    where: Any = True
    marks: Input | None = None
    marked_by: str | None = None

    def job_for(self, library: Library, source: Array) -> Job:
        job = Job(library, self.work, source, Lines.along_axis, self.threads, self.backend)
        job.initial = self.initial
        return job


def _aim(job: Job, axis: Axes, keepdims: bool) -> Shape:
    """Points the job at one line for each result, and returns the results' shape."""
    shape = tuple(job.source.shape)
    reduced = reduced_axes(axis, len(shape))
    kept = tuple(k for k in range(len(shape)) if k not in reduced)
    kept_shape = tuple(shape[k] for k in kept)
    length = math.prod(shape[k] for k in reduced)
    if length == 0 and job.work.selects and job.initial is None:
        call = job.work.algorithm.name if job.work.searches else job.work.op.name
        raise ValueError(f"attempt to get {call} of an empty line: the input has shape {shape}")

    if not shape:
        job.source = job.library.reshape(job.source, (1,))
    if not kept:
        job.lines = Lines.whole
    elif len(reduced) == 1:
        job.axis = reduced[0]
    elif job.is_on_cpu and len(shape) <= MAX_RANK:
        job.lines = Lines.along_axes
        job.axis = sum(1 << k for k in reduced)
    else:
        # A device would take each line in a launch of its own, which costs more than a copy.
        job.rearrange(kept + reduced, (*kept_shape, length))
        job.axis = len(kept)
    if keepdims:
        return tuple(1 if k in reduced else n for k, n in enumerate(shape))
    return kept_shape


def _aim_at_segments(job: Job, asked: Request, has_wide_type: bool) -> Shape:
    """As `_aim`, with one result for each segment. The axis stays."""
    if isinstance(asked.axis, tuple):
        raise TypeError(f"with {asked.marked_by}, axis must be one axis or None")
    if asked.axis is None or job.source.ndim == 0:
        job.source = job.library.flatten(job.source)
    job.axis = 0 if asked.axis is None else one_axis(asked.axis, job.source.ndim)
    if asked.marked_by == "by_keys":
        _mark_runs(job, asked.marks, has_wide_type)
    else:
        job.results = max(apply_marks(job, asked.marks, "by_offsets") - 1, 0)
    return job.written_shape()


def _mark_runs(job: Job, by_keys: Any, has_wide_type: bool) -> None:
    shape = tuple(job.source.shape)
    library, keys = job.marks = adopt_marks(by_keys, "by_keys", job.library)
    if tuple(keys.shape) != (shape[job.axis],):
        raise ValueError(
            f"by_keys has shape {tuple(keys.shape)}, and the axis {shape[job.axis]} elements"
        )
    place = backend_for_marks(library, job.library, job.backend)
    runs = counted(Algorithm.run_lengths, library, keys, job.threads, place)
    job.results = count = runs.results or 0
    if len(shape) == 1 and not has_wide_type:
        job.work = job.work._replace(algorithm=Algorithm.reduce_by_key)
        job.lines = Lines.along_last
    else:
        lengths = integers_from(runs)
        starts = Job(library, Work(Algorithm.offsets), lengths, runs.lines, job.threads, place)
        job.marks, job.lines = (library, starts.run((count + 1,), None, None)), Lines.by_offsets


def _mask(asked: Request, inputs: Library, shape: Shape) -> tuple[Library, Array] | None:
    if asked.where is True:
        return None
    if asked.marked_by:
        raise TypeError(f"where and {asked.marked_by} cannot both be given")
    if asked.work.selects and asked.initial is None:
        raise ValueError("a minimum or maximum has no identity, so where needs initial")
    library, mask = adopt_marks(asked.where, "where", inputs)
    if not hasattr(asked.where, "dtype"):
        mask = mask.astype(bool, copy=False)
    if (name := library.type_name(mask.dtype)) != "bool":
        raise TypeError(f"where holds {name}, not bool")
    fits = all(m in (1, n) for m, n in zip(reversed(mask.shape), reversed(shape), strict=False))
    if mask.ndim > len(shape) or not fits:
        raise ValueError(f"where has shape {tuple(mask.shape)}, and does not broadcast to {shape}")
    return library, mask


def _run_whole(asked: Request, library: Library, source: Array) -> Array:
    job = asked.job_for(library, source)
    job.mask = _mask(asked, library, tuple(source.shape))
    if not asked.marked_by:
        return job.run(_aim(job, asked.axis, asked.keepdims), asked.dtype, asked.out)
    dtypes = (
        source.dtype,
        asked.dtype,
        None if asked.out is None else library.adopt_out(asked.out).dtype,
    )
    is_wide = any(_dtypes.is_wide(library.type_name(each)) for each in dtypes if each is not None)
    return job.run(_aim_at_segments(job, asked, is_wide), asked.dtype, asked.out)


def _run_iterator(asked: Request, chunks: Iterator[object]) -> Array:
    if asked.where is not True or asked.marked_by or isinstance(asked.axis, tuple):
        raise TypeError("an iterator of chunks takes no where, segments or tuple of axes")
    if asked.keepdims and asked.axis is None:
        raise TypeError("an iterator of chunks takes keepdims only with axis 0")
    totals = Totals(asked.job_for, asked.dtype, asked.out)
    total_of_iterator(chunks, asked.axis, asked.work, totals)
    if totals.is_empty:
        return _run_whole(asked, *adopt(totals.last))
    return totals.result((1,) * bool(asked.keepdims) + tuple(totals.last.shape[1:]))


def _run(a: Any, asked: Request) -> Array:
    for name, default in _DEFAULTS.items():
        if getattr(asked, name) is _LEFT_OUT:
            asked = asked._replace(**{name: default})
    if are_chunks(a):
        return _run_iterator(asked, a)
    nulls = nulls_for(asked.work)
    column = None if asked.marked_by else Column.of(a, "a", nulls)
    if column is None or not reduced_axes(asked.axis, 1):
        return _run_whole(asked, *adopt(a, "a", nulls))
    mask = _mask(asked, adopt(column.empty)[0], (column.length,))
    totals = Totals(asked.job_for, asked.dtype, asked.out)
    total_of_column(column, mask and np.broadcast_to(mask[1], column.length), totals)
    return totals.result((1,) * bool(asked.keepdims))


def total(name: str, op: Op, summary: str, example: str, skips_nan: bool = False) -> Function:
    work = Work(Algorithm.reduce, op, skips_nan)

    def general(
        a: Input,
        axis: Axes = None,
        dtype: object = None,
        out: Array | None = None,
        keepdims: bool = False,
        initial: Number | None = None,
        where: Input = True,
        *,
        by_offsets: Input | None = None,
        by_keys: Input | None = None,
        threads: int = 0,
        backend: BackendName | None = None,
    ) -> Array:
        options = threads, backend, initial, where, *chosen_marks(by_offsets, None, by_keys)
        return _run(a, Request(work, axis, dtype, out, keepdims, *options))

    doc = f"""Return the {summary}, as numpy.{name} does.

        {_AXES_DOC}
        dtype: the type to combine in, and the result's."""
    return publish(general, name, work, doc, example)


def extreme(name: str, op: Op, summary: str, example: str, skips_nan: bool = False) -> Function:
    work = Work(Algorithm.reduce, op, skips_nan)

    def general(
        a: Input,
        axis: Axes = None,
        out: Array | None = None,
        keepdims: bool = False,
        initial: Number | None = None,
        where: Input = True,
        *,
        by_offsets: Input | None = None,
        by_keys: Input | None = None,
        threads: int = 0,
        backend: BackendName | None = None,
    ) -> Array:
        options = threads, backend, initial, where, *chosen_marks(by_offsets, None, by_keys)
        return _run(a, Request(work, axis, None, out, keepdims, *options))

    doc = f"""Return the {summary}, as numpy.{name} does.

        {_AXES_DOC}"""
    return publish(general, name, work, doc, example)


def search(
    name: str, algorithm: Algorithm, summary: str, example: str, skips_nan: bool = False
) -> Function:
    work = Work(algorithm, skips_nan=skips_nan)

    def general(
        a: Input,
        axis: SupportsIndex | None = None,
        out: Array | None = None,
        *,
        keepdims: bool = False,
        threads: int = 0,
        backend: BackendName | None = None,
    ) -> Array:
        if axis is not None:
            operator.index(axis)  # refuses a tuple
        return _run(a, Request(work, axis, None, out, keepdims, threads, backend))

    doc = f"""Return the index of the first {summary}, as numpy.{name} does.

        axis: the axis to search along. None gives an index into the flattened input.
        keepdims: leave the searched axes in the result, with one element."""
    return publish(general, name, work, doc, example)
