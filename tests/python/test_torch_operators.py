"""cumsum, cumprod and recurrence as PyTorch's operators."""

import subprocess
import sys
from functools import partial
from pathlib import Path

import numpy as np
import pytest

import upsweep

torch = pytest.importorskip("torch")

pytestmark = pytest.mark.filterwarnings("ignore:.*deprecated")

LINES = [
    {},
    {"reverse": True, "initial": -0.5},
    {"by_offsets": [0, 2, 2, 5]},
    {"by_flags": torch.tensor([0, 1, 0, 0, 1]), "reverse": True},
    {"by_keys": torch.tensor([4, 4, 4, 1, 1]), "initial": 2},
]
CHECKS = {"check_forward_ad": True, "check_batched_grad": True}


def drawn(*shape, seed=0, dtype=torch.float64):
    generator = torch.Generator().manual_seed(seed)
    return torch.randn(shape, generator=generator, dtype=dtype).requires_grad_()


def assert_equal(actual, expected):
    torch.testing.assert_close(actual, expected, rtol=0, atol=0)


def check_derivatives(function, *inputs):
    assert torch.autograd.gradcheck(function, inputs, **CHECKS)
    assert torch.autograd.gradgradcheck(function, inputs, check_fwd_over_rev=True, fast_mode=True)


def every_call(a, b):
    y = upsweep.recurrence(a, upsweep.cumsum(b, dim=-1, exclusive=True), initial=1)
    y = upsweep.recurrence(0.5, y, 0, reverse=True)
    return y * upsweep.cumprod(b, 0) + upsweep.cumsum(y, 0, by_offsets=[0, 1, b.shape[0]])


@pytest.mark.parametrize("lines", LINES)
@pytest.mark.parametrize("exclusive", [False, True])
@pytest.mark.parametrize("scan", [upsweep.cumsum, upsweep.cumprod])
def test_derivatives_of_scans_even_at_zeros(scan, exclusive, lines):
    x = drawn(5, 3)
    with torch.no_grad():
        x[1, 0] = x[1, 1] = x[3, 1] = 0
    check_derivatives(lambda t: scan(t, dim=0, exclusive=exclusive, **lines), x)


@pytest.mark.parametrize("lines", LINES)
@pytest.mark.parametrize("shape", [(2, 5, 2), (5, 1), (2, 1, 2), (2,), ()])
def test_derivatives_of_the_recurrence(shape, lines):
    inputs = drawn(*shape), drawn(2, 5, 2, seed=1)
    check_derivatives(lambda a, b: upsweep.recurrence(a, b, dim=1, **lines), *inputs)


@pytest.mark.parametrize("shape", [(), (0,), (1,), (3, 0), (2, 70)])
def test_gradients_are_pytorchs(shape):
    x = drawn(*shape)
    for name in ("cumsum", "cumprod"):
        ours = torch.autograd.grad(getattr(upsweep, name)(x).sum(), x)
        torch.testing.assert_close(
            ours, torch.autograd.grad(getattr(x.flatten(), name)(0).sum(), x)
        )


@pytest.mark.parametrize(
    "factors",
    [[0, 0] + [3] * 100, [1, 0] + [3] * 100, [2, 0, 5, 0] + [3] * 100, [1e-30, 1e-5, 1e20, 1e20]],
)
def test_products_that_would_overflow_but_for_a_small_factor(factors):
    x = torch.tensor(factors, dtype=torch.float32, requires_grad=True)
    wide = x.double().cumprod(0)
    for exclusive, expected in [(False, wide.sum()), (True, wide[:-1].sum())]:
        found = torch.autograd.grad(upsweep.cumprod(x, exclusive=exclusive).sum(), x)
        torch.testing.assert_close(found, torch.autograd.grad(expected, x, retain_graph=True))


def test_second_derivatives_by_every_route():
    a, b = drawn(3).detach(), drawn(4, 3, seed=1).detach()
    forward, backward = torch.func.jacfwd, torch.func.jacrev

    def loss(x):
        return every_call(a * x[0], x).sum()

    expected = backward(backward(loss))(b)
    for outer, inner in [(forward, forward), (forward, backward), (backward, forward)]:
        torch.testing.assert_close(outer(inner(loss))(b), expected)


def test_what_has_no_derivative_takes_no_part():
    x = torch.tensor([1, torch.inf, 1])
    for gains, expected in [(0.5, [1, 1.5, 1.75]), (torch.tensor([True, False, True]), [1, 1, 2])]:
        _, found = torch.func.jvp(partial(upsweep.recurrence, gains), (x,), (torch.ones(3),))
        assert found.tolist() == expected
    b = drawn(2)
    upsweep.recurrence(0.5, b).add_(1).sum().backward()
    assert b.grad.tolist() == [1.5, 1]


def test_a_summed_gradient_outgrows_16_bits():
    a = torch.tensor(0.999, requires_grad=True)
    found = [
        torch.autograd.grad(
            upsweep.recurrence(a, torch.ones(4096, dtype=dtype)).sum(dtype=a.dtype), a
        )
        for dtype in (torch.float16, torch.float32)
    ]
    torch.testing.assert_close(*found, rtol=1e-3, atol=0)


def test_refusals():
    ones, forward = torch.ones(3), torch.autograd.forward_ad
    with pytest.raises(ValueError, match="another argument on meta"):
        upsweep.recurrence(ones.to("meta"), ones)
    with torch.device("meta"):
        assert upsweep.recurrence(1, ones).tolist() == [1, 2, 3]
    with pytest.raises(TypeError, match="b must be one too"):
        upsweep.recurrence(ones, ones.numpy())
    with forward.dual_level(), pytest.raises(TypeError, match="gradients"):
        upsweep.recurrence(1, ones, initial=forward.make_dual(ones, ones)[0])


@pytest.mark.filterwarnings("ignore")  # of the break in the graph
def test_a_compiled_call_may_be_given_numpys_numbers():
    compiled = torch.compile(
        lambda t: upsweep.cumsum(t, np.int64(0), initial=np.float32(2)), backend="aot_eager"
    )
    assert compiled(torch.ones(2)).tolist() == [3, 4]


def test_gradients_have_the_types_of_the_inputs():
    a, b = drawn(dtype=torch.float32), drawn(4, dtype=torch.bfloat16)
    y = upsweep.cumsum(upsweep.recurrence(a, b), dtype=torch.float64)
    assert upsweep.recurrence(a, b).dtype == torch.bfloat16
    assert [each.dtype for each in torch.autograd.grad(y.sum(), (a, b))] == [a.dtype, b.dtype]


@pytest.mark.parametrize("is_exported", [False, True])
def test_derivatives_through_torch_ops(is_exported):
    class Layer(torch.nn.Module):
        def forward(self, x):
            return upsweep.cumsum(x, 0)

    x, ones = torch.tensor([1.0, 2, 3]), torch.ones(3)
    Layer()(x)  # which registers the operators
    call = torch.export.export(Layer(), (x,)).module() if is_exported else torch.ops.upsweep.cumsum
    assert torch.func.jvp(call, (x,), (ones,))[1].tolist() == [1, 2, 3]
    assert torch.func.grad(lambda x: call(x).sum())(x).tolist() == [3, 2, 1]
    assert torch.vmap(call)(x.expand(2, 3)).tolist() == [[1, 3, 6]] * 2
    forward_ad = torch.autograd.forward_ad
    with forward_ad.dual_level():
        dual = call(forward_ad.make_dual(x, ones))
        assert forward_ad.unpack_dual(dual).tangent.tolist() == [1, 2, 3]


def test_opcheck():
    upsweep.cumsum(torch.ones(1))
    x, flags = drawn(3, 5).detach().T.requires_grad_(), torch.tensor([0, 0, 1, 0, 0])
    ops = torch.ops.upsweep
    for op, arguments in [
        (ops.cumsum, (x, 1)),
        (ops.cumsum, (torch.ones(4, dtype=torch.int8), 0)),
        (ops.cumprod, (x, 0, True, 2.0, flags, "by_flags")),
        (ops.recurrence, (drawn(5, 3), x)),
        (ops.recurrence, (drawn(3), x, 0, True, 2.0)),
    ]:
        torch.library.opcheck(op, arguments)


def test_vmap():
    a, b = drawn(6, 3, dtype=torch.float32), drawn(4, 6, 3, seed=1, dtype=torch.float32)
    for axes, gains in [((1, 0), drawn(3, 4)), ((None, 0), a), ((0, 0), drawn(4))]:
        each = [gains if axes[0] is None else gains.select(axes[0], k) for k in range(4)]
        expected = torch.stack([every_call(each[k], b[k]) for k in range(4)])
        assert_equal(torch.vmap(every_call, axes)(gains, b), expected)
    keys = torch.tensor([[0, 0, 1], [0, 1, 1]])
    by_row = torch.vmap(lambda row: upsweep.cumsum(torch.ones(3), by_keys=row))(keys)
    assert by_row.tolist() == [[1, 2, 1], [1, 1, 2]]


def test_gradients_of_each_sample():
    a, b = drawn(3), drawn(4, 6, 3, seed=1)
    found = torch.vmap(torch.func.grad(lambda *x: every_call(*x).sum()), (None, 0))(a, b)
    for k in range(4):
        torch.testing.assert_close(found[k], torch.autograd.grad(every_call(a, b[k]).sum(), a)[0])


@pytest.mark.parametrize("dynamic", [False, True])
def test_one_graph_with_the_same_bits(dynamic):
    torch.compiler.reset()
    compiled = torch.compile(every_call, fullgraph=True, dynamic=dynamic, backend="aot_eager")
    for length in (5, 40):
        inputs = drawn(length), drawn(3, length, seed=1)
        results = [function(*inputs) for function in (compiled, every_call)]
        assert_equal(*results)
        assert_equal(*(torch.autograd.grad(each.sum(), inputs) for each in results))


def test_transforms_inside_a_compiled_function():
    a, b = drawn(3).detach(), drawn(4, 3, seed=1).detach()
    for transformed in (
        lambda a, b: torch.func.jvp(every_call, (a, b), (a + 1, b + 1))[1],
        torch.func.grad(lambda a, b: every_call(a, b).sum()),
        lambda a, b: torch.vmap(upsweep.recurrence)(a.expand(4, 3), b),
    ):
        torch.compiler.reset()
        compiled = torch.compile(transformed, fullgraph=True, backend="aot_eager")
        torch.testing.assert_close(compiled(a, b), transformed(a, b))


def test_the_first_call_may_be_compiled():
    program = """
import sys, upsweep
assert "torch" not in sys.modules
import torch
x = torch.ones(3, requires_grad=True)
layer = torch.compile(lambda t: upsweep.recurrence(t * 2, upsweep.cumsum(t, dim=0)), fullgraph=True)
layer(x).sum().backward()
assert x.grad.tolist() == [11, 10, 9], x.grad
"""
    subprocess.run([sys.executable, "-c", program], check=True)


def test_gradients_repeat_to_the_bit_on_any_threads():
    a, b = drawn(40, dtype=torch.float32), drawn(4, 3000, 40, dtype=torch.float32)
    found = []
    torch.use_deterministic_algorithms(True)
    try:
        for place in ({"threads": 1}, {"threads": 2}, {"backend": "serial"}):
            y = upsweep.recurrence(a.tanh(), upsweep.cumsum(b, 1, **place), 1, **place)
            found.append(torch.autograd.grad(y, (a, b), b.detach()))
    finally:
        torch.use_deterministic_algorithms(False)
    assert_equal(found[0], found[1])
    assert_equal(found[0], found[2])


def test_the_backward_pass_holds_nothing_but_the_gradients():
    a, b = drawn(4, 500, 100), drawn(4, 500, 100, seed=1)
    outer = torch.ones_like(b)
    activities = [torch.profiler.ProfilerActivity.CPU]
    with torch.profiler.profile(
        activities=activities, profile_memory=True, acc_events=True
    ) as seen:
        kept = torch.autograd.grad(upsweep.recurrence(a, b, 1), (a, b), outer)
    changes = [each for each in seen.profiler.kineto_results.events() if each.name() == "[memory]"]
    changes.sort(key=lambda each: each.start_ns())
    most = torch.tensor([each.nbytes() for each in changes]).cumsum(0).max()
    assert most // kept[0].nbytes == 3  # the result and two gradients


def test_the_example_learns_the_same_weights_on_one_thread_and_on_two():
    example = Path(__file__).parents[2] / "examples" / "gated_layer.py"
    printed = subprocess.run([sys.executable, example], check=True, capture_output=True, text=True)
    assert "the same weights" in printed.stdout


def test_a_gain_has_its_gradient_where_that_of_the_terms_overflows():
    a = torch.tensor(1.5, requires_grad=True)
    upsweep.recurrence(a, torch.tensor([0.0] * 300 + [1, 0, 0])).sum().backward()
    assert a.grad == 4  # of 1 + a + a * a


def test_the_array_api_has_gradients():
    x = torch.tensor([2.0, 3.0], requires_grad=True)
    products = upsweep.cumulative_prod(x, include_initial=True)
    products.sum().backward()
    assert (products.tolist(), x.grad.tolist()) == ([1, 2, 6], [4, 2])
