"""What a type checker must make of the package. Only mypy reads this."""

from typing import Any, assert_type

import numpy as np
from numpy.typing import NDArray

import upsweep


class Tensor:
    def __dlpack__(self, *, stream: int | None = None) -> object:
        return stream

    def __array__(self) -> NDArray[Any]:
        return np.ones(3)


assert_type(upsweep.cumsum(np.ones(3, np.int8), exclusive=True), NDArray[Any])
assert_type(upsweep.cummax([1, 2], by_keys=[0, 0]), NDArray[Any])
assert_type(upsweep.cumsum(Tensor(), 0, out=Tensor()), Tensor)
assert_type(upsweep.offsets(Tensor()), Tensor)
upsweep.sum(np.ones((2, 2)), (0, 1), keepdims=True, backend="serial")
upsweep.argmax([1], axis=(0,))  # type: ignore[arg-type]
upsweep.max([1], backend="vulkan")  # type: ignore[arg-type]
