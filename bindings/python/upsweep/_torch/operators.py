"""The operators and their derivatives.

Whatever is added along a line or an axis is added by these operators again, so derivatives of any
order repeat to the bit. PyTorch only moves elements and multiplies pairs of them.
"""

from typing import Any

import torch

import upsweep
from upsweep._lines import Options
from upsweep._native import Algorithm, Op
from upsweep._recurrence import run_recurrence
from upsweep._rules import Work
from upsweep._scans import run_scan
from upsweep._torch.registration import Operator, Tensor, Tensors


def _beside(tensor: Tensor | None, inputs: Tensor) -> Any:
    """Marks or a single gain on the host are read there, wherever the inputs lie."""
    is_apart = tensor is not None and tensor.is_cpu and not inputs.is_cpu
    return tensor.numpy(force=True) if is_apart else tensor  # type: ignore[union-attr]


def _bare(options: Options, *, backwards: bool = False) -> Options:
    """The same lines, with nothing before them."""
    reverse = options.reverse != backwards
    return options._replace(reverse=reverse, initial=None, exclusive=False, dtype=None)


def _times_previous(
    weights: Tensor,
    values: Tensor,
    options: Options,
    dtype: Any = None,
    *,
    spares_zeros: bool = False,
) -> Tensor:
    """weights[i] * values[i - 1], made in one array. `initial` comes before a line, or else 0.

    With `spares_zeros`, an infinite weight times a zero is 0, as in the recurrence itself.
    """
    dim, steps = options.dim, values.shape[options.dim] - 1
    if steps < 0:
        return weights * values
    # Under vmap, this has the batch of either.
    product = (weights.narrow(dim, 0, 0) * values.narrow(dim, 0, 0)).new_empty(
        values.shape, dtype=dtype
    )
    shift = 0 if options.reverse else 1
    product.narrow(dim, shift, steps).copy_(values.narrow(dim, 1 - shift, steps))
    heads = None
    if options.marks is not None:
        ones = torch.ones((), dtype=torch.int64, device=values.device).expand(steps + 1)
        heads = cumsum((ones,), _bare(options)._replace(dim=0)) == 1
        heads = heads.reshape(-1, *[1] * (values.ndim - 1 - dim % values.ndim))

    def start_lines(value: float) -> None:
        if heads is None:
            product.narrow(dim, steps * (1 - shift), 1).fill_(value)
        else:
            product.masked_fill_(heads, value)

    start_lines(options.initial or 0)
    spared = product == 0 if spares_zeros else None
    product.mul_(weights)
    if spared is not None:
        spared &= product.isnan()
        spared &= weights == weights
        product.masked_fill_(spared, 0)
    if options.initial is None:
        start_lines(0)  # even where a weight is not finite
    return product


def _carried_back(gains: Tensor, outer: Tensor, options: Options) -> Tensor:
    """What each step of a recurrence adds to the loss: outer[i] + gains[i + 1] * that of i + 1."""
    axis = options.dim % outer.ndim - outer.ndim
    if -axis <= gains.ndim and gains.shape[axis] > 1:
        gains = gains.roll(1 if options.reverse else -1, axis)  # a line's first gain is not read
    return recurrence((gains, outer), _bare(options, backwards=True))


class Scan(Operator):
    work: Work

    def run(self, tensors: Tensors, options: Options) -> Tensor:
        (a,) = tensors
        return run_scan(self.work, a, options._replace(marks=_beside(options.marks, a)))

    def empty_result(self, tensors: Tensors, options: Options) -> Tensor:
        (a,) = tensors
        default = self.work.default_result(str(a.dtype).removeprefix("torch."))
        return torch.empty_like(a, dtype=options.dtype or getattr(torch, default))


class Cumsum(Scan):
    name = "cumsum"
    work = Work(Algorithm.inclusive_scan, Op.plus)

    def gradients(self, context: Any, saved: Tensors, options: Options, outer: Tensor) -> Tensors:
        backwards = _bare(options, backwards=True)._replace(exclusive=options.exclusive)
        return (self((outer,), backwards),)

    def tangent(self, saved: Tensors, options: Options, tangents: Tensors) -> Tensor:
        return self(tangents, options._replace(initial=None))


class Cumprod(Scan):
    """It is a recurrence with no terms, so its derivatives of any order hold at zeros."""

    name = "cumprod"
    work = Work(Algorithm.inclusive_scan, Op.multiplies)

    def saved(self, tensors: Tensors, result: Tensor) -> Tensors:
        return (*tensors, result)

    def gradients(self, context: Any, saved: Tensors, options: Options, outer: Tensor) -> Tensors:
        factors, products = saved
        if options.exclusive:
            backwards = _bare(options, backwards=True)
            found = _times_previous(products, recurrence((factors, outer), backwards), backwards)
        else:
            carried = _carried_back(factors, outer, options)
            found = _times_previous(carried, products, self._from_one(options))
        return (mend_products((found, factors, outer), options),)

    def tangent(self, saved: Tensors, options: Options, tangents: Tensors) -> Tensor:
        factors, products = saved
        lines = _bare(options)
        if options.exclusive:
            inclusive = recurrence((factors, tangents[0] * products), lines)
            return _times_previous(torch.ones_like(products), inclusive, lines).to(products.dtype)
        terms = _times_previous(tangents[0], products, self._from_one(options))
        return recurrence((factors, terms), lines).to(products.dtype)

    @staticmethod
    def _from_one(options: Options) -> Options:
        return options._replace(initial=1) if options.initial is None else options


class MendProducts(Operator):
    """Where the recurrence behind a gradient of cumprod has overflowed, it divides instead."""

    name = "_mend_products"
    inputs = ("gradient", "a", "outer")

    def run(self, tensors: Tensors, options: Options) -> Tensor:
        gradient, a, outer = tensors
        mended = torch.empty_like(gradient).copy_(gradient)
        if gradient.sum().isfinite():
            return mended
        backwards = _bare(options, backwards=True)._replace(exclusive=options.exclusive)

        def later_terms(factors: Tensor) -> Tensor:
            return cumsum.run((outer * cumprod.run((factors,), options),), backwards)

        zeros = cumsum.run((a == 0,), _bare(options))
        is_first_zero = (a == 0) & (zeros == 1)
        at_zero = later_terms(a.masked_fill(is_first_zero, 1)).where(is_first_zero, 0)
        divided = (later_terms(a) / a).where(zeros == 0, at_zero)
        return mended.copy_(gradient.where(gradient.isfinite(), divided))

    def empty_result(self, tensors: Tensors, options: Options) -> Tensor:
        return torch.empty_like(tensors[0])

    def gradients(self, context: Any, saved: Tensors, options: Options, outer: Tensor) -> Tensors:
        return (outer,)

    def tangent(self, saved: Tensors, options: Options, tangents: Tensors) -> Tensor:
        return tangents[0]


class Recurrence(Operator):
    name = "recurrence"
    inputs = ("a", "b")
    option_count = Options._fields.index("exclusive")

    def run(self, tensors: Tensors, options: Options) -> Tensor:
        a, b = tensors
        gains = _beside(a, b) if a.ndim == 0 else a
        return run_recurrence(gains, b, options._replace(marks=_beside(options.marks, b)))

    def empty_result(self, tensors: Tensors, options: Options) -> Tensor:
        a, b = tensors
        a.expand(b.shape)  # which refuses one that does not broadcast
        dtype = b.dtype if b.is_floating_point() else torch.float64
        widens = a.ndim > 0 and a.is_floating_point()
        return torch.empty_like(b, dtype=torch.promote_types(a.dtype, dtype) if widens else dtype)

    def saved(self, tensors: Tensors, result: Tensor) -> Tensors:
        return (tensors[0], result)

    def gradients(self, context: Any, saved: Tensors, options: Options, outer: Tensor) -> Tensors:
        gains, results = saved
        carried = _carried_back(gains, outer, options)
        if not context.needs_input_grad[0]:
            return (None, carried)
        shape = (1,) * (results.ndim - gains.ndim) + tuple(gains.shape)
        axes = sum(1 << k for k in range(results.ndim) if shape[k] != results.shape[k])
        wide = torch.promote_types(results.dtype, torch.float32)
        each = _times_previous(carried, results, options, wide if axes else None, spares_zeros=True)
        if axes:
            dtype = torch.promote_types(gains.dtype, each.dtype)
            summed = Options(axes, threads=options.threads, backend=options.backend, dtype=dtype)
            each = total((each,), summed)
        return (each.reshape(gains.shape), carried)

    def tangent(self, saved: Tensors, options: Options, tangents: Tensors) -> Tensor:
        gains, results = saved
        of_gains, terms = tangents
        if of_gains is not None:
            moved = _times_previous(of_gains.to(results).expand_as(results), results, options)
            terms = moved if terms is None else moved + terms
        return self((gains, terms), _bare(options))

    def run_batch(self, tensors: Tensors, options: Options) -> Tensor:
        a, b = tensors
        if a.ndim > b.ndim:
            raise ValueError(f"a has shape {tuple(a.shape[1:])}, and b only {tuple(b.shape[1:])}")
        gains = a[(slice(None), *[None] * (b.ndim - a.ndim))]
        if a.ndim > 1:
            return super().run_batch((gains, b), options)
        # A single gain widens nothing.
        gains = gains.to(b.device, torch.promote_types(b.dtype, torch.float32))
        return super().run_batch((gains, b), options).to(b.dtype)


class Total(Operator):
    """The sum for a gain that was broadcast. `dim` has a bit for each axis, and they are kept."""

    name = "_sum"

    @staticmethod
    def _axes(a: Tensor, options: Options) -> tuple[int, ...]:
        return tuple(k for k in range(a.ndim) if options.dim >> k & 1)

    def run(self, tensors: Tensors, options: Options) -> Tensor:
        place: dict[str, Any] = {"threads": options.threads, "backend": options.backend}
        out = self.empty_result(tensors, options)
        axes = self._axes(tensors[0], options)
        return upsweep.sum(tensors[0], axes, options.dtype, out, True, **place)

    def empty_result(self, tensors: Tensors, options: Options) -> Tensor:
        (a,) = tensors
        shape = [1 if k in self._axes(a, options) else n for k, n in enumerate(a.shape)]
        return a.new_empty(shape, dtype=options.dtype)

    def gradients(self, context: Any, saved: Tensors, options: Options, outer: Tensor) -> Tensors:
        return (outer.expand(context.shape),)

    def tangent(self, saved: Tensors, options: Options, tangents: Tensors) -> Tensor:
        return self(tangents, options)

    def run_batch(self, tensors: Tensors, options: Options) -> Tensor:
        return self(tensors, options._replace(dim=options.dim << 1))


cumsum = Cumsum()
cumprod = Cumprod()
mend_products = MendProducts()
recurrence = Recurrence()
total = Total()
