"""Constants and error bounds for elementary/exp2.h."""

import functools

import bounds as b
import exp
import reals
from header import TABLE_ROWS, Header, bits_of
from reals import DOUBLE, LN2, nearest


def _pair(header: Header, base: int) -> None:
    name, log = f"EXP{base}", reals.log(base)
    step = exp.STEP / log
    log_hi, log_lo = reals.split(log, DOUBLE, DOUBLE)
    excess = (nearest(step) - step) * log

    k, f = exp.exact_remainder(step, exp.LIMIT / log)
    rest = b.rounded(k * b.constant(excess))
    r_hi, product_lo = b.two_sum(f.size * log_hi)
    small = b.fma(f, b.constant(log - log_hi), b.rounded(exp.delta() + rest))
    error = exp.pair_error(r_hi, b.rounded(small + product_lo))

    header.double(f"{name}_STEPS_PER_UNIT", nearest(1 / step), f"256·log₂{base}")
    header.double(f"{name}_STEP", nearest(step), "Its reciprocal.")
    if excess:
        header.double(f"{name}_STEP_EXCESS", nearest(excess), f"That step's error, times ln{base}.")
    header.double(f"{name}_LOG_HI", log_hi, f"ln{base}")
    header.double(f"{name}_LOG_LO", log_lo, f"The rest of ln{base}.")
    header.double(
        f"{name}_ERROR", error, f"The absolute error of sb_exp{base}_pair: {bits_of(error)}."
    )


def _single(header: Header, base: int) -> None:
    name, log = f"EXP{base}_NARROW", reals.log(base)
    step = LN2 / log / TABLE_ROWS
    poly, error = exp.single(base)

    header.double(f"{name}_STEPS_PER_UNIT", nearest(1 / step), f"16·log₂{base}")
    header.double(f"{name}_STEP", nearest(step), "Its reciprocal.")
    header.polynomial(
        f"{name.lower()}_poly",
        poly.coefficients,
        f"{base}ʳ = 1 + r·P(r), within {bits_of(poly.error)}.",
    )
    header.integer(
        f"{name}_MARGIN",
        b.narrow_margin(error),
        f"Covers the relative error of sb_exp{base}_single, {bits_of(error)}.",
    )


@functools.cache
def derive() -> Header:
    header = Header("exp2", includes="../arith/wide.h")
    for base in (2, 10):
        _pair(header, base)
        _single(header, base)

    log = reals.log(10)
    below, above = exp.binade_bounds(log)
    header.double("EXP10_BELOW_BINADE", below, "A little less than log₁₀2.")
    header.double("EXP10_ABOVE_BINADE", above, "A little more than log₁₀2.")
    header.wide("exp10_log", log, "ln10")
    return header
