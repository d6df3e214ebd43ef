"""Gets the bare numbers out of a host's array, or refuses one that means more than they do."""

import math
import sys
from collections import UserList, deque
from collections.abc import Iterator
from typing import Any, Literal, TypeAlias

import numpy as np

from upsweep._libraries.base import Array, no_gradients

Nulls: TypeAlias = Literal["nan", "nan or nat", 0, 1] | None
"""What becomes of a column's nulls. None refuses them. Otherwise those among floats are read as
NaN, and the others as NaT or as the number, where this names one."""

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


def takes_nulls(nulls: Nulls, kind: str) -> bool:
    """`kind` is NumPy's letter for the column's type."""
    if isinstance(nulls, int):
        return kind in "fbium"
    return kind in {None: "", "nan": "f", "nan or nat": "fmM"}[nulls]


def _check_nulls(argument: str, nulls: Nulls, kind: str, cure: str) -> None:
    if not takes_nulls(nulls, kind):
        raise _missing(
            argument, f"{cure}, or cast it to floats" if nulls and kind in "biu" else cure
        )


def _with_stand_ins(column: Any, argument: str, nulls: Nulls) -> Array:
    """For a column of Arrow or Polars with nulls. NumPy would read its integers as floats."""
    kind = np.asarray(column[:0]).dtype.kind
    _check_nulls(argument, nulls, kind, "fill_null(value)")
    if kind in "biu":
        return np.asarray(column.fill_null(bool(nulls) if kind == "b" else nulls))
    array = np.asarray(column)
    return np.where(np.isnat(array), 0, array) if kind == "m" and nulls == 0 else array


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
    return _with_stand_ins(value, argument, nulls) if value.null_count else np.asarray(value)


def _from_polars(column: Any, argument: str, nulls: Nulls) -> Array:
    kind = column.dtype.base_type().__name__
    is_time = kind in ("Date", "Datetime", "Duration")
    if kind in ("Array", "Struct") and column.null_count():
        raise _missing(argument, "fill_null(value)")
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
    return _with_stand_ins(column, argument, nulls) if column.null_count() else np.asarray(column)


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
    kind = column.dtype.kind
    _check_nulls(argument, nulls, kind, "fillna(value)")
    return column.to_numpy(column.dtype.numpy_dtype, na_value=np.nan if kind == "f" else nulls)


def _stacked(columns: list[Array], argument: str) -> Array:
    if not columns:
        return np.empty((0, 0))
    dtypes = {each.dtype for each in columns}
    if len(dtypes) > 1 and any(each.kind in "mM" for each in dtypes):
        raise TypeError(
            f"{argument} mixes times with another type or unit; pass one column at a time"
        )
    if any(each.ndim != 1 for each in columns):
        raise TypeError(f"{argument} has a column of arrays or structs; pass that column by itself")
    joined = np.stack(columns).T
    if joined.size and joined.dtype.kind == "f" and all(each.kind != "f" for each in dtypes):
        raise TypeError(f"{argument} mixes uint64 and signed columns; give them one type")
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
        if len(set(value.dtypes)) <= 1 and all(isinstance(each, np.dtype) for each in value.dtypes):
            return np.asarray(value)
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

    if isinstance(value, Iterator) and not hasattr(value, "__array__"):
        raise TypeError(f"{argument} is an iterator, which this call cannot take; pass an array")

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
    if is_from(value, "pandas.api.typing", "NaTType"):
        return "NaT"
    if is_from(value, "pandas", "Timestamp", "Timedelta"):
        return value.to_numpy()  # with its nanoseconds
    is_time = isinstance(value, np.ndarray | np.generic) and value.dtype.kind in "mM"
    return plain_array(value, argument).reshape(()) if is_time else plain_number(value, argument)
