"""The array libraries. None but NumPy is imported here: its caller has done so already."""

import sys

from upsweep._libraries.base import Array, Library, Shape
from upsweep._libraries.cupy import CuPy
from upsweep._libraries.jax import Jax
from upsweep._libraries.numpy import NumPy
from upsweep._libraries.plain import plain_number
from upsweep._libraries.torch import Torch

__all__ = ["Array", "Library", "Shape", "adopt", "adopt_marks", "is_tensor", "plain_number"]

_OTHERS = (("torch", "Tensor", Torch), ("cupy", "ndarray", CuPy), ("jax", "Array", Jax))


def _library_of(value: object, argument: str) -> Library:
    for module_name, class_name, library in _OTHERS:
        module = sys.modules.get(module_name)
        if module is not None and isinstance(value, getattr(module, class_name, ())):
            return library(module, value)
    return NumPy(argument)


def is_tensor(value: object) -> bool:
    torch = sys.modules.get("torch")
    return torch is not None and isinstance(value, torch.Tensor)


def adopt(value: object, argument: str = "a") -> tuple[Library, Array]:
    """The input's library, and the input as an array that `cpu` can read."""
    library = _library_of(value, argument)
    return library, library.adopt(value)


def adopt_marks(value: object, argument: str, inputs: Library) -> tuple[Library, Array]:
    """As `adopt`, for offsets, flags, keys or gains. Those of another library stay on the host.

    Handing them to the input's library could narrow them, and so merge keys.
    """
    if not isinstance(inputs, NumPy) and type(_library_of(value, argument)) is type(inputs):
        return inputs, inputs.adopt(value)
    host = NumPy(argument)
    marks = host.normalise(host.adopt(value))
    # A GPU would read pinned memory after the call had returned. A copy is never pinned.
    return host, marks.copy() if inputs.on_gpu else marks
