"""Constants and error bounds for elementary/hyperbolic.h, over the cells of expm1.py."""

import functools
from fractions import Fraction

import gmpy2

import bounds as b
import exp
import expm1
import reals
import reciprocal
from bounds import U
from expm1 import RADIUS, STEP, Cell, exp_above
from header import Header, bits_of
from reals import DOUBLE, LN2, power

TINY = power(-27)
SINH_LIMIT = Fraction(711)
TANH_LIMIT = Fraction(32)
CAP = power(200)
ONE = Fraction(1)
GROWTH = exp_above(RADIUS)  # eˣ and t are within this factor of each other


def _sinh_scale(cell: Cell) -> Fraction:
    """In units of t. cosh has the same error and a larger result."""
    x = cell.least_x
    least = reals.below((1 - reals.exp(-2 * x)) / GROWTH)
    a_lo = cell.joined_lo(ONE, GROWTH)
    # As x ≥ 0, the second term is no larger than a, and no more sensitive to a's error.
    second_lo = reciprocal.correction(GROWTH, a_lo).off_by(GROWTH / CAP**2)
    _, sum_lo = b.two_sum(2 * (GROWTH + a_lo.size + a_lo.error))
    return cell.scale(b.rounded(second_lo + b.rounded(sum_lo + a_lo)), least)


def _tanh_scale(cell: Cell) -> Fraction:
    """The cell is one of 2|x|. What belongs to a is divided by a², as it counts in 1/a."""
    least = reals.below(reals.evaluate(gmpy2.tanh, cell.least_x / 2))
    # t/a² = (t/(a − 1/2))·(a − 1/2)/a², and the last factor is at most 1/2.
    a_lo = cell.joined_lo(GROWTH / 2, ONE)
    # t + 1/2 is exact until t is so large that its rounding counts for no more than this.
    a_lo = a_lo.off_by(U * GROWTH * power(2 - expm1.POWER_BITS))
    _, difference_lo = b.two_sum(ONE)
    lo = b.rounded(reciprocal.correction(ONE, a_lo) + difference_lo)
    return cell.scale(lo if cell.central else lo.off_by(2 * exp_above(-2 * TANH_LIMIT)), least)


def _pair(header: Header) -> None:
    b.require(power(-DOUBLE - 1) > TINY**2 / 2, "tiny x round to x, or to 1")
    b.require(1025 < SINH_LIMIT / LN2 < 1026 - 2 * STEP, "the result overflows, and a does not")
    header.double("HYPERBOLIC_TINY", TINY, "Up to this size, the results round to x or to 1.")
    header.double("SINH_LIMIT", SINH_LIMIT, "From here on, sinh x and cosh x overflow.")
    header.double("SINH_CAP", CAP, "Beside this, its reciprocal is lost in the error bound.")
    header.double("TANH_LIMIT", TANH_LIMIT, "From here on, 1 − tanh x is lost in the error bound.")

    sinh = b.published(max(map(_sinh_scale, expm1.cells(TINY))))
    tanh = b.published(max(map(_tanh_scale, expm1.cells(2 * TINY))))
    header.double(
        "SINH_ERROR",
        sinh,
        f"For sb_expm1_error, over t, and for cosh too: {bits_of(sinh * RADIUS**2)}·t at most.",
    )
    header.double(
        "TANH_ERROR", tanh, f"For sb_expm1_error. It gives {bits_of(tanh * RADIUS**2)} at most."
    )


def _rounded(error: Fraction, steps: int) -> Fraction:
    """A relative error after some roundings, any of which may be in a divisor."""
    return 1 / ((1 - error) * (1 - U) ** steps) - 1


def _single(header: Header) -> None:
    b.require(2 * TANH_LIMIT <= exp.NARROW_LIMIT, "sb_expm1_single takes 2x")
    ranges = list(expm1.single_errors())
    # For m ≥ 0, m + m/(m + 1) changes by no larger a share than m does.
    sinh = _rounded(max(error for error, lowest in ranges if lowest >= -RADIUS), 3)
    cosh = _rounded(exp.single()[1], 2)
    # m/(m + 2) changes by 2/(m + 2) of that share.
    cut_off = 4 * reals.exp(-2 * TANH_LIMIT)
    tanh = _rounded(max(e * 2 / (1 + reals.exp(lowest) - e) for e, lowest in ranges) + cut_off, 2)
    for name, error in (("sinh", sinh), ("cosh", cosh), ("tanh", tanh)):
        header.integer(
            f"{name.upper()}_NARROW_MARGIN",
            b.narrow_margin(error),
            f"Covers the relative error of sb_{name}_single, {bits_of(error)}.",
        )


@functools.cache
def derive() -> Header:
    header = Header("hyperbolic")
    _pair(header)
    _single(header)
    return header
