"""The array libraries. None but NumPy is imported here: its caller has done so already."""

import sys

from upsweep import _dtypes
from upsweep._libraries.base import Array, Library, Shape
from upsweep._libraries.cupy import CuPy
from upsweep._libraries.jax import Jax
from upsweep._libraries.numpy import NumPy
from upsweep._libraries.plain import Nulls, plain_number, plain_time
from upsweep._libraries.torch import Torch

__all__ = [
    "Array",
    "Library",
    "Nulls",
    "Shape",
    "adopt",
    "adopt_marks",
    "check_not_wide",
    "is_tensor",
    "plain_number",
    "plain_time",
]

_OTHERS = (("torch", "Tensor", Torch), ("cupy", "ndarray", CuPy), ("jax", "Array", Jax))


def _library_of(value: object, argument: str, nulls: Nulls = None) -> Library:
    for module_name, class_name, library in _OTHERS:
        module = sys.modules.get(module_name)
        if module is not None and isinstance(value, getattr(module, class_name, ())):
            return library(module, value)
    return NumPy(argument, nulls)


def is_tensor(value: object) -> bool:
    torch = sys.modules.get("torch")
    return torch is not None and isinstance(value, torch.Tensor)


def adopt(value: object, argument: str = "a", nulls: Nulls = None) -> tuple[Library, Array]:
    """The input's library, and the input as an array that `cpu` can read."""
    library = _library_of(value, argument, nulls)
    return library, library.adopt(value)


def check_not_wide(library: Library, array: Array, argument: str) -> Array:
    if _dtypes.is_wide(name := library.type_name(array.dtype)):
        raise _dtypes.unsupported(name, argument)
    return array


def adopt_marks(value: object, argument: str, inputs: Library) -> tuple[Library, Array]:
    """As `adopt`, for offsets, flags, keys, masks or gains. Another library's stay on the host.

    Handing them to the input's library could narrow them, and so merge keys.
    """
    if not isinstance(inputs, NumPy) and type(_library_of(value, argument)) is type(inputs):
        return inputs, check_not_wide(inputs, inputs.adopt(value), argument)
    host = NumPy(argument)
    marks = check_not_wide(host, host.normalise(host.adopt(value)), argument)
    # A GPU would read pinned memory after the call had returned. A copy is never pinned.
    return host, marks.copy() if inputs.on_gpu else marks
