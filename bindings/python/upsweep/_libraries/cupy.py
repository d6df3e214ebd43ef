"""CuPy's arrays."""

from types import ModuleType

from upsweep._libraries.base import (
    NO_WAIT,
    Array,
    Launch,
    Library,
    Shape,
    check_same_device,
    wrong_out,
)


class CuPy(Library):
    """CuPy works on the current device, not the array's, so each step makes the input's current."""

    on_gpu = True

    def __init__(self, cupy: ModuleType, array: Array) -> None:
        if cupy.cuda.runtime.is_hip:
            raise TypeError("CuPy arrays must be on an NVIDIA GPU")
        self._cupy = cupy
        self._device = array.device

    def adopt(self, value: Array) -> Array:
        check_same_device(value.device, self._device)
        self.type_name(value.dtype)
        return value

    def adopt_out(self, out: object) -> Array:
        if not isinstance(out, self._cupy.ndarray):
            raise wrong_out(out, "a CuPy array")
        return self.adopt(out)

    def lend(self, array: Array, stream: int) -> object:
        return array.__dlpack__(stream=NO_WAIT)

    def empty(self, shape: Shape, type_name: str, like: Array | None) -> Array:
        with self._device:
            if like is None:
                return self._cupy.empty(shape, type_name)
            return self._cupy.empty_like(like, type_name)

    def packed(self, array: Array, shape: Shape) -> Array:
        cupy = self._cupy
        with self._device:
            return cupy.ascontiguousarray(cupy.broadcast_to(cupy.asarray(array), shape))

    def convert(self, array: Array, type_name: str) -> Array:
        with self._device:
            return super().convert(array, type_name)

    def reshape(self, array: Array, shape: Shape) -> Array:
        with self._device:
            return super().reshape(array, shape)

    def take(self, array: Array, positions: Array, axis: int) -> Array:
        with self._device:
            return super().take(array, positions, axis)

    def assign(self, target: Array, values: Array) -> None:
        with self._device:
            super().assign(target, values)

    def fill(self, target: Array, launch: Launch) -> None:
        with self._device:
            launch(target, self._cupy.cuda.get_current_stream().ptr)
