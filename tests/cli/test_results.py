"""Results against NumPy's, on the files that NumPy writes."""

from pathlib import Path

import numpy as np
import pytest
from driver import (
    assert_prints,
    assert_same_bits,
    framed,
    printed,
    saved,
    scan,
    small_numbers,
    succeed,
)

INTEGERS = [f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)]
TYPES = ["bool", *INTEGERS, "float16", "float32", "float64"]
OPERATORS = {
    "plus": np.add,
    "multiplies": np.multiply,
    "minimum": np.minimum,
    "maximum": np.maximum,
    "bit_and": np.bitwise_and,
    "bit_or": np.bitwise_or,
    "bit_xor": np.bitwise_xor,
}


@pytest.mark.parametrize("dtype", TYPES)
def test_each_operator_gives_numpys_type_and_values(dtype):
    x = np.array([7, 3, 5, -1, 2, 0, 6]).astype(dtype)
    for name, ufunc in OPERATORS.items():
        if x.dtype.kind != "f" or not name.startswith("bit_"):
            assert_same_bits(scan(x, "--op", name), ufunc.accumulate(x))
            assert_prints(printed("reduce", x[:5], "--op", name), ufunc.reduce(x[:5]))
    assert_prints(printed("argmax", x), np.argmax(x))
    assert_prints(printed("argmin", x), np.argmin(x))


@pytest.mark.parametrize("dtype", ["i2", "u4", "i8", "f2", "f4", "f8"])
@pytest.mark.parametrize("order", "<>")
def test_either_byte_order(order, dtype):
    x = small_numbers(20, order + dtype)
    assert_same_bits(scan(x), np.cumsum(x))


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("shape", [(), (5,), (1, 4), (3, 4), (2, 3, 1, 5)])
def test_each_axis(shape, order):
    x = np.array(small_numbers(shape), order=order)
    for axis in [None, -1, *range(max(x.ndim, 1))]:
        option = [] if axis is None else ["--axis", axis]
        scan(x, *option)
        assert Path("out.npy").read_bytes() == saved(np.cumsum(x, axis))
        assert_prints(printed("reduce", x, *option), np.sum(x, axis))
        assert_prints(printed("argmax", x, *option), np.argmax(x, axis))


def test_more_dimensions_than_the_library_takes():
    x = np.asfortranarray(small_numbers((2,) * 17 + (1,) * 15))
    assert_same_bits(scan(x), np.cumsum(x))
    assert_same_bits(scan(x, "--axis", 9), np.cumsum(x, 9))


@pytest.mark.parametrize("shape", [(0,), (0, 3), (3, 0), (2, 0, 2)])
def test_empty_arrays(shape):
    x = np.zeros(shape, "float32")
    for axis in [None, *range(x.ndim)]:
        option = [] if axis is None else ["--axis", axis]
        assert_same_bits(scan(x, *option), np.cumsum(x, axis))
        assert_prints(printed("reduce", x, *option), np.sum(x, axis))
    assert printed("reduce", x, "--op", "maximum", "--init", 4) == ["4"]


def test_countless_empty_lines_take_no_time():
    assert scan(np.zeros((2**50, 0), "int8"), "--axis", 1).shape == (2**50, 0)


@pytest.mark.parametrize("order", "CF")
def test_exclusive_reverse_and_init(order):
    x = np.array([[1, 2, 3], [4, 5, 6]], order=order)
    assert scan(x, "--exclusive").tolist() == [0, 1, 3, 6, 10, 15]
    assert scan(x, "--reverse").tolist() == [21, 20, 18, 15, 11, 6]
    assert scan(x, "--axis", 0, "--init", -10).tolist() == [[-9, -8, -7], [-5, -3, -1]]
    everything = ["--axis", 1, "--exclusive", "--reverse", "--init", "+100"]
    assert scan(x, *everything).tolist() == [[105, 103, 100], [111, 106, 100]]
    assert printed("reduce", x, "--axis", 1, "--init", 100) == ["106", "115"]


@pytest.mark.parametrize(
    ("dtype", "init"),
    [
        ("bool", "1"),
        ("int8", "-128"),
        ("int64", "-9223372036854775808"),
        ("int64", "9007199254740993"),
        ("uint64", "18446744073709551615"),
        ("float32", "0.1"),
        ("float32", "1e-45"),
        ("float64", "-inf"),
        ("float64", "nan"),
    ],
)
def test_init_loses_nothing(dtype, init):
    assert printed("reduce", np.zeros(1, dtype), "--dtype", dtype, "--init", init) == [init]


def test_dtype():
    ones = np.ones(4096, "uint8")
    assert_same_bits(scan(ones, "--dtype", "uint8"), np.cumsum(ones, dtype="uint8"))
    assert scan(ones, "--dtype", "float16")[-1] == 4096
    x = np.array([1e8, 1, -1e8], "float32")
    assert printed("reduce", x) == ["0"]
    assert printed("reduce", x, "--dtype", "float64") == ["1"]
    assert scan(np.array([1.9, -0.9, 2.5]), "--dtype", "int8").tolist() == [1, 1, 3]


@pytest.mark.parametrize("width", [2, 4, 8])
def test_printed_floats_read_back_exactly(width):
    x = np.frombuffer(np.random.default_rng(2).bytes(5000 * width), f"f{width}")
    x = np.append(x[~np.isnan(x)], np.array([-0.0, np.inf, -np.inf], x.dtype))
    assert_prints(printed("reduce", x[:, None], "--axis", 1, "--op", "maximum"), x)


def test_nan_wins_and_prints_without_a_sign():
    x = np.array([1, -np.nan, 3])
    assert printed("reduce", x, "--op", "maximum") == ["nan"]
    assert printed("argmax", x) == printed("argmin", x) == ["1"]


def test_any_byte_but_zero_is_true():
    assert scan(np.array([0, 1, 2, 255], "uint8").view(bool)).tolist() == [0, 1, 2, 3]


@pytest.mark.parametrize("version", [1, 2, 3])
def test_format_versions(version):
    with open("in.npy", "wb") as file:
        np.lib.format.write_array(file, np.arange(5), version=(version, 0))
    assert succeed("reduce", "in.npy") == b"10\n"


@pytest.mark.filterwarnings("ignore:Reading `.npy`")
@pytest.mark.parametrize(
    "header",
    [
        "{'descr': '<i2', 'fortran_order': False, 'shape': (2, 3), }".ljust(69),
        "{'descr': '<i2', 'fortran_order': True, 'shape': (2L, 3L), }".ljust(69),
        '{"shape":(2,3,),"descr":"=i2","fortran_order":True}',
    ],
    ids=["padded to 16", "Python 2", "another writer"],
)
def test_older_and_foreign_headers(header):
    Path("in.npy").write_bytes(framed(header, np.arange(6, dtype="<i2").tobytes()))
    succeed("scan", "in.npy", "out.npy")
    assert_same_bits(np.load("out.npy"), np.cumsum(np.load("in.npy")))


def test_a_header_of_exactly_1_mib():
    header = "{'descr': '|u1', 'fortran_order': False, 'shape': (2,)}".ljust(2**20 - 1)
    Path("in.npy").write_bytes(framed(header, b"\3\4", version=2))
    assert succeed("reduce", "in.npy") == b"7\n"


def test_of_several_arrays_in_a_file_the_first_is_read():
    Path("in.npy").write_bytes(saved([1, 2]) + saved([30]))
    assert succeed("reduce", "in.npy") == b"3\n"


@pytest.mark.parametrize("descr", [*"?bBhHiIlLqQefd", "<d", ">h", "float32", "bool", "intc", "int"])
def test_every_spelling_of_a_type(descr):
    x = np.array([1, 0, 1], descr)
    header = f"{{'descr': '{descr}', 'fortran_order': False, 'shape': (3,)}}"
    assert succeed("scan", "-", "-", input=framed(header, x.tobytes())) == saved(np.cumsum(x))


def test_numpys_names_for_operators():
    totals = [printed("reduce", [2, 3], "--op", op) for op in ("sum", "prod", "min", "max")]
    assert totals == [["5"], ["6"], ["2"], ["3"]]
