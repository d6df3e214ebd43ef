"""Arrays of other libraries give their numbers, or are refused if they mean more than those."""

import numpy as np
import pytest

import upsweep

CALLS = [upsweep.argmax, upsweep.sum, upsweep.cummax]
BIG = 2**60 + 1  # no float holds it


def columns(values):
    pandas, polars, arrow = map(pytest.importorskip, ["pandas", "polars", "pyarrow"])
    return [
        pandas.Series(values, dtype="Int64"),
        pandas.Series(values, dtype="int64[pyarrow]"),
        pandas.array(values, dtype="Int64"),
        pandas.DataFrame({"x": pandas.array(values, dtype="Int64")}),
        polars.Series(values),
        polars.DataFrame({"x": values}),
        polars.Series([values], dtype=polars.Array(polars.Int64, len(values))),
        arrow.array(values),
        arrow.chunked_array([values[:1], values[1:]]),
        arrow.table({"x": values}),
        [pandas.Series(values, dtype="Int64")],
        values,
    ]


@pytest.mark.parametrize("call", CALLS)
def test_missing_values_are_refused(call):
    for column in columns([2, None, 5]):
        with pytest.raises(TypeError, match=r"^a has missing values; fill"):
            call(column)


def test_sparse_gaps_and_mixed_signs_are_refused():
    pandas = pytest.importorskip("pandas")
    with pytest.raises(TypeError, match="missing"):
        upsweep.argmax(
            pandas.arrays.SparseArray([2, np.nan], dtype=pandas.SparseDtype(int, np.nan))
        )
    with pytest.raises(TypeError, match="uint64 and signed"):
        upsweep.sum(pandas.DataFrame({"x": np.array([BIG], "u8"), "y": [2]}))


def test_full_columns_keep_their_type():
    for column in columns([2, BIG, 5]):
        sums = upsweep.cumsum(column)
        assert (sums.dtype, sums.tolist()) == (np.int64, [2, BIG + 2, BIG + 7])


def test_the_error_names_the_argument():
    gappy = columns([1, None, 1])[0]
    with pytest.raises(TypeError, match=r"^by_keys has missing"):
        upsweep.cumsum(np.ones(3), by_keys=gappy)
    with pytest.raises(TypeError, match=r"^counts has missing"):
        upsweep.offsets(gappy)
    with pytest.raises(TypeError, match=r"^a is a masked array"):
        upsweep.sum([1.0, np.ma.masked])


def test_units_and_orders_are_refused():
    units, table, pandas = map(pytest.importorskip, ["astropy.units", "astropy.table", "pandas"])
    bare = np.array([1.0, 2.0])
    ranks = pandas.Series(pandas.Categorical([1, 2], categories=[2, 1], ordered=True))
    for value in [bare * units.percent, [50 * units.percent], table.Column(bare, unit="m"), ranks]:
        with pytest.raises(TypeError, match=r"^a is of type .* bare numbers"):
            upsweep.cumprod(value)
    with pytest.raises(TypeError, match=r"^out is of type Quantity"):
        upsweep.cumsum(bare, out=bare * units.cm)
    with pytest.raises(TypeError, match=r"^initial is of type Quantity"):
        upsweep.sum(bare, initial=50 * units.percent)
    assert upsweep.sum(table.Column(bare)) == 3


def test_a_memory_map_is_plain(tmp_path):
    mapped = np.memmap(tmp_path / "numbers", np.int32, "w+", shape=3)
    mapped[:] = 1
    assert upsweep.cumsum(mapped, out=mapped).tolist() == [1, 2, 3]
