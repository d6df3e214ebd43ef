"""NumPy's rules for types and for lines with no number. The C++ shortcut asks them too."""

import sys
import warnings
from functools import cache
from typing import NamedTuple

import numpy as np

from upsweep import _dtypes
from upsweep._native import Algorithm, Op


class Types(NamedTuple):
    source: str
    """If it is not the input's, the input is converted first."""
    accumulator: str
    result: str
    """If it is not that of `out`, the results are converted afterwards."""


class Work(NamedTuple):
    """What a public function computes."""

    algorithm: Algorithm
    op: Op = Op.plus
    skips_nan: bool = False

    @property
    def searches(self) -> bool:
        return self.algorithm in (Algorithm.argmin, Algorithm.argmax)

    @property
    def fills(self) -> bool:
        return self.algorithm is Algorithm.fill_forward

    @property
    def selects(self) -> bool:
        """Whether each result is one of the elements, or the place of one."""
        return self.op in (Op.minimum, Op.maximum) or self.searches or self.fills

    def skips_missing(self, source: str) -> bool:
        """Of NumPy's functions that skip a NaN, only nanmin and nanmax skip NaT."""
        if _dtypes.is_time(source):
            return self.skips_nan and self.selects and not self.searches
        return self.skips_nan and _dtypes.is_inexact(source)

    def default_result(self, source: str) -> str:
        if self.selects or _dtypes.can_be_missing(source):
            return source
        return "uint64" if source.startswith("uint") else "int64"

    @cache  # noqa: B019, since there are few works
    def types(self, source: str, dtype: str | None, out: str | None) -> Types:
        if self.searches:
            if out is not None and (out == "uint64" or _dtypes.can_be_missing(out)):
                raise TypeError(f"out holds {out}, which does not cast safely to int64 indices")
            return Types(source, "none", "int64")
        if _dtypes.is_time(source) or _dtypes.is_time(dtype or ""):
            self._check_times(source, dtype, out)
            return Types(source, source, source)
        if out is not None and _dtypes.is_time(out):
            raise TypeError(f"out holds {out}, and the input {source}")

        working = dtype or (self._beside(source, out) if out else self.default_result(source))
        accumulator = _dtypes.accumulator(working)
        result = out or working
        is_other_kind = _dtypes.is_complex(result) != _dtypes.is_complex(working)
        is_too_wide = _dtypes.is_wide(result) and not _dtypes.is_wide(working)
        lacks_nan = self.selects and self.skips_missing(source) and not _dtypes.is_inexact(result)
        if is_other_kind or is_too_wide or lacks_nan:
            result = working
        return Types(self._readable(source, working, dtype is not None), accumulator, result)

    def _beside(self, source: str, out: str) -> str:
        """The type to combine in, for a call with `out` and no `dtype`."""
        if self.fills and not _dtypes.is_inexact(source):
            return source
        if _dtypes.is_inexact(source) != _dtypes.is_inexact(out):
            # The rule of every language. NumPy would go on to a float that holds the integers.
            return _dtypes.accumulator(source if _dtypes.is_inexact(source) else out)
        common = np.promote_types(_dtypes.accumulator(source), _dtypes.accumulator(out)).name
        if _dtypes.is_integer(source) and _dtypes.is_integer(out) and "int" not in common:
            # NumPy takes uint64 with a signed type to float64, which loses digits for nothing.
            return self.default_result(source)
        return common

    def _readable(self, source: str, working: str, is_named: bool) -> str:
        """The type in which the kernels can take the input."""
        if self.selects and is_named and _dtypes.accumulator(working) == working:
            return working  # they refuse to compare in a type that cannot hold every input
        drops_imaginary = _dtypes.is_complex(source) and not _dtypes.is_complex(working)
        if not drops_imaginary and (_dtypes.is_wide(working) or not _dtypes.is_wide(source)):
            return source
        if self.skips_nan and (drops_imaginary or not _dtypes.is_inexact(working)):
            raise TypeError(f"a NaN in {source} may be lost in {working}; convert the input first")
        return _dtypes.accumulator(working)

    def _check_times(self, source: str, dtype: str | None, out: str | None) -> None:
        if out is not None and out.partition("[")[0] != source.partition("[")[0]:
            raise TypeError(f"out holds {out}, and the input {source}")
        if dtype not in (None, source, source.partition("[")[0]):
            raise TypeError(f"dtype is {dtype} and the input holds {source}; convert the input")
        adds = self.op is Op.plus and self.algorithm is not Algorithm.offsets
        if not self.selects and not (adds and source.startswith("timedelta")):
            raise _dtypes.unsupported(source, "sums" if adds else "products or offsets")

    def report_empty_line(self) -> None:
        """For a search or an extreme that has skipped all of a line."""
        if self.searches:
            raise ValueError("All-NaN slice encountered")
        frame, level = sys._getframe(), 1
        while frame.f_back and frame.f_globals.get("__package__") == __package__:
            frame, level = frame.f_back, level + 1
        warnings.warn("All-NaN slice encountered", RuntimeWarning, stacklevel=level)
