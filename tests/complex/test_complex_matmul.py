"""Matrix products of complex numbers, against exact arithmetic."""

import itertools
import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import samebits as sb
from complex_lines import (
    COMPLEX,
    METHODS,
    PARTS,
    SPECIAL,
    assert_parts,
    expected_along,
    hard_lines,
    noise,
    product_cases,
    special_rows,
)
from conformance.formats import BFLOAT16, FLOAT16, FLOAT32, FLOAT64
from conformance.oracle import complex_reductions as oracle
from support import LAYOUTS, each_isa

REAL_DTYPES = [
    (np.float64, FLOAT64),
    (np.int16, FLOAT64),
    (np.bool_, FLOAT64),
    *((format.dtype, FLOAT32) for format in (FLOAT32, FLOAT16, BFLOAT16)),
]


def mixed_factors(dtype, m, k, n):
    """A real factor on the left, and on the right. The complex one has an infinite part."""
    a, b = noise((m, k), FLOAT32, spread=2), noise((k, n), FLOAT32, seed=1, spread=2)
    real_a, real_b = a.real.astype(dtype), b.real.astype(dtype)
    a.imag[0, 0] = b.real[0, 0] = math.inf
    return (real_a, b), (a, real_b)


@METHODS
@pytest.mark.parametrize(("dtype", "part"), REAL_DTYPES)
def test_a_real_factor_has_zero_imaginary_parts(method, dtype, part):
    name = "fixed-vecdot" if method == "fixed" else "vecdot"
    for a, b in mixed_factors(dtype, 9, 131, 9):
        wide = [a.astype(complex), b.astype(complex)]
        expected = oracle.product(*wide, method == "fixed", part, part)
        for layout in (np.copy, np.asfortranarray):
            assert_parts(sb.matmul(layout(a), layout(b), method=method), expected, part)
        assert_parts(sb.matmul(a[1], b, method=method), expected[9:18], part)
        assert_parts(sb.matmul(a, b[:, 1], method=method), expected[1::9], part)
        expected = expected_along(name, [wide[0], wide[1].T], 1, part)
        assert_parts(sb.vecdot(a, b.T, method=method), expected, part)


@METHODS
@PARTS
def test_products(method, part):
    for a, b, expected in product_cases(method, part):
        for _ in each_isa():
            assert_parts(sb.matmul(a, b, method=method), expected, part)
        for layout in LAYOUTS.values():
            assert_parts(sb.dot(layout(a), b, method=method), expected, part)
            out = layout(np.ones((len(a), b.shape[1]), a.dtype))
            sb.matmul(a, layout(b), out, method=method)
            assert_parts(out.astype(a.dtype), expected, part)


@METHODS
@settings(max_examples=30)
@given(
    hard_lines(), st.sampled_from(list(COMPLEX)), st.sampled_from([(1, 1), (9, 1), (1, 17), (9, 9)])
)
def test_hard_products(method, lines, to, shape):
    part, z, w = lines
    expected = oracle.product(z, w.T, method == "fixed", part, to) * math.prod(shape)
    a, b = z.repeat(shape[0], axis=0), w.T.repeat(shape[1], axis=1)
    for _ in each_isa():
        assert_parts(sb.matmul(a, b, dtype=COMPLEX[to], method=method), expected, to)


@METHODS
def test_products_of_special_values(method):
    numbers = special_rows(FLOAT64)[: len(SPECIAL) ** 2, 1:]
    expected = oracle.product(numbers, numbers.T, method == "fixed", FLOAT64, FLOAT64)
    for _ in each_isa():
        assert_parts(sb.matmul(numbers, numbers.T, method=method), expected, FLOAT64)


@METHODS
def test_stacks_of_matrices(method):
    a, b = noise((2, 1, 3, 5), FLOAT64), noise((3, 5, 4), FLOAT64, seed=1)
    pairs = itertools.product(a[:, 0], b)
    expected = [
        z for x, y in pairs for z in oracle.product(x, y, method == "fixed", FLOAT64, FLOAT64)
    ]
    assert_parts(sb.matmul(a, b, method=method), expected, FLOAT64)
    assert_parts(sb.dot(a[:, 0], b, method=method).swapaxes(1, 2), expected, FLOAT64)
