/* tan x and tan πx. The constants and the proofs of the bounds are in native/derive/tan.py. */
#ifndef SAMEBITS_ELEMENTARY_TAN_H
#define SAMEBITS_ELEMENTARY_TAN_H

#include "../arith/wide_roots.h"
#include "../tables/tan.h"
#include "sinpi.h"

/* In every format, a step is π/16. */
enum { SB_TAN_STEP_BITS = SB_TABLE_BITS + 1 };

/* a·t + b, where b is zero or at least twice a·t in size. */
SB_INLINE sb_pair sb_tangent_line(sb_vf64 a, sb_pair t, sb_vf64 b)
{
    sb_pair sum = sb_fma_pair(a, t.hi, b);
    return sb_make_pair(sum.hi, sb_fma(a, t.lo, sum.lo));
}

/* Errs by less than SB_TAN_ERROR·|hi|, and by 1 + hi² times a drift: SB_TAN_REDUCTION_ERROR·x after
   sb_reduce_pair(x), or SB_TAN_LARGE_ERROR after sb_reduce_large. */
SB_INLINE sb_pair sb_tangent_pair(sb_angle angle)
{
    sb_pair r = angle.rest;
    sb_pair square = sb_two_product(r.hi, r.hi);
    sb_pair cube = sb_two_product(r.hi, square.hi);
    cube.lo = sb_fma(r.hi, square.lo, cube.lo);

    /* t = tan r = r.hi + r.hi³/3 + r.hi³·T(r.hi²) + r.lo·(1 + t²), where T has the low part of 1/3
     * too. */
    sb_vf64 third = sb_splat(SB_TAN_CUBIC);
    sb_pair t = sb_fma_pair(cube.hi, third, r.hi);
    t.lo = sb_fma(r.lo, sb_fma(t.hi, t.hi, sb_splat(1)), sb_fma(cube.lo, third, t.lo));
    t.lo = sb_fma(cube.hi, sb_horner(square.hi, sb_tan_poly(), SB_TAN_POLY_TERMS), t.lo);
    t = sb_fast_two_sum(t.hi, t.lo);

    /* tan(a + r) = (s + c·t)/(c − s·t), for any row (s, c) with s/c = tan a. */
    sb_pair row = sb_lookup_pair(sb_tan_ratios(), angle.steps);
    return sb_pair_divide(sb_tangent_line(row.lo, t, row.hi), sb_tangent_line(-row.hi, t, row.lo));
}

/* The same in one double, which errs by less than SB_TAN_NARROW_MARGIN last places. */
SB_INLINE sb_vf64 sb_tangent_single(sb_angle angle)
{
    sb_vf64 r = angle.rest.hi;
    sb_vf64 z = r * r;
    sb_vf64 t = sb_fma(r * z, sb_horner(z, sb_tan_narrow_poly(), SB_TAN_NARROW_POLY_TERMS), r);
    sb_pair row = sb_lookup_pair(sb_tan_ratios(), angle.steps);
    return sb_fma(row.lo, t, row.hi) / sb_fma(-row.hi, t, row.lo);
}

/* For 0 ≤ x < SB_SIN_LIMIT. rest.lo is not used. */
SB_INLINE sb_angle sb_tan_reduce_single(sb_vf64 x)
{
    sb_integer k = sb_nearest_integer(x, SB_SIN_STEPS_PER_UNIT);
    sb_vf64 first = sb_fma(k.value, sb_splat(-SB_SIN_STEP_HI), x);
    sb_angle angle = {k.bits, {sb_fma(k.value, sb_splat(-SB_TAN_STEP_LO), first), sb_splat(0)}};
    return angle;
}

/* Finishes tan x from the angle of |x|. */
SB_INLINE sb_attempt sb_tan_attempt(sb_vf64 x, sb_angle angle, sb_vf64 drift, sb_format format)
{
    if (format != SB_FLOAT64) {
        /* Outside float16, only the tangent of a subnormal is subnormal, and that rounds to x. */
        sb_vf64 y = sb_flip_sign(sb_tangent_single(angle), sb_bits(x));
        return format == SB_FLOAT16 ? sb_test_narrow_or_subnormal(y, SB_TAN_NARROW_MARGIN, format)
                                    : sb_test_narrow(y, SB_TAN_NARROW_MARGIN, format);
    }

    sb_pair y = sb_tangent_pair(angle);
    sb_vf64 size = sb_abs(y.hi);
    sb_attempt result =
        sb_test_pair(y, sb_fma(size, sb_fma(size, drift, sb_splat(SB_TAN_ERROR)), drift));
    result.value = sb_flip_sign(result.value, sb_bits(x));
    return sb_overrule(result, sb_less(sb_abs(x), sb_splat(SB_SIN_TINY)), x);
}

SB_INLINE sb_sine_argument sb_tan_reduce(sb_vf64 x, sb_format format)
{
    /* Up to SB_SIN_TINY, tan x rounds to x. Powers of less might underflow. */
    sb_vf64 size = sb_abs(x);
    sb_vf64 reduced = sb_max(size, sb_splat(SB_SIN_TINY));
    sb_sine_argument a;
    a.angle = format == SB_FLOAT64 ? sb_reduce_pair(reduced, 0) : sb_tan_reduce_single(size);
    a.drift = reduced * SB_TAN_REDUCTION_ERROR;
    a.within = sb_less(size, sb_splat(SB_SIN_LIMIT));
    return a;
}

SB_INLINE sb_attempt sb_tan_fast(sb_vf64 x, sb_format format)
{
    sb_sine_argument a = sb_tan_reduce(x, format);
    sb_mask beyond = sb_not(a.within);
    if (!SB_RARELY(sb_any(beyond)))
        return sb_tan_attempt(x, a.angle, a.drift, format);

    sb_mask large = sb_and(beyond, sb_less(sb_abs(x), sb_splat(SB_INFINITY)));
    if (sb_any(large))
        a.angle = sb_reduce_large(a.angle, x, large, 0, SB_TAN_STEP_BITS);
    a.drift = sb_select(beyond, sb_splat(SB_TAN_LARGE_ERROR), a.drift);
    return sb_nan_unless_finite(sb_tan_attempt(x, a.angle, a.drift, format), x);
}

SB_INLINE sb_attempt sb_tan_usual(sb_vf64 x, sb_format format)
{
    sb_sine_argument a = sb_tan_reduce(x, format);
    return sb_only_in(a.within, sb_tan_attempt(x, a.angle, a.drift, format));
}

SB_INLINE sb_attempt sb_tanpi_fast(sb_vf64 x, sb_format format)
{
    sb_vf64 ordinary = format == SB_FLOAT64 ? sb_sinpi_without_tiny(x) : x;
    sb_angle angle = sb_reduce_half_turns(ordinary, SB_TABLE_ROWS);
    sb_attempt result;
    if (format == SB_FLOAT64) {
        sb_pair y = sb_tangent_pair(angle);
        result = sb_test_pair(y, y.hi * SB_TAN_ERROR);
    } else {
        result =
            sb_test_narrow_or_subnormal(sb_tangent_single(angle), SB_TAN_NARROW_MARGIN, format);
    }

    /* At the four quarter turns, tan π|x| is +0, +∞, −0 and −∞. */
    const sb_u64 quarter_turn = SB_TABLE_ROWS / 2;
    sb_vf64 zero = sb_splat(0);
    sb_mask on_axis =
        sb_and(sb_equal(angle.rest.hi, zero), sb_none_set(angle.steps, quarter_turn - 1));
    sb_vf64 size = sb_select(sb_none_set(angle.steps, quarter_turn), zero, sb_splat(SB_INFINITY));
    result =
        sb_overrule(result, on_axis, sb_flip_sign(size, angle.steps << (64 - SB_TAN_STEP_BITS)));

    result.value = sb_flip_sign(result.value, sb_bits(x));
    return sb_nan_unless_finite(format == SB_FLOAT64 ? sb_sinpi_with_tiny(result, x) : result, x);
}

/* For finite x. The relative error is below 2^-247. */
SB_INLINE sb_wide sb_tan_accurate(double x)
{
    return sb_wide_divide(sb_sin_accurate(x), sb_cos_accurate(x));
}

/* The same, away from the poles. */
SB_INLINE sb_wide sb_tanpi_accurate(double x)
{
    return sb_wide_divide(sb_sinpi_accurate(x), sb_cospi_accurate(x));
}

#endif
