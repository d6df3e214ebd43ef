"""What Upsweep needs of an array library, beyond `shape`, `ndim` and `dtype`."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

from upsweep import _dtypes

Array: TypeAlias = Any
Shape: TypeAlias = tuple[int, ...]
Launch: TypeAlias = Callable[[Array, int], object]
"""Runs the kernels into an array, on a CUDA stream."""

NO_WAIT = -1
"""Tells `__dlpack__` to order nothing, as suits work on the producer's own current stream."""


class Library(ABC):
    """One library, on the input's device."""

    on_gpu = False
    types = tuple(name for name in _dtypes.SUPPORTED if name not in ("float128", "complex256"))

    @abstractmethod
    def adopt(self, value: object) -> Array:
        """An input as an array that `cpu` can read, copied only if it must be."""

    def normalise(self, array: Array) -> Array:
        """An adopted array in the machine's byte order, whose `bool`s are 0 or 1."""
        return array

    @abstractmethod
    def adopt_out(self, out: object) -> Array:
        """The caller's `out` as a plain array over the same memory."""

    @abstractmethod
    def lend(self, array: Array, stream: int) -> object:
        """A NumPy array or a DLPack capsule, safe to use on `stream`."""

    @abstractmethod
    def empty(self, shape: Shape, type_name: str, like: Array | None) -> Array:
        """A new array, with its axes in the order of `like`'s if that is given."""

    @abstractmethod
    def packed(self, array: Array, shape: Shape) -> Array:
        """This library's array or NumPy's, broadcast into a row-major one on the input's device."""

    def type_name(self, dtype: Any) -> str:
        return self.supported(np.dtype(dtype).name)

    def supported(self, name: str) -> str:
        if name.partition("[")[0] not in self.types:
            raise TypeError(f"dtype {name} is not supported; upsweep takes {', '.join(self.types)}")
        return name

    def storable(self, type_name: str) -> str:
        """The type that this library gives when asked for that one."""
        return type_name

    def is_addressable(self, array: Array) -> bool:
        return True

    def convert(self, array: Array, type_name: str) -> Array:
        return array.astype(type_name)

    def copy(self, array: Array) -> Array:
        return self.convert(array, self.type_name(array.dtype))

    def flatten(self, array: Array) -> Array:
        return array if array.ndim == 1 else self.reshape(array, (math.prod(array.shape),))

    def reshape(self, array: Array, shape: Shape) -> Array:
        return array.reshape(shape)

    def permute(self, array: Array, axes: tuple[int, ...]) -> Array:
        return array.transpose(axes)

    def take(self, array: Array, positions: Array, axis: int) -> Array:
        """`positions` are this library's, or NumPy's."""
        return array[(slice(None),) * axis + (positions,)]

    def assign(self, target: Array, values: Array) -> None:
        target[...] = values

    def fill(self, target: Array, launch: Launch) -> None:
        launch(target, 0)

    def produce(self, shape: Shape, type_name: str, like: Array | None, launch: Launch) -> Array:
        result = self.empty(shape, type_name, like)
        self.fill(result, launch)
        return result

    def finish(self, result: Array) -> Array:
        """A new array as the caller is to get it."""
        return result


def no_gradients() -> TypeError:
    return TypeError(
        "a tensor needs gradients, which upsweep has only for the inputs of cumsum, cumprod and "
        "recurrence, with no out; pass t.detach()"
    )


def wrong_out(out: object, wanted: str) -> TypeError:
    return TypeError(f"out must be {wanted}, like the input, not {type(out).__name__}")


def check_same_device(device: object, inputs: object) -> None:
    if device != inputs:
        raise ValueError(f"the input is on {inputs}, and another argument on {device}")
