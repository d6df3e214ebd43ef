"""Runs one call of the kernels, on arrays of any library, into a new array or the caller's."""

import math
import operator
from dataclasses import dataclass, field
from typing import SupportsFloat

import numpy as np

from upsweep import _dtypes, _native
from upsweep._libraries import Array, Library, Shape, plain_number
from upsweep._native import Algorithm, Backend, Lines, Op, Type

MOST_THREADS = 2**31 - 1
_NEED_NATIVE_ORDER = (Algorithm.offsets, Algorithm.reduce_by_key, Algorithm.recurrence)


@dataclass
class Job:
    library: Library
    algorithm: Algorithm
    op: Op
    source: Array
    lines: Lines
    threads: int
    backend: str | None
    axis: int = 0
    """With `Lines.along_axes`, a bit for each."""
    reverse: bool = False
    marks: tuple[Library, Array] | None = None
    initial: SupportsFloat | None = None
    gains: tuple[Library, Array] | None = None
    """Of the recurrence: they broadcast to `source`."""
    results: int | None = None
    """How many there are along the axis, where marks decide that."""
    _accumulator: str = field(init=False, default="none")

    @property
    def is_on_cpu(self) -> bool:
        return self.backend in (None, "cpu") and not self.library.on_gpu

    def run(self, shape: Shape, dtype: object, out: Array | None) -> Array:
        """`shape` is the result's as the caller sees it; it has the same elements in row-major."""
        library = self.library
        target = None if out is None else library.adopt_out(out)
        if target is not None and tuple(target.shape) != shape:
            raise ValueError(f"out has shape {tuple(target.shape)}, and the result {shape}")
        result_type = self._settle_types(dtype, target)
        if not self.is_on_cpu or self.algorithm in _NEED_NATIVE_ORDER:
            self.source = library.normalise(self.source)
        self._limit_rank()
        written = self._written_shape()

        if target is not None and self._fill(target, written):
            return out
        like = self.source if tuple(self.source.shape) == written else None
        result = library.produce(written, result_type, like, self.launch)
        if written != shape:
            result = library.reshape(result, shape)
        if target is None:
            return library.finish(result)
        library.assign(target, result)
        return out

    def _settle_types(self, dtype: object, target: Array | None) -> str:
        """Chooses the accumulator, and returns the type for a new array of results."""
        library = self.library
        source = library.type_name(self.source.dtype)
        out = None if target is None else library.type_name(target.dtype)
        if self.algorithm in (Algorithm.argmin, Algorithm.argmax):
            if out is not None and (out == "uint64" or "float" in out):
                raise TypeError(f"out holds {out}, which does not cast safely to int64 indices")
            return library.storable("int64")

        if self.algorithm is Algorithm.recurrence:
            if out is not None and "float" not in out:
                raise TypeError(f"out holds {out}, and recurrence gives floating point")
            working = _dtypes.common_float(str(dtype), out or str(dtype))
        elif dtype is not None:
            working = library.type_name(dtype)
            if _dtypes.compares(self.op) and _dtypes.accumulator(working) == working != source:
                # The kernels refuse to compare in a type that cannot hold every input.
                self.source = library.convert(self.source, library.storable(working))
        elif out is not None:
            working = _dtypes.working_type(self.op, source, out)
        else:
            working = _dtypes.default_result(self.op, source)
        working = library.storable(working)
        self._accumulator = _dtypes.accumulator(working)
        return out or working

    def _limit_rank(self) -> None:
        shape = self.source.shape
        if len(shape) <= _native.MAX_RANK:
            return
        if self.lines is Lines.whole:
            self.source = self.library.reshape(self.source, (math.prod(shape),))
        else:
            before, after = math.prod(shape[: self.axis]), math.prod(shape[self.axis + 1 :])
            self.source = self.library.reshape(self.source, (before, shape[self.axis], after))
            self.axis = 1

    def _written_shape(self) -> Shape:
        shape = tuple(self.source.shape)
        if self.results is not None:
            return (*shape[: self.axis], self.results, *shape[self.axis + 1 :])
        if self.algorithm is Algorithm.offsets:
            return (shape[0] + 1,)
        if self.algorithm in (
            Algorithm.inclusive_scan,
            Algorithm.exclusive_scan,
            Algorithm.recurrence,
        ):
            return shape
        if self.lines is Lines.along_axes:
            return tuple(n for k, n in enumerate(shape) if not self.axis >> k & 1)
        return () if self.lines is Lines.whole else shape[: self.axis] + shape[self.axis + 1 :]

    def _fill(self, target: Array, written: Shape) -> bool:
        """Writes straight into `target`, unless that cannot be done."""
        # Only a reshape that adds or drops axes of one element is sure to give a view.
        is_view = [n for n in target.shape if n != 1] == [n for n in written if n != 1]
        if not is_view or not self.library.is_addressable(target):
            return False
        try:
            self.library.fill(self.library.reshape(target, written), self.launch)
        except ValueError:
            # Nothing was written. Overlap is cured by a new array, and any other fault recurs.
            return False
        return True

    def _chosen_backend(self) -> Backend:
        on_gpu = self.library.on_gpu
        name = ("gpu" if on_gpu else "cpu") if self.backend is None else self.backend
        if name not in Backend.__members__:
            raise ValueError(f"backend is {name!r}, not one of {', '.join(Backend.__members__)}")
        if on_gpu != (name == "gpu"):
            place = "a CUDA device" if on_gpu else "the host"
            raise ValueError(f"backend {name!r} cannot reach an array on {place}; move it first")
        if on_gpu and not _native.HAS_CUDA:
            raise RuntimeError(
                "this upsweep was built without CUDA; "
                "install it again with UPSWEEP_C_CUDA=ON in the environment"
            )
        return Backend[name]

    def launch(self, target: Array, stream: int, keys_out: Array | None = None) -> int:
        """Returns the number of results, of a call that counts them."""
        backend = self._chosen_backend()
        threads = operator.index(self.threads)
        if threads < 0:
            raise ValueError(f"threads is {threads}; it must be positive, or 0 for all")
        initial = None
        if self.initial is not None:
            initial = np.empty((), self._accumulator)
            initial[()] = plain_number(self.initial, "initial")
        lend = self.library.lend
        count = _native.run(
            algorithm=self.algorithm,
            op=self.op,
            source=lend(self.source, stream),
            target=lend(target, stream),
            accumulator=Type[self._accumulator],
            initial=initial,
            lines=self.lines,
            axis=self.axis,
            reverse=self.reverse,
            marks=None if self.marks is None else self.marks[0].lend(self.marks[1], stream),
            gains=None if self.gains is None else self.gains[0].lend(self.gains[1], stream),
            keys_out=None if keys_out is None else lend(keys_out, stream),
            backend=backend,
            threads=min(threads, MOST_THREADS),
            stream=stream,
        )
        if self.lines is Lines.along_last and self.results not in (None, count):
            raise RuntimeError("another thread changed an argument during the call")
        return count
