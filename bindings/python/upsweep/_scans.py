"""The scans, `fill_forward` and `offsets`, for every kind of input."""

from collections.abc import Sequence
from typing import Any, SupportsIndex

import numpy as np

from upsweep._axes import one_axis
from upsweep._chunks import are_chunks, nulls_for, scan_column, scan_iterator
from upsweep._job import Job
from upsweep._libraries import Array, Library, adopt, is_tensor
from upsweep._libraries.columns import Column
from upsweep._lines import Options, apply_options, axis_or_dim, chosen_marks
from upsweep._native import Algorithm, Lines, Op, WithoutAxis
from upsweep._publish import publish, traceable_on_tensors, untraced
from upsweep._rules import Work
from upsweep._signatures import BackendName, Function, Input, Number

_LINES_DOC = """reverse: take each line or segment from its end.
        by_offsets: k + 1 integers, rising from 0 to n, that cut the axis into k segments.
        by_flags: n flags; a segment starts at each that is not 0.
        by_keys: n numbers; a segment is a run of equal ones."""
_DTYPE_DOC = "dtype: the type to combine in, and the result's."


@untraced
def run_scan(
    work: Work,
    a: Any,
    options: Options,
    out: Array | None = None,
    includes_initial: bool = False,
    argument: str = "a",
) -> Array:
    if options.exclusive:
        work = work._replace(algorithm=Algorithm.exclusive_scan)

    def job_for(library: Library, source: Array) -> Job:
        job = Job(library, work, source, Lines.along_axis, options.threads, options.backend)
        job.axis = 0 if options.dim is None else one_axis(options.dim, source.ndim)
        job.includes_initial = includes_initial
        apply_options(job, options)
        return job

    if are_chunks(a):
        if out is not None or options.reverse or options.marked_by:
            raise TypeError("an iterator of chunks takes no out, reverse or segments")
        return scan_iterator(a, options.dim, work, job_for, options.dtype)
    column = None if options.marked_by else Column.of(a, argument, nulls_for(work))
    if column and not (isinstance(out, np.ndarray) and column.may_overlap(out)):
        return scan_column(column, job_for, options.dtype, out)

    library, source = adopt(a, argument, nulls_for(work))
    if options.dim is None or source.ndim == 0:
        source = library.flatten(source)
    job = job_for(library, source)
    return job.run(job.written_shape(), options.dtype, out)


def _is_for_operator(a: Any, dtype: Any, out: Array | None) -> bool:
    """PyTorch's operators have the derivatives of real numbers."""
    return out is None and is_tensor(a) and not a.is_complex() and "complex" not in str(dtype)


def scan(name: str, op: Op, summary: str, example: str, skips_nan: bool = False) -> Function:
    work = Work(Algorithm.inclusive_scan, op, skips_nan)
    has_operator = not work.selects and not skips_nan

    def general(
        a: Input,
        axis: SupportsIndex | None = None,
        dtype: object = None,
        out: Array | None = None,
        *,
        dim: SupportsIndex | None = None,
        exclusive: bool = False,
        reverse: bool = False,
        initial: Number | None = None,
        by_offsets: Input | None = None,
        by_flags: Input | None = None,
        by_keys: Input | None = None,
        threads: int = 0,
        backend: BackendName | None = None,
    ) -> Array:
        along = axis_or_dim(axis, dim, None)
        marks = chosen_marks(by_offsets, by_flags, by_keys)
        options = Options(along, reverse, initial, *marks, threads, backend, exclusive, dtype)
        if has_operator and _is_for_operator(a, dtype, out):
            from upsweep import _torch

            return _torch.scan(op, a, options)
        return run_scan(work, a, options, out)

    doc = f"""Return the running {summary}.

        axis: the axis to scan along. None flattens the input.
        dim: PyTorch's name for axis.
        {_DTYPE_DOC}
        exclusive: leave each element out of its own result.
        initial: a value to start every line or segment.
        {_LINES_DOC}"""
    shortcut = publish(general, name, work, doc, example)
    return traceable_on_tensors(shortcut, general) if has_operator else shortcut


def cumulative(name: str, op: Op, noun: str, example: str) -> Function:
    work = Work(Algorithm.inclusive_scan, op)

    def general(
        x: Input,
        /,
        *,
        axis: SupportsIndex | None = None,
        dtype: object = None,
        out: Array | None = None,
        include_initial: bool = False,
        threads: int = 0,
        backend: BackendName | None = None,
    ) -> Array:
        given: Any = adopt(x, "x")[1] if isinstance(x, Sequence) else x
        if axis is None and len(getattr(given, "shape", ())) > 1:
            raise ValueError("x has more than one dimension, so axis is required")
        options = Options(
            0 if axis is None else axis, threads=threads, backend=backend, dtype=dtype
        )
        if _is_for_operator(given, dtype, out):
            from upsweep import _torch

            return _torch.scan(op, given, options, bool(include_initial))
        return run_scan(work, given, options, out, bool(include_initial), "x")

    doc = f"""Return the running {noun}, as the array API and numpy.{name} do.

        axis: the axis to scan along. Only an input of one dimension may leave it out.
        {_DTYPE_DOC}
        include_initial: start each line with the {noun} of nothing, which makes it one longer."""
    shortcut = publish(general, name, work, doc, example, WithoutAxis.refuses)
    return traceable_on_tensors(shortcut, general)


def fill_forward(example: str) -> Function:
    work = Work(Algorithm.fill_forward)

    def general(
        x: Input,
        axis: SupportsIndex = 0,
        *,
        out: Array | None = None,
        reverse: bool = False,
        initial: Number | None = None,
        by_offsets: Input | None = None,
        by_flags: Input | None = None,
        by_keys: Input | None = None,
        threads: int = 0,
        backend: BackendName | None = None,
    ) -> Array:
        if axis is None:
            raise TypeError("axis must be an integer")
        marks = chosen_marks(by_offsets, by_flags, by_keys)
        return run_scan(
            work, x, Options(axis, reverse, initial, *marks, threads, backend), out, argument="x"
        )

    doc = f"""Return the input with each NaN or NaT replaced by the last value before it.

        This is pandas's ffill, and with reverse its bfill.

        axis: the axis to fill along.
        initial: a value for the gaps at the start of a line or segment, which otherwise stay.
        {_LINES_DOC}"""
    return publish(general, "fill_forward", work, doc, example, WithoutAxis.takes_first)


def offsets(example: str) -> Function:
    work = Work(Algorithm.offsets)

    def general(
        counts: Input,
        *,
        dtype: object = None,
        out: Array | None = None,
        threads: int = 0,
        backend: BackendName | None = None,
    ) -> Array:
        library, source = adopt(counts, "counts")
        if source.ndim != 1:
            raise ValueError(f"counts has shape {tuple(source.shape)}, not one dimension")
        job = Job(library, work, source, Lines.along_last, threads, backend)
        return job.run((source.shape[0] + 1,), dtype, out)

    doc = """Return the n + 1 offsets of n counts: 0, then their running sum.

        dtype: the type to add in, and the result's. By default, that of cumsum."""
    return publish(general, "offsets", work, doc, example)
