/* sin πx and cos πx, whose arguments count half turns and so are reduced without error. The
   constants and the proofs of the bounds are in native/derive/sinpi.py. */
#ifndef SAMEBITS_ELEMENTARY_SINPI_H
#define SAMEBITS_ELEMENTARY_SINPI_H

#include "../tables/sinpi.h"
#include "log.h"
#include "sincos.h"

/* |x| less the nearest even integer: exact, and in [−1, 1]. Infinities and NaN give 0. */
SB_INLINE sb_vf64 sb_within_one_turn(sb_vf64 x)
{
    sb_vf64 size = sb_min(sb_abs(x), sb_splat(SB_SINPI_ALL_EVEN));
    return size - ((size + SB_SINPI_ALL_EVEN) - SB_SINPI_ALL_EVEN);
}

SB_INLINE sb_pair sb_times_pi(sb_vf64 x)
{
    sb_pair product = sb_two_product(x, sb_splat(SB_SIN_PI_HI));
    return sb_make_pair(product.hi, sb_fma(x, sb_splat(SB_SIN_PI_LO), product.lo));
}

/* The angle π|x|, with this many steps to a half turn. */
SB_INLINE sb_angle sb_reduce_half_turns(sb_vf64 x, double steps)
{
    sb_vf64 near = sb_within_one_turn(x);
    sb_integer k = sb_nearest_integer(near, steps);
    sb_angle angle = {k.bits, sb_times_pi(sb_fma(k.value, sb_splat(-1 / steps), near))};
    return angle;
}

/* sin(πx + quarter_turns·π/2), for 0 or 1 quarter turns. It is not tight. */
SB_INLINE sb_pair sb_half_turn_sine_pair(sb_vf64 x, int quarter_turns)
{
    sb_angle angle = sb_reduce_half_turns(x, SB_TABLE_ROWS);
    angle.steps += (sb_u64)quarter_turns * (SB_TABLE_ROWS / 2);
    sb_vu64 signs = sb_sine_signs(x, quarter_turns, angle, SB_FLOAT64);
    sb_pair y = sb_sine_pair(angle);
    return sb_make_pair(sb_flip_sign(y.hi, signs), sb_flip_sign(y.lo, signs));
}

/* A tight pair that errs by less than SB_SINPI_ERROR·|hi|, for a finite |x| ≥ SB_SINPI_TINY. At an
   integer, zero included, it is a zero of either sign. */
SB_INLINE sb_pair sb_sinpi_pair(sb_vf64 x) { return sb_tighten(sb_half_turn_sine_pair(x, 0)); }

/* The same in one double, which errs by less than SB_SINPI_NARROW_MARGIN last places. */
SB_INLINE sb_vf64 sb_sinpi_single(sb_vf64 x)
{
    sb_angle angle = sb_reduce_half_turns(x, 1);
    return sb_flip_sign(sb_sine_single(angle), sb_sine_signs(x, 0, angle, SB_FLOAT32));
}

/* cos πx = sin π(1/2 − |x|), within the same margin. */
SB_INLINE sb_vf64 sb_cospi_single(sb_vf64 x)
{
    sb_angle angle = {sb_splat_bits(0), sb_times_pi(0.5 - sb_abs(sb_within_one_turn(x)))};
    return sb_sine_single(angle);
}

/* x, or zero where its powers might underflow. */
SB_INLINE sb_vf64 sb_sinpi_without_tiny(sb_vf64 x)
{
    return sb_select(sb_less(sb_abs(x), sb_splat(SB_SINPI_TINY)), sb_splat(0), x);
}

/* Mends sin πx or tan πx in float64, where sb_sinpi_without_tiny has changed x. */
SB_INLINE sb_attempt sb_sinpi_with_tiny(sb_attempt result, sb_vf64 x)
{
    sb_vf64 size = sb_abs(x);
    sb_mask tiny = sb_and(sb_less(sb_splat(0), size), sb_less(size, sb_splat(SB_SINPI_TINY)));
    if (!SB_RARELY(sb_any(tiny)))
        return result;

    sb_log_argument parts = sb_log_split_any(size);
    sb_scaled_pair product = {sb_times_pi(parts.m), sb_bits(parts.e + SB_INTEGER_OFFSET)};
    sb_vf64 error = product.y.hi * SB_SINPI_TINY_ERROR;
    sb_attempt linear = sb_any(sb_and(tiny, sb_none_set(sb_bits(x), SB_INFINITY_BITS)))
                            ? sb_test_scaled_extreme(product, error)
                            : sb_test_scaled(product, error);
    linear.value = sb_flip_sign(linear.value, sb_bits(x));
    return sb_select_attempt(tiny, linear, result);
}

SB_INLINE sb_attempt sb_nan_unless_finite(sb_attempt result, sb_vf64 x)
{
    return sb_overrule(result, sb_not(sb_less(sb_abs(x), sb_splat(SB_INFINITY))), sb_splat(SB_NAN));
}

SB_INLINE sb_attempt sb_half_turn_sine_fast(sb_vf64 x, int quarter_turns, sb_format format)
{
    sb_attempt result;
    if (format == SB_FLOAT64) {
        sb_pair y = sb_half_turn_sine_pair(sb_sinpi_without_tiny(x), quarter_turns);
        result = sb_test_pair(y, y.hi * SB_SINPI_ERROR);
    } else if (quarter_turns) {
        result = sb_test_narrow(sb_cospi_single(x), SB_SINPI_NARROW_MARGIN, format);
    } else {
        result = sb_test_narrow_or_subnormal(sb_sinpi_single(x), SB_SINPI_NARROW_MARGIN, format);
    }

    /* A zero of the sine has the sign of x, and one of the cosine is positive. */
    sb_vf64 zero = sb_splat(0);
    result = sb_overrule(result, sb_equal(result.tested.hi, zero),
                         quarter_turns ? zero : sb_flip_sign(zero, sb_bits(x)));
    if (format == SB_FLOAT64 && !quarter_turns)
        result = sb_sinpi_with_tiny(result, x);
    return sb_nan_unless_finite(result, x);
}

SB_INLINE sb_attempt sb_sinpi_fast(sb_vf64 x, sb_format format)
{
    return sb_half_turn_sine_fast(x, 0, format);
}

SB_INLINE sb_attempt sb_cospi_fast(sb_vf64 x, sb_format format)
{
    return sb_half_turn_sine_fast(x, 1, format);
}

/* For finite x. The relative error is below 2^-249, and an integer gives a zero of either sign. */
SB_OUTLINE sb_wide sb_sinpi_accurate(double x)
{
    sb_vf64 near = sb_within_one_turn(sb_splat(x));
    sb_integer k = sb_nearest_integer(near, 1);
    sb_wide rest = sb_wide_from_double(sb_lane(near - k.value, 0));
    sb_wide sine = sb_wide_small_sine(sb_wide_multiply(rest, sb_wide_pi()));
    return (sb_lane_bits(k.bits, 0) & 1) != sb_is_negative(x) ? sb_wide_negate(sine) : sine;
}

/* The same for the cosine, whose zeros are positive. */
SB_OUTLINE sb_wide sb_cospi_accurate(double x)
{
    sb_wide near = sb_wide_from_double(sb_lane(sb_abs(sb_within_one_turn(sb_splat(x))), 0));
    sb_wide rest = sb_wide_subtract(sb_wide_scale(sb_wide_one(), -1), near);
    return sb_wide_small_sine(sb_wide_multiply(rest, sb_wide_pi()));
}

#endif
