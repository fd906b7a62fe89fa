/* A pair dot: an output of an exact matrix product, in two doubles and a bound. It needs no survey
   of the factors, and few registers, which suits a GPU, and a matrix that multiplies a vector.

   A rounding errs by at most 2^-53 of its result, so the sizes of those results, added up in
   `loss`, bound the error (Wilkinson's running bound). A term that is not finite, or an overflow,
   leaves a loss that is not finite, which decides nothing. */
#ifndef SAMEBITS_REDUCE_PAIR_DOT_H
#define SAMEBITS_REDUCE_PAIR_DOT_H

#include "../sum/decision.h"
#include "../sum/exact.h"

typedef struct {
    sb_vf64 hi, lo, loss;
} sb_pair_dot;

SB_INLINE sb_pair_dot sb_empty_pair_dot(void)
{
    sb_pair_dot sum = {sb_splat(-0.0), sb_splat(0), sb_splat(0)};
    return sum;
}

/* For a result of float32 or less. `lo` stays zero. */
SB_INLINE void sb_pair_dot_add_narrow(sb_pair_dot *sum, sb_vf64 a, sb_vf64 b)
{
    sum->hi = sb_fma(a, b, sum->hi);
    sum->loss = sum->loss + sb_abs(sum->hi);
}

/* What is added to `lo` is rounded too, but is hardly larger than the old and the new `lo`
   together. So each `lo` counts a little over three times: for its own rounding, and for what is
   added in this step and in the next. */
#define SB_LOW_PART_COUNTS 3.125

/* The Dot2 of Ogita, Rump and Oishi. */
SB_INLINE void sb_pair_dot_add(sb_pair_dot *sum, sb_vf64 a, sb_vf64 b)
{
    sb_pair product = sb_two_product(a, b);
    sb_pair step = sb_two_sum(sum->hi, product.hi);
    sum->hi = step.hi;
    sum->lo = sum->lo + sb_add_aside(step.lo, product.lo);
    sum->loss = sb_fma(sb_abs(sum->lo), sb_splat(SB_LOW_PART_COUNTS), sum->loss);
}

/* Products of other factors than these do not underflow, even in their low parts. */
SB_INLINE bool sb_is_tiny_factor(double x)
{
    return sb_magnitude_bits(x) && sb_exponent(x) < SB_PRODUCT_FLOOR / 2;
}

/* The margin of sb_decide_pair covers what 2^52 products can lose to underflow. */
SB_INLINE sb_decision sb_pair_dot_round(sb_pair_dot sum, bool tiny_factors, sb_format format)
{
    sb_mask none = sb_nan_lanes(sb_splat(0));
    sb_decision result =
        sb_decide_pair(sb_make_pair(sum.hi, sum.lo), sum.loss * SB_ROUNDOFF, none, format);
    return sb_known_result(result, tiny_factors ? none : sb_zero_lanes(sum.loss), sum.hi);
}

#endif
