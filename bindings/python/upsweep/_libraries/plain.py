"""Gets the bare numbers out of a host's array, or refuses one that means more than they do."""

import math
import sys
from collections import UserList, deque
from collections.abc import Iterable
from typing import Any

import numpy as np

from upsweep._libraries.base import Array, no_gradients

_DLPACK_HOST_DEVICES = (1, 3, 11)  # ordinary memory, and that pinned by CUDA or ROCm
_PLAIN_ITEMS = frozenset((bool, int, float, np.ndarray, *np.sctypeDict.values()))


def _is_from(value: object, module: str, *classes: str) -> bool:
    """Imports nothing: whoever made the value has done so."""
    found = sys.modules.get(module)
    return any(isinstance(value, getattr(found, name, ())) for name in classes)


def _missing(argument: str, cure: str) -> TypeError:
    return TypeError(f"{argument} has missing values; fill or drop them first, as with {cure}")


def _meaningful(argument: str, kind: object, cure: str) -> TypeError:
    return TypeError(
        f"{argument} is of type {kind}, whose numbers have a unit, an order or an arithmetic of "
        f"their own; pass the bare numbers that you mean, as with {cure}"
    )


def _from_arrow(value: Any, argument: str) -> Array:
    arrow = sys.modules["pyarrow"]
    if _is_from(value, "pyarrow", "Table", "RecordBatch"):
        for column in value.columns:
            _from_arrow(column, argument)
    elif arrow.types.is_dictionary(value.type) or isinstance(value.type, arrow.BaseExtensionType):
        raise _meaningful(argument, value.type, "cast")
    elif value.null_count:
        raise _missing(argument, "fill_null(value)")
    elif arrow.types.is_run_end_encoded(value.type):
        return _from_arrow(sys.modules["pyarrow.compute"].run_end_decode(value), argument)
    return np.asarray(value)


def _check_polars(column: Any, argument: str) -> None:
    if column.null_count():
        raise _missing(argument, "fill_null(value)")
    kind = column.dtype.base_type().__name__
    if kind == "Array":
        _check_polars(column.explode(), argument)
    elif kind == "Struct":
        for field in column.struct.unnest():
            _check_polars(field, argument)
    elif kind != "Boolean" and not (column.dtype.is_float() or column.dtype.is_integer()):
        raise _meaningful(argument, column.dtype, "to_physical()")
    elif "128" in kind:
        raise TypeError(f"{argument} holds {kind}, which NumPy lacks; cast it to 64 bits")


def _from_pandas(value: Any, argument: str) -> Array:
    if isinstance(value.dtype, np.dtype):
        return np.asarray(value)
    column = getattr(value, "array", value)
    if _is_from(column, "pandas.arrays", "NumpyExtensionArray", "SparseArray"):
        if column.dtype.kind != "f" and column.isna().any():
            raise _missing(argument, "fillna(value)")
        return np.asarray(column)
    masked = ("IntegerArray", "FloatingArray", "BooleanArray")
    if not _is_from(column, "pandas.arrays", *masked, "ArrowExtensionArray"):
        raise _meaningful(argument, column.dtype, "astype, or a category's codes")
    if column.isna().any():
        raise _missing(argument, "fillna(value)")
    if _is_from(column, "pandas.arrays", *masked):
        return column.to_numpy(column.dtype.numpy_dtype)
    return _from_arrow(column.__arrow_array__(), argument)


def _still_integers(joined: Array, dtypes: Iterable[Any], argument: str) -> Array:
    if joined.size and joined.dtype.kind == "f" and all(each.kind != "f" for each in dtypes):
        raise TypeError(
            f"{argument} mixes uint64 and signed columns; give them one type with astype"
        )
    return joined


def _check_meaning(value: object, argument: str) -> None:
    if isinstance(value, np.ma.MaskedArray):
        raise TypeError(f"{argument} is a masked array; pass {argument}.filled(value)")
    if getattr(value, "requires_grad", None) is True:
        raise no_gradients()
    has_own_arithmetic = (
        isinstance(value, np.ndarray)
        and type(value).__array_ufunc__ is not np.ndarray.__array_ufunc__
    )
    # A unit in plain text is a label, which no arithmetic reads.
    units = (getattr(value, name, None) for name in ("unit", "units"))
    if has_own_arithmetic or any(not isinstance(unit, str | None) for unit in units):
        raise _meaningful(argument, type(value).__name__, "to_value(unit) or numpy.asarray")


def plain_array(value: Any, argument: str) -> Array:
    """`argument` is the name by which the caller passed it."""
    if type(value) is np.ndarray:
        return value
    if isinstance(value, list | tuple | deque | UserList):
        if _PLAIN_ITEMS.issuperset(map(type, value)):
            return np.asarray(value)
        return np.asarray([plain_array(item, argument) for item in value])
    if _is_from(value, "pandas", "DataFrame"):
        if all(isinstance(dtype, np.dtype) for dtype in value.dtypes):
            return _still_integers(np.asarray(value), value.dtypes, argument)
        columns = [_from_pandas(column, argument) for _, column in value.items()]
        return _still_integers(np.stack(columns).T, [each.dtype for each in columns], argument)
    if _is_from(value, "pandas", "Series", "Index") or _is_from(
        value, "pandas.api.extensions", "ExtensionArray"
    ):
        return _from_pandas(value, argument)
    if _is_from(value, "polars", "Series", "DataFrame"):
        for column in value if _is_from(value, "polars", "DataFrame") else [value]:
            _check_polars(column, argument)
        return np.asarray(value)
    if _is_from(value, "pyarrow", "Array", "ChunkedArray", "Table", "RecordBatch"):
        return _from_arrow(value, argument)
    if _is_from(value, "xarray", "DataArray", "Variable"):
        return plain_array(value.data, argument)
    if value is None or _is_from(value, "pandas.api.typing", "NAType"):
        raise _missing(argument, "a number in their place")

    _check_meaning(value, argument)
    if hasattr(value, "__dlpack_device__") and not hasattr(value, "__array__"):
        if value.__dlpack_device__()[0] not in _DLPACK_HOST_DEVICES:
            raise TypeError(
                f"{type(value).__name__} is on a device, where only PyTorch, CuPy and JAX are "
                "supported; pass it through the from_dlpack of one of them"
            )
        return np.from_dlpack(value)
    array = np.asanyarray(value)
    _check_meaning(array, argument)  # a file's variable may read as a masked array
    return np.asarray(array)


def plain_number(value: Any, argument: str) -> Any:
    """A scalar from any library, as Python's own, which NumPy will not let wrap."""
    if (count := math.prod(getattr(value, "shape", ()))) != 1:
        raise ValueError(f"{argument} is one number, not an array of {count}")
    if isinstance(value, np.ndarray | np.generic) or _is_from(value, "xarray", "DataArray"):
        array = plain_array(value, argument)
        if array.dtype.kind in "mM":
            raise _meaningful(argument, array.dtype, "astype")
        return array.item()
    _check_meaning(value, argument)
    return value
