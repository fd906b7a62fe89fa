/* log(1 + x). The constants and the proofs of the bounds are in native/derive/log1p.py. */
#ifndef SAMEBITS_ELEMENTARY_LOG1P_H
#define SAMEBITS_ELEMENTARY_LOG1P_H

#include "../tables/log1p.h"
#include "log.h"

/* log(1 + u)/u − 1 = −u/2 + u²/3, for a u so small that u³ does not count. */
SB_INLINE sb_vf64 sb_log1p_shortfall(sb_vf64 u)
{
    return u * sb_fma(u, sb_splat(SB_LOG1P_THIRD), sb_splat(-0.5));
}

/* x²/2 is less than half the gap from x to either neighbour, so the result is x. */
SB_INLINE sb_mask sb_log1p_tiny_lanes(sb_vf64 x, sb_format format)
{
    return sb_less(sb_abs(x), sb_splat(sb_power_of_two(-sb_precision(format) - 1)));
}

/* The arguments that sb_log1p_attempt takes. */
SB_INLINE sb_mask sb_log1p_usual_lanes(sb_vf64 x, sb_format format)
{
    if (format != SB_FLOAT64)
        return sb_and(sb_positive_normal_lanes(x + 1.0), sb_not(sb_log1p_tiny_lanes(x, format)));
    sb_mask in_range = sb_and(sb_less(sb_splat(-1), x), sb_less(x, sb_splat(SB_LOG1P_HUGE)));
    return sb_and(in_range, sb_not(sb_less(sb_abs(x), sb_splat(SB_LOG1P_SMALL))));
}

SB_INLINE sb_attempt sb_log1p_attempt(sb_vf64 x, sb_format format)
{
    /* For a narrow x, 1 + x is exact, unless x is tiny, or so large that 1 hardly counts. */
    if (format != SB_FLOAT64)
        return sb_test_narrow(sb_log_single(sb_log_split(x + 1.0)), SB_LOG1P_NARROW_MARGIN, format);
    sb_pair y = sb_log_of_pair(sb_fast_two_sum(sb_splat(1), x));
    return sb_test_pair(y, y.hi * SB_LOG1P_ERROR);
}

/* Any x of a narrower format. */
SB_INLINE sb_attempt sb_log1p_narrow(sb_vf64 x, sb_format format)
{
    sb_vf64 sum = x + 1.0;
    sb_attempt result = sb_log1p_attempt(x, format);
    result = sb_overrule(result, sb_log1p_tiny_lanes(x, format), x);
    if (SB_RARELY(sb_any(sb_not(sb_positive_normal_lanes(sum)))))
        return sb_log_overrule_special(result, sum);
    return result;
}

/* For any finite x > −1. If x is huge, the terms of 1 + x change places, and shrink into the
   logarithm's range. */
SB_INLINE sb_pair sb_log1p_any_size(sb_vf64 x)
{
    sb_mask huge = sb_not(sb_less(x, sb_splat(SB_LOG1P_HUGE)));
    if (!sb_any(huge))
        return sb_log_of_pair(sb_fast_two_sum(sb_splat(1), x));

    sb_vf64 shrink = sb_splat(sb_power_of_two(-SB_LOG1P_SHRINK_BITS));
    sb_pair sum =
        sb_select_pair(huge, sb_make_pair(x * shrink, shrink), sb_fast_two_sum(sb_splat(1), x));
    return sb_log_of_scaled_pair(sum, sb_select(huge, sb_splat(SB_LOG1P_SHRINK_BITS), sb_splat(0)));
}

/* Any float64 x. */
SB_INLINE sb_attempt sb_log1p_extreme(sb_vf64 x)
{
    sb_mask tiny = sb_log1p_tiny_lanes(x, SB_FLOAT64);
    sb_vf64 sum = x + 1.0;
    sb_vf64 u = sb_select(sb_and(sb_positive_normal_lanes(sum), sb_not(tiny)), x, sb_splat(0));

    sb_pair y = sb_make_pair(u, sb_shield(u * sb_log1p_shortfall(u)));
    sb_mask small = sb_less(sb_abs(u), sb_splat(SB_LOG1P_SMALL));
    if (sb_any(sb_not(small)))
        y = sb_select_pair(small, y, sb_log1p_any_size(u));
    sb_attempt result = sb_test_pair(y, y.hi * SB_LOG1P_ERROR);
    return sb_log_overrule_special(sb_overrule(result, tiny, x), sum);
}

SB_INLINE sb_attempt sb_log1p_fast(sb_vf64 x, sb_format format)
{
    if (format != SB_FLOAT64)
        return sb_log1p_narrow(x, format);
    if (SB_RARELY(sb_any(sb_not(sb_log1p_usual_lanes(x, format)))))
        return sb_log1p_extreme(x);
    return sb_log1p_attempt(x, format);
}

SB_INLINE sb_attempt sb_log1p_usual(sb_vf64 x, sb_format format)
{
    return sb_only_in(sb_log1p_usual_lanes(x, format), sb_log1p_attempt(x, format));
}

/* The relative error is below 2^-248. */
SB_INLINE sb_wide sb_log1p_accurate(double x) { return sb_wide_log1p(sb_wide_from_double(x)); }

#endif
