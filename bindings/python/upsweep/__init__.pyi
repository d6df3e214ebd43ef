# mypy: disable-error-code="overload-overlap"
from collections.abc import Iterator
from typing import (
    Any,
    Protocol,
    SupportsIndex,
    TypeAlias,
    TypedDict,
    TypeVar,
    overload,
    type_check_only,
)

import numpy as np
from numpy.typing import ArrayLike, NDArray
from typing_extensions import Unpack

from upsweep._signatures import Axes, BackendName, Input, Number, SupportsDLPack

__version__: str

# A tensor is like an array too, so its overloads come between NumPy's own and other array-likes.
_Tensor = TypeVar("_Tensor", bound=SupportsDLPack)
_T = TypeVar("_T", bound=np.generic)
_Kept = TypeVar("_Kept", bound=np.inexact[Any] | np.timedelta64)
_Signed: TypeAlias = NDArray[np.signedinteger[Any] | np.bool]
_Unsigned: TypeAlias = NDArray[np.unsignedinteger[Any]]
_DType: TypeAlias = type[_T] | np.dtype[_T]
_Axis: TypeAlias = SupportsIndex | None

class _Place(TypedDict, total=False):
    threads: int
    backend: BackendName | None

class _Lines(_Place, total=False):
    reverse: bool
    initial: Number | None
    by_offsets: Input | None
    by_flags: Input | None
    by_keys: Input | None

class _NamedLines(_Lines, total=False):
    dim: _Axis

class _Scanning(_NamedLines, total=False):
    exclusive: bool

class _Accumulating(_Place, total=False):
    axis: _Axis
    include_initial: bool

class _Reducing(_Place, total=False):
    initial: Number | None
    where: Input

class _Grouping(_Reducing, total=False):
    keepdims: bool
    by_offsets: Input | None
    by_keys: Input | None

@type_check_only
class _Scan(Protocol):
    @overload
    def __call__(
        self, a: NDArray[_T], axis: _Axis = None, **options: Unpack[_Scanning]
    ) -> NDArray[_T]: ...
    @overload
    def __call__(
        self,
        a: Iterator[Input],
        axis: _Axis = None,
        dtype: object = None,
        **options: Unpack[_Scanning],
    ) -> Iterator[Any]: ...
    @overload
    def __call__(
        self,
        a: NDArray[Any],
        axis: _Axis = None,
        *,
        dtype: _DType[_T],
        **options: Unpack[_Scanning],
    ) -> NDArray[_T]: ...
    @overload
    def __call__(
        self,
        a: NDArray[Any] | np.generic,
        axis: _Axis = None,
        dtype: object = None,
        out: NDArray[Any] | None = None,
        **options: Unpack[_Scanning],
    ) -> NDArray[Any]: ...
    @overload
    def __call__(
        self,
        a: _Tensor,
        axis: _Axis = None,
        dtype: object = None,
        out: _Tensor | None = None,
        **options: Unpack[_Scanning],
    ) -> _Tensor: ...
    @overload
    def __call__(
        self,
        a: ArrayLike,
        axis: _Axis = None,
        dtype: object = None,
        out: NDArray[Any] | None = None,
        **options: Unpack[_Scanning],
    ) -> NDArray[Any]: ...

@type_check_only
class _WideningScan(Protocol):
    @overload
    def __call__(
        self, a: NDArray[_Kept], axis: _Axis = None, **options: Unpack[_Scanning]
    ) -> NDArray[_Kept]: ...
    @overload
    def __call__(
        self, a: _Signed, axis: _Axis = None, **options: Unpack[_Scanning]
    ) -> NDArray[np.int64]: ...
    @overload
    def __call__(
        self, a: _Unsigned, axis: _Axis = None, **options: Unpack[_Scanning]
    ) -> NDArray[np.uint64]: ...
    @overload
    def __call__(
        self,
        a: Iterator[Input],
        axis: _Axis = None,
        dtype: object = None,
        **options: Unpack[_Scanning],
    ) -> Iterator[Any]: ...
    @overload
    def __call__(
        self,
        a: NDArray[Any],
        axis: _Axis = None,
        *,
        dtype: _DType[_T],
        **options: Unpack[_Scanning],
    ) -> NDArray[_T]: ...
    @overload
    def __call__(
        self,
        a: NDArray[Any] | np.generic,
        axis: _Axis = None,
        dtype: object = None,
        out: NDArray[Any] | None = None,
        **options: Unpack[_Scanning],
    ) -> NDArray[Any]: ...
    @overload
    def __call__(
        self,
        a: _Tensor,
        axis: _Axis = None,
        dtype: object = None,
        out: _Tensor | None = None,
        **options: Unpack[_Scanning],
    ) -> _Tensor: ...
    @overload
    def __call__(
        self,
        a: ArrayLike,
        axis: _Axis = None,
        dtype: object = None,
        out: NDArray[Any] | None = None,
        **options: Unpack[_Scanning],
    ) -> NDArray[Any]: ...

@type_check_only
class _Cumulative(Protocol):
    @overload
    def __call__(
        self, x: NDArray[_Kept], /, **options: Unpack[_Accumulating]
    ) -> NDArray[_Kept]: ...
    @overload
    def __call__(self, x: _Signed, /, **options: Unpack[_Accumulating]) -> NDArray[np.int64]: ...
    @overload
    def __call__(self, x: _Unsigned, /, **options: Unpack[_Accumulating]) -> NDArray[np.uint64]: ...
    @overload
    def __call__(
        self, x: NDArray[Any], /, *, dtype: _DType[_T], **options: Unpack[_Accumulating]
    ) -> NDArray[_T]: ...
    @overload
    def __call__(
        self,
        x: Input | Iterator[Input],
        /,
        *,
        dtype: object = None,
        out: SupportsDLPack | None = None,
        **options: Unpack[_Accumulating],
    ) -> Any: ...

@type_check_only
class _Total(Protocol):
    @overload
    def __call__(
        self, a: NDArray[_Kept], axis: None = None, **options: Unpack[_Reducing]
    ) -> _Kept: ...
    @overload
    def __call__(self, a: _Signed, axis: None = None, **options: Unpack[_Reducing]) -> np.int64: ...
    @overload
    def __call__(
        self, a: _Unsigned, axis: None = None, **options: Unpack[_Reducing]
    ) -> np.uint64: ...
    @overload
    def __call__(
        self, a: NDArray[Any], axis: None = None, *, dtype: _DType[_T], **options: Unpack[_Reducing]
    ) -> _T: ...
    @overload
    def __call__(
        self, a: NDArray[_Kept], axis: Axes = None, **options: Unpack[_Grouping]
    ) -> NDArray[_Kept] | Any: ...
    @overload
    def __call__(
        self,
        a: Input | Iterator[Input],
        axis: Axes = None,
        dtype: object = None,
        out: SupportsDLPack | None = None,
        keepdims: bool = False,
        initial: Number | None = None,
        where: Input = True,
        *,
        by_offsets: Input | None = None,
        by_keys: Input | None = None,
        **place: Unpack[_Place],
    ) -> Any: ...

@type_check_only
class _Extreme(Protocol):
    @overload
    def __call__(self, a: NDArray[_T], axis: None = None, **options: Unpack[_Reducing]) -> _T: ...
    @overload
    def __call__(
        self, a: NDArray[_T], axis: Axes = None, **options: Unpack[_Grouping]
    ) -> NDArray[_T] | Any: ...
    @overload
    def __call__(
        self,
        a: Input | Iterator[Input],
        axis: Axes = None,
        out: SupportsDLPack | None = None,
        keepdims: bool = False,
        initial: Number | None = None,
        where: Input = True,
        *,
        by_offsets: Input | None = None,
        by_keys: Input | None = None,
        **place: Unpack[_Place],
    ) -> Any: ...

@type_check_only
class _Search(Protocol):
    @overload
    def __call__(self, a: NDArray[Any], axis: None = None, **place: Unpack[_Place]) -> np.int64: ...
    @overload
    def __call__(
        self,
        a: NDArray[Any],
        axis: _Axis = None,
        *,
        keepdims: bool = False,
        **place: Unpack[_Place],
    ) -> NDArray[np.int64] | Any: ...
    @overload
    def __call__(
        self,
        a: Input | Iterator[Input],
        axis: _Axis = None,
        out: SupportsDLPack | None = None,
        *,
        keepdims: bool = False,
        **place: Unpack[_Place],
    ) -> Any: ...

cumsum: _WideningScan
cumprod: _WideningScan
nancumsum: _WideningScan
nancumprod: _WideningScan
cummin: _Scan
cummax: _Scan
cumulative_sum: _Cumulative
cumulative_prod: _Cumulative
sum: _Total
prod: _Total
nansum: _Total
nanprod: _Total
min: _Extreme
max: _Extreme
nanmin: _Extreme
nanmax: _Extreme
argmin: _Search
argmax: _Search
nanargmin: _Search
nanargmax: _Search

@overload
def fill_forward(
    x: NDArray[_T], axis: SupportsIndex = 0, **options: Unpack[_Lines]
) -> NDArray[_T]: ...
@overload
def fill_forward(
    x: Input | Iterator[Input],
    axis: SupportsIndex = 0,
    *,
    out: SupportsDLPack | None = None,
    **options: Unpack[_Lines],
) -> Any: ...
@overload
def offsets(counts: _Signed, **place: Unpack[_Place]) -> NDArray[np.int64]: ...
@overload
def offsets(counts: _Unsigned, **place: Unpack[_Place]) -> NDArray[np.uint64]: ...
@overload
def offsets(counts: NDArray[Any], *, dtype: _DType[_T], **place: Unpack[_Place]) -> NDArray[_T]: ...
@overload
def offsets(
    counts: NDArray[Any],
    *,
    dtype: object = None,
    out: NDArray[Any] | None = None,
    **place: Unpack[_Place],
) -> NDArray[Any]: ...
@overload
def offsets(
    counts: _Tensor, *, dtype: object = None, out: _Tensor | None = None, **place: Unpack[_Place]
) -> _Tensor: ...
@overload
def offsets(
    counts: ArrayLike,
    *,
    dtype: object = None,
    out: NDArray[Any] | None = None,
    **place: Unpack[_Place],
) -> NDArray[Any]: ...
@overload
def compress(
    condition: Input, a: NDArray[_T], axis: _Axis = None, **place: Unpack[_Place]
) -> NDArray[_T]: ...
@overload
def compress(
    condition: Input,
    a: Input,
    axis: _Axis = None,
    out: SupportsDLPack | None = None,
    **place: Unpack[_Place],
) -> Any: ...
@overload
def flatnonzero(a: NDArray[Any], **place: Unpack[_Place]) -> NDArray[np.int64]: ...
@overload
def flatnonzero(a: Input, **place: Unpack[_Place]) -> Any: ...
@overload
def run_lengths(
    keys: NDArray[_T], **place: Unpack[_Place]
) -> tuple[NDArray[_T], NDArray[np.int64]]: ...
@overload
def run_lengths(keys: Input, **place: Unpack[_Place]) -> tuple[Any, Any]: ...
@overload
def recurrence(
    a: float | NDArray[_Kept],
    b: NDArray[_Kept],
    axis: SupportsIndex = -1,
    **options: Unpack[_NamedLines],
) -> NDArray[_Kept]: ...
@overload
def recurrence(
    a: Input,
    b: Input,
    axis: SupportsIndex = -1,
    *,
    out: SupportsDLPack | None = None,
    **options: Unpack[_NamedLines],
) -> Any: ...
