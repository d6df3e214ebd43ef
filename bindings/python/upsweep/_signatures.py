"""The public functions' types."""

from typing import (
    Any,
    Literal,
    Protocol,
    SupportsFloat,
    SupportsIndex,
    TypeAlias,
    TypeVar,
    overload,
)

import numpy as np
from numpy.typing import ArrayLike, NDArray


class SupportsDLPack(Protocol):
    def __dlpack__(self) -> object: ...


Tensor = TypeVar("Tensor", bound=SupportsDLPack)
Input: TypeAlias = ArrayLike | SupportsDLPack
Axes: TypeAlias = SupportsIndex | tuple[SupportsIndex, ...] | None
BackendName: TypeAlias = Literal["cpu", "serial", "opencl", "metal", "gpu"]


class Scan(Protocol):
    """A tensor is like an array too, so it comes between NumPy's own and other array-likes."""

    @overload
    def __call__(
        self,
        a: NDArray[Any] | np.generic,
        axis: SupportsIndex | None = None,
        dtype: object = None,
        out: NDArray[Any] | None = None,
        *,
        dim: SupportsIndex | None = None,
        exclusive: bool = False,
        reverse: bool = False,
        initial: SupportsFloat | None = None,
        by_offsets: Input | None = None,
        by_flags: Input | None = None,
        by_keys: Input | None = None,
        threads: int = 0,
        backend: BackendName | None = None,
    ) -> NDArray[Any]: ...
    @overload
    def __call__(
        self,
        a: Tensor,
        axis: SupportsIndex | None = None,
        dtype: object = None,
        out: Tensor | None = None,
        *,
        dim: SupportsIndex | None = None,
        exclusive: bool = False,
        reverse: bool = False,
        initial: SupportsFloat | None = None,
        by_offsets: Input | None = None,
        by_flags: Input | None = None,
        by_keys: Input | None = None,
        threads: int = 0,
        backend: BackendName | None = None,
    ) -> Tensor: ...
    @overload
    def __call__(
        self,
        a: ArrayLike,
        axis: SupportsIndex | None = None,
        dtype: object = None,
        out: NDArray[Any] | None = None,
        *,
        dim: SupportsIndex | None = None,
        exclusive: bool = False,
        reverse: bool = False,
        initial: SupportsFloat | None = None,
        by_offsets: Input | None = None,
        by_flags: Input | None = None,
        by_keys: Input | None = None,
        threads: int = 0,
        backend: BackendName | None = None,
    ) -> NDArray[Any]: ...


class Offsets(Protocol):
    @overload
    def __call__(
        self,
        counts: NDArray[Any] | np.generic,
        *,
        dtype: object = None,
        out: NDArray[Any] | None = None,
        threads: int = 0,
        backend: BackendName | None = None,
    ) -> NDArray[Any]: ...
    @overload
    def __call__(
        self,
        counts: Tensor,
        *,
        dtype: object = None,
        out: Tensor | None = None,
        threads: int = 0,
        backend: BackendName | None = None,
    ) -> Tensor: ...
    @overload
    def __call__(
        self,
        counts: ArrayLike,
        *,
        dtype: object = None,
        out: NDArray[Any] | None = None,
        threads: int = 0,
        backend: BackendName | None = None,
    ) -> NDArray[Any]: ...


class Total(Protocol):
    """Whether a reduction gives a scalar depends on the input's rank, hence Any."""

    def __call__(
        self,
        a: Input,
        axis: Axes = None,
        dtype: object = None,
        out: SupportsDLPack | None = None,
        keepdims: bool = False,
        initial: SupportsFloat | None = None,
        *,
        by_keys: Input | None = None,
        threads: int = 0,
        backend: BackendName | None = None,
    ) -> Any: ...


class Extreme(Protocol):
    def __call__(
        self,
        a: Input,
        axis: Axes = None,
        out: SupportsDLPack | None = None,
        keepdims: bool = False,
        initial: SupportsFloat | None = None,
        *,
        by_keys: Input | None = None,
        threads: int = 0,
        backend: BackendName | None = None,
    ) -> Any: ...


class Search(Protocol):
    def __call__(
        self,
        a: Input,
        axis: SupportsIndex | None = None,
        out: SupportsDLPack | None = None,
        *,
        keepdims: bool = False,
        threads: int = 0,
        backend: BackendName | None = None,
    ) -> Any: ...
