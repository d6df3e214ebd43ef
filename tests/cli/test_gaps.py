"""Missing values, masks, complex numbers and times."""

import numpy as np
import pytest
from driver import (
    LONG,
    assert_prints,
    assert_same_bits,
    printed,
    refusal,
    scan,
    small_numbers,
    succeed,
)


def gappy(shape):
    values = small_numbers(shape, "float64")
    values[values < -4] = np.nan
    return values


def filled(array, *options):
    np.save("in.npy", array)
    assert succeed("fill-forward", "in.npy", "out.npy", *options) == b""
    return np.load("out.npy")


@pytest.mark.parametrize("length", [50, LONG])
def test_a_line_skips_what_is_missing(length):
    a = gappy(length)
    a[: length // 2] = np.nan  # the whole of the first piece
    assert_same_bits(scan(a, "--skip-missing"), np.nancumsum(a))
    assert_prints(printed("reduce", a, "--skip-missing"), np.nansum(a))
    assert_prints(printed("reduce", a, "--skip-missing", "--op", "min"), np.nanmin(a))
    assert_prints(printed("argmax", a, "--skip-missing"), np.nanargmax(a))
    sources = np.maximum.accumulate(np.where(np.isnan(a), 0, np.arange(length)))
    np.testing.assert_array_equal(filled(a), a[sources], strict=True)


def test_lines_with_no_number():
    a = np.array([[np.nan, 1], [np.nan, np.nan]])
    assert printed("reduce", a, "--skip-missing", "--op", "max", "--axis", 0) == ["nan", "1"]
    assert "nothing but missing" in refusal("argmin", "in.npy", "--skip-missing", "--axis", 0)
    assert filled(a, "--axis", 1, "--reverse", "--init", 7).tolist() == [[1, 1], [7, 7]]
    np.save("in.npy", [1])
    assert "nothing is missing from int64" in refusal("fill-forward", "in.npy", "out.npy")


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("shape", [(4, 5), (LONG, 2)])
@pytest.mark.parametrize("axis", [None, 0])
def test_a_mask(order, shape, axis):
    a = np.asarray(small_numbers(shape, "int8"), order=order)
    np.save("mask.npy", a % 3 == 0)
    along = [] if axis is None else ["--axis", axis]
    assert_prints(
        printed("reduce", a, "--where", "mask.npy", *along), a.sum(axis, where=a % 3 == 0)
    )


@pytest.mark.parametrize(
    ("mask", "options", "words"),
    [
        (np.ones((2, 3), int), [], "holds int64"),
        (np.ones(3, bool), [], "shape"),
        (np.ones((2, 3), bool, order="F"), [], "Fortran"),
        (np.ones((2, 3), bool), ["--op", "min"], "needs --init"),
    ],
)
def test_bad_masks(mask, options, words):
    np.save("in.npy", np.ones((2, 3)))
    np.save("mask.npy", mask)
    assert words in refusal("reduce", "in.npy", "--where", "mask.npy", *options)


@pytest.mark.parametrize("dtype", ["<c8", ">c8", ">c16"])
def test_complex_numbers(dtype):
    a = np.array([[1 + 2j, 3], [-1j, 0.5 - 4j]], dtype, order="F")
    np.testing.assert_array_equal(scan(a, "--op", "prod"), np.cumprod(a), strict=True)
    assert printed("reduce", a, "--axis", 0, "--init", 1) == ["2+1j", "4.5-4j"]
    assert printed("argmin", a) == ["2"]


def test_times_keep_their_unit():
    waits = np.array([5, "NaT", 2], ">m8[25ms]")
    np.testing.assert_array_equal(scan(waits), np.cumsum(waits), strict=True)
    assert printed("reduce", waits) == ["NaT"]
    assert printed("reduce", waits, "--skip-missing") == ["7"]
    days = np.array(["1970-01-03", "NaT", "1970-01-02"], "M8[D]")
    np.testing.assert_array_equal(filled(days), days[[0, 0, 2]], strict=True)
    assert printed("reduce", days, "--op", "min", "--skip-missing") == ["1"]
    assert "dates have no sum" in refusal("reduce", "in.npy")
    assert "cannot turn" in refusal("reduce", "in.npy", "--op", "max", "--dtype", "int64")
    succeed("unique", "in.npy", "out.npy")
    assert np.load("out.npy").dtype == days.dtype
