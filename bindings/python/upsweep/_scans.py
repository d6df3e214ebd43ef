"""The scans and `offsets`, for every kind of input."""

from typing import SupportsFloat, SupportsIndex

from upsweep import _dtypes
from upsweep._axes import one_axis
from upsweep._job import Job
from upsweep._libraries import Array, adopt, is_tensor
from upsweep._lines import Options, apply_options, axis_or_dim, chosen_marks
from upsweep._native import Algorithm, Lines, Op
from upsweep._publish import publish, traceable_on_tensors, untraced
from upsweep._signatures import BackendName, Input, Offsets, Scan


@untraced
def run_scan(op: Op, a: Input, options: Options, out: Array | None = None) -> Array:
    library, source = adopt(a)
    if options.dim is None or source.ndim == 0:
        source = library.flatten(source)
    algorithm = Algorithm.exclusive_scan if options.exclusive else Algorithm.inclusive_scan
    job = Job(library, algorithm, op, source, Lines.along_axis, options.threads, options.backend)
    job.axis = 0 if options.dim is None else one_axis(options.dim, source.ndim)
    apply_options(job, options)
    return job.run(tuple(source.shape), options.dtype, out)


def scan(name: str, op: Op, summary: str) -> Scan:
    is_operator = not _dtypes.compares(op)

    def general(
        a: Input,
        axis: SupportsIndex | None = None,
        dtype: object = None,
        out: Array | None = None,
        *,
        dim: SupportsIndex | None = None,
        exclusive: bool = False,
        reverse: bool = False,
        initial: SupportsFloat | None = None,
        by_offsets: Input | None = None,
        by_flags: Input | None = None,
        by_keys: Input | None = None,
        threads: int = 0,
        backend: BackendName | None = None,
    ) -> Array:
        along = axis_or_dim(axis, dim, None)
        marks = chosen_marks(by_offsets, by_flags, by_keys)
        options = Options(along, reverse, initial, *marks, threads, backend, exclusive, dtype)
        if is_operator and out is None and is_tensor(a):
            from upsweep import _torch

            return _torch.scan(name, a, options)
        return run_scan(op, a, options, out)

    doc = f"""Return the running {summary}.

        axis: the axis to scan along. None flattens the input.
        dim: PyTorch's name for axis.
        dtype: the type to combine in, and the result's.
        exclusive: leave each element out of its own result.
        reverse: scan each line or segment from its end.
        initial: a value to start every line or segment.
        by_offsets: k + 1 integers, rising from 0 to n, that cut the axis into k segments.
        by_flags: n flags; a segment starts at each that is not 0.
        by_keys: n numbers; a segment is a run of equal ones."""
    shortcut = publish(general, name, Algorithm.inclusive_scan, op, doc)
    return traceable_on_tensors(shortcut, general) if is_operator else shortcut


def offsets() -> Offsets:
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
        job = Job(library, Algorithm.offsets, Op.plus, source, Lines.along_last, threads, backend)
        return job.run((source.shape[0] + 1,), dtype, out)

    doc = """Return the n + 1 offsets of n counts: 0, then their running sum.

        dtype: the type to add in, and the result's. By default, that of cumsum."""
    return publish(general, "offsets", Algorithm.offsets, Op.plus, doc)
