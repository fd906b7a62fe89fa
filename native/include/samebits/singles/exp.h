/* The exponentials in singles, and the functions that are made from them. */
#ifndef SAMEBITS_SINGLES_EXP_H
#define SAMEBITS_SINGLES_EXP_H

#include "steps.h"

/* Within this many binades of 1, a result is normal. */
#define SB_EXP_32_BINADES 125.0f

/* Up to here, eˣ − 1 is below 2^24, so that taking 1 off the leading part is exact. */
#define SB_EXPM1_32_LIMIT 16.0f

/* t·(1 + r + rest)·2^⌊n⌋, where t lies in [1, 2). */
typedef struct {
    sb_vf32 t, r, rest, n;
} sb_power_32;

/* 2ⁿ·e^(r + r_lo − δ), where 32·n is an integer, and δ is sb_exp_32_delta(n). */
SB_INLINE sb_power_32 sb_power_32_of(sb_multiple_32 n, sb_vf32 r, sb_vf32 r_lo)
{
    /* t·e^δ = 2^(row/32), and eˢ = 1 + r + r_lo + s²·P(s) for s = r + r_lo. */
    sb_vf32 s = r + r_lo;
    sb_vf32 rest = sb_fma_32(s * s, sb_horner_32(s, sb_exp_32_poly(), SB_EXP_32_POLY_TERMS), r_lo);
    return (sb_power_32){sb_lookup_32(sb_exp_32_powers(), n.bits), r, rest, n.value};
}

SB_INLINE sb_multiple_32 sb_exp_32_steps(sb_vf32 x, float binades_per_unit)
{
    return sb_nearest_multiple_32(x, binades_per_unit,
                                  SB_INTEGER_32_OFFSET / (float)SB_TABLE_32_ROWS);
}

SB_INLINE sb_vf32 sb_exp_32_delta(sb_multiple_32 n)
{
    return sb_lookup_32(sb_exp_32_deltas(), n.bits);
}

SB_INLINE sb_power_32 sb_power_32_of_e(sb_vf32 x)
{
    /* r = x − n·ln2, of which the first part is exact. */
    sb_multiple_32 n = sb_exp_32_steps(x, SB_LOG2_32_FACTOR_HI);
    return sb_power_32_of(n, sb_fma_32(n.value, sb_splat_32(-SB_EXP2_32_LOG_HI), x),
                          sb_fma_32(n.value, sb_splat_32(-SB_EXP2_32_LOG_LO), sb_exp_32_delta(n)));
}

/* 2ⁿ·bᶠ·e^rest, given ln b in two parts. */
SB_INLINE sb_power_32 sb_power_32_in_base(sb_multiple_32 n, sb_vf32 f, sb_vf32 rest, float log_hi,
                                          float log_lo)
{
    sb_pair_32 r = sb_two_product_32(f, sb_splat_32(log_hi));
    return sb_power_32_of(n, r.hi, sb_fma_32(f, sb_splat_32(log_lo), rest) + r.lo);
}

/* base + t·(r + rest) */
SB_INLINE sb_pair_32 sb_join_32(sb_vf32 base, sb_vf32 t, sb_power_32 power)
{
    sb_pair_32 y = sb_fma_pair_32(t, power.r, base);
    y.lo = sb_fma_32(t, power.rest, y.lo);
    return y;
}

/* Where bˣ is sure to be normal. `binade` is log_b(2). */
SB_INLINE sb_mask_32 sb_exp_32_lanes(sb_vf32 x, float binade)
{
    return sb_less_32(sb_abs_32(x), sb_splat_32(SB_EXP_32_BINADES * binade));
}

SB_INLINE sb_attempt_32 sb_test_power_32(sb_mask_32 lanes, sb_power_32 power, float error)
{
    sb_attempt_32 attempt = sb_test_32(lanes, sb_join_32(power.t, power.t, power), power.t, error);
    attempt.value = sb_scale_32(attempt.value, power.n);
    return attempt;
}

SB_INLINE sb_attempt_32 sb_exp_32(sb_vf32 x)
{
    return sb_test_power_32(sb_exp_32_lanes(x, SB_EXP2_32_LOG_HI), sb_power_32_of_e(x),
                            SB_EXP_32_ERROR);
}

SB_INLINE sb_attempt_32 sb_exp2_32(sb_vf32 x)
{
    sb_multiple_32 n = sb_exp_32_steps(x, 1);
    sb_power_32 power = sb_power_32_in_base(n, x - n.value, sb_exp_32_delta(n), SB_EXP2_32_LOG_HI,
                                            SB_EXP2_32_LOG_LO);
    return sb_test_power_32(sb_exp_32_lanes(x, 1), power, SB_EXP2_32_ERROR);
}

SB_INLINE sb_attempt_32 sb_exp10_32(sb_vf32 x)
{
    /* x = n·binade + f, exactly. The binade is log₁₀2 rounded, which the rest makes up for. */
    sb_multiple_32 n = sb_exp_32_steps(x, 1 / SB_EXP10_32_BINADE);
    sb_vf32 f = sb_fma_32(n.value, sb_splat_32(-SB_EXP10_32_BINADE), x);
    sb_vf32 rest = sb_fma_32(n.value, sb_splat_32(SB_EXP10_32_EXCESS), sb_exp_32_delta(n));
    sb_power_32 power = sb_power_32_in_base(n, f, rest, SB_EXP10_32_LOG_HI, SB_EXP10_32_LOG_LO);
    return sb_test_power_32(sb_exp_32_lanes(x, SB_EXP10_32_BINADE), power, SB_EXP10_32_ERROR);
}

SB_INLINE sb_attempt_32 sb_expm1_32(sb_vf32 x)
{
    sb_power_32 power = sb_power_32_of_e(x);
    sb_vf32 t = sb_scale_32(power.t, power.n);
    sb_pair_32 base = sb_fast_two_sum_32(sb_splat_32(-1), t);
    sb_pair_32 y = sb_join_32(base.hi, t, power);
    y.lo += base.lo;

    /* The error follows t + 1, but near zero it follows the result. */
    sb_vf32 near = sb_splat_32(SB_EXPM1_32_NEAR_ZERO), size = sb_abs_32(x);
    sb_mask_32 lanes = sb_less_32(size, sb_splat_32(SB_EXPM1_32_LIMIT));
    return sb_test_32(sb_less_32_in(lanes, sb_splat_32(SB_TINY_32), size), y,
                      sb_smaller_size_32(y.hi, sb_fma_32(t, near, near)), SB_EXPM1_32_ERROR);
}

SB_INLINE sb_pair_32 sb_exp_pair_32(sb_vf32 x)
{
    sb_power_32 power = sb_power_32_of_e(x);
    sb_vf32 t = sb_scale_32(power.t, power.n);
    return sb_join_32(t, t, power);
}

/* (eˣ + sign·e⁻ˣ)/2, for x ≥ 0. Where that cancels, the result is seldom decided. */
SB_INLINE sb_attempt_32 sb_hyperbolic_32(sb_vf32 x, float sign, float error)
{
    sb_pair_32 large = sb_exp_pair_32(x), small = sb_reciprocal_32(large);
    sb_pair_32 y = sb_fast_two_sum_32(large.hi, sign * small.hi);
    y.lo += sb_fma_32(sign * small.hi, small.lo, large.lo);
    sb_attempt_32 attempt = sb_test_32(sb_exp_32_lanes(x, SB_EXP2_32_LOG_HI), y, large.hi, error);
    attempt.value *= 0.5f;
    return attempt;
}

SB_INLINE sb_attempt_32 sb_sinh_32(sb_vf32 x)
{
    return sb_with_sign_32(sb_hyperbolic_32(sb_abs_32(x), -1, SB_SINH_32_ERROR), x);
}

SB_INLINE sb_attempt_32 sb_cosh_32(sb_vf32 x)
{
    return sb_hyperbolic_32(sb_abs_32(x), 1, SB_COSH_32_ERROR);
}

/* Beyond this, the result may be below SB_TINY_32. */
#define SB_SIGMOID_32_LIMIT 55.0f

SB_INLINE sb_attempt_32 sb_sigmoid_32(sb_vf32 x)
{
    sb_pair_32 power = sb_exp_pair_32(-x);
    sb_vf32 one = sb_splat_32(1);
    sb_pair_32 sum = sb_fast_two_sum_32(sb_max_32(power.hi, one), sb_min_32(power.hi, one));
    sum.lo += power.lo;
    sb_pair_32 y = sb_reciprocal_32(sum);
    y.lo *= y.hi;
    return sb_test_32(sb_less_32(sb_abs_32(x), sb_splat_32(SB_SIGMOID_32_LIMIT)), y, y.hi,
                      SB_SIGMOID_32_ERROR);
}

#endif
