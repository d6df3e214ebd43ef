"""select, partition, unique, run-lengths and reduce --by-keys."""

from pathlib import Path

import numpy as np
import pytest
from driver import assert_same_bits, printed, refusal, saved, sparse_zeros, succeed


@pytest.mark.parametrize("order", ["C", "F"])
@pytest.mark.parametrize("dtype", ["?", "<f2", ">i4", "<f8"])
def test_select_and_partition(order, dtype):
    random = np.random.default_rng(1)
    array = random.integers(0, 99, (70, 50)).astype(dtype, order=order)
    keep = random.random(array.shape) < 0.3
    np.save("in.npy", array)
    np.save("keep.npy", keep)
    array = array.astype(array.dtype.newbyteorder("="))
    assert succeed("partition", "in.npy", "keep.npy", "out.npy") == b"%d\n" % keep.sum()
    assert_same_bits(np.load("out.npy"), np.concatenate([array[keep], array[~keep]]))
    assert succeed("select", "in.npy", "keep.npy", "in.npy") == b""
    assert_same_bits(np.load("in.npy"), array[keep])


def test_both_arrays_through_a_pipe():
    given = saved(np.arange(3)) + saved(np.array([0, 0, 0.5]))
    assert succeed("partition", "-", "-", "-", input=given) == saved(np.array([2, 0, 1]))


def test_runs():
    keys = np.array([7, 7, -1, 7], np.int8)
    np.save("keys.npy", keys)
    assert succeed("unique", "keys.npy", "-") == saved(keys[1:])
    assert printed("run-lengths", keys) == ["7 2", "-1 1", "7 1"]
    values = np.array([200, 200, 3, 4], np.uint8)
    assert printed("reduce", values, "--by-keys", "keys.npy") == ["7 400", "-1 3", "7 4"]
    options = ("--by-keys", "keys.npy", "--op", "min", "--init", "100")
    assert printed("reduce", values, *options) == ["7 100", "-1 3", "7 4"]


def test_no_elements():
    assert printed("run-lengths", np.zeros(0)) == []
    assert succeed("reduce", "in.npy", "--by-keys", "in.npy", "--op", "max") == b""
    assert succeed("select", "in.npy", "in.npy", "-") == saved(np.zeros(0))


def test_refusals():
    np.save("in.npy", np.arange(3))
    np.save("keep.npy", np.arange(2))
    assert "2 elements" in refusal("select", "in.npy", "keep.npy", "out.npy")
    assert "--axis" in refusal("reduce", "in.npy", "--by-keys", "in.npy", "--axis", 0, status=2)
    Path("two.npy").write_bytes(2 * saved(np.arange(3)))
    assert "would be lost" in refusal("select", "in.npy", "two.npy", "two.npy")
    sparse_zeros((2**40,), "u1")
    assert "of memory" in refusal("unique", "in.npy", "out.npy")
