"""A line in chunks gives the bits of one call, and is not joined."""

import itertools
import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import upsweep
from specimens import assert_same

VALUES = 1 + np.random.default_rng(1).standard_normal(3000) / 50
VALUES[[0, 1, 40, 2000]] = np.nan
SCANS = ["nancumsum", "nancumprod", "cummax", "fill_forward"]
TOTALS = ["nansum", "nanprod", "nanmin", "nanargmax", "argmin"]
cuts = st.lists(st.integers(0, 3000) | st.integers(0, 3), max_size=5).map(sorted)


def columns(chunks):
    pandas, polars, arrow = map(pytest.importorskip, ["pandas", "polars", "pyarrow"])
    chunked = arrow.chunked_array(chunks)
    joined = polars.concat([polars.Series(each) for each in chunked.chunks], rechunk=False)
    return [chunked, joined, pandas.Series(pandas.arrays.ArrowExtensionArray(chunked))]


@pytest.mark.parametrize("dtype", ["float32", "complex128"])
@given(cuts=cuts)
def test_an_iterator(dtype, cuts):
    whole = VALUES.astype(dtype)
    for name in SCANS:
        call = getattr(upsweep, name)
        assert_same(np.concatenate(list(call(iter(np.split(whole, cuts))))), call(whole))
    for name in TOTALS:
        call = getattr(upsweep, name)
        assert_same(call(iter(np.split(whole, cuts))), call(whole))


@given(cuts=cuts)
def test_rows_of_a_table(cuts):
    table = np.stack([VALUES, VALUES[::-1]], 1)
    for call, options in [
        (upsweep.nancumsum, {"exclusive": True, "initial": 2}),
        (upsweep.cumulative_sum, {"include_initial": True}),
    ]:
        parts = call(iter(np.split(table, cuts)), axis=0, **options)
        assert_same(np.concatenate(list(parts)), call(table, axis=0, **options))
    for axis in (0, None):
        assert_same(upsweep.nansum(iter(np.split(table, cuts)), axis), upsweep.nansum(table, axis))


def test_an_iterator_is_read_as_it_is_needed():
    sums = upsweep.cumsum(itertools.repeat([1, 2]))
    assert [next(sums).tolist(), next(sums).tolist()] == [[1, 3], [4, 6]]
    assert upsweep.sum(iter([])) == 0
    assert upsweep.cumsum(np.ones((2, 1)).flat).tolist() == [1, 2]
    with pytest.raises(ValueError, match="empty"):
        upsweep.max(iter([[]]))
    with pytest.raises(ValueError, match="All-NaN"):
        upsweep.nanargmax(iter([[np.nan], [np.nan]]))
    with pytest.raises(TypeError, match="chunk 1 holds float64, and the first int64"):
        upsweep.sum(iter([[1], [0.5]]))
    with pytest.raises(ValueError, match="rows of shape"):
        upsweep.sum(iter([np.ones((1, 2)), np.ones((1, 3))]), 0)
    with pytest.raises(ValueError, match="along axis 0"):
        upsweep.sum(iter([np.ones((1, 2))]), 1)
    with pytest.raises(TypeError, match="no out, reverse"):
        upsweep.cumsum(iter([]), reverse=True)


@pytest.mark.parametrize("cuts", [[1], [0, 33, 1100, 1100]])
def test_columns_of_several_chunks(cuts):
    kept = VALUES > 1
    for column in columns(np.split(VALUES, cuts)):
        for name in SCANS:
            call = getattr(upsweep, name)
            for options in [{}, {"reverse": True, "initial": 3}, {"by_flags": kept}]:
                assert_same(call(column, **options), call(VALUES, **options))
        for name in TOTALS:
            call = getattr(upsweep, name)
            assert_same(call(column, keepdims=True), call(VALUES, keepdims=True))
        assert_same(upsweep.sum(column, where=kept), upsweep.sum(VALUES, where=kept))
        expected = upsweep.cumulative_sum(VALUES, include_initial=True)
        assert_same(upsweep.cumulative_sum(column, include_initial=True), expected)
        narrow = np.empty((), np.float32)
        assert upsweep.nansum(column, out=narrow) == np.float32(upsweep.nansum(VALUES))


def test_out_may_be_the_memory_of_a_column():
    memory = np.arange(4.0)
    column = columns([memory[2:], memory[:2]])[0]
    assert upsweep.cumsum(column, out=memory).tolist() == [2, 5, 5, 6]


def test_nulls_are_skipped_where_nan_is():
    pandas = pytest.importorskip("pandas")
    big = 2**60 + 1
    for column in [*columns([[big, None], [2]]), pandas.Series([big, None, 2], dtype="Int64")]:
        assert upsweep.nancumsum(column).tolist() == [big, big, big + 2]
        assert upsweep.nanprod(column) == 2 * big
        for call in (upsweep.nanmin, upsweep.fill_forward, upsweep.sum):
            with pytest.raises(TypeError, match="missing values"):
                call(column)
    for column in [*columns([[1.5, None], [2.0]]), pandas.Series([1.5, None, 2], dtype="Float64")]:
        assert upsweep.fill_forward(column).tolist() == [1.5, 1.5, 2]
        assert upsweep.nanargmax(column) == 2


def test_columns_of_times():
    arrow = pytest.importorskip("pyarrow")
    times = np.array([5, "NaT", 3], "M8[ms]")
    for column in columns([times[:2], times[2:]]):
        assert_same(upsweep.nanmin(column), times[2])
        assert_same(upsweep.fill_forward(column), times[[0, 0, 2]])
        with pytest.raises(TypeError, match="missing values"):
            upsweep.nanargmax(column)
    waits = times.astype("m8[ms]")
    for column in columns([waits[:2], waits[2:]]):
        assert_same(upsweep.nansum(column), np.timedelta64(8, "ms"))
    with pytest.raises(TypeError, match="bare numbers"):
        upsweep.max(arrow.array([1], arrow.timestamp("s", "UTC")))


def test_chunks_are_not_joined():
    chunk = np.ones(2**18)
    out = np.empty(8 * len(chunk))
    for column in columns([chunk] * 8):
        tracemalloc.start()
        assert upsweep.sum(column) == upsweep.cumsum(column, out=out)[-1] == len(out)
        _, peak = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        assert peak < chunk.nbytes


def test_frames_that_would_be_misread_are_refused():
    pandas, polars, arrow = map(pytest.importorskip, ["pandas", "polars", "pyarrow"])
    times = {"end": np.array(["9999-12-31"], "M8[ms]"), "start": np.array([0], "M8[ns]")}
    for make in (pandas.DataFrame, polars.DataFrame, arrow.table):
        with pytest.raises(TypeError, match="another type or unit"):
            upsweep.nanmax(make(times), 0)
        assert upsweep.sum(make({"x": [True, True], "y": [0.5, 1]}), 0).tolist() == [2, 1.5]
    with pytest.raises(TypeError, match="column of arrays"):
        upsweep.sum(polars.DataFrame(polars.Series("x", np.ones((3, 2)))), 0)


def test_a_late_null_leaves_out_alone():
    arrow, compute = map(pytest.importorskip, ["pyarrow", "pyarrow.compute"])
    chunks = [arrow.array([1.0, 1.0]), arrow.array([None, 1.0])]
    out = np.full(4, 7.0)
    for each in (chunks, [*map(compute.run_end_encode, chunks)]):
        with pytest.raises(TypeError, match="missing values"):
            upsweep.cumsum(arrow.chunked_array(each), out=out)
    assert out.tolist() == [7] * 4


def test_chunks_of_integers_have_nothing_to_fill():
    filled = upsweep.fill_forward(iter([np.array([1, 2]), np.array([3])]))
    assert [each.tolist() for each in filled] == [[1, 2], [3]]
