/* lgamma(x) = log|Γ(x)|, and tgamma(x) = Γ(x) as its exponential. The constants and the proofs of
   the bounds are in native/derive/gamma.py. */
#ifndef SAMEBITS_ELEMENTARY_GAMMA_H
#define SAMEBITS_ELEMENTARY_GAMMA_H

#include "gamma_wide.h"
#include "log_gamma.h"

/* Whether every lane is below the limit, and large enough that its powers do not underflow. */
SB_INLINE bool sb_gamma_is_ordinary(sb_vf64 x, double limit, sb_format format)
{
    sb_vf64 least = sb_splat(format == SB_FLOAT64 ? SB_GAMMA_TINY : 0);
    return !sb_any(sb_not(sb_and(sb_less(least, x), sb_less(x, sb_splat(limit)))));
}

/* For size ≥ 0. Infinity is whole, and NaN is not. */
SB_INLINE sb_mask sb_gamma_is_whole(sb_vf64 size)
{
    sb_vf64 all_whole = sb_splat(sb_power_of_two(SB_FRACTION_BITS));
    sb_vf64 clamped = sb_min(all_whole, size);
    return sb_equal((clamped + all_whole) - all_whole, clamped);
}

/* The lanes that need the reflection formula. Nearer to zero, |Γ(x)| is as good as Γ(|x|). */
SB_INLINE sb_mask sb_gamma_reflected_lanes(sb_vf64 x)
{
    return sb_and(sb_less(x, sb_splat(-SB_GAMMA_TINY)), sb_not(sb_gamma_is_whole(sb_abs(x))));
}

SB_INLINE sb_attempt sb_lgamma_test(sb_pair y, sb_format format)
{
    return format == SB_FLOAT64 ? sb_test_pair(y, y.hi * SB_LGAMMA_ERROR)
                                : sb_test_narrow(y.hi, SB_LGAMMA_NARROW_MARGIN, format);
}

/* lgamma(−x) from y = lgamma(x). Next to a zero, the error exceeds the result's last place. */
SB_INLINE sb_attempt sb_lgamma_reflected(sb_pair y, sb_vf64 x, sb_format format)
{
    bool wide = format == SB_FLOAT64;
    sb_vf64 slope = sb_splat(wide ? SB_LGAMMA_MIRROR_SLOPE : SB_LGAMMA_NARROW_MIRROR_SLOPE);
    sb_vf64 base = sb_splat(wide ? SB_LGAMMA_MIRROR_ERROR : SB_LGAMMA_NARROW_MIRROR_ERROR);
    sb_vf64 error = sb_fma(sb_abs(y.hi), slope, base);
    y = sb_log_gamma_reflect(y, x, format);
    return wide ? sb_test_pair(y, error) : sb_test_narrow_within(y.hi, error, format);
}

SB_INLINE sb_attempt sb_lgamma_fast(sb_vf64 x, sb_format format)
{
    bool wide = format == SB_FLOAT64;
    if (sb_gamma_is_ordinary(x, wide ? SB_GAMMA_HUGE : SB_INFINITY, format))
        return sb_lgamma_test(sb_log_gamma(x, sb_log_split(x), format), format);

    /* Beyond the ordinary range, lgamma(x) is as good as −log x, or as x·(log x − 1). The latter is
       scaled down, lest it overflow before it is rounded. */
    sb_vf64 zero = sb_splat(0);
    sb_vf64 size = sb_abs(x);
    sb_log_argument parts = wide ? sb_log_split_any(size) : sb_log_split(size);
    sb_vf64 excess = wide ? sb_max(parts.e - (double)sb_exponent(SB_GAMMA_HUGE), zero) : zero;
    sb_vf64 near =
        wide ? sb_shield(sb_max(sb_splat(SB_GAMMA_TINY), size) * sb_exact_power(-excess)) : size;
    sb_pair y = sb_log_gamma(near, parts, format);
    sb_attempt result = sb_lgamma_test(y, format);
    result.value = result.value * sb_exact_power(excess);

    sb_mask reflected = sb_gamma_reflected_lanes(x);
    if (sb_any(reflected))
        result = sb_select_attempt(reflected, sb_lgamma_reflected(y, near, format), result);

    sb_mask regular = sb_and(sb_less(zero, x), sb_less(x, sb_splat(SB_INFINITY)));
    result = sb_overrule(result, sb_and(sb_gamma_is_whole(size), sb_not(regular)),
                         sb_splat(SB_INFINITY));
    return sb_overrule(result, sb_nan_lanes(x), sb_splat(SB_NAN));
}

/* A few factorials are ties in the 16-bit formats. Each is the integer nearest to its y. */
SB_INLINE sb_attempt sb_tgamma_settle_ties(sb_attempt y, sb_vf64 x, sb_format format)
{
    if (format == SB_FLOAT64 || format == SB_FLOAT32)
        return y;
    sb_mask small = sb_and(sb_less(sb_splat(0), x), sb_less(x, sb_splat(SB_TGAMMA_PAST_TIES)));
    sb_mask lanes = sb_and(small, sb_gamma_is_whole(x));
    return sb_overrule(y, lanes, sb_nearest_integer(y.value, 1).value);
}

/* |Γ(x)| for the lanes `within` the limit and not zero, unless x is a pole. */
SB_INLINE sb_attempt sb_tgamma_size(sb_vf64 x, sb_mask within, sb_format format)
{
    sb_vf64 size = sb_abs(x);
    sb_vf64 near =
        sb_select(within, sb_max(size, sb_splat(SB_GAMMA_TINY)), sb_splat(SB_GAMMA_LARGE));
    sb_log_argument parts = format == SB_FLOAT64 ? sb_log_split_any(size) : sb_log_split(size);
    sb_pair y = sb_log_gamma(near, parts, format);
    sb_mask reflected = sb_and(within, sb_gamma_reflected_lanes(x));
    if (sb_any(reflected))
        y = sb_select_pair(reflected, sb_log_gamma_reflect(y, near, format), y);

    if (format != SB_FLOAT64)
        return sb_test_narrow_or_subnormal(sb_exp_single(sb_clamp(y.hi, SB_EXP_NARROW_LIMIT)),
                                           SB_TGAMMA_NARROW_MIRROR_MARGIN, format);
    y = sb_two_sum(y.hi, y.lo);
    y.hi = sb_clamp(y.hi, SB_EXP_LIMIT);
    sb_scaled_pair power = sb_exp_of_pair(y);
    sb_vf64 error = sb_splat(SB_TGAMMA_MIRROR_ERROR);
    sb_mask normal = sb_less(sb_abs(y.hi), sb_splat(SB_TGAMMA_NORMAL_LOG));
    return sb_any(sb_and(within, sb_not(normal))) ? sb_test_scaled_extreme(power, error)
                                                  : sb_test_scaled(power, error);
}

SB_INLINE sb_attempt sb_tgamma_fast(sb_vf64 x, sb_format format)
{
    bool wide = format == SB_FLOAT64;
    if (sb_gamma_is_ordinary(x, wide ? SB_TGAMMA_ORDINARY : SB_TGAMMA_NARROW_ORDINARY, format)) {
        sb_pair y = sb_log_gamma(x, sb_log_split(x), format);
        sb_attempt result =
            wide ? sb_test_scaled(sb_exp_of_pair(sb_tighten(y)), sb_splat(SB_TGAMMA_ERROR))
                 : sb_test_narrow(sb_exp_single(y.hi), SB_TGAMMA_NARROW_MARGIN, format);
        return sb_tgamma_settle_ties(result, x, format);
    }

    double limit = wide ? SB_GAMMA_LIMIT : SB_TGAMMA_NARROW_LIMIT;
    sb_vf64 zero = sb_splat(0);
    sb_vf64 size = sb_abs(x);
    sb_mask negative = sb_less(x, zero);
    sb_mask within = sb_and(sb_less(zero, size), sb_less(size, sb_splat(limit)));
    sb_attempt result = sb_tgamma_settle_ties(sb_tgamma_size(x, within, format), x, format);
    result = sb_overrule(result, sb_not(within), sb_select(negative, zero, sb_splat(SB_INFINITY)));

    /* Left of zero, Γ has the sign of sin πx. */
    result.value = sb_flip_sign(result.value, sb_bits(x) & ~sb_bits(sb_within_one_turn(x)));
    sb_mask pole = sb_and(negative, sb_gamma_is_whole(size));
    return sb_overrule(result, sb_or(pole, sb_nan_lanes(x)), sb_splat(SB_NAN));
}

#endif
