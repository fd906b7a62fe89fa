"""The special functions of the PyTorch layer: against mpmath, and PyTorch's own special values."""

import itertools
import math

import numpy as np
import pytest

import samebits as sb
from conformance.formats import FLOAT32, FLOAT64
from conformance.oracle import functions
from support import assert_bits

torch = pytest.importorskip("torch")
mpmath = pytest.importorskip("mpmath")  # PyTorch brings it
special = torch.special

WIDE = np.geomspace(1e-8, 1e8, 33)
AROUND_THE_SERIES = [0.3, 1, 2.5, 7, 13, 19, 24.9, 25, 25.1, 40, 700]
AWKWARD = [-math.inf, -3, -2.5, -1, -0.0, 0.0, 0.5, 1, 2, math.inf, math.nan]


def doubles(values):
    return torch.tensor(np.array(values, float))


def assert_accurate(function, reference, cases, bound):
    """`bound` is on the relative error."""
    with sb.torch.reproducible():
        obtained = function(*doubles(cases).reshape(len(cases), -1).T).tolist()
    with mpmath.workdps(40):
        expected = [float(reference(*map(mpmath.mpf, np.ravel(case).tolist()))) for case in cases]
    np.testing.assert_allclose(obtained, expected, rtol=bound, atol=1e-300)


@pytest.mark.parametrize("name", ["digamma", "ndtri", "log_ndtr"])
@pytest.mark.parametrize("format", [FLOAT32, FLOAT64], ids=str)
def test_samebits_functions_are_correctly_rounded(name, format):
    values = format.near(np.random.default_rng(0).uniform(0.01, 0.99, 50))
    values = values if name == "ndtri" else format.near(values * 30 - 10)
    with sb.torch.reproducible():
        result = getattr(special, name)(doubles(values).to(getattr(torch, format.name))).double()
    assert_bits(format.array(result.numpy()), functions.rounded(name, format, values), format)


@pytest.mark.parametrize("order", [1, 2, 5, 30])
def test_polygamma(order):
    points = [*WIDE, -0.3, -7.25, -100.75]
    assert_accurate(lambda x: x.polygamma(order), lambda x: mpmath.psi(order, x), points, 1e-14)


def test_zeta():
    cases = list(itertools.product([1.001, 1.5, 4, 17.3, 60], [1e-3, 0.5, 1, 9.5, 33, 4000]))
    with mpmath.workdps(300):  # its precision is absolute
        expected = {case: mpmath.zeta(*case) for case in cases}
    assert_accurate(special.zeta, lambda s, q: expected[float(s), float(q)], cases, 1e-14)


def test_erfcx():
    points = [*WIDE, *AROUND_THE_SERIES, -0.1, -3.3, -26.1]
    assert_accurate(special.erfcx, lambda x: mpmath.exp(x * x) * mpmath.erfc(x), points, 1e-15)


@pytest.mark.parametrize("order", [0, 1])
def test_modified_bessel_functions(order):
    plain, scaled = getattr(special, f"i{order}"), getattr(special, f"i{order}e")
    points = [*AROUND_THE_SERIES, 713, -3, -30]
    assert_accurate(plain, lambda x: mpmath.besseli(order, x), points, 2e-15)
    assert_accurate(
        scaled, lambda x: mpmath.besseli(order, x) / mpmath.exp(abs(x)), [*points, *WIDE], 2e-15
    )


def test_the_incomplete_gamma_functions():
    def upper(a, x):
        return mpmath.gammainc(a, x, mpmath.inf, regularized=True)

    def lower(a, x):
        return 1 - upper(a, x) if x > a else mpmath.gammainc(a, 0, x, regularized=True)

    small = itertools.product([1e-3, 0.1, 0.5, 1, 2.5, 14.9, 15], [1e-9, 1e-3, 0.2, 1, 3, 20, 90])
    large = [(a, a + z * a**0.5) for a in (50, 1e3, 1e5) for z in (-6, -1, 0, 1e-3, 2, 9)]
    cases = [*small, *large]
    assert_accurate(torch.igamma, lower, cases, 1e-12)
    assert_accurate(torch.igammac, upper, cases, 1e-12)


@pytest.mark.parametrize(
    "name",
    """digamma erfcx i0e i1e log_ndtr ndtri spherical_bessel_j0
    gammainc gammaincc zeta""".split(),  # noqa: SIM905
)
def test_special_values_are_pytorchs(name):
    arity = 2 if name in ("gammainc", "gammaincc", "zeta") else 1
    arguments = doubles(list(itertools.product(AWKWARD, repeat=arity))).T
    if arity == 2:  # PyTorch ignores some NaNs, and its zeta makes one of an infinity
        is_left_out = ~arguments.isfinite() if name == "zeta" else arguments.isnan()
        arguments = arguments[:, ~is_left_out.any(0)]
    expected = getattr(special, name)(*arguments)
    with sb.torch.reproducible():
        obtained = getattr(special, name)(*arguments)
    torch.testing.assert_close(obtained, expected, rtol=1e-12, atol=0, equal_nan=True)


def test_limits_at_infinity():
    with sb.torch.reproducible():
        ends = doubles([-math.inf, math.inf])
        assert special.i0(ends).tolist() == [math.inf, math.inf]
        assert special.i1(ends).tolist() == ends.tolist()
        assert ends[1].polygamma(1).item() == 0
