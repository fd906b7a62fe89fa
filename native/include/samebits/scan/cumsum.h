/* Prefix sums, each rounded once: along one line a block at a time, or across many lines a term at
   a time. Terms and sums are doubles, and sb_store takes the sums to `format`. */
#ifndef SAMEBITS_REDUCE_CUMSUM_H
#define SAMEBITS_REDUCE_CUMSUM_H

#include "../sum/exact.h"
#include "../sum/tidy.h"

/* Along a line, each term is cut into a multiple of a coarse unit and a multiple of a fine one.
   Sums of either kind are exact in any order, so the lanes can share them out. */
enum {
    SB_COARSE_BITS = 51, /* from the scale down to the coarse unit: what an offset can cut */
    SB_FINE_BITS = 53 - SB_BLOCK_BITS, /* on to the fine unit: a block's fine parts fit a double */
    SB_LEAST_GRID_SCALE = SB_LOWEST_EXPONENT + SB_COARSE_BITS + SB_FINE_BITS,
    SB_MOST_GRID_SCALE = 1021, /* above it an offset might overflow */
    SB_LEADING_DIGITS = 4      /* an accumulator's other digits are worth less than a fine unit */
};

typedef struct {
    sb_vf64 coarse_offset, fine_offset;
    sb_vf64 error; /* a fine unit for each term of a block, which loses at most half of one */
    sb_vu64 lost;  /* zero but for signs, until a cut leaves something over */
} sb_grid;

/* For terms whose sizes add up to less than about 2^scale. */
SB_INLINE sb_grid sb_make_grid(int scale)
{
    int coarse_unit = sb_imax(scale, SB_LEAST_GRID_SCALE) - SB_COARSE_BITS;
    sb_grid grid;
    grid.coarse_offset = sb_splat(sb_power_of_two(coarse_unit + SB_FRACTION_BITS)) * 1.5;
    sb_vf64 fine_binade = sb_splat(sb_power_of_two(coarse_unit - SB_FINE_BITS + SB_FRACTION_BITS));
    grid.fine_offset = fine_binade * 1.5;
    grid.error = fine_binade * sb_power_of_two(SB_BLOCK_BITS - SB_FRACTION_BITS);
    grid.lost = sb_splat_bits(0);
    return grid;
}

SB_INLINE sb_pair sb_grid_cut(sb_grid *grid, sb_vf64 x)
{
    sb_vf64 coarse = (x + grid->coarse_offset) - grid->coarse_offset;
    sb_vf64 fine = ((x - coarse) + grid->fine_offset) - grid->fine_offset;
    grid->lost |= sb_bits((x - coarse) - fine);
    return sb_make_pair(coarse, fine);
}

SB_INLINE bool sb_grid_is_lossy(const sb_grid *grid)
{
    return sb_any(sb_not(sb_none_set(grid->lost, ~SB_SIGN_BIT)));
}

SB_INLINE int sb_first_leading_digit(const sb_accumulator *sum)
{
    return sb_imax(sum->end - SB_LEADING_DIGITS, sum->first);
}

/* The sizes of the sum's digits and of the terms, added up, are less than about 2^this. */
SB_INLINE int sb_grid_scale(const sb_accumulator *sum, const double *x, int count)
{
    sb_vf64 sizes[4] = {sb_splat(0), sb_splat(0), sb_splat(0), sb_splat(0)};
    for (int i = 0; i < count; i += 4 * SB_LANES) {
        SB_UNROLL
        for (int c = 0; c < 4; c++)
            sizes[c] = sizes[c] + sb_abs(sb_load(x, i + c * SB_LANES, SB_FLOAT64));
    }
    sb_vf64 size = sb_splat(sb_lane_sum((sizes[0] + sizes[1]) + (sizes[2] + sizes[3])));
    for (int i = sb_first_leading_digit(sum); i < sum->end; i++)
        size = size + sb_abs(sb_splat(sb_at_digit((double)sum->digits[i], i)));
    return sb_exponent(sb_lane(size, 0)) + 1;
}

SB_INLINE sb_pair sb_grid_cut_sum(sb_grid *grid, const sb_accumulator *sum)
{
    sb_pair so_far = {sb_splat(0), sb_splat(0)};
    for (int i = sb_first_leading_digit(sum); i < sum->end; i++) {
        sb_pair parts = sb_grid_cut(grid, sb_splat(sb_at_digit((double)sum->digits[i], i)));
        so_far = sb_make_pair(so_far.hi + parts.hi, so_far.lo + parts.lo);
    }
    grid->lost |= (sb_u64)(sb_sign_below(sum, sb_first_leading_digit(sum)) != 0);
    return so_far;
}

SB_INLINE void sb_add_doubles(sb_accumulator *sum, const double *x, int count)
{
    sb_block block = {x, x, count, SB_FLOAT64, SB_SUM};
    sb_add_block_exactly(sum, block, 0);
}

/* Returns false, with `sum` as it was, unless it has decided every prefix sum. */
SB_INLINE bool sb_scan_on_grid(sb_accumulator *sum, const double *x, int count, double *sums,
                               sb_format format)
{
    int scale = sb_grid_scale(sum, x, count);
    if (scale > SB_MOST_GRID_SCALE)
        return false;
    sb_grid grid = sb_make_grid(scale);
    sb_pair start = sb_grid_cut_sum(&grid, sum);
    sb_pair so_far = start;
    sb_mask undecided = sb_nan_lanes(sb_splat(0));
    for (int i = 0; i < count; i += SB_LANES) {
        sb_pair parts = sb_grid_cut(&grid, sb_load(x, i, SB_FLOAT64));
        parts = sb_make_pair(sb_prefix_sums(parts.hi), sb_prefix_sums(parts.lo));
        sb_pair prefix = {so_far.hi + parts.hi, so_far.lo + parts.lo};
        so_far.hi = so_far.hi + sb_lane(parts.hi, SB_LANES - 1);
        so_far.lo = so_far.lo + sb_lane(parts.lo, SB_LANES - 1);

        sb_vf64 value = sb_collapse(prefix, format);
        if (sb_grid_is_lossy(&grid)) {
            value = sb_round_within(prefix, grid.error, format);
            undecided = sb_or(undecided, sb_nan_lanes(value));
        }
        sb_store(sums, i, value, SB_FLOAT64);
    }
    if (sb_any(undecided))
        return false;

    if (sb_grid_is_lossy(&grid)) {
        sb_add_doubles(sum, x, count);
    } else {
        sb_accumulator_add(sum, sb_lane(so_far.hi - start.hi, 0));
        sb_accumulator_add(sum, sb_lane(so_far.lo - start.lo, 0));
    }
    sb_make_tidy(sum);
    return true;
}

SB_INLINE sb_pair_sum sb_pair_sum_from(const sb_accumulator *sum)
{
    sb_pair_sum pair_sum = sb_empty_pair_sum();
    if (sum->flags & SB_SAW_NOT_MINUS_ZERO)
        pair_sum.hi = sb_splat(0);
    int first = sb_first_leading_digit(sum);
    for (int i = sum->end - 1; i >= first; i--)
        pair_sum = sb_pair_sum_add(pair_sum, sb_splat(sb_at_digit((double)sum->digits[i], i)));
    if (sb_sign_below(sum, first))
        pair_sum.lost = pair_sum.lost + sb_at_digit(1, first);
    return pair_sum;
}

/* The same by a pair sum, which has no fixed units, and so follows sums that grow or shrink a long
 * way within a block. It takes one term at a time, but rounds on all lanes. An undecided sum is
 * NaN. */
SB_INLINE bool sb_scan_by_pair_sum(sb_accumulator *sum, const double *x, int count, double *sums,
                                   sb_format format)
{
    sb_pair_sum running = sb_pair_sum_from(sum);
    sb_mask undecided = sb_nan_lanes(sb_splat(0));
    for (int start = 0; start < count; start += SB_BLOCK_GRANULE) {
        double hi[SB_BLOCK_GRANULE];
        double lo[SB_BLOCK_GRANULE];
        double lost[SB_BLOCK_GRANULE];
        for (int i = 0; i < SB_BLOCK_GRANULE; i++) {
            running = sb_pair_sum_add(running, sb_splat(x[start + i]));
            hi[i] = sb_lane(running.hi, 0);
            lo[i] = sb_lane(running.lo, 0);
            lost[i] = sb_lane(running.lost, 0);
        }
        for (int i = 0; i < SB_BLOCK_GRANULE; i += SB_LANES) {
            sb_pair_sum prefix = {sb_load(hi, i, SB_FLOAT64), sb_load(lo, i, SB_FLOAT64),
                                  sb_load(lost, i, SB_FLOAT64)};
            sb_vf64 value = sb_pair_sum_round(prefix, format);
            undecided = sb_or(undecided, sb_nan_lanes(value));
            sb_store(sums, start + i, value, SB_FLOAT64);
        }
    }
    if (sb_any(undecided))
        return false;
    sb_add_doubles(sum, x, count);
    sb_make_tidy(sum);
    return true;
}

/* Fills in the sums that are NaN, and all that follow a term that is not finite. */
SB_OUTLINE void sb_scan_exactly(sb_accumulator *sum, const double *x, int count, double *sums,
                                sb_format format)
{
    int i = 0;
    for (; i < count && sb_is_finite(sb_accumulator_special(sum)); i++) {
        sb_tidy_add(sum, x[i]);
        if (sb_is_nan(sums[i]))
            sums[i] = sb_tidy_round(sum, format);
    }

    /* After an infinity or a NaN, finite terms no longer count. */
    for (double special = sb_accumulator_special(sum); i < count; i++) {
        if (SB_RARELY(!sb_is_finite(x[i]))) {
            sb_accumulator_add(sum, x[i]);
            special = sb_accumulator_special(sum);
        }
        sums[i] = special;
    }
}

/* Adds a block to the tidy `sum`, and notes its value after each term. `count` is a multiple of
   SB_BLOCK_GRANULE, and a gap is filled with −0. */
SB_INLINE void sb_scan_along(sb_format format, sb_accumulator *sum, const double *x, int count,
                             double *sums)
{
    int minus_zeros = 0;
    while (!sum->flags && minus_zeros < count && sb_double_bits(x[minus_zeros]) == SB_SIGN_BIT)
        minus_zeros++;

    bool finite = sb_is_finite(sb_accumulator_special(sum));
    bool done =
        minus_zeros == count || (finite && (sb_scan_on_grid(sum, x, count, sums, format) ||
                                            sb_scan_by_pair_sum(sum, x, count, sums, format)));
    if (!done)
        sb_scan_exactly(sum, x, count, sums, format);
    for (int i = 0; i < minus_zeros; i++)
        sums[i] = -0.0;
}

/* Adds a term to each of `count` lines, a multiple of SB_LANES, whose sums so far are the front.
   Returns false if it has left a sum undecided, as NaN. */
SB_INLINE bool sb_scan_across(sb_format format, sb_pair_sum *front, bool first, const double *x,
                              int count, double *sums)
{
    sb_mask undecided = sb_nan_lanes(sb_splat(0));
    for (int i = 0; i < count; i += SB_LANES) {
        sb_pair_sum sum = first ? sb_empty_pair_sum() : front[i / SB_LANES];
        sum = sb_pair_sum_add(sum, sb_load(x, i, SB_FLOAT64));
        front[i / SB_LANES] = sum;

        sb_vf64 value = sb_pair_sum_round(sum, format);
        undecided = sb_or(undecided, sb_nan_lanes(value));
        sb_store(sums, i, value, SB_FLOAT64);
    }
    return !sb_any(undecided);
}

#endif
