"""Bad input gets an exception that names the cause, and `out` is left alone."""

import numpy as np
import pytest

import upsweep

LINE = np.arange(4)


def call(name, array):
    first = [[1]] if name in ("compress", "recurrence") else []
    return getattr(upsweep, name)(*first, array)


@pytest.mark.parametrize("name", upsweep.__all__)
@pytest.mark.parametrize("dtype", [object, "U1", "i4,i4", "T"])
def test_unsupported_arrays(name, dtype):
    with pytest.raises(TypeError, match=r"dtype \w+.* is not supported"):
        call(name, np.zeros(3, dtype))


@pytest.mark.parametrize("name", upsweep.__all__)
def test_masked_arrays(name):
    with pytest.raises(TypeError, match="masked"):
        call(name, np.ma.array([1, 2], mask=[0, 1]))


@pytest.mark.parametrize(
    ("options", "kind", "words"),
    [
        ({"dtype": object}, TypeError, "object is not supported"),
        ({"dtype": "nonsense"}, TypeError, "nonsense"),
        ({"out": np.zeros(4, object)}, TypeError, "object is not supported"),
        ({"out": np.ma.zeros(4)}, TypeError, "masked"),
        ({"threads": -1}, ValueError, "threads is -1"),
        ({"threads": 1.0}, TypeError, "integer"),
        ({"threads": None}, TypeError, "integer"),
        ({"backend": "vulkan"}, ValueError, "'vulkan', not one of cpu"),
        ({"backend": "gpu"}, ValueError, "on the host"),
        ({"initial": 2**70}, OverflowError, "int"),
        ({"initial": np.ma.masked}, TypeError, "masked"),
        ({"initial": np.nan}, ValueError, "NaN"),
        ({"by_offsets": [0, 3, 2, 4]}, ValueError, "offsets"),
        ({"by_offsets": [0, 5]}, ValueError, "offsets"),
        ({"by_offsets": [0.0, 4.0]}, TypeError, "not integers"),
        ({"by_flags": [1, 0]}, ValueError, "flags"),
        ({"by_keys": list("aabb")}, TypeError, "not supported"),
        ({"by_keys": np.ma.zeros(4)}, TypeError, "masked"),
        ({"by_keys": [[1, 1], [2, 2]]}, ValueError, "one dimension"),
        ({"by_keys": LINE, "by_flags": LINE}, ValueError, "both"),
        ({"keepdims": True}, TypeError, r"cumsum\(\) got an unexpected keyword"),
        ({"a": LINE}, TypeError, "multiple values"),
    ],
)
def test_bad_options(options, kind, words):
    out = np.full(4, 9)
    with pytest.raises(kind, match=words):
        upsweep.cumsum(LINE, **{"out": out, **options})
    assert out.tolist() == [9] * 4


def test_wrong_number_of_arguments():
    with pytest.raises(TypeError, match="missing"):
        upsweep.sum()
    with pytest.raises(TypeError, match="positional"):
        upsweep.argmax(LINE, 0, None, True)


@pytest.mark.parametrize("counts", [3, [[1, 2]]])
def test_offsets_take_one_dimension(counts):
    with pytest.raises(ValueError, match="one dimension"):
        upsweep.offsets(counts)


def test_a_result_too_large_to_allocate():
    with pytest.raises(MemoryError):
        upsweep.cumsum(np.broadcast_to(np.int8(1), 2**58))
