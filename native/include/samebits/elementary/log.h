/* The natural logarithm. The constants and the proofs of the bounds are in native/derive/log.py. */
#ifndef SAMEBITS_ELEMENTARY_LOG_H
#define SAMEBITS_ELEMENTARY_LOG_H

#include "../tables/log.h"
#include "exp.h"

/* x = m·2^e, with m in [SB_LOG_FIRST, 2·SB_LOG_FIRST). That range is cut into 16 cells, one of
   which has 1 inside it, so that nothing cancels where the logarithm is near zero. */
typedef struct {
    sb_vf64 m, e;
    sb_vu64 cell;
} sb_log_argument;

/* x is positive and normal. */
SB_INLINE sb_log_argument sb_log_split(sb_vf64 x)
{
    sb_u64 first = sb_double_bits(SB_LOG_FIRST);
    sb_vu64 moved = sb_bits(x) + (sb_double_bits(1) - first);
    sb_vu64 biased_e = (moved >> SB_FRACTION_BITS) | sb_double_bits(SB_INTEGER_OFFSET);

    sb_log_argument argument;
    argument.m = sb_from_bits((moved & SB_FRACTION_MASK) + first);
    argument.e = sb_from_bits(biased_e) - (SB_INTEGER_OFFSET + (double)SB_EXPONENT_BIAS);
    argument.cell = moved >> (SB_FRACTION_BITS - SB_TABLE_BITS);
    return argument;
}

/* x is positive and finite. */
SB_INLINE sb_log_argument sb_log_split_any(sb_vf64 x)
{
    /* A subnormal's fraction field, read as an integer, is x·2^1074. */
    sb_mask subnormal = sb_none_set(sb_bits(x), SB_INFINITY_BITS);
    sb_vf64 offset = sb_splat(sb_power_of_two(SB_FRACTION_BITS));
    sb_vf64 fraction = sb_from_bits(sb_bits(x) | sb_bits(offset)) - offset;

    sb_log_argument argument = sb_log_split(sb_select(subnormal, fraction, x));
    argument.e = sb_select(subnormal, argument.e + (double)SB_LOWEST_EXPONENT, argument.e);
    return argument;
}

/* Errs by less than SB_LOG_ERROR·|hi|. */
SB_INLINE sb_pair sb_log_pair(sb_log_argument x)
{
    /* Two factors of 26 bits, c = c₁·c₂, bring m near to 1: m·c = 1 + r + product.lo, exactly. */
    sb_vf64 c1 = sb_lookup(sb_log_coarse_factors(), x.cell);
    sb_vu64 step = sb_nearest_integer(sb_fma(x.m, c1, sb_splat(-1)), SB_LOG_FINE_STEPS).bits;
    sb_pair product = sb_two_product(x.m, c1 * sb_lookup(sb_log_fine_factors(), step));
    sb_vf64 r = product.hi - 1.0;

    /* base = e·ln2 − log c₁ − log c₂. The high parts are short, so that their sum is exact. */
    sb_pair coarse = sb_lookup_pair(sb_log_coarse_logs(), x.cell);
    sb_pair fine = sb_lookup_pair(sb_log_fine_logs(), step);
    sb_vf64 base_hi = sb_fma(x.e, sb_splat(SB_LOG_LN2_HI), coarse.hi) + fine.hi;
    sb_vf64 base_lo = sb_fma(x.e, sb_splat(SB_LOG_LN2_LO), coarse.lo) + fine.lo;

    /* log(m·c) = (r − r²/2) + r³·P(r) + product.lo·(1 − r + r²) */
    sb_pair quadratic = sb_fma_pair(r * -0.5, r, r);
    sb_vf64 square = r * r;
    sb_vf64 correction = sb_fma(product.lo, square - r, product.lo);

    sb_pair y = sb_fast_two_sum(base_hi, quadratic.hi);
    sb_vf64 small = ((base_lo + correction) + quadratic.lo) + y.lo;
    y.lo = sb_fma(square * r, sb_horner(r, sb_log_poly(), SB_LOG_POLY_TERMS), small);
    return y;
}

/* Errs by less than SB_LOG_NARROW_MARGIN last places. */
SB_INLINE sb_vf64 sb_log_single(sb_log_argument x)
{
    /* m·c = 1 + r, and log x = (e·ln2 − log c) + (r + r²·P(r)). */
    sb_vf64 r = sb_fma(x.m, sb_lookup(sb_log_coarse_factors(), x.cell), sb_splat(-1));
    sb_vf64 base = sb_fma(x.e, sb_splat(SB_LOG_LN2), sb_lookup(sb_log_narrow_logs(), x.cell));
    return sb_fma(r * r, sb_horner(r, sb_log_narrow_poly(), SB_LOG_NARROW_POLY_TERMS), r + base);
}

/* No logarithm is subnormal, in any format. */
SB_INLINE sb_attempt sb_log_attempt(sb_log_argument x, sb_format format)
{
    if (format != SB_FLOAT64)
        return sb_test_narrow(sb_log_single(x), SB_LOG_NARROW_MARGIN, format);
    sb_pair y = sb_log_pair(x);
    return sb_test_pair(y, y.hi * SB_LOG_ERROR);
}

SB_INLINE sb_attempt sb_log_fast(sb_vf64 x, sb_format format)
{
    sb_mask finite = sb_less(x, sb_splat(SB_INFINITY));
    sb_mask normal = sb_less(sb_splat(sb_power_of_two(sb_min_exponent(SB_FLOAT64))), x);
    if (!SB_RARELY(sb_any(sb_not(sb_and(finite, normal)))))
        return sb_log_attempt(sb_log_split(x), format);

    sb_vf64 zero = sb_splat(0);
    sb_mask positive = sb_less(zero, x);
    sb_vf64 special = sb_select(sb_equal(x, zero), sb_splat(-SB_INFINITY), sb_splat(SB_NAN));
    sb_attempt result = sb_log_attempt(sb_log_split_any(x), format);
    return sb_overrule(result, sb_not(sb_and(finite, positive)), sb_select(positive, x, special));
}

/* log(1 + u), for 1 + u between 0.7 and 1.42. The relative error is below 2^-250.

   With a guess g at it, log(1 + u) = g + log(1 + t), where t = (1 + u)·e^−g − 1 is tiny. Taking t
   as u + (1 + u)·(e^−g − 1) keeps its error in proportion to the result, however small u is. */
SB_OUTLINE sb_wide sb_wide_small_log1p(sb_wide u)
{
    sb_wide m = sb_wide_add(sb_wide_one(), u);
    sb_vf64 rough = sb_log_single(sb_log_split(sb_splat(sb_wide_round(m, SB_FLOAT64))));
    sb_wide guess = sb_wide_from_double(sb_lane(rough, 0));

    sb_wide t = sb_wide_add(u, sb_wide_multiply(m, sb_wide_small_expm1(sb_wide_negate(guess))));
    sb_wide ratio = sb_wide_series(sb_wide_negate(t), sb_log1p_series(), SB_LOG1P_SERIES_TERMS);
    return sb_wide_add(guess, sb_wide_multiply(t, ratio));
}

/* For x > 0. The relative error is below 2^-249. */
SB_OUTLINE sb_wide sb_wide_log(sb_wide x)
{
    bool low = sb_wide_top(x) < (sb_u64)(SB_LOG_FIRST * 0x1p64);
    int e = x.exponent - low;
    sb_wide log_m = sb_wide_small_log1p(sb_wide_subtract(sb_wide_scale(x, -e), sb_wide_one()));
    return sb_wide_add(sb_wide_multiply(sb_wide_from_integer(e), sb_wide_ln2()), log_m);
}

/* For u > −1. The relative error is below 2^-248. */
SB_INLINE sb_wide sb_wide_log1p(sb_wide u)
{
    bool small = sb_wide_is_zero(u) || u.exponent < -1; /* |u| < 1/4 */
    return small ? sb_wide_small_log1p(u) : sb_wide_log(sb_wide_add(sb_wide_one(), u));
}

SB_INLINE sb_wide sb_log_accurate(double x) { return sb_wide_log(sb_wide_from_double(x)); }

#endif
