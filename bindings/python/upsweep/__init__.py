"""Scans, reductions and argmin/argmax with the same bits on every back end.

The functions take NumPy's arguments, and arrays of NumPy, PyTorch, CuPy or JAX.
"""

from upsweep import _native, _reductions, _scans
from upsweep._compaction import compress, flatnonzero, run_lengths
from upsweep._recurrence import recurrence

__all__ = [
    "argmax",
    "argmin",
    "compress",
    "cummax",
    "cummin",
    "cumprod",
    "cumsum",
    "flatnonzero",
    "max",
    "min",
    "offsets",
    "prod",
    "recurrence",
    "run_lengths",
    "sum",
]
__version__: str = _native.VERSION

cumsum = _scans.scan("cumsum", _native.Op.plus, "sum, as numpy.cumsum does")
cumprod = _scans.scan("cumprod", _native.Op.multiplies, "product, as numpy.cumprod does")
cummin = _scans.scan("cummin", _native.Op.minimum, "minimum; a NaN spreads")
cummax = _scans.scan("cummax", _native.Op.maximum, "maximum; a NaN spreads")
offsets = _scans.offsets()

sum = _reductions.total("sum", _native.Op.plus, "sum")
prod = _reductions.total("prod", _native.Op.multiplies, "product")
min = _reductions.extreme("min", _native.Op.minimum)
max = _reductions.extreme("max", _native.Op.maximum)
argmin = _reductions.search("argmin", _native.Algorithm.argmin, "minimum")
argmax = _reductions.search("argmax", _native.Algorithm.argmax, "maximum")
