"""NumPy's arrays, and whatever NumPy can make one of."""

from typing import Any

import numpy as np

from upsweep import _dtypes
from upsweep._libraries.base import Array, Library, Shape, wrong_out
from upsweep._libraries.plain import Nulls, plain_array

_TYPES = tuple(name for name in _dtypes.SUPPORTED if name != "bfloat16")
# A dtype works out its name slowly, in Python.
_NAMES = {np.dtype(code): np.dtype(code).name for code in "?bBhHiIlLqQefdgFDG"}


def _is_aligned(array: Array) -> bool:
    """NumPy aligns a complex number for its parts, and the kernels step by whole elements."""
    in_step = array.dtype.kind != "c" or not any(step % array.itemsize for step in array.strides)
    return bool(array.flags.aligned) and in_step


class NumPy(Library):
    types = _TYPES + _dtypes.TIMES

    def __init__(self, argument: str, nulls: Nulls = None) -> None:
        self._argument = argument
        self._nulls = nulls

    def adopt(self, value: object) -> Array:
        array = plain_array(value, self._argument, self._nulls)
        name = self.type_name(array.dtype)
        return array if _is_aligned(array) else array.astype(name)

    def normalise(self, array: Array) -> Array:
        name = self.type_name(array.dtype)
        if name == "bool" and array.view(np.uint8).max(initial=0) > 1:
            # NumPy takes any byte but 0 as true, and devices only 1.
            return array.view(np.uint8).astype(bool)
        return array if self.is_addressable(array) else array.astype(name)

    def adopt_out(self, out: object) -> Array:
        if not isinstance(out, np.ndarray):
            raise wrong_out(out, "a NumPy array")
        if not out.flags.writeable:
            raise ValueError("out is read-only")
        return plain_array(out, "out")

    def lend(self, array: Array, stream: int) -> object:
        return array

    def empty(self, shape: Shape, type_name: str, like: Array | None) -> Array:
        return np.empty(shape, type_name) if like is None else np.empty_like(like, type_name)

    def packed(self, array: Array, shape: Shape) -> Array:
        return np.asarray(np.broadcast_to(array, shape), order="C")

    def type_name(self, dtype: Any) -> str:
        return _NAMES.get(np.dtype(dtype)) or super().type_name(dtype)

    def is_addressable(self, array: Array) -> bool:
        return _is_aligned(array) and array.dtype.isnative

    def finish(self, result: Array) -> Array:
        return result[()] if result.ndim == 0 else result
