/* Ziv's rounding test: an approximation decides the result if everything within its error bound
   rounds the same way. */
#ifndef SAMEBITS_ARITH_ROUNDING_TEST_H
#define SAMEBITS_ARITH_ROUNDING_TEST_H

#include "../lanes/lanes.h"

/* What a fast path returns. sb_store rounds `value` to the right result, but for the lanes
   that are `undecided`. */
typedef struct {
    sb_vf64 value;
    sb_mask undecided;
} sb_attempt;

/* For float64. |error| bounds the error of y, and the rounding of y.lo ± error as well. */
SB_INLINE sb_attempt sb_test_pair(sb_pair y, sb_vf64 error)
{
    sb_vf64 one_end = y.hi + (y.lo + error);
    sb_vf64 other_end = y.hi + (y.lo - error);
    sb_attempt attempt = {one_end, sb_not(sb_equal(one_end, other_end))};
    return attempt;
}

/* For a narrower format, in its normal range. y errs by less than `margin` of its own last
   places, a power of two, so only a y that near to a midpoint of the format is undecided. */
SB_INLINE sb_attempt sb_test_narrow(sb_vf64 y, sb_u64 margin, sb_format format)
{
    sb_u64 last_place = 1ULL << (sb_precision(SB_FLOAT64) - sb_precision(format));
    sb_vu64 past_midpoint = sb_bits(y) + (last_place / 2 + margin);
    sb_attempt attempt = {y, sb_none_set(past_midpoint, last_place - 2 * margin)};
    return attempt;
}

/* The same over the whole range. Subnormals are spaced as the lowest normal binade is, so they
   are tested there; every margin allows for the rounding of that addition. */
SB_INLINE sb_attempt sb_test_narrow_or_subnormal(sb_vf64 y, sb_u64 margin, sb_format format)
{
    sb_vf64 smallest_normal = sb_splat(sb_power_of_two(sb_min_exponent(format)));
    sb_vf64 size = sb_abs(y);
    sb_vf64 lifted = sb_select(sb_less(size, smallest_normal), size + smallest_normal, size);
    sb_attempt attempt = {y, sb_test_narrow(lifted, margin, format).undecided};
    return attempt;
}

/* Gives `lanes` a result that is known without approximation. */
SB_INLINE sb_attempt sb_overrule(sb_attempt attempt, sb_mask lanes, sb_vf64 value)
{
    attempt.value = sb_select(lanes, value, attempt.value);
    attempt.undecided = sb_and(attempt.undecided, sb_not(lanes));
    return attempt;
}

#endif
