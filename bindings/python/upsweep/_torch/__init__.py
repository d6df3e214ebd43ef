"""Takes calls on tensors to PyTorch's operators. It is imported by the first such call.

torch.compile follows all of this file, and nothing that an operator does.
"""

import operator
from typing import Any

import numpy as np
import torch

from upsweep._axes import one_axis
from upsweep._job import MOST_THREADS
from upsweep._libraries import plain_number
from upsweep._libraries.numpy import NumPy
from upsweep._libraries.torch import Torch, check_dense
from upsweep._lines import Options
from upsweep._native import Op
from upsweep._publish import untraced
from upsweep._torch import operators
from upsweep._torch.registration import Tensor


@untraced
def _from_host(value: Any, argument: str) -> Tensor:
    host = NumPy(argument)
    array = host.adopt(value)
    name = (
        "int64"
        if array.dtype.kind in "mM" and argument == "by_keys"
        else host.type_name(array.dtype)
    )
    return torch.from_numpy(np.array(host.normalise(array)).view(name))


def _as_tensor(value: Any, argument: str) -> Tensor:
    if isinstance(value, torch.Tensor):
        check_dense(torch, value)
        return value
    if isinstance(value, int | float):
        return torch.scalar_tensor(value, dtype=torch.float64, device="cpu")
    if torch.compiler.is_compiling() and type(value) in (list, tuple, np.ndarray):
        return torch.as_tensor(np.asarray(value), device="cpu")
    return _from_host(value, argument)


@untraced
def _plain_values(dim: Any, initial: Any) -> tuple[int, Any]:
    if isinstance(initial, torch.Tensor):
        initial = Torch(torch, initial).adopt(initial)  # which refuses derivatives
    number = plain_number(initial, "initial")
    return operator.index(dim), number.item() if hasattr(number, "item") else number


def _settled(options: Options, rank: int, dtype: Any) -> Options:
    """With the types that an operator takes."""
    name, dim, initial = options.marked_by, options.dim, options.initial
    if not isinstance(dim, int) or not (initial is None or isinstance(initial, int | float)):
        dim, initial = _plain_values(dim, initial)
    is_exact = initial is None or (isinstance(initial, int) and -(2**63) <= initial < 2**64)
    return Options(
        one_axis(dim, rank),
        bool(options.reverse),
        initial if is_exact else float(initial),
        None if name is None else _as_tensor(options.marks, name).detach(),
        name,
        min(operator.index(options.threads), MOST_THREADS),
        options.backend,
        bool(options.exclusive),
        dtype,
    )


def scan(op: Op, a: Tensor, options: Options, includes_initial: bool = False) -> Tensor:
    check_dense(torch, a)
    dtype = options.dtype
    if dtype is not None and not isinstance(dtype, torch.dtype):
        dtype = getattr(torch, Torch(torch, a).type_name(dtype))
    if options.dim is None or a.ndim == 0:
        a = a.flatten()
    if options.dim is None:
        options = Options(0, *options[1:])
    chosen = operators.cumsum if op is Op.plus else operators.cumprod
    options = _settled(options, a.ndim, dtype)
    results = chosen((a,), options)
    if not includes_initial:
        return results
    shape = [1 if k == options.dim else n for k, n in enumerate(results.shape)]
    return torch.cat((results.new_full(shape, 0 if op is Op.plus else 1), results), options.dim)


def recurrence(a: Any, b: Tensor, options: Options) -> Tensor:
    check_dense(torch, b)
    gains = _as_tensor(a, "a")
    if gains.ndim and not isinstance(a, torch.Tensor):
        gains = gains.to(b.device)
    if not b.is_floating_point() and not b.is_complex():
        b = b.to(torch.float64)
    return operators.recurrence((gains, b), _settled(options, b.ndim, None))
