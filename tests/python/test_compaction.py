"""compress, flatnonzero, run_lengths and by_keys, against NumPy and plain loops."""

import itertools
import pickle
import warnings

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import upsweep
from specimens import LAYOUTS, ROUTES, TYPES, arrays, assert_same, exact_values, seeds

shapes = st.sampled_from([(), (0,), (1,), (70,), (5000,), (3, 35), (2, 3, 4)])


@given(arrays(shapes), st.data(), seeds)
def test_compress(a, data, seed):
    axis = data.draw(st.sampled_from([None, *range(-a.ndim, a.ndim)]))
    length = a.size if axis is None else a.shape[axis]
    condition = np.random.default_rng(seed).integers(0, 2, length + 2)
    condition[length:] = 0
    condition = condition[: data.draw(st.sampled_from([length, length, length // 2, length + 2]))]
    condition = condition.astype(data.draw(st.sampled_from(["bool", "int16", ">f4"])))
    expected = np.compress(condition, a, axis)
    expected = expected.astype(expected.dtype.newbyteorder("="))
    for route in ROUTES:
        got = upsweep.compress(condition, a, axis, **route)
        assert_same(got.astype(got.dtype.newbyteorder("=")), expected)
    out = np.empty_like(expected)
    assert upsweep.compress(condition, a, axis, out) is out
    assert_same(out, expected)


@given(arrays(shapes))
def test_flatnonzero(a):
    for route in ROUTES:
        assert_same(upsweep.flatnonzero(a, **route), np.flatnonzero(a))


def test_what_counts_as_set_or_equal():
    odd_bools = np.array([0, 1, 2, 255], np.uint8).view(bool)
    assert upsweep.flatnonzero([0.0, -0.0, np.nan, 5e-324]).tolist() == [2, 3]
    assert upsweep.flatnonzero(odd_bools).tolist() == [1, 2, 3]
    assert upsweep.run_lengths(odd_bools)[1].tolist() == [1, 3]
    assert upsweep.sum(np.ones(4), by_keys=odd_bools).tolist() == [1, 3]
    assert upsweep.cumsum(np.ones(4), by_keys=odd_bools).tolist() == [1, 1, 2, 3]
    assert upsweep.run_lengths([0.0, -0.0, np.nan, np.nan])[1].tolist() == [2, 1, 1]
    assert upsweep.compress([], [1, 2]).tolist() == []


runs = st.lists(st.sampled_from([1, 2, 5, 40, 1100]), max_size=6)


@given(runs, st.sampled_from(TYPES))
def test_run_lengths(lengths, dtype):
    firsts = (np.arange(len(lengths)) % 2).astype(dtype)
    for route in ROUTES:
        keys, found = upsweep.run_lengths(np.repeat(firsts, lengths), **route)
        assert_same(keys, firsts)
        assert_same(found, np.array(lengths, np.int64))


@pytest.mark.parametrize("name", ["sum", "prod", "min", "max"])
@given(runs.filter(len), st.sampled_from(TYPES), seeds, st.sampled_from([{}, {"initial": 1}]))
def test_reductions_by_keys(name, lengths, dtype, seed, options):
    function = getattr(upsweep, name)
    keys = np.repeat(np.arange(len(lengths)) % 2, lengths)
    table = exact_values(seed, 3 * keys.size, dtype).reshape(3, -1)
    parts = np.split(table, list(itertools.accumulate(lengths))[:-1], axis=1)
    expected = np.stack([function(part, axis=1, **options) for part in parts], axis=1)
    for route in ROUTES:
        assert_same(function(table[1], by_keys=keys, **options, **route), expected[1])
        assert_same(function(table, -1, by_keys=keys, **options, **route), expected)
        assert_same(function(table.T, 0, by_keys=keys, **options, **route), expected.T)


@pytest.mark.parametrize("name", ["sum", "prod", "min", "max", "nansum", "nanmin"])
@given(
    st.lists(st.integers(0, 70), min_size=2, max_size=6).map(sorted),
    st.sampled_from([*TYPES, "complex64", "longdouble"]),
    seeds,
)
def test_reductions_by_offsets(name, offsets, dtype, seed):
    function = getattr(upsweep, name)
    table = exact_values(seed, 3 * 70, "int8").astype(dtype).reshape(3, -1)
    parts = [table[:, begin:end] for begin, end in itertools.pairwise(offsets)]
    expected = np.stack([function(part, axis=1, initial=1) for part in parts], axis=1)
    for route in ROUTES:
        options = {"by_offsets": offsets, "initial": 1, **route}
        assert_same(function(table[1], **options), expected[1])
        assert_same(function(table, -1, **options), expected)
        assert_same(function(table.T, 0, **options), expected.T)


def outcome(function, *args, **options):
    """The result or the error, and the warnings."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            result = function(*args, **options)
        except (TypeError, ValueError) as error:
            return repr(error)
    return result.dtype, result.shape, repr(result.tolist()), len(caught)


@pytest.mark.parametrize("name", ["sum", "nanprod", "min", "nanmax", "cumsum", "fill_forward"])
@settings(max_examples=300)
@given(st.data(), seeds)
def test_the_shortcut_takes_segments_as_python_does(name, data, seed):
    def pick(*choices):
        return data.draw(st.sampled_from(choices))

    random = np.random.default_rng(seed)
    a = random.choice([1, 2, 3, np.nan], pick((6,), (6,), (6, 6), (1, 6)))
    dtype = pick("float32", "float64", "float16", "complex64", "longdouble", "int8", "m8[s]")
    a = (np.nan_to_num(a) if dtype == "int8" else a).astype(dtype)
    a = LAYOUTS[pick("row-major", "row-major", *LAYOUTS)](a)
    keyword = pick("by_keys", "by_offsets", "by_flags")
    marks = random.integers(0, 2, pick(6, 6, 6, 5, 0))
    if keyword == "by_offsets":
        marks = np.array(pick([0, 2, 2, 6], [0, 6], [1, 4], [3], [0, 7], [4, 2]))
    marks = marks.astype(pick("int64", "uint8", ">i4", "bool", "float32"))
    options = {keyword: marks, "axis": pick(None, 0, -1, (0,))}
    options |= pick({}, {}, {"initial": 2}, {"keepdims": True}, {"reverse": True}, {"dtype": float})
    function = getattr(upsweep, name)
    assert outcome(function, a, **options) == outcome(function, a, **options, backend="cpu")


@pytest.mark.parametrize("route", ROUTES)
def test_results_may_overwrite_the_marks(route):
    a, keys, offsets = np.array([1, 2, 4]), np.array([7, 8, 8]), np.array([0, 1, 3])
    assert upsweep.sum(a, out=keys[1:], by_keys=keys, **route).tolist() == [1, 6]
    assert upsweep.sum(a, out=offsets[1:], by_offsets=offsets, **route).tolist() == [1, 6]
    flags = np.array([0, 0, 1])
    assert upsweep.cumsum(a, out=flags, by_flags=flags, **route).tolist() == [1, 3, 4]


def test_an_empty_segment_gives_the_identity():
    offsets = [0, 2, 2]
    assert upsweep.sum([1, 2], by_offsets=offsets).tolist() == [3, 0]
    assert upsweep.max([1.0, 2.0], by_offsets=offsets).tolist() == [2, -np.inf]
    assert upsweep.sum([1, 2], by_offsets=[1]).shape == (0,)
    with pytest.warns(RuntimeWarning, match="All-NaN"):
        assert_same(upsweep.nanmax([1.0, 2.0], by_offsets=offsets), np.array([2, np.nan]))


def test_by_keys_with_out_and_with_nothing():
    a = np.array([1.0, 2.0, 4.0])
    assert upsweep.sum(a, out=a[:2], by_keys=[7, 7, 8]).tolist() == [3, 4]
    assert upsweep.max([], by_keys=[]).shape == (0,)
    assert upsweep.sum(np.ones((2, 0)), 1, by_keys=[]).shape == (2, 0)


def test_segments_in_reverse_and_along_an_axis():
    table = np.array([[1, 10], [2, 20], [3, 30]])
    for marks in ({"by_offsets": [0, 2, 3]}, {"by_flags": [0, 0, 1]}, {"by_keys": [5, 5, 6]}):
        for route in ROUTES:
            got = upsweep.cumsum(table, 0, reverse=True, **marks, **route)
            assert got.tolist() == [[3, 30], [2, 20], [3, 30]]


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda: upsweep.compress([0, 0, 1], [1, 2]), IndexError, "past"),
        (lambda: upsweep.compress([[1]], [1]), ValueError, "one dimension"),
        (lambda: upsweep.compress(np.ones(1), None), TypeError, "missing"),
        (lambda: upsweep.compress([1], [1], out=np.empty(2, int)), ValueError, "shape"),
        (lambda: upsweep.compress([1], [1.5], out=np.empty(1, int)), TypeError, "int64"),
        (lambda: upsweep.compress(np.ones(1), np.ma.array([1])), TypeError, "masked"),
        (lambda: upsweep.flatnonzero(np.ones(1), threads=-1), ValueError, "threads"),
        (lambda: upsweep.run_lengths([[1]]), ValueError, "one dimension"),
        (lambda: upsweep.sum([1, 2], by_keys=[1]), ValueError, "by_keys"),
        (lambda: upsweep.sum([[1]], (0, 1), by_keys=[1]), TypeError, "one axis"),
        (lambda: upsweep.sum([1, 2], by_offsets=[0, 3]), ValueError, "offsets"),
        (lambda: upsweep.sum([1, 2], by_offsets=[2, 1]), ValueError, "offsets"),
        (lambda: upsweep.sum([1, 2], by_offsets=np.empty(0, int)), ValueError, "offsets"),
        (lambda: upsweep.sum([1], by_offsets=[0, 1], by_keys=[1]), ValueError, "both"),
        (lambda: upsweep.flatnonzero(iter([np.ones(1)])), TypeError, "iterator"),
    ],
)
def test_refusals(call, error, words):
    with pytest.raises(error, match=words):
        call()


def test_they_pickle_by_name():
    assert pickle.loads(pickle.dumps(upsweep.compress)) is upsweep.compress


@pytest.mark.parametrize(("module", "make"), [("torch", "tensor"), ("jax.numpy", "array")])
def test_results_stay_in_their_library(module, make):
    array = getattr(pytest.importorskip(module), make)
    a, keys = array([1.0, 0.0, 3.0, 4.0]), array([7, 7, 8, 7])
    table = array([[1, 2], [3, 4]])
    results = [
        (upsweep.compress(a > 1, a), [3, 4]),
        (upsweep.compress([False, True], table, 1), [[2], [4]]),
        (upsweep.compress(a > 9, a), []),
        (upsweep.flatnonzero(a), [0, 2, 3]),
        *zip(upsweep.run_lengths(keys), ([7, 8, 7], [2, 1, 1]), strict=True),
        (upsweep.sum(a, by_keys=keys), [1, 3, 4]),
        (upsweep.max(table, 0, by_keys=keys[:2]), [[3, 4]]),
    ]
    for got, expected in results:
        assert (type(got), got.tolist()) == (type(a), expected)
