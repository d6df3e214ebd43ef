"""What NumPy lacks, against plain loops."""

import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import upsweep
from specimens import ROUTES, SCANS, TYPES, UFUNCS, arrays, assert_same, exact_values, seeds


def identity(name, dtype):
    if name in ("cumsum", "cumprod"):
        return UFUNCS[name].identity
    if dtype.kind in "iu":
        return np.iinfo(dtype).max if name == "cummin" else np.iinfo(dtype).min
    if dtype.kind == "f":
        return np.inf if name == "cummin" else -np.inf
    return name == "cummin"


def scan_line(line, name, exclusive=False, reverse=False, initial=None):
    dtype = UFUNCS[name].accumulate(line).dtype
    step = -1 if reverse else 1
    first = np.array([identity(name, dtype) if initial is None else initial]).astype(dtype)
    running = UFUNCS[name].accumulate(np.concatenate([first, line[::step]], dtype=dtype))
    return (running[:-1] if exclusive else running[1:])[::step].astype(dtype)


initials = st.sampled_from([None, 2, np.uint8(1)])


@pytest.mark.parametrize("name", SCANS)
@given(arrays(st.sampled_from([(1,), (70,), (3, 35), (2, 3, 4)])), st.data())
def test_exclusive_reverse_and_initial(name, a, data):
    axis = data.draw(st.integers(0, a.ndim - 1))
    options = data.draw(
        st.fixed_dictionaries(
            {"exclusive": st.booleans(), "reverse": st.booleans(), "initial": initials}
        )
    )
    expected = np.apply_along_axis(scan_line, axis, a, name, **options)
    for route in ROUTES:
        assert_same(getattr(upsweep, name)(a, axis, **options, **route), expected)


@pytest.mark.parametrize("name", SCANS)
@given(
    st.lists(st.sampled_from([0, 1, 2, 5, 40]), min_size=1, max_size=6),
    st.sampled_from(TYPES),
    seeds,
    st.fixed_dictionaries({"exclusive": st.booleans(), "initial": initials}),
)
def test_segments(name, lengths, dtype, seed, options):
    offsets = [0, *itertools.accumulate(lengths)]
    a = exact_values(seed, offsets[-1], dtype)
    expected = np.concatenate([scan_line(s, name, **options) for s in np.split(a, offsets[1:-1])])
    keys = np.repeat(np.arange(len(lengths)) / 2, lengths)
    for marks in (
        {"by_offsets": offsets},
        {"by_offsets": np.array(offsets, ">u2")},
        {"by_flags": np.diff(keys, prepend=0) != 0},
        {"by_keys": keys},
    ):
        assert_same(getattr(upsweep, name)(a, **marks, **options), expected)


def test_out_may_be_the_keys():
    keys = np.array([7, 7, 8, 8, 8])
    upsweep.cumsum([1, 2, 3, 4, 5], out=keys, by_keys=keys)
    assert keys.tolist() == [1, 3, 3, 7, 12]


@given(arrays(st.tuples(st.integers(0, 70))), st.sampled_from([None, "int32"]))
def test_offsets(counts, dtype):
    if dtype is not None and counts.size > 0:
        counts = np.abs(counts.astype(int)) % 100  # integer offsets need integer counts that fit
    expected = np.insert(np.cumsum(counts, dtype=dtype), 0, 0)
    for route in ROUTES:
        assert_same(upsweep.offsets(counts, dtype=dtype, **route), expected)


@pytest.mark.parametrize("counts", [slice(0, 3), slice(1, 4)])
def test_offsets_over_the_counts(counts):
    memory = np.zeros(4, np.int32)
    memory[counts] = [2, 0, 3]
    assert upsweep.offsets(memory[counts], out=memory) is memory
    assert memory.tolist() == [0, 2, 2, 5]
