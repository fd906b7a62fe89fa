"""Constants, tables and error bounds for elementary/exp.h."""

import functools
from fractions import Fraction

import bounds as b
import reals
import sollya
from bounds import HALF, Bound
from header import TABLE_ROWS, Header, bits_of
from reals import DOUBLE, LN2, nearest, power

# Beyond these sizes, eˣ rounds to zero or overflows.
LIMIT = Fraction(746)
NARROW_LIMIT = Fraction(110)
LO_LIMIT = power(-30)  # for the low part of an argument
FACTOR_BITS = 26  # two such factors have an exact product
NUDGE = power(-100)  # lost in the error bounds, yet its square is far from subnormal
STEP = LN2 / TABLE_ROWS**2
ZERO_BINADES = 1075  # 2^±this rounds to zero or overflows
NARROW_BINADES = 158  # the same for the narrower formats, well clear of the tie


def _reduction(step: Fraction, limit: Fraction) -> tuple[Fraction, Fraction]:
    """The largest |k| and |x − k·step|. The rounding of 1/step moves x/step a little."""
    return limit / step + 1, step * (HALF + limit * b.constant(1 / step).error)


def exact_remainder(step: Fraction, limit: Fraction) -> tuple[Bound, Bound]:
    """k, and x − k·nearest(step), which is exact."""
    k, distance = _reduction(step, limit)
    size = distance + k * b.constant(step).error
    # Either k is zero, or |x| is about step/2 or more, and so has no finer a last place.
    b.require_exact(size, reals.last_place(step - size), "the remainder")
    return Bound(k), Bound(size)


def factor_rows(divisor: int, bits: int = FACTOR_BITS) -> list[tuple[Fraction, Fraction]]:
    """(t, δ) with t·e^δ = 2^(row/divisor). δ is not yet rounded."""
    values = [reals.exp2(Fraction(row, divisor)) for row in range(TABLE_ROWS)]
    return [(nearest(v, bits), reals.log(v / nearest(v, bits))) for v in values]


COARSE, FINE = factor_rows(TABLE_ROWS), factor_rows(TABLE_ROWS**2)


def delta() -> Bound:
    """That of sb_exp_power_of."""
    coarse, fine = (b.worst([b.constant(d) for _, d in rows]) for rows in (COARSE, FINE))
    return b.rounded(coarse + fine)


def _reduced() -> tuple[Bound, Bound]:
    """r_hi and r_lo in sb_exp_of_pair."""
    k, r_hi = exact_remainder(STEP, LIMIT)
    return r_hi, b.fma(k, b.constant(STEP - nearest(STEP)), b.rounded(delta() + Bound(LO_LIMIT)))


def _radius(r_hi: Bound, r_lo: Bound) -> Fraction:
    r = b.rounded(r_hi + r_lo)
    return r.size + r.error


@functools.cache
def _poly() -> sollya.Fit:
    radius = _radius(*_reduced())
    return sollya.fit("exp(x)", known="1 + x", powers=range(2, 6), radius=radius, error="absolute")


def _low_part(r_hi: Bound, r_lo: Bound) -> Bound:
    """y.lo in sb_exp_times, for an argument that may have been nudged."""
    b.require(_radius(r_hi, r_lo) <= _radius(*_reduced()), "r is in the polynomial's range")
    r = b.rounded(r_hi + r_lo)
    t = Bound(COARSE[-1][0] * FINE[-1][0])
    rest = b.fma(b.rounded(r * r), b.horner(r, _poly().coefficients), r_lo)
    _, lo = b.fma_pair(t.size * (1 + r_hi.size))
    # The nudge moves x by at most twice its size, and no base has a logarithm near 4.
    return b.fma(t, rest.off_by(_poly().error + 8 * NUDGE), lo)


def low_part() -> Bound:
    """y.lo in sb_exp_of_pair."""
    return _low_part(*_reduced())


def tested_error(lo: Bound) -> Fraction:
    """The error to give to sb_test_scaled_extreme, which rounds lo once more."""
    lo = b.rounded(lo)
    return b.published(b.pair_test_error(lo.error, lo.size))


def pair_error(r_hi: Bound, r_lo: Bound) -> Fraction:
    """The absolute error of sb_exp_times, with that of the rounding test."""
    return tested_error(_low_part(r_hi, r_lo))


def binade_bounds(log_base: Fraction) -> tuple[Fraction, Fraction]:
    """Short numbers on either side of log_b(2), for sb_exp_classify."""
    below, above = reals.below(LN2 / log_base, bits=12), reals.above(LN2 / log_base, bits=12)
    b.require(ZERO_BINADES * above * log_base < LIMIT, "what is not saturated is in range")
    b.require(NARROW_BINADES * above * log_base < NARROW_LIMIT, "the clamp is in range")
    return below, above


def narrow_remainder(step: Fraction, limit: Fraction) -> Bound:
    """r in sb_exp_single_reduce, for |x| ≤ limit."""
    k, distance = _reduction(step, limit)
    drift = k * b.constant(step).error
    return b.rounded(Bound(distance + drift, drift))


@functools.cache
def single(base: int | None = None) -> tuple[sollya.Fit, Fraction]:
    """The polynomial and the relative error of sb_exp_single_finish. The default base is e."""
    function, log_base = (f"{base}^x", reals.log(base)) if base else ("exp(x)", Fraction(1))
    r = narrow_remainder(LN2 / log_base / TABLE_ROWS, NARROW_LIMIT / log_base)
    radius = r.size + r.error
    poly = sollya.fit(function, known="1", powers=range(1, 6), radius=radius, error="absolute")

    # Everything is in proportion to t, so take it as 1, rounded.
    t = b.rounded(Bound(Fraction(1)))
    y = b.fma(b.rounded(t * r), b.horner(r, poly.coefficients), t).off_by(poly.error)
    return poly, y.error / reals.exp(-radius * log_base)


def _pair(header: Header) -> None:
    step_hi, step_lo = reals.split(STEP, DOUBLE, DOUBLE)
    poly, error = _poly(), pair_error(*_reduced())

    header.double("EXP_LIMIT", LIMIT, "Beyond this size, eˣ rounds to zero or overflows.")
    header.double("EXP_LO_LIMIT", LO_LIMIT, "The largest low part that an argument may have.")
    header.double("EXP_NUDGE", NUDGE, "Every bound allows for adding this to the argument.")
    header.double("EXP_STEPS_PER_UNIT", nearest(1 / STEP), "256/ln2")
    header.double("EXP_STEP_HI", step_hi, "ln2/256")
    header.double("EXP_STEP_LO", step_lo, "The rest of ln2/256.")
    for name, rows, divisor in (("coarse", COARSE, 16), ("fine", FINE, 256)):
        stored = [(factor, nearest(d)) for factor, d in rows]
        header.table(f"exp_{name}", stored, f"(t, δ), with t·e^δ = 2^(row/{divisor}).")
    header.polynomial(
        "exp_poly", poly.coefficients, f"eʳ = 1 + r + r²·P(r), within {bits_of(poly.error)}."
    )
    header.double("EXP_ERROR", error, f"The absolute error of sb_exp_of_pair: {bits_of(error)}.")


def _single(header: Header) -> None:
    step = LN2 / TABLE_ROWS
    poly, error = single()

    powers = [[nearest(reals.exp2(Fraction(row, TABLE_ROWS)))] for row in range(TABLE_ROWS)]
    header.double("EXP_NARROW_LIMIT", NARROW_LIMIT, "SB_EXP_LIMIT for the narrower formats.")
    header.integer("EXP_NARROW_BINADES", NARROW_BINADES, "A little less than that, over ln2.")
    header.double("EXP_NARROW_STEPS_PER_UNIT", nearest(1 / step), "16/ln2")
    header.double("EXP_NARROW_STEP", nearest(step), "ln2/16")
    header.table("exp_narrow_powers", powers, "2^(row/16)")
    header.polynomial(
        "exp_narrow_poly", poly.coefficients, f"eʳ = 1 + r·P(r), within {bits_of(poly.error)}."
    )
    header.integer(
        "EXP_NARROW_MARGIN",
        b.narrow_margin(error),
        f"Covers the relative error of sb_exp_single, {bits_of(error)}.",
    )


@functools.cache
def derive() -> Header:
    header = Header("exp")
    header.double("EXP_INVERSE_LN2", nearest(1 / LN2), "1/ln2")
    below, above = binade_bounds(Fraction(1))
    header.double("EXP_BELOW_LN2", below, "A little less than ln2.")
    header.double("EXP_ABOVE_LN2", above, "A little more than ln2.")
    _pair(header)
    _single(header)
    return header
