"""What calls are told of their lines."""

from typing import Any, NamedTuple, SupportsIndex

from upsweep import _dtypes
from upsweep._job import Job
from upsweep._libraries import adopt_marks
from upsweep._native import Lines
from upsweep._signatures import Input


class Options(NamedTuple):
    """In the order of the arguments of PyTorch's operators. The last two are only for scans."""

    dim: Any = -1
    reverse: bool = False
    initial: Any = None
    marks: Any = None
    marked_by: str | None = None
    threads: int = 0
    backend: str | None = None
    exclusive: bool = False
    dtype: Any = None


def axis_or_dim(
    axis: SupportsIndex | None, dim: SupportsIndex | None, default: int | None
) -> SupportsIndex | None:
    if dim is None:
        return axis
    if axis != default:
        raise TypeError("axis and dim cannot both be given")
    return dim


def chosen_marks(
    by_offsets: Input | None, by_flags: Input | None, by_keys: Input | None
) -> tuple[Input | None, str | None]:
    """The marks, and their keyword."""
    choices = ((by_offsets, "by_offsets"), (by_flags, "by_flags"), (by_keys, "by_keys"))
    given = [choice for choice in choices if choice[0] is not None]
    if len(given) > 1:
        raise ValueError(f"{given[0][1]} and {given[1][1]} cannot both be given")
    return given[0] if given else (None, None)


def apply_options(job: Job, options: Options) -> None:
    job.reverse = bool(options.reverse)
    job.initial = options.initial
    if options.marked_by:
        apply_marks(job, options.marks, options.marked_by)


def apply_marks(job: Job, given: Any, name: str) -> int:
    """Returns how many marks there are."""
    job.lines = Lines[name]
    library, marks = job.marks = adopt_marks(given, name, job.library)
    if marks.ndim != 1:
        raise ValueError(f"{name} has shape {tuple(marks.shape)}, not one dimension")
    marks_type = library.type_name(marks.dtype)
    if job.lines is Lines.by_offsets and not _dtypes.is_integer(marks_type):
        raise TypeError(f"by_offsets holds {marks_type}, not integers")
    return int(marks.shape[0])
