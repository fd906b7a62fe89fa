/* asinh, acosh and atanh, as logarithms. The constants and the proofs of the bounds are in
   native/derive/inverse_hyperbolic.py.

   A pair holds the logarithm's argument to about 2^-102, and no result that is tested lies below
   2^-27. So the plain formulas serve for float64, even where that argument is near 1. */
#ifndef SAMEBITS_ELEMENTARY_INVERSE_HYPERBOLIC_H
#define SAMEBITS_ELEMENTARY_INVERSE_HYPERBOLIC_H

#include "../arith/wide_roots.h"
#include "../tables/inverse_hyperbolic.h"
#include "log.h"

/* x + √(x² + 1), for 0 ≤ x ≤ SB_ASINH_HUGE. */
SB_INLINE sb_pair sb_asinh_argument(sb_vf64 x)
{
    sb_pair root = sb_pair_sqrt(sb_fma_pair(x, x, sb_splat(1)));
    sb_pair sum = sb_fast_two_sum(root.hi, x);
    return sb_make_pair(sum.hi, sum.lo + root.lo);
}

/* x + √(x² − 1), for 1 < x ≤ SB_ASINH_HUGE. The radicand is exact. */
SB_INLINE sb_pair sb_acosh_argument(sb_vf64 x)
{
    sb_pair square = sb_two_product(x, x);
    sb_pair root = sb_pair_sqrt(sb_fast_two_sum(square.hi - 1.0, square.lo));
    sb_pair sum = sb_fast_two_sum(x, root.hi);
    return sb_make_pair(sum.hi, sum.lo + root.lo);
}

SB_INLINE sb_attempt sb_asinh_test(sb_pair y) { return sb_test_pair(y, y.hi * SB_ASINH_ERROR); }

/* log(x + √(x² + sign)), given that `argument` for the lanes in which x is not huge. */
SB_INLINE sb_attempt sb_asinh_extreme(sb_vf64 x, double sign, sb_pair argument)
{
    /* x + √(x² + sign) = 2x·(1 + sign/4x²), shrunk into the logarithm's range. */
    sb_vf64 capped = sb_min(x, sb_splat(SB_ASINH_CAP));
    sb_vf64 shrunk = x * sb_power_of_two(1 - SB_ASINH_SHRINK_BITS);
    sb_pair far = sb_make_pair(shrunk, shrunk * (sb_splat(sign) / (capped * capped * 4.0)));

    sb_mask huge = sb_less(sb_splat(SB_ASINH_HUGE), x);
    sb_vf64 exponent = sb_select(huge, sb_splat(SB_ASINH_SHRINK_BITS), sb_splat(0));
    return sb_asinh_test(sb_log_of_scaled_pair(sb_select_pair(huge, far, argument), exponent));
}

/* For x ≥ 0. The series takes over where the rounding of the argument would count. It leaves a
   value that is subnormal in the format so near to x that the test may ignore its spacing. */
SB_INLINE sb_attempt sb_asinh_narrow(sb_vf64 x, sb_format format)
{
    sb_vf64 square = sb_shield(x * x);
    sb_vf64 poly = sb_horner(square, sb_asinh_narrow_poly(), SB_ASINH_NARROW_POLY_TERMS);
    sb_vf64 logarithm = sb_log_single(sb_log_split(x + sb_sqrt(square + 1.0)));
    sb_mask small = sb_less(x, sb_splat(SB_ASINH_NARROW_SMALL));
    sb_vf64 y = sb_select(small, sb_fma(square * x, poly, x), logarithm);
    return sb_test_narrow(y, SB_ASINH_NARROW_MARGIN, format);
}

SB_INLINE sb_attempt sb_asinh_of_size(sb_vf64 x, sb_format format)
{
    sb_vf64 huge = sb_splat(SB_ASINH_HUGE);
    sb_mask finite = sb_less(x, sb_splat(SB_INFINITY));
    if (format != SB_FLOAT64)
        return sb_overrule(sb_asinh_narrow(x, format), sb_not(finite), x);

    sb_mask tiny = sb_less(x, sb_splat(SB_ASINH_TINY));
    if (!SB_RARELY(sb_any(sb_or(tiny, sb_not(sb_less(x, huge))))))
        return sb_asinh_test(sb_log_of_pair(sb_asinh_argument(x)));

    sb_vf64 raised = sb_max(x, sb_splat(SB_ASINH_TINY));
    sb_attempt result = sb_asinh_extreme(raised, 1, sb_asinh_argument(sb_min(raised, huge)));
    return sb_overrule(result, sb_or(tiny, sb_not(finite)), x);
}

SB_INLINE sb_attempt sb_asinh_fast(sb_vf64 x, sb_format format)
{
    sb_attempt result = sb_asinh_of_size(sb_abs(x), format);
    result.value = sb_flip_sign(result.value, sb_bits(x));
    return sb_overrule(result, sb_nan_lanes(x), sb_splat(SB_NAN));
}

SB_INLINE sb_attempt sb_asinh_usual(sb_vf64 x, sb_format format)
{
    if (format != SB_FLOAT64)
        return sb_asinh_fast(x, format);
    sb_vf64 size = sb_abs(x);
    sb_attempt result = sb_asinh_test(sb_log_of_pair(sb_asinh_argument(size)));
    result.value = sb_flip_sign(result.value, sb_bits(x));
    return sb_only_in(sb_between(size, SB_ASINH_TINY, SB_ASINH_HUGE), result);
}

/* acosh x = log(1 + (x − 1) + √(x² − 1)) */
SB_INLINE sb_attempt sb_acosh_narrow(sb_vf64 x, sb_format format)
{
    sb_vf64 u = (x - 1.0) + sb_sqrt(sb_fma(x, x, sb_splat(-1)));
    return sb_test_narrow(sb_log1p_single(u), SB_ACOSH_NARROW_MARGIN, format);
}

SB_INLINE sb_attempt sb_acosh_attempt(sb_vf64 x, sb_format format)
{
    return format == SB_FLOAT64 ? sb_asinh_test(sb_log_of_pair(sb_acosh_argument(x)))
                                : sb_acosh_narrow(x, format);
}

SB_INLINE sb_attempt sb_acosh_usual(sb_vf64 x, sb_format format)
{
    return sb_only_in(sb_between(x, 1, SB_ASINH_HUGE), sb_acosh_attempt(x, format));
}

SB_INLINE sb_attempt sb_acosh_fast(sb_vf64 x, sb_format format)
{
    if (!SB_RARELY(sb_any(sb_not(sb_between(x, 1, SB_ASINH_HUGE)))))
        return sb_acosh_attempt(x, format);

    sb_vf64 one = sb_splat(1);
    sb_vf64 huge = sb_splat(SB_ASINH_HUGE);
    sb_mask above_one = sb_less(one, x);
    sb_vf64 valid = sb_select(above_one, x, huge);
    sb_attempt result = format == SB_FLOAT64
                            ? sb_asinh_extreme(valid, -1, sb_acosh_argument(sb_min(valid, huge)))
                            : sb_acosh_narrow(valid, format);
    sb_vf64 special = sb_select(sb_equal(x, one), sb_splat(0), sb_splat(SB_NAN));
    sb_mask tested = sb_and(above_one, sb_less(x, sb_splat(SB_INFINITY)));
    return sb_overrule(result, sb_not(tested), sb_select(above_one, x, special));
}

/* For |x| < 1, and in float64 for no tiny x. On subnormal results, see sb_asinh_narrow. */
SB_INLINE sb_attempt sb_atanh_attempt(sb_vf64 x, sb_format format)
{
    sb_vf64 one = sb_splat(1);
    if (format != SB_FLOAT64) {
        /* atanh |x| = log(1 + 2|x|/(1 − |x|))/2 */
        sb_vf64 size = sb_abs(x);
        sb_vf64 y = sb_log1p_single((size + size) / (one - size));
        sb_attempt result = sb_test_narrow(y, SB_ATANH_NARROW_MARGIN, format);
        result.value = result.value * sb_flip_sign(sb_splat(0.5), sb_bits(x));
        return result;
    }

    /* atanh x = log((1 + x)/(1 − x))/2 */
    sb_pair y = sb_log_of_pair(sb_pair_divide(sb_fast_two_sum(one, x), sb_fast_two_sum(one, -x)));
    sb_attempt result = sb_test_pair(y, y.hi * SB_ATANH_ERROR);
    result.value = result.value * 0.5;
    return result;
}

SB_INLINE sb_mask sb_atanh_usual_lanes(sb_vf64 x, sb_format format)
{
    return format == SB_FLOAT64 ? sb_between(sb_abs(x), SB_ATANH_TINY, 1)
                                : sb_less(sb_abs(x), sb_splat(1));
}

SB_INLINE sb_attempt sb_atanh_usual(sb_vf64 x, sb_format format)
{
    return sb_only_in(sb_atanh_usual_lanes(x, format), sb_atanh_attempt(x, format));
}

SB_INLINE sb_attempt sb_atanh_fast(sb_vf64 x, sb_format format)
{
    sb_vf64 size = sb_abs(x);
    sb_mask tested = sb_atanh_usual_lanes(x, format);
    if (!SB_RARELY(sb_any(sb_not(tested))))
        return sb_atanh_attempt(x, format);

    sb_vf64 pole = sb_flip_sign(sb_splat(SB_INFINITY), sb_bits(x));
    sb_vf64 special = sb_select(sb_equal(size, sb_splat(1)), pole, sb_splat(SB_NAN));
    sb_attempt result = sb_atanh_attempt(sb_select(tested, x, sb_splat(0)), format);
    return sb_overrule(result, sb_not(tested), sb_select(sb_less(size, sb_splat(1)), x, special));
}

/* The accurate paths are log(1 + u), with a u in which nothing cancels. Each u has a relative error
   below 2^-251, which the logarithm does not magnify, so each result has one below 2^-247. */

/* u = |x| + x²/(1 + √(x² + 1)) */
SB_INLINE sb_wide sb_asinh_accurate(double x)
{
    sb_wide size = sb_wide_from_double(sb_double_from_bits(sb_magnitude_bits(x)));
    sb_wide square = sb_wide_multiply(size, size);
    sb_wide root = sb_wide_sqrt(sb_wide_add(square, sb_wide_one()));
    sb_wide u = sb_wide_add(size, sb_wide_divide(square, sb_wide_add(sb_wide_one(), root)));
    return sb_is_negative(x) ? sb_wide_negate(sb_wide_log1p(u)) : sb_wide_log1p(u);
}

/* u = (x − 1) + √((x − 1)(x + 1)) */
SB_INLINE sb_wide sb_acosh_accurate(double x)
{
    sb_wide below = sb_wide_subtract(sb_wide_from_double(x), sb_wide_one());
    sb_wide above = sb_wide_add(sb_wide_from_double(x), sb_wide_one());
    return sb_wide_log1p(sb_wide_add(below, sb_wide_sqrt(sb_wide_multiply(below, above))));
}

/* u = 2|x|/(1 − |x|) */
SB_INLINE sb_wide sb_atanh_accurate(double x)
{
    sb_wide size = sb_wide_from_double(sb_double_from_bits(sb_magnitude_bits(x)));
    sb_wide u = sb_wide_divide(sb_wide_scale(size, 1), sb_wide_subtract(sb_wide_one(), size));
    sb_wide y = sb_wide_scale(sb_wide_log1p(u), -1);
    return sb_is_negative(x) ? sb_wide_negate(y) : y;
}

#endif
