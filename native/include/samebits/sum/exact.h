/* The second tier: a block goes into the accumulator with nothing lost.

   Vectors cut a slice of top bits off all of the terms at once, and add those as integers. That
   repeats on what is left, so the cost follows the range of exponents that is really there. */
#ifndef SAMEBITS_REDUCE_EXACT_H
#define SAMEBITS_REDUCE_EXACT_H

#include "../arith/steps.h"
#include "accumulator.h"
#include "block.h"

SB_INLINE void sb_add_term(sb_accumulator *sum, sb_reduction reduction, double a, double b)
{
    if (sb_has_products(reduction))
        sb_accumulator_add_product(sum, a, b);
    else
        sb_accumulator_add(sum, a);
}

enum {
    SB_SLICE_BITS = 51,     /* with a sign, as many as the offset's binade holds */
    SB_CUT_PARTS = 1024,    /* at once; so many of 2^51 each fit an sb_i64, and a small stack */
    SB_CUT_LIMIT = 1020,    /* the offset for a term of 2^this or more might overflow */
    SB_PRODUCT_FLOOR = -968 /* the low part of a product below 2^this might underflow */
};

SB_INLINE sb_mask sb_cannot_cut(sb_terms terms, bool two_parts)
{
    sb_vf64 size = sb_abs(terms.rounded);
    sb_mask huge = sb_not(sb_less(size, sb_splat(sb_power_of_two(SB_CUT_LIMIT))));
    if (!two_parts)
        return huge;
    sb_mask zero = sb_or(sb_equal(terms.a, sb_splat(0)), sb_equal(terms.b, sb_splat(0)));
    sb_mask tiny = sb_less(size, sb_splat(sb_power_of_two(SB_PRODUCT_FLOOR)));
    return sb_or(huge, sb_and(tiny, sb_not(zero)));
}

#if SB_LANES == 1

/* The terms from `first` on. With one lane, a single cut would cost as much as the accumulator. */
SB_INLINE void sb_add_block_exactly(sb_accumulator *sum, sb_block block, int first)
{
    for (int i = first; i < block.count; i++) {
        sb_terms terms = sb_load_terms(block, i);
        sb_add_term(sum, block.reduction, sb_lane(terms.a, 0), sb_lane(terms.b, 0));
    }
}

#else

/* Adds `count` vectors of parts, none above `largest` in size, and leaves them zero. */
SB_OUTLINE void sb_add_parts(sb_accumulator *sum, sb_vf64 *parts, int count, double largest)
{
    while (largest > 0) {
        sb_unpacked top = sb_unpack(largest);
        int scale = top.exponent + sb_bit_length(top.significand);
        int unit = sb_imax(scale - SB_SLICE_BITS, SB_LOWEST_EXPONENT);
        sb_vf64 offset = sb_splat(sb_power_of_two(unit + SB_FRACTION_BITS)) * 1.5;
        sb_vu64 slices = sb_splat_bits(0) - sb_bits(offset) * (sb_u64)count;
        sb_vf64 left[2] = {sb_splat(0), sb_splat(0)};
        for (int i = 0; i < count; i += 2) {
            SB_UNROLL
            for (int c = 0; c < 2; c++) {
                sb_pair cut = sb_fast_two_sum(offset, parts[i + c]);
                slices += sb_bits(cut.hi);
                parts[i + c] = cut.lo;
                left[c] = sb_max(sb_abs(cut.lo), left[c]);
            }
        }

        sb_u64 units = 0;
        for (int lane = 0; lane < SB_LANES; lane++)
            units += sb_lane_bits(slices, lane);
        sb_accumulator_add_units(sum, (sb_i64)units, unit);
        largest = sb_largest_lane(sb_max(left[0], left[1]));
    }
}

SB_OUTLINE void sb_add_each_lane(sb_accumulator *sum, sb_reduction reduction, sb_vf64 a, sb_vf64 b)
{
    for (int lane = 0; lane < SB_LANES; lane++)
        sb_add_term(sum, reduction, sb_lane(a, lane), sb_lane(b, lane));
}

SB_INLINE void sb_add_block_exactly(sb_accumulator *sum, sb_block block, int first)
{
    bool two_parts = block.format == SB_FLOAT64 && sb_has_products(block.reduction);
    int most_terms = two_parts ? SB_CUT_PARTS / 2 : SB_CUT_PARTS;
    sb_vf64 parts[SB_CUT_PARTS / SB_LANES];
    sb_vu64 not_minus_zero = sb_splat_bits(0);

    for (int start = first; start < block.count; start += most_terms) {
        int end = (int)sb_lesser(start + most_terms, block.count);
        int count = 0;
        sb_vf64 largest = sb_splat(0);
        for (int i = start; i < end; i += SB_LANES) {
            sb_terms terms = sb_load_terms(block, i);
            if (SB_RARELY(sb_any(sb_cannot_cut(terms, two_parts)))) {
                sb_add_each_lane(sum, block.reduction, terms.a, terms.b);
                terms.a = terms.b = terms.rounded = sb_splat(-0.0);
            }
            parts[count++] = terms.rounded;
            if (two_parts)
                parts[count++] = sb_fma(terms.a, terms.b, -terms.rounded);
            largest = sb_max(sb_abs(terms.rounded), largest);
            not_minus_zero |= sb_bits(terms.rounded) ^ SB_SIGN_BIT;
        }
        sb_add_parts(sum, parts, count, sb_largest_lane(largest));
    }
    if (sb_any(sb_not(sb_none_set(not_minus_zero, ~0ULL))))
        sum->flags |= SB_SAW_NOT_MINUS_ZERO;
}

#endif
#endif
