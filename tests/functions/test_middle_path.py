"""Arguments that are hard by the arrayful, and so have vector code of their own."""

import math
from fractions import Fraction

import cffi
import gmpy2
import numpy as np
import pytest

import probe
import samebits as sb
from conformance.formats import FLOAT32, FLOAT64
from conformance.oracle import functions, softmax
from support import assert_bits, assert_function, each_isa

both_wide = pytest.mark.parametrize("wide", [FLOAT64, FLOAT32], ids=str)


def few_bits(format, count=1500):
    """Small multiples of powers of two, up to and past the series' reach."""
    rng = np.random.default_rng(0)
    multiples = rng.integers(-(limit := 1 << rng.choice([3, 6, 11], count)), limit)
    scales = [format.precision, format.precision + 1, *range(format.precision // 2, 12, -5), 13, 26]
    return np.ldexp(multiples, -rng.choice(scales, count))


@pytest.mark.parametrize("name", ["exp", "expm1", "sigmoid", "log1p", "cos", "cosh"])
def test_near_zero(name, format):
    x = format.near(few_bits(format))
    assert_function(name, format, [x], functions.rounded(name, format, x))


@pytest.mark.parametrize("name", ["log", "rsqrt", "pow"])
def test_near_one(name, format):
    x = [format.near(1 + few_bits(format))]
    if name == "pow":
        x.append(format.near(np.resize([0.5, -0.5, 1.5, 0.25, -1, 2, 3, 1000.5, 0.1], len(x[0]))))
    assert_function(name, format, x, functions.rounded(name, format, *x))


def probabilities(rng, shape):
    """Rows that are even, or nearly certain."""
    logits = rng.normal(size=shape) * rng.choice([0.01, 1, 8, 40, 300], (shape[0], 1))
    return sb.log_softmax(logits, axis=1)


@both_wide
def test_logaddexp_of_two_probabilities(wide):
    rng = np.random.default_rng(0)
    x = probabilities(rng, (1500, 2))
    x = np.concatenate([x, x * (1 + np.ldexp(1, -rng.integers(8, 50, x.shape)))])
    arguments = list(wide.near(x).T)
    assert_function("logaddexp", wide, arguments, functions.rounded("logaddexp", wide, *arguments))


@pytest.mark.parametrize("shape", [(61, 2), (45, 7), (19, 64), (11, 65), (3, 2100)], ids=str)
def test_logsumexp_of_probabilities(shape):
    rng = np.random.default_rng(0)
    x = probabilities(rng, shape)
    x[1::3] += np.ldexp(1, -rng.integers(10, 50, (len(x[1::3]), 1)))
    x[2::7, 0] = -math.inf
    expected = [softmax.logsumexp(row, FLOAT64) for row in x.tolist()]
    for _ in each_isa():
        assert_bits(sb.logsumexp(x, axis=1), expected, FLOAT64)


@pytest.fixture(scope="module")
def native(tmp_path_factory):
    path = probe.shared_library("middle_probe", tmp_path_factory.mktemp("middle"))
    declarations = cffi.FFI()
    declarations.cdef("void term(double, void *); void series(int, double, double, void *);")
    library = declarations.dlopen(str(path))

    def call(name, *arguments):
        out = declarations.new("double[5]")
        getattr(library, name)(*arguments, out)
        *parts, error = map(Fraction, out)
        return gmpy2.mpq(sum(parts)), gmpy2.mpq(error)

    return call


def test_a_term_is_within_its_bound(native):
    rng = np.random.default_rng(0)
    sizes = np.r_[rng.uniform(0, 3, 600), np.exp(rng.uniform(-40, 6.2, 600))]
    shares = []
    with gmpy2.context(precision=1200):
        for x in -sizes:
            found, bound = native("term", x)
            shares.append(abs(found - gmpy2.exp(x)) / bound)
    assert 2**-8 < max(shares) <= 1


SERIES = [
    lambda u, y: gmpy2.exp(u),
    lambda u, y: gmpy2.expm1(u),
    lambda u, y: gmpy2.log1p(u),
    lambda u, y: 1 / (1 + gmpy2.exp(-u)),
    lambda u, y: gmpy2.cosh(u),
    lambda u, y: gmpy2.cos(u),
    lambda u, y: (1 + u) ** y,
]


@pytest.mark.parametrize("number", range(len(SERIES)))
def test_a_series_is_within_its_bound(native, number):
    rng = np.random.default_rng(number)
    reach = 2.0**-13 if number < 6 else 2.0**-16
    variables = (1 + reach * rng.uniform(-1, 1, 400) ** 3) - 1
    shares = []
    with gmpy2.context(precision=400):
        for u, y in zip(variables[variables != 0], rng.uniform(-2, 2, 400), strict=False):
            found, bound = native("series", number, u, y)
            shares.append(abs(found - SERIES[number](gmpy2.mpfr(u), gmpy2.mpfr(y))) / bound)
    assert 2**-5 < max(shares) <= 1
