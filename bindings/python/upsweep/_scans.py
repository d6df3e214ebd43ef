"""The scans and `offsets`, for every kind of input."""

import math
from typing import SupportsFloat, SupportsIndex

from upsweep import _dtypes
from upsweep._axes import one_axis
from upsweep._job import Job
from upsweep._libraries import Array, adopt, adopt_marks
from upsweep._native import Algorithm, Lines, Op
from upsweep._publish import publish
from upsweep._signatures import BackendName, Input, Offsets, Scan


def _cut_into_segments(job: Job, choices: dict[Lines, Input | None]) -> None:
    given = [lines for lines, marks in choices.items() if marks is not None]
    if not given:
        return
    if len(given) > 1:
        raise ValueError(f"{given[0].name} and {given[1].name} cannot both be given")
    job.lines = given[0]
    library, marks = job.marks = adopt_marks(choices[job.lines], job.lines.name, job.library)
    if marks.ndim != 1:
        raise ValueError(f"{job.lines.name} has shape {tuple(marks.shape)}, not one dimension")
    marks_type = library.type_name(marks.dtype)
    if job.lines is Lines.by_offsets and not _dtypes.is_integer(marks_type):
        raise TypeError(f"by_offsets holds {marks_type}, not integers")


def scan(name: str, op: Op, summary: str) -> Scan:
    def general(
        a: Input,
        axis: SupportsIndex | None = None,
        dtype: object = None,
        out: Array | None = None,
        *,
        exclusive: bool = False,
        reverse: bool = False,
        initial: SupportsFloat | None = None,
        by_offsets: Input | None = None,
        by_flags: Input | None = None,
        by_keys: Input | None = None,
        threads: int = 0,
        backend: BackendName | None = None,
    ) -> Array:
        library, source = adopt(a)
        if source.ndim != 1 and (axis is None or source.ndim == 0):
            source = library.reshape(source, (math.prod(source.shape),))
        algorithm = Algorithm.exclusive_scan if exclusive else Algorithm.inclusive_scan
        job = Job(library, algorithm, op, source, Lines.along_axis, threads, backend)
        job.axis = 0 if axis is None else one_axis(axis, source.ndim)
        job.reverse = bool(reverse)
        job.initial = initial
        _cut_into_segments(
            job, {Lines.by_offsets: by_offsets, Lines.by_flags: by_flags, Lines.by_keys: by_keys}
        )
        return job.run(tuple(source.shape), dtype, out)

    doc = f"""Return the running {summary}.

        axis: the axis to scan along. None flattens the input.
        dtype: the type to combine in, and the result's.
        exclusive: leave each element out of its own result.
        reverse: scan each line or segment from its end.
        initial: a value to start every line or segment.
        by_offsets: k + 1 integers, rising from 0 to n, that cut the axis into k segments.
        by_flags: n flags; a segment starts at each that is not 0.
        by_keys: n numbers; a segment is a run of equal ones."""
    return publish(general, name, Algorithm.inclusive_scan, op, doc)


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
