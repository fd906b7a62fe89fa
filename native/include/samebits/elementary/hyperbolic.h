/* sinh, cosh and tanh. The constants and the proofs of the bounds are in
   native/derive/hyperbolic.py. */
#ifndef SAMEBITS_ELEMENTARY_HYPERBOLIC_H
#define SAMEBITS_ELEMENTARY_HYPERBOLIC_H

#include "../arith/wide_roots.h"
#include "../tables/hyperbolic.h"
#include "expm1.h"
#include "reciprocal.h"

/* The size of x, up to a limit, or zero in the lanes that need no approximation. */
SB_INLINE sb_vf64 sb_hyperbolic_size(sb_vf64 x, sb_mask unchanged, double limit)
{
    return sb_select(unchanged, sb_splat(0), sb_min(sb_abs(x), sb_splat(limit)));
}

/* (eˣ + sign·e⁻ˣ)/4 for x ≥ 0. That is half of the result, so only the last step can overflow. */
SB_INLINE sb_attempt sb_hyperbolic_half(sb_vf64 x, double sign)
{
    /* With a = eˣ/4, y = a + sign/(16a). */
    sb_expm1_parts parts = sb_expm1_split(x, 2);
    sb_pair a = sb_expm1_join(parts.t, parts);

    /* Past the cap, the second term is too small to matter, and must not become subnormal. */
    sb_vf64 guess = 1.0 / sb_min(a.hi + a.lo, sb_splat(SB_SINH_CAP));
    sb_vf64 second = guess * (sb_splat(sign) * 0.0625);
    sb_pair y = sb_fast_two_sum(a.hi, second);
    y.lo = sb_fma(second, sb_reciprocal_shortfall(a, guess), y.lo + a.lo);
    return sb_test_pair(y, sb_expm1_error(parts, parts.t * SB_SINH_ERROR, y.hi));
}

SB_INLINE sb_attempt sb_sinh_fast(sb_vf64 x, sb_format format)
{
    if (format != SB_FLOAT64) {
        /* With m = e^|x| − 1, sinh x = ±m·(1 + 1/(m + 1))/2. */
        sb_vf64 m = sb_expm1_single(sb_min(sb_abs(x), sb_splat(SB_EXP_NARROW_LIMIT)));
        sb_vf64 half = sb_flip_sign(m * 0.5, sb_bits(x));
        sb_attempt attempt = sb_test_narrow(half + half / (m + 1.0), SB_SINH_NARROW_MARGIN, format);
        return sb_overrule(attempt, sb_nan_lanes(x), sb_splat(SB_NAN));
    }

    sb_mask unchanged = sb_expm1_unchanged(x, SB_HYPERBOLIC_TINY);
    sb_attempt attempt = sb_hyperbolic_half(sb_hyperbolic_size(x, unchanged, SB_SINH_LIMIT), -1);
    attempt.value = attempt.value * sb_flip_sign(sb_splat(2), sb_bits(x));
    return sb_overrule(attempt, unchanged, sb_canonical(x));
}

/* The relative error is below 2^-241. */
SB_INLINE sb_wide sb_sinh_accurate(double x)
{
    sb_wide size = sb_exp_wide_argument(x);
    size.negative = false;
    sb_wide m = sb_wide_expm1(size);
    sb_wide twice = sb_wide_add(m, sb_wide_divide(m, sb_wide_add(m, sb_wide_one())));
    twice.negative = sb_is_negative(x);
    return sb_wide_scale(twice, -1);
}

SB_INLINE sb_attempt sb_cosh_fast(sb_vf64 x, sb_format format)
{
    sb_attempt attempt;
    if (format == SB_FLOAT64) {
        sb_mask tiny = sb_expm1_unchanged(x, SB_HYPERBOLIC_TINY);
        attempt = sb_hyperbolic_half(sb_hyperbolic_size(x, tiny, SB_SINH_LIMIT), 1);
        attempt.value = attempt.value + attempt.value;
        return sb_overrule(attempt, tiny,
                           sb_select(sb_nan_lanes(x), sb_splat(SB_NAN), sb_splat(1)));
    }
    sb_vf64 e = sb_exp_single(sb_min(sb_abs(x), sb_splat(SB_EXP_NARROW_LIMIT)));
    attempt = sb_test_narrow(sb_fma(e, sb_splat(0.5), 0.5 / e), SB_COSH_NARROW_MARGIN, format);
    return sb_overrule(attempt, sb_nan_lanes(x), sb_splat(SB_NAN));
}

/* The relative error is below 2^-244. */
SB_INLINE sb_wide sb_cosh_accurate(double x)
{
    sb_wide e = sb_wide_exp(sb_exp_wide_argument(x));
    return sb_wide_scale(sb_wide_add(e, sb_wide_divide(sb_wide_one(), e)), -1);
}

SB_INLINE sb_attempt sb_tanh_fast(sb_vf64 x, sb_format format)
{
    if (format != SB_FLOAT64) {
        /* With m = e²ˣ − 1, tanh x = m/(m + 2). */
        sb_vf64 m = sb_expm1_single(sb_clamp(x + x, SB_EXP_NARROW_LIMIT));
        sb_attempt attempt = sb_test_narrow(m / (m + 2.0), SB_TANH_NARROW_MARGIN, format);
        return sb_overrule(attempt, sb_nan_lanes(x), sb_splat(SB_NAN));
    }

    /* With a = (e^2|x| + 1)/2, tanh |x| = 1 − 1/a. The pairs have bits to spare for what cancels.
     */
    sb_mask unchanged = sb_expm1_unchanged(x, SB_HYPERBOLIC_TINY);
    sb_vf64 size = sb_hyperbolic_size(x, unchanged, SB_TANH_LIMIT);
    sb_expm1_parts parts = sb_expm1_split(size + size, 1);
    sb_pair a = sb_expm1_join(parts.t + 0.5, parts);
    sb_vf64 guess = 1.0 / (a.hi + a.lo);
    sb_pair y = sb_fast_two_sum(sb_splat(1), -guess);
    y.lo = sb_fma(-guess, sb_reciprocal_shortfall(a, guess), y.lo);

    sb_attempt attempt = sb_test_pair(y, sb_expm1_error(parts, sb_splat(SB_TANH_ERROR), y.hi));
    attempt.value = sb_flip_sign(attempt.value, sb_bits(x));
    return sb_overrule(attempt, unchanged, sb_canonical(x));
}

/* The relative error is below 2^-240. */
SB_INLINE sb_wide sb_tanh_accurate(double x)
{
    sb_wide m = sb_wide_expm1(sb_wide_scale(sb_exp_wide_argument(x), 1));
    return sb_wide_divide(m, sb_wide_add(m, sb_wide_from_integer(2)));
}

#endif
