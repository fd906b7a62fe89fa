"""Constants and error bounds for elementary/log_bases.h."""

from fractions import Fraction

import bounds as b
import log
import reals
from bounds import Bound, U
from header import Header, bits_of
from reals import DOUBLE, nearest

ONE = Fraction(1)
BASES = (2, 10)


def _pair_error(factor: Fraction) -> Fraction:
    """sb_pair_multiply, with the logarithm's high part as the unit. That pair is not tight."""
    log_lo = log.pair_error().relative
    hi, lo = Bound(nearest(factor)), b.constant(factor - nearest(factor))
    _, product_lo = b.two_sum(hi.size)
    y_lo = b.fma(hi, log_lo, b.fma(lo, Bound(ONE), product_lo))
    y_lo = y_lo.off_by((lo.size + lo.error) * (log_lo.size + log_lo.error))
    return b.pair_test_error(y_lo.error, y_lo.size) / (hi.size * (1 - U))


def derive() -> Header:
    header = Header("log_bases", includes="../arith/wide.h")
    factors = {base: 1 / reals.log(base) for base in BASES}
    for base, factor in factors.items():
        hi, lo = reals.split(factor, DOUBLE, DOUBLE)
        header.double(f"LOG{base}_FACTOR_HI", hi, f"1/ln{base}")
        header.double(f"LOG{base}_FACTOR_LO", lo, f"The rest of 1/ln{base}.")
        header.wide(f"log{base}_factor", factor, f"1/ln{base}")

    error = b.published(max(map(_pair_error, factors.values())))
    header.double("LOG_BASES_ERROR", error, f"The relative error in float64: {bits_of(error)}.")

    # The factor is rounded, and so is the product.
    error = (1 + log.single_error()) * (1 + U) ** 2 - 1
    header.integer(
        "LOG_BASES_NARROW_MARGIN",
        b.narrow_margin(error),
        f"Covers the relative error in the narrower formats, {bits_of(error)}.",
    )
    return header
