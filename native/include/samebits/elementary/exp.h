/* eˣ. The constants and the proofs of the bounds are in native/derive/exp.py. */
#ifndef SAMEBITS_ELEMENTARY_EXP_H
#define SAMEBITS_ELEMENTARY_EXP_H

#include "../arith/rounding_test.h"
#include "../arith/steps.h"
#include "../tables/exp.h"
#include "../tables/wide.h"

/* y·2^exponent, with y between 0.99 and 2. */
typedef struct {
    sb_pair y;
    sb_vu64 exponent;
} sb_scaled_pair;

/* y errs by less than SB_EXP_ERROR, for |x| ≤ SB_EXP_LIMIT. */
SB_INLINE sb_scaled_pair sb_exp_pair(sb_vf64 x)
{
    /* x ≈ k·ln2/256, and k = 256·exponent + 16·i + j. */
    sb_integer k = sb_nearest_integer(x, SB_EXP_STEPS_PER_UNIT);

    /* A row is (t, δ), where t·e^δ is 2^(i/16) or 2^(j/256). Each t has 26 bits, so their product
       is exact, and the δ join the reduced argument. */
    sb_pair coarse = sb_lookup_pair(sb_exp_coarse(), k.bits >> SB_TABLE_BITS);
    sb_pair fine = sb_lookup_pair(sb_exp_fine(), k.bits);
    sb_vf64 t = coarse.hi * fine.hi;

    /* r = x − k·ln2/256 + δ, of which r_hi is exact. */
    sb_vf64 r_hi = sb_fma(k.value, sb_splat(-SB_EXP_STEP_HI), x);
    sb_vf64 r_lo = sb_fma(k.value, sb_splat(-SB_EXP_STEP_LO), coarse.lo + fine.lo);
    sb_vf64 r = r_hi + r_lo;

    /* t·eʳ = t + t·r_hi + t·(r_lo + r²·P(r)) */
    sb_vf64 rest = sb_fma(r * r, sb_horner(r, sb_exp_poly(), SB_EXP_POLY_TERMS), r_lo);
    sb_scaled_pair result = {sb_fma_pair(t, r_hi, t), k.bits >> (2 * SB_TABLE_BITS)};
    result.y.lo = sb_fma(t, rest, result.y.lo);
    return result;
}

/* Errs by less than SB_EXP_NARROW_MARGIN last places, for |x| ≤ SB_EXP_NARROW_LIMIT. */
SB_INLINE sb_vf64 sb_exp_single(sb_vf64 x)
{
    /* x = k·ln2/16 + r, and t = 2^(k/16). */
    sb_integer k = sb_nearest_integer(x, SB_EXP_NARROW_STEPS_PER_UNIT);
    sb_vf64 r = sb_fma(k.value, sb_splat(-SB_EXP_NARROW_STEP), x);
    sb_vf64 t = sb_add_exponent(sb_lookup(sb_exp_narrow_powers(), k.bits), k.bits >> SB_TABLE_BITS);

    /* t·eʳ = t + t·r·P(r) */
    return sb_fma(t * r, sb_horner(r, sb_exp_narrow_poly(), SB_EXP_NARROW_POLY_TERMS), t);
}

/* NaN becomes −limit. */
SB_INLINE sb_vf64 sb_clamp(sb_vf64 x, double limit)
{
    return sb_min(sb_max(x, sb_splat(-limit)), sb_splat(limit));
}

/* Any x, for the price of a few more steps. */
SB_INLINE sb_attempt sb_exp_extreme_f64(sb_vf64 x)
{
    sb_scaled_pair e = sb_exp_pair(sb_clamp(x, SB_EXP_LIMIT));

    /* A subnormal result is rounded as 1 + eˣ·2^1022, whose last place matches its own and whose
       fraction field is then the answer. Other lanes add 0 and scale by 1. */
    sb_mask subnormal = sb_less(x, sb_splat(SB_EXP_FIRST_NORMAL));
    sb_vf64 one = sb_splat(1);
    sb_vf64 lift = sb_select(subnormal, one, sb_splat(0));
    sb_vu64 shift = e.exponent + (sb_u64)-sb_min_exponent(SB_FLOAT64);
    sb_vf64 scale = sb_select(subnormal, sb_add_exponent(one, shift), one);
    sb_pair y = sb_fast_two_sum(lift, e.y.hi * scale);
    y.lo = sb_fma(e.y.lo, scale, y.lo);

    sb_attempt result = sb_test_pair(y, sb_splat(SB_EXP_ERROR));
    result.value = sb_select(subnormal, sb_from_bits(sb_bits(result.value) - sb_bits(one)),
                             sb_add_exponent(result.value, e.exponent));
    result = sb_overrule(result, sb_less(sb_splat(SB_EXP_LAST_FINITE), x), sb_splat(SB_INFINITY));
    return sb_overrule(result, sb_nan_lanes(x), sb_splat(SB_NAN));
}

SB_INLINE sb_attempt sb_exp_extreme_narrow(sb_vf64 x, sb_format format)
{
    sb_vf64 y = sb_exp_single(sb_clamp(x, SB_EXP_NARROW_LIMIT));
    sb_attempt result = sb_test_narrow_or_subnormal(y, SB_EXP_NARROW_MARGIN, format);
    return sb_overrule(result, sb_nan_lanes(x), sb_splat(SB_NAN));
}

SB_INLINE sb_attempt sb_exp_fast(sb_vf64 x, sb_format format)
{
    /* Below this size, eˣ is a normal number of the format. */
    sb_vf64 ordinary = sb_splat(SB_EXP_BELOW_LN2) * sb_splat(-sb_min_exponent(format));
    if (SB_RARELY(sb_any(sb_not(sb_less(sb_abs(x), ordinary)))))
        return format == SB_FLOAT64 ? sb_exp_extreme_f64(x) : sb_exp_extreme_narrow(x, format);
    if (format != SB_FLOAT64)
        return sb_test_narrow(sb_exp_single(x), SB_EXP_NARROW_MARGIN, format);

    sb_scaled_pair e = sb_exp_pair(x);
    sb_attempt result = sb_test_pair(e.y, sb_splat(SB_EXP_ERROR));
    result.value = sb_add_exponent(result.value, e.exponent);
    return result;
}

/* eʳ − 1 for |r| ≤ 0.36, to a relative error below 2^-251. */
SB_INLINE sb_wide sb_wide_expm1(sb_wide r)
{
    return sb_wide_multiply(r, sb_wide_series(r, sb_expm1_series(), SB_EXPM1_SERIES_TERMS));
}

/* For |x| ≤ SB_EXP_LIMIT. The relative error is below 2^-243, nearly all of it from k·ln2. */
SB_OUTLINE sb_wide sb_exp_accurate(double x)
{
    int k = (int)sb_lane(sb_nearest_integer(sb_splat(x), SB_EXP_INVERSE_LN2).value, 0);
    sb_wide r = sb_wide_add(sb_wide_from_double(x),
                            sb_wide_multiply(sb_wide_from_integer(-k), sb_wide_ln2()));
    return sb_wide_scale(sb_wide_add(sb_wide_from_integer(1), sb_wide_expm1(r)), k);
}

#endif
