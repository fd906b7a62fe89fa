/* The first tier: a block's sum in floating point, with a bound on what it lost.

   Below, n is the number of terms, every term is under 2^scale in size, and u is 2^-53. If each of
   n values of size v passes through at most d additions, their sum errs by less than (d + 1)·n·v·u.
   It does not err at all if they are multiples of a unit with n·v ≤ 2^53·unit. */
#ifndef SAMEBITS_REDUCE_CERTIFIED_H
#define SAMEBITS_REDUCE_CERTIFIED_H

#include "../arith/steps.h"
#include "block.h"

enum {
    SB_CHAINS = 2, /* independent sums, which hide the latency of an addition */

    /* A running sum that starts at 1.5·2^(scale + this) stays in its binade. */
    SB_OFFSET_HEADROOM = SB_BLOCK_BITS + 2,

    /* Inside these scales nothing overflows, and underflow loses far less than the bound. */
    SB_LEAST_SCALE = -900,
    SB_MOST_SCALE = 1000,

    /* A guess leaves this many bits free, and is kept until twice as many are. */
    SB_SCALE_SLACK = 3
};

typedef struct {
    double high, low; /* their sum stands for the block's */
    double largest;   /* of the rounded terms' sizes, NaN left out */
    double smallest;  /* of those that are not zero, less one last place; not kept for products */
} sb_estimate;

/* float32 terms and products are exact in a double, and are simply added, in `low`. A float64 term
   first joins a running sum that an offset keeps large, so that what it loses there can be found
   exactly (or, for a product, to a relative u) and added to `low`. */
SB_INLINE sb_estimate sb_estimate_block(sb_block block, int scale)
{
    sb_vf64 offset = sb_splat(sb_power_of_two(scale + SB_OFFSET_HEADROOM)) * 1.5;
    sb_vf64 high[SB_CHAINS];
    sb_vf64 low[SB_CHAINS];
    sb_vf64 largest[SB_CHAINS];
    sb_vf64 smallest[SB_CHAINS];
    SB_UNROLL
    for (int c = 0; c < SB_CHAINS; c++) {
        high[c] = offset;
        low[c] = largest[c] = sb_splat(0);
        smallest[c] = sb_splat(SB_INFINITY);
    }

    for (int i = 0; i < block.count; i += SB_CHAINS * SB_LANES) {
        SB_UNROLL
        for (int c = 0; c < SB_CHAINS; c++) {
            sb_terms terms = sb_load_terms(block, i + c * SB_LANES);
            sb_pair step = {high[c], terms.rounded};
            if (block.format == SB_FLOAT64)
                step = sb_has_products(block.reduction) ? sb_fma_pair(terms.a, terms.b, high[c])
                                                        : sb_fast_two_sum(high[c], terms.a);
            high[c] = step.hi;
            low[c] = low[c] + step.lo;

            /* One less than the bits of zero is a NaN, which sb_min passes over. */
            sb_vf64 size = block.reduction == SB_NORM_2 ? terms.rounded : sb_abs(terms.rounded);
            largest[c] = sb_max(size, largest[c]);
            if (!sb_has_products(block.reduction))
                smallest[c] = sb_min(sb_from_bits(sb_bits(size) - 1), smallest[c]);
        }
    }

    sb_estimate estimate;
    estimate.high = sb_lane_sum((high[0] - offset) + (high[1] - offset));
    estimate.low = sb_lane_sum(low[0] + low[1]);
    estimate.largest = sb_largest_lane(sb_max(largest[0], largest[1]));
    estimate.smallest = -sb_largest_lane(-sb_min(smallest[0], smallest[1]));
    return estimate;
}

/* What is added to `low` is at most 2^this in size. */
SB_INLINE int sb_low_scale(sb_block block, int scale)
{
    return block.format == SB_FLOAT64 ? scale + SB_OFFSET_HEADROOM - sb_precision(SB_FLOAT64)
                                      : scale;
}

/* The block has at most 2^this terms. */
SB_INLINE int sb_count_bits(sb_block block) { return sb_bit_length((sb_u64)block.count - 1); }

/* The estimate errs by less than 2^this. `depth` counts a chain's additions, those that join the
   chains and the lanes, and the rounding of a product's loss. */
SB_INLINE int sb_estimate_error(sb_block block, int scale)
{
    int depth = block.count / (SB_CHAINS * SB_LANES) + SB_LANES + 1;
    return sb_low_scale(block, scale) + sb_count_bits(block) + sb_bit_length((sb_u64)depth) -
           sb_precision(SB_FLOAT64);
}

/* Every term is a multiple of the smallest one's last place, and so is every loss. */
SB_INLINE bool sb_estimate_is_exact(sb_block block, int scale, sb_estimate estimate)
{
    int unit = sb_exponent(estimate.smallest) + 1 - sb_precision(block.format);
    return !sb_has_products(block.reduction) &&
           sb_low_scale(block, scale) + sb_count_bits(block) <= unit + sb_precision(SB_FLOAT64);
}

#endif
