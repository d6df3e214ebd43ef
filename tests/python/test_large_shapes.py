"""Arrays large enough for every schedule of `cpu`, which must give the bits of `serial`."""

import tracemalloc

import numpy as np
import pytest

import upsweep
from specimens import REDUCTIONS, SCANS, SEARCHES, assert_same, spread

THREADS = [1, 2, 3]


def noise(shape, dtype):
    uniform = np.random.default_rng(1).random(shape)
    if np.dtype(dtype).kind == "f":
        return (1 + (uniform - 0.5) / 100).astype(dtype)
    return (uniform * 100 - 2).astype(np.int64).astype(dtype)


def assert_as_serial(name, *args, **options):
    function = getattr(upsweep, name)
    expected = function(*args, **options, backend="serial")
    for threads in THREADS:
        assert_same(function(*args, **options, threads=threads), expected)


def peak_bytes(call):
    tracemalloc.start()
    try:
        call()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("dtype", ["bool", "uint8", "int64", "float16", "float32", "float64"])
@pytest.mark.parametrize("axes", [(0, 2), (1, 3), (0, 1, 3), (3, 1, 2), ()])
def test_several_axes(dtype, axes):
    values = noise((21, 5, 70, 43), dtype)
    for a in (values, values.T, values[:, :, 3:-2, :-1], spread(values[:4])):
        for name in REDUCTIONS:
            assert_as_serial(name, a, axes)
        assert_as_serial("sum", a, axes, keepdims=True, initial=1)


@pytest.mark.parametrize("dtype", ["int16", "uint32", "int64", "float16", "float32", "float64"])
def test_swapped_bytes(dtype):
    values = noise((610, 7, 70), dtype)
    swapped = values.astype(values.dtype.newbyteorder())
    for view in (np.ravel, np.transpose, lambda x: x[::-1, :, ::3]):
        for name in SCANS + REDUCTIONS + SEARCHES:
            for axis in (None, 0, -1):
                function = getattr(upsweep, name)
                assert_same(function(view(swapped), axis), function(view(values), axis))
    assert_same(upsweep.sum(swapped, (0, 2)), upsweep.sum(values, (0, 2)))


def test_a_scan_may_swap_its_bytes_in_place():
    values = noise(400_000, "float32")
    out = values.byteswap()
    upsweep.cumsum(out.view(out.dtype.newbyteorder()), out=out)
    assert_same(out, upsweep.cumsum(values))


@pytest.mark.parametrize("route", [{}, {"backend": "cpu"}])
def test_reductions_copy_no_input(route):
    values = noise((100, 100, 100), "float32")
    swapped = values.astype(values.dtype.newbyteorder())
    assert peak_bytes(values.copy) >= values.nbytes
    assert peak_bytes(lambda: upsweep.sum(values, (0, 2), **route)) < values.nbytes / 100
    assert peak_bytes(lambda: upsweep.sum(swapped, **route)) < values.nbytes / 100


@pytest.mark.parametrize("shape", [(1, 7), (3, 50), (50, 3), (40, 300), (2, 70_000)])
def test_any_byte_but_zero_is_true(shape):
    random = np.random.default_rng(2)
    for share in (0.001, 0.5, 0.999):
        plain = random.random(shape) < share
        a = (plain * random.integers(1, 256, shape)).astype(np.uint8).view(bool)
        for name in SCANS + REDUCTIONS + SEARCHES:
            for axis in (None, 0, 1):
                found = np.asarray(getattr(upsweep, name)(a, axis))
                expected = getattr(upsweep, name)(plain, axis, backend="serial")
                assert found.tobytes() == expected.tobytes(), (name, axis)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("place", [5, 3000, 299_000])
@pytest.mark.parametrize("direction", [1, -1])
def test_products_that_leave_their_range_and_return(dtype, place, direction):
    line = noise(300_000, dtype)
    far = np.finfo(dtype).max ** (0.75 * direction)
    line[place : place + 6] = [far, far, far, 1 / far, 1 / far, 1 / far]
    assert 0 < upsweep.prod(line) < np.inf
    for name in ("cumprod", "prod"):
        assert_as_serial(name, line)
        for width in (12, 1000):
            assert_as_serial(name, line.reshape(-1, width), 1)
            assert_as_serial(name, line.reshape(-1, width).T.copy(), 0)
    assert_as_serial("cumprod", line, by_keys=np.arange(line.size) // 20)
    expected = upsweep.cumprod(line)
    assert_same(upsweep.cumprod(line, out=line), expected)


@pytest.mark.parametrize("place", [0, 1500, 70_000, 599_999])
def test_the_first_nan_decides(place):
    line = noise(600_000, "float32")
    line[place] = line[-1] = np.nan
    for a in (line, line[::-1], np.repeat(line, 2)[::2]):
        for threads in THREADS:
            assert np.isnan(upsweep.max(a, threads=threads))
            assert upsweep.argmin(a, threads=threads) == np.argmin(a)


@pytest.mark.parametrize("dtype", ["uint8", "int32", "float32", "float64"])
@pytest.mark.parametrize("exclusive", [False, True])
def test_short_segments_beside_long_ones_in_place(dtype, exclusive):
    lengths = np.random.default_rng(3).choice([0, 1, 3, 9, 33, 256, 257, 700], 2000)
    offsets = upsweep.offsets(lengths)
    line = noise(offsets[-1], dtype)
    options = {"by_offsets": offsets, "exclusive": exclusive}
    expected = upsweep.cumsum(line, dtype=dtype, **options, backend="serial")
    for threads in THREADS:
        out = line.copy()
        assert_same(upsweep.cumsum(out, out=out, **options, threads=threads), expected)


@pytest.mark.parametrize("start", [0, 1, 31])
@pytest.mark.parametrize("exclusive", [False, True])
def test_long_sums_into_float16(start, exclusive):
    line = (noise(2**22 + 77, "float32") - 1).astype(np.float16)
    expected = upsweep.cumsum(line, dtype=np.float32, exclusive=exclusive).astype(np.float16)
    for threads in THREADS:
        out = np.empty(line.size + start, np.float16)[start:]
        assert_same(upsweep.cumsum(line, out=out, exclusive=exclusive, threads=threads), expected)
    assert_same(upsweep.cumsum(line, out=line, exclusive=exclusive), expected)


@pytest.mark.parametrize("dtype", ["int8", "uint16", "int32", "uint64", "float32", "float64"])
@pytest.mark.parametrize("size", [72, 1016, 1024, 1400, 4088, 4096, 4616])
def test_an_extreme_at_every_place(dtype, size):
    """Lines of `size` bytes, at each distance from a cache line, between better values."""
    width = np.dtype(dtype).itemsize
    count = size // width
    is_real = np.dtype(dtype).kind == "f"
    for name, best, outside in [("min", 10, 1), ("max", 90, 99)]:
        names = [name, "nan" + name] if is_real else [name]
        table = np.full((count, (count + 2) | 1), outside, dtype)
        lines = table[:, 1 : count + 1]
        lines[...] = 50
        np.fill_diagonal(lines, best)
        for each in names:
            total, search = getattr(upsweep, each), getattr(upsweep, f"{each[:-3]}arg{name}")
            assert (total(lines, 1) == best).all()
            assert_same(search(lines, 1), np.arange(count))
            assert all(total(line) == best and search(line) == k for k, line in enumerate(lines))
        if is_real:
            lines[...] = -0.0 if name == "max" else 0.0
            np.fill_diagonal(lines, -lines[0, 0])
            expected = getattr(upsweep, name)(lines, 1, backend="serial").tobytes()
            assert all(getattr(upsweep, each)(lines, 1).tobytes() == expected for each in names)
            np.fill_diagonal(lines, np.nan)
            assert all(np.isnan(getattr(upsweep, name)(line)) for line in lines)
            assert all(getattr(upsweep, "nan" + name)(line) == 0 for line in lines)
            assert_same(getattr(upsweep, "arg" + name)(lines, 1), np.arange(count))


@pytest.mark.parametrize("reverse", [False, True])
def test_an_output_that_was_never_touched(reverse):
    a = noise(5_000_011, "float64")
    expected = upsweep.cumsum(a, reverse=reverse, backend="serial")
    room = np.zeros(len(a) + 2)
    upsweep.cumsum(a, reverse=reverse, out=room[1:-1], threads=2)
    assert_same(room, np.pad(expected, 1))
