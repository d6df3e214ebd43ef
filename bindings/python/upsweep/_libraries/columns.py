"""Columns of Arrow, Polars and pandas that NumPy could read whole only by copying them."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from upsweep._libraries.base import Array
from upsweep._libraries.numpy import NumPy
from upsweep._libraries.plain import PANDAS_MASKED, Nulls, is_from, takes_nulls

_COPIED_AT_ONCE = 2**18  # elements; a few copies of as many stay in cache


def _chunks_of(value: Any) -> list[tuple[Any, bool]]:
    """Each chunk, and whether it has nulls. Other kinds of value have none."""
    if is_from(value, "pandas", "Series", "Index"):
        value = value.array
    if is_from(value, "pandas.arrays", "ArrowExtensionArray"):
        value = value.__arrow_array__()
    if is_from(value, "pandas.arrays", *PANDAS_MASKED):
        starts = range(0, len(value), _COPIED_AT_ONCE)
        return [(value, any(value[k : k + _COPIED_AT_ONCE].isna().any() for k in starts))]
    if is_from(value, "pyarrow", "Array", "ChunkedArray"):
        if hasattr(value.type, "run_end_type"):
            return []  # it does not count its nulls
        return [(each, each.null_count > 0) for each in getattr(value, "chunks", [value])]
    if is_from(value, "polars", "Series"):
        return [(each, each.null_count() > 0) for each in value.get_chunks()]
    return []


class Column:
    def __init__(self, chunks: list[tuple[Any, bool]], reader: NumPy) -> None:
        self._reader = reader
        self.empty: Array = reader.adopt(chunks[0][0][:0])
        """It has the column's type."""
        self.length = sum(len(chunk) for chunk, _ in chunks)
        # Booleans are packed in bits, and dates may have 32.
        is_converted = self.empty.dtype.name in ("bool", "datetime64[D]")
        self._chunks = [(chunk, has_nulls or is_converted) for chunk, has_nulls in chunks]

    @classmethod
    def of(cls, value: object, argument: str, nulls: Nulls) -> "Column | None":
        """None for what is better read whole, or refused."""
        if type(value) is np.ndarray:
            return None
        chunks = [each for each in _chunks_of(value) if len(each[0])]
        if not chunks:
            return None
        column = cls(chunks, NumPy(argument, nulls))
        is_refused = any(each[1] for each in chunks) and not takes_nulls(
            nulls, column.empty.dtype.kind
        )
        if column.empty.ndim != 1 or is_refused:
            return None
        is_copied = column._chunks[0][1] and column.length > _COPIED_AT_ONCE
        return column if len(chunks) > 1 or is_copied else None

    def may_overlap(self, array: Array) -> bool:
        """A column can be a view of a NumPy array. Of one with nulls, only the buffers tell."""
        first, last = np.lib.array_utils.byte_bounds(array)
        for chunk, is_copied in self._chunks:
            if hasattr(chunk, "buffers"):
                held = [each for each in chunk.buffers() if each is not None]
                if any(each.address < last and first < each.address + each.size for each in held):
                    return True
            elif is_copied or np.may_share_memory(self._reader.adopt(chunk), array):
                return True
        return False

    def pieces(self, reverse: bool = False) -> Iterator[tuple[slice, Array]]:
        """Each piece, with its place in the column."""
        places = []
        start = 0
        for chunk, is_copied in self._chunks:
            step = _COPIED_AT_ONCE if is_copied else len(chunk)
            places += [
                (chunk, k, min(k + step, len(chunk)), start) for k in range(0, len(chunk), step)
            ]
            start += len(chunk)
        for chunk, begin, end, start in reversed(places) if reverse else places:
            yield slice(start + begin, start + end), self._reader.adopt(chunk[begin:end])
