"""Constants, tables and error bounds for elementary/tan.h.

The result is tan(a + atan t), so an error ε in t = tan r makes a relative error of ε/|t| in the
rows of the zero and the pole, and at most ε/|sin·cos| of the angle in the others. As in sincos.py,
ε is a polynomial in |r| and |k| with no negative coefficient, whose part without r is a drift.
"""

import functools
from fractions import Fraction

import gmpy2

import bounds as b
import reals
import sincos
import sinpi
import sollya
from bounds import HALF, ZERO, Bound, U
from header import TABLE_ROWS, Header, bits_of
from reals import DOUBLE, nearest, power
from sincos import LIMIT, MOST_STEPS, RADIUS, STEP, STEP_HI

ONE = Bound(Fraction(1))
# Covers second-order terms, such as hi in place of the result, of relative size up to 2^-40.
SLACK = 1 + power(-36)
LEAST_SINE_COSINE = reals.sin(2 * (STEP - RADIUS)) / 2


def _tan(x: Fraction) -> Fraction:
    return reals.evaluate(gmpy2.tan, x)


def _ratio(row: int) -> tuple[Fraction, Fraction]:
    """Doubles whose quotient is tan(row·π/16) to twice their precision, by a continued fraction."""
    quarter = TABLE_ROWS // 2
    if row > quarter:
        s, c = _ratio(TABLE_ROWS - row)
        return s, -c
    if row > quarter // 2:
        c, s = _ratio(quarter - row)
        return s, c
    ratio = _tan(row * STEP).limit_denominator(1 << DOUBLE)
    unit = power(reals.exponent_of(Fraction(ratio.denominator)))
    return ratio.numerator / unit, ratio.denominator / unit


def _table(header: Header) -> Fraction:
    """Returns the relative error that the table gives to a result."""
    rows = [_ratio(row) for row in range(TABLE_ROWS)]
    t = _tan(RADIUS) * SLACK
    for s, c in rows:
        smaller, larger = sorted([abs(s), abs(c)])
        b.require(not smaller or larger * t <= smaller / 2, "sb_tangent_line rounds only lo")
    header.table("tan_ratios", rows, "(s, c), with s/c = tan(row·π/16).")
    angles = [reals.evaluate(gmpy2.atan2, s, c) for s, c in rows]
    return max(abs(angle - row * STEP) for row, angle in enumerate(angles)) / LEAST_SINE_COSINE


def _rest_error(r: Fraction, low_part: sincos.LowPart, poly: sollya.Fit) -> Fraction:
    """The absolute error of t in sb_tangent_pair, for |r.hi| ≤ r."""
    r_hi, r_lo = Bound(r), low_part(r)
    z = b.rounded(r_hi * r_hi)
    cube = b.rounded(r_hi * z)
    cube_lo = b.fma(r_hi, b.two_sum(r * r)[1], b.two_sum(r * z.size)[1])

    cubic, *higher = poly.coefficients
    t_hi, t_lo = b.fma_pair(_tan(r))
    rough = t_hi.off_by(r**5 / 7 + 4 * U * r)  # as tan r.hi, whose next term is 2r⁵/15
    t_lo = b.fma(r_lo, b.fma(rough, rough, ONE), b.fma(cube_lo, b.exact(nearest(cubic)), t_lo))
    t_lo = b.fma(cube, b.horner(z, [cubic - nearest(cubic), *higher]), t_lo)
    lo = r_lo.size + r_lo.error
    second_order = 2 * (r + lo) * lo**2
    return t_lo.error + poly.error * _tan(r) + second_order


def _pair(header: Header, table_error: Fraction) -> None:
    powers = range(3, 16, 2)
    poly = sollya.fit(
        "tan(x)", known="x", powers=powers, radius=RADIUS, error="relative", first_format="DD"
    )
    # t.lo is the larger part only if r.hi is as small as k·STEP_LO, and then t.hi is r.hi.
    b.require(
        reals.last_place(4 * sincos.reduced_low_part(ZERO).size)
        <= reals.last_place(sincos.STEP_MID, sincos.MID_BITS),
        "t is summed by a fast two-sum",
    )

    drift = _rest_error(ZERO, sincos.reduced_low_part, poly)
    large_drift = sincos.large_drift(STEP)
    b.require(
        max(drift, large_drift) < power(-40) * sincos.closest_to_a_zero(DOUBLE, power(1024)),
        "a drift acts through the derivative alone",
    )
    # The edge of the first row is also where the other rows are worst.
    edge = max(_rest_error(RADIUS, low, poly) for low in (sincos.reduced_low_part, sinpi.low_part))
    rest_error = edge / min(RADIUS, LEAST_SINE_COSINE)
    # A line is at least as large as its product, so it is tight, and its two roundings are small.
    line_lo = b.fma(ONE, Bound(U * SLACK), b.fma_pair(SLACK)[1])
    quotient_lo = 2 * line_lo.size + power(-51)
    error = (rest_error + table_error + 2 * line_lo.error + b.PAIR_ERROR) * SLACK
    error = b.published(b.pair_test_error(error, quotient_lo))
    # At a zero or a pole, k ≥ 8 unless it is 0, so x > 7/8·k·STEP.
    reduction_error = drift / (MOST_STEPS * STEP * Fraction(7, 8))

    cubic, *higher = poly.coefficients
    header.double("TAN_CUBIC", nearest(cubic), "About 1/3.")
    header.polynomial(
        "tan_poly",
        [cubic - nearest(cubic), *higher],
        f"tan r = r + r³·(SB_TAN_CUBIC + T(r²)), within a relative {bits_of(poly.error)}.",
    )
    header.double("TAN_ERROR", error, f"The relative error of sb_tangent_pair: {bits_of(error)}.")
    header.double(
        "TAN_REDUCTION_ERROR",
        b.published(reduction_error * SLACK),
        "The drift of an angle from sb_reduce_pair, over x.",
    )
    header.double(
        "TAN_LARGE_ERROR",
        b.published(large_drift * SLACK),
        "The drift of an angle from sb_reduce_large.",
    )


def _single(header: Header, table_error: Fraction) -> None:
    # The first part of the step is taken away exactly, as in sb_reduce_pair.
    drift = MOST_STEPS * b.constant(STEP - STEP_HI).error
    relative = max(
        U * SLACK + drift / sincos.closest_to_a_zero(sincos.SINGLE, LIMIT),
        sincos.large_narrow_error(STEP),
        2 * U * SLACK,  # in sb_times_pi
    )
    radius = RADIUS * SLACK
    poly = sollya.fit("tan(x)", known="x", powers=range(3, 10, 2), radius=radius, error="relative")

    r = Bound(RADIUS, RADIUS * relative)
    z = b.rounded(r * r)
    t = b.fma(b.rounded(r * z), b.horner(z, poly.coefficients), r).off_by(poly.error * _tan(radius))
    # The two lines and their quotient are rounded once each.
    error = (t.error / min(RADIUS, LEAST_SINE_COSINE) + table_error + 3 * U) * SLACK

    header.double("TAN_STEP_LO", nearest(STEP - STEP_HI), "What SB_SIN_STEP_HI lacks of π/16.")
    header.polynomial(
        "tan_narrow_poly",
        poly.coefficients,
        f"tan r = r + r³·P(r²), within a relative {bits_of(poly.error)}.",
    )
    header.integer(
        "TAN_NARROW_MARGIN",
        b.narrow_margin(error),
        f"Covers the relative error of sb_tangent_single, {bits_of(error)}.",
    )


@functools.cache
def derive() -> Header:
    b.require(_tan(sincos.TINY) / sincos.TINY - 1 < U * HALF, "a tiny tan x rounds to x")
    header = Header("tan")
    table_error = _table(header)
    _pair(header, table_error)
    _single(header, table_error)
    return header
