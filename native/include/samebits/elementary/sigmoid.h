/* 1/(1 + e⁻ˣ). The constants and the proofs of the bounds are in native/derive/sigmoid.py. */
#ifndef SAMEBITS_ELEMENTARY_SIGMOID_H
#define SAMEBITS_ELEMENTARY_SIGMOID_H

#include "../arith/wide_roots.h"
#include "../tables/sigmoid.h"
#include "exp.h"
#include "reciprocal.h"

/* For x from −SB_EXP_LIMIT to SB_SIGMOID_LIMIT. It errs by less than SB_SIGMOID_ERROR·y.hi. */
SB_INLINE sb_scaled_pair sb_sigmoid_pair(sb_vf64 x)
{
    /* With e⁻ˣ = y·2ⁿ, the result is 2⁻ⁿ/(y + 2⁻ⁿ). A power that is too small for a double wraps
       round to a negative number, and is then taken as zero. */
    sb_scaled_pair e = sb_exp_pair(-x);
    sb_vf64 power = sb_max(sb_add_exponent(sb_splat(1), -e.exponent), sb_splat(0));
    sb_pair a = sb_two_sum(e.y.hi, power);
    a.lo = a.lo + e.y.lo;

    sb_vf64 guess = 1.0 / (a.hi + a.lo);
    sb_scaled_pair result = {{guess, sb_shield(guess * sb_reciprocal_shortfall(a, guess))},
                             -e.exponent};
    return result;
}

SB_INLINE sb_vf64 sb_sigmoid_single(sb_vf64 x) { return 1.0 / (1.0 + sb_exp_single(-x)); }

SB_INLINE sb_attempt sb_sigmoid_fast(sb_vf64 x, sb_format format)
{
    /* The lower tail is that of eˣ. NaN passes through the clamp, written in this order. */
    x = sb_min(sb_splat(SB_SIGMOID_LIMIT), sb_max(sb_splat(-SB_EXP_LIMIT), x));
    sb_exp_argument a = sb_exp_classify(x, SB_EXP_BELOW_LN2, SB_EXP_ABOVE_LN2, format);
    if (format != SB_FLOAT64)
        return sb_exp_test_single(a, sb_sigmoid_single(a.tame), SB_SIGMOID_NARROW_MARGIN, format);
    sb_scaled_pair y = sb_sigmoid_pair(a.tame);
    return sb_exp_test_pair(a, y, y.y.hi * SB_SIGMOID_ERROR);
}

SB_INLINE sb_attempt sb_sigmoid_usual(sb_vf64 x, sb_format format)
{
    x = sb_min(sb_splat(SB_SIGMOID_LIMIT), x);
    sb_exp_argument a = sb_exp_classify(x, SB_EXP_BELOW_LN2, SB_EXP_ABOVE_LN2, format);
    if (format != SB_FLOAT64)
        return sb_only_in(sb_not(a.extreme),
                          sb_test_narrow(sb_sigmoid_single(x), SB_SIGMOID_NARROW_MARGIN, format));
    sb_scaled_pair y = sb_sigmoid_pair(a.tame);
    return sb_exp_usual_pair(a, y, y.y.hi * SB_SIGMOID_ERROR);
}

/* The relative error is below 2^-244. */
SB_INLINE sb_wide sb_sigmoid_accurate(double x)
{
    sb_wide e = sb_wide_exp(sb_exp_wide_argument(-x));
    return sb_wide_divide(sb_wide_one(), sb_wide_add(sb_wide_one(), e));
}

#endif
