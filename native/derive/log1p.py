"""Constants and error bounds for elementary/log1p.h."""

from fractions import Fraction

import bounds as b
import log
import reals
from bounds import HALF, Bound, U
from header import Header, bits_of
from reals import DOUBLE, nearest, power

SMALL = power(-30)  # below this, the rounding of the low part of 1 + x would begin to count
HUGE = power(DOUBLE)  # below this, 1 is a multiple of x's last place
SHRINK_BITS = 64
THIRD = Fraction(1, 3)


def shortfall(u: Bound) -> Bound:
    """sb_log1p_shortfall, against log(1 + u)/u − 1."""
    radius = u.size + u.error
    value = b.rounded(u * b.fma(u, b.constant(THIRD), Bound(HALF)))
    return value.off_by(radius**3 / 4 / (1 - radius))


def derive() -> Header:
    # The sum 1 + x is exact as a pair, and for a huge x too its low part is at most U times hi.
    ordinary = log.pair_error(U).over_hi(reals.log(1 + SMALL))
    small = b.rounded(shortfall(Bound(SMALL)))
    error = b.published(max(b.pair_test_error(lo.error, lo.size) for lo in (ordinary, small)))

    # A narrow x that is not tiny is a multiple of 2^-48. From 1 up, 1 + x is exact until HUGE.
    b.require_exact(Fraction(2), power(-48), "1 + x, for |x| < 1")
    narrow_error = log.single_error() + 2 * U / reals.log(HUGE)

    header = Header("log1p")
    header.double("LOG1P_SMALL", SMALL, "Below this size, three terms of the series serve.")
    header.double("LOG1P_THIRD", nearest(THIRD), "1/3")
    header.double("LOG1P_HUGE", HUGE, "Below this, sb_fast_two_sum(1, x) is exact.")
    header.integer("LOG1P_SHRINK_BITS", SHRINK_BITS, "Takes any double below 2^1000.")
    header.double("LOG1P_ERROR", error, f"The relative error in float64: {bits_of(error)}.")
    header.integer(
        "LOG1P_NARROW_MARGIN",
        b.narrow_margin(narrow_error),
        f"Covers the relative error in the narrower formats, {bits_of(narrow_error)}.",
    )
    return header
