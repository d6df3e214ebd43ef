"""Tells PyTorch of one operator."""

from abc import ABC, abstractmethod
from typing import Any, TypeAlias

import torch
from torch.autograd import forward_ad

from upsweep._libraries.base import check_same_device
from upsweep._lines import Options

Tensor: TypeAlias = Any
Tensors: TypeAlias = tuple[Tensor, ...]

_OPTIONS = (
    "int dim=-1",
    "bool reverse=False",
    "Scalar? initial=None",
    "Tensor? marks=None",
    "str? marked_by=None",
    "int threads=0",
    "str? backend=None",
    "bool exclusive=False",
    "ScalarType? dtype=None",
)

FUNCTIONS: dict[str, Any] = {}
"""The autograd function that holds each operator's derivatives."""


def _is_watched(*tensors: Tensor | None) -> bool:
    """Whether anything may record or transform a call on these."""
    if (
        torch.compiler.is_compiling()
        or torch.jit.is_tracing()
        or torch._C._are_functorch_transforms_active()
        or torch._C._len_torch_dispatch_stack() > 0
        or forward_ad._current_level >= 0
    ):
        return True
    return any(
        type(each) is not torch.Tensor
        or (each.requires_grad and torch.is_grad_enabled())
        or each.is_meta
        or not torch._C._has_storage(each)
        for each in tensors
        if each is not None
    )


class Operator(ABC):
    """Its arguments are `inputs`, and then the first `option_count` of `Options`."""

    name: str
    inputs: tuple[str, ...] = ("a",)
    option_count = len(_OPTIONS)

    @abstractmethod
    def run(self, tensors: Tensors, options: Options) -> Tensor: ...

    @abstractmethod
    def empty_result(self, tensors: Tensors, options: Options) -> Tensor: ...

    def saved(self, tensors: Tensors, result: Tensor) -> Tensors:
        """What the derivatives need. Only those of the first input may use the result."""
        return ()

    @abstractmethod
    def gradients(self, context: Any, saved: Tensors, options: Options, outer: Tensor) -> Tensors:
        """Of each input, from that of the result."""

    @abstractmethod
    def tangent(self, saved: Tensors, options: Options, tangents: Tensors) -> Tensor: ...

    def run_batch(self, tensors: Tensors, options: Options) -> Tensor:
        """Each tensor has a first axis more than the options know of."""
        return self(tensors, options._replace(dim=options.dim % (tensors[-1].ndim - 1) + 1))

    def __init__(self) -> None:
        name = f"upsweep::{self.name}"
        arguments = [*(f"Tensor {each}" for each in self.inputs), *_OPTIONS[: self.option_count]]
        schema = f"({', '.join(arguments)}) -> Tensor"
        torch.library.define(name, schema, tags=(torch.Tag.pt2_compliant_tag,))
        torch.library.impl(name, "default", lambda *given: self.run(*self._split(given)))
        torch.library.register_fake(name, self._fake)
        registered = getattr(torch.ops.upsweep, self.name).default

        def forward(*given: Any) -> Tensor:
            with torch._C._AutoDispatchBelowAutograd():
                return registered(*given)

        methods: dict[str, Any] = {
            "forward": staticmethod(forward),
            "setup_context": staticmethod(self._remember),
            "backward": staticmethod(self._backward),
            "jvp": staticmethod(self._jvp),
            "vmap": staticmethod(self._vmap),
        }
        FUNCTIONS[self.name] = type(self.name.title(), (torch.autograd.Function,), methods)
        # With register_autograd, a call through torch.ops would silently have a tangent of zero.
        for key in ("Autograd", "FuncTorchDynamicLayerFrontMode"):
            torch.library.impl(name, key, self._differentiably)

    def _differentiably(self, *given: Any) -> Tensor:
        tensors, options = self._split(given)
        return FUNCTIONS[self.name].apply(*tensors, *options[: self.option_count])

    def __call__(self, tensors: Tensors, options: Options) -> Tensor:
        arguments = (*tensors, *options[: self.option_count])
        if not torch.compiler.is_dynamo_compiling():
            # The way through PyTorch takes several times as long as a short call does.
            if not _is_watched(*tensors, options.marks):
                return self.run(tensors, options)
            return FUNCTIONS[self.name].apply(*arguments)
        from upsweep._torch import in_graph

        return in_graph.apply(self.name, *arguments)

    def _split(self, arguments: tuple[Any, ...]) -> tuple[Tensors, Options]:
        return arguments[: len(self.inputs)], Options(*arguments[len(self.inputs) :])

    def _fake(self, *given: Any) -> Tensor:
        tensors, options = self._split(given)
        for other in (*tensors, options.marks):
            if other is not None and not other.is_cpu:
                check_same_device(other.device, tensors[-1].device)
        return self.empty_result(tensors, options)

    def _remember(self, ctx: Any, inputs: tuple[Any, ...], output: Tensor) -> None:
        tensors, options = self._split(inputs)
        ctx.options, ctx.shape = options._replace(marks=None), tensors[0].shape
        ctx.set_materialize_grads(False)
        ctx.is_real = output.is_floating_point()
        needed = output if ctx.needs_input_grad[0] else None
        ctx.save_for_backward(*self.saved(tensors, needed), options.marks)
        ctx.save_for_forward(*self.saved(tensors, output), options.marks)

    def _backward(self, ctx: Any, outer: Tensor) -> Tensors:
        *saved, marks = ctx.saved_tensors
        options = ctx.options._replace(marks=marks)
        found = () if outer is None else self.gradients(ctx, tuple(saved), options, outer)
        return (*found, *[None] * (len(ctx.needs_input_grad) - len(found)))

    def _jvp(self, ctx: Any, *tangents: Tensor) -> Tensor:
        *saved, marks = ctx.saved_tensors
        options = ctx.options._replace(marks=marks)
        if not ctx.is_real or all(each is None for each in tangents[: len(self.inputs)]):
            return None
        # PyTorch turns forward derivatives off here, and would lose those of an outer transform.
        primals = tuple(forward_ad.unpack_dual(each, level=0).primal for each in saved)
        with forward_ad._set_fwd_grad_enabled(True):
            return self.tangent(primals, options, tangents[: len(self.inputs)])

    def _vmap(self, info: Any, axes: tuple[int | None, ...], *given: Any) -> tuple[Tensor, int]:
        tensors, options = self._split(given)
        batches = tuple(
            tensor.expand(info.batch_size, *tensor.shape)
            if axis is None
            else tensor.movedim(axis, 0)
            for tensor, axis in zip(tensors, axes, strict=False)
        )
        marks_axis = self._split(axes)[1].marks
        if marks_axis is None:
            return self.run_batch(batches, options), 0
        # One set of marks serves all the lines of a call.
        results = [
            self(tuple(batch[k] for batch in batches), options._replace(marks=marks))
            for k, marks in enumerate(options.marks.unbind(marks_axis))
        ]
        return torch.stack(results), 0
