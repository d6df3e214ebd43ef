"""Gets the bare numbers out of a host's array, or refuses one that means more than they do."""

import math
import sys
from collections import UserList, deque
from collections.abc import Iterable
from typing import Any, Literal, TypeAlias

import numpy as np

from upsweep._libraries.base import Array, no_gradients

Nulls: TypeAlias = Literal["nan", 0, 1] | None
"""What becomes of a column's nulls. Unless this is None, which refuses them, those among floats and
times are read as NaN and NaT. Those among integers are read as this, if it is a number."""

PANDAS_MASKED = ("IntegerArray", "FloatingArray", "BooleanArray")
_DLPACK_HOST_DEVICES = (1, 3, 11)  # ordinary memory, and that pinned by CUDA or ROCm
_PLAIN_ITEMS = frozenset((bool, int, float, complex, np.ndarray, *np.sctypeDict.values()))


def is_from(value: object, module: str, *classes: str) -> bool:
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


def _check_nulls(argument: str, nulls: Nulls, has_nan: bool, cure: str) -> None:
    """For a column with nulls. `has_nan` says whether NumPy has a missing value of its type."""
    if nulls is None or (nulls == "nan" and not has_nan):
        raise _missing(argument, cure)


def _from_arrow(value: Any, argument: str, nulls: Nulls) -> Array:
    arrow = sys.modules["pyarrow"]
    if is_from(value, "pyarrow", "Table", "RecordBatch"):
        return _stacked([_from_arrow(each, argument, nulls) for each in value.columns], argument)
    kind = value.type
    if arrow.types.is_run_end_encoded(kind):
        return _from_arrow(sys.modules["pyarrow.compute"].run_end_decode(value), argument, nulls)
    is_own = arrow.types.is_dictionary(kind) or isinstance(kind, arrow.BaseExtensionType)
    if is_own or getattr(kind, "tz", None):
        raise _meaningful(argument, kind, "cast")
    if value.null_count:
        has_nan = arrow.types.is_floating(kind) or arrow.types.is_temporal(kind)
        _check_nulls(argument, nulls, has_nan, "fill_null(value)")
        if arrow.types.is_integer(kind) or arrow.types.is_boolean(kind):
            value = value.fill_null(arrow.scalar(nulls).cast(kind))
    return np.asarray(value)


def _from_polars(column: Any, argument: str, nulls: Nulls) -> Array:
    kind = column.dtype.base_type().__name__
    is_time = kind in ("Date", "Datetime", "Duration")
    if column.null_count():
        is_whole = kind == "Boolean" or column.dtype.is_integer()
        has_nan = is_time or column.dtype.is_float()
        _check_nulls(argument, nulls if is_whole or has_nan else None, has_nan, "fill_null(value)")
        if is_whole:
            column = column.fill_null(bool(nulls) if kind == "Boolean" else nulls)
    if kind == "Array":
        _from_polars(column.explode(), argument, None)
    elif kind == "Struct":
        for field in column.struct.unnest():
            _from_polars(field, argument, None)
    elif getattr(column.dtype, "time_zone", None) or not (
        is_time or kind == "Boolean" or column.dtype.is_float() or column.dtype.is_integer()
    ):
        raise _meaningful(argument, column.dtype, "to_physical()")
    elif "128" in kind:
        raise TypeError(f"{argument} holds {kind}, which NumPy lacks; cast it to 64 bits")
    return np.asarray(column)


def _from_pandas(value: Any, argument: str, nulls: Nulls) -> Array:
    if isinstance(value.dtype, np.dtype):
        return np.asarray(value)
    column = getattr(value, "array", value)
    if is_from(column, "pandas.arrays", "ArrowExtensionArray"):
        return _from_arrow(column.__arrow_array__(), argument, nulls)
    if is_from(column, "pandas.arrays", "NumpyExtensionArray", "SparseArray"):
        if column.dtype.kind not in "fcmM" and column.isna().any():
            raise _missing(argument, "fillna(value)")
        return np.asarray(column)
    if not is_from(column, "pandas.arrays", *PANDAS_MASKED):
        raise _meaningful(argument, column.dtype, "astype, or a category's codes")
    if not column.isna().any():
        return column.to_numpy(column.dtype.numpy_dtype)
    has_nan = column.dtype.kind == "f"
    _check_nulls(argument, nulls, has_nan, "fillna(value)")
    return column.to_numpy(column.dtype.numpy_dtype, na_value=np.nan if has_nan else nulls)


def _stacked(columns: list[Array], argument: str) -> Array:
    if not columns:
        return np.empty((0, 0))
    kinds = {each.dtype.kind for each in columns}
    if len(kinds) > 1 and kinds & {"m", "M"}:
        raise TypeError(f"{argument} mixes times with other columns; pass them one at a time")
    return _still_integers(np.stack(columns).T, [each.dtype for each in columns], argument)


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


def plain_array(value: Any, argument: str, nulls: Nulls = None) -> Array:
    """`argument` is the name by which the caller passed it."""
    if type(value) is np.ndarray:
        return value
    if isinstance(value, list | tuple | deque | UserList):
        if _PLAIN_ITEMS.issuperset(map(type, value)):
            return np.asarray(value)
        return np.asarray([plain_array(item, argument, nulls) for item in value])
    if is_from(value, "pandas", "DataFrame"):
        if all(isinstance(dtype, np.dtype) for dtype in value.dtypes):
            return _still_integers(np.asarray(value), value.dtypes, argument)
        return _stacked(
            [_from_pandas(each, argument, nulls) for _, each in value.items()], argument
        )
    if is_from(value, "pandas", "Series", "Index") or is_from(
        value, "pandas.api.extensions", "ExtensionArray"
    ):
        return _from_pandas(value, argument, nulls)
    if is_from(value, "polars", "Series"):
        return _from_polars(value, argument, nulls)
    if is_from(value, "polars", "DataFrame"):
        return _stacked([_from_polars(each, argument, nulls) for each in value], argument)
    if is_from(value, "pyarrow", "Array", "ChunkedArray", "Table", "RecordBatch"):
        return _from_arrow(value, argument, nulls)
    if is_from(value, "xarray", "DataArray", "Variable"):
        return plain_array(value.data, argument)
    if value is None or is_from(value, "pandas.api.typing", "NAType"):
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
    if isinstance(value, np.ndarray | np.generic) or is_from(value, "xarray", "DataArray"):
        array = plain_array(value, argument)
        if array.dtype.kind in "mM":
            raise _meaningful(argument, array.dtype, "astype")
        return array.item()
    _check_meaning(value, argument)
    return value


def plain_time(value: Any, argument: str) -> Any:
    """One time, or a count of the input's unit, as NumPy takes it."""
    if getattr(value, "tzinfo", None) is not None:
        raise _meaningful(argument, type(value).__name__, "a time with no zone")
    if is_from(value, "pandas", "Timestamp", "Timedelta"):
        return value.to_numpy()  # with its nanoseconds
    is_time = isinstance(value, np.ndarray | np.generic) and value.dtype.kind in "mM"
    return plain_array(value, argument).reshape(()) if is_time else plain_number(value, argument)
