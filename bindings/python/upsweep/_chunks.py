"""Lines that come in chunks. A scanner carries each from one chunk to the next, bit for bit."""

from collections.abc import Callable, Iterator
from typing import SupportsIndex, TypeGuard

import numpy as np

from upsweep._axes import one_axis
from upsweep._job import Job
from upsweep._libraries import Array, Library, Nulls, Shape, adopt
from upsweep._libraries.columns import Column
from upsweep._libraries.numpy import NumPy
from upsweep._native import Op, Scanner
from upsweep._rules import Work

JobFor = Callable[[Library, Array], Job]
"""Makes the job for one line, or for a piece of one."""

_HOST = NumPy("a")


def nulls_for(work: Work) -> Nulls:
    if not work.skips_nan and not work.fills:
        return None
    if work.selects:
        return "nan" if work.searches else "nan or nat"
    return 1 if work.op is Op.multiplies else 0


def are_chunks(value: object) -> TypeGuard[Iterator[object]]:
    """An array's `flat` is an iterator too."""
    return isinstance(value, Iterator) and not hasattr(value, "__array__")


def _continued(job: Job, scanner: Scanner) -> Job:
    job.scanner = scanner
    return job


def scan_column(column: Column, job_for: JobFor, dtype: object, out: Array | None) -> Array:
    model = job_for(_HOST, column.empty)
    lead = int(model.includes_initial)
    result_type = model.run((lead,), dtype, None).dtype
    shape = (lead + column.length,)
    target = np.empty(shape, result_type) if out is None else _HOST.adopt_out(out)
    if target.shape != shape:
        raise ValueError(f"out has shape {target.shape}, and the result {shape}")
    scanner = Scanner()
    for place, piece in column.pieces(model.reverse):
        job = _continued(job_for(_HOST, piece), scanner)
        job.includes_initial &= place.start == 0
        part = target[place.start + lead - job.includes_initial : place.stop + lead]
        job.run(part.shape, dtype, part)
    return target if out is None else out


def _agreeing(
    chunks: Iterator[object], axis: SupportsIndex | None, work: Work
) -> Iterator[tuple[Library, Array]]:
    """The chunks, with one dimension if there is no axis."""
    first: tuple[str, Shape] | None = None
    for number, chunk in enumerate(chunks):
        library, array = adopt(chunk, f"chunk {number}", nulls_for(work))
        if axis is None or array.ndim == 0:
            array = library.flatten(array)
        if axis is not None and one_axis(axis, array.ndim) != 0:
            raise ValueError(f"axis is {axis}, and chunks follow one another along axis 0")
        if array.ndim > 1 and not isinstance(library, NumPy):
            raise TypeError(f"chunk {number} is a table, and so must be an array of NumPy")
        kind = library.type_name(array.dtype), tuple(array.shape[1:])
        first = first or kind
        if kind[0] != first[0]:
            raise TypeError(f"chunk {number} holds {kind[0]}, and the first {first[0]}")
        if kind != first:
            raise ValueError(
                f"chunk {number} has rows of shape {kind[1]}, and the first {first[1]}"
            )
        yield library, array


def scan_iterator(
    chunks: Iterator[object], axis: SupportsIndex | None, work: Work, job_for: JobFor, dtype: object
) -> Iterator[Array]:
    scanners: dict[Shape, Scanner] = {}

    def scan(library: Library, line: Array, index: Shape, out: Array | None) -> Array:
        job = job_for(library, line)
        job.includes_initial &= index not in scanners
        job.scanner = scanners.setdefault(index, Scanner())
        return job.run((line.shape[0] + job.includes_initial,), dtype, out)

    for library, chunk in _agreeing(chunks, axis, work):
        if chunk.ndim == 1:
            yield scan(library, chunk, (), None)
            continue
        model = job_for(library, np.empty(0, chunk.dtype))
        rows = len(chunk) + (model.includes_initial and not scanners)
        result_type = model.run((int(model.includes_initial),), dtype, None).dtype
        results = np.empty((rows, *chunk.shape[1:]), result_type)
        for index in np.ndindex(chunk.shape[1:]):
            scan(library, chunk[(..., *index)], index, results[(..., *index)])
        yield results


class Totals:
    """Reduces or searches the lines of a table, a few rows at a time. One line is a table too."""

    def __init__(self, job_for: JobFor, dtype: object, out: Array | None) -> None:
        self._job_for = job_for
        self._dtype = dtype
        self._out = out
        if out is not None and not isinstance(out, np.ndarray):
            raise TypeError("with chunks, out must be a NumPy array")
        self._target = None if out is None else _HOST.adopt_out(out)
        self._scanners: dict[Shape, Scanner] = {}
        self._jobs: dict[Shape, Job] = {}
        self._results: dict[Shape, Array] = {}
        self.last: Array = np.empty(0)
        """The latest rows."""

    def add(self, library: Library, rows: Array, mask: Array | None = None) -> None:
        if self._target is not None and not isinstance(library, NumPy):
            raise TypeError("only chunks that NumPy reads take an out")
        self.last = rows
        for index in np.ndindex(rows.shape[1:]) if rows.shape[0] else ():
            line = rows[(..., *index)] if index else rows
            job = _continued(
                self._job_for(library, line), self._scanners.setdefault(index, Scanner())
            )
            job.mask = None if mask is None else (_HOST, mask)
            # The type of `out` has a say in the accumulator.
            spare = None if self._target is None else np.empty((), self._target.dtype)
            self._jobs[index], self._results[index] = job, job.run((), self._dtype, spare)

    @property
    def is_empty(self) -> bool:
        return not self._results

    def result(self, shape: Shape) -> Array:
        job = next(iter(self._jobs.values()))
        if any(each.has_empty_line for each in self._jobs.values()):
            job.work.report_empty_line()
        results = self._results.get(())
        if results is None:
            results = np.array(list(self._results.values()))
        if self._target is None:
            return results.reshape(shape) if shape else results
        if self._target.shape != shape:
            raise ValueError(f"out has shape {self._target.shape}, and the result {shape}")
        self._target[...] = results.reshape(shape)
        return self._out


def total_of_iterator(
    chunks: Iterator[object], axis: SupportsIndex | None, work: Work, totals: Totals
) -> None:
    for library, chunk in _agreeing(chunks, axis, work):
        totals.add(library, chunk)


def total_of_column(column: Column, mask: Array | None, totals: Totals) -> None:
    for place, piece in column.pieces():
        totals.add(_HOST, piece, None if mask is None else mask[place])
