"""Exact products of huge, tiny, infinite and widely spread items."""

import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from conformance.formats import FLOAT32, FLOAT64, FORMATS
from products import check

TILES = (5, 6)  # copies that fill some


@pytest.mark.parametrize("terms", [3, 260])
@pytest.mark.parametrize(
    ("left", "right"),
    [(-500, -500), (-511, -513), (-530, -535), (-1060, 0), (-1070, 1000), (510, 511), (1020, -990)],
)
def test_lines_near_the_ends_of_the_range(left, right, terms):
    rng = np.random.default_rng(terms)
    a = np.ldexp(rng.normal(size=(4, terms)), left - rng.integers(0, 9, (4, 1)))
    b = np.ldexp(rng.normal(size=(terms, 3)), right - rng.integers(0, 9, 3))
    check(a, b, "exact", FLOAT64, copies=TILES)


@settings(max_examples=150)
@given(seed=st.integers(0, 2**32), target=st.sampled_from([FLOAT64] * 3 + list(FORMATS)))
def test_ties_and_hairs_where_results_underflow_or_overflow(seed, target):
    rng = np.random.default_rng(seed)
    top = rng.choice([target.lowest_exponent, target.min_exponent, target.max_exponent, 0])
    left = rng.integers(max(top - 1000, -1000), min(top + 900, 1000))
    gaps = np.array([-1, 0, 1, 2, target.precision - 1, target.precision, 70])
    a = np.ldexp(rng.integers(-3, 4, (4, 4)), left - rng.choice(gaps, (4, 4)))
    b = np.ldexp(rng.integers(-1, 2, (4, 3)), top - left)
    check(a, b, "exact", FLOAT64, target, copies=TILES)


def test_a_line_that_cannot_be_scaled_down():
    a = np.array([[1e308, 5e-324, -1e308], [1e308, 3e-300, -1e308], [1e300, 1.0, 1e300]])
    b = np.array([[1, 1e-300, 1e300], [3, 1e300, 1e-300], [1, 1e-300, 1e300]])
    check(a, b, "exact", FLOAT64, copies=TILES)


def test_only_a_later_block_needs_scaling():
    rng = np.random.default_rng(0)
    a, b = rng.normal(size=(3, 600)), rng.normal(size=(600, 3))
    a[1, 300:] *= 1e200
    b[550, 2] = 1e-320
    check(a, b, "exact", FLOAT64, copies=TILES)


@pytest.mark.parametrize(
    ("format", "sharpness"), [(FLOAT64, 300), (FLOAT64, 1600), (FLOAT32, 220)], ids=str
)
def test_gaussian_kernels(format, sharpness):
    terms, lines = np.linspace(0, 1, 270), np.array([0, 0.01, 0.5, 0.93, 0.955, 0.96, 0.97, 1])
    kernel = np.exp(-sharpness * np.subtract.outer(lines, terms) ** 2)
    check(kernel, kernel.T * np.cos(terms)[:, None], "exact", format, copies=(2, 2))


@settings(max_examples=60)
@given(seed=st.integers(0, 2**32), format=st.sampled_from(FORMATS))
def test_infinities_beside_zeros_and_sums_that_overflow(seed, format):
    rng = np.random.default_rng(seed)
    terms = rng.choice([2, 63, 65, 300])
    a, b = rng.normal(size=(2, 4, terms))
    places = rng.integers(0, terms, 3)
    rare = [math.inf, -math.inf, 0.0, -0.0, math.nan, format.largest, 1, -1]
    for factor in (a, b):
        factor[:, places] = rng.choice(rare, (4, 3), p=[0.1, 0.1, 0.04, 0.04, 0.02, 0.2, 0.3, 0.2])
    check(a, b.T, "exact", format, copies=(3, 3))
