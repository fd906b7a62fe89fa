"""Sums down long columns, whose close sums start again whenever the sizes leave their range."""

import numpy as np
import pytest

import samebits as sb
from conformance.formats import FLOAT32, FLOAT64
from conformance.oracle import reductions
from support import assert_bits, each_isa

COLUMNS = 16
BATCH, CLOSE_TERMS = 8, 64

pytestmark = pytest.mark.parametrize(
    ("format", "dtype"), [(FLOAT64, np.float64), (FLOAT32, np.float32)], ids=["float64", "float32"]
)


def check(x, format):
    expected = [reductions.exact_sum(column, format) for column in x.T.tolist()]
    gaps = np.arange(2 * len(x))[:, None] % 3 == 1
    spaced = np.full((2 * len(x), COLUMNS), -0.0, x.dtype)
    spaced[np.flatnonzero(~gaps)[: len(x)]] = x
    for _ in each_isa():
        assert_bits(sb.sum(x, axis=0), expected, format)
        masked = np.where(gaps, np.nan, spaced)
        assert_bits(sb.sum(masked, axis=0, where=~gaps), expected, format)


@pytest.mark.parametrize("length", [CLOSE_TERMS, 16 * CLOSE_TERMS])
@pytest.mark.parametrize("sign", [1, -1])
def test_a_small_term_keeps_its_last_bit_when_all_losses_fall_one_way(format, dtype, sign, length):
    """The first batch sets a cap of 4, so the offset is −1024. Then the large terms all cancel."""
    almost_half_a_place = 2.0**-44 - 2.0**-51 if sign > 0 else 2.0**-43 - 2.0**-51
    large = np.full((length, COLUMNS), sign * (3.5 + almost_half_a_place), dtype)
    large[:BATCH] = sign
    large[-1] = 0
    x = np.concatenate([large, -large])
    for exponent in range(-56, -15):
        x[length - 1] = np.ldexp(1 + np.finfo(dtype).eps, exponent)
        for _ in each_isa():
            assert_bits(sb.sum(x, axis=0), x[length - 1].tolist(), format)


@pytest.mark.parametrize("bits_a_row", [-0.6, -0.05, 0, 0.05, 0.6])
@pytest.mark.parametrize("density", [1, 0.05])
def test_sizes_that_drift_and_then_cancel(format, dtype, bits_a_row, density):
    rng = np.random.default_rng(0)
    sizes = np.exp2(bits_a_row * np.arange(-75, 75))[:, None]
    half = (rng.normal(size=(150, COLUMNS)) * sizes).astype(dtype)
    half[rng.random(half.shape) > density] = 0
    check(half, format)
    check(np.concatenate([half, -half[rng.permutation(150)][1:]]), format)


@pytest.mark.parametrize("row", [0, 7, 8, 63, 64, 130])
def test_one_unusual_term(format, dtype, row):
    limits = np.finfo(dtype)
    unusual = [np.nan, np.inf, -np.inf, limits.max, limits.max / 2**12, limits.smallest_subnormal]
    for usual in (np.random.default_rng(0).normal(size=(131, COLUMNS)), -0.0):
        for term in (*unusual, 0.0, 1e9):
            x = np.full((131, COLUMNS), usual, dtype)
            x[row, 1::5] = term
            check(x, format)


def test_terms_near_the_ends_of_the_range(format, dtype):
    limits, rng = np.finfo(dtype), np.random.default_rng(0)
    for exponent in (
        *range(limits.maxexp - 28, limits.maxexp, 3),
        limits.minexp - 9,
        limits.minexp,
    ):
        x = np.ldexp(rng.uniform(-0.2, 1, (150, COLUMNS)), exponent).astype(dtype)
        x[:BATCH] = 1  # so that the look at the first terms finds no need to scale
        check(x, format)
