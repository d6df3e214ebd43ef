"""The recurrence on NumPy's arrays."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import upsweep
from specimens import FLOATS, LAYOUTS, ROUTES, assert_same, seeds


def plain_loop(a, b, axis, reverse=False, initial=None):
    gains, terms = (np.moveaxis(each, axis, 0) for each in np.broadcast_arrays(a, b))
    results, y = np.empty_like(terms), initial
    for i in range(len(terms))[:: -1 if reverse else 1]:
        y = results[i] = terms[i] if y is None else gains[i] * y + terms[i]
    return np.moveaxis(results, 0, axis)


@given(
    seeds,
    st.lists(st.sampled_from([0, 1, 2, 5, 32]), min_size=1, max_size=3),
    st.sampled_from(["float32", "float64"]),
    st.sampled_from(list(LAYOUTS.values())),
    st.sampled_from(list(LAYOUTS.values())),
    st.sampled_from(ROUTES),
    st.booleans(),
    st.sampled_from([None, 0.75]),
)
def test_short_lines_have_the_bits_of_the_loop(
    seed, shape, dtype, gain_layout, layout, route, reverse, initial
):
    random = np.random.default_rng(seed)
    gain_shape = [random.choice([1, n]) for n in shape][random.integers(len(shape) + 1) :]
    a = random.normal(size=gain_shape).astype(dtype)
    a = gain_layout(a) if a.ndim else a
    b = layout(random.normal(size=shape).astype(dtype))
    axis = random.integers(-len(shape), len(shape))
    actual = upsweep.recurrence(a, b, axis, reverse=reverse, initial=initial, **route)
    assert_same(actual, plain_loop(a.astype(dtype), b.astype(dtype), axis, reverse, initial))


@pytest.mark.parametrize("route", ROUTES)
def test_pinned_bits(route):
    mixed = np.arange(1, 33_001, dtype=np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    unit = (mixed >> np.uint64(40)).astype(np.float32) / np.float32(2**24)
    y = upsweep.recurrence(1 - unit[::-1] / np.float32(16384), unit - np.float32(0.25), **route)
    assert y.view(np.uint32).sum(dtype=np.uint64) == 0x22C992B0C398


def test_segments():
    for marks in (
        {"by_offsets": [0, 2, 5]},
        {"by_flags": [0, 0, 1, 0, 0]},
        {"by_keys": [7, 7, 1, 1, 1]},
    ):
        assert upsweep.recurrence(2, np.ones(5), **marks).tolist() == [1, 3, 1, 3, 7]
        backwards = upsweep.recurrence(2, np.ones((5, 1)), dim=0, reverse=True, initial=1, **marks)
        assert backwards.ravel().tolist() == [7, 3, 15, 7, 3]


def test_types():
    for name in FLOATS:
        b = np.ones(3, name)
        for single in (0.5, 2, np.float64(0.5), np.array(0.5)):
            assert upsweep.recurrence(single, b).dtype == name
        assert upsweep.recurrence(np.ones(3, bool), b).dtype == name
        assert upsweep.recurrence(np.ones(1, np.float32), b).dtype == np.promote_types(name, "f4")
    assert_same(upsweep.recurrence(0.5, [2, 2]), np.array([2.0, 3.0]))
    assert upsweep.recurrence(1, np.ones(4096, np.float16))[-1] == 4096
    wide = upsweep.recurrence(0.1, np.ones(2, np.float32), out=np.empty(2))
    assert wide[1] == 1.1


def test_out_may_overlap_either_input():
    for place in (lambda a, b: a, lambda a, b: b, lambda a, b: b[::-1]):
        a, b = np.full(4, 2.0), np.ones(4)
        out = place(a, b)
        assert upsweep.recurrence(a, b, out=out) is out
        assert out.tolist() == [1, 3, 7, 15]


def test_refusals():
    b = np.ones((2, 3))
    for arguments, keywords, error, words in [
        ((np.ones(2), b), {}, ValueError, "does not broadcast"),
        ((np.ones((1, 2, 3)), b), {}, ValueError, "does not broadcast"),
        ((0.5, b, 2), {}, np.exceptions.AxisError, "axis 2"),
        ((0.5, b, 0), {"dim": 0}, TypeError, "both"),
        ((0.5, 1.0), {}, np.exceptions.AxisError, "axis -1"),
        ((1j, b), {}, TypeError, "complex"),
        ((None, b), {}, TypeError, "a has missing"),
        ((0.5, b), {"out": np.ones((2, 3), int)}, TypeError, "floating point"),
        ((0.5, b), {"out": np.ones(3)}, ValueError, "shape"),
        ((0.5, b), {"initial": np.ones(2)}, ValueError, "initial is one number"),
    ]:
        with pytest.raises(error, match=words):
            upsweep.recurrence(*arguments, **keywords)
