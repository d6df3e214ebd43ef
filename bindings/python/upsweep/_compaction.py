"""Calls whose results have a length that depends on the data. Each counts, and then allocates."""

from typing import Any, SupportsIndex

from upsweep import _dtypes, _native
from upsweep._axes import one_axis
from upsweep._job import Job
from upsweep._libraries import Array, Library, adopt, adopt_marks, check_not_wide
from upsweep._native import Algorithm, Lines
from upsweep._publish import publish_as_is
from upsweep._rules import Work
from upsweep._signatures import BackendName, Input


def _job(
    algorithm: Algorithm, library: Library, source: Array, threads: int, backend: str | None
) -> Job:
    return Job(library, Work(algorithm), source, Lines.along_last, threads, backend)


def counted(
    algorithm: Algorithm, library: Library, marks: Array, threads: int, backend: str | None
) -> Job:
    """A job that finds positions or lengths, and knows how many there are."""
    job = _job(algorithm, library, marks, threads, backend)

    def count(target: Array, stream: int) -> None:
        job.results = job.launch(target, stream)

    library.produce((0,), library.storable("int64"), None, count)
    return job


def integers_from(job: Job, keys_out: Array | None = None) -> Array:
    """The results of a job that has been counted."""
    return job.library.produce(
        (job.results or 0,),
        job.library.storable("int64"),
        None,
        lambda target, stream: job.launch(target, stream, keys_out),
    )


def backend_for_marks(marks: Library, inputs: Library, backend: str | None) -> str | None:
    """Marks on the host are counted there, even if the input is on a GPU."""
    return backend if marks.on_gpu == inputs.on_gpu else None


@publish_as_is
def flatnonzero(a: Input, *, threads: int = 0, backend: BackendName | None = None) -> Any:
    """Return the indices of the flattened input's non-zero elements, as numpy.flatnonzero does.

    a: a NaN is not zero, and -0.0 is.

    >>> upsweep.flatnonzero([0, 3, 0, 1])
    array([1, 3])"""
    if backend is None and (found := _native.select_plainly(a, None, threads)) is not None:
        return found
    library, source = adopt(a)
    flags = library.flatten(library.normalise(check_not_wide(library, source, "flatnonzero")))
    return integers_from(counted(Algorithm.select_indices, library, flags, threads, backend))


@publish_as_is
def compress(
    condition: Input,
    a: Input,
    axis: SupportsIndex | None = None,
    out: Array | None = None,
    *,
    threads: int = 0,
    backend: BackendName | None = None,
) -> Any:
    """Return the elements, or the slices along an axis, that a condition keeps, as numpy.compress.

    condition: one flag for each. If there are fewer, the rest are dropped.
    a: the array to select from.
    axis: the axis to select along. None flattens the input.
    out: an array of the input's kind and type, and the result's shape.

    >>> upsweep.compress([True, False, True], [4, 5, 6])
    array([4, 6])"""
    is_plain = axis is None and out is None and backend is None and a is not None
    if is_plain and (found := _native.select_plainly(condition, a, threads)) is not None:
        return found
    library, source = adopt(a)
    marks, flags = adopt_marks(condition, "condition", library)
    if flags.ndim != 1:
        raise ValueError(f"condition has shape {tuple(flags.shape)}, not one dimension")
    if axis is None or source.ndim == 0:
        source = library.flatten(source)
    along = 0 if axis is None else one_axis(axis, source.ndim)
    length = source.shape[along]

    def count(part: Array) -> Job:
        place = backend_for_marks(marks, library, backend)
        return counted(Algorithm.select_indices, marks, part, threads, place)

    if flags.shape[0] > length:
        if count(flags[length:]).results:
            raise IndexError(f"condition keeps an element past the axis's length, {length}")
        flags = flags[:length]
    positions = count(flags)
    if source.ndim > 1 or _dtypes.is_wide(library.type_name(source.dtype)):
        result = library.take(source, integers_from(positions), along)
    else:
        source = library.normalise(source[: flags.shape[0]] if flags.shape[0] < length else source)
        job = _job(Algorithm.select, library, source, threads, backend)
        job.marks, job.results = (marks, flags), positions.results
        kept = (job.results or 0,)
        result = library.produce(kept, library.type_name(source.dtype), None, job.launch)
    if out is None:
        return result
    target = library.adopt_out(out)
    if tuple(target.shape) != tuple(result.shape):
        raise ValueError(
            f"out has shape {tuple(target.shape)}, and the result {tuple(result.shape)}"
        )
    if library.type_name(target.dtype) != library.type_name(result.dtype):
        raise TypeError(f"out holds {target.dtype}, and the input {result.dtype}")
    library.assign(target, result)
    return out


@publish_as_is
def run_lengths(
    keys: Input, *, threads: int = 0, backend: BackendName | None = None
) -> tuple[Any, Any]:
    """Return the first key of each run of equal ones, and the runs' lengths.

    keys: one dimension. Each NaN is a run of its own.

    >>> upsweep.run_lengths([7, 7, 8])
    (array([7, 8]), array([2, 1]))"""
    library, source = adopt(keys, "keys")
    check_not_wide(library, source, "keys")
    if source.ndim != 1:
        raise ValueError(f"keys has shape {tuple(source.shape)}, not one dimension")
    job = counted(Algorithm.run_lengths, library, library.normalise(source), threads, backend)
    lengths = []
    firsts = library.produce(
        (job.results or 0,),
        library.type_name(source.dtype),
        None,
        lambda keys_out, _: lengths.append(integers_from(job, keys_out)),
    )
    return firsts, lengths[0]
