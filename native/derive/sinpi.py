"""Constants and error bounds for elementary/sinpi.h."""

import functools
from fractions import Fraction

import bounds as b
import sincos
from bounds import Bound, U
from header import TABLE_ROWS, Header, bits_of
from reals import DOUBLE, PI, nearest, power

TINY = power(-200)  # its fourth power is still a normal double
ALL_EVEN = power(DOUBLE)


def low_part(r: Fraction) -> Bound:
    """From sb_times_pi, where the high part is at most r."""
    product = r / (1 - U)
    return b.fma(Bound(product / nearest(PI)), b.constant(PI - nearest(PI)), b.two_sum(product)[1])


def _tiny_error() -> Fraction:
    """Of πm as sin(πx)/2^e or tan(πx)/2^e, where x = m·2^e is below TINY, over its high part."""
    lo = low_part(Fraction(1)).off_by((PI * TINY) ** 2)
    lo = b.rounded(lo)  # in sb_test_scaled_extreme
    return b.pair_test_error(lo.error, lo.size)


@functools.cache
def derive() -> Header:
    b.require(PI / (2 * TABLE_ROWS) * (1 + 3 * U) <= sincos.RADIUS, "sb_sine_pair takes the rest")
    b.require(PI / 2 * (1 + 3 * U) <= sincos.NARROW_RADIUS, "sb_sine_single takes the rest")
    # A cosine is 1 below TINY.
    error = b.published(sincos.pair_error(low_part) + (PI * TINY) ** 2)
    # One rounding each for 1/2 − |x|, for π, and for their product.
    narrow_error = sincos.single_error((1 + U) ** 3 - 1)

    header = Header("sinpi")
    header.double("SINPI_TINY", TINY, "Below this, sin πx and tan πx are taken as πx.")
    header.double("SINPI_TINY_ERROR", b.published(_tiny_error()), "The relative error of that.")
    header.double("SINPI_ALL_EVEN", ALL_EVEN, "From here on, every double is even.")
    header.double("SINPI_ERROR", error, f"The relative error of sb_sinpi_pair: {bits_of(error)}.")
    header.integer(
        "SINPI_NARROW_MARGIN",
        b.narrow_margin(narrow_error),
        f"Covers the relative error of sb_sinpi_single, {bits_of(narrow_error)}.",
    )
    return header
