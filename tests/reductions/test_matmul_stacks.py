"""Stacks of small products, which take a lane each."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as st_numpy

import samebits as sb
import strategies
from conformance.formats import FLOAT32, FLOAT64, FORMATS
from products import expected_product
from samebits import _cpu
from support import LAYOUTS, assert_bits, each_isa

both_methods = pytest.mark.parametrize("method", ["exact", "fixed"])


def check_stack(a, b, method, source, target, count=19, layout="c"):
    """The stack repeats the matrices in no order, so that any may lie in any lane."""
    a, b = source.near(a), source.near(b)
    expected = np.array(
        [expected_product(*pair, method, source, target) for pair in zip(a, b, strict=True)]
    )
    chosen = np.random.default_rng(0).integers(0, len(a), count)
    a, b = (LAYOUTS[layout](source.array(factor[chosen])) for factor in (a, b))
    for _ in each_isa():
        out = LAYOUTS[layout](np.zeros(expected[chosen].shape, target.dtype))
        sb.matmul(a, b, out=out, method=method)
        assert_bits(out.astype(target.dtype), expected[chosen], target)


@both_methods
@settings(max_examples=40)
@given(data=st.data())
def test_any_values(format, method, data):
    rows, terms, columns = (data.draw(st.integers(1, 3)) for _ in range(3))
    a, b = (
        data.draw(st_numpy.arrays(float, shape, elements=strategies.values(format)))
        for shape in ((3, rows, terms), (3, terms, columns))
    )
    check_stack(a, b, method, format, data.draw(st.sampled_from([format, *FORMATS])))


@both_methods
@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("shape", [(3, 3, 3), (1, 127, 1), (9, 8, 10), (2, 1, 5)], ids=str)
def test_shapes_and_layouts(shape, layout, method):
    rng, (rows, terms, columns) = np.random.default_rng(0), shape
    a, b = rng.normal(size=(3, rows, terms)), rng.normal(size=(3, terms, columns))
    check_stack(a, b, method, FLOAT64, FLOAT64, 301, layout)


@pytest.mark.parametrize("wide", [FLOAT64, FLOAT32], ids=str)
def test_products_that_cancel_or_tie(wide):
    rng = np.random.default_rng(0)
    q = np.linalg.qr(rng.normal(size=(20, 3, 3))).Q
    check_stack(q, q.mT, "exact", wide, wide, 99)
    check_stack(q, rng.integers(-1, 2, q.shape), "exact", wide, wide, 99)


@both_methods
def test_a_stack_has_the_bits_of_its_matrices(method):
    """With broadcasting, integers, complex numbers and two threads."""
    rng = np.random.default_rng(0)
    z = rng.normal(size=(2, 7, 3, 6)).view(complex)
    for a, b in ((z, z[0].mT), (z.real, z[1, 0]), (rng.integers(-9, 9, (7, 2, 3)), z.imag)):
        pairs = np.broadcast_to(a, (2, 7, *a.shape[-2:])), np.broadcast_to(b, z.shape)
        singly = [sb.matmul(*(x[i] for x in pairs), method=method) for i in np.ndindex(2, 7)]
        with _cpu.configured(_cpu.current_isa(), 2):
            many = sb.matmul(np.broadcast_to(a, (2000, 2, *pairs[0].shape[1:])), b, method=method)
        assert many.tobytes() == np.array(singly).tobytes() * 2000
