"""Constants, tables and error bounds for elementary/asin.h."""

import functools
from fractions import Fraction

import gmpy2

import atan
import bounds as b
import reals
from bounds import HALF, ZERO, Bound, U
from header import TABLE_ROWS, Header, bits_of
from reals import DOUBLE, PI, nearest

STEP = Fraction(3, 64)  # between the rows' sines: 15 steps come close to √½
ROWS_PER_UNIT = reals.below(1 / STEP, bits=10)  # low, so that row 1 starts above half of its sine
ROOT_ERROR = 3 * U / 2 + 4 * U**2  # sb_other_leg rounds the square, and then the root


def _sqrt(x: Fraction) -> Fraction:
    return reals.evaluate(gmpy2.sqrt, x)


def _asin(x: Fraction) -> Fraction:
    return reals.evaluate(gmpy2.asin, x)


def _other_leg(x: Fraction) -> Fraction:
    return _sqrt(1 - x * x)


def _root_lo() -> Bound:
    """Over the root."""
    # So one coordinate or the other is above √½, and Sterbenz's lemma applies.
    b.require(nearest(_sqrt(HALF)) ** 2 >= HALF, "1 − square.hi is exact")
    # square.lo is at most U/2. If large = 1 − δ is exact, then it is at most δ² ≤ root⁴ as well,
    # since 1 − 2δ is a double. Over root², the smaller of the two is at most this.
    square_lo = _sqrt(U / 2) * (1 + 8 * U)
    ideal = Bound(ROOT_ERROR * (2 + 4 * ROOT_ERROR))
    shortfall = b.rounded(ideal.off_by(U * (ideal.size + square_lo)))
    shortfall = Bound(shortfall.size + shortfall.error, shortfall.error)
    # A root that is not zero is at least √U, so that TINY is lost beside it.
    b.require(U * _sqrt(U) / 2 > atan.TINY, "the divisor is twice the root")
    return b.rounded(shortfall * Bound(HALF)).off_by(ROOT_ERROR**2)


def _row(row: int) -> atan.Row:
    s = row * STEP
    c = _other_leg(s)
    # These bound `small`, and the true value that it stands for.
    low = max(ZERO, (row - HALF) / ROWS_PER_UNIT * (1 - 2 * U))
    high = min((row + HALF) / ROWS_PER_UNIT, _sqrt(HALF)) * (1 + 4 * U)
    large = Bound(_other_leg(low) * (1 + 2 * U))
    if row:
        b.require(low * c * (1 - 8 * U) >= large.size * s / 2, "up.hi is at least half of down.hi")
        b.require(high * c * (1 + 8 * U) <= 2 * _other_leg(high) * s, "and at most twice it")

    small = Bound(high)
    c_hi, c_lo = b.exact(nearest(c)), b.constant(c - nearest(c))
    t_lo = b.fma(
        small, c_lo, b.rounded(b.two_sum(high * c_hi.size)[1] + b.two_sum(large.size * s)[1])
    )
    weight = b.worst([small * b.constant(c), large * b.exact(s)])
    t_lo = b.fma(_root_lo(), weight, t_lo)
    t = max(abs(reals.sin(_asin(edge) - _asin(s))) for edge in (low, high))
    return atan.Row(_asin(s), _asin(low), t + t_lo.size + t_lo.error, t_lo)


def _single(header: Header) -> None:
    radius = HALF * (1 + 2 * U)
    poly = atan.fit_arc("asin", 9, radius)

    # The error over the arc grows with s. For a narrow x, z is exact.
    s, z = b.rounded(Bound(HALF)), Bound(HALF**2)
    arc = b.fma(b.rounded(s * z), b.horner(z, poly.coefficients), s).off_by(poly.error * radius)
    # Of the ways to finish, π/2 − 2·arc cancels most, to π/6.
    error = b.fma(arc, Bound(Fraction(2)), b.constant(PI / 2)).error / (PI / 6)

    header.polynomial(
        "asin_narrow_poly",
        poly.coefficients,
        f"asin s = s + s³·P(s²) up to 1/2, within {bits_of(poly.error)}·s.",
    )
    header.integer(
        "ASIN_NARROW_MARGIN",
        b.narrow_margin(error),
        f"Covers the relative error of the narrower formats' angle, {bits_of(error)}.",
    )


@functools.cache
def derive() -> Header:
    b.require(_sqrt(HALF) * (1 + 4 * U) * ROWS_PER_UNIT < TABLE_ROWS - HALF, "the rows reach √½")
    header = Header("asin")
    header.double("ASIN_STEP", STEP, "The sine of a row's angle is row times this.")
    header.double("ASIN_ROWS_PER_UNIT", ROWS_PER_UNIT, "A little less than its inverse.")
    cosines = [reals.split(_other_leg(row * STEP), DOUBLE, DOUBLE) for row in range(TABLE_ROWS)]
    header.table("asin_cosines", cosines, "The cosine of each row's angle, in two parts.")
    atan.publish_arc(header, "asin", [_row(row) for row in range(TABLE_ROWS)], terms=5)
    _single(header)
    return header
