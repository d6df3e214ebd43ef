"""PyTorch's tensors, on the host or a CUDA device."""

from types import ModuleType
from typing import Any

from upsweep._libraries.base import (
    NO_WAIT,
    Array,
    Launch,
    Library,
    Shape,
    check_same_device,
    no_gradients,
    wrong_out,
)


def check_dense(torch: ModuleType, tensor: Array) -> None:
    if isinstance(tensor, torch.masked.MaskedTensor):
        raise TypeError("masked tensors are not supported; pass t.to_tensor(value)")
    if tensor.layout != torch.strided or tensor.is_nested:
        raise TypeError("sparse and nested tensors are not supported")


class Torch(Library):
    def __init__(self, torch: ModuleType, tensor: Array) -> None:
        self._torch = torch
        self._input = tensor
        self._device = tensor.device
        self.on_gpu = self._device.type == "cuda" and torch.version.hip is None
        if not self.on_gpu and self._device.type != "cpu":
            raise TypeError(f"tensors must be on the CPU or an NVIDIA GPU, not on {self._device}")
        if torch.jit.is_tracing():
            # The trace would hold the result's allocation, and not the kernels.
            raise TypeError("upsweep cannot be traced by torch.jit.trace")

    def _check(self, tensor: Array) -> None:
        tangent = self._torch.autograd.forward_ad.unpack_dual(tensor).tangent
        if (tensor.requires_grad and self._torch.is_grad_enabled()) or tangent is not None:
            raise no_gradients()
        check_dense(self._torch, tensor)
        check_same_device(tensor.device, self._device)
        self.type_name(tensor.dtype)

    def adopt(self, value: Array) -> Array:
        self._check(value)
        return value if self.is_addressable(value) else value.clone()

    def adopt_out(self, out: object) -> Array:
        if not isinstance(out, self._torch.Tensor):
            raise wrong_out(out, "a PyTorch tensor")
        self._check(out)
        return out

    def lend(self, array: Array, stream: int) -> object:
        plain = array.detach() if array.requires_grad else array
        return plain.__dlpack__(stream=NO_WAIT if self.on_gpu else None)

    def empty(self, shape: Shape, type_name: str, like: Array | None) -> Array:
        dtype = getattr(self._torch, type_name)
        if like is None:
            return self._input.new_empty(shape, dtype=dtype)
        return self._torch.empty_like(like, dtype=dtype)

    def packed(self, array: Array, shape: Shape) -> Array:
        if not isinstance(array, self._torch.Tensor):
            array = self._torch.from_numpy(array.copy()).to(self._device)
        return array.expand(shape).contiguous()

    def type_name(self, dtype: Any) -> str:
        if isinstance(dtype, self._torch.dtype):
            return self.supported(str(dtype).removeprefix("torch."))
        return super().type_name(dtype)

    def is_addressable(self, array: Array) -> bool:
        # DLPack knows nothing of a negation or a conjugation that PyTorch has put off.
        is_lazy = array.is_neg() or array.is_conj()
        return not is_lazy and array.data_ptr() % array.element_size() == 0

    def convert(self, array: Array, type_name: str) -> Array:
        return array.to(getattr(self._torch, type_name), copy=True)

    def assign(self, target: Array, values: Array) -> None:
        # PyTorch refuses, or garbles, a copy between tensors that overlap.
        storages = {each.untyped_storage().data_ptr() for each in (target, values)}
        target[...] = values if len(storages) > 1 else values.clone()

    def permute(self, array: Array, axes: tuple[int, ...]) -> Array:
        return array.permute(axes)

    def fill(self, target: Array, launch: Launch) -> None:
        if self.on_gpu:
            with self._torch.cuda.device(self._device):
                launch(target, self._torch.cuda.current_stream().cuda_stream)
        else:
            launch(target, 0)
        # So that autograd notices if it had saved the old values.
        self._torch.autograd.graph.increment_version(target)
