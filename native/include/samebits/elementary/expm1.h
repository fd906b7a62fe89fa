/* eˣ − 1, and the steps that it shares with the hyperbolic functions. The constants and the proofs
   of the bounds are in native/derive/expm1.py. */
#ifndef SAMEBITS_ELEMENTARY_EXPM1_H
#define SAMEBITS_ELEMENTARY_EXPM1_H

#include "../arith/convert.h"
#include "../tables/expm1.h"
#include "exp.h"

/* t + t·q. Unlike that of sb_exp_pair, the error of q shrinks as `square` does, and t is exact, so
   that 1 can be taken off a result near to it. */
typedef struct {
    sb_vf64 t;
    sb_pair q;
    sb_vf64 square;
} sb_expm1_parts;

/* eˣ/2^halvings, where t must be a normal number. */
SB_INLINE sb_expm1_parts sb_expm1_split(sb_vf64 x, sb_u64 halvings)
{
    /* x ≈ k·ln2/16. A row is (t, δ), where t·e^δ = 2^(row/16). */
    sb_integer k = sb_nearest_integer(x, SB_EXPM1_STEPS_PER_UNIT);
    sb_pair row = sb_lookup_pair(sb_expm1_powers(), k.bits);
    sb_expm1_parts parts;
    parts.t = sb_add_exponent(row.hi, (k.bits >> SB_TABLE_BITS) - halvings);

    /* r = x − k·ln2/16 + δ, of which r_hi is exact. */
    sb_vf64 r_hi = sb_fma(k.value, sb_splat(-SB_EXPM1_STEP_HI), x);
    sb_vf64 r_lo = sb_fma(k.value, sb_splat(-SB_EXPM1_STEP_LO), row.lo);
    sb_vf64 r = r_hi + r_lo;
    parts.square = r * r;

    /* q = eʳ − 1 = (r_hi + r_hi²/2) + r_lo·(1 + r) + r³·P(r) */
    parts.q = sb_fma_pair(r_hi * 0.5, r_hi, r_hi);
    sb_vf64 small = sb_fma(r_lo, r, r_lo) + parts.q.lo;
    sb_vf64 poly = sb_horner_by_twos(r, sb_expm1_poly(), SB_EXPM1_POLY_TERMS);
    parts.q.lo = sb_fma(parts.square * r, poly, small);
    return parts;
}

/* base + t·q, for a base that is t, or t ± 1 in the same units. */
SB_INLINE sb_pair sb_expm1_join(sb_vf64 base, sb_expm1_parts parts)
{
    sb_pair sum = sb_fma_pair(parts.t, parts.q.hi, base);
    return sb_make_pair(sum.hi, sb_fma(parts.t, parts.q.lo, sum.lo));
}

/* The error of a result of this size that is made from the parts. Each function has its scale. */
SB_INLINE sb_vf64 sb_expm1_error(sb_expm1_parts parts, sb_vf64 scale, sb_vf64 size)
{
    return sb_fma(scale, parts.square, size * SB_EXPM1_FLOOR);
}

/* Errs by less than SB_EXPM1_NARROW_MARGIN last places, for |x| ≤ SB_EXP_NARROW_LIMIT. Where the
   result is subnormal in a narrower format, it is far nearer to x than to any midpoint. */
SB_INLINE sb_vf64 sb_expm1_single(sb_vf64 x)
{
    /* t·eʳ − 1 = t·r·P(r) − (1 − t), in an order that keeps the sign of a zero. */
    sb_exp_reduced e = sb_exp_single_reduce(x, SB_EXP_NARROW_STEPS_PER_UNIT, SB_EXP_NARROW_STEP);
    sb_vf64 poly = sb_horner_by_twos(e.r, sb_expm1_narrow_poly(), SB_EXPM1_NARROW_POLY_TERMS);
    return sb_fma(e.t * e.r, poly, -(1.0 - e.t));
}

/* For x from SB_EXPM1_LOWEST to SB_EXPM1_HIGHEST, and not tiny. */
SB_INLINE sb_attempt sb_expm1_float64(sb_vf64 x)
{
    /* y = (t − 1/2) + t·q is half of the result, so that only the last step can overflow. */
    sb_expm1_parts parts = sb_expm1_split(x, 1);
    sb_pair base = sb_two_sum(parts.t, sb_splat(-0.5));
    sb_pair y = sb_expm1_join(base.hi, parts);
    y.lo = y.lo + base.lo;

    sb_vf64 error = sb_expm1_error(parts, parts.t * SB_EXPM1_ERROR, sb_abs(y.hi));
    sb_attempt attempt = sb_test_pair(y, error);
    attempt.value = attempt.value + attempt.value;
    return attempt;
}

/* The argument of a function that is made from eˣ − 1. */
typedef struct {
    sb_vf64 tame;    /* the one to compute with: clamped, and zero in the lanes that are `known` */
    sb_mask known;   /* NaN, or in float64 so tiny that its powers may be subnormal */
    sb_mask unusual; /* known, or perhaps clamped */
} sb_expm1_argument;

/* −lowest ≤ highest. The narrower formats saturate by SB_EXP_NARROW_LIMIT at the latest. */
SB_INLINE sb_expm1_argument sb_expm1_classify(sb_vf64 x, double tiny, double lowest, double highest,
                                              sb_format format)
{
    sb_vf64 size = sb_abs(x);
    sb_vf64 bottom = sb_splat(lowest);
    sb_vf64 top = sb_splat(highest);
    if (format != SB_FLOAT64) {
        bottom = sb_splat(lowest < -SB_EXP_NARROW_LIMIT ? -SB_EXP_NARROW_LIMIT : lowest);
        top = sb_splat(highest > SB_EXP_NARROW_LIMIT ? SB_EXP_NARROW_LIMIT : highest);
    }
    sb_mask large = sb_not(sb_less(size, -bottom));
    sb_mask known = format == SB_FLOAT64 ? sb_not(sb_less(sb_splat(tiny), size)) : sb_nan_lanes(x);

    sb_expm1_argument argument = {x, known, format == SB_FLOAT64 ? sb_or(large, known) : large};
    if (SB_RARELY(sb_any(argument.unusual)))
        argument.tame = sb_select(known, sb_splat(0), sb_min(sb_max(x, bottom), top));
    return argument;
}

/* Gives `value` to the lanes that are known. It is NaN where the argument was. */
SB_INLINE sb_attempt sb_expm1_settle(sb_attempt attempt, sb_expm1_argument x, sb_vf64 value)
{
    if (SB_RARELY(sb_any(x.unusual)))
        return sb_overrule(attempt, x.known, sb_canonical(value));
    return attempt;
}

/* For a tame x. */
SB_INLINE sb_attempt sb_expm1_attempt(sb_vf64 x, sb_format format)
{
    if (format == SB_FLOAT64)
        return sb_expm1_float64(x);
    return sb_test_narrow(sb_expm1_single(x), SB_EXPM1_NARROW_MARGIN, format);
}

SB_INLINE sb_attempt sb_expm1_fast(sb_vf64 x, sb_format format)
{
    sb_expm1_argument a =
        sb_expm1_classify(x, SB_EXPM1_TINY, SB_EXPM1_LOWEST, SB_EXPM1_HIGHEST, format);
    return sb_expm1_settle(sb_expm1_attempt(a.tame, format), a, x);
}

SB_INLINE sb_attempt sb_expm1_usual(sb_vf64 x, sb_format format)
{
    sb_expm1_argument a =
        sb_expm1_classify(x, SB_EXPM1_TINY, SB_EXPM1_LOWEST, SB_EXPM1_HIGHEST, format);
    return sb_only_in(sb_not(a.unusual), sb_expm1_attempt(x, format));
}

/* The relative error is below 2^-242. */
SB_INLINE sb_wide sb_expm1_accurate(double x) { return sb_wide_expm1(sb_exp_wide_argument(x)); }

#endif
