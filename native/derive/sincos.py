"""Constants, tables and error bounds for elementary/sincos.h and angle.h.

The error in a row of the table is a polynomial in |r| and |k| with no negative coefficient. In
row 0, where the result is near zero, its part without r is the reduction's error, which is charged
to x. The remainder, divided by |r|, grows with |r|, so the edge of the row gives the bound.
"""

import functools
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction

import bounds as b
import reals
import sollya
from bounds import HALF, ZERO, Bound, U
from header import TABLE_ROWS, Header, bits_of
from reals import DOUBLE, PI, nearest, power

LIMIT = power(23)
TINY = power(-27)  # x²/2 is then a quarter of the last place below 1
STEP = PI / TABLE_ROWS
MOST_STEPS = LIMIT / STEP + 1
MID_BITS = DOUBLE - reals.exponent_of(MOST_STEPS) - 1  # so that k·STEP_MID is exact
STEP_HI, STEP_MID, STEP_LO = reals.split(STEP, DOUBLE, MID_BITS, DOUBLE)
FIRST_REST = STEP * (HALF + U * MOST_STEPS) + MOST_STEPS * abs(STEP - STEP_HI)  # x − k·STEP_HI
RADIUS = (FIRST_REST + MOST_STEPS * abs(STEP_MID)) * (1 + U)  # the largest |rest.hi|
NARROW_RADIUS = PI * (HALF + 3 * U * (LIMIT / PI + 2))
LARGE_RELATIVE_ERROR = b.PAIR_ERROR + 2 * U**2  # in sb_reduce_large: a product, and π as a pair
SINGLE = 24

# An angle's rest.lo, given the size of its rest.hi.
LowPart = Callable[[Fraction], Bound]


@functools.cache
def closest_to_a_zero(precision: int, limit: Fraction) -> Fraction:
    """A lower bound on the distance from an x in [1, limit) to any multiple of π/2."""
    units = (power(e + 1 - precision) for e in range(reals.exponent_of(limit)))
    return min(reals.closest_to_integer(2 * unit / PI, 1 << precision) for unit in units) * PI / 2


@dataclass(frozen=True)
class Polynomials:
    cubic: Fraction
    sine: sollya.Fit
    cosine: sollya.Fit


@functools.cache
def _fit_pair() -> Polynomials:
    powers = range(3, 12, 2)
    sine = sollya.fit(
        "sin(x)", known="x", powers=powers, radius=RADIUS, error="relative", first_format="DD"
    )
    cosine = sollya.fit(
        "cos(x)", known="1 - x^2/2", powers=range(4, 11, 2), radius=RADIUS, error="absolute"
    )
    cubic = nearest(sine.coefficients[0])
    rest = [sine.coefficients[0] - cubic, *sine.coefficients[1:]]
    return Polynomials(cubic, sollya.Fit(rest, sine.error), cosine)


def reduced_low_part(r: Fraction) -> Bound:
    """From sb_reduce_pair, or from sb_reduce_large but for `large_drift`."""
    _, r_lo = b.fma_pair(r * (1 + U))
    r_lo = b.fma(Bound(MOST_STEPS), b.constant(STEP - STEP_HI - STEP_MID), r_lo)
    return r_lo.off_by(LARGE_RELATIVE_ERROR * r)


def large_drift(step: Fraction) -> Fraction:
    """sb_reduce_large keeps two of three words of the turn, and of those, 104 bits of a step."""
    return 2 * PI * (power(DOUBLE - 192) + power(-128)) + step * power(-2 * (DOUBLE - 1))


def large_narrow_error(step: Fraction) -> Fraction:
    """The relative error of its rest.hi, near a multiple of π/2 and in a narrower format."""
    closest = closest_to_a_zero(SINGLE, power(128))
    return U + 2 * LARGE_RELATIVE_ERROR + large_drift(step) / closest


def _pair_error(row: int, r: Fraction, low_part: LowPart) -> Fraction:
    """The absolute error of sb_sine_pair, with that of the rounding test, for |r.hi| ≤ r."""
    r_hi, r_lo, polynomials = Bound(r), low_part(r), _fit_pair()
    z = b.rounded(r_hi * r_hi)
    _, square_lo = b.two_sum(r * r)
    cube = b.rounded(r_hi * z)
    cube_lo = b.fma(r_hi, square_lo, b.two_sum(r * z.size)[1])
    rough_cosine = Bound(Fraction(1), U + z.error / 2 + r**4 / 24)
    second_order = (r_lo.size + r_lo.error) ** 2 / 2

    sine_hi, sine_lo = b.fma_pair(r)
    sine_lo = b.fma(r_lo, rough_cosine, b.fma(cube_lo, b.exact(polynomials.cubic), sine_lo))
    sine_lo = b.fma(cube, b.horner(z, polynomials.sine.coefficients), sine_lo)
    sine_lo = sine_lo.off_by(polynomials.sine.error * r + second_order)
    rough_sine = sine_hi.off_by(sine_lo.size + sine_lo.error + r_lo.size + r_lo.error)

    drop_lo = b.fma(r_lo, rough_sine, square_lo * Bound(HALF))
    drop_lo = b.fma(b.rounded(z * z), b.horner(z, polynomials.cosine.coefficients), drop_lo)
    drop_lo = drop_lo.off_by(polynomials.cosine.error + second_order)

    s, c = reals.sinpi(Fraction(row, TABLE_ROWS)), reals.sinpi(Fraction(row, TABLE_ROWS) + HALF)
    s_hi, c_hi = b.exact(nearest(s)), b.exact(nearest(c))
    s_lo, c_lo = b.constant(s - nearest(s)), b.constant(c - nearest(c))
    linear = c_hi.size * sine_hi.size
    if row:
        # sine.hi is within r⁵/100 of sin r.hi.
        most = c_hi.size * (reals.sin(r) + r**5 / 100)
        b.require(most <= s_hi.size / 2, "s − linear.hi is exact")
    linear_hi, linear_lo = b.fma_pair(s_hi.size + linear)
    _, y_lo = b.fma_pair(linear_hi.size)
    small = b.fma(c_lo, rough_sine, b.rounded(linear_lo + y_lo))
    small = b.fma(s_lo, rough_cosine.off_by(r_lo.size + r_lo.error), small)
    lo = b.fma(s_hi, drop_lo, b.fma(c_hi, sine_lo, small))
    return b.pair_test_error(lo.error, lo.size)


def pair_error(low_part: LowPart) -> Fraction:
    """The error of sb_sine_pair over |hi|, or over the true sine, less what it is at r = 0."""
    r = RADIUS
    ratios = [(_pair_error(0, r, low_part) - _pair_error(0, ZERO, low_part)) / (r - r**3 / 5)]
    for row in range(1, TABLE_ROWS):
        # hi lacks the terms in r⁴ and above.
        least = reals.sin(min(row, TABLE_ROWS - row) * STEP - r) - r**4 / 20
        ratios.append(_pair_error(row, r, low_part) / least)
    return max(ratios)


def _pair(header: Header) -> None:
    # Either k is zero, or x is about STEP/2 or more, and so has no finer a last place.
    b.require_exact(FIRST_REST, reals.last_place(STEP - FIRST_REST), "x − k·STEP_HI")
    b.require(
        reals.last_place(MOST_STEPS * STEP_MID) <= reals.last_place(STEP - FIRST_REST),
        "taking away k·STEP_MID is a fast two-sum",
    )
    polynomials = _fit_pair()

    # In row 0, k ≥ 8 unless it is 0, so x > (k − 1)·STEP ≥ 7/8·k·STEP.
    at_zero = _pair_error(0, ZERO, reduced_low_part)
    reduction_error = b.published(at_zero / (MOST_STEPS * STEP * Fraction(7, 8)))
    error = b.published(pair_error(reduced_low_part))

    header.double("SIN_TINY", TINY, "Up to here, sin x rounds to x and cos x to 1.")
    header.double("SIN_STEPS_PER_UNIT", nearest(1 / STEP), "16/π")
    header.double("SIN_STEP_HI", STEP_HI, "π/16")
    header.double("SIN_STEP_MID", STEP_MID, f"The next {MID_BITS} bits of π/16.")
    header.double("SIN_STEP_LO", STEP_LO, "The rest of π/16.")
    for name, phase in (("sin", ZERO), ("cos", HALF)):
        values = [reals.sinpi(Fraction(row, TABLE_ROWS) + phase) for row in range(TABLE_ROWS)]
        rows = [reals.split(value, DOUBLE, DOUBLE) for value in values]
        header.table(f"{name}_table", rows, f"{name}(row·π/16), in two parts.")
    header.double("SIN_CUBIC", polynomials.cubic, "About −1/6.")
    sine, cosine = polynomials.sine, polynomials.cosine
    header.polynomial(
        "sin_poly",
        sine.coefficients,
        f"sin r = r + r³·(SB_SIN_CUBIC + S(r²)), within a relative {bits_of(sine.error)}.",
    )
    header.polynomial(
        "cos_poly",
        cosine.coefficients,
        f"cos r = 1 − r²/2 + r⁴·C(r²), within {bits_of(cosine.error)}.",
    )
    header.double("SIN_ERROR", error, f"The relative error of sb_sine_pair: {bits_of(error)}.")
    header.double("SIN_REDUCTION_ERROR", reduction_error, "The error of sb_reduce_pair, over x.")
    large_error = b.published(b.pair_test_error(large_drift(STEP), ZERO))
    header.double("SIN_LARGE_ERROR", large_error, "The error of sb_reduce_large.")


@functools.cache
def _fit_single() -> sollya.Fit:
    powers = range(3, 14, 2)
    return sollya.fit("sin(x)", known="x", powers=powers, radius=NARROW_RADIUS, error="relative")


def single_error(relative: Fraction) -> Fraction:
    """The relative error of sb_sine_single, given that of its angle."""
    r = Bound(NARROW_RADIUS * (1 + relative), NARROW_RADIUS * relative)
    z = b.rounded(r * r)
    y = b.fma(b.rounded(r * z), b.horner(z, _fit_single().coefficients), r)
    return y.error / reals.sin(NARROW_RADIUS) + _fit_single().error


def _single(header: Header) -> None:
    pi_hi, pi_lo = reals.split(PI, DOUBLE, DOUBLE)
    # Both steps round something within k·|π − pi_hi| of r; pi_lo is itself rounded.
    drift = (LIMIT / PI + 2) * (U * abs(PI - pi_hi) * 2 + abs(PI - pi_hi - pi_lo))
    poly = _fit_single()
    relative = 3 * U + drift / closest_to_a_zero(SINGLE, LIMIT)
    error = single_error(max(relative, large_narrow_error(PI)))

    header.double("SIN_INVERSE_PI", nearest(1 / PI), "1/π")
    header.double("SIN_PI_HI", pi_hi, "π")
    header.double("SIN_PI_LO", pi_lo, "The rest of π.")
    header.polynomial(
        "sin_narrow_poly",
        poly.coefficients,
        f"sin r = r + r³·P(r²) up to π/2, within a relative {bits_of(poly.error)}.",
    )
    header.integer(
        "SIN_NARROW_MARGIN",
        b.narrow_margin(error),
        f"Covers the relative error of sb_sine_single, {bits_of(error)}.",
    )


@functools.cache
def derive() -> Header:
    b.require(closest_to_a_zero(DOUBLE, power(1024)) > power(-62), "sb_reduce_angle is long enough")
    header = Header("sincos")
    header.double("SIN_LIMIT", LIMIT, "From here on, an angle is reduced in integers.")
    _pair(header)
    _single(header)
    return header
