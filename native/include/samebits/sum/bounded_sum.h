/* A bounded sum: an accumulator, with a bound on what the first tier lost on the way there. It
   takes blocks through either tier, merges with others in any order, and gives the rounded result
   if its bound allows. */
#ifndef SAMEBITS_REDUCE_BOUNDED_SUM_H
#define SAMEBITS_REDUCE_BOUNDED_SUM_H

#include "../arith/wide_roots.h"
#include "exact.h"
#include "rescaled.h"

/* One block in this many may go to the second tier to keep a sum free of error. Such a sum never
   needs a second pass, even if it is a tie or cancels to nothing. */
enum { SB_REPAIR_SHARE = 16 };

/* All zeros is an empty bounded sum. */
typedef struct {
    sb_accumulator accumulator;
    sb_u64 largest;  /* for SB_NORM_MAX, the bits of a size */
    sb_i64 included; /* terms; whoever makes the blocks counts them */
    sb_i64 lossy; /* blocks; each erred by less than 2^(error_level + SB_LOWEST_DIGIT_EXPONENT) */
    int error_level;
    int scale;       /* the guess for the next block */
    int repair_wait; /* blocks until another may be repaired */
    int rescales;    /* the last block was out of the first tier's range, so the next may be too */
} sb_bounded_sum;

SB_INLINE void sb_bounded_sum_clear(sb_bounded_sum *bounded)
{
    sb_accumulator_clear(&bounded->accumulator);
    bounded->largest = 0;
    bounded->included = bounded->lossy = 0;
    bounded->error_level = bounded->scale = bounded->repair_wait = bounded->rescales = 0;
}

SB_INLINE void sb_bounded_sum_merge(sb_bounded_sum *bounded, const sb_bounded_sum *other)
{
    sb_accumulator_merge(&bounded->accumulator, &other->accumulator);
    bounded->largest = sb_umax(bounded->largest, other->largest);
    bounded->included += other->included;
    bounded->lossy += other->lossy;
    bounded->error_level = sb_imax(bounded->error_level, other->error_level);
}

/* A block has erred by less than 2^error. */
SB_INLINE void sb_note_loss(sb_bounded_sum *bounded, int error)
{
    bounded->error_level = sb_imax(bounded->error_level, error - SB_LOWEST_DIGIT_EXPONENT);
    bounded->lossy++;
}

/* Adds x·2^−shift, which is a multiple of the least product of two doubles. */
SB_INLINE void sb_add_unscaled(sb_accumulator *sum, double x, int shift)
{
    sb_unpacked parts = sb_unpack(x);
    int zeros = sb_imax(SB_LOWEST_DIGIT_EXPONENT - (parts.exponent - shift), 0);
    if (parts.significand)
        sb_accumulator_add_units(sum, sb_with_sign(parts.significand >> zeros, sb_is_negative(x)),
                                 parts.exponent - shift + zeros);
    sum->flags |= SB_SAW_NOT_MINUS_ZERO;
}

/* The first tier for float64 terms outside its own range. Returns how many it took. */
SB_OUTLINE int sb_bounded_sum_rescale(sb_bounded_sum *bounded, const void *x, const void *y,
                                      int count, sb_reduction reduction)
{
    bounded->rescales = false;
    for (int start = 0; start < count; start += SB_RESCALED_TERMS) {
        sb_block piece = {(const double *)x + start,
                          reduction == SB_DOT ? (const double *)y + start : y,
                          (int)sb_lesser(count - start, SB_RESCALED_TERMS), SB_FLOAT64, reduction};
        sb_rescaled_estimate found;
        if (!sb_estimate_rescaled(piece, &found))
            return start;
        if (!found.is_exact)
            sb_note_loss(bounded, found.error);
        sb_add_unscaled(&bounded->accumulator, found.estimate.high, found.shift);
        sb_add_unscaled(&bounded->accumulator, found.estimate.low, found.shift);
        int scale = sb_exponent(found.estimate.largest) + 1 - found.shift;
        bounded->rescales |= scale < SB_LEAST_SCALE || scale > SB_MOST_SCALE;
    }
    return count;
}

/* The first tier. Returns how many terms it took: the others need the second. */
SB_INLINE int sb_bounded_sum_estimate(sb_bounded_sum *bounded, sb_block block)
{
    sb_estimate estimate;
    if ((block.format == SB_FLOAT64 && bounded->rescales) ||
        !sb_estimate_to_scale(block, &bounded->scale, &estimate)) {
        if (SB_LANES == 1 || block.format != SB_FLOAT64) /* it would not pay */
            return 0;
        return sb_bounded_sum_rescale(bounded, block.x, block.y, block.count, block.reduction);
    }

    bounded->repair_wait -= bounded->repair_wait > 0;
    if (!sb_estimate_is_exact(block, bounded->scale, estimate)) {
        if (!sb_has_products(block.reduction) && !bounded->lossy &&
            bounded->repair_wait <= SB_REPAIR_SHARE) {
            bounded->repair_wait += SB_REPAIR_SHARE;
            return 0;
        }
        sb_note_loss(bounded, sb_estimate_error(block, bounded->scale));
    }
    sb_accumulator_add(&bounded->accumulator, estimate.high);
    sb_accumulator_add(&bounded->accumulator, estimate.low);
    return block.count;
}

/* The bits of the largest size in the block, or of NaN, which are larger. */
SB_INLINE sb_u64 sb_largest_term(sb_block block)
{
    sb_vf64 largest = sb_splat(0);
    sb_mask nan = sb_nan_lanes(largest);
    for (int i = 0; i < block.count; i += SB_LANES) {
        sb_vf64 size = sb_load_terms(block, i).a;
        largest = sb_max(size, largest);
        nan = sb_or(nan, sb_nan_lanes(size));
    }
    return sb_any(nan) ? SB_NAN_BITS : sb_double_bits(sb_largest_lane(largest));
}

/* One tier's turn at a block, of which the first tier has `taken` so many terms. */
typedef struct {
    bool is_second;
    int taken;
} sb_tier_turn;

/* These return how many terms have been taken after it. */
SB_INLINE int sb_take_turn_as(sb_bounded_sum *bounded, sb_block block, sb_reduction reduction,
                              sb_format format, sb_tier_turn turn)
{
    block.reduction = reduction;
    block.format = format;
    if (reduction == SB_NORM_MAX)
        bounded->largest = sb_umax(bounded->largest, sb_largest_term(block));
    else if (turn.is_second)
        sb_add_block_exactly(&bounded->accumulator, block, turn.taken);
    else
        return sb_bounded_sum_estimate(bounded, block);
    return block.count;
}

SB_INLINE int sb_take_turn_in(sb_bounded_sum *bounded, sb_block block, sb_format format,
                              sb_tier_turn turn)
{
    switch (block.reduction) {
    case SB_SUM: return sb_take_turn_as(bounded, block, SB_SUM, format, turn);
    case SB_DOT: return sb_take_turn_as(bounded, block, SB_DOT, format, turn);
    case SB_NORM_1: return sb_take_turn_as(bounded, block, SB_NORM_1, format, turn);
    case SB_NORM_2: return sb_take_turn_as(bounded, block, SB_NORM_2, format, turn);
    default: return sb_take_turn_as(bounded, block, SB_NORM_MAX, format, turn);
    }
}

/* Each reduction and format gets loops of its own, by way of the two functions above. */
SB_INLINE int sb_take_turn(sb_bounded_sum *bounded, const sb_block *block, sb_tier_turn turn)
{
    return block->format == SB_FLOAT64 ? sb_take_turn_in(bounded, *block, SB_FLOAT64, turn)
                                       : sb_take_turn_in(bounded, *block, SB_FLOAT32, turn);
}

/* It has a frame of its own, so that its buffer and the first tier's are never both on the stack.
 */
SB_OUTLINE void sb_take_second_turn(sb_bounded_sum *bounded, const sb_block *block, int taken)
{
    sb_tier_turn second = {true, taken};
    sb_take_turn(bounded, block, second);
}

SB_OUTLINE void sb_bounded_sum_add(sb_bounded_sum *bounded, const sb_block *block, bool exactly)
{
    if (bounded->accumulator.flags & SB_SAW_NAN)
        return;
    sb_tier_turn first = {false, 0};
    int taken = exactly ? 0 : sb_take_turn(bounded, block, first);
    if (taken < block->count)
        sb_take_second_turn(bounded, block, taken);
}

SB_INLINE sb_wide sb_bounded_sum_error(const sb_bounded_sum *bounded)
{
    return sb_wide_scale(sb_wide_from_integer(bounded->lossy),
                         bounded->error_level + SB_LOWEST_DIGIT_EXPONENT);
}

/* How far the truth may be from `value`, which was rounded to odd from within `error` of it. */
SB_INLINE sb_wide sb_doubt(sb_wide value, sb_wide error)
{
    value.negative = false;
    return sb_wide_add(error, sb_wide_scale(value, 2 - SB_WIDE_BITS));
}

SB_INLINE double sb_round_sum(sb_wide sum, sb_reduction reduction, sb_format format)
{
    return sb_wide_round(reduction == SB_NORM_2 ? sb_wide_short_sqrt(sum) : sum, format);
}

/* Returns false if the bound leaves the result in doubt. The terms must then be added again, to
   an empty bounded sum, `exactly`. */
SB_OUTLINE bool sb_bounded_sum_round(const sb_bounded_sum *bounded, sb_reduction reduction,
                                     sb_format format, double *result)
{
    if (reduction == SB_NORM_MAX) {
        *result = sb_double_from_bits(bounded->largest); /* sb_store rounds it */
        return true;
    }
    *result = sb_accumulator_special(&bounded->accumulator);
    if (!bounded->included || !sb_is_finite(*result))
        return true;

    sb_wide sum = sb_accumulator_value(&bounded->accumulator);
    if (!bounded->lossy) {
        *result = sb_round_sum(sum, reduction, format);
        return true;
    }
    sb_wide error = sb_doubt(sum, sb_bounded_sum_error(bounded));
    *result = sb_round_sum(sb_wide_add(sum, error), reduction, format);
    double other_end = sb_round_sum(sb_wide_subtract(sum, error), reduction, format);
    return sb_double_bits(*result) == sb_double_bits(other_end);
}

#endif
