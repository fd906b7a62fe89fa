"""Constants and error bounds for elementary/inverse_hyperbolic.h.

The argument of each logarithm is described by the `Bound` of its low part, with the high part as
the unit. The general bounds of arith/pair.h are too coarse here, so its steps are followed anew.
"""

from fractions import Fraction

import gmpy2

import bounds as b
import log
import reals
import sollya
from bounds import Bound, U
from header import Header, bits_of
from reals import DOUBLE, power

ONE = Fraction(1)
ASINH_TINY = power(-26)
ATANH_TINY = power(-27)
HUGE = power(26)
CAP = power(100)
SHRINK_BITS = 64
NARROW_SMALL = power(-7)


def _root_lo(lo: Bound) -> Bound:
    """sb_pair_sqrt, for a radicand with this low part."""
    # Over hi², a.hi is within (1 ± U)², and the fma finds the difference exactly.
    remainder = b.rounded(Bound(2 * U + U**2) + lo * Bound((1 + U) ** 2))
    ideal = remainder.size + remainder.error
    # √(1 + d) = 1 + d/2 − (less than d²/4)
    return b.rounded(remainder * Bound(b.HALF)).off_by(ideal**2 / 4)


def _quotient_lo() -> Bound:
    """sb_pair_divide, for two exact pairs from sb_fast_two_sum. The remainder is over hi·b.hi."""
    a_hi = 1 / (1 - U) ** 2
    remainder = b.rounded(b.rounded(b.rounded(Bound(a_hi - 1)) + Bound(U * a_hi)) + Bound(U))
    # The inverse is rounded, and is that of b.hi in place of b.
    return b.rounded(remainder * b.rounded(Bound(ONE)).off_by(U / (1 - U)))


def _far_lo() -> Bound:
    """In sb_asinh_extreme. (1 + √(1 + 4d))/2 = 1 + d − (less than 2d²), where d = ±1/4x²."""
    d = 1 / (4 * HUGE**2)
    lo = b.rounded(b.rounded(Bound(d / (1 - U), d * U / (1 - U))))
    return lo.off_by(2 * d**2 + 1 / (4 * CAP**2))


def _pair_error(argument_lo: Bound, least: Fraction) -> Fraction:
    """For the test of a logarithm that is at least `least` in size."""
    of_log = log.pair_error(b.published(argument_lo.size))
    drift = argument_lo.error / (1 - argument_lo.size - argument_lo.error)
    lo = log.PairError(of_log.relative, of_log.absolute.off_by(drift)).over_hi(least)
    return b.published(b.pair_test_error(lo.error, lo.size))


def _pairs(header: Header) -> None:
    # The nearer midpoint lies at least 2^-54·|x| from x.
    b.require(ASINH_TINY**2 / 6 < U / 2, "asinh x rounds to a tiny x")
    b.require(ATANH_TINY**2 / 3 / (1 - ATANH_TINY**2) < U / 2, "atanh x rounds to a tiny x")
    b.require(power(DOUBLE) > HUGE**2 + 1, "1 is a multiple of the last place of x² ± 1")

    # acosh's radicand is exact, so asinh's bounds both. The root is no larger than the sum.
    _, radicand_lo = b.fma_pair(ONE)
    sum_lo = b.rounded(Bound(U) + _root_lo(radicand_lo))
    least = min(reals.evaluate(gmpy2.asinh, ASINH_TINY), reals.evaluate(gmpy2.acosh, 1 + 2 * U))
    asinh_error = _pair_error(b.worst([sum_lo, _far_lo()]), least)
    atanh_error = _pair_error(_quotient_lo(), 2 * ATANH_TINY)

    header.double("ASINH_TINY", ASINH_TINY, "Below this size, asinh x rounds to x in float64.")
    header.double("ATANH_TINY", ATANH_TINY, "Up to this size, atanh x rounds to x in float64.")
    header.double("ASINH_HUGE", HUGE, "Up to this size, 1 is a multiple of the last place of x².")
    header.double("ASINH_CAP", CAP, "Beyond this size, 1/x² does not count.")
    header.integer("ASINH_SHRINK_BITS", SHRINK_BITS, "Takes twice any double below 2^1000.")
    for name, error, users in (
        ("ASINH", asinh_error, "asinh and acosh"),
        ("ATANH", atanh_error, "atanh"),
    ):
        header.double(
            f"{name}_ERROR", error, f"The relative error of {users} in float64: {bits_of(error)}."
        )


def _after_roundings(count: int) -> Fraction:
    """The relative error of a value of products, roots and positive sums."""
    return 1 / (1 - U) ** count - 1


def _singles(header: Header) -> None:
    poly = sollya.fit("asinh(x)", known="x", powers=(3, 5), radius=NARROW_SMALL, error="relative")
    # The square of a narrow x is exact. Every error but the last has a factor x³.
    x, square = Bound(NARROW_SMALL), Bound(NARROW_SMALL**2)
    series = b.fma(b.rounded(square * x), b.horner(square, poly.coefficients), x)
    least = reals.evaluate(gmpy2.asinh, NARROW_SMALL)

    # A relative error in u ≥ 0 makes no larger a one in log(1 + u).
    of_log = 1 + log.single_error()
    errors = {
        "asinh": max(
            series.error / least + poly.error, of_log * (1 + _after_roundings(3) / least) - 1
        ),
        "acosh": of_log * (1 + _after_roundings(3)) - 1,
        "atanh": of_log * (1 + _after_roundings(2)) - 1,
    }

    header.double("ASINH_NARROW_SMALL", NARROW_SMALL, "The range of the next polynomial.")
    header.polynomial(
        "asinh_narrow_poly",
        poly.coefficients,
        f"asinh x = x + x³·P(x²), within a relative {bits_of(poly.error)}.",
    )
    for name, error in errors.items():
        header.integer(
            f"{name.upper()}_NARROW_MARGIN",
            b.narrow_margin(error),
            f"Covers the relative error of {name} in the narrower formats, {bits_of(error)}.",
        )


def derive() -> Header:
    header = Header("inverse_hyperbolic")
    _pairs(header)
    _singles(header)
    return header
