/* 2ˣ and 10ˣ. The constants and the proofs of the bounds are in native/derive/exp2.py. */
#ifndef SAMEBITS_ELEMENTARY_EXP2_H
#define SAMEBITS_ELEMENTARY_EXP2_H

#include "../tables/exp2.h"
#include "exp.h"

/* 2^(k/256)·bᶠ·e^rest, given ln b in two parts. */
SB_INLINE sb_scaled_pair sb_exp_in_base(sb_integer k, sb_vf64 f, sb_vf64 rest, double log_hi,
                                        double log_lo)
{
    /* r = f·ln b + rest + δ */
    sb_exp_power power = sb_exp_power_of(k);
    sb_pair r = sb_two_product(f, sb_splat(log_hi));
    return sb_exp_times(power, r.hi, sb_fma(f, sb_splat(log_lo), power.delta + rest) + r.lo);
}

SB_INLINE sb_scaled_pair sb_exp2_pair(sb_vf64 x)
{
    /* x = k/256 + f, exactly. */
    sb_integer k = sb_nearest_integer(x, SB_EXP2_STEPS_PER_UNIT);
    sb_vf64 f = sb_fma(k.value, sb_splat(-SB_EXP2_STEP), x);
    return sb_exp_in_base(k, f, sb_splat(-0.0), SB_EXP2_LOG_HI, SB_EXP2_LOG_LO);
}

SB_INLINE sb_vf64 sb_exp2_single(sb_vf64 x)
{
    sb_exp_reduced reduced =
        sb_exp_single_reduce(x, SB_EXP2_NARROW_STEPS_PER_UNIT, SB_EXP2_NARROW_STEP);
    return sb_exp_single_finish(reduced, sb_exp2_narrow_poly(), SB_EXP2_NARROW_POLY_TERMS);
}

SB_INLINE sb_attempt sb_exp2_fast(sb_vf64 x, sb_format format)
{
    sb_exp_argument a = sb_exp_classify(x, 1, 1, format);
    if (format == SB_FLOAT64)
        return sb_exp_test_pair(a, sb_exp2_pair(a.tame), sb_splat(SB_EXP2_ERROR));
    return sb_exp_test_single(a, sb_exp2_single(a.tame), SB_EXP2_NARROW_MARGIN, format);
}

SB_INLINE sb_attempt sb_exp2_usual(sb_vf64 x, sb_format format)
{
    sb_exp_argument a = sb_exp_classify(x, 1, 1, format);
    if (format == SB_FLOAT64)
        return sb_exp_usual_pair(a, sb_exp2_pair(a.tame), sb_splat(SB_EXP2_ERROR));
    return sb_exp_usual_single(a, sb_exp2_single(sb_exp_clamped(a)), SB_EXP2_NARROW_MARGIN, format);
}

/* The relative error is below 2^-251. Only an integer has a rational result; its f is zero, so
   that result is exact. */
SB_INLINE sb_wide sb_exp2_accurate(double x)
{
    /* x = n + f */
    sb_vf64 n = sb_nearest_integer(sb_splat(x), 1).value;
    sb_wide r = sb_wide_multiply(sb_wide_from_double(sb_lane(x - n, 0)), sb_wide_ln2());
    return sb_wide_scale(sb_wide_add(sb_wide_one(), sb_wide_small_expm1(r)), (int)sb_lane(n, 0));
}

SB_INLINE sb_scaled_pair sb_exp10_pair(sb_vf64 x)
{
    /* x = k·step + f, exactly. The step is log₁₀(2)/256 rounded, which the rest makes up for. */
    sb_integer k = sb_nearest_integer(x, SB_EXP10_STEPS_PER_UNIT);
    sb_vf64 f = sb_fma(k.value, sb_splat(-SB_EXP10_STEP), x);
    return sb_exp_in_base(k, f, sb_shield(k.value * SB_EXP10_STEP_EXCESS), SB_EXP10_LOG_HI,
                          SB_EXP10_LOG_LO);
}

SB_INLINE sb_vf64 sb_exp10_single(sb_vf64 x)
{
    sb_exp_reduced reduced =
        sb_exp_single_reduce(x, SB_EXP10_NARROW_STEPS_PER_UNIT, SB_EXP10_NARROW_STEP);
    return sb_exp_single_finish(reduced, sb_exp10_narrow_poly(), SB_EXP10_NARROW_POLY_TERMS);
}

SB_INLINE sb_attempt sb_exp10_fast(sb_vf64 x, sb_format format)
{
    sb_exp_argument a = sb_exp_classify(x, SB_EXP10_BELOW_BINADE, SB_EXP10_ABOVE_BINADE, format);
    if (format == SB_FLOAT64)
        return sb_exp_test_pair(a, sb_exp10_pair(a.tame), sb_splat(SB_EXP10_ERROR));
    return sb_exp_test_single(a, sb_exp10_single(a.tame), SB_EXP10_NARROW_MARGIN, format);
}

SB_INLINE sb_attempt sb_exp10_usual(sb_vf64 x, sb_format format)
{
    sb_exp_argument a = sb_exp_classify(x, SB_EXP10_BELOW_BINADE, SB_EXP10_ABOVE_BINADE, format);
    if (format == SB_FLOAT64)
        return sb_exp_usual_pair(a, sb_exp10_pair(a.tame), sb_splat(SB_EXP10_ERROR));
    return sb_exp_usual_single(a, sb_exp10_single(sb_exp_clamped(a)), SB_EXP10_NARROW_MARGIN,
                               format);
}

/* The relative error is below 2^-243. Only a whole number has a result that is a binary fraction.
   That is found by squaring and multiplying, exactly while it fits, so 10²³ is seen to be a tie. */
SB_INLINE sb_wide sb_exp10_accurate(double x)
{
    int n = (int)x;
    if (n < 0 || n != x)
        return sb_wide_exp(sb_wide_multiply(sb_wide_from_double(x), sb_wide_exp10_log()));

    sb_wide result = sb_wide_one();
    for (sb_wide power = sb_wide_from_integer(10); n; n >>= 1) {
        if (n & 1)
            result = sb_wide_multiply(result, power);
        power = sb_wide_multiply(power, power);
    }
    return result;
}

#endif
