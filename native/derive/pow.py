"""Constants and error bounds for elementary/pow.h.

The relative error of log x, times the largest |y·log x| that matters, is the absolute error of the
argument of exp. The logarithms are bounded over the cells of log.py, and in the same way.
"""

import functools
from fractions import Fraction

import bounds as b
import exp
import log
import reals
import sollya
from bounds import HALF, ZERO, Bound, U
from header import Header, bits_of
from reals import DOUBLE, LN2, power

NARROW_SHORT_BITS = 32
FLOAT32 = 24
PRODUCT_BITS = 11  # the accurate path multiplies out powers below 2^this
MOST_PAIR = Fraction(201, 100)  # above the y of sb_exp_of_pair, and its ideal value


def _log_pair_error(
    cell: log.Cell, third: Fraction, poly: list[Fraction], poly_error: Fraction
) -> Bound:
    """|lo| and the error of sb_pow_log_pair, both over |log x|."""
    t = Bound(ZERO if cell.has_one else U)
    r = Bound(cell.radius + t.size)
    coarse_lo, fine_lo, ln2_lo = (
        b.constant(log.split_log(x)[1]) for x in (*(1 / c for c in cell.factors), Fraction(2))
    )
    square_hi, square_lo = b.two_sum(r.size**2)
    b.require(r.size < HALF / 2, "q.hi and series.hi are within a factor of two of their addends")
    q_hi, q_lo = b.fma_pair(HALF + r.size * third)
    q_lo = b.fma(r, b.horner(r, poly), q_lo)
    _, series_lo = b.fma_pair(r.size + square_hi.size * q_hi.size)
    first = b.fma(t, r, t)
    correction = b.fma(first, square_hi.off_by(square_lo.size), first)
    # log(1 + r + t) − log(1 + r) = t·(1 − r)·(1 + r²) + t·r⁴/(1 + r) − (less than t²)
    dropped = t.size * r.size**4 / (1 - r.size) + t.size**2
    dropped += square_lo.size * (q_lo.size + q_lo.error) + poly_error * -reals.log(1 - r.size)

    ratios = []
    for e, least, most in cell.exponent_ranges():
        base_lo = b.rounded(b.fma(Bound(e), ln2_lo, coarse_lo) + fine_lo)
        small = b.rounded(b.rounded(base_lo + correction) + series_lo)
        # base_hi is a multiple of HI_UNIT, and so of series.hi's last place.
        _, sum_lo = b.two_sum(2 * (most + small.size + square_hi.size * q_lo.size))
        lo = b.fma(square_hi, q_lo, b.fma(square_lo, q_hi, b.rounded(small + sum_lo)))
        ratios.append(Bound(lo.size / least, (lo.error + dropped) / least))
    return b.worst(ratios)


def _log_single_error(cell: log.Cell, poly: sollya.Fit) -> Fraction:
    """The relative error of sb_pow_log_single. Its r is exact, since x is narrow."""
    b.require(FLOAT32 + log.FACTOR_BITS <= DOUBLE, "m·c₁ is a double")
    r = Bound(cell.radius)
    table = b.constant(reals.log(cell.factors[0]))
    quadratic = b.rounded(r * r) * b.horner(r, poly.coefficients)
    ratios = []
    for e, least, _ in cell.exponent_ranges():
        base = b.fma(Bound(e), b.constant(LN2), table)
        y = b.rounded(quadratic + b.rounded(r + base))
        ratios.append(y.off_by(poly.error * -reals.log(1 - r.size)).error / least)
    return max(ratios)


def _reach(binades: int, limit: Fraction, log_error: Fraction) -> Fraction:
    """Above |z|, in the lanes where sb_exp_classify finds y·log_x.hi within so many binades."""
    reach = binades * exp.derive().values["EXP_ABOVE_LN2"] * (1 + U) ** 3 / (1 - log_error)
    b.require(reach * (1 + log_error) < limit, "z is in the range of exp")
    return reach


def _pair(header: Header) -> Fraction:
    cells = log.all_fine_cells()
    fit = sollya.fit(
        "log1p(x)",
        known="x - x^2/2",
        powers=range(3, 9),
        radius=max(cell.radius for cell in cells) + U,
        error="relative",
        first_format="DD",
    )
    third, third_lo = reals.split(fit.coefficients[0], DOUBLE, DOUBLE)
    b.require(third + third_lo == fit.coefficients[0], "the coefficient of r³ is two doubles")
    poly = [third_lo, *fit.coefficients[1:]]
    log_lo = b.worst([_log_pair_error(cell, third, poly, fit.error) for cell in cells])

    # sb_pow_exponent. Of y·log.hi, z.hi lacks its own rounding and the rounded y·log.lo.
    hi_error = log_lo.size + log_lo.error + U
    reach = _reach(exp.ZERO_BINADES, exp.LIMIT, hi_error)
    values = exp.derive().values
    b.require(
        values["EXP_BELOW_LN2"] / (1 - hi_error) < LN2 < values["EXP_ABOVE_LN2"] / (1 + hi_error),
        "y·log_x.hi is good enough for sb_exp_classify",
    )
    low_product = b.rounded(Bound(reach * log_lo.size))
    lack = b.rounded(Bound(low_product.size + reach * U))
    z_lo = b.rounded(Bound(low_product.error + reach * U + lack.error, lack.error))
    b.require(z_lo.size <= exp.LO_LIMIT, "sb_exp_of_pair takes z.lo")
    z_error = z_lo.error + reach * log_lo.error + 2 * exp.NUDGE * exp.LIMIT
    error = values["EXP_ERROR"] + MOST_PAIR * (reals.exp(z_error) - 1) * (1 + 4 * U)
    error = b.published(error)

    header.double("POW_THIRD", third, "The coefficient of r³ in log(1 + r).")
    header.polynomial(
        "pow_log_poly",
        poly,
        f"log(1 + r) = r + r²·(r·SB_POW_THIRD − 1/2 + r·P(r)), within a relative "
        f"{bits_of(fit.error)}.\n   With rounding, sb_pow_log_pair errs by a relative "
        f"{bits_of(log_lo.error)}.",
    )
    header.double("POW_ERROR", error, f"The absolute error of the pair for xʸ: {bits_of(error)}.")
    return error


def _single(header: Header) -> Fraction:
    cells = log.coarse_cells()
    radius = max(cell.radius for cell in cells)
    poly = sollya.fit("log1p(x)", known="x", powers=range(2, 9), radius=radius, error="relative")
    log_error = max(_log_single_error(cell, poly) for cell in cells)

    drift = (1 + log_error) * (1 + U) - 1
    z_error = _reach(exp.NARROW_BINADES, exp.NARROW_LIMIT, drift) * drift
    # A last place is at most 2·U, relative.
    exp_error = exp.derive().values["EXP_NARROW_MARGIN"] * 2 * U
    error = reals.exp(z_error) / (1 - exp_error) - 1
    margin = b.narrow_margin(error)

    header.polynomial(
        "pow_narrow_log_poly",
        poly.coefficients,
        f"log(1 + r) = r + r²·P(r), within a relative {bits_of(poly.error)}.",
    )
    header.integer(
        "POW_NARROW_MARGIN",
        margin,
        f"Covers the relative error of a single double for xʸ, {bits_of(error)}.",
    )
    return margin * 2 * U


def _short_bits(precision: int) -> int:
    """The most bits in a power that sb_pow_short_lanes lets through.

    It measures log₂ m by the chords between powers of two, for an odd m ≥ 3. In the binade of 2^k a
    chord is at least k, and falls short by less than 0.0861. The measure is cut at 2^-40.
    """
    shortfall = 1 - (1 + reals.log(LN2)) / LN2
    ratio = max(reals.log(3) / LN2 / Fraction(3, 2), 1 + shortfall / 2)
    return int((precision + 1) * ratio * (1 + power(-39))) + 1


def _accurate_error() -> Fraction:
    """Of sb_wide_exp(y·sb_wide_log(x)), from the bounds of the steps inside sb_wide_log."""
    step = power(-255)
    log_m = max(-reals.log(log.FIRST), reals.log(2 * log.FIRST))
    least = LN2 - log_m  # |log x|, unless e = 0; the ratio below is largest for |e| = 1
    log_error = (log_m * power(-250) + LN2 * 2 * step) / least + step
    return exp.LIMIT * (log_error + step) + (exp.LIMIT + 8) * power(-254)


@functools.cache
def derive() -> Header:
    header = Header("pow")
    pair_error, narrow_error = _pair(header), _single(header)

    # An undecided result is within twice the error of a midpoint, and the pair is above 1/2.
    b.require(2 * pair_error < power(-_short_bits(DOUBLE) - 1), "a short power can only tie")
    b.require(_short_bits(FLOAT32) <= NARROW_SHORT_BITS, "a short power fits")
    b.require(narrow_error < power(-NARROW_SHORT_BITS - 2), "rounding finds a short power")
    header.integer(
        "POW_NARROW_SHORT_BITS",
        NARROW_SHORT_BITS,
        "A short power has at most this many bits, and rounding to so many finds it.",
    )

    b.require(_accurate_error() < power(-240), "the accurate path has 240 bits")
    b.require(power(PRODUCT_BITS + 1 - 255) < power(-240), "so has a product of many factors")
    b.require(power(PRODUCT_BITS) > log.MAX_EXPONENT + 1, "every power of two is multiplied out")
    header.double(
        "POW_PRODUCT_LIMIT",
        power(PRODUCT_BITS),
        "The accurate path multiplies out integer powers below this.",
    )
    return header
