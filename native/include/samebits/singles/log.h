/* The logarithms in singles, and the functions that are made from them. */
#ifndef SAMEBITS_SINGLES_LOG_H
#define SAMEBITS_SINGLES_LOG_H

#include "exp.h"

/* x·c = 2^e·(1 + r), exactly: c has few bits. It is 1 or 1/2 in the cells next to a power of two,
   so that nothing cancels where the logarithm is near zero. */
typedef struct {
    sb_vf32 e, c, r;
    sb_vu32 cell;
} sb_log_argument_32;

SB_INLINE sb_log_argument_32 sb_log_split_32(sb_vf32 x)
{
    sb_vu32 cell = (sb_vu32)x >> (SB_FRACTION_32_BITS - SB_TABLE_32_BITS);
    sb_vf32 c = sb_lookup_32(sb_log_32_factors(), cell);
    return (sb_log_argument_32){sb_exponent_32(x), c,
                                sb_fma_32(sb_significand_32(x), c, sb_splat_32(-1)), cell};
}

/* A base b. Of log_b 2 and of the table's −log_b c, the high parts are short. */
typedef struct {
    const float *logs, *poly;
    float two_hi, two_lo, factor_hi, factor_lo; /* the factor is log_b e */
    float near_zero;                            /* see errors.h */
} sb_log_base_32;

#define SB_LOG_BASE_32(name, NAME)                                                                 \
    ((sb_log_base_32){sb_##name##_logs(), sb_##name##_poly(), SB_##NAME##_TWO_HI,                  \
                      SB_##NAME##_TWO_LO, SB_##NAME##_FACTOR_HI, SB_##NAME##_FACTOR_LO,            \
                      SB_##NAME##_NEAR_ZERO})

SB_INLINE sb_pair_32 sb_log_pair_32(sb_log_argument_32 x, sb_log_base_32 b)
{
    /* log_b x = (e·log_b 2 − log_b c) + factor·r + r²·P(r) */
    sb_vf32 base_hi = sb_fma_32(x.e, sb_splat_32(b.two_hi), sb_lookup_32(b.logs, x.cell));
    sb_vf32 base_lo = sb_lookup_column_32(b.logs, 1, x.cell);
    if (b.two_lo != 0)
        base_lo = sb_fma_32(x.e, sb_splat_32(b.two_lo), base_lo);
    sb_pair_32 y = sb_fma_pair_32(x.r, sb_splat_32(b.factor_hi), base_hi);
    sb_vf32 poly = sb_horner_32(x.r, b.poly, SB_LOG_32_POLY_TERMS);
    y.lo = sb_fma_32(sb_fma_32(poly, x.r, sb_splat_32(b.factor_lo)), x.r, y.lo + base_lo);
    return y;
}

/* The error is absolute, but near zero it follows the result. */
SB_INLINE sb_vf32 sb_log_error_scale_32(sb_pair_32 y, float near_zero)
{
    return sb_smaller_size_32(y.hi, sb_splat_32(near_zero));
}

SB_INLINE sb_attempt_32 sb_log_in_base_32(sb_vf32 x, sb_log_base_32 b, float error)
{
    sb_pair_32 y = sb_log_pair_32(sb_log_split_32(x), b);
    return sb_test_32(SB_ALL_LANES_32, y, sb_log_error_scale_32(y, b.near_zero), error);
}

SB_INLINE sb_attempt_32 sb_log_32(sb_vf32 x)
{
    return sb_log_in_base_32(x, SB_LOG_BASE_32(log_32, LOG_32), SB_LOG_32_ERROR);
}

SB_INLINE sb_attempt_32 sb_log2_32(sb_vf32 x)
{
    return sb_log_in_base_32(x, SB_LOG_BASE_32(log2_32, LOG2_32), SB_LOG2_32_ERROR);
}

SB_INLINE sb_attempt_32 sb_log10_32(sb_vf32 x)
{
    return sb_log_in_base_32(x, SB_LOG_BASE_32(log10_32, LOG10_32), SB_LOG10_32_ERROR);
}

/* The natural logarithm of a pair whose low part is at most a few last places of the high. */
SB_INLINE sb_attempt_32 sb_log_of_pair_32(sb_mask_32 lanes, sb_pair_32 x, float error)
{
    sb_log_argument_32 split = sb_log_split_32(x.hi);
    sb_pair_32 r = sb_fma_pair_32(x.lo, sb_scale_32(split.c, -split.e), split.r);
    split.r = r.hi;
    sb_pair_32 y = sb_log_pair_32(split, SB_LOG_BASE_32(log_32, LOG_32));
    y.lo += r.lo;
    return sb_test_32(lanes, y, sb_log_error_scale_32(y, SB_LOG_32_NEAR_ZERO), error);
}

/* Up to here, the sum's low part is exact, though 1 is the smaller term. */
#define SB_LOG1P_32_LIMIT 0x1p24f

SB_INLINE sb_attempt_32 sb_log1p_32(sb_vf32 x)
{
    sb_mask_32 lanes = sb_less_32(sb_splat_32(SB_TINY_32), sb_abs_32(x));
    return sb_log_of_pair_32(sb_less_32_in(lanes, x, sb_splat_32(SB_LOG1P_32_LIMIT)),
                             sb_fast_two_sum_32(sb_splat_32(1), x), SB_LOG1P_32_ERROR);
}

/* Below this, a pair near 1 holds too few bits of the argument. */
#define SB_INVERSE_HYPERBOLIC_32_LEAST 0x1p-15f

/* √(x² + sign) */
SB_INLINE sb_pair_32 sb_hyperbolic_root_32(sb_vf32 x, float sign)
{
    sb_vf32 square = sb_fma_32(x, x, sb_splat_32(sign));
    sb_vf32 root = sb_sqrt_singles(square);
    sb_pair_32 others = sb_two_sum_32(sb_splat_32(sign), -square);
    sb_vf32 remainder = sb_fma_32(-root, root, square) + (sb_fma_32(x, x, others.hi) + others.lo);
    return (sb_pair_32){root, remainder / (root + root)};
}

SB_INLINE sb_attempt_32 sb_asinh_32(sb_vf32 x)
{
    sb_vf32 size = sb_abs_32(x);
    sb_pair_32 root = sb_hyperbolic_root_32(size, 1), sum = sb_fast_two_sum_32(root.hi, size);
    sum.lo += root.lo;
    sb_mask_32 lanes = sb_less_32(sb_splat_32(SB_INVERSE_HYPERBOLIC_32_LEAST), size);
    return sb_with_sign_32(sb_log_of_pair_32(lanes, sum, SB_ASINH_32_ERROR), x);
}

SB_INLINE sb_attempt_32 sb_acosh_32(sb_vf32 x)
{
    sb_pair_32 root = sb_hyperbolic_root_32(x, -1), sum = sb_fast_two_sum_32(x, root.hi);
    sum.lo += root.lo;
    return sb_log_of_pair_32(sb_less_32(sb_splat_32(1), x), sum, SB_ACOSH_32_ERROR);
}

SB_INLINE sb_attempt_32 sb_atanh_32(sb_vf32 x)
{
    /* atanh x = log((1 + x)/(1 − x))/2 */
    sb_vf32 one = sb_splat_32(1);
    sb_pair_32 above = sb_fast_two_sum_32(one, x), below = sb_fast_two_sum_32(one, -x);
    sb_vf32 inverse = one / below.hi, ratio = above.hi * inverse;
    sb_vf32 remainder =
        sb_fma_32(-ratio, below.lo, sb_fma_32(-ratio, below.hi, above.hi) + above.lo);
    sb_mask_32 lanes = sb_less_32(sb_splat_32(SB_INVERSE_HYPERBOLIC_32_LEAST), sb_abs_32(x));
    sb_attempt_32 attempt =
        sb_log_of_pair_32(lanes, (sb_pair_32){ratio, remainder * inverse}, SB_ATANH_32_ERROR);
    attempt.value *= 0.5f;
    return attempt;
}

/* For x > 0. It only joins the steps of sb_log_32 and sb_exp_32, so that its bound follows from
   theirs: see errors.h. */
SB_INLINE sb_attempt_32 sb_pow_32(sb_vf32 x, sb_vf32 y)
{
    /* z = y·log x */
    sb_pair_32 log = sb_log_pair_32(sb_log_split_32(x), SB_LOG_BASE_32(log_32, LOG_32));
    sb_vf32 z_error = sb_abs_32(y) * sb_log_error_scale_32(log, SB_LOG_32_NEAR_ZERO);
    log = sb_fast_two_sum_32(log.hi, log.lo);
    sb_pair_32 z = sb_two_product_32(y, log.hi);
    z.lo = sb_fma_32(y, log.lo, z.lo);

    /* eᶻ = e^z.hi·(1 + z.lo) */
    sb_power_32 power = sb_power_32_of_e(z.hi);
    sb_pair_32 result = sb_join_32(power.t, power.t, power);
    result.lo = sb_fma_32(result.hi + result.lo, z.lo, result.lo);

    sb_vf32 error =
        sb_fma_32(z_error, sb_splat_32(SB_POW_32_LOG_ERROR), sb_splat_32(SB_POW_32_ERROR));
    sb_attempt_32 attempt =
        sb_test_by_32(sb_exp_32_lanes(z.hi, SB_EXP2_32_LOG_HI), result, power.t, error);
    attempt.value = sb_scale_32(attempt.value, power.n);
    return attempt;
}

#endif
