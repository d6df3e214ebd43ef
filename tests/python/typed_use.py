"""What a type checker must make of the package. Only mypy reads this."""

from collections.abc import Iterator
from typing import Any, assert_type

import numpy as np
from numpy.typing import NDArray

import upsweep


class Tensor:
    def __dlpack__(self, *, stream: int | None = None) -> object:
        return stream

    def __array__(self) -> NDArray[Any]:
        return np.ones(3)


small: NDArray[np.int8] = np.ones(3, np.int8)
real: NDArray[np.float32] = np.ones(3, np.float32)
assert_type(upsweep.cumsum(small, exclusive=True), NDArray[np.int64])
assert_type(upsweep.cummax(small), NDArray[np.int8])
assert_type(upsweep.nancumsum(real, 0), NDArray[np.float32])
assert_type(upsweep.cumsum(real, dtype=np.float64), NDArray[np.float64])
assert_type(upsweep.cumulative_sum(real, include_initial=True), NDArray[np.float32])
assert_type(upsweep.fill_forward(real, reverse=True), NDArray[np.float32])
assert_type(upsweep.nansum(real, where=real > 0), np.float32)
assert_type(upsweep.sum(small), np.int64)
assert_type(upsweep.nanmin(real), np.float32)
assert_type(upsweep.nanargmax(real), np.int64)
assert_type(upsweep.cumsum(iter([real])), Iterator[Any])
assert_type(upsweep.cummax([1, 2], by_keys=[0, 0]), NDArray[Any])
assert_type(upsweep.cumsum(Tensor(), 0, out=Tensor()), Tensor)
assert_type(upsweep.offsets(Tensor()), Tensor)
upsweep.sum(np.ones((2, 2)), (0, 1), keepdims=True, backend="serial")
upsweep.argmax([1], axis=(0,))  # type: ignore[call-overload]
upsweep.max([1], backend="vulkan")  # type: ignore[call-overload]
