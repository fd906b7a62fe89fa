/* sin x, and cos x as the sine of a quarter turn more. The constants and the proofs of the bounds
   are in native/derive/sincos.py. */
#ifndef SAMEBITS_ELEMENTARY_SINCOS_H
#define SAMEBITS_ELEMENTARY_SINCOS_H

#include "../arith/round.h"
#include "../arith/rounding_test.h"
#include "../arith/steps.h"
#include "../tables/sincos.h"
#include "angle.h"

/* A turn has 32 steps for float64, one table's worth in each half, and 2 for the other formats. */
SB_INLINE int sb_sine_step_bits(sb_format format)
{
    return format == SB_FLOAT64 ? SB_TABLE_BITS + 1 : 1;
}

/* A number of steps, modulo a turn, and at most about half a step more. */
typedef struct {
    sb_vu64 steps;
    sb_pair rest;
} sb_angle;

/* For 0 ≤ x < SB_SIN_LIMIT. The step, π/16, is in three parts; the first two are taken away
   without error. */
SB_INLINE sb_angle sb_reduce_pair(sb_vf64 x, int quarter_turns)
{
    sb_integer k = sb_nearest_integer(x, SB_SIN_STEPS_PER_UNIT);
    sb_vf64 first = sb_fma(k.value, sb_splat(-SB_SIN_STEP_HI), x);

    sb_angle angle;
    angle.steps = k.bits + (sb_u64)quarter_turns * (SB_TABLE_ROWS / 2);
    angle.rest = sb_fma_pair(k.value, sb_splat(-SB_SIN_STEP_MID), first);
    angle.rest.lo = sb_fma(k.value, sb_splat(-SB_SIN_STEP_LO), angle.rest.lo);
    return angle;
}

/* For 0 ≤ x < SB_SIN_LIMIT. The step is π, and rest.lo is not used. */
SB_INLINE sb_angle sb_reduce_single(sb_vf64 x, int quarter_turns)
{
    sb_vf64 half = sb_splat(0.5);
    sb_integer k = quarter_turns
                       ? sb_nearest_integer(sb_fma(x, sb_splat(SB_SIN_INVERSE_PI), half), 1)
                       : sb_nearest_integer(x, SB_SIN_INVERSE_PI);
    sb_vf64 half_turns = quarter_turns ? k.value - half : k.value;
    sb_vf64 first = sb_fma(half_turns, sb_splat(-SB_SIN_PI_HI), x);

    sb_angle angle = {k.bits, {sb_fma(half_turns, sb_splat(-SB_SIN_PI_LO), first), sb_splat(0)}};
    return angle;
}

/* The 52 highest bits, as a fraction of `unit`, a power of two. */
SB_INLINE sb_vf64 sb_leading_fraction(sb_vu64 bits, double unit)
{
    return sb_from_bits(bits >> (64 - SB_FRACTION_BITS) | sb_double_bits(unit)) - unit;
}

/* Redoes the reduction of |x| for the `lanes` that are too large for the two above. The rest errs
   as a product of pairs does, and by 2^-103 of a step more. */
SB_OUTLINE sb_angle sb_reduce_large(sb_angle angle, sb_vf64 x, sb_mask lanes, int quarter_turns,
                                    int step_bits)
{
    sb_u64 highs[SB_LANES];
    sb_u64 lows[SB_LANES];
    for (int i = 0; i < SB_LANES; i++) {
        sb_u64 turn[3] = {0};
        if (sb_mask_lane(lanes, i))
            sb_fraction_of_turn(turn, 3, sb_lane(x, i));
        highs[i] = turn[2];
        lows[i] = turn[1];
    }

    /* With half a step added, the highest bits count the nearest number of steps. */
    sb_vu64 high =
        sb_load_bits(highs) + (((sb_u64)quarter_turns << 62) + (SB_TOP_BIT >> step_bits));
    sb_vu64 low = sb_load_bits(lows);
    int next = step_bits + SB_FRACTION_BITS;
    sb_pair fraction = sb_fast_two_sum(
        sb_leading_fraction(high << step_bits, 1) - 0.5,
        sb_leading_fraction(high << next | low >> (64 - next), sb_power_of_two(-SB_FRACTION_BITS)));

    sb_pair pi = sb_make_pair(sb_splat(SB_SIN_PI_HI), sb_splat(SB_SIN_PI_LO));
    sb_pair step = sb_pair_scale(pi, sb_splat(sb_power_of_two(1 - step_bits)));
    angle.rest = sb_select_pair(lanes, sb_tighten(sb_pair_multiply(fraction, step)), angle.rest);
    angle.steps = sb_select_bits(lanes, high >> (64 - step_bits), angle.steps);
    return angle;
}

/* The sine of the angle modulo a half turn. Errs by less than SB_SIN_ERROR·|hi|, and by a drift:
   SB_SIN_REDUCTION_ERROR·x after sb_reduce_pair(x), or SB_SIN_LARGE_ERROR after sb_reduce_large. */
SB_INLINE sb_pair sb_sine_pair(sb_angle angle)
{
    sb_pair r = angle.rest;
    sb_pair square = sb_two_product(r.hi, r.hi);
    sb_pair cube = sb_two_product(r.hi, square.hi);
    cube.lo = sb_fma(r.hi, square.lo, cube.lo);
    sb_vf64 z = square.hi;
    sb_vf64 drop_hi = sb_shield(z * -0.5);
    sb_vf64 rough_cosine = drop_hi + 1.0;

    /* sin r = r.hi − r.hi³/6 + r.hi³·S(z) + r.lo·cos r, where S has the low part of −1/6 too. */
    sb_vf64 sixth = sb_splat(SB_SIN_CUBIC);
    sb_pair sine = sb_fma_pair(cube.hi, sixth, r.hi);
    sine.lo = sb_fma(r.lo, rough_cosine, sb_fma(cube.lo, sixth, sine.lo));
    sine.lo = sb_fma(cube.hi, sb_horner(z, sb_sin_poly(), SB_SIN_POLY_TERMS), sine.lo);

    /* drop = cos r − 1 = −r.hi²/2 + z²·C(z) − r.lo·sin r */
    sb_vf64 drop_lo = sb_fma(-r.lo, sine.hi, square.lo * -0.5);
    drop_lo = sb_fma(z * z, sb_horner(z, sb_cos_poly(), SB_COS_POLY_TERMS), drop_lo);

    /* sin(a + r) = s + c·sin r + s·drop, with s = sin a and c = cos a. */
    sb_pair s = sb_lookup_pair(sb_sin_table(), angle.steps);
    sb_pair c = sb_lookup_pair(sb_cos_table(), angle.steps);
    sb_pair linear = sb_fma_pair(c.hi, sine.hi, s.hi);
    sb_pair y = sb_fma_pair(s.hi, drop_hi, linear.hi);
    sb_vf64 small = sb_fma(s.lo, rough_cosine, sb_fma(c.lo, sine.hi, linear.lo + y.lo));
    y.lo = sb_fma(s.hi, drop_lo, sb_fma(c.hi, sine.lo, small));
    return y;
}

/* The same in one double, which errs by less than SB_SIN_NARROW_MARGIN last places. */
SB_INLINE sb_vf64 sb_sine_single(sb_angle angle)
{
    sb_vf64 r = angle.rest.hi;
    sb_vf64 z = r * r;
    return sb_fma(r * z, sb_horner(z, sb_sin_narrow_poly(), SB_SIN_NARROW_POLY_TERMS), r);
}

/* The sign changes with each half turn of the angle of |x|, and the sine's with that of x. */
SB_INLINE sb_vu64 sb_sine_signs(sb_vf64 x, int quarter_turns, sb_angle angle, sb_format format)
{
    sb_vu64 signs = angle.steps << (64 - sb_sine_step_bits(format));
    return quarter_turns ? signs : signs ^ sb_bits(x);
}

/* Finishes sin(x + quarter_turns·π/2) from the angle of |x|. */
SB_INLINE sb_attempt sb_sine_attempt(sb_vf64 x, int quarter_turns, sb_angle angle, sb_vf64 drift,
                                     sb_format format)
{
    sb_vu64 signs = sb_sine_signs(x, quarter_turns, angle, format);
    if (format != SB_FLOAT64) {
        /* Outside float16, only the sine of a subnormal is subnormal, and that rounds to x. */
        sb_vf64 y = sb_flip_sign(sb_sine_single(angle), signs);
        return format == SB_FLOAT16 ? sb_test_narrow_or_subnormal(y, SB_SIN_NARROW_MARGIN, format)
                                    : sb_test_narrow(y, SB_SIN_NARROW_MARGIN, format);
    }

    sb_pair y = sb_sine_pair(angle);
    sb_vf64 error = sb_fma(sb_abs(y.hi), sb_splat(SB_SIN_ERROR), drift);
    sb_attempt result = sb_test_pair(y, error);
    result.value = sb_flip_sign(result.value, signs);
    sb_mask tiny = sb_less(sb_abs(x), sb_splat(SB_SIN_TINY));
    return sb_overrule(result, tiny, quarter_turns ? sb_splat(1) : x);
}

/* The angle of |x|, and the drift of its reduction, in the lanes that are `within` its range. */
typedef struct {
    sb_angle angle;
    sb_vf64 drift;
    sb_mask within;
} sb_sine_argument;

SB_INLINE sb_sine_argument sb_sine_reduce(sb_vf64 x, int quarter_turns, sb_format format)
{
    /* Up to SB_SIN_TINY, sin x rounds to x and cos x to 1. Powers of less might underflow. */
    sb_vf64 size = sb_abs(x);
    sb_vf64 reduced = format == SB_FLOAT64 ? sb_max(size, sb_splat(SB_SIN_TINY)) : size;
    sb_sine_argument a;
    a.angle = format == SB_FLOAT64 ? sb_reduce_pair(reduced, quarter_turns)
                                   : sb_reduce_single(reduced, quarter_turns);
    a.drift = reduced * SB_SIN_REDUCTION_ERROR;
    a.within = sb_less(size, sb_splat(SB_SIN_LIMIT));
    return a;
}

/* sin(x + quarter_turns·π/2), for 0 or 1 quarter turns. */
SB_INLINE sb_attempt sb_sine_fast(sb_vf64 x, int quarter_turns, sb_format format)
{
    sb_sine_argument a = sb_sine_reduce(x, quarter_turns, format);
    sb_mask beyond = sb_not(a.within);
    if (!SB_RARELY(sb_any(beyond)))
        return sb_sine_attempt(x, quarter_turns, a.angle, a.drift, format);

    sb_mask finite = sb_less(sb_abs(x), sb_splat(SB_INFINITY));
    sb_mask large = sb_and(beyond, finite);
    if (sb_any(large))
        a.angle = sb_reduce_large(a.angle, x, large, quarter_turns, sb_sine_step_bits(format));
    a.drift = sb_select(beyond, sb_splat(SB_SIN_LARGE_ERROR), a.drift);
    sb_attempt result = sb_sine_attempt(x, quarter_turns, a.angle, a.drift, format);
    return sb_overrule(result, sb_not(finite), sb_splat(SB_NAN));
}

SB_INLINE sb_attempt sb_sine_usual(sb_vf64 x, int quarter_turns, sb_format format)
{
    sb_sine_argument a = sb_sine_reduce(x, quarter_turns, format);
    return sb_only_in(a.within, sb_sine_attempt(x, quarter_turns, a.angle, a.drift, format));
}

/* For |r| ≤ π/2. It adds a relative error below 2^-250. */
SB_OUTLINE sb_wide sb_wide_small_sine(sb_wide r)
{
    /* The series for (sin r)/r is in −r²/4. */
    sb_wide w = sb_wide_negate(sb_wide_scale(sb_wide_multiply(r, r), -2));
    return sb_wide_multiply(r, sb_wide_series(w, sb_sine_series(), SB_SINE_SERIES_TERMS));
}

/* For finite x. The relative error is below 2^-249. */
SB_OUTLINE sb_wide sb_sine_accurate(double x, int quarter_turns)
{
    sb_wide r = sb_wide_from_double(x);
    if (quarter_turns || sb_exponent(x) >= 0) {
        sb_wide_angle angle = sb_reduce_angle(x, quarter_turns, 1);
        bool negate = (angle.steps & 1) != (!quarter_turns && sb_is_negative(x));
        r = negate ? sb_wide_negate(angle.rest) : angle.rest;
    }
    return sb_wide_small_sine(r);
}

SB_INLINE sb_attempt sb_sin_fast(sb_vf64 x, sb_format format) { return sb_sine_fast(x, 0, format); }
SB_INLINE sb_attempt sb_cos_fast(sb_vf64 x, sb_format format) { return sb_sine_fast(x, 1, format); }
SB_INLINE sb_attempt sb_sin_usual(sb_vf64 x, sb_format format)
{
    return sb_sine_usual(x, 0, format);
}
SB_INLINE sb_attempt sb_cos_usual(sb_vf64 x, sb_format format)
{
    return sb_sine_usual(x, 1, format);
}
SB_INLINE sb_wide sb_sin_accurate(double x) { return sb_sine_accurate(x, 0); }
SB_INLINE sb_wide sb_cos_accurate(double x) { return sb_sine_accurate(x, 1); }

#endif
