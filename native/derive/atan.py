"""Constants, tables and error bounds for elementary/atan.h and atan2.h.

A rounding errs in proportion to the terms that it sums, so the error of sb_test_arc is the sum of
two parts. One comes from the cubic term; over |t|³ it grows with |t|, so the largest t gives its
bound. The other comes from the low parts, and is bounded row by row, over the size of the result.
"""

import functools
import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Literal

import gmpy2

import bounds as b
import reals
import sollya
import wide
from bounds import HALF, ZERO, Bound, U
from header import TABLE_ROWS, Header, bits_of
from reals import DOUBLE, PI, nearest, power

TINY = power(-100)  # the cube of a ratio of this to its inverse is far from underflow
FLAT = power(-60)
BASE_UNIT = reals.last_place(PI)  # multiples of this add exactly, up to π
RIGHT_HI = reals.to_multiple(PI / 2, BASE_UNIT)
ONE = Bound(Fraction(1))

Arc = Literal["atan", "asin"]


@dataclass(frozen=True)
class Row:
    """A table's angle, the least angle that it serves, and the two parts of the largest t."""

    angle: Fraction
    least: Fraction
    t_hi: Fraction
    t_lo: Bound


def _atan(x: Fraction) -> Fraction:
    return reals.evaluate(gmpy2.atan, x)


def fit_arc(
    function: Arc, terms: int, radius: Fraction, first_format: Literal["D", "DD"] = "D"
) -> sollya.Fit:
    """t + t³·P(t²), with its error over |t|. Sollya is far quicker on a Taylor polynomial."""
    # No Taylor coefficient is above 1. The tail is to be well below the error of the fit.
    negligible = (radius / 2) ** (2 * terms + 2) * power(-16)
    count = next(n for n in itertools.count() if radius ** (2 * n) < negligible)
    tail = radius ** (2 * count) / (1 - radius**2)
    numerators = [
        (-1) ** n if function == "atan" else Fraction(math.comb(2 * n, n), 4**n)
        for n in range(count)
    ]
    taylor = " + ".join(f"({c}) / {2 * n + 1} * x^{2 * n}" for n, c in enumerate(numerators))
    poly = sollya.fit(
        f"horner({taylor})",
        known="1",
        powers=range(2, 2 + 2 * terms, 2),
        radius=radius,
        error="absolute",
        first_format=first_format,
    )
    return sollya.Fit(poly.coefficients, poly.error + tail)


def _low_error(row: Row, poly: sollya.Fit, *, turned: bool) -> Fraction:
    """The second part, for no quarter turns or for up to two. Row 0 is worst at its edge."""
    turns = Bound(Fraction(2 if turned else 0))
    base_hi = reals.to_multiple(row.angle, BASE_UNIT)
    b.require(not base_hi or row.t_hi <= base_hi, "t.hi is added by a fast two-sum")
    _, y_lo = b.two_sum(turns.size * RIGHT_HI + base_hi + row.t_hi)
    base_lo = b.fma(turns, b.constant(PI / 2 - RIGHT_HI), b.constant(row.angle - base_hi))

    # For atan and asin alike, the derivative is within z² of its first two terms.
    z = b.rounded(Bound(row.t_hi**2))
    slope = b.rounded(b.exact(3 * nearest(poly.coefficients[0])))
    exact_slope = reals.to_multiple(slope.size, HALF)
    slope = slope.off_by(abs(slope.size - exact_slope) + U * slope.size)
    derivative = b.fma(z, slope, ONE).off_by(z.size**2)
    small = b.fma(row.t_lo, derivative, b.rounded(base_lo + y_lo))

    lo = b.rounded(small).off_by(poly.error * row.t_hi + row.t_lo.size**2)
    if turned:
        lo = lo.off_by(TINY)  # from a clamp
    least = PI / 4 if turned else row.least or row.t_hi
    # y.hi lacks the cubic term.
    return b.pair_test_error(lo.error, lo.size) / (least - row.t_hi**3)


def publish_arc(header: Header, function: Arc, rows: Sequence[Row], terms: int) -> None:
    """The table of angles, and the sb_arc."""
    radius = max(row.t_hi for row in rows)
    poly = fit_arc(function, terms, radius, "DD")
    # The low part of the first coefficient is dropped, and charged to the cubic term.
    coefficients = [nearest(c) for c in poly.coefficients]
    t = Bound(radius)
    z = b.rounded(t * t)
    factor = b.horner(z, coefficients).off_by(abs(poly.coefficients[0] - coefficients[0]))
    cubic = b.rounded(b.rounded(t * z) * factor)
    cubic_error = b.pair_test_error(cubic.error, cubic.size) / (radius * (1 - U)) ** 3
    error = max(_low_error(row, poly, turned=turned) for row in rows for turned in (False, True))

    parts = [reals.to_multiple(row.angle, BASE_UNIT) for row in rows]
    angles = [(hi, nearest(row.angle - hi)) for hi, row in zip(parts, rows, strict=True)]
    header.table(f"{function}_angles", angles, "Each row's angle, in two parts.")
    header.polynomial(
        f"{function}_poly",
        coefficients,
        f"{function} t = t + t³·P(t²), within {bits_of(poly.error)}·|t| but for P(0).",
    )
    header.double(
        f"{function.upper()}_CUBIC_ERROR",
        b.published(cubic_error),
        f"The error of sb_test_arc over |t|³, which is at most {bits_of(radius**3)}.",
    )
    header.double(
        f"{function.upper()}_ERROR",
        b.published(error),
        f"Its other errors, relative to the angle: {bits_of(error)}.",
    )


def _row(row: int) -> Row:
    c = Fraction(row, TABLE_ROWS)
    half_step = HALF / TABLE_ROWS
    # The quotient that picks the row is within 3U of the ratio, in the accurate path too.
    low = max(ZERO, (c - half_step) * (1 - 3 * U))
    high = Fraction(1) if row == TABLE_ROWS - 1 else (c + half_step) * (1 + 3 * U)

    # The rise is a multiple of small's last place, or of a sixteenth of large's. A quotient that
    # rounds to 1/32 takes row 0, the even one, so in row 1 the ratio is above c/2.
    b.require(max(c - low, high - c) <= Fraction(1, TABLE_ROWS), "the rise fits large's places")
    b.require(row <= 1 or c - low <= low, "the rise fits small's places")
    t = max(abs(q - c) / (1 + q * c) for q in (low, high)) * (1 + 4 * U)
    t_lo = Bound(t * (U + power(-51)), t * (b.PAIR_ERROR + 2 * U**2))  # the run's lo is rounded
    return Row(_atan(c), _atan(low), t, t_lo)


def _single(header: Header) -> None:
    slope = nearest(reals.evaluate(gmpy2.tan, PI / 8))
    radius = slope * (1 + 16 * U)
    poly = fit_arc("atan", 8, radius)

    # With turns, the result is at least about π/8.
    # Without, the error over the result grows with t, and the largest t gives about π/8 too.
    t = Bound(radius, 4 * U * radius)
    z = b.rounded(t * t)
    linear = b.fma(Bound(Fraction(2)), Bound(RIGHT_HI, abs(PI / 2 - RIGHT_HI)), t)
    y = b.fma(b.rounded(t * z), b.horner(z, poly.coefficients), linear)
    error = (y.error + poly.error * radius) / (PI / 4 - _atan(radius))

    header.double("ATAN_NARROW_SLOPE", slope, "tan π/8")
    header.polynomial(
        "atan_narrow_poly",
        poly.coefficients,
        f"atan t = t + t³·P(t²) up to tan π/8, within {bits_of(poly.error)}·|t|.",
    )
    header.integer(
        "ATAN_NARROW_MARGIN",
        b.narrow_margin(error),
        f"Covers the relative error of sb_octant_single, {bits_of(error)}.",
    )


@functools.cache
def derive() -> Header:
    header = Header("atan")
    header.double("ATAN_TINY", TINY, "Below this, atan x and asin x round to x.")
    # A quotient of doubles that is not a midpoint is a relative 2^-107 or more from one.
    b.require(power(-2 * DOUBLE - 1) > FLAT**2, "a flat angle rounds as its tangent does")
    header.double("ATAN2_FLAT", FLAT, "Below this, atan2 rounds as y/x does, but for ties.")
    b.require(nearest(PI / 2) == RIGHT_HI, "the short π/2 is also the nearest double")
    header.double("ATAN_RIGHT_HI", RIGHT_HI, "π/2")
    header.double("ATAN_RIGHT_LO", nearest(PI / 2 - RIGHT_HI), "The rest of π/2.")
    header.double("ATAN_LAST_SLOPE", 1 - Fraction(1, TABLE_ROWS), "A row's slope is row/16.")

    rows = [_row(row) for row in range(TABLE_ROWS)]
    publish_arc(header, "atan", rows, terms=5)
    _single(header)

    header.series("atan_wide_angles", [row.angle for row in rows], "atan(row/16)")
    header.series(
        "atan_series",
        wide.series(lambda n: Fraction(1, 2 * n + 3), max(row.t_hi for row in rows) ** 2),
        "(atan t)/t in powers of w = −t², for |t| ≤ 1/31.",
    )
    return header
