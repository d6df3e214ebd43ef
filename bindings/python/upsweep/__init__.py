"""Scans, reductions and searches with the same bits on every back end.

The functions take NumPy's arguments, and arrays of NumPy, PyTorch, CuPy or JAX. They also take
columns of pandas, Polars and Arrow, and an iterator of chunks, without joining them.
"""

from upsweep import _native, _scans
from upsweep._compaction import compress, flatnonzero, run_lengths
from upsweep._native import Algorithm as _Algorithm
from upsweep._native import Op as _Op
from upsweep._recurrence import recurrence
from upsweep._reductions import extreme as _extreme
from upsweep._reductions import search as _search
from upsweep._reductions import total as _total

__all__ = [
    "argmax",
    "argmin",
    "compress",
    "cummax",
    "cummin",
    "cumprod",
    "cumsum",
    "cumulative_prod",
    "cumulative_sum",
    "fill_forward",
    "flatnonzero",
    "max",
    "min",
    "nanargmax",
    "nanargmin",
    "nancumprod",
    "nancumsum",
    "nanmax",
    "nanmin",
    "nanprod",
    "nansum",
    "offsets",
    "prod",
    "recurrence",
    "run_lengths",
    "sum",
]
__version__: str = _native.VERSION

_PLAIN = "[2, 5, 1] -> "
_GAPPY = "[2, np.nan, 5] -> "

cumsum = _scans.scan("cumsum", _Op.plus, "sum, as numpy.cumsum does", _PLAIN + "array([2, 7, 8])")
cumprod = _scans.scan(
    "cumprod", _Op.multiplies, "product, as numpy.cumprod does", _PLAIN + "array([ 2, 10, 10])"
)
cummin = _scans.scan("cummin", _Op.minimum, "minimum; a NaN spreads", _PLAIN + "array([2, 2, 1])")
cummax = _scans.scan("cummax", _Op.maximum, "maximum; a NaN spreads", _PLAIN + "array([2, 5, 5])")
nancumsum = _scans.scan(
    "nancumsum", _Op.plus, "sum, with each NaN as 0", _GAPPY + "array([2., 2., 7.])", skips_nan=True
)
nancumprod = _scans.scan(
    "nancumprod",
    _Op.multiplies,
    "product, with each NaN as 1",
    _GAPPY + "array([ 2.,  2., 10.])",
    skips_nan=True,
)
cumulative_sum = _scans.cumulative(
    "cumulative_sum", _Op.plus, "sum", "[2, 5], include_initial=True -> array([0, 2, 7])"
)
cumulative_prod = _scans.cumulative(
    "cumulative_prod", _Op.multiplies, "product", "[2, 3], include_initial=True -> array([1, 2, 6])"
)
fill_forward = _scans.fill_forward(_GAPPY + "array([2., 2., 5.])")
offsets = _scans.offsets(_PLAIN + "array([0, 2, 7, 8])")

sum = _total("sum", _Op.plus, "sum", _PLAIN + "np.int64(8)")
prod = _total("prod", _Op.multiplies, "product", _PLAIN + "np.int64(10)")
nansum = _total(
    "nansum", _Op.plus, "sum, with each NaN as 0", _GAPPY + "np.float64(7.0)", skips_nan=True
)
nanprod = _total(
    "nanprod",
    _Op.multiplies,
    "product, with each NaN as 1",
    _GAPPY + "np.float64(10.0)",
    skips_nan=True,
)

min = _extreme("min", _Op.minimum, "minimum, or NaN if there is one", _PLAIN + "np.int64(1)")
max = _extreme("max", _Op.maximum, "maximum, or NaN if there is one", _PLAIN + "np.int64(5)")
nanmin = _extreme(
    "nanmin",
    _Op.minimum,
    "minimum of all that is not NaN",
    _GAPPY + "np.float64(2.0)",
    skips_nan=True,
)
nanmax = _extreme(
    "nanmax",
    _Op.maximum,
    "maximum of all that is not NaN",
    _GAPPY + "np.float64(5.0)",
    skips_nan=True,
)

argmin = _search("argmin", _Algorithm.argmin, "NaN, or else minimum", _PLAIN + "np.int64(2)")
argmax = _search("argmax", _Algorithm.argmax, "NaN, or else maximum", _PLAIN + "np.int64(1)")
nanargmin = _search(
    "nanargmin",
    _Algorithm.argmin,
    "minimum that is not NaN",
    _GAPPY + "np.int64(0)",
    skips_nan=True,
)
nanargmax = _search(
    "nanargmax",
    _Algorithm.argmax,
    "maximum that is not NaN",
    _GAPPY + "np.int64(2)",
    skips_nan=True,
)
