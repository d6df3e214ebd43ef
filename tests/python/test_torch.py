"""Against PyTorch's CPU build."""

import warnings

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import upsweep
from specimens import REDUCTIONS, SCANS, SEARCHES, TYPES, exact_values, seeds
from upsweep import _native

torch = pytest.importorskip("torch")

PEERS = {
    "cumsum": torch.cumsum,
    "cumprod": torch.cumprod,
    "cummin": lambda t, axis: torch.cummin(t, axis).values,
    "cummax": lambda t, axis: torch.cummax(t, axis).values,
    "sum": torch.sum,
    "prod": torch.prod,
    "min": torch.amin,
    "max": torch.amax,
    "argmin": torch.argmin,
    "argmax": torch.argmax,
}
SHARED_TYPES = ["int8", "int16", "int32", "int64", "float16", "bfloat16", "float32", "float64"]
LAYOUTS = [
    lambda t: t,
    lambda t: t.transpose(0, -1),
    lambda t: t[1::2],
    lambda t: t.expand(2, *t.shape),
]


def assert_same(actual, expected):
    assert type(actual) is torch.Tensor
    torch.testing.assert_close(actual, expected, rtol=0, atol=0, equal_nan=True)


@pytest.mark.parametrize("name", PEERS)
@given(
    seeds,
    st.sampled_from([(2,), (70,), (3, 40), (4, 2, 5)]),
    st.sampled_from(SHARED_TYPES),
    st.sampled_from(LAYOUTS),
    st.sampled_from([0, -1]),
)
def test_as_pytorch(name, seed, shape, dtype, layout, axis):
    values = exact_values(seed, shape, "float32", specials="float" in dtype and seed % 2)
    tensor = layout(torch.from_numpy(values).to(getattr(torch, dtype)))
    assert_same(getattr(upsweep, name)(tensor, axis), PEERS[name](tensor, axis))


@pytest.mark.parametrize("dtype", TYPES)
def test_types_and_shapes_are_numpys(dtype):
    for shape in [(), (2, 3, 4)]:
        array = exact_values(0, shape, dtype)
        calls = [(name, {}) for name in SCANS + REDUCTIONS + SEARCHES]
        calls += [("sum", {"axis": (0, 2)[: len(shape)], "keepdims": True, "initial": 1})]
        calls += [("cummax", {"dtype": np.int16})]
        for name, options in calls:
            expected = np.asarray(getattr(upsweep, name)(array, **options))
            actual = getattr(upsweep, name)(torch.from_numpy(array), **options)
            assert_same(actual, torch.from_numpy(expected))


def test_empty_tensors():
    assert_same(upsweep.cumsum(torch.ones(0, 3)), torch.ones(0))
    assert_same(upsweep.sum(torch.ones(0, 3), 0), torch.zeros(3))
    assert_same(upsweep.offsets(torch.ones(0, dtype=torch.int32)), torch.tensor([0]))


def test_nothing_is_copied(monkeypatch):
    tensor, out = torch.ones(2, 6, 8).transpose(1, 2)
    run = _native.run

    def change_the_input_and_run(**call):
        tensor.fill_(2)
        run(**call)
        assert out[-1, 0] == 16

    monkeypatch.setattr(_native, "run", change_the_input_and_run)
    assert upsweep.cumsum(tensor, 0, out=out) is out
    assert out[-1, 0] == 16


def test_out_that_overlaps_or_has_another_type():
    tensor = torch.arange(5)
    upsweep.cumsum(tensor[:-1], out=tensor[1:])
    assert tensor.tolist() == [0, 0, 1, 3, 6]
    out = torch.empty(4096, dtype=torch.bfloat16)
    assert upsweep.cumsum(torch.ones(4096, dtype=torch.int8), out=out)[-1] == 4096


def test_dtype_and_segments():
    tensor = torch.tensor([1, 2, 3, 4])
    expected = torch.tensor([1, 3, 3, 7], dtype=torch.float32)
    for marks in (
        {"by_offsets": [0, 2, 4]},
        {"by_flags": torch.tensor([True, False, True, False])},
        {"by_keys": np.array([0, 0, 2**63, 2**63], np.ulonglong)},
        {"by_keys": [1.0, 1.0, 1 + 2**-40, 1 + 2**-40]},
    ):
        assert_same(upsweep.cumsum(tensor, dtype=torch.float32, **marks), expected)


def test_tensors_whose_memory_is_not_their_values():
    negated = torch.tensor([1j, 2j]).conj().imag
    assert upsweep.cumsum(negated).tolist() == [-1, -3]
    assert upsweep.cumsum(torch.ones(2), out=negated).tolist() == [1, 2]
    unaligned = torch.frombuffer(bytearray(9), dtype=torch.int32, offset=1)
    assert upsweep.cumsum(unaligned, out=unaligned, initial=3).tolist() == [3, 3]


def test_autograd_notices_a_write():
    weight, saved = torch.ones(3, requires_grad=True), torch.ones(3)
    loss = (weight * saved).sum()
    upsweep.cumsum(saved, out=saved)
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        loss.backward()
    with torch.inference_mode():
        assert upsweep.sum(torch.ones(3)) == 3


@pytest.mark.filterwarnings("ignore:.*deprecated")
def test_gradients_and_traces_are_never_dropped():
    ones, weights = torch.ones(3), torch.ones(3, requires_grad=True)
    for a in (ones, np.ones(3)):
        with pytest.raises(TypeError, match="gradients"):
            upsweep.cumsum(a, initial=weights[0])
        with pytest.raises(TypeError, match="gradients"):
            upsweep.cummax(a, by_keys=weights)
    forward = torch.autograd.forward_ad
    with forward.dual_level(), pytest.raises(TypeError, match="gradients"):
        upsweep.cummax(forward.make_dual(ones, ones))
    with pytest.raises(TypeError, match="traced"):
        torch.jit.trace(lambda t: upsweep.cummax(t), ones)


@pytest.mark.filterwarnings("ignore:.*prototype")
def test_refusals():
    ones = torch.ones(3)
    for a, out, words in [
        (torch.ones(3, requires_grad=True), torch.ones(3), "gradients"),
        (ones, torch.ones(3, requires_grad=True), "gradients"),
        (ones.to(torch.float8_e5m2), None, "float8_e5m2 is not supported"),
        (ones.to_sparse(), None, "sparse"),
        (ones.to("meta"), ones, "not on meta"),
        (torch.masked.masked_tensor(ones, ones > 0), None, "masked"),
        (ones, np.ones(3), "must be a PyTorch tensor"),
        (np.ones(3), ones, "must be a NumPy array"),
    ]:
        with pytest.raises(TypeError, match=words):
            upsweep.cumsum(a, out=out)


def test_a_compiled_function_may_call_it():
    def doubled_sums(x):
        return upsweep.cummax(upsweep.cumsum(x + x, 0)) * 1

    compiled = torch.compile(doubled_sums, backend="aot_eager")
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # of the break in the graph
        for length in (3, 4):
            assert compiled(torch.ones(length)).tolist() == [2, 4, 6, 8][:length]


@pytest.mark.parametrize("backend", [None, "serial"])
def test_gaps_masks_and_complex_numbers(backend):
    x = torch.tensor([[1, torch.nan, 2], [4, 8, torch.nan]], dtype=torch.bfloat16)
    assert upsweep.nansum(x, (0, 1), where=x[0] != 2, backend=backend) == 13
    assert upsweep.nanargmax(x, 1, backend=backend).tolist() == [2, 1]
    assert upsweep.fill_forward(x, 1, backend=backend).tolist() == [[1, 1, 2], [4, 8, 8]]
    days = np.array([1, 1, 2], "M8[D]")
    assert upsweep.cumsum(torch.ones(3), by_keys=days, backend=backend).tolist() == [1, 2, 1]
    assert upsweep.nansum(iter(x), backend=backend) == 15
    with pytest.raises(TypeError, match="table"):
        upsweep.sum(iter([x]), 0)
    z = torch.tensor([1j, 2j]).conj()
    assert upsweep.cumsum(z, backend=backend).tolist() == [-1j, -3j]
    with pytest.raises(TypeError, match="gradients"):
        upsweep.cumsum(z.requires_grad_(), backend=backend)
