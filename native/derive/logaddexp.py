"""Constants and error bounds for elementary/logaddexp.h.

A relative error ε in u > 0 makes one below ε/(1 − ε) in log(1 + u), since u/(1 + u) < log(1 + u).
"""

from fractions import Fraction

import bounds as b
import exp
import log
import log1p
import reals
from bounds import Bound, U
from header import Header, bits_of
from reals import power

ONE = Fraction(1)
SMALL = power(-28)
SMALL_GAP = Fraction(20)
CLAMP = Fraction(80)
LEAST_GAP = power(-200)
SCALE_BITS = 600
DOMINANT = power(60)
LEAST_Y, MOST_Y = Fraction(99, 100), Fraction(2)  # of sb_exp_of_pair

# Over |sum.hi|: the low part is rounded at most twice, in sb_test_scaled_extreme, and by the test.
SUM_ERROR = b.published(b.pair_test_error(3 * U**2 * (1 + U) ** 3, U * (1 + U) ** 3))


def _through_log(error: Fraction) -> Fraction:
    return error / (1 - error)


def _test_error(lo: Bound) -> Fraction:
    """Two fma build the bound, so it is rounded once more than pair_test_error allows."""
    return b.published(b.pair_test_error(lo.error, lo.size) * (1 + 2 * U))


def _ordinary(header: Header) -> None:
    exp_error = exp.derive().values["EXP_ERROR"] / LEAST_Y

    # Over argument.hi, which is from 1 to 2, so that 1 − hi is exact.
    _, argument_lo = b.fma_pair(ONE)
    argument_lo = b.rounded(Bound(U) + argument_lo)
    of_log = log.pair_error(b.published(argument_lo.size))
    step = 1 + of_log.relative.size + of_log.relative.error  # the true one, over step.hi
    relative = b.rounded(of_log.relative).off_by(_through_log(exp_error) * step)

    # gap.lo is far below 1, and a shift of the gap shifts the step by less.
    clamps = reals.exp(1 - CLAMP) + 2 * LEAST_GAP
    drift = argument_lo.error / (1 - 2 * argument_lo.size)
    absolute = b.rounded(of_log.absolute).off_by(drift + clamps)
    absolute = absolute.off_by(_through_log(exp_error) * (absolute.size + absolute.error))
    error, floor = _test_error(relative), _test_error(absolute)

    header.double("LOGADDEXP_CLAMP", CLAMP, "Beyond this gap, the step is below the floor.")
    header.double("LOGADDEXP_LEAST_GAP", LEAST_GAP, "A smaller gap makes no difference.")
    header.double(
        "LOGADDEXP_ERROR", error, f"The error in proportion to the step: {bits_of(error)}."
    )
    header.double("LOGADDEXP_FLOOR", floor, f"The error of the smallest step: {bits_of(floor)}.")
    header.double("LOGADDEXP_SUM_ERROR", SUM_ERROR, "The error in proportion to the result.")


def _small(header: Header) -> None:
    exp_error = exp.derive().values["EXP_ERROR"]
    y = MOST_Y + exp_error

    # u.y.hi·2^part stands for u. It lacks u.y.lo, and a very small u is overstated.
    size = reals.exp(-SMALL_GAP) / LEAST_Y
    u = Bound(size, size * (U + 2 * exp_error) + y * power(-SCALE_BITS))
    step_lo = b.fma(Bound(y, y * U + exp_error), log1p.shortfall(u), Bound(y * U, exp_error))
    # sum.lo is at most U·(|the final sum| + |step_lo|). SUM_ERROR covers the first part.
    error = _test_error(b.rounded(step_lo + Bound(U * step_lo.size)))

    b.require(error < 1 / DOMINANT / 2, "the sign of a sum that has not cancelled is right")
    b.require(power(64) > 2 * DOMINANT, "the sum is in the range of sb_test_scaled_extreme")
    b.require(y / DOMINANT < U / 2, "the result rounds to a dominant `high`")

    header.double("LOGADDEXP_SMALL", SMALL, "Below this size, the floor would begin to count.")
    header.double("LOGADDEXP_SMALL_GAP", SMALL_GAP, "Beyond this gap, the step is that small.")
    header.integer("LOGADDEXP_SCALE_BITS", SCALE_BITS, "Over half of any exponent of e^gap.")
    header.double("LOGADDEXP_DOMINANT", DOMINANT, "A term this much larger decides the result.")
    header.double(
        "LOGADDEXP_SMALL_ERROR", error, f"The error of sb_logaddexp_small: {bits_of(error)}."
    )


def _narrow(header: Header) -> None:
    exp_error = exp.derive().values["EXP_NARROW_MARGIN"] * 2 * U
    gap_error = reals.exp(exp.NARROW_LIMIT * U) - 1
    softplus = (1 + _through_log(exp_error)) * (1 + log.single_error()) * (1 + U) - 1
    step = (1 + _through_log((1 + exp_error) * (1 + gap_error) - 1)) * (1 + log.single_error()) - 1
    # Over the computed step, with room for the roundings of the bound and of the result.
    error = b.published(step / (1 - step) * (1 + 4 * U))

    header.double(
        "LOGADDEXP_NARROW_ERROR",
        error,
        f"The relative error of the step in the narrower formats: {bits_of(error)}.",
    )
    header.integer(
        "SOFTPLUS_NARROW_MARGIN",
        b.narrow_margin(softplus),
        f"Covers the relative error of softplus in the narrower formats, {bits_of(softplus)}.",
    )


def _check_limits() -> None:
    b.require(reals.exp(-exp.LIMIT * (1 - U)) < power(-1076), "a far float64 adds nothing")
    b.require(reals.exp(-exp.NARROW_LIMIT * (1 - U)) < power(-151), "a far float32 adds nothing")
    b.require(exp.LIMIT * U <= exp.LO_LIMIT, "gap.lo is in the range of sb_exp_of_pair")

    # sb_logaddexp_by_step: the gap, sb_wide_exp and sb_wide_log1p, then the sum.
    wide_step = exp.LIMIT * power(-255) + (exp.LIMIT + 8) * power(-254) + power(-248)
    growth = reals.LN2 / (1 - reals.LN2)
    b.require(wide_step * growth + power(-254) < power(-242), "the accurate path has 242 bits")


def derive() -> Header:
    _check_limits()
    header = Header("logaddexp")
    _ordinary(header)
    _small(header)
    _narrow(header)
    return header
