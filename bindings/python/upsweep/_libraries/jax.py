"""JAX's arrays, on the host or a CUDA device."""

from collections.abc import Callable
from types import ModuleType

from upsweep._libraries.base import Array, Launch, Library, Shape, check_same_device

_DLPACK_CPU = 1
_DLPACK_CUDA = 2


class _Pending:
    """A result that is computed when it is imported.

    JAX has no current stream. But its `from_dlpack` names one, and treats the array as ready when
    the work on that stream is done, so the kernels run there.
    """

    def __init__(self, target: Array, compute: Callable[[int], object]) -> None:
        self._target = target
        self._compute = compute

    def __dlpack_device__(self) -> object:
        return self._target.__dlpack_device__()

    def __dlpack__(self, *, stream: int | None = None, **options: object) -> object:
        self._compute(stream or 0)
        return self._target.__dlpack__(stream=stream, **options)


class Jax(Library):
    def __init__(self, jax: ModuleType, array: Array) -> None:
        self._jax = jax
        self._device = self._device_of(array)
        self.type_name(array.dtype)  # an array of random keys has no DLPack
        kind = array.__dlpack_device__()[0]
        if kind not in (_DLPACK_CPU, _DLPACK_CUDA):
            raise TypeError(f"arrays must be on the CPU or an NVIDIA GPU, not on {self._device}")
        self.on_gpu = kind == _DLPACK_CUDA

    def _device_of(self, array: Array) -> object:
        if isinstance(array, self._jax.core.Tracer):
            raise TypeError("upsweep has no gradients and cannot be traced by jit, grad or vmap")
        if len(array.devices()) != 1:
            raise TypeError("arrays that span several devices are not supported")
        return next(iter(array.devices()))

    def adopt(self, value: Array) -> Array:
        check_same_device(self._device_of(value), self._device)
        self.type_name(value.dtype)
        return value

    def adopt_out(self, out: object) -> Array:
        raise TypeError("JAX arrays cannot be written to, so out is not supported")

    def lend(self, array: Array, stream: int) -> object:
        return array.__dlpack__(stream=stream or None)

    def empty(self, shape: Shape, type_name: str, like: Array | None) -> Array:
        return self._jax.numpy.empty(shape, type_name, device=self._device)

    def packed(self, array: Array, shape: Shape) -> Array:
        return self._jax.numpy.broadcast_to(self._jax.device_put(array, self._device), shape)

    def storable(self, type_name: str) -> str:
        return str(self._jax.dtypes.canonicalize_dtype(type_name).name)

    def produce(self, shape: Shape, type_name: str, like: Array | None, launch: Launch) -> Array:
        # JAX may share a scalar's memory with other scalars, so one gets an axis while written.
        target = self.empty(shape or (1,), type_name, like)
        self._device_of(target)  # under jit it is a tracer, even if the input is not
        pending = _Pending(target, lambda stream: launch(target, stream))
        result = self._jax.dlpack.from_dlpack(pending)
        # JAX does not know that the kernels read the inputs, and could reuse their memory.
        result.block_until_ready()
        return result if shape else result.reshape(())
