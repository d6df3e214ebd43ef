"""Facts about types. They go by name, since NumPy has no bfloat16; a time's name has its unit."""

from upsweep._native import Type

SUPPORTED = tuple(each.name for each in Type if each not in (Type.none, Type.time))
TIMES = ("timedelta64", "datetime64")


def is_integer(name: str) -> bool:
    return "int" in name


def is_time(name: str) -> bool:
    return name.startswith(TIMES)


def is_complex(name: str) -> bool:
    return name.startswith("complex")


def is_inexact(name: str) -> bool:
    return "float" in name or is_complex(name)


def is_wide(name: str) -> bool:
    """Only the scans, reductions and searches take these."""
    return is_complex(name) or name == "float128"


def can_be_missing(name: str) -> bool:
    return is_inexact(name) or is_time(name)


def native(name: str) -> Type:
    return Type.time if is_time(name) else Type[name]


def accumulator(result: str) -> str:
    return "float32" if result in ("float16", "bfloat16") else result


def common_float(first: str, second: str) -> str:
    """Of two floating-point types."""
    if first == second:
        return first
    return "float64" if "float64" in (first, second) else "float32"


def unsupported(name: str, purpose: str) -> TypeError:
    return TypeError(f"dtype {name} is not supported for {purpose}")
