"""Has torch.compile record a call whole, since it cannot follow one with a forward derivative.

Only compiled code imports this, because loading the compiler takes seconds.
"""

from typing import Any

import torch

from upsweep._torch.registration import FUNCTIONS, Tensor


def apply(name: str, *arguments: Any) -> Tensor:
    return FUNCTIONS[name].apply(*arguments)


torch.compiler.allow_in_graph(apply)
