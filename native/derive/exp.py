"""Constants, tables and error bounds for elementary/exp.h."""

import functools
from fractions import Fraction

import bounds as b
import reals
import sollya
from bounds import HALF, Bound, U
from header import TABLE_ROWS, Header, bits_of
from reals import DOUBLE, LN2, nearest, power

# Beyond these sizes, eˣ rounds to zero or overflows.
LIMIT = Fraction(746)
NARROW_LIMIT = Fraction(110)
LO_LIMIT = power(-30)  # for the low part of an argument
FACTOR_BITS = 26  # two such factors have an exact product


def _reduction(step: Fraction, limit: Fraction) -> tuple[Fraction, Fraction]:
    """The largest |k| and |x − k·step|. The rounding of 1/step moves x/step by up to U·|k|."""
    k = limit / step + 1
    return k, step * (HALF + U * k)


def _factor_rows(divisor: int) -> list[tuple[Fraction, Fraction]]:
    """(t, δ) with t·e^δ = 2^(row/divisor). δ is not yet rounded."""
    values = [reals.exp2(Fraction(row, divisor)) for row in range(TABLE_ROWS)]
    return [(nearest(v, FACTOR_BITS), reals.log(v / nearest(v, FACTOR_BITS))) for v in values]


def _pair(header: Header) -> None:
    step = LN2 / TABLE_ROWS**2
    step_hi, step_lo = reals.split(step, DOUBLE, DOUBLE)
    coarse, fine = _factor_rows(TABLE_ROWS), _factor_rows(TABLE_ROWS**2)

    k, distance = _reduction(step, LIMIT)
    r_hi = Bound(distance + k * abs(step - step_hi))
    # Either k is zero, or |x| is about step/2 or more, and so has no finer a last place.
    b.require_exact(r_hi.size, reals.last_place(step - r_hi.size), "r_hi")
    deltas = [b.worst([b.constant(delta) for _, delta in rows]) for rows in (coarse, fine)]
    small = b.rounded(b.rounded(deltas[0] + deltas[1]) + Bound(LO_LIMIT))
    r_lo = b.fma(Bound(k), b.constant(step - step_hi), small)
    r = b.rounded(r_hi + r_lo)
    poly = sollya.fit(
        "exp(x)", known="1 + x", powers=range(2, 6), radius=r.size + r.error, error="absolute"
    )

    t = Bound(coarse[-1][0] * fine[-1][0])
    rest = b.fma(b.rounded(r * r), b.horner(r, poly.coefficients), r_lo).off_by(poly.error)
    _, lo = b.fma_pair(t.size * (1 + r_hi.size))
    lo = b.fma(t, rest, lo)
    lo = b.rounded(lo)  # in sb_test_scaled_extreme
    error = b.published(b.pair_test_error(lo.error, lo.size))

    header.double("EXP_LIMIT", LIMIT, "Beyond this size, eˣ rounds to zero or overflows.")
    header.double("EXP_LO_LIMIT", LO_LIMIT, "The largest low part that an argument may have.")
    header.double("EXP_STEPS_PER_UNIT", nearest(1 / step), "256/ln2")
    header.double("EXP_STEP_HI", step_hi, "ln2/256")
    header.double("EXP_STEP_LO", step_lo, "The rest of ln2/256.")
    for name, rows, divisor in (("coarse", coarse, 16), ("fine", fine, 256)):
        stored = [(factor, nearest(delta)) for factor, delta in rows]
        header.table(f"exp_{name}", stored, f"(t, δ), with t·e^δ = 2^(row/{divisor}).")
    header.polynomial(
        "exp_poly", poly.coefficients, f"eʳ = 1 + r + r²·P(r), within {bits_of(poly.error)}."
    )
    header.double("EXP_ERROR", error, f"The absolute error of sb_exp_of_pair: {bits_of(error)}.")


def _single(header: Header) -> None:
    step = LN2 / TABLE_ROWS
    k, distance = _reduction(step, NARROW_LIMIT)
    drift = k * b.constant(step).error
    r = b.rounded(Bound(distance + drift, drift))
    radius = r.size + r.error
    poly = sollya.fit("exp(x)", known="1", powers=range(1, 6), radius=radius, error="absolute")

    # Everything is in proportion to t, so take it as 1, rounded.
    t = b.rounded(Bound(Fraction(1)))
    y = b.fma(b.rounded(t * r), b.horner(r, poly.coefficients), t).off_by(poly.error)
    error = y.error / reals.exp(-radius)

    powers = [[nearest(reals.exp2(Fraction(row, TABLE_ROWS)))] for row in range(TABLE_ROWS)]
    header.double("EXP_NARROW_LIMIT", NARROW_LIMIT, "SB_EXP_LIMIT for the narrower formats.")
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
    header.double("EXP_BELOW_LN2", reals.below(LN2, bits=12), "A little less than ln2.")
    _pair(header)
    _single(header)
    return header
