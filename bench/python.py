"""Upsweep from Python beside NumPy and PyTorch. Run it with `tests/python/run.sh bench`.

Results are checked first. Contestants then run in turn on random data, and figures are medians.
"""

import importlib
import os
import statistics
import sys
import time
import timeit
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

import upsweep

SIDE = 2**13
ROUNDS = 9
THREADS = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def race(contestants: dict[str, Callable[[], object]], count: int = SIDE**2) -> dict[str, float]:
    """Median speeds, in G elements/s."""
    times: dict[str, list[float]] = {name: [] for name in contestants}
    for _ in range(ROUNDS):
        for name, contestant in contestants.items():
            time.sleep(0.25)  # LLVM's OpenMP threads spin for 0.2 s after their work
            start = time.perf_counter()
            contestant()
            times[name].append(time.perf_counter() - start)
    return {name: count / statistics.median(each) / 1e9 for name, each in times.items()}


def verdict(figure: float, met: bool) -> str:
    return f"{figure:.2f}" + ("" if met else " (missed)")


def print_row(*cells: object) -> None:
    texts = (f"{cell:.2f}" if isinstance(cell, float) else str(cell) for cell in cells)
    print("|", " | ".join(texts), "|", flush=True)


def print_head(title: str, *columns: str) -> None:
    print(f"\n{title}\n")
    print_row(*columns)
    print_row(*["---"] * len(columns))


def random_square() -> NDArray[np.float32]:
    return np.random.default_rng(0).random((SIDE, SIDE), np.float32)


def measure_cumsum(label: str, x: NDArray[np.float32], axis: int, pool: ThreadPoolExecutor) -> None:
    out = np.empty_like(x)
    tensor, tensor_out = torch.from_numpy(x), torch.from_numpy(out)
    expected = np.cumsum(x, axis, np.float64)
    if not np.all(np.abs(upsweep.cumsum(x, axis, out=out) - expected) <= 1e-5 * expected):
        sys.exit(f"cumsum is wrong: {label}")
    del expected

    sources, targets = np.array_split(x, THREADS), np.array_split(out, THREADS)
    speeds = race(
        {
            "upsweep": lambda: upsweep.cumsum(x, axis, out=out),
            "numpy": lambda: np.cumsum(x, axis, out=out),
            "torch": lambda: torch.cumsum(tensor, axis, out=tensor_out),
            "memcpy": lambda: list(pool.map(np.copyto, targets, sources)),
            "torch copy": lambda: tensor_out.copy_(tensor),
        }
    )
    ours, peer = speeds["upsweep"], max(speeds["numpy"], speeds["torch"])
    copy = max(speeds["memcpy"], speeds["torch copy"])
    target = min(3 * peer, 0.75 * copy)
    figures = (ours, speeds["numpy"], speeds["torch"], copy, ours / peer, ours / copy)
    print_row(label, *figures, verdict(ours / target, ours >= target))


def cumsum() -> None:
    print_head(
        "cumsum of 2^26 float32 into `out`, G elements/s. "
        "Target: 3x the faster peer, or 0.75 of the copy if that is lower.",
        *("`cumsum`", "Upsweep", "NumPy", "PyTorch", "Threaded copy"),
        *("Of the faster peer", "Of the copy", "Of the target"),
    )
    square = random_square()
    with ThreadPoolExecutor(THREADS) as pool:
        measure_cumsum("Flat", square.ravel(), 0, pool)
        measure_cumsum("Axis 0", square, 0, pool)
        measure_cumsum("Axis 1", square, 1, pool)


def measure_argmax(x: NDArray[np.float32], axis: int) -> None:
    out = np.empty(SIDE, np.int64)
    tensor, tensor_out, values = torch.from_numpy(x), torch.from_numpy(out), torch.empty(SIDE)
    if not np.array_equal(upsweep.argmax(x, axis, out=out), np.argmax(x, axis)):
        sys.exit(f"argmax is wrong along axis {axis}")
    speeds = race(
        {
            "upsweep": lambda: upsweep.argmax(x, axis, out=out),
            "numpy": lambda: np.argmax(x, axis, out=out),
            "torch argmax": lambda: torch.argmax(tensor, axis, out=tensor_out),
            "torch max": lambda: torch.max(tensor, axis, out=(values, tensor_out)),
        }
    )
    ours, pytorch = speeds["upsweep"], max(speeds["torch argmax"], speeds["torch max"])
    ratio = ours / max(speeds["numpy"], pytorch)
    print_row(f"Axis {axis}", ours, speeds["numpy"], pytorch, verdict(ratio, ratio > 1))


def argmax() -> None:
    print_head(
        "argmax of 2^26 float32 into `out`, G elements/s. Target: ahead of both.",
        *("`argmax`", "Upsweep", "NumPy", "PyTorch", "Of the faster peer"),
    )
    square = random_square()
    for axis in (0, 1):
        measure_argmax(square, axis)


def short() -> None:
    print_head(
        "A call on 100 float32, ns. Target: no slower than NumPy's function.",
        *("Call", "`upsweep.f(x)`", "`np.f(x)`", "`x.f()`", "Time over `np.f(x)`'s"),
    )
    x = np.random.default_rng(0).uniform(0.5, 1.5, 100).astype(np.float32)
    scope: dict[str, Any] = {"upsweep": upsweep, "np": np, "x": x, "out": np.empty_like(x)}
    names = ["cumsum", "cumprod", "sum", "prod", "min", "max", "argmin", "argmax"]
    for name, options in [("cumsum", "out=out"), *((name, "") for name in names)]:
        arguments = f"x, {options}" if options else "x"
        calls = [f"upsweep.{name}({arguments})", f"np.{name}({arguments})", f"x.{name}({options})"]
        np.testing.assert_allclose(eval(calls[0], scope).copy(), eval(calls[1], scope), rtol=1e-5)
        timers = [timeit.Timer(call, globals=scope) for call in calls]
        rounds = [[timer.timeit(2000) / 2000 * 1e9 for timer in timers] for _ in range(21)]
        ours, function, method = (round(each) for each in np.median(rounds, axis=0))
        ratio = verdict(ours / function, ours <= function)
        print_row(f"`{name}({arguments})`", ours, function, method, ratio)


def averages() -> None:
    import pandas as pd
    from scipy.signal import lfilter

    print_head(
        "A moving average of float32, with one gain, G elements/s. Target: ahead of both.",
        *("Elements", "Upsweep", "`lfilter`", "`ewm`", "Of the faster peer"),
    )
    for power in (10, 16, 24):
        x = np.random.default_rng(0).random(2**power, np.float32)
        x[0] = 0
        calls: dict[str, Callable[[], Any]] = {
            "upsweep": partial(lambda x: upsweep.recurrence(0.875, x * np.float32(0.125)), x),
            "lfilter": partial(lfilter, np.array([0.125], "f4"), np.array([1, -0.875], "f4"), x),
            "ewm": pd.Series(x).ewm(alpha=0.125, adjust=False).mean,
        }
        for call in calls.values():
            np.testing.assert_allclose(call(), calls["ewm"](), rtol=1e-5)
        repeats = max(1, 2**20 >> power)
        runs = {name: partial(timeit.timeit, call, number=repeats) for name, call in calls.items()}
        speeds = race(dict(runs), repeats << power)
        ratio = speeds["upsweep"] / max(speeds["lfilter"], speeds["ewm"])
        print_row(f"2^{power}", *speeds.values(), verdict(ratio, ratio > 1))


def loop_over_time(a: Any, b: Any) -> Any:
    states = [torch.zeros_like(b[:, 0])]
    for gain, term in zip(a.unbind(1), b.unbind(1), strict=True):
        states.append(torch.addcmul(term, gain, states[-1]))
    return torch.stack(states[1:], 1)


def associative_scan(a: Any, b: Any) -> Any:
    def compose(first: Any, then: Any) -> Any:
        return then[0] * first[0], then[0] * first[1] + then[1]

    scan = importlib.import_module("torch._higher_order_ops").associative_scan
    return scan(compose, (a, b), 1, combine_mode="generic")[1]


def through_logarithms(a: Any, b: Any) -> Any:
    """Only for positive numbers."""
    decay = a.log().cumsum(1)
    return (decay + (b.log() - decay).logcumsumexp(1)).exp()


def layer() -> None:
    print_head(
        "recurrence, forward and backward, on 8 x 4,096 x 256 float32. Target: ahead of all.",
        *("Way", "ms", "Over Upsweep's time"),
    )
    torch.manual_seed(0)
    a, b, outer = (torch.rand(8, 4096, 256) * 0.98 + 0.01 for _ in range(3))
    inputs = a.requires_grad_(), b.requires_grad_()
    ways: dict[str, Callable[[Any, Any], Any]] = {
        "Upsweep": lambda a, b: upsweep.recurrence(a, b, dim=1),
        "A loop over time": loop_over_time,
        "`associative_scan`": associative_scan,
        "`associative_scan`, compiled": torch.compile(associative_scan),
        "`logcumsumexp`": through_logarithms,
    }

    def both_passes(way: Callable[[Any, Any], Any]) -> Any:
        return torch.autograd.grad(way(*inputs), inputs, outer)

    expected = both_passes(loop_over_time)[1]
    for way in ways.values():
        torch.testing.assert_close(both_passes(way)[1], expected, rtol=1e-2, atol=0)
    speeds = race({name: partial(both_passes, way) for name, way in ways.items()}, a.numel())
    for name, speed in speeds.items():
        print_row(name, round(a.numel() / speed / 1e6), speeds["Upsweep"] / speed)


def main(chosen: list[str]) -> None:
    groups = {group.__name__: group for group in (cumsum, argmax, short, averages, layer)}
    if not set(chosen) <= set(groups):
        sys.exit(f"The groups are: {', '.join(groups)}")
    torch.set_num_threads(THREADS)
    print(
        f"Python {sys.version.split()[0]}, NumPy {np.__version__}, "
        f"PyTorch {torch.__version__}, {THREADS} threads"
    )
    for name in chosen or groups:
        groups[name]()


if __name__ == "__main__":
    main(sys.argv[1:])
