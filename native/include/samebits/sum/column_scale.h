/* Columns of huge or tiny float64 terms are scaled by powers of two, a power for each column, so
   that no step overflows or underflows. As in rescaled.h, terms far below the largest are dropped.
 */
#ifndef SAMEBITS_REDUCE_COLUMN_SCALE_H
#define SAMEBITS_REDUCE_COLUMN_SCALE_H

#include "../arith/rounding_test.h"
#include "decision.h"
#include "rescaled.h"

enum {
    SB_COLUMN_TOP = 10,    /* the exponent of the largest term, unless it was subnormal */
    SB_COLUMN_FLOOR = -300 /* terms below 2^this are dropped */
};

/* More than a column can lose by that. A variance's own bound is larger still. */
#define SB_DROPPED_TERMS_ERROR 0x1p-250

SB_INLINE bool sb_can_be_scaled(sb_reduction reduction)
{
    return reduction == SB_SUM || reduction == SB_MEAN || reduction == SB_NORM_1 ||
           reduction == SB_NORM_2 || sb_is_spread(reduction);
}

/* Terms are multiplied by 2^this. An infinity or a NaN stays one, so its column is in doubt. */
SB_INLINE sb_vf64 sb_column_shift(sb_vf64 largest)
{
    return sb_select(sb_finite_lanes(largest),
                     (double)SB_COLUMN_TOP - sb_exponent_lanes(sb_abs(largest)), sb_splat(0));
}

SB_INLINE sb_mask sb_keeps_all_terms(sb_vf64 shift)
{
    return sb_less(sb_splat(SB_COLUMN_FLOOR - sb_min_exponent(SB_FLOAT64)), shift);
}

SB_INLINE sb_vf64 sb_scale_terms(sb_vf64 x, sb_vf64 shift)
{
    sb_vf64 floor = (double)SB_COLUMN_FLOOR - shift;
    return sb_rescale_lanes(
        x, sb_bits(shift + SB_INTEGER_OFFSET),
        sb_select(sb_keeps_all_terms(shift), sb_splat(0), sb_exact_power(floor)));
}

/* result·2^−shift, in float64. A subnormal is thus rounded twice, which is right unless the first
   rounding gave a midpoint. That is left undecided. */
SB_INLINE sb_decision sb_unscale_result(sb_decision result, sb_vf64 shift)
{
    /* The domain of sb_test_scaled_extreme, and an error that only a tie is within. */
    const double least = 0x1p-100, most = 0x1p64, longest_shift = 2000, slight = 0x1p-60;
    sb_vf64 size = sb_abs(result.value);
    sb_mask in_range = sb_between(size, least, most);
    sb_mask stays = sb_not(sb_less(sb_splat(0), size));
    size = sb_select(in_range, size, sb_splat(1));

    sb_scaled_pair y = {sb_make_pair(size, sb_splat(0)),
                        sb_bits(SB_INTEGER_OFFSET - sb_clamp(shift, longest_shift))};
    sb_attempt unscaled = sb_test_scaled_extreme(y, size * slight);
    sb_decision found = {sb_flip_sign(unscaled.value, sb_bits(result.value)),
                         sb_or(unscaled.undecided, sb_not(in_range))};
    found = sb_known_result(found, stays, result.value);
    found.undecided = sb_or(found.undecided, result.undecided);
    return found;
}

#endif
