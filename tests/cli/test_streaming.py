"""Arrays that are taken in pieces keep the library's bits, in bounded memory."""

import functools
import os
import subprocess
import sys

import numpy as np
import pytest
from driver import (
    COMMAND,
    LONG,
    assert_prints,
    assert_same_bits,
    need_backend,
    ordered_sums,
    printed,
    refusal,
    saved,
    scan,
    sparse_zeros,
    succeed,
)


def noise(shape):
    return np.random.default_rng(3).random(shape, "float32") - np.float32(0.4)


@functools.cache
def long_line():
    x = noise(LONG)
    return x, ordered_sums(x), ordered_sums(x[::-1])[::-1]


@pytest.mark.parametrize("backend", ["serial", "cpu", "gpu", "opencl"])
def test_a_long_line_has_the_orders_bits(backend):
    need_backend(backend)
    x, forwards, backwards = long_line()
    assert forwards[-1] != np.cumsum(x)[-1]
    where = ["--backend", backend]
    assert_same_bits(scan(x, *where), forwards)
    expected = np.append(backwards[1:], np.float32(0))
    assert_same_bits(scan(x, *where, "--reverse", "--exclusive"), expected)
    assert_prints(printed("reduce", x, *where), forwards[-1])


@pytest.mark.parametrize("threads", [1, 3, 100_000])
def test_threads_change_no_bit(threads):
    x, _, backwards = long_line()
    assert_same_bits(scan(x.astype(">f4"), "--reverse", "--threads", threads), backwards)


def test_init_counts_once():
    ones = np.ones(LONG, "uint8")
    assert_same_bits(scan(ones, "--init", 5), np.arange(6, LONG + 6, dtype="uint64"))
    assert printed("reduce", ones, "--init", 5) == [str(LONG + 5)]


def test_a_search_keeps_the_first_extreme_across_pieces():
    x = np.zeros(LONG, "float16")
    x[[2**20 + 5, LONG - 1]] = 1
    assert printed("argmax", x) == [str(2**20 + 5)]
    assert printed("argmin", x) == ["0"]
    x[LONG - 2] = np.nan
    assert printed("argmax", x) == [str(LONG - 2)]


@pytest.mark.parametrize(
    ("shape", "axis", "order"),
    [
        ((2, 2**20 + 7), 1, "C"),
        ((2**20 + 7, 2), 0, "F"),
        ((2**20 + 7, 2), 0, "C"),
        ((37, 1000, 41), 1, "F"),
    ],
    ids=["long rows", "long columns", "one large slab", "many slabs"],
)
def test_large_arrays_along_an_axis(shape, axis, order):
    x = np.array(noise(shape), order=order)
    backwards = np.moveaxis(ordered_sums(np.moveaxis(x, axis, -1)[..., ::-1])[..., ::-1], -1, axis)
    assert_same_bits(scan(x, "--axis", axis, "--reverse"), backwards)
    totals = ordered_sums(np.moveaxis(x, axis, -1))[..., -1]
    assert_prints(printed("reduce", x, "--axis", axis), totals)
    assert_prints(printed("argmax", x, "--axis", axis), np.argmax(x, axis))


@pytest.mark.parametrize("shape", [(2**22 + 9, 3), (200, 60_001)], ids=["tall", "wide"])
def test_a_slab_too_large_to_hold(shape):
    x = np.random.default_rng(3).integers(-9, 10, shape, "int8")
    sums = np.cumsum(x[::-1], 0)[::-1]
    assert_same_bits(scan(x, "--axis", 0, "--reverse"), sums)
    assert succeed("scan", "-", "-", "--axis", 0, input=saved(x)) == saved(np.cumsum(x, 0))
    x = x / 7
    x = np.concatenate([x, x[: len(x) // 8]])
    assert_prints(printed("reduce", x, "--axis", 0), ordered_sums(x.T)[:, -1])
    assert_prints(printed("argmax", x, "--axis", 0), np.argmax(x, 0))


def test_a_large_fortran_array_is_flattened_in_row_major_order():
    x = np.asfortranarray(noise((37, 1000, 41)))
    assert_same_bits(scan(x, "--reverse"), ordered_sums(x.ravel()[::-1])[::-1])
    assert_prints(printed("argmax", x), np.argmax(x))


def test_pipes():
    x, forwards, backwards = long_line()
    np.save("in.npy", x)
    assert succeed("scan", "/dev/stdin", "/dev/stdout", input=saved(x)) == saved(forwards)
    assert succeed("scan", "in.npy", "/dev/stdout", "--reverse") == saved(backwards)
    succeed("scan", "/dev/stdin", "out.npy", "--reverse", input=saved(x))
    assert_same_bits(np.load("out.npy"), backwards)


@pytest.mark.parametrize(
    ("columns", "arguments"),
    [
        (1, "scan in.npy /dev/null"),
        (1, "scan in.npy out.npy --reverse"),
        (1, "reduce in.npy"),
        (1, "argmax in.npy"),
        (8, "scan in.npy /dev/null --axis 0"),
        (2**17, "reduce in.npy --axis 0"),
    ],
)
def test_272_mib_take_under_256(columns, arguments):
    sparse_zeros((34 * 2**20 // columns, columns), "float64")
    # From a fresh Python, since a child's peak starts at its parent's size.
    measure = (
        "import os, resource, sys\n"
        "assert os.spawnv(os.P_WAIT, sys.argv[1], sys.argv[1:]) == 0\n"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    output = subprocess.check_output([sys.executable, "-c", measure, COMMAND, *arguments.split()])
    for name in os.listdir():
        os.remove(name)
    unit = 1 if sys.platform == "darwin" else 1024
    assert int(output.split()[-1]) * unit < 256 * 2**20


@pytest.mark.parametrize(
    ("fortran_order", "arguments", "cause"),
    [
        (False, "scan in.npy - --axis 0", "along this axis from or to a pipe needs"),
        (True, "reduce in.npy", "flattening a Fortran-order array needs"),
        (True, "argmax in.npy --axis 0", "holding the results needs"),
    ],
)
def test_what_cannot_fit_is_refused(fortran_order, arguments, cause):
    sparse_zeros((2, 2**41), "int8", fortran_order)
    message = refusal(*arguments.split())
    os.remove("in.npy")
    assert cause in message
    assert "MiB of memory" in message
