/* atan2(y, x), the angle of the point (x, y). The constants and the proofs of the bounds are in
   native/derive/atan.py. */
#ifndef SAMEBITS_ELEMENTARY_ATAN2_H
#define SAMEBITS_ELEMENTARY_ATAN2_H

#include "atan.h"

typedef struct {
    sb_vf64 rise, run;
} sb_direction;

/* |y| and |x|, or in place of the origin or a point at infinity, a point with the same angle. */
SB_INLINE sb_direction sb_atan2_direction(sb_vf64 y, sb_vf64 x)
{
    sb_vf64 zero = sb_splat(0);
    sb_vf64 one = sb_splat(1);
    sb_mask high = sb_equal(sb_abs(y), sb_splat(SB_INFINITY));
    sb_mask far = sb_equal(sb_abs(x), sb_splat(SB_INFINITY));
    sb_direction direction = {
        sb_select(high, one, sb_select(far, zero, sb_abs(y))),
        sb_select(sb_or(far, sb_equal(y, zero)), one, sb_select(high, zero, sb_abs(x)))};
    return direction;
}

/* atan(small/large) in float64, for a `quotient` below SB_ATAN2_FLAT. No midpoint lies between the
   two, unless the quotient is exactly on one, as a subnormal can be. The angle is then below it. */
SB_INLINE sb_vf64 sb_atan2_flat(sb_octant point, sb_vf64 quotient)
{
    sb_vf64 smallest_normal = sb_splat(sb_power_of_two(sb_min_exponent(SB_FLOAT64)));
    sb_mask subnormal =
        sb_and(sb_less(sb_splat(0), quotient), sb_not(sb_less(smallest_normal, quotient)));
    if (!sb_any(subnormal))
        return quotient;

    /* The quotient is n·2^-1074. It went up from a tie if (n − 1/2)·large = small·2^1074. */
    sb_vf64 offset = sb_splat(sb_power_of_two(SB_FRACTION_BITS));
    sb_vf64 n = sb_from_bits(sb_bits(quotient) + sb_bits(offset)) - offset;
    const int half_way = SB_LOWEST_EXPONENT / 2;
    sb_vf64 excess = sb_fma(n - 0.5, point.large * sb_power_of_two(half_way),
                            -point.small * sb_power_of_two(-half_way));
    sb_mask went_up = sb_and(subnormal, sb_equal(excess, sb_splat(0)));
    return sb_select(went_up, sb_from_bits(sb_bits(quotient) - 1), quotient);
}

/* sb_octant_pair for any finite point but the origin. */
SB_INLINE sb_attempt sb_octant_extreme(sb_octant point)
{
    /* Bring a normal `large` to [2, 4). A ratio below SB_ATAN_TINY is lost beside π/2. */
    sb_vf64 normal = sb_max(point.large, sb_splat(sb_power_of_two(sb_min_exponent(SB_FLOAT64))));
    sb_vf64 scale = sb_from_bits(SB_INFINITY_BITS - (sb_bits(normal) & SB_INFINITY_BITS));
    sb_octant scaled = point;
    scaled.large = sb_shield(point.large * scale);
    scaled.small = sb_max(point.small * scale, scaled.large * SB_ATAN_TINY);

    sb_vf64 quotient = point.small / point.large;
    sb_mask flat = sb_and(sb_equal(point.quarter_turns, sb_splat(0)),
                          sb_less(quotient, sb_splat(SB_ATAN2_FLAT)));
    return sb_overrule(sb_octant_pair(scaled, quotient), flat, sb_atan2_flat(point, quotient));
}

/* A tie among the subnormals is undecided, and sb_wide_atan2 falls below it. */
SB_INLINE sb_attempt sb_atan2_narrow(sb_octant point, sb_format format)
{
    return sb_test_narrow_or_subnormal(sb_octant_single(point), SB_ATAN_NARROW_MARGIN, format);
}

SB_INLINE sb_mask sb_atan2_usual_lanes(sb_octant point)
{
    sb_vf64 tiny = sb_splat(SB_ATAN_TINY);
    return sb_and(sb_less(tiny, point.small), sb_less(point.large, sb_splat(1) / tiny));
}

SB_INLINE sb_attempt sb_atan2_attempt(sb_octant point, sb_vf64 y, sb_format format)
{
    return sb_with_sign_of(format == SB_FLOAT64 ? sb_octant_pair(point, point.small / point.large)
                                                : sb_atan2_narrow(point, format),
                           y);
}

SB_INLINE sb_attempt sb_atan2_usual(sb_vf64 y, sb_vf64 x, sb_format format)
{
    sb_octant point = sb_fold_half_plane(sb_abs(y), sb_abs(x), x);
    return sb_only_in(sb_atan2_usual_lanes(point), sb_atan2_attempt(point, y, format));
}

SB_INLINE sb_attempt sb_atan2_fast(sb_vf64 y, sb_vf64 x, sb_format format)
{
    sb_octant point = sb_fold_half_plane(sb_abs(y), sb_abs(x), x);
    if (!SB_RARELY(sb_any(sb_not(sb_atan2_usual_lanes(point)))))
        return sb_atan2_attempt(point, y, format);

    sb_direction direction = sb_atan2_direction(y, x);
    point = sb_fold_half_plane(direction.rise, direction.run, x);
    sb_attempt result =
        format == SB_FLOAT64 ? sb_octant_extreme(point) : sb_atan2_narrow(point, format);
    return sb_overrule(sb_with_sign_of(result, y), sb_or(sb_nan_lanes(y), sb_nan_lanes(x)),
                       sb_splat(SB_NAN));
}

/* For any y and x but NaN. The relative error is below 2^-249. */
SB_INLINE sb_wide sb_atan2_accurate(double y, double x)
{
    sb_direction direction = sb_atan2_direction(sb_splat(y), sb_splat(x));
    sb_wide rise = sb_wide_from_double(sb_lane(direction.rise, 0));
    sb_wide run = sb_wide_from_double(sb_lane(direction.run, 0));
    rise.negative = sb_is_negative(y);
    run.negative = sb_is_negative(x);
    return sb_wide_atan2(rise, run);
}

#endif
