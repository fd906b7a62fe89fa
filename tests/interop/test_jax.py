"""JAX's arrays on the CPU. JAX starts threads, which would disturb the tests that fork."""

import importlib.util

import pytest

from support import run_python

PROGRAM = """
import jax, jax.numpy as jnp, numpy as np, pytest, samebits as sb

for dtype in (jnp.float32, jnp.bfloat16, jnp.complex64, jnp.int32):
    x = jnp.arange(6).reshape(2, 3).astype(dtype)
    for function in (sb.exp, sb.cumsum, sb.fft.fft, lambda x: sb.vecdot(x, [x[0], x[1]])):
        result = function(x)
        assert type(result) is np.ndarray
        assert sb.fingerprint(result) == sb.fingerprint(function(np.asarray(x)))

x = jnp.array([1e8, 1, -1e8])
assert sb.sum(x) == 1 and sb.sum(x, where=x > 0, dtype="float64") == 1e8 + 1
assert sb.bincount(jnp.array([0, 0, 0]), x).tolist() == [1]
with pytest.raises(TypeError, match="out must be an array"):
    sb.exp(x, out=x)
for transform in (jax.jit, jax.grad, jax.vmap):
    with pytest.raises(TypeError, match="x is being traced by JAX"):
        transform(sb.sum)(x)
total = jax.ShapeDtypeStruct((), x.dtype)
assert jax.jit(lambda x: jax.pure_callback(sb.sum, total, x))(x) == 1
"""


@pytest.mark.slow
@pytest.mark.skipif(not importlib.util.find_spec("jax"), reason="JAX is not installed")
def test_a_concrete_array_is_an_ordinary_argument_and_a_traced_one_is_refused():
    run_python(PROGRAM, JAX_PLATFORMS="cpu")
