"""Against JAX on the CPU, where it is installed."""

import numpy as np
import pytest

import upsweep
from specimens import REDUCTIONS, SCANS, SEARCHES, exact_values

jax = pytest.importorskip("jax")
jnp = jax.numpy


@pytest.mark.parametrize("wide", [False, True])
@pytest.mark.parametrize("dtype", ["bool", "int8", "uint32", "float16", "float32"])
def test_results_are_numpys_in_the_types_that_jax_allows(dtype, wide):
    array = exact_values(0, (2, 3, 40), dtype)
    calls = [(name, {"axis": k}) for name in SCANS + REDUCTIONS + SEARCHES for k in (None, 1)]
    with jax.enable_x64(wide):
        for name, options in [*calls, ("sum", {"axis": (0, 2), "keepdims": True})]:
            actual = getattr(upsweep, name)(jnp.asarray(array), **options)
            expected = jnp.asarray(getattr(upsweep, name)(array, **options))
            assert isinstance(actual, jax.Array)
            np.testing.assert_array_equal(actual, expected, strict=True)


def test_bfloat16_segments_and_empty_arrays():
    total = upsweep.sum(jnp.ones(4096, jnp.bfloat16))
    assert (total, total.dtype) == (4096, jnp.bfloat16)
    assert upsweep.cumsum(jnp.arange(4), by_offsets=[0, 2, 4]).tolist() == [0, 1, 2, 5]
    assert upsweep.cumsum(jnp.ones(0)).shape == (0,)
    assert upsweep.offsets(jnp.ones(0, int)).tolist() == [0]


def test_keys_from_the_host_keep_their_64_bits():
    for keys in (np.array([0, 0, 2**32, 2**32], ">i8"), [1, 1, 1 + 2**-40, 1 + 2**-40]):
        assert upsweep.cumsum(jnp.arange(1, 5), by_keys=keys).tolist() == [1, 3, 3, 7]


def test_results_share_no_memory():
    results = [upsweep.sum(jnp.full(1, k)) for k in range(5)]
    assert [int(each) for each in results] == list(range(5))
    assert jnp.empty(1, int)[0] == jnp.zeros(1, int)[0] == 0


def test_refusals():
    ones = jnp.ones(3)
    for transform in (jax.jit, jax.grad, jax.vmap):
        with pytest.raises(TypeError, match="gradients"):
            transform(upsweep.sum)(ones)
    with pytest.raises(TypeError, match="traced"):
        jax.jit(lambda: upsweep.sum(ones))()
    with pytest.raises(TypeError, match="masked"):
        upsweep.cumsum(ones, by_keys=np.ma.zeros(3))
    with pytest.raises(TypeError, match="key"):
        upsweep.sum(jax.random.key(0))
    with pytest.raises(TypeError, match="out is not supported"):
        upsweep.cumsum(ones, out=ones)


def test_gaps_masks_and_complex_numbers():
    x = jax.numpy.array([1, np.nan, 2])
    assert upsweep.nansum(x, where=x != 2) == 1
    assert upsweep.fill_forward(x).tolist() == [1, 1, 2]
    assert upsweep.cumulative_sum(x[::2] * 1j, include_initial=True).tolist() == [0, 1j, 3j]
