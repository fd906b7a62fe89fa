/* eˣ. The constants and the proofs of the bounds are in native/derive/exp.py. */
#ifndef SAMEBITS_ELEMENTARY_EXP_H
#define SAMEBITS_ELEMENTARY_EXP_H

#include "../arith/round.h"
#include "../arith/rounding_test.h"
#include "../tables/exp.h"
#include "../tables/wide.h"

/* eˣ, for |x.hi| ≤ SB_EXP_LIMIT and |x.lo| ≤ SB_EXP_LO_LIMIT. The result's y lies between 0.99 and
   2, and errs by less than SB_EXP_ERROR. It is not tight. */
SB_INLINE sb_scaled_pair sb_exp_of_pair(sb_pair x)
{
    /* x ≈ k·ln2/256, and k = 256·exponent + 16·i + j. */
    sb_integer k = sb_nearest_integer(x.hi, SB_EXP_STEPS_PER_UNIT);

    /* A row is (t, δ), where t·e^δ is 2^(i/16) or 2^(j/256). Each t has 26 bits, so their product
       is exact, and the δ join the reduced argument. */
    sb_pair coarse = sb_lookup_pair(sb_exp_coarse(), k.bits >> SB_TABLE_BITS);
    sb_pair fine = sb_lookup_pair(sb_exp_fine(), k.bits);
    sb_vf64 t = coarse.hi * fine.hi;

    /* r = x − k·ln2/256 + δ, of which r_hi is exact. */
    sb_vf64 r_hi = sb_fma(k.value, sb_splat(-SB_EXP_STEP_HI), x.hi);
    sb_vf64 r_lo = sb_fma(k.value, sb_splat(-SB_EXP_STEP_LO), (coarse.lo + fine.lo) + x.lo);
    sb_vf64 r = r_hi + r_lo;

    /* t·eʳ = t + t·r_hi + t·(r_lo + r²·P(r)) */
    sb_vf64 rest = sb_fma(r * r, sb_horner(r, sb_exp_poly(), SB_EXP_POLY_TERMS), r_lo);
    sb_scaled_pair result = {sb_fma_pair(t, r_hi, t), k.bits >> (2 * SB_TABLE_BITS)};
    result.y.lo = sb_fma(t, rest, result.y.lo);
    return result;
}

/* The compiler drops an addition of −0. */
SB_INLINE sb_scaled_pair sb_exp_pair(sb_vf64 x)
{
    return sb_exp_of_pair(sb_make_pair(x, sb_splat(-0.0)));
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

/* Any x, for the price of a few more steps. */
SB_INLINE sb_attempt sb_exp_extreme(sb_vf64 x, sb_format format)
{
    sb_attempt result =
        format == SB_FLOAT64
            ? sb_test_scaled_extreme(sb_exp_pair(sb_clamp(x, SB_EXP_LIMIT)), sb_splat(SB_EXP_ERROR))
            : sb_test_narrow_or_subnormal(sb_exp_single(sb_clamp(x, SB_EXP_NARROW_LIMIT)),
                                          SB_EXP_NARROW_MARGIN, format);
    return sb_overrule(result, sb_nan_lanes(x), sb_splat(SB_NAN));
}

SB_INLINE sb_attempt sb_exp_fast(sb_vf64 x, sb_format format)
{
    /* Below this size, eˣ is a normal number of the format. */
    sb_vf64 ordinary = sb_splat(SB_EXP_BELOW_LN2) * sb_splat(-sb_min_exponent(format));
    if (SB_RARELY(sb_any(sb_not(sb_less(sb_abs(x), ordinary)))))
        return sb_exp_extreme(x, format);
    return format == SB_FLOAT64 ? sb_test_scaled(sb_exp_pair(x), sb_splat(SB_EXP_ERROR))
                                : sb_test_narrow(sb_exp_single(x), SB_EXP_NARROW_MARGIN, format);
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

SB_INLINE sb_wide sb_exp_accurate(double x) { return sb_wide_exp(sb_wide_from_double(x)); }

#endif
