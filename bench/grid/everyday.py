"""Races everyday calls against NumPy's, and prints the worst ratios first.

Usage: everyday.py [PATTERN], which picks the rows whose titles match.
"""

import itertools
import math
import re
import statistics
import sys
import timeit
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

import upsweep

Array = NDArray[Any]
Axes = int | tuple[int, ...] | None

NUMPY: dict[str, Callable[..., Any]] = {
    "cumsum": np.cumsum,
    "cumprod": np.cumprod,
    "cummax": np.maximum.accumulate,
    "sum": np.sum,
    "prod": np.prod,
    "min": np.min,
    "max": np.max,
    "argmin": np.argmin,
    "argmax": np.argmax,
}
MAIN_TYPES = ("float64", "float32", "int64", "uint8", "bool")
OTHER_TYPES = ("float16", "int8", "int16", "uint16", "int32", "uint32", "uint64")


@dataclass
class Form:
    name: str
    shape: tuple[int, ...]
    axis: Axes = None
    view: Callable[[Array], Array] = lambda x: x
    for_every_type: bool = False


@dataclass
class Row:
    title: str
    speed: float
    over_numpy: float


def swapped(x: Array) -> Array:
    return x.astype(x.dtype.newbyteorder())


def with_early_nan(x: Array) -> Array:
    x = x.copy()
    x[3] = np.nan if x.dtype.kind == "f" else x[3]
    return x


def forms() -> Iterator[Form]:
    for n in (16, 1000, 30_000, 10**6, 2**24):
        yield Form(f"flat {n}", (n,), for_every_type=n <= 10**6)
    for n in (1200, 30_000, 10**6):
        side, every = math.isqrt(n), n == 30_000
        square = f"{side}x{side}"
        yield Form(f"reversed {n}", (n,), view=np.flip, for_every_type=every)
        yield Form(f"stride-3 {n}", (3 * n,), view=lambda x: x[::3])
        yield Form(f"swapped {n}", (n,), view=swapped, for_every_type=every)
        yield Form(f"early-nan {n}", (n,), view=with_early_nan)
        for width in (w for w in (3, 10, 100, 1000, 10_000) if 3 * w <= n):
            shape = (n // width, width)
            yield Form(f"rows {n // width}x{width}", shape, 1, for_every_type=every)
            yield Form(f"down {n // width}x{width}", shape, 0, for_every_type=every)
        cube = (round(n ** (1 / 3)),) * 3
        for axes in (1, (0, 1), (0, 2), (1, 2)):
            yield Form(f"axis={axes} {cube[0]}^3".replace(", ", ","), cube, axes)
        yield Form(f"channels {square}x3", (side, side, 3), (0, 1), for_every_type=every)
        for axis in (None, 0, 1):
            yield Form(f"transposed,axis={axis} {square}", (side, side), axis, np.transpose)
            cropped = (side + 20, side + 20)
            yield Form(f"cropped,axis={axis} {square}", cropped, axis, lambda x: x[10:-10, 10:-10])


def random_array(shape: tuple[int, ...], dtype: str, multiplies: bool) -> Array:
    uniform = np.random.default_rng(0).random(shape, np.float32)
    if dtype == "bool":
        return uniform > 0.5
    if dtype.startswith("float"):
        return (1 + (uniform - 0.5) * 1e-3 if multiplies else uniform - 0.5).astype(dtype)
    return (uniform * min(np.iinfo(dtype).max - 2, 2**30) + 1).astype(dtype)


def check(name: str, x: Array, axis: Axes) -> None:
    exact = x.astype(np.float64) if x.dtype.kind == "f" else x
    found, expected = getattr(upsweep, name)(x, axis), NUMPY[name](exact, axis)
    if found.dtype.kind != "f":
        np.testing.assert_array_equal(found, expected)
        return
    noise = 1e-9 if found.dtype == np.float64 else 2e-2
    np.testing.assert_allclose(found, expected.astype(found.dtype), noise, noise)


def race(calls: list[Callable[[], object]], elements: int) -> list[float]:
    """Median seconds for a call of each."""
    repeats, rounds = 100_000 // (elements + 2000) + 1, 9 if elements < 500_000 else 5
    timers = [timeit.Timer(call) for call in calls]
    times = [[timer.timeit(repeats) / repeats for timer in timers] for _ in range(rounds)]
    return [statistics.median(each) for each in zip(*times, strict=True)]


def takes(name: str, form: Form) -> bool:
    if name == "cummax":  # NumPy's does not flatten
        return isinstance(form.axis, int) or len(form.shape) == 1
    return not isinstance(form.axis, tuple) or not name.startswith(("cum", "arg"))


def measure(form: Form, dtype: str, wanted: str) -> Iterator[Row]:
    arrays: dict[bool, Array] = {}
    for name, numpy_function in NUMPY.items():
        title = f"{name} {dtype} {form.name}"
        if not takes(name, form) or not re.search(wanted, title):
            continue
        multiplies = name.endswith("prod")
        if multiplies not in arrays:
            arrays[multiplies] = form.view(random_array(form.shape, dtype, multiplies))
        x = arrays[multiplies]
        check(name, x, form.axis)
        functions = (getattr(upsweep, name), numpy_function)
        ours, theirs = race([partial(each, x, form.axis) for each in functions], x.size)
        yield Row(title, x.size / ours / 1e9, theirs / ours)


def numpy_run_lengths(keys: Array) -> tuple[Array, Array]:
    starts = np.flatnonzero(np.concatenate(([True], keys[1:] != keys[:-1])))
    return keys[starts], np.diff(starts, append=keys.size)


def numpy_sum_by_keys(x: Array, keys: Array) -> Array:
    return np.add.reduceat(x, np.flatnonzero(np.concatenate(([True], keys[1:] != keys[:-1]))))


def measure_compaction(n: int, percent: int, wanted: str) -> Iterator[Row]:
    """Each row has NumPy's ways to the result, of which the fastest counts."""
    keep = np.random.default_rng(1).random(n, np.float32) < percent / 100
    x, keys = random_array((n,), "float32", multiplies=False), np.cumsum(keep, dtype=np.int32)
    calls: dict[str, list[Callable[[], Any]]] = {
        "compress float32": [
            partial(upsweep.compress, keep, x),
            partial(np.compress, keep, x),
            lambda: x[keep],
        ],
        "flatnonzero bool": [partial(upsweep.flatnonzero, keep), partial(np.flatnonzero, keep)],
        "run_lengths int32": [partial(upsweep.run_lengths, keys), partial(numpy_run_lengths, keys)],
        "sum float32 by_keys": [
            partial(upsweep.sum, x, by_keys=keys),
            partial(numpy_sum_by_keys, x, keys),
        ],
    }
    for name, (call, *peers) in calls.items():
        title = f"{name} {percent}% marked {n}"
        if re.search(wanted, title):
            np.testing.assert_allclose(call(), peers[0](), atol=1e-4, rtol=0)
            ours, *theirs = race([call, *peers], n)
            yield Row(title, n / ours / 1e9, min(theirs) / ours)


def main(wanted: str = "") -> None:
    np.seterr(all="ignore")
    rows = [
        row
        for form in forms()
        for dtype in MAIN_TYPES + (OTHER_TYPES if form.for_every_type else ())
        for row in measure(form, dtype, wanted)
    ]
    for n, percent in itertools.product((1000, 2**16, 2**20, 2**26), (1, 10, 50)):
        rows += measure_compaction(n, percent, wanted)
    rows.sort(key=lambda row: row.over_numpy)
    print(f"NumPy {np.__version__:52} {'G/s':>8} {'over NumPy':>10}")
    for row in rows:
        print(f"{row.title:58} {row.speed:8.2f} {row.over_numpy:10.2f}")
    ratios = [row.over_numpy for row in rows]
    print(
        f"\n{len(rows)} rows. Over NumPy: worst {ratios[0]:.2f}, "
        f"median {statistics.median(ratios):.2f}, {sum(r < 1 for r in ratios)} under 1."
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
