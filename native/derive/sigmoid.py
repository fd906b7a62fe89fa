"""Constants and error bounds for elementary/sigmoid.h."""

import functools
from fractions import Fraction

import bounds as b
import exp
import reals
import reciprocal
from bounds import Bound, U
from header import Header, bits_of
from reals import LN2, power

LIMIT = Fraction(56)
LEAST_Y = Fraction(99, 100)  # of sb_exp_of_pair
LEAST_TESTED = power(-100)  # by sb_test_scaled_extreme
HALF_MIN_EXPONENT = -14  # the nearest to zero of any format
ONE = Fraction(1)


def _pair_error() -> Fraction:
    """Relative to a, and then to 1/a."""
    b.require(reals.exp(-LIMIT) / 4 > LEAST_TESTED, "the result's y is large enough")
    y_lo = exp.low_part() * Bound(1 / LEAST_Y)
    _, sum_lo = b.two_sum(1 + y_lo.size + y_lo.error)
    dropped_power = power(-1022)
    a_lo = b.rounded(sum_lo + y_lo).off_by(dropped_power + reals.exp(-LIMIT))
    lo = b.rounded(reciprocal.correction(ONE, a_lo))
    return exp.tested_error(lo * Bound(reciprocal.SLACK))


@functools.cache
def derive() -> Header:
    edge = reals.exp(HALF_MIN_EXPONENT * exp.binade_bounds(ONE)[0])
    b.require(edge / (1 + edge) > reals.exp(HALF_MIN_EXPONENT * LN2), "ordinary results are normal")
    error = _pair_error()
    narrow = 1 / ((1 - exp.single()[1] - reals.exp(-LIMIT)) * (1 - U) ** 2) - 1

    header = Header("sigmoid")
    header.double("SIGMOID_LIMIT", LIMIT, "From here on, e⁻ˣ is lost in the error bound.")
    header.double("SIGMOID_ERROR", error, f"The relative error of the pair: {bits_of(error)}.")
    header.integer(
        "SIGMOID_NARROW_MARGIN",
        b.narrow_margin(narrow),
        f"Covers the relative error in single doubles, {bits_of(narrow)}.",
    )
    return header
