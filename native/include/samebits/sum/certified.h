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
    double largest;   /* of the rounded terms' sizes; a NaN among them shows in `low` */
    double smallest;  /* of those that are not zero, less one last place; not kept for products */
} sb_estimate;

/* sb_fast_two_sum, with only the step that the next one waits for on an adder. */
SB_INLINE sb_pair sb_chained_two_sum(sb_vf64 sum, sb_vf64 term)
{
    sb_vf64 hi = sum + term;
    sb_pair step = {hi, sb_add_aside(term, sb_add_aside(-hi, sum))};
    return step;
}

/* The smaller size of the two, where x counts for one last place less than it is. Zero does not
   count at all: one less than its bits is a quiet NaN. */
SB_INLINE sb_vf64 sb_smaller_nonzero(sb_vf64 x, sb_vf64 smallest)
{
    return sb_lower_size(sb_from_bits(sb_bits(x) - 1), smallest);
}

/* Then `largest` and the scale are those of the running sums, and not of the terms. Where signs are
   mixed, that tightens the bound by about seven bits, which spares a long dot product a second
   pass. A plain sum needs no such help, since most of its blocks are exact. */
SB_INLINE bool sb_has_running_bound(sb_block block)
{
    return block.format != SB_FLOAT64 && sb_has_products(block.reduction);
}

/* An estimate in the making, in each lane. */
typedef struct {
    sb_vf64 high, low, largest, smallest;
} sb_chain;

/* float32 terms and products are exact in a double, and are simply added, in `low`. A float64 term
   first joins a running sum that an offset keeps large, so that what it loses there can be found
   exactly (or, for a product, to a relative u) and added to `low`. */
SB_INLINE void sb_chain_add(sb_chain *chain, sb_block block, sb_terms terms)
{
    bool products = sb_has_products(block.reduction);
    sb_pair step = {chain->high, terms.rounded};
    if (block.format == SB_FLOAT64)
        step = products ? sb_fma_pair(terms.a, terms.b, chain->high)
                        : sb_chained_two_sum(chain->high, terms.a);
    chain->high = step.hi;
    chain->low = products ? chain->low + step.lo : sb_add_aside(step.lo, chain->low);
    chain->largest =
        sb_raise_size(sb_has_running_bound(block) ? chain->low : terms.rounded, chain->largest);
    if (!products)
        chain->smallest = sb_smaller_nonzero(terms.rounded, chain->smallest);
}

/* The vector of terms from `index` on, with zeros for those past the block's end. To stay inside
   the block it reads early, and clears the lanes that then come first. */
SB_INLINE sb_terms sb_load_last_terms(sb_block block, int index)
{
    static const double lane_numbers[] = {0, 1, 2, 3, 4, 5, 6, 7};
    int start = (int)sb_lesser(index, block.count - SB_LANES);
    sb_mask early = sb_less(sb_load(lane_numbers, 0, SB_FLOAT64), sb_splat(index - start));
    sb_terms terms = sb_load_terms(block, start);
    terms.a = sb_select(early, sb_splat(0), terms.a);
    terms.b = sb_select(early, sb_splat(0), terms.b);
    terms.rounded = sb_select(early, sb_splat(0), terms.rounded);
    return terms;
}

/* This tier needs no whole granules: any count from SB_LANES on will do. */
SB_INLINE sb_estimate sb_estimate_block(sb_block block, int scale)
{
    sb_vf64 offset = sb_splat(sb_power_of_two(scale + SB_OFFSET_HEADROOM)) * 1.5;
    sb_chain empty = {offset, sb_splat(0), sb_splat(0), sb_splat(SB_INFINITY)};
    sb_chain even = empty;
    sb_chain odd = empty;
    int i = 0;
    for (; i <= block.count - SB_CHAINS * SB_LANES; i += SB_CHAINS * SB_LANES) {
        sb_prefetch_terms(block, i);
        sb_chain_add(&even, block, sb_load_terms(block, i));
        if (block.format == SB_FLOAT64) /* two vectors of float32 fit one cache line */
            sb_prefetch_terms(block, i + SB_LANES);
        sb_chain_add(&odd, block, sb_load_terms(block, i + SB_LANES));
    }
    if (i < block.count)
        sb_chain_add(&even, block, sb_load_last_terms(block, i));
    if (i + SB_LANES < block.count)
        sb_chain_add(&odd, block, sb_load_last_terms(block, i + SB_LANES));

    sb_estimate estimate;
    estimate.high = sb_lane_sum((even.high - offset) + (odd.high - offset));
    estimate.low = sb_lane_sum(even.low + odd.low);
    estimate.largest = sb_largest_lane(sb_max(even.largest, odd.largest));
    estimate.smallest = -sb_largest_lane(-sb_min(even.smallest, odd.smallest));
    return estimate;
}

/* The estimate at a scale that fits the block. `scale` is a guess, and becomes that one. Returns
   false if there is none: the terms are all tiny, or one is huge or not finite. */
SB_INLINE bool sb_estimate_to_scale(sb_block block, int *scale, sb_estimate *estimate)
{
    for (;;) {
        *estimate = sb_estimate_block(block, *scale);
        int needed = sb_exponent(estimate->largest) + 1;
        if (needed < SB_LEAST_SCALE || needed > SB_MOST_SCALE)
            return false;
        if (block.format != SB_FLOAT64) /* which alone has an offset to guess */
            *scale = needed;
        if (needed <= *scale && *scale <= needed + 2 * SB_SCALE_SLACK)
            return !sb_is_nan(estimate->low);
        *scale = needed + SB_SCALE_SLACK;
    }
}

/* What is added to `low` is at most 2^this in size. */
SB_INLINE int sb_low_scale(sb_block block, int scale)
{
    return block.format == SB_FLOAT64 ? scale + SB_OFFSET_HEADROOM - sb_precision(SB_FLOAT64)
                                      : scale;
}

/* The block has at most 2^this terms. */
SB_INLINE int sb_count_bits(sb_block block) { return sb_bit_length((sb_u64)block.count - 1); }

/* In units of 2^scale·u, each addition to a running sum errs by at most a half. The sums of the
   chains then pass through at most SB_LANES more. */
SB_INLINE int sb_running_error(sb_block block, int scale)
{
    int units = (block.count + 1) / 2 + (SB_LANES + 1) * SB_CHAINS * SB_LANES;
    return scale + sb_bit_length((sb_u64)units) - sb_precision(SB_FLOAT64);
}

/* The estimate errs by less than 2^this. `depth` counts a chain's additions, those that join the
   chains and the lanes, and the rounding of a product's loss. */
SB_INLINE int sb_estimate_error(sb_block block, int scale)
{
    if (sb_has_running_bound(block))
        return sb_running_error(block, scale);
    int depth = (block.count - 1) / (SB_CHAINS * SB_LANES) + 1 + SB_LANES + 1;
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
