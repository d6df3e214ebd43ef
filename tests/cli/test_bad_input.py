"""Each bad file or argument gets one line that names the cause."""

import gzip
import io
import pickle
from pathlib import Path

import numpy as np
import pytest
from driver import LONG, framed, need_backend, refusal, saved

GOOD = saved(np.arange(6, dtype="int32"))


def archive(write):
    file = io.BytesIO()
    write(file, a=np.arange(3))
    return file.getvalue()


def with_shape(shape):
    return framed(f"{{'descr': '<f4', 'fortran_order': False, 'shape': {shape}, }}", version=2)


def with_type(descr):
    return framed(f"{{'descr': {descr}, 'fortran_order': False, 'shape': (), }}", bytes(16))


BAD_FILES = {
    "empty": (b"", "it is empty"),
    "text": (b"1,2,3\n4,5,6\n", "not a .npy file: it starts with '1,2,3?'"),
    "npz": (archive(np.savez), ".npz"),
    "compressed npz": (archive(np.savez_compressed), ".npz"),
    "gzip": (gzip.compress(GOOD), "gzip"),
    "hdf5": (b"\x89HDF\r\n\x1a\n", "HDF5"),
    "old pickle": (pickle.dumps(np.arange(3), 0), "a Python pickle"),
    "pickle": (pickle.dumps(np.arange(3)), "a Python pickle"),
    "objects": (saved(np.array([{}, 1], object)), "pickled Python objects"),
    "structured": (saved(np.zeros(2, "i4,f8")), "a structured array"),
    "complex": (saved(np.zeros(2, "complex64")).replace(b"<c8', ", b"<c32',"), "long doubles"),
    "strings": (saved(np.array(["a"])), "strings"),
    "dates": (saved(np.zeros(2, "datetime64[s]")).replace(b"[s]", b"[z]"), "unknown unit"),
    "long double": (with_type("'<f16'"), "long doubles"),
    "odd width": (with_type("'<i3'"), "an unknown type ('<i3')"),
    "no type": (with_type("''"), "an unknown type ('')"),
    "escape codes": (with_type("'\x1b[2J\n'"), "('?[2J?')"),
    "cut in the magic": (GOOD[:3], "truncated"),
    "cut in the length": (GOOD[:9], "truncated"),
    "cut in the header": (GOOD[:50], "truncated"),
    "cut in the data": (GOOD[:-1], "truncated: its shape needs 24 bytes of data, but it has 23"),
    "copied as text": (GOOD.replace(b"\n", b"\r\n"), "malformed header"),
    "version 4": (GOOD[:6] + b"\4" + GOOD[7:], "version 4.0"),
    "long header": (framed(" " * 2**20, version=2), "1048577 bytes, past the limit of 1 MiB"),
    "endless header": (b"\x93NUMPY\2\0\xff\xff\xff\xff", "past the limit of 1 MiB"),
    "negative length": (with_shape((-1,)), "absurd shape: a length is negative"),
    "length past 64 bits": (with_shape((2**64 + 1,)), "absurd shape"),
    "product that wraps": (with_shape((2**32, 2**32)), "absurd shape"),
    "bytes that wrap": (with_shape((2**62,)), "absurd shape"),
    "absurd but empty": (with_shape((0, 2**40, 2**40)), "absurd shape"),
    "65 dimensions": (with_shape((1,) * 65), "more than 64 dimensions"),
    "more than the file": (with_shape((2**50,)), "truncated"),
    "no tuple": (with_shape("(3)"), "expected ','"),
    "octal": (with_shape("(010,)"), "expected a length"),
    "fraction": (with_shape("(1.5,)"), "malformed header"),
    "deep nesting": (with_shape("(" * 500_000), "expected a length"),
    "missing key": (framed("{'descr': '<f4', 'shape': ()}"), "lacks the key 'fortran_order'"),
    "repeated key": (with_shape("(), 'shape': ()"), "'shape' is unknown or repeated"),
    "open string": (framed("{'descr"), "expected a string"),
    "order of 0": (framed("{'fortran_order': 0}"), "expected True or False"),
}


@pytest.mark.parametrize("kind", BAD_FILES)
def test_bad_file(kind):
    content, cause = BAD_FILES[kind]
    Path("in.npy").write_bytes(content)
    message = refusal("scan", "in.npy", "out.npy")
    assert message.startswith("upsweep: in.npy: ")
    assert cause in message


def test_a_pipe_that_ends_early_changes_and_prints_nothing():
    cut = saved(np.ones((LONG, 2), "int8"))[:-1]
    Path("out.npy").write_text("old")
    assert "truncated" in refusal("scan", "/dev/stdin", "out.npy", input=cut)
    assert Path("out.npy").read_text() == "old"
    assert "truncated" in refusal("reduce", "/dev/stdin", "--axis", 1, input=cut)


@pytest.mark.parametrize("backend", ["cpu", "opencl"])
def test_a_pipe_that_claims_the_largest_shape(backend):
    need_backend(backend)
    header = framed(f"{{'descr': '<i8', 'fortran_order': False, 'shape': (2, {2**57})}}")
    options = ["--axis", 0, "--dtype", "float64", "--backend", backend]
    assert "MiB of memory" in refusal("scan", "-", "out.npy", *options, input=header)


def test_a_name_with_a_newline_still_gets_one_line():
    assert "a b: cannot open: No such file" in refusal("reduce", "a\nb")


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        ("reduce .", 1, "Is a directory"),
        ("reduce ints.npy --axis 2", 1, "--axis 2 is out of range for a 2-dimensional array"),
        ("reduce ints.npy --axis -3", 1, "--axis -3 is out of range"),
        ("reduce ints.npy --init 0.5", 1, "--init must be a whole number"),
        ("reduce ints.npy --init 128 --op maximum", 1, "from -128 to 127"),
        ("reduce ints.npy --init -1 --dtype uint64", 1, "from 0 to 18446744073709551615"),
        ("reduce ints.npy --op minimum --dtype uint8", 1, "uint8"),
        ("reduce floats.npy --init 1e39", 1, "a number that float32 can hold"),
        ("reduce floats.npy --init 1,5", 1, "not '1,5'"),
        ("scan floats.npy out.npy --op bit_or", 1, "needs integers or bool, not float32"),
        ("reduce empty.npy --op minimum", 1, "needs --init"),
        ("argmax empty.npy", 1, "no elements to search"),
        ("reduce ints.npy --op mean", 2, "'mean' is not one of plus, multiplies"),
        ("reduce ints.npy --dtype object", 2, "not one of bool, int8"),
        ("reduce ints.npy --backend vulkan", 2, "not one of serial, cpu, gpu, opencl, metal"),
        ("reduce ints.npy --axis last", 2, "'last' is not a whole number"),
        ("reduce ints.npy --axis 4294967296", 2, "out of range"),
        ("reduce ints.npy --threads -1", 2, "must be 0 or more"),
        ("reduce ints.npy --op plus --op minimum", 2, "--op"),
        ("reduce ints.npy --reverse", 2, "--reverse"),
        ("scan ints.npy out.npy --reverse=false", 2, "takes no value"),
        ("scan ints.npy", 2, "OUT is required"),
        ("cumsum ints.npy", 2, "cumsum"),
    ],
)
def test_bad_arguments(arguments, status, cause):
    np.save("ints.npy", np.ones((2, 3), "int8"))
    np.save("floats.npy", np.ones(3, "float32"))
    np.save("empty.npy", np.ones(0))
    assert cause in refusal(*arguments.split(), status=status)
