/* sinh, cosh and tanh of z = x + iy. The constants and the proofs of the bounds are in
   native/derive/complex_exp.py.

   sinh z = sinh x·cos y + i·cosh x·sin y
   cosh z = cosh x·cos y + i·sinh x·sin y
   tanh z = (sinh x·cosh x + i·sin y·cos y)/(sinh²x + cos²y)

   The fast paths are out of line, since sin, cos and tan use them too. */
#ifndef SAMEBITS_COMPLEX_HYPERBOLIC_H
#define SAMEBITS_COMPLEX_HYPERBOLIC_H

#include "../arith/wide_roots.h"
#include "../elementary/expm1.h"
#include "exp.h"

/* (eˣ − 1)/2 for x ≥ 0. Where the exponent is not zero, y is so large that 1 is lost beside it. */
SB_INLINE sb_factor sb_half_expm1_factor(sb_vf64 x, sb_format format)
{
    if (format != SB_FLOAT64) {
        sb_vf64 m = sb_expm1_single(sb_min(x * 0.5, sb_splat(SB_EXP_NARROW_LIMIT)));
        return sb_single_factor(sb_shield(m * sb_fma(m, sb_splat(0.5), sb_splat(1))));
    }
    sb_vf64 limit = sb_splat(SB_COMPLEX_SINH_LARGE);
    sb_attempt half = sb_expm1_float64(sb_min(x, limit));
    sb_factor factor = sb_pair_factor(half.tested, half.error);
    sb_mask large = sb_less(limit, x);
    if (!SB_RARELY(sb_any(large)))
        return factor;

    sb_factor power = sb_exp_factor(x, format);
    power.exponent = power.exponent - 1.0;
    power = sb_factor_rescale(power, sb_splat(-sb_exponent(SB_FACTOR_TINY)));
    return sb_select_factor(large, power, factor);
}

/* For any x but NaN. */
SB_INLINE sb_even_and_odd sb_hyperbolic_factors(sb_vf64 x, sb_format format)
{
    /* With h = (e^|x| − 1)/2 and d = e^−|x|, sinh |x| = h + h·d and cosh x = sinh |x| + d. */
    sb_raised size = sb_raise_tiny(x, format);
    sb_factor h = sb_half_expm1_factor(size.value, format);
    sb_factor one = sb_single_factor(sb_splat(1));
    sb_factor twice = {sb_pair_scale(h.y, sb_splat(2)), h.error + h.error, h.exponent};
    sb_factor d = sb_factor_invert(sb_factor_add(twice, one, format), format);
    sb_factor sinh_x = sb_factor_add(h, sb_factor_multiply(h, d, format), format);

    sb_even_and_odd factors = {sb_factor_add(sinh_x, d, format),
                               sb_factor_flip_sign(sinh_x, sb_bits(x))};
    factors.even.exponent = h.exponent;
    factors.odd.exponent = h.exponent + size.exponent;
    return factors;
}

typedef enum { SB_COMPLEX_SINH, SB_COMPLEX_COSH } sb_sinh_or_cosh;

SB_INLINE sb_complex_attempt sb_test_sinh_or_cosh(sb_complex z, sb_sinh_or_cosh function,
                                                  sb_format format)
{
    sb_even_and_odd hyperbolic = sb_hyperbolic_factors(z.re, format);
    bool is_cosh = function == SB_COMPLEX_COSH;
    return sb_test_products(
        is_cosh ? hyperbolic.even : hyperbolic.odd, is_cosh ? hyperbolic.odd : hyperbolic.even,
        sb_circular_factors(z.im, format), SB_COMPLEX_SINH_NARROW_MARGIN, format);
}

SB_OUTLINE sb_complex_attempt sb_sinh_or_cosh_fast(sb_complex z, sb_sinh_or_cosh function,
                                                   sb_format format)
{
    sb_complex_attempt attempt = format == SB_FLOAT64
                                     ? sb_test_sinh_or_cosh(z, function, SB_FLOAT64)
                                     : sb_test_sinh_or_cosh(z, function, SB_FLOAT32);
    if (!SB_RARELY(sb_any(sb_tabled_lanes(z))))
        return attempt;

    /* On the imaginary axis, the part that has the factor sinh x is +0. */
    sb_vf64 zero = sb_splat(0);
    sb_mask on_axis = sb_equal(z.re, zero);
    sb_vf64 re = sb_nan_unless_equal(sb_abs(z.re), SB_INFINITY);
    sb_vf64 im = sb_nan_unless_equal(function == SB_COMPLEX_COSH ? sb_abs(z.im) : z.im, 0);
    if (function == SB_COMPLEX_COSH)
        return sb_overrule_tabled(attempt, z, re, sb_select(on_axis, zero, im));
    return sb_overrule_tabled(attempt, z, sb_select(on_axis, zero, re), im);
}

SB_INLINE sb_complex_attempt sb_test_tanh(sb_complex z, sb_format format)
{
    sb_even_and_odd hyperbolic = sb_hyperbolic_factors(z.re, format);
    sb_even_and_odd circular = sb_circular_factors(z.im, format);

    /* Where sinh x has an exponent, one square is lost beside the other, with it or without. */
    sb_factor divisor =
        sb_factor_add(sb_factor_multiply(hyperbolic.odd, hyperbolic.odd, format),
                      sb_factor_multiply(circular.even, circular.even, format), format);
    divisor.exponent = hyperbolic.even.exponent + hyperbolic.even.exponent;
    sb_factor inverse = sb_factor_invert(divisor, format);

    sb_factor re = sb_factor_multiply(hyperbolic.odd, hyperbolic.even, format);
    sb_factor im = sb_factor_multiply(circular.odd, circular.even, format);
    const sb_u64 margin = SB_COMPLEX_TANH_NARROW_MARGIN;
    sb_complex_attempt attempt = {
        sb_test_factor(sb_factor_multiply(re, inverse, format), margin, format),
        sb_test_factor(sb_factor_multiply(im, inverse, format), margin, format)};
    return attempt;
}

SB_OUTLINE sb_complex_attempt sb_complex_tanh_fast(sb_complex z, sb_format format)
{
    sb_complex_attempt attempt =
        format == SB_FLOAT64 ? sb_test_tanh(z, SB_FLOAT64) : sb_test_tanh(z, SB_FLOAT32);
    if (!SB_RARELY(sb_any(sb_tabled_lanes(z))))
        return attempt;

    sb_mask infinite = sb_equal(sb_abs(z.re), sb_splat(SB_INFINITY));
    sb_vf64 unit = sb_flip_sign(sb_splat(1), sb_bits(z.re));
    return sb_overrule_tabled(attempt, z, sb_select(infinite, unit, sb_nan_unless_equal(z.re, 0)),
                              sb_select(infinite, sb_splat(0), sb_nan_unless_equal(z.im, 0)));
}

/* cosh x if `even`, or else sinh x. The relative error is below 2^-243. */
SB_OUTLINE sb_wide sb_hyperbolic_accurate(double x, bool even)
{
    sb_wide size = sb_complex_exp_wide_argument(x);
    size.negative = false;
    sb_wide m = sb_wide_expm1(size);
    sb_wide d = sb_wide_divide(sb_wide_one(), sb_wide_add(m, sb_wide_one()));
    sb_wide sinh_x = sb_wide_scale(sb_wide_add(m, sb_wide_multiply(m, d)), -1);
    if (even)
        return sb_wide_add(sinh_x, d);
    return sb_is_negative(x) ? sb_wide_negate(sinh_x) : sinh_x;
}

/* sinh x·sin y, below SB_COMPLEX_COSH_SMALL. The product x·y may be a tie, which terms far beyond
   the last bit then break. So those are summed apart, and join it in one rounding to odd. */
SB_OUTLINE sb_wide sb_small_sinh_sin_accurate(sb_complex_lane z)
{
    /* With p = x·y and s = x² − y², it is p + p·(60·s + 3·s² − 4·p²)/360, within 2^-248·p. */
    enum { SB_OF_S = 60, SB_OF_S_SQUARED = 3, SB_DIVISOR = 360 };
    sb_wide x = sb_wide_from_double(z.re);
    sb_wide y = sb_wide_from_double(z.im);
    sb_wide p = sb_wide_multiply(x, y);
    sb_wide s = sb_wide_subtract(sb_wide_multiply(x, x), sb_wide_multiply(y, y));
    sb_wide sum = sb_wide_multiply(s, sb_wide_from_integer(SB_OF_S_SQUARED));
    sum = sb_wide_multiply(s, sb_wide_add(sum, sb_wide_from_integer(SB_OF_S)));
    sum = sb_wide_subtract(sum, sb_wide_scale(sb_wide_multiply(p, p), 2));
    sum = sb_wide_divide(sum, sb_wide_from_integer(SB_DIVISOR));
    return sb_wide_add(p, sb_wide_multiply(p, sum));
}

/* The relative error is below 2^-242, as is that of cosh. */
SB_INLINE sb_wide sb_complex_sinh_accurate(sb_complex_lane z, sb_part part)
{
    return sb_wide_multiply(sb_hyperbolic_accurate(z.re, part == SB_IMAGINARY_PART),
                            sb_circular_accurate(z.im, part));
}

SB_INLINE sb_wide sb_complex_cosh_accurate(sb_complex_lane z, sb_part part)
{
    int exponent = sb_imax(sb_exponent(z.re), sb_exponent(z.im));
    if (part == SB_IMAGINARY_PART && exponent < sb_exponent(SB_COMPLEX_COSH_SMALL))
        return sb_small_sinh_sin_accurate(z);
    return sb_wide_multiply(sb_hyperbolic_accurate(z.re, part == SB_REAL_PART),
                            sb_circular_accurate(z.im, part));
}

/* The relative error is below 2^-240. */
SB_OUTLINE sb_wide sb_complex_tanh_accurate(sb_complex_lane z, sb_part part)
{
    sb_wide sinh_x = sb_hyperbolic_accurate(z.re, false);
    sb_wide cos_y = sb_cos_accurate(z.im);
    sb_wide divisor = sb_wide_add(sb_wide_multiply(sinh_x, sinh_x), sb_wide_multiply(cos_y, cos_y));
    sb_wide dividend = part == SB_REAL_PART
                           ? sb_wide_multiply(sinh_x, sb_hyperbolic_accurate(z.re, true))
                           : sb_wide_multiply(cos_y, sb_sin_accurate(z.im));
    return sb_wide_divide(dividend, divisor);
}

SB_INLINE sb_complex_attempt sb_complex_sinh_fast(sb_complex z, sb_format format)
{
    return sb_sinh_or_cosh_fast(z, SB_COMPLEX_SINH, format);
}

SB_INLINE sb_complex_attempt sb_complex_cosh_fast(sb_complex z, sb_format format)
{
    return sb_sinh_or_cosh_fast(z, SB_COMPLEX_COSH, format);
}

#endif
