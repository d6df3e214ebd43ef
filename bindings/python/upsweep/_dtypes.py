"""NumPy's rules for result types. Types go by name, since NumPy has no bfloat16."""

import numpy as np

from upsweep._native import Op, Type

SUPPORTED = tuple(each.name for each in Type if each is not Type.none)


def is_integer(name: str) -> bool:
    return "int" in name


def compares(op: Op) -> bool:
    return op in (Op.minimum, Op.maximum)


def accumulator(result: str) -> str:
    return "float32" if result in ("float16", "bfloat16") else result


def common_float(first: str, second: str) -> str:
    """Of two floating-point types."""
    if first == second:
        return first
    return "float64" if "float64" in (first, second) else "float32"


def default_result(op: Op, source: str) -> str:
    if compares(op) or "float" in source:
        return source
    return "uint64" if source.startswith("uint") else "int64"


def working_type(op: Op, source: str, out: str) -> str:
    """The type to combine in, for a call with `out` and no `dtype`."""
    if ("float" in source) != ("float" in out):
        # The rule of every language. NumPy would go on to a float that holds the integers.
        return accumulator(source if "float" in source else out)
    common = np.promote_types(accumulator(source), accumulator(out)).name
    if is_integer(source) and is_integer(out) and not is_integer(common):
        # NumPy takes uint64 with a signed type to float64, which loses digits for nothing.
        return default_result(op, source)
    return common
