"""Exact reductions of float64 terms that the first tier must rescale."""

import math
from functools import partial

import numpy as np
import pytest

import samebits as sb
from conformance.formats import FLOAT64
from conformance.oracle import reductions, statistics
from conformance.reduction_vectors import ORACLES
from support import assert_bits, each_isa

LENGTH = 4500  # two blocks and a part
EXPONENTS = [(1010, 1021), (600, 601), (-520, -500), (-560, -540), (-1000, -990), (-1076, -1040)]
EXPONENTS += [(-1074, 1021), (-1074, -480), (-600, 480)]


def check(x, y):
    terms = x.tolist()
    expected = [
        reductions.exact_sum(terms, FLOAT64),
        reductions.exact_dot(terms, y.tolist(), FLOAT64),
        ORACLES["norm-1"](terms, FLOAT64),
        ORACLES["norm-2"](terms, FLOAT64),
        statistics.std(terms, FLOAT64),
    ]
    for _ in each_isa():
        obtained = [sb.sum(x), sb.dot(x, y), sb.norm(x, 1), sb.norm(x), sb.std(x)]
        assert_bits(obtained, expected, FLOAT64)


def spread(exponents, rng, count=LENGTH):
    return np.ldexp(rng.uniform(-1, 1, count), rng.integers(*exponents, count))


@pytest.mark.parametrize("exponents", EXPONENTS, ids=str)
def test_terms_of_one_range(exponents):
    rng = np.random.default_rng(0)
    x = spread(exponents, rng)
    check(x, spread(exponents, rng))
    check(x, np.ldexp(rng.normal(size=LENGTH), np.clip(-exponents[1], -1000, 1000)))


@pytest.mark.parametrize("exponents", EXPONENTS, ids=str)
def test_what_was_dropped_counts_once_the_rest_cancels(exponents):
    rng = np.random.default_rng(0)
    half, factors = spread(exponents, rng, LENGTH // 2), spread((-9, 0), rng, LENGTH // 2)
    order = rng.permutation(LENGTH + 1)
    check(np.r_[half, -half, 5e-324][order], np.r_[factors, factors, 3][order])


@pytest.mark.parametrize("last", [0, 5e-324, -5e-324])
@pytest.mark.parametrize("exponent", [-1070, -1030, -1000, -960])
def test_a_tie_of_tiny_terms(exponent, last):
    """They add up to an odd multiple of half a last place, which the last term may tip."""
    x = np.zeros(LENGTH)
    x[:4096], x[4100], x[4101] = 2.0**exponent, 2.0 ** (exponent + 12 - 53), last
    check(x, np.ones(LENGTH))
    check(x[::-1].copy(), np.ones(LENGTH))


def test_large_factors_that_meet_only_small_ones():
    x = np.ldexp(np.random.default_rng(0).normal(size=600), [1020, 100] * 300)
    for gap in (0, 700, 790, 880, 930):
        check(x, np.ldexp(x[::-1], [-gap, -100] * 300))


@pytest.mark.parametrize("stray", [0.0, 1.0, 1e308, math.inf, math.nan])
def test_the_range_changes_along_the_array(stray):
    rng = np.random.default_rng(0)
    x = np.concatenate([spread(each, rng, 2100) for each in [(-1074, -990), (0, 1), (-999, -990)]])
    x[300:900], x[1000] = 0, stray
    check(x, x[::-1] * 2.0**-60)
    check(x[:2100], x[:2100][::-1])


def check_rows(x, **options):
    """Each row, whether it lies along the array or down a column."""
    kept = np.broadcast_to(options.get("where", True), x.shape)
    rows = [row[keeps].tolist() for row, keeps in zip(x, kept, strict=True)]
    oracles = {
        sb.sum: reductions.exact_sum,
        sb.mean: statistics.mean,
        sb.var: statistics.var,
        sb.std: statistics.std,
    }
    if not options:
        oracles |= {sb.norm: ORACLES["norm-2"], partial(sb.norm, ord=1): ORACLES["norm-1"]}
    for function, oracle in oracles.items():
        expected = [oracle(row, FLOAT64) for row in rows]
        for _ in each_isa():
            for laid_out in (x, np.asfortranarray(x), np.repeat(x, 2, axis=1)[:, ::2]):
                assert_bits(function(laid_out, axis=1, **options), expected, FLOAT64)


@pytest.mark.parametrize("exponents", [*EXPONENTS, (1022, 1025), (-1030, -1020)], ids=str)
@pytest.mark.parametrize("shape", [(300, 1), (131, 3), (19, 43), (9, 512)], ids=str)
def test_many_rows_of_one_range(exponents, shape):
    rng = np.random.default_rng(0)
    x = spread(exponents, rng, math.prod(shape)).reshape(shape)
    check_rows(x)
    check_rows(x, where=rng.random(shape) < 0.7)


@pytest.mark.parametrize("first", [1e-310, 1e300, 1.0])
@pytest.mark.parametrize("length", [8, 24, 512])
def test_awkward_rows_among_huge_or_tiny_ones(first, length):
    """The first row's size decides whether the terms are scaled at once, or only when in doubt."""
    huge, least, tie = 2.0**900, 5e-324, 2.0**847
    awkward = [
        [huge, tie],
        [huge, tie, least],
        [huge, tie, -least],
        [huge, -huge, least],
        [huge, -huge],
        [3 * huge, 4 * huge, least],
        [-0.0] * length,
        [huge] * length,
        [least] * length,
        [least] * (length // 2),
        [-least] * (length // 2 + 1),
        [-least],
        [3 * least] * (length // 2),
        [1.7e308] * 2,
        [1.7e308, -1.7e308, 1.0],
        [math.inf, huge],
        [-math.inf, math.inf],
        [math.nan, least],
        [1.0, 2.0**-53, 2.0**-400],
    ]
    x = np.full((2 * len(awkward) + 2, length), first)
    for row, terms in zip(x[2:], awkward * 2, strict=True):
        row[:] = terms + [0.0] * (length - len(terms))
    check_rows(x)
    numbers = [row[~np.isnan(row)].tolist() for row in x]
    for function, oracle in ((sb.nansum, reductions.exact_sum), (sb.nanstd, statistics.std)):
        assert_bits(function(x, axis=1), [oracle(row, FLOAT64) for row in numbers], FLOAT64)


def test_a_subnormal_result_is_rounded_once():
    """To 53 bits, each mean is a tie among the subnormals. In truth it is just beside one."""
    x, least = np.zeros((48, 32)), 5e-324
    x[:, 0] = 32 * (2.0**-1023 + np.arange(48) * least)
    x[:, 1] = np.resize([15, 17, 16], 48) * least
    check_rows(x)
    check_rows(-x)
