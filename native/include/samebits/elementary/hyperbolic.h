/* sinh, cosh and tanh. The constants and the proofs of the bounds are in
   native/derive/hyperbolic.py. */
#ifndef SAMEBITS_ELEMENTARY_HYPERBOLIC_H
#define SAMEBITS_ELEMENTARY_HYPERBOLIC_H

#include "../arith/wide_roots.h"
#include "../tables/hyperbolic.h"
#include "expm1.h"
#include "reciprocal.h"

SB_INLINE sb_expm1_argument sb_hyperbolic_classify(sb_vf64 x, double limit, sb_format format)
{
    return sb_expm1_classify(x, SB_HYPERBOLIC_TINY, -limit, limit, format);
}

/* factor·(eˣ + sign·e⁻ˣ)/4 for x ≥ 0. The factor is ±2, and only that last step can overflow. */
SB_INLINE sb_attempt sb_hyperbolic_float64(sb_vf64 x, double sign, sb_vf64 factor)
{
    /* With a = eˣ/4, y = a + sign/(16a). */
    sb_expm1_parts parts = sb_expm1_split(x, 2);
    sb_pair a = sb_expm1_join(parts.t, parts);

    /* Past the cap, the second term is too small to matter, and must not become subnormal. */
    sb_vf64 guess = 1.0 / sb_min(a.hi + a.lo, sb_splat(SB_SINH_CAP));
    sb_vf64 second = sb_shield(guess * (sb_splat(sign) * 0.0625));
    sb_pair y = sb_fast_two_sum(a.hi, second);
    y.lo = sb_fma(second, sb_reciprocal_shortfall(a, guess), y.lo + a.lo);

    sb_attempt attempt = sb_test_pair(y, sb_expm1_error(parts, parts.t * SB_SINH_ERROR, y.hi));
    attempt.value = attempt.value * factor;
    return attempt;
}

SB_INLINE sb_vf64 sb_sinh_single(sb_vf64 x)
{
    /* With m = e^|x| − 1, sinh |x| = (m + m/(m + 1))/2. */
    sb_vf64 m = sb_expm1_single(sb_abs(x));
    sb_vf64 half = sb_shield(m * sb_flip_sign(sb_splat(0.5), sb_bits(x)));
    return half + half / (m + 1.0);
}

/* For a tame x. */
SB_INLINE sb_attempt sb_sinh_attempt(sb_vf64 x, sb_format format)
{
    if (format == SB_FLOAT64)
        return sb_hyperbolic_float64(sb_abs(x), -1, sb_flip_sign(sb_splat(2), sb_bits(x)));
    return sb_test_narrow(sb_sinh_single(x), SB_SINH_NARROW_MARGIN, format);
}

SB_INLINE sb_attempt sb_sinh_fast(sb_vf64 x, sb_format format)
{
    sb_expm1_argument a = sb_hyperbolic_classify(x, SB_SINH_LIMIT, format);
    return sb_expm1_settle(sb_sinh_attempt(a.tame, format), a, x);
}

SB_INLINE sb_attempt sb_sinh_usual(sb_vf64 x, sb_format format)
{
    sb_expm1_argument a = sb_hyperbolic_classify(x, SB_SINH_LIMIT, format);
    return sb_only_in(sb_not(a.unusual), sb_sinh_attempt(x, format));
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

SB_INLINE sb_vf64 sb_cosh_single(sb_vf64 x)
{
    sb_vf64 e = sb_exp_single(x);
    return sb_fma(e, sb_splat(0.5), 0.5 / e);
}

/* For a tame x. */
SB_INLINE sb_attempt sb_cosh_attempt(sb_vf64 x, sb_format format)
{
    if (format == SB_FLOAT64)
        return sb_hyperbolic_float64(sb_abs(x), 1, sb_splat(2));
    return sb_test_narrow(sb_cosh_single(x), SB_COSH_NARROW_MARGIN, format);
}

SB_INLINE sb_attempt sb_cosh_fast(sb_vf64 x, sb_format format)
{
    sb_expm1_argument a = sb_hyperbolic_classify(x, SB_SINH_LIMIT, format);
    return sb_expm1_settle(sb_cosh_attempt(a.tame, format), a,
                           sb_select(sb_nan_lanes(x), x, sb_splat(1)));
}

SB_INLINE sb_attempt sb_cosh_usual(sb_vf64 x, sb_format format)
{
    sb_expm1_argument a = sb_hyperbolic_classify(x, SB_SINH_LIMIT, format);
    return sb_only_in(sb_not(a.unusual), sb_cosh_attempt(x, format));
}

/* The relative error is below 2^-244. */
SB_INLINE sb_wide sb_cosh_accurate(double x)
{
    sb_wide e = sb_wide_exp(sb_exp_wide_argument(x));
    return sb_wide_scale(sb_wide_add(e, sb_wide_divide(sb_wide_one(), e)), -1);
}

SB_INLINE sb_attempt sb_tanh_float64(sb_vf64 x)
{
    /* With a = (e^|2x| + 1)/2, tanh |x| = 1 − 1/a. Pairs have bits to spare for what cancels. */
    sb_vf64 size = sb_abs(x);
    sb_expm1_parts parts = sb_expm1_split(size + size, 1);
    sb_pair a = sb_expm1_join(parts.t + 0.5, parts);
    sb_vf64 guess = 1.0 / (a.hi + a.lo);
    sb_pair y = sb_fast_two_sum(sb_splat(1), -guess);
    y.lo = sb_fma(-guess, sb_reciprocal_shortfall(a, guess), y.lo);

    sb_attempt attempt = sb_test_pair(y, sb_expm1_error(parts, sb_splat(SB_TANH_ERROR), y.hi));
    attempt.value = sb_flip_sign(attempt.value, sb_bits(x));
    return attempt;
}

SB_INLINE sb_vf64 sb_tanh_single(sb_vf64 x)
{
    /* With m = e²ˣ − 1, tanh x = m/(m + 2). */
    sb_vf64 m = sb_expm1_single(x + x);
    return m / (m + 2.0);
}

/* For a tame x. */
SB_INLINE sb_attempt sb_tanh_attempt(sb_vf64 x, sb_format format)
{
    if (format == SB_FLOAT64)
        return sb_tanh_float64(x);
    return sb_test_narrow(sb_tanh_single(x), SB_TANH_NARROW_MARGIN, format);
}

SB_INLINE sb_attempt sb_tanh_fast(sb_vf64 x, sb_format format)
{
    sb_expm1_argument a = sb_hyperbolic_classify(x, SB_TANH_LIMIT, format);
    return sb_expm1_settle(sb_tanh_attempt(a.tame, format), a, x);
}

SB_INLINE sb_attempt sb_tanh_usual(sb_vf64 x, sb_format format)
{
    sb_expm1_argument a = sb_hyperbolic_classify(x, SB_TANH_LIMIT, format);
    return sb_only_in(sb_not(a.unusual), sb_tanh_attempt(x, format));
}

/* The relative error is below 2^-240. */
SB_INLINE sb_wide sb_tanh_accurate(double x)
{
    sb_wide m = sb_wide_expm1(sb_wide_scale(sb_exp_wide_argument(x), 1));
    return sb_wide_divide(m, sb_wide_add(m, sb_wide_from_integer(2)));
}

#endif
