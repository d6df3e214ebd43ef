"""Runs one call of the kernels, on arrays of any library, into a new array or the caller's."""

import math
import operator
from dataclasses import dataclass, field, replace

import numpy as np

from upsweep import _dtypes, _native
from upsweep._libraries import Array, Library, Shape, plain_number, plain_time
from upsweep._native import Algorithm, Backend, Lines, Scanner
from upsweep._rules import Types, Work
from upsweep._signatures import Number

MOST_THREADS = 2**31 - 1
_NEED_NATIVE_ORDER = (Algorithm.offsets, Algorithm.reduce_by_key, Algorithm.recurrence)


@dataclass
class Job:
    library: Library
    work: Work
    source: Array
    lines: Lines
    threads: int
    backend: str | None
    axis: int = 0
    """With `Lines.along_axes`, a bit for each."""
    reverse: bool = False
    marks: tuple[Library, Array] | None = None
    initial: Number | None = None
    gains: tuple[Library, Array] | None = None
    """Of the recurrence: they broadcast to `source`."""
    results: int | None = None
    """How many there are along the axis, where marks decide that."""
    mask: tuple[Library, Array] | None = None
    """Of a reduction: it broadcasts to `source`."""
    scanner: Scanner | None = None
    includes_initial: bool = False
    """Whether a scan's results come after the identity."""
    has_empty_line: bool = field(init=False, default=False)
    """Whether a search or an extreme skipped all of a line. Without a scanner, `run` reports it."""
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
        out_type = None if target is None else library.type_name(target.dtype)
        source_type, self._accumulator, result_type = self._settle_types(dtype, out_type)
        self._prepare_source(source_type)
        written = self.written_shape()

        if self.work.fills and not _dtypes.can_be_missing(source_type):
            self._check_options()
            result = library.copy(self.source) if target is None else self.source
        elif result_type == out_type and self._fill(target, written):
            self._report_empty_line()
            return out
        else:
            like = self.source if tuple(self.source.shape) == written else None
            result = library.produce(written, result_type, like, self.launch)
            self._report_empty_line()
        if written != shape:
            result = library.reshape(result, shape)
        if target is None:
            return library.finish(result)
        library.assign(target, result)
        return out

    def rearrange(self, axes: tuple[int, ...] | None, shape: Shape) -> None:
        """Permutes the input and its mask, and then reshapes them."""

        def moved(array: Array) -> Array:
            permuted = array if axes is None else self.library.permute(array, axes)
            return self.library.reshape(permuted, shape)

        self._spread_mask()
        self.source = moved(self.source)
        if self.mask is not None:
            self.mask = self.library, moved(self.mask[1])

    def _check_options(self) -> None:
        """Refuses what is wrong in a call that needs no kernel."""
        self._chosen_backend()
        self._thread_limit()
        if self.marks is None and self.initial is None:
            return
        shape = (self.source.shape[self.axis], 0)
        empty = self.library.produce(shape, self.library.storable("float64"), None, lambda *_: None)
        replace(self, source=empty, axis=0, scanner=None).run(shape, None, None)

    def _spread_mask(self) -> None:
        """Lays the mask and the input out alike."""
        if self.mask is not None:
            shape = tuple(self.source.shape)
            self.source = self.library.packed(self.source, shape)
            self.mask = self.library, self.library.packed(self.mask[1], shape)

    def _settle_types(self, dtype: object, out: str | None) -> Types:
        library = self.library
        source = library.type_name(self.source.dtype)
        if self.work.algorithm is Algorithm.recurrence:
            if out is not None and ("float" not in out or _dtypes.is_wide(out)):
                raise TypeError(
                    f"out holds {out}, and recurrence gives floating point of up to 64 bits"
                )
            working = _dtypes.common_float(str(dtype), out or str(dtype))
            return Types(source, _dtypes.accumulator(working), out or working)
        named = None if dtype is None else library.storable(library.type_name(dtype))
        source, accumulator, result = self.work.types(source, named, out)
        if accumulator != "none":
            accumulator = library.storable(accumulator)
        return Types(source, accumulator, library.storable(result))

    def _prepare_source(self, type_name: str) -> None:
        library = self.library
        on_device = library.on_gpu or self.backend not in (None, "cpu", "serial")
        if on_device and _dtypes.is_complex(self._accumulator) and "complex" not in type_name:
            type_name = self._accumulator
        if type_name != library.type_name(self.source.dtype):
            self.source = library.convert(self.source, type_name)
        is_wide = _dtypes.is_wide(type_name) or _dtypes.is_wide(self._accumulator)
        if not self.is_on_cpu or is_wide or self.work.algorithm in _NEED_NATIVE_ORDER:
            self.source = library.normalise(self.source)
        if on_device:
            self._spread_mask()
        shape = self.source.shape
        if len(shape) <= _native.MAX_RANK:
            return
        if self.lines is Lines.whole:
            self.rearrange(None, (math.prod(shape),))
        else:
            before, after = math.prod(shape[: self.axis]), math.prod(shape[self.axis + 1 :])
            self.rearrange(None, (before, shape[self.axis], after))
            self.axis = 1

    def _report_empty_line(self) -> None:
        if self.has_empty_line and self.scanner is None:
            self.work.report_empty_line()

    def written_shape(self) -> Shape:
        shape = tuple(self.source.shape)
        if self.results is not None:
            return (*shape[: self.axis], self.results, *shape[self.axis + 1 :])
        if self.work.algorithm is Algorithm.offsets or self.includes_initial:
            return tuple(n + (k == self.axis) for k, n in enumerate(shape))
        if self.work.algorithm is not Algorithm.reduce and not self.work.searches:
            return shape
        if self.lines is Lines.along_axes:
            return tuple(n for k, n in enumerate(shape) if not self.axis >> k & 1)
        return () if self.lines is Lines.whole else shape[: self.axis] + shape[self.axis + 1 :]

    def _fill(self, target: Array, written: Shape) -> bool:
        """Writes straight into `target`, unless that cannot be done."""
        # Only a reshape that adds or drops axes of one element is sure to give a view.
        is_view = [n for n in target.shape if n != 1] == [n for n in written if n != 1]
        may_fail_late = self.work.searches and self.work.skips_nan and self.scanner is None
        if not is_view or may_fail_late or not self.library.is_addressable(target):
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

    def _thread_limit(self) -> int:
        threads = operator.index(self.threads)
        if threads < 0:
            raise ValueError(f"threads is {threads}; it must be positive, or 0 for all")
        return min(threads, MOST_THREADS)

    def launch(self, target: Array, stream: int, keys_out: Array | None = None) -> int:
        """Returns the number of results, of a call that counts them."""
        backend = self._chosen_backend()
        initial = None
        if self.initial is not None:
            initial = np.empty((), self._accumulator)
            plain = plain_time if _dtypes.is_time(self._accumulator) else plain_number
            initial[()] = plain(self.initial, "initial")
        work = self.work
        skips = work.skips_nan and work.skips_missing(self.library.type_name(self.source.dtype))
        is_extreme = work.selects and work.algorithm in (Algorithm.reduce, Algorithm.reduce_by_key)
        # A warning is not worth a wait for a GPU.
        checks_lines = skips and (work.searches or (is_extreme and not self.library.on_gpu))
        lend = self.library.lend
        count = _native.run(
            algorithm=work.algorithm,
            op=work.op,
            source=lend(self.source, stream),
            target=lend(target, stream),
            accumulator=_dtypes.native(self._accumulator),
            initial=initial,
            lines=self.lines,
            axis=self.axis,
            reverse=self.reverse,
            marks=None if self.marks is None else self.marks[0].lend(self.marks[1], stream),
            gains=None if self.gains is None else self.gains[0].lend(self.gains[1], stream),
            keys_out=None if keys_out is None else lend(keys_out, stream),
            backend=backend,
            threads=self._thread_limit(),
            stream=stream,
            mask=None if self.mask is None else self.mask[0].lend(self.mask[1], stream),
            scanner=self.scanner,
            skips_missing=skips,
            includes_initial=self.includes_initial,
        )
        if checks_lines:
            self.has_empty_line = _native.has_gap(
                lend(target, stream), work.searches, backend, stream
            )
        if self.lines is Lines.along_last and self.results not in (None, count):
            raise RuntimeError("another thread changed an argument during the call")
        return count
