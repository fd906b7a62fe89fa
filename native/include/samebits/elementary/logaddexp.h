/* logaddexp(x, y) = log(eˣ + eʸ), and softplus(x) = logaddexp(x, 0). The constants and the proofs
   of the bounds are in native/derive/logaddexp.py.

   With high = max(x, y) and gap = −|x − y|, the result is high + step, for step = log(1 + e^gap).
   A negative `high` can cancel the step, so errors are counted against the step, not the result. */
#ifndef SAMEBITS_ELEMENTARY_LOGADDEXP_H
#define SAMEBITS_ELEMENTARY_LOGADDEXP_H

#include "../tables/logaddexp.h"
#include "log1p.h"
#include "long_exp.h"

/* high + log(1 + u), for a tight u between e^−SB_LOGADDEXP_CLAMP and 1. */
SB_INLINE sb_attempt sb_logaddexp_ordinary(sb_vf64 high, sb_scaled_pair u)
{
    sb_vf64 one = sb_splat(1);
    sb_vf64 scale = sb_add_exponent(one, u.exponent);
    sb_pair argument = sb_fma_pair(u.y.hi, scale, one);
    argument.lo = sb_fma(u.y.lo, scale, argument.lo);
    sb_pair step = sb_log_of_pair(argument);

    sb_pair sum = sb_two_sum(high, step.hi);
    sum.lo = sum.lo + step.lo;
    sb_vf64 error = sb_fma(step.hi, sb_splat(SB_LOGADDEXP_ERROR), sb_splat(SB_LOGADDEXP_FLOOR));
    return sb_test_pair(sum, sb_fma(sb_abs(sum.hi), sb_splat(SB_LOGADDEXP_SUM_ERROR), error));
}

/* The same where `high` and u are both small, down to subnormal results. All is scaled as u is. */
SB_INLINE sb_attempt sb_logaddexp_small(sb_vf64 high, sb_scaled_pair u)
{
    /* 2^−exponent may be too large for a double, so it is applied in two parts. */
    sb_vf64 exponent = sb_exponent_value(u.exponent);
    sb_vf64 part = sb_max(exponent, sb_splat(-SB_LOGADDEXP_SCALE_BITS));
    sb_vf64 scaled_high = sb_shield(high * sb_exact_power(-part) * sb_exact_power(part - exponent));

    /* log(1 + u) = u + u·shortfall(u) */
    sb_vf64 shortfall = sb_log1p_shortfall(u.y.hi * sb_exact_power(part));
    sb_pair sum = sb_two_sum(scaled_high, u.y.hi);
    sum = sb_two_sum(sum.hi, sum.lo + sb_fma(u.y.hi, shortfall, u.y.lo));

    sb_vf64 size = sb_abs(sum.hi);
    sb_scaled_pair magnitude = {{size, sb_flip_sign(sum.lo, sb_bits(sum.hi))}, u.exponent};
    sb_vf64 error =
        sb_fma(size, sb_splat(SB_LOGADDEXP_SUM_ERROR), sb_splat(SB_LOGADDEXP_SMALL_ERROR));
    sb_attempt result = sb_test_scaled_extreme(magnitude, error);
    result.value = sb_flip_sign(result.value, sb_bits(sum.hi));

    /* These two cases lie outside the range of that test. */
    sb_mask cancelled = sb_less(size, sb_splat(1 / SB_LOGADDEXP_DOMINANT));
    result.undecided = sb_or(result.undecided, cancelled);
    sb_mask dominant = sb_less(sb_splat(SB_LOGADDEXP_DOMINANT), sb_abs(scaled_high));
    return sb_overrule(result, dominant, high);
}

/* For the lanes that are `near`. The others get a result that has no meaning. */
SB_INLINE sb_attempt sb_logaddexp_pair(sb_vf64 high, sb_pair gap, sb_mask near)
{
    sb_mask small = sb_and(sb_less(sb_abs(high), sb_splat(SB_LOGADDEXP_SMALL)),
                           sb_and(near, sb_less(gap.hi, sb_splat(-SB_LOGADDEXP_SMALL_GAP))));

    /* SB_LOGADDEXP_FLOOR covers both clamps. The upper one keeps the gap's square normal. */
    sb_vf64 clamped = sb_max(gap.hi, sb_splat(-SB_LOGADDEXP_CLAMP));
    gap.hi = sb_select(small, gap.hi, sb_min(clamped, sb_splat(-SB_LOGADDEXP_LEAST_GAP)));
    gap.lo = sb_select(near, gap.lo, sb_splat(0));
    sb_scaled_pair u = sb_exp_of_pair(gap);
    u.y = sb_tighten(u.y);
    if (!SB_RARELY(sb_any(small)))
        return sb_logaddexp_ordinary(high, u);

    sb_attempt result = sb_logaddexp_small(high, u);
    if (!sb_any(sb_not(small)))
        return result;
    u.exponent = sb_select_bits(small, sb_splat_bits(0), u.exponent);
    return sb_select_attempt(small, result, sb_logaddexp_ordinary(high, u));
}

SB_INLINE sb_vf64 sb_logaddexp_narrow_step(sb_vf64 gap)
{
    return sb_log1p_single(sb_exp_single(sb_max(gap, sb_splat(-SB_EXP_NARROW_LIMIT))));
}

/* Where this fails, e^gap is below a quarter of the smallest subnormal, or an argument is not
   finite. The result is then `high`, but that zero is positive and NaN wins. */
SB_INLINE sb_mask sb_logaddexp_near_lanes(sb_vf64 gap, sb_format format)
{
    return sb_less(sb_splat(format == SB_FLOAT64 ? -SB_EXP_LIMIT : -SB_EXP_NARROW_LIMIT), gap);
}

SB_INLINE sb_attempt sb_logaddexp_fast(sb_vf64 x, sb_vf64 y, sb_format format)
{
    /* If either argument is NaN, so is `high` or `low`. */
    sb_vf64 high = sb_max(x, y);
    sb_vf64 low = sb_min(y, x);
    sb_pair gap = sb_two_sum(low, -high);
    sb_mask near = sb_logaddexp_near_lanes(gap.hi, format);

    sb_attempt result;
    if (format == SB_FLOAT64) {
        result = sb_logaddexp_pair(high, gap, near);
    } else {
        sb_vf64 step = sb_logaddexp_narrow_step(gap.hi);
        result = sb_test_narrow_within(high + step, step * SB_LOGADDEXP_NARROW_ERROR, format);
    }
    if (!SB_RARELY(sb_any(sb_not(near))))
        return result;
    sb_mask nan = sb_or(sb_nan_lanes(x), sb_nan_lanes(y));
    return sb_overrule(result, sb_not(near), sb_select(nan, sb_splat(SB_NAN), high + 0.0));
}

/* Here the gap is exact, and nothing cancels. */
SB_INLINE sb_attempt sb_softplus_fast(sb_vf64 x, sb_format format)
{
    sb_vf64 high = sb_max(x, sb_splat(0));
    sb_vf64 gap = -sb_abs(x);
    sb_mask near = sb_logaddexp_near_lanes(gap, format);
    sb_attempt result = format == SB_FLOAT64
                            ? sb_logaddexp_pair(high, sb_make_pair(gap, sb_splat(0)), near)
                            : sb_test_narrow_or_subnormal(high + sb_logaddexp_narrow_step(gap),
                                                          SB_SOFTPLUS_NARROW_MARGIN, format);
    if (!SB_RARELY(sb_any(sb_not(near))))
        return result;
    return sb_overrule(result, sb_not(near), sb_select(sb_nan_lanes(x), sb_splat(SB_NAN), high));
}

/* For `high` outside (−1, 0), where the step is less than 2.3 times the result. The gap is above
   −SB_EXP_LIMIT, so the step has a relative error below 2^-243.5, and the result below 2^-242. */
SB_INLINE sb_wide sb_logaddexp_by_step(double high, double low)
{
    sb_wide wide_high = sb_wide_from_double(high);
    sb_wide gap = sb_wide_subtract(sb_wide_from_double(low), wide_high);
    return sb_wide_add(wide_high, sb_wide_log1p(sb_wide_exp(gap)));
}

SB_INLINE sb_wide sb_softplus_accurate(double x)
{
    return sb_is_negative(x) ? sb_logaddexp_by_step(0, x) : sb_logaddexp_by_step(x, 0);
}

/* Where it can cancel, the result is log(1 + w) for w = e^low − (1 − e^high). If |w| is 2^−n of the
   larger of those terms, the relative error is below 2^-247 + 2^(n−427). So 240 bits are right
   unless more than 186 cancel. By a count of the pairs of doubles, not a proof, the largest n is
   about 110. */
SB_INLINE sb_wide sb_logaddexp_accurate(double x, double y)
{
    double high = x < y ? y : x;
    double low = x < y ? x : y;
    bool can_cancel = -1 < high && high < 0;
    return can_cancel ? sb_wide_log1p(sb_long_exp_excess(high, low))
                      : sb_logaddexp_by_step(high, low);
}

#endif
