"""Exact reductions of float64 terms that the first tier must rescale."""

import math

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
