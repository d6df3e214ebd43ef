"""Makes a public function of a Python one, for most by putting the C++ shortcut before it."""

import functools
import inspect
import sys
from collections.abc import Callable
from typing import Any, ParamSpec, TypeVar

import numpy as np

from upsweep import _dtypes, _native
from upsweep._libraries import is_tensor
from upsweep._native import Type, WithoutAxis
from upsweep._rules import Work

Parameters = ParamSpec("Parameters")
Result = TypeVar("Result")

_OUT_DOC = "out: an array of the input's kind and the result's shape. It may overlap the input."
_SHARED_DOC = """\
threads: the most threads to use; 0 is all. The result does not depend on it.
backend: "cpu", "serial", "opencl", "metal" or "gpu". By default it is "gpu" for CUDA arrays,
    and else "cpu"."""


def untraced(general: Callable[Parameters, Result]) -> Callable[Parameters, Result]:
    """Keeps torch.compile out, which would follow the call into tensors that have no memory."""
    hidden: list[Callable[Parameters, Result]] = []

    def call(*values: Parameters.args, **keywords: Parameters.kwargs) -> Result:
        if not hidden:
            if "torch._dynamo" not in sys.modules:
                return general(*values, **keywords)
            hidden.append(sys.modules["torch"].compiler.disable(general))
        return hidden[0](*values, **keywords)

    return call


def publish_traceable(general: Callable[Parameters, Result]) -> Callable[Parameters, Result]:
    general.__module__ = "upsweep"
    text, _, example = inspect.cleandoc(general.__doc__ or "").partition("\n\n>>> ")
    general.__doc__ = f"{text}\n{_SHARED_DOC}\n\n>>> {example}"
    return general


def publish_as_is(general: Callable[Parameters, Result]) -> Callable[Parameters, Result]:
    return functools.wraps(publish_traceable(general))(untraced(general))


def traceable_on_tensors(
    shortcut: Callable[Parameters, Result], general: Callable[Parameters, Result]
) -> Callable[Parameters, Result]:
    """torch.compile cannot follow a built-in function, so Python must come before the shortcut."""

    @functools.wraps(shortcut)
    def call(*values: Parameters.args, **keywords: Parameters.kwargs) -> Result:
        first = values[0] if values else keywords.get("a")
        if type(first) is not np.ndarray and is_tensor(first):
            return general(*values, **keywords)
        return shortcut(*values, **keywords)

    return call


def _type_rule(work: Work, *dtypes: np.dtype[Any] | None) -> tuple[Type, Type, bool]:
    """For the shortcut: the accumulator, the result and whether to skip, or none to give way."""
    source: Any
    source, dtype, out = (None if each is None else each.name for each in dtypes)
    try:
        types = work.types(source, dtype, out)
    except TypeError:
        return Type.none, Type.none, False
    if types.source != source or types.result != (out or types.result):
        return Type.none, Type.none, False
    return (
        _dtypes.native(types.accumulator),
        _dtypes.native(types.result),
        work.skips_missing(source),
    )


def publish(
    general: Callable[Parameters, Result],
    name: str,
    work: Work,
    doc: str,
    example: str,
    by_default: WithoutAxis = WithoutAxis.flattens,
) -> Callable[Parameters, Result]:
    """`example` is a call's arguments, then " -> " and what it returns."""
    general.__name__ = general.__qualname__ = name
    parameters = tuple(inspect.signature(general).parameters.values())
    bare = inspect.Signature([each.replace(annotation=each.empty) for each in parameters])
    arguments, result = example.split(" -> ")
    text = f"{inspect.cleandoc(doc)}\n{_OUT_DOC}\n{_SHARED_DOC}"
    return _native.shortcut(
        untraced(general),
        sys.modules["upsweep"],
        name,
        # This is where `inspect` looks for a built-in function's signature.
        f"{name}{bare}\n--\n\n{text}\n\n>>> upsweep.{name}({arguments})\n{result}",
        work.algorithm,
        work.op,
        by_default,
        functools.partial(_type_rule, work),
        work.report_empty_line,
        parameters,
        general.__code__.co_argcount,
    )
