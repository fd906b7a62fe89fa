/* Lines with huge or tiny items are scaled by powers of two, a power for each line. Their products
   then seldom overflow or underflow, which would leave the outputs undecided, and which slows
   some CPUs a hundredfold. */
#ifndef SAMEBITS_MATMUL_LINE_SCALE_H
#define SAMEBITS_MATMUL_LINE_SCALE_H

#include "../elementary/basic.h"
#include "survey.h"

enum {
    SB_LEAST_UNSCALED = -400, /* the exponent of a line's unit; see SB_LEAST_REACH */
    SB_SCALED_TOP = 490,      /* of its largest item, with room for the sums of products */
    SB_LONGEST_SHIFT = 1000
};

/* Each lane has a line. */
typedef struct {
    sb_vf64 largest, unit; /* as in its surveys */
    sb_vf64 shift;         /* its items are multiplied by 2^this */
} sb_line_scale;

SB_INLINE bool sb_needs_scaling(const sb_survey *lines)
{
    sb_mask is_huge = sb_and(sb_less(sb_splat(sb_power_of_two(SB_SCALED_TOP)), lines->largest),
                             sb_not(sb_special_lanes(lines->largest)));
    return sb_any(
        sb_or(is_huge, sb_less(lines->unit, sb_splat(sb_power_of_two(SB_LEAST_UNSCALED)))));
}

/* Takes in one more block. No item is scaled down so far as to lose a bit. */
SB_INLINE void sb_widen_scale(sb_line_scale *scale, const sb_survey *block, bool is_first)
{
    scale->largest = is_first ? block->largest : sb_max(block->largest, scale->largest);
    scale->unit = is_first ? block->unit : sb_min(block->unit, scale->unit);
    sb_vf64 wanted = (double)SB_SCALED_TOP - sb_exponent_lanes(scale->largest);
    sb_vf64 least = (double)sb_min_exponent(SB_FLOAT64) - sb_exponent_lanes(scale->unit);
    scale->shift = sb_clamp(sb_max(wanted, sb_min(least, sb_splat(0))), SB_LONGEST_SHIFT);
}

/* The value of the format nearest to (hi + lo)·2^−shift. */
SB_OUTLINE sb_vf64 sb_round_unscaled(sb_vf64 hi, sb_vf64 lo, sb_vf64 shift, sb_format format)
{
    const sb_pair sum = sb_two_sum(hi, lo);
    const sb_vu64 sign = sb_bits(sum.hi);
    const sb_pair size = {sb_abs(sum.hi), sb_flip_sign(sum.lo, sign)};
    sb_vf64 rounded;
    if (format == SB_FLOAT64) {
        /* A subnormal result is rounded beside the least normal number, whose last place it has. */
        const double least = sb_min_exponent(SB_FLOAT64);
        sb_vf64 lift = sb_exact_power(sb_max(shift, sb_splat(0)) + least);
        lift = sb_select(sb_less(size.hi, lift), lift, sb_splat(0));
        sb_pair lifted = sb_two_sum(lift, size.hi);
        rounded = (lifted.hi + sb_add_to_odd(lifted.lo, size.lo)) - lift;
    } else {
        rounded = sb_add_to_odd(size.hi, size.lo);
    }
    sb_vf64 half = sb_nearest_integer(shift, 0.5).value;
    rounded = rounded * sb_exact_power(-half) * sb_exact_power(half - shift);
    return sb_narrowed(sb_flip_sign(rounded, sign), format);
}

#endif
