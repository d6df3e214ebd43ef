"""The types of arguments. `__init__.pyi` has those of the public functions."""

from collections.abc import Callable
from typing import Any, Literal, Protocol, SupportsComplex, SupportsFloat, SupportsIndex, TypeAlias

import numpy as np
from numpy.typing import ArrayLike


class SupportsDLPack(Protocol):
    def __dlpack__(self) -> object: ...


Input: TypeAlias = ArrayLike | SupportsDLPack
Number: TypeAlias = SupportsFloat | SupportsComplex | complex | np.timedelta64 | np.datetime64
Axes: TypeAlias = SupportsIndex | tuple[SupportsIndex, ...] | None
BackendName: TypeAlias = Literal["cpu", "serial", "opencl", "metal", "gpu"]
Function: TypeAlias = Callable[..., Any]
