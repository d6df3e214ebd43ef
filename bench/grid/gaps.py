"""Races the calls on missing values against NumPy, pandas and Bottleneck: gaps.py [PATTERN]."""

import math
import re
import sys
import warnings
from collections.abc import Callable, Iterator
from functools import partial

import bottleneck
import numpy as np
import pandas
from everyday import Array, race, random_array

import upsweep

Call = Callable[[], object]

SKIPPING = ("nansum", "nancumsum", "nanprod", "nancumprod", "nanmin", "nanmax", "nanargmax")
SHAPES = [((10**k,), 0) for k in range(4, 9)] + [
    (shape, axis) for shape in ((1000, 1000), (100_000, 10)) for axis in (0, 1)
]


def with_gaps(shape: tuple[int, ...], dtype: str, multiplies: bool) -> tuple[Array, Array]:
    """One element in ten is missing. The second array is as it was."""
    full = random_array(shape, dtype, multiplies)
    return np.where(np.random.default_rng(1).random(shape, np.float32) < 0.1, np.nan, full), full


def contestants(name: str, x: Array, full: Array, axis: int) -> dict[str, Call]:
    calls: dict[str, Call] = {"upsweep": partial(getattr(upsweep, name), x, axis)}
    if name == "fill_forward":
        table = (pandas.Series if x.ndim == 1 else pandas.DataFrame)(x, copy=False)
        calls["peer"] = partial(table.ffill, axis=axis)
        calls["bottleneck"] = partial(bottleneck.push, x, axis=axis)
        return calls
    calls["peer"] = partial(getattr(np, name), x, axis)
    if hasattr(bottleneck, name):
        calls["bottleneck"] = partial(getattr(bottleneck, name), x, axis)
    calls["plain"] = partial(getattr(upsweep, name.removeprefix("nan")), full, axis)
    return calls


def check(name: str, calls: dict[str, Call], x: Array, axis: int) -> None:
    found = np.asarray(calls["upsweep"]())
    if name.endswith(("sum", "prod")):
        plain = getattr(upsweep, name.removeprefix("nan"))
        expected = plain(np.nan_to_num(x, nan=name.endswith("prod")), axis)
    else:
        expected = calls["peer"]()
    assert np.array_equal(found, expected, equal_nan=True)


def measure_large(wanted: str) -> None:
    print(f"{'':42} {'G/s':>7} {'NumPy or pandas':>16} {'Bottleneck':>11} {'with no NaN':>12}")
    for dtype in ("float64", "float32"):
        for shape, axis in SHAPES:
            arrays: dict[bool, tuple[Array, Array]] = {}
            for name in (*SKIPPING, "fill_forward"):
                title = f"{name} {dtype} {'x'.join(map(str, shape))} axis={axis}"
                if not re.search(wanted, title):
                    continue
                multiplies = name.endswith("prod")
                if multiplies not in arrays:
                    arrays[multiplies] = with_gaps(shape, dtype, multiplies)
                calls = contestants(name, *arrays[multiplies], axis)
                check(name, calls, arrays[multiplies][0], axis)
                seconds = dict(
                    zip(calls, race(list(calls.values()), math.prod(shape)), strict=True)
                )
                ours = seconds["upsweep"]
                peer, other, plain = (
                    f"{seconds[each] / ours:.2f}" if each in seconds else ""
                    for each in ("peer", "bottleneck", "plain")
                )
                speed = math.prod(shape) / ours / 1e9
                print(f"{title:42} {speed:7.2f} {peer:>16} {other:>11} {plain:>12}", flush=True)


def short_calls() -> Iterator[tuple[str, Array, dict[str, object]]]:
    x = with_gaps((10,), "float64", multiplies=True)[0]
    totals = ("sum", "max", "argmax", "cumsum", "nansum", "nanmin", "nanargmax", "cumulative_sum")
    for dtype in ("float64", "complex128", "longdouble", "m8[s]"):
        for name in totals if dtype[0] == "m" else (*totals, "prod", "nancumprod"):
            yield name, x.astype(dtype), {}
    yield "sum", x, {"where": x > 1}
    yield "nanmax", x, {"where": x > 1, "initial": 0}
    yield "cumulative_prod", x, {"include_initial": True}


def measure_short(wanted: str) -> None:
    print(f"\n{'':42} {'ns':>7} {'NumPy':>16}")
    for name, x, options in short_calls():
        title = f"{name} {x.dtype} 10 {' '.join(options)}"
        if re.search(wanted, title):
            calls = [partial(getattr(each, name), x, **options) for each in (upsweep, np)]
            found, expected = (np.asarray(call()).astype(np.complex64) for call in calls)
            np.testing.assert_array_equal(found, expected)
            ours, theirs = race(list(calls), 10)
            print(f"{title:42} {ours * 1e9:7.0f} {theirs / ours:16.2f}")


def main(wanted: str = "") -> None:
    warnings.simplefilter("ignore", RuntimeWarning)
    print("The last columns give Upsweep's speed over each peer's, and over its own plain call's.")
    measure_large(wanted)
    measure_short(wanted)


if __name__ == "__main__":
    main(*sys.argv[1:])
