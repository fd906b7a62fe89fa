/* A close sum: the exact sum of a few dozen terms of similar sizes, in each lane, by the steps of
   sb_estimate_block. It takes a batch at a time, and checks the sizes before it adds them.

   Its cap bounds the sizes. With n = SB_CLOSE_TERMS, float32 terms are simply added, so their sum
   is at most n·cap. float64 terms join an offset of 4n·cap, so that each loses less than
   8n·cap·2^-53, and those losses are simply added. Either sum is exact while it is at most 2^53
   times the smallest term's last place. That sets a floor for the sizes: 2^-23·cap in float32, and
   2^-38·cap in float64. */
#ifndef SAMEBITS_REDUCE_CLOSE_SUM_H
#define SAMEBITS_REDUCE_CLOSE_SUM_H

#include "certified.h"
#include "decision.h"

enum {
    /* A power of two, so that a batch is a subtree. More might not fit one set of the cache. */
    SB_BATCH_ROWS = 8,
    SB_CLOSE_BATCHES = 8, /* the most that one close sum takes */
    SB_CLOSE_TERMS = SB_CLOSE_BATCHES * SB_BATCH_ROWS,
    SB_CAP_MARGIN = 4 /* a new cap is so many times the largest size in the batch */
};

typedef struct {
    sb_pair sum; /* hi includes the offset */
    sb_vf64 cap;
} sb_close_sum;

typedef struct {
    sb_vf64 largest, smallest;
} sb_sizes;

/* A NaN may be passed over, since it shows in the sum. */
SB_INLINE sb_sizes sb_batch_sizes(const sb_vf64 *x)
{
    sb_sizes sizes = {sb_larger_size(x[1], x[0]), sb_smaller_size(x[1], x[0])};
    SB_UNROLL
    for (int row = 2; row < SB_BATCH_ROWS; row += 2) {
        sizes.largest = sb_max(sb_larger_size(x[row + 1], x[row]), sizes.largest);
        sizes.smallest = sb_min(sb_smaller_size(x[row + 1], x[row]), sizes.smallest);
    }
    return sizes;
}

/* The slower look at a batch that has zeros, which need not be above the floor. */
SB_INLINE sb_vf64 sb_batch_smallest_nonzero(const sb_vf64 *x)
{
    sb_vf64 smallest = sb_splat(SB_INFINITY);
    SB_UNROLL
    for (int row = 0; row < SB_BATCH_ROWS; row++)
        smallest = sb_smaller_nonzero(x[row], smallest);
    return smallest;
}

SB_INLINE sb_mask sb_suits_cap(sb_sizes sizes, sb_vf64 cap, sb_format format)
{
    /* `added` bounds what is simply added, in units of the cap. */
    const double n = SB_CLOSE_TERMS, added = format == SB_FLOAT64 ? n * 8 * n * SB_ROUNDOFF : n;
    sb_vf64 floor = cap * (added * SB_ROUNDOFF * sb_power_of_two(sb_precision(format)));
    return sb_and(sb_not(sb_less(cap, sizes.largest)), sb_less(floor, sizes.smallest));
}

/* Infinite, which no size suits, if the sum might overflow. */
SB_INLINE sb_vf64 sb_new_cap(sb_sizes sizes)
{
    return sb_select(sb_less(sizes.largest, sb_splat(sb_power_of_two(SB_MOST_SCALE))),
                     sizes.largest * (double)SB_CAP_MARGIN, sb_splat(SB_INFINITY));
}

/* Negative, so that under a cap of zero a sum of −0 stays −0. */
SB_INLINE sb_vf64 sb_close_offset(sb_vf64 cap, sb_format format)
{
    return format == SB_FLOAT64 ? cap * (double)(-4 * SB_CLOSE_TERMS) : sb_splat(-0.0);
}

SB_INLINE sb_close_sum sb_start_close_sum(sb_vf64 cap, sb_format format)
{
    sb_close_sum close = {{sb_close_offset(cap, format), sb_splat(0)}, cap};
    return close;
}

/* The batch suits the cap. */
SB_INLINE void sb_close_sum_add(sb_close_sum *close, const sb_vf64 *x, sb_format format)
{
    sb_pair sum = close->sum;
    if (format != SB_FLOAT64) {
        SB_UNROLL
        for (int row = 0; row < SB_BATCH_ROWS; row += 2)
            sum.hi = sb_add_aside(sum.hi, sb_add_aside(x[row], x[row + 1]));
        close->sum.hi = sum.hi;
        return;
    }
    SB_UNROLL
    for (int row = 0; row < SB_BATCH_ROWS; row++) {
        sb_pair step = sb_chained_two_sum(sum.hi, x[row]);
        sum = sb_make_pair(step.hi, sb_add_aside(sum.lo, step.lo));
    }
    close->sum = sum;
}

/* Whether no lane holds more than the −0 that a sum starts from. */
SB_INLINE bool sb_close_sum_is_empty(const sb_close_sum *close)
{
    return !sb_any(sb_not(sb_none_set(sb_bits(close->sum.hi) ^ SB_SIGN_BIT, ~0ULL)));
}

/* Without the offset. */
SB_INLINE sb_pair sb_close_sum_value(const sb_close_sum *close, sb_format format)
{
    sb_vf64 hi = close->sum.hi, offset = sb_close_offset(close->cap, format);
    return sb_make_pair(sb_select(sb_zero_lanes(offset), hi, hi - offset), close->sum.lo);
}

#endif
