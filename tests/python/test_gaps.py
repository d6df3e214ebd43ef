"""Missing values, masks, complex numbers and times, against NumPy."""

import itertools
import tracemalloc
import warnings

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import upsweep
from specimens import LAYOUTS, ROUTES, TYPES, assert_same, long_shapes, seeds, shapes

WIDE = ["complex64", "complex128", "longdouble", "clongdouble"]
TIMES = ["m8[ms]", "M8[D]"]
SCANS = ["cumsum", "cumprod", "nancumsum", "nancumprod"]
TOTALS = ["sum", "prod", "nansum", "nanprod"]
EXTREMES = ["min", "max", "nanmin", "nanmax"]
SEARCHES = ["argmin", "argmax", "nanargmin", "nanargmax"]


def has_opencl():
    try:
        return upsweep.sum([1], backend="opencl") == 1
    except RuntimeError:
        return False


def gappy(seed, shape, dtype, share):
    """Sums and products of these are exact in any grouping."""
    random = np.random.default_rng(seed)
    kind = np.dtype(dtype).kind
    units = {"u": [1], "b": [0, 1], "c": [1, 1, -1, 1j, -1j]}.get(kind, [1, 1, -1])
    array = np.array(random.choice(units, shape))
    if array.size:
        array.flat[random.integers(array.size, size=3)] = [2, 3, 2]
    array = array.astype(dtype)
    if kind in "fcmM":
        missing = {"f": np.nan, "c": complex(1, np.nan)}.get(kind, "NaT")
        array[random.random(shape) < share] = missing
    return array


@st.composite
def gappy_arrays(draw, dtypes=(*TYPES[::3], "float32", "float64", *WIDE, *TIMES), shapes=None):
    shape = draw(any_shapes if shapes is None else shapes)
    share = draw(st.sampled_from([0, 0.02, 0.3, 0.9, 1]))
    array = gappy(draw(seeds), shape, draw(st.sampled_from(dtypes)), share)
    return LAYOUTS[draw(st.sampled_from([each for each in LAYOUTS if each != "broadcast"]))](array)


any_shapes = shapes | long_shapes | st.sampled_from([(3, 300), (300, 17)])


def outcome(function, *args, **kwargs):
    """The result or the kind of error, and whether it warned of a line with no number."""
    with warnings.catch_warnings(record=True) as seen:
        warnings.simplefilter("always")
        try:
            result = function(*args, **kwargs)
        except (TypeError, ValueError) as error:
            return TypeError if isinstance(error, TypeError) else ValueError, False
    return result, any("All-NaN" in str(each.message) for each in seen)


def assert_as_numpy(name, a, *args, routes=ROUTES, **kwargs):
    # NumPy's own results would keep the byte order.
    native = a.astype(a.dtype.newbyteorder("="))
    expected, warns = outcome(getattr(np, name), native, *args, **kwargs)
    for route in routes:
        actual, warned = outcome(getattr(upsweep, name), a, *args, **kwargs, **route)
        assert warned == warns
        if isinstance(expected, type):
            assert actual is expected
        else:
            assert_same(actual, expected)


def axes(data, rank, several=False):
    one = st.sampled_from([None, *range(-rank, rank)])
    some = st.sets(st.integers(0, max(rank - 1, 0)), max_size=rank).map(tuple)
    return data.draw(one | some if several else one)


def masks(data, shape):
    thin = [data.draw(st.sampled_from([n, n, 1])) for n in shape]
    mask = np.random.default_rng(data.draw(seeds)).random(thin[data.draw(st.integers(0, 1)) :])
    return LAYOUTS[data.draw(st.sampled_from(["row-major", "column-major", "spread"]))](
        np.array(mask < 0.6)
    )


@pytest.mark.parametrize("name", SCANS + SEARCHES)
@settings(max_examples=150)
@given(a=gappy_arrays(), data=st.data())
def test_scans_and_searches(name, a, data):
    assert_as_numpy(name, a, axes(data, a.ndim))


@pytest.mark.parametrize("name", TOTALS + EXTREMES)
@settings(max_examples=200)
@given(a=gappy_arrays(), data=st.data())
def test_reductions(name, a, data):
    options = {"keepdims": data.draw(st.booleans())}
    if data.draw(st.booleans()):
        options["where"] = masks(data, a.shape)
    if data.draw(st.booleans()):
        options["initial"] = np.array(2).astype(a.dtype)[()]
    assert_as_numpy(name, a, axes(data, a.ndim, several=True), **options)


@pytest.mark.parametrize("name", ["cumulative_sum", "cumulative_prod"])
@given(a=gappy_arrays(), include_initial=st.booleans(), data=st.data())
def test_the_array_api(name, a, include_initial, data):
    axis = axes(data, a.ndim)
    assert_as_numpy(name, a, axis=axis, include_initial=include_initial)


def filled(line):
    """The definition, for one line."""
    return line[np.maximum.accumulate(np.where(line != line, 0, np.arange(len(line))))]


@settings(max_examples=200)
@given(a=gappy_arrays(shapes=any_shapes.filter(lambda s: s and all(s))), data=st.data())
def test_fill_forward(a, data):
    axis = data.draw(st.integers(0, a.ndim - 1))
    step = data.draw(st.sampled_from([1, -1]))
    cuts = sorted(data.draw(st.lists(st.integers(0, a.shape[axis]), max_size=3)))
    options = {"by_offsets": [0, *cuts, a.shape[axis]]} if cuts else {}

    def by_segments(line):
        return np.concatenate([filled(each[::step])[::step] for each in np.split(line, cuts)])

    expected = np.apply_along_axis(by_segments, axis, a)
    for route in ROUTES:
        assert_same(upsweep.fill_forward(a, axis, reverse=step < 0, **options, **route), expected)


@pytest.mark.parametrize("dtype", ["float16", "float32", "float64", "complex64"])
@pytest.mark.parametrize("shape", [(31,), (1_100_003,), (3, 40_000), (40_000, 9)])
def test_a_gap_keeps_its_position(dtype, shape):
    """With values whose grouping shows, and enough of them for threads."""
    random = np.random.default_rng(1)
    a = (1 + random.standard_normal(shape) / 100).astype(dtype) * (-1 if len(shape) > 1 else 1)
    kept = random.random(shape) < 0.8
    holed = np.where(kept, a, np.nan)
    for axis in [None, *range(a.ndim)]:
        for identity, scan, total in [(0, "cumsum", "sum"), (1, "cumprod", "prod")]:
            plain = np.where(kept, a, identity)
            for name in (scan, total):
                expected = getattr(upsweep, name)(plain, axis).tobytes()
                assert getattr(upsweep, "nan" + name)(holed, axis).tobytes() == expected
            assert getattr(upsweep, total)(a, axis, where=kept).tobytes() == expected
    in_place = holed.copy()
    upsweep.nancumsum(in_place, 0, out=in_place, exclusive=True, reverse=True)
    assert_same(in_place, upsweep.cumsum(np.where(kept, a, 0), 0, exclusive=True, reverse=True))


def test_complex_sums_are_those_of_their_parts():
    parts = np.random.default_rng(1).standard_normal((300_001, 2), np.float32)
    sums = upsweep.cumsum(parts.view(np.complex64))
    assert sums.tobytes() == upsweep.cumsum(parts, 0).tobytes()


@pytest.mark.parametrize("dtype", ["float32", "float64", "m8[s]"])
def test_long_lines_with_long_gaps(dtype):
    a = gappy(2, 5_000_011, dtype, 0.5)
    a[:70_000] = a[900_000:1_500_000] = a[np.argmax(a != a)]
    assert_same(upsweep.fill_forward(a), filled(a))
    assert_same(upsweep.fill_forward(a[:400_000], reverse=True), filled(a[399_999::-1])[::-1])
    for name in ["nanmin", "nanmax", "nanargmin", "nanargmax", "max", "nansum"]:
        assert_as_numpy(name, a, routes=ROUTES[:1])
    assert_as_numpy("cumsum", filled(a)[80_000:], routes=ROUTES[:1])
    expected = filled(a)
    assert_same(upsweep.fill_forward(a, out=a), expected)


@pytest.mark.parametrize("dtype", ["float16", "float32", "float64"])
@pytest.mark.parametrize("threads", [2, 3])
def test_a_value_fills_the_shares_of_other_threads(dtype, threads):
    """No gap has the bits of NumPy's NaN, and most of the line is one gap."""
    a = np.full(3_000_017, -np.nan, dtype)
    a[[5, 700_000, 700_001, len(a) - 1500]] = [1, -0.0, 3, 4]
    for line in (a, a[::-1], a[::2], a.astype(a.dtype.newbyteorder())):
        plain = line.astype(dtype)
        assert_same(upsweep.fill_forward(line, threads=threads), filled(plain))
        backwards = upsweep.fill_forward(line, reverse=True, threads=threads)
        assert_same(backwards, filled(plain[::-1])[::-1])
    started = upsweep.fill_forward(a, initial=7, threads=threads)
    assert_same(started, np.nan_to_num(filled(a), nan=7))
    pieces = upsweep.fill_forward(iter(np.split(a, [800_000, 2_900_000])), threads=threads)
    assert_same(np.concatenate(list(pieces)), filled(a))


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("shape", [(5, 16), (9, 2, 1030), (601, 2049), (70_001, 19)])
def test_extremes_down_columns(dtype, shape):
    random = np.random.default_rng(4)
    a = random.standard_normal(shape).astype(dtype)
    a[random.random(shape) < 0.5] = a[..., 2] = np.nan
    a[..., 3], a[-1, ..., 3], a[0, ..., 4], a[-1, ..., -1] = -np.nan, -np.inf, np.inf, 9
    for name, view in itertools.product(["nanmin", "nanmax"], [a, a[::-1], a[:, 1:]]):
        assert_as_numpy(name, view, axis=0)
        assert_as_numpy(name, view, axis=0, initial=0.5)


@pytest.mark.skipif(not has_opencl(), reason="there is no OpenCL device")
@pytest.mark.parametrize("dtype", ["float32", "complex128", "m8[s]"])
def test_a_device_gives_the_same(dtype):
    a = gappy(3, (3, 1100), dtype, 0.3)
    a[1] = a[a != a][0]
    device = [{"backend": "opencl"}]
    for name in ["nancumsum", "nanmin", "max", "argmax"]:
        assert_as_numpy(name, a, 1, routes=device)
    assert_as_numpy("nanargmin", a, 1, routes=device)
    assert_as_numpy("nanargmin", a[::2], 1, routes=device)
    assert_as_numpy("nanmax", a.T, where=np.array([True, True, False]), initial=-1, routes=device)
    assert_same(upsweep.fill_forward(a, 1, backend="opencl"), upsweep.fill_forward(a, 1))


@pytest.mark.parametrize("route", ROUTES)
def test_edges(route):
    nan, inf = np.nan, np.inf
    assert upsweep.nanargmin([nan, inf], **route) == 1  # NumPy gives the NaN
    assert upsweep.nanargmax([nan, -0.0, 0.0], **route) == 1
    assert np.signbit(upsweep.nanmin([0.0, nan, -0.0], **route))
    assert upsweep.nanmin([nan, inf], **route) == inf
    assert upsweep.nanmax([1.0], initial=nan, **route) == 1
    assert upsweep.nanprod([nan, 3.5], dtype=int, **route) == 3
    assert not upsweep.nansum([nan, 0], dtype=bool, **route)
    assert upsweep.min(np.int8([1]), None, np.empty((), int), initial=999, where=False) == 999
    assert upsweep.fill_forward([nan, 1, nan], initial=7, **route).tolist() == [7, 1, 1]
    assert upsweep.sum([1, 2], where=[1, 0], keepdims=np._NoValue, **route) == 1
    assert upsweep.sum([1.5], dtype=complex, initial=1j, **route) == 1.5 + 1j
    days = np.array(["2020-01-01", "2020-01-01", "2020-01-02"], "M8[D]")
    assert upsweep.nansum([1, nan, 4], by_keys=days, **route).tolist() == [1, 4]
    assert upsweep.nanmax([1j, nan, 4], by_keys=days, **route).tolist() == [1j, 4]
    assert_same(upsweep.run_lengths(days, **route)[0], days[1:])
    assert_same(upsweep.compress([0, 1], np.array([1j, 2j]), **route), np.array([2j]))
    out = np.empty((), "m8[ms]")
    assert upsweep.sum(np.array([1, 2], "m8[s]"), out=out, **route).astype(int) == 3000
    # A sum of times that comes back into range is right, and never passes for NaT.
    there_and_back = np.array([-(2**62), -(2**62), 5], "m8[ns]")
    assert upsweep.sum(there_and_back, **route).astype(int) == -(2**63) + 5
    pairs = np.zeros(3, [("z", "c8"), ("x", "f4")])
    pairs["z"] = 1j
    assert upsweep.sum(pairs["z"], **route) == 3j


@pytest.mark.parametrize("route", ROUTES)
@pytest.mark.parametrize("dtype", WIDE)
def test_many_segments_of_wide_numbers(dtype, route):
    a = np.arange(60).astype(dtype)
    keys = np.arange(60) // 2
    assert_same(upsweep.sum(a, by_keys=keys, **route), a[::2] + a[1::2])
    for marks in [{"by_offsets": np.arange(0, 61, 2)}, {"by_keys": keys}]:
        assert_same(upsweep.cumsum(a, **marks, **route), a.reshape(-1, 2).cumsum(1).ravel())


@pytest.mark.parametrize("route", ROUTES)
@pytest.mark.parametrize("source", ["float32", "float64", "complex64"])
@pytest.mark.parametrize("dtype", ["int32", "int64", "float16", "float64"])
@pytest.mark.filterwarnings("ignore::numpy.exceptions.ComplexWarning")
def test_extremes_into_another_type(source, dtype, route):
    a = np.array([[1, np.nan, 3], [4, 5, np.nan]], source)
    assert upsweep.nanmax(a, 1, np.zeros(2, dtype), **route).tolist() == [3, 5]
    assert upsweep.fill_forward(a, 1, out=np.zeros((2, 3), dtype), **route)[0, 1] == 1


@pytest.mark.parametrize("route", ROUTES)
def test_lines_with_no_number(route):
    a = np.array([[np.nan, np.nan], [1, np.nan]])
    with pytest.warns(RuntimeWarning, match="All-NaN") as seen:
        assert_same(upsweep.nanmin(a, 1, **route), np.array([np.nan, 1]))
    assert [each.filename for each in seen] == [__file__]
    out = np.full(2, 9)
    with pytest.raises(ValueError, match="All-NaN"):
        upsweep.nanargmax(a, 1, out, **route)
    assert out.tolist() == [9, 9]


@pytest.mark.parametrize(
    ("call", "kind", "words"),
    [
        (lambda: upsweep.sum([1, 2], where=np.array([1, 0])), TypeError, "not bool"),
        (lambda: upsweep.sum([1, 2], where=[True] * 3), ValueError, "broadcast"),
        (lambda: upsweep.max([1, 2], where=[True, True]), ValueError, "needs initial"),
        (lambda: upsweep.sum([1], where=[True], by_keys=[1]), TypeError, "both"),
        (lambda: upsweep.sum(np.ones(1, "m8[s]"), dtype="m8[ms]"), TypeError, "convert"),
        (lambda: upsweep.cumsum(np.ones(1, "m8[s]"), out=np.ones(1)), TypeError, "out holds"),
        (lambda: upsweep.fill_forward([1], backend="vulkan"), ValueError, "vulkan"),
        (lambda: upsweep.fill_forward([1], by_keys=[1, 2]), ValueError, "by_keys"),
        (lambda: upsweep.fill_forward([True], by_offsets=[0, 9]), ValueError, "by_offsets"),
        (lambda: upsweep.fill_forward([1], initial="x"), ValueError, "convert"),
        (lambda: upsweep.offsets(np.ones(1, "m8[s]")), TypeError, "not supported"),
        (lambda: upsweep.recurrence(0.5, [1j]), TypeError, "not supported"),
        (lambda: upsweep.recurrence(1j, [1.0]), TypeError, "not supported"),
        (lambda: upsweep.cumsum([1], by_keys=[1j]), TypeError, "not supported"),
        (lambda: upsweep.nansum([1j], dtype=float), TypeError, "may be lost"),
        (lambda: upsweep.cumulative_sum(x=[1]), TypeError, "positional"),
        (lambda: upsweep.fill_forward([1.0], None), TypeError, "integer"),
    ],
)
def test_refusals(call, kind, words):
    with pytest.raises(kind, match=words):
        call()


@pytest.mark.parametrize("route", ROUTES[:2])
def test_no_temporary_array(route):
    a = gappy(1, (1000, 1000), "float64", 0.1)
    kept = a > 0
    tracemalloc.start()
    for name in ["nansum", "nanprod", "nanmin", "nanargmax"]:
        getattr(upsweep, name)(a, **route)
    upsweep.nansum(a, 0, where=kept, **route)
    upsweep.max(a, where=kept[0], initial=0, **route)
    upsweep.nancumsum(a, 1, out=a, **route)
    upsweep.fill_forward(a, out=a, **route)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < kept.nbytes // 10
