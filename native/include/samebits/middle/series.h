/* The middle path for arguments very near to where a function has a series with dyadic
   coefficients. If such an argument has few bits, the first terms often add up to a tie, and the
   result is then a hair away from it. So those terms are kept exact, and only the others have an
   error. native/derive/middle.py bounds it. */
#ifndef SAMEBITS_MIDDLE_SERIES_H
#define SAMEBITS_MIDDLE_SERIES_H

#include "../elementary/basic.h"
#include "../sum/decision.h"
#include "../tables/middle.h"

/* The value first + second + tail, of which each is far below the one before. */
typedef struct {
    sb_vf64 first;
    sb_pair second;
    sb_vf64 tail;
    sb_vf64 error; /* beside the tail's own; infinite where the series does not serve */
} sb_series;

/* The variable of a series, and its error so far. It is zero where it was out of reach. */
typedef struct {
    sb_vf64 u, error;
} sb_variable;

SB_INLINE sb_variable sb_variable_within(sb_vf64 u, sb_mask lanes)
{
    lanes = sb_and(lanes, sb_and(sb_less(sb_splat(SB_SERIES_LEAST), sb_abs(u)),
                                 sb_less(sb_abs(u), sb_splat(SB_SERIES_REACH))));
    sb_variable x = {sb_select(lanes, u, sb_splat(0)),
                     sb_select(lanes, sb_splat(0), sb_splat(SB_INFINITY))};
    return x;
}

SB_INLINE sb_variable sb_variable_of(sb_vf64 u) { return sb_variable_within(u, sb_equal(u, u)); }

SB_INLINE sb_series sb_make_series(sb_vf64 first, sb_pair second, sb_vf64 tail, sb_variable x)
{
    sb_series series = {first, second, tail, x.error};
    return series;
}

SB_INLINE sb_series sb_exp_near_zero(sb_variable x)
{
    sb_vf64 tail = x.u * x.u * sb_horner(x.u, sb_series_of_exp(), SB_SERIES_OF_EXP_TERMS);
    return sb_make_series(sb_splat(1), sb_make_pair(x.u, sb_splat(0)), tail, x);
}

SB_INLINE sb_series sb_expm1_near_zero(sb_variable x)
{
    sb_vf64 rest = sb_horner(x.u, sb_series_of_exp() + 1, SB_SERIES_OF_EXP_TERMS - 1);
    return sb_make_series(x.u, sb_two_product(x.u * 0.5, x.u), x.u * x.u * x.u * rest, x);
}

SB_INLINE sb_series sb_log1p_near_zero(sb_variable x)
{
    sb_vf64 rest = sb_horner(x.u, sb_series_of_log1p(), SB_SERIES_OF_LOG1P_TERMS);
    return sb_make_series(x.u, sb_two_product(x.u * -0.5, x.u), x.u * x.u * x.u * rest, x);
}

SB_INLINE sb_series sb_sigmoid_near_zero(sb_variable x)
{
    sb_vf64 square = x.u * x.u;
    sb_vf64 rest = sb_horner(square, sb_series_of_sigmoid(), SB_SERIES_OF_SIGMOID_TERMS);
    return sb_make_series(sb_splat(0.5), sb_make_pair(x.u * 0.25, sb_splat(0)), square * x.u * rest,
                          x);
}

/* cosh u if the sign is 1, and cos u if it is −1. */
SB_INLINE sb_series sb_cosine_near_zero(sb_variable x, double sign)
{
    sb_pair half_square = sb_two_product(x.u * (sign / 2), x.u);
    sb_vf64 rest = sb_horner(half_square.hi, sb_series_of_cosh(), SB_SERIES_OF_COSH_TERMS);
    return sb_make_series(sb_splat(1), half_square, half_square.hi * half_square.hi * rest, x);
}

/* (1 + u)ʸ, in which term n + 1 is term n times (y − n)·u/(n + 1). */
SB_INLINE sb_series sb_power_near_one(sb_vf64 base, sb_vf64 y)
{
    const sb_vf64 one = sb_splat(1), largest = sb_abs(y) + (double)SB_SERIES_OF_POWER_TERMS;
    const sb_mask serves = sb_and(sb_less(sb_splat(SB_SERIES_LEAST), sb_abs(y)),
                                  sb_less(sb_abs(base - one) * largest, sb_splat(SB_SERIES_REACH)));
    const sb_variable x = sb_variable_within(base - one, serves);
    y = sb_select(serves, y, one);
    sb_vf64 ratio = sb_splat(0);
    SB_UNROLL
    for (int n = SB_SERIES_OF_POWER_TERMS - 1; n > 0; n--)
        ratio = (y - (double)n) * x.u * (1.0 / (n + 1)) * (ratio + one);
    sb_pair second = sb_two_product(y, x.u);
    return sb_make_series(one, second, second.hi * ratio, x);
}

/* Ziv's test. Rounding the low parts to odd keeps them on their side of every tie. */
SB_INLINE sb_decision sb_decide_series(sb_series x, sb_format format)
{
    sb_pair high = sb_fast_two_sum(x.first, x.second.hi);
    sb_pair low = sb_two_sum(high.lo, x.second.lo);
    sb_vf64 rest = low.lo + x.tail;
    sb_vf64 error = sb_fma(sb_abs(low.lo) + sb_abs(x.tail), sb_splat(SB_SERIES_ERROR), x.error);
    sb_vf64 above =
        sb_nearest_value(sb_make_pair(high.hi, sb_add_to_odd(low.hi, rest + error)), format);
    sb_vf64 below =
        sb_nearest_value(sb_make_pair(high.hi, sb_add_to_odd(low.hi, rest - error)), format);
    sb_mask agree =
        sb_and(sb_none_set(sb_bits(above) ^ sb_bits(below), ~0ULL), sb_finite_lanes(above));
    sb_decision result = {above, sb_not(agree)};
    return result;
}

#endif
