"""Changing `np.` to `upsweep.` changes nothing."""

import array

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import upsweep
from specimens import (
    INTEGERS,
    REDUCTIONS,
    ROUTES,
    SCANS,
    SEARCHES,
    TYPES,
    WRITABLE_LAYOUTS,
    arrays,
    assert_as_numpy,
    assert_same,
    exact_values,
    numpy_function,
    one_axis,
    read_only,
)

ALL = SCANS + REDUCTIONS + SEARCHES
MATRIX = np.arange(6.0).reshape(2, 3)


@pytest.mark.parametrize("name", SCANS)
@given(arrays(specials=True), st.data())
def test_scans(name, a, data):
    assert_as_numpy(name, a, data.draw(one_axis(a.ndim)))


@pytest.mark.parametrize("name", REDUCTIONS)
@given(arrays(specials=True), st.data())
def test_reductions(name, a, data):
    several = st.lists(st.integers(-a.ndim, max(a.ndim - 1, 0)), max_size=3).map(tuple)
    options = {"keepdims": st.booleans(), "initial": st.sampled_from([0, 2, -3, 2.5, 300])}
    axis = data.draw(one_axis(a.ndim) | several)
    chosen = data.draw(st.fixed_dictionaries({}, optional=options))
    if a.dtype == np.float16 and "initial" in chosen:
        chosen["initial"] = 2  # NumPy rounds each step to float16
    assert_as_numpy(name, a, axis, **chosen)


@pytest.mark.parametrize("name", SEARCHES)
@given(arrays(specials=True), st.data(), st.booleans())
def test_searches(name, a, data, keepdims):
    assert_as_numpy(name, a, data.draw(one_axis(a.ndim)), keepdims=keepdims)


@pytest.mark.parametrize("name", [*SCANS, "sum", "prod"])
def test_every_dtype_from_every_type(name):
    for source in TYPES:
        a = exact_values(0, (2, 40), source, signed="float" not in source)
        for dtype in TYPES:
            assert_as_numpy(name, a, 1, dtype)


@pytest.mark.parametrize("name", SCANS + REDUCTIONS)
@given(arrays(signed=False), st.data())
def test_out_of_any_type_and_layout(name, a, data):
    axis = data.draw(st.sampled_from([None, *range(a.ndim)]))
    options = {} if name in SCANS else {"keepdims": data.draw(st.booleans()), "initial": 1}
    shape = np.shape(numpy_function(name)(a, axis, **options))
    dtype = data.draw(st.sampled_from([a.dtype.name, *TYPES]))
    lay_out = WRITABLE_LAYOUTS[data.draw(st.sampled_from(list(WRITABLE_LAYOUTS)))]
    wide = numpy_function(name)(a.astype(np.float64), axis, **options)
    expected = np.asarray(wide).astype(np.int64).astype(dtype)
    if "float" in a.dtype.name and dtype in ("int8", "uint8"):
        expected = np.clip(wide, 0, np.iinfo(dtype).max).astype(dtype)
    elif "int" in a.dtype.name and dtype == "bool":
        expected = np.asarray(wide).astype(np.int64).astype(a.dtype) != 0
    for route in ROUTES:
        out = lay_out(np.full(shape, 77, dtype))
        assert getattr(upsweep, name)(a, axis, out=out, **options, **route) is out
        np.testing.assert_array_equal(out, expected)


@pytest.mark.parametrize(
    ("values", "source", "target"),
    [
        ([100, 100, 100], "int8", "int8"),
        ([100, 100, 100], "int8", "uint8"),
        ([100, 100, 100], "int8", "float16"),
        ([1, -1], "int8", "bool"),
        ([True, True], "bool", "bool"),
        ([0.6, 0.6, 0.6], "float64", "int64"),
        ([2**62, 2**62], "int64", "float64"),
        ([1, 2**-30, -1], "float64", "float32"),
        ([1, 2**-30, -1], "float32", "float64"),
    ],
)
def test_out_takes_part_in_the_choice_of_accumulator(values, source, target):
    a = np.array(values, source)
    expected = np.cumsum(a, out=np.empty(a.shape, target))
    for route in ROUTES:
        assert_same(upsweep.cumsum(a, out=np.empty(a.shape, target), **route), expected)


@pytest.mark.parametrize("dtype", TYPES)
@pytest.mark.parametrize("keepdims", [False, True])
def test_out_for_indices(dtype, keepdims):
    a = np.random.default_rng(0).random((4, 300))
    shape = (4, 1) if keepdims else (4,)
    if not np.can_cast(dtype, np.intp):
        assert_as_numpy("argmax", a, 1, np.empty(shape, dtype), keepdims=keepdims)
        return
    expected = np.argmax(a, 1, np.empty(shape, dtype), keepdims=keepdims)
    assert_same(upsweep.argmax(a, 1, np.empty(shape, dtype), keepdims=keepdims), expected)


@pytest.mark.parametrize("route", ROUTES)
@pytest.mark.parametrize(
    ("name", "axis", "source", "target"),
    [
        ("cumsum", 0, lambda m: m, lambda m: m),
        ("cumsum", 1, lambda m: m, lambda m: m.T),
        ("cumsum", 1, lambda m: m[:, :-1], lambda m: m[:, 1:]),
        ("cumsum", 0, lambda m: m[1:], lambda m: m[:-1]),
        ("cumsum", 0, lambda m: m[0], lambda m: m[0, ::-1]),
        ("cumsum", 0, lambda m: m[:, 0], lambda m: m[:, 1]),
        ("cumsum", None, lambda m: m, lambda m: m.reshape(-1)),
        ("cumsum", 0, lambda m: m[0], lambda m: m[0].view(np.float64)),
        ("cumsum", 0, lambda m: m[0].view(np.int32)[:40], lambda m: m[0]),
        ("sum", 0, lambda m: m, lambda m: m[3]),
        ("sum", None, lambda m: m, lambda m: m[0, 0, ...]),
        ("argmax", 1, lambda m: m, lambda m: m[3]),
    ],
)
def test_out_may_overlap_the_input(name, axis, source, target, route):
    memory = np.random.default_rng(0).integers(0, 1000, (40, 40))
    expected = memory.copy()
    target(expected)[...] = getattr(np, name)(source(memory), axis)
    getattr(upsweep, name)(source(memory), axis, out=target(memory), **route)
    assert_same(memory, expected)


@pytest.mark.parametrize("name", ALL)
@pytest.mark.parametrize(
    "a",
    [
        [],
        [[]],
        [3, 1, 2],
        (True, False),
        [[1.5, 2], [0, -1]],
        [[1], [2, 3]],
        5,
        2.5,
        np.uint8(7),
        range(1, 5),
        array.array("h", [4, 5]),
        np.frombuffer(bytes(9), np.int64, 0, 1),
    ],
    ids=repr,
)
def test_whatever_numpy_makes_an_array_of(name, a):
    assert_as_numpy(name, a)


@pytest.mark.parametrize("name", ["cumsum", *REDUCTIONS, *SEARCHES])
@pytest.mark.parametrize("axis", [1.0, True, "0", [0], (0,), (0, -2), np.int8(1), np.array(1)])
def test_odd_axes(name, axis):
    assert_as_numpy(name, MATRIX, axis)


@pytest.mark.parametrize("name", ALL)
def test_more_than_16_dimensions(name):
    a = exact_values(0, (2, *[1] * 8, 3, *[1] * 9, 4), "int32")
    for axis in (None, 0, 9, -1):
        assert_as_numpy(name, a, axis)
        expected = np.asarray(numpy_function(name)(a, axis))
        assert_same(getattr(upsweep, name)(a, axis, out=np.empty_like(expected)), expected)


@pytest.mark.parametrize("name", ["cumsum", "sum", "max", "argmax"])
@pytest.mark.parametrize("out", [[0, 0, 0], np.zeros(4, int), np.zeros((1, 3), int), np.int64(0)])
def test_unfit_out(name, out):
    assert_as_numpy(name, MATRIX.astype(int), 0, out=out)


@pytest.mark.parametrize(("name", "shape"), [("cumsum", (2, 3)), ("sum", 3), ("argmax", 3)])
def test_read_only_out(name, shape):
    with pytest.raises(ValueError, match="read-only"):
        getattr(upsweep, name)(MATRIX.astype(int), 0, out=read_only(np.zeros(shape, int)))


@pytest.mark.parametrize("dtype", INTEGERS)
def test_integers_wrap(dtype):
    limits = np.iinfo(dtype)
    a = np.random.default_rng(0).integers(limits.min, limits.max, 100, dtype) | 1
    for name in ("cumsum", "cumprod", "sum", "prod"):
        assert_as_numpy(name, a)
        assert_as_numpy(name, a, dtype=dtype)


@pytest.mark.parametrize("name", ALL)
@pytest.mark.parametrize("repeats", [1, 3000])
def test_any_byte_but_zero_is_true(name, repeats):
    """Pillow's one-bit images hold 255."""
    values = np.tile(np.array([[1, 2, 255], [4, 0, 1]], np.uint8), repeats)
    for axis in (None, 0, 1):
        expected = numpy_function(name)(values != 0, axis)
        for route in ROUTES:
            assert_same(getattr(upsweep, name)(values.view(bool), axis, **route), expected)


def test_a_scan_keeps_the_order_of_axes_in_memory():
    for route in ROUTES:
        assert upsweep.cumsum(np.asfortranarray(MATRIX), 0, **route).flags.f_contiguous
