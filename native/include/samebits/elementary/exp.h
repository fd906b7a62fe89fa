/* eˣ, and the steps that it shares with bˣ for other bases. The constants and the proofs of the
   bounds are in native/derive/exp.py. */
#ifndef SAMEBITS_ELEMENTARY_EXP_H
#define SAMEBITS_ELEMENTARY_EXP_H

#include "../arith/round.h"
#include "../arith/rounding_test.h"
#include "../tables/exp.h"
#include "../tables/wide.h"

/* t·e^δ·2^exponent, for a tiny δ. */
typedef struct {
    sb_vf64 t, delta;
    sb_vu64 exponent;
} sb_exp_power;

/* 2^(k/256), where k = 256·exponent + 16·i + j. */
SB_INLINE sb_exp_power sb_exp_power_of(sb_integer k)
{
    /* A row is (t, δ), where t·e^δ is 2^(i/16) or 2^(j/256). Each t has 26 bits, so their product
       is exact, and the δ join the reduced argument. */
    sb_pair coarse = sb_lookup_pair(sb_exp_coarse(), k.bits >> SB_TABLE_BITS);
    sb_pair fine = sb_lookup_pair(sb_exp_fine(), k.bits);
    sb_exp_power power = {sb_shield(coarse.hi * fine.hi), coarse.lo + fine.lo,
                          k.bits >> (2 * SB_TABLE_BITS)};
    return power;
}

/* t·eʳ·2^exponent, where r = r_hi + r_lo includes δ. */
SB_INLINE sb_scaled_pair sb_exp_times(sb_exp_power power, sb_vf64 r_hi, sb_vf64 r_lo)
{
    /* t·eʳ = t + t·r_hi + t·(r_lo + r²·P(r)) */
    sb_vf64 r = r_hi + r_lo;
    sb_vf64 rest = sb_fma(r * r, sb_horner(r, sb_exp_poly(), SB_EXP_POLY_TERMS), r_lo);
    sb_scaled_pair result = {sb_fma_pair(power.t, r_hi, power.t), power.exponent};
    result.y.lo = sb_fma(power.t, rest, result.y.lo);
    return result;
}

/* eˣ, for |x.hi| ≤ SB_EXP_LIMIT and |x.lo| ≤ SB_EXP_LO_LIMIT. The result's y lies between 0.99 and
   2, and errs by less than SB_EXP_ERROR. It is not tight. */
SB_INLINE sb_scaled_pair sb_exp_of_pair(sb_pair x)
{
    /* r = x − k·ln2/256 + δ, of which r_hi is exact. */
    sb_integer k = sb_nearest_integer(x.hi, SB_EXP_STEPS_PER_UNIT);
    sb_exp_power power = sb_exp_power_of(k);
    sb_vf64 r_hi = sb_fma(k.value, sb_splat(-SB_EXP_STEP_HI), x.hi);
    sb_vf64 r_lo = sb_fma(k.value, sb_splat(-SB_EXP_STEP_LO), power.delta + x.lo);
    return sb_exp_times(power, r_hi, r_lo);
}

/* The compiler drops an addition of −0. */
SB_INLINE sb_scaled_pair sb_exp_pair(sb_vf64 x)
{
    return sb_exp_of_pair(sb_make_pair(x, sb_splat(-0.0)));
}

/* bˣ = t·bʳ, in single doubles. */
typedef struct {
    sb_vf64 t, r;
} sb_exp_reduced;

/* x = k·step + r and t = 2^(k/16), where step is log_b(2)/16. */
SB_INLINE sb_exp_reduced sb_exp_single_reduce(sb_vf64 x, double steps_per_unit, double step)
{
    sb_integer k = sb_nearest_integer(x, steps_per_unit);
    sb_exp_reduced reduced;
    reduced.t = sb_add_exponent(sb_lookup(sb_exp_narrow_powers(), k.bits), k.bits >> SB_TABLE_BITS);
    reduced.r = sb_fma(k.value, sb_splat(-step), x);
    return reduced;
}

/* t·bʳ = t + t·r·P(r) */
SB_INLINE sb_vf64 sb_exp_single_finish(sb_exp_reduced x, const double *poly, int terms)
{
    return sb_fma(x.t * x.r, sb_horner(x.r, poly, terms), x.t);
}

/* Errs by less than SB_EXP_NARROW_MARGIN last places, for |x| ≤ SB_EXP_NARROW_LIMIT. */
SB_INLINE sb_vf64 sb_exp_single(sb_vf64 x)
{
    sb_exp_reduced reduced =
        sb_exp_single_reduce(x, SB_EXP_NARROW_STEPS_PER_UNIT, SB_EXP_NARROW_STEP);
    return sb_exp_single_finish(reduced, sb_exp_narrow_poly(), SB_EXP_NARROW_POLY_TERMS);
}

/* The argument of a function that grows as bˣ does. */
typedef struct {
    sb_vf64 given;
    sb_vf64 tame;    /* the one to compute with: it makes no step subnormal */
    sb_vf64 binade;  /* log_b(2), or a little more */
    sb_mask extreme; /* the result may not be a normal number */
} sb_exp_argument;

/* From this size on, the narrower formats give zero or infinity. */
SB_INLINE double sb_exp_narrow_limit(sb_exp_argument x)
{
    return sb_lane(x.binade * sb_splat(SB_EXP_NARROW_BINADES), 0);
}

/* log_b(2) lies between `below` and `above`. */
SB_INLINE sb_exp_argument sb_exp_classify(sb_vf64 x, double below, double above, sb_format format)
{
    sb_vf64 ordinary = sb_splat(below) * sb_splat(-sb_min_exponent(format));
    sb_exp_argument argument = {x, x, sb_splat(above), sb_not(sb_less(sb_abs(x), ordinary))};
    if (format == SB_FLOAT64)
        argument.tame = x + SB_EXP_NUDGE;
    else if (SB_RARELY(sb_any(argument.extreme)))
        argument.tame = sb_clamp(x, sb_exp_narrow_limit(argument));
    return argument;
}

/* The test for float64. Where the result is 0, ∞ or NaN, y may be anything. */
SB_INLINE sb_attempt sb_exp_test_pair(sb_exp_argument x, sb_scaled_pair y, sb_vf64 error)
{
    if (!SB_RARELY(sb_any(x.extreme)))
        return sb_test_scaled(y, error);

    /* 2^-1075 is a tie, which rounds to zero. */
    sb_vf64 lowest = x.binade * sb_splat(SB_LOWEST_EXPONENT - 1);
    sb_vf64 highest = x.binade * sb_splat(sb_max_exponent(SB_FLOAT64) + 1);
    sb_mask above_zero = sb_less(lowest, x.given);
    sb_mask finite = sb_less(x.given, highest);
    sb_mask inside = sb_and(above_zero, finite);
    sb_vf64 outside = sb_select(above_zero, sb_splat(SB_INFINITY), sb_splat(SB_NAN));
    outside = sb_select(finite, sb_splat(0), outside);

    /* Saturated lanes are common, and must not pay for the few that are on the brink. */
    if (SB_RARELY(sb_any(sb_and(x.extreme, inside))))
        return sb_overrule(sb_test_scaled_extreme(y, error), sb_not(inside), outside);
    return sb_overrule(sb_test_scaled(y, error), x.extreme, outside);
}

/* The test for the narrower formats. */
SB_INLINE sb_attempt sb_exp_test_single(sb_exp_argument x, sb_vf64 y, sb_u64 margin,
                                        sb_format format)
{
    if (!SB_RARELY(sb_any(x.extreme)))
        return sb_test_narrow(y, margin, format);
    sb_attempt attempt = sb_test_narrow_or_subnormal(y, margin, format);
    return sb_overrule(attempt, sb_nan_lanes(x.given), sb_splat(SB_NAN));
}

SB_INLINE sb_attempt sb_exp_fast(sb_vf64 x, sb_format format)
{
    sb_exp_argument a = sb_exp_classify(x, SB_EXP_BELOW_LN2, SB_EXP_ABOVE_LN2, format);
    if (format == SB_FLOAT64)
        return sb_exp_test_pair(a, sb_exp_pair(a.tame), sb_splat(SB_EXP_ERROR));
    return sb_exp_test_single(a, sb_exp_single(a.tame), SB_EXP_NARROW_MARGIN, format);
}

SB_INLINE sb_attempt sb_exp_usual_pair(sb_exp_argument x, sb_scaled_pair y, sb_vf64 error)
{
    return sb_only_in(sb_not(x.extreme), sb_test_scaled(y, error));
}

/* Masks of −∞ are common, and in a narrower format a clamp is all that they need. */
SB_INLINE sb_vf64 sb_exp_clamped(sb_exp_argument x)
{
    return sb_clamp(x.given, sb_exp_narrow_limit(x));
}

/* y is the result for sb_exp_clamped. */
SB_INLINE sb_attempt sb_exp_usual_single(sb_exp_argument x, sb_vf64 y, sb_u64 margin,
                                         sb_format format)
{
    sb_mask saturated = sb_less(sb_splat(sb_exp_narrow_limit(x)), sb_abs(x.given));
    return sb_only_in(sb_or(sb_not(x.extreme), saturated), sb_test_narrow(y, margin, format));
}

SB_INLINE sb_attempt sb_exp_usual(sb_vf64 x, sb_format format)
{
    sb_exp_argument a = sb_exp_classify(x, SB_EXP_BELOW_LN2, SB_EXP_ABOVE_LN2, format);
    if (format == SB_FLOAT64)
        return sb_exp_usual_pair(a, sb_exp_pair(a.tame), sb_splat(SB_EXP_ERROR));
    return sb_exp_usual_single(a, sb_exp_single(sb_exp_clamped(a)), SB_EXP_NARROW_MARGIN, format);
}

/* eʳ − 1 for |r| ≤ 0.36, to a relative error below 2^-251. */
SB_INLINE sb_wide sb_wide_small_expm1(sb_wide r)
{
    return sb_wide_multiply(r, sb_wide_series(r, sb_expm1_series(), SB_EXPM1_SERIES_TERMS));
}

/* For |x| < 2^20. The relative error is below (|x| + 8)·2^-254, of which |x| comes from k·ln2. */
SB_OUTLINE sb_wide sb_wide_exp(sb_wide x)
{
    sb_vf64 rough = sb_splat(sb_wide_round(x, SB_FLOAT64));
    int k = (int)sb_lane(sb_nearest_integer(rough, SB_EXP_INVERSE_LN2).value, 0);
    sb_wide r = sb_wide_subtract(x, sb_wide_multiply(sb_wide_from_integer(k), sb_wide_ln2()));
    return sb_wide_scale(sb_wide_add(sb_wide_one(), sb_wide_small_expm1(r)), k);
}

/* eˣ − 1 for |x| < 2^20, with at most five times sb_wide_exp's relative error. */
SB_INLINE sb_wide sb_wide_expm1(sb_wide x)
{
    bool small = sb_wide_is_zero(x) || x.exponent < -1; /* |x| < 1/4 */
    return small ? sb_wide_small_expm1(x) : sb_wide_subtract(sb_wide_exp(x), sb_wide_one());
}

/* x as a wide number, cut off where eˣ or its reciprocal no longer shows in any result. */
SB_INLINE sb_wide sb_exp_wide_argument(double x)
{
    return sb_wide_from_double(sb_lane(sb_clamp(sb_splat(x), SB_EXP_LIMIT), 0));
}

SB_INLINE sb_wide sb_exp_accurate(double x) { return sb_wide_exp(sb_wide_from_double(x)); }

#endif
