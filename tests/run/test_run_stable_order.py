"""Long argsorts under `samebits run`, which pack each item's leading bits with its index."""

import numpy as np
import pytest

from samebits._program.numpy_layer.stable_order import is_quicker_packed, stable_order

RNG, COUNT = np.random.default_rng(0), 6000
SPECIAL = [0.0, -0.0, np.inf, -np.inf, np.nan, -np.nan, 5e-324, -5e-324, 1e-45, 1.0, -1.0]
KINDS = {
    "noise": RNG.normal(size=COUNT),
    "special": RNG.choice(SPECIAL, COUNT),
    "special float32": RNG.choice(SPECIAL, COUNT).astype(np.float32),
    "last bits": np.r_[-1.0, 1 + RNG.integers(0, 50, COUNT - 1) * 2.0**-52],
    "any bits": RNG.integers(0, 2**64, COUNT, np.uint64).view(float),
    "ends of int64": RNG.choice([-(2**63), 1 - 2**63, -1, 0, 2**63 - 2, 2**63 - 1], COUNT),
    "uint64": RNG.integers(0, 9, COUNT, np.uint64) * np.uint64(2**61 + 1),
    "int32": RNG.integers(-5, 5, COUNT, np.int32),
    "constant": np.ones(COUNT),
}


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(("shape", "axis"), [((-1,), 0), ((2, 40, -1), -1), ((2, 40, -1), 1)])
def test_it_is_the_order_of_a_stable_sort(kind, shape, axis):
    x = KINDS[kind].reshape(shape)[::-1]
    assert is_quicker_packed(x, axis)
    order = stable_order(x, axis, lambda a: a.argsort(stable=True))
    expected = x.argsort(axis, stable=True)
    np.testing.assert_array_equal(order, expected, strict=True)
    assert order.strides == expected.strides


def test_under_run(run):
    result = run("""
        import numpy as np
        k = np.arange(9000) * 7 % 5 * 0.1
        print(np.argpartition(k, 9).tolist() == sorted(range(9000), key=lambda n: n * 7 % 5))
    """)
    assert result.stdout == "True\n", result.stderr
