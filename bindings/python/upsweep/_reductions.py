"""The reductions, argmin and argmax, for every kind of input."""

import math
import operator
from typing import SupportsFloat, SupportsIndex

from upsweep import _dtypes
from upsweep._axes import one_axis, reduced_axes
from upsweep._compaction import backend_for_marks, counted, integers_from
from upsweep._job import Job
from upsweep._libraries import Array, Shape, adopt, adopt_marks
from upsweep._native import MAX_RANK, Algorithm, Lines, Op
from upsweep._publish import publish
from upsweep._signatures import Axes, BackendName, Extreme, Input, Search, Total

_AXES_DOC = """axis: an axis or a tuple of them. None takes all.
        keepdims: leave each reduced axis in the result, with one element.
        initial: a value to start every result.
        by_keys: a number for each position on one axis. Each run of equal ones gives a result."""


def _aim(job: Job, axis: Axes, keepdims: bool, name: str) -> Shape:
    """Points the job at one line for each result, and returns the results' shape."""
    shape = tuple(job.source.shape)
    reduced = reduced_axes(axis, len(shape))
    kept = tuple(k for k in range(len(shape)) if k not in reduced)
    kept_shape = tuple(shape[k] for k in kept)
    length = math.prod(shape[k] for k in reduced)
    needs_a_value = job.algorithm is not Algorithm.reduce or _dtypes.compares(job.op)
    if length == 0 and needs_a_value and job.initial is None:
        raise ValueError(f"an empty line has no {name}: the input has shape {shape}")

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
        permuted = job.library.permute(job.source, kept + reduced)
        job.source = job.library.reshape(permuted, (*kept_shape, length))
        job.axis = len(kept)
    if keepdims:
        return tuple(1 if k in reduced else n for k, n in enumerate(shape))
    return kept_shape


def _aim_at_runs(job: Job, axis: Axes, by_keys: Input) -> Shape:
    """As `_aim`, with one result for each run. The axis stays."""
    if isinstance(axis, tuple):
        raise TypeError("with by_keys, axis must be one axis or None")
    if axis is None or job.source.ndim == 0:
        job.source = job.library.flatten(job.source)
    shape = tuple(job.source.shape)
    job.axis = 0 if axis is None else one_axis(axis, len(shape))
    library, keys = job.marks = adopt_marks(by_keys, "by_keys", job.library)
    if tuple(keys.shape) != (shape[job.axis],):
        raise ValueError(
            f"by_keys has shape {tuple(keys.shape)}, and the axis {shape[job.axis]} elements"
        )
    place = backend_for_marks(library, job.library, job.backend)
    runs = counted(Algorithm.run_lengths, library, keys, job.threads, place)
    job.results = count = runs.results or 0
    if len(shape) == 1:
        job.algorithm, job.lines = Algorithm.reduce_by_key, Lines.along_last
    else:
        lengths = integers_from(runs)
        starts = Job(library, Algorithm.offsets, Op.plus, lengths, runs.lines, job.threads, place)
        job.marks, job.lines = (library, starts.run((count + 1,), None, None)), Lines.by_offsets
    return (*shape[: job.axis], count, *shape[job.axis + 1 :])


def _reduction(
    a: Input, op: Op, initial: SupportsFloat | None, threads: int, backend: str | None
) -> Job:
    library, source = adopt(a)
    return Job(
        library, Algorithm.reduce, op, source, Lines.along_axis, threads, backend, initial=initial
    )


def total(name: str, op: Op, noun: str) -> Total:
    def general(
        a: Input,
        axis: Axes = None,
        dtype: object = None,
        out: Array | None = None,
        keepdims: bool = False,
        initial: SupportsFloat | None = None,
        *,
        by_keys: Input | None = None,
        threads: int = 0,
        backend: BackendName | None = None,
    ) -> Array:
        job = _reduction(a, op, initial, threads, backend)
        if by_keys is not None:
            return job.run(_aim_at_runs(job, axis, by_keys), dtype, out)
        return job.run(_aim(job, axis, keepdims, name), dtype, out)

    doc = f"""Return the {noun} of the elements, as numpy.{name} does.

        {_AXES_DOC}
        dtype: the type to combine in, and the result's."""
    return publish(general, name, Algorithm.reduce, op, doc)


def extreme(name: str, op: Op) -> Extreme:
    def general(
        a: Input,
        axis: Axes = None,
        out: Array | None = None,
        keepdims: bool = False,
        initial: SupportsFloat | None = None,
        *,
        by_keys: Input | None = None,
        threads: int = 0,
        backend: BackendName | None = None,
    ) -> Array:
        job = _reduction(a, op, initial, threads, backend)
        if by_keys is not None:
            return job.run(_aim_at_runs(job, axis, by_keys), None, out)
        return job.run(_aim(job, axis, keepdims, op.name), None, out)

    doc = f"""Return the {op.name} of the elements, or NaN if there is one, as numpy.{name} does.

        {_AXES_DOC}"""
    return publish(general, name, Algorithm.reduce, op, doc)


def search(name: str, algorithm: Algorithm, noun: str) -> Search:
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
        library, source = adopt(a)
        job = Job(library, algorithm, Op.plus, source, Lines.along_axis, threads, backend)
        return job.run(_aim(job, axis, keepdims, noun), None, out)

    doc = f"""Return the index of the first NaN, else of the first {noun}, as numpy.{name} does.

        axis: the axis to search along. None gives an index into the flattened input.
        keepdims: leave the searched axes in the result, with one element."""
    return publish(general, name, algorithm, Op.plus, doc)
