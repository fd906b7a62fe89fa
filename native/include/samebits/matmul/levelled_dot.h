/* A levelled dot: outputs of an exact matrix product in progress, one in each lane, each as one,
   two or three doubles and a bound on what those have lost. That number of levels is its depth.

   In a block of n terms, every level but the last starts from an offset that keeps it in one
   binade, so that what it loses can be found and handed down, as in certified.h. A level's reach
   bounds the sizes of all that it is given, added up. The first level's comes from the surveys, or
   at the greatest depth from the products themselves, which may all be far smaller. A term makes a
   level lose at most its last place, so the next level's reach is n of those.

   Only the last level errs, by at most (n + 1)·reach·2^-53. It does not err at all if the products
   are multiples of a unit with reach ≤ 2^52·unit, since every loss then is too. Overflow leaves a
   NaN, which decides nothing. A lone level has a second bound, often the tighter one, from its
   partial sums. */
#ifndef SAMEBITS_REDUCE_LEVELLED_DOT_H
#define SAMEBITS_REDUCE_LEVELLED_DOT_H

#include "line_scale.h"

enum {
    SB_MOST_DEPTH = 3,

    /* From a first reach of 2^this up, underflow loses far less than the bound, at any depth. */
    SB_LEAST_REACH = -800,

    /* A sum that starts at 1.5·2^(⌊log₂ reach⌋ + this) stays in its binade. */
    SB_REACH_HEADROOM = 3
};

/* Covers the roundings in a bound itself, for up to 2^55 terms. */
#define SB_LEVELLED_DOT_SLACK 1.125

/* Stands in place of a result that is in doubt. No result has these bits. */
#define SB_UNDECIDED_BITS (SB_NAN_BITS | SB_SIGN_BIT)

typedef struct {
    sb_vf64 levels[SB_MOST_DEPTH];
} sb_levels;

typedef struct {
    sb_levels sum;
    sb_vf64 error; /* a bound, once it is multiplied by SB_LEVELLED_DOT_SLACK */
    sb_vu64 flags; /* an accumulator's; SB_SAW_NOT_MINUS_ZERO at least if a product is positive */
} sb_levelled_dot;

SB_INLINE sb_mask sb_undecided_lanes(sb_vu64 results)
{
    return sb_none_set(results ^ SB_UNDECIDED_BITS, ~0ULL);
}

/* The least that is likely to decide a result of the format. */
SB_INLINE int sb_first_depth(sb_format format) { return format == SB_FLOAT64 ? 2 : 1; }

SB_INLINE sb_vf64 sb_first_reach(sb_row_survey row, const sb_survey *columns)
{
    return sb_max(sb_splat(sb_power_of_two(SB_LEAST_REACH)), sb_products_bound(row, columns));
}

/* Here a tile's rows lie side by side in a panel, so one register has all of their addresses. */
SB_INLINE sb_vf64 sb_panel_row(const sb_tile *tile, int row, sb_i64 term)
{
    const double *terms = (const double *)(tile->rows[0] + term * SB_PANEL_BYTES);
    return sb_splat(terms[row]);
}

/* sb_first_reach for a tile one vector wide, from the sizes of its products. */
SB_INLINE void sb_tile_reaches(sb_vf64 *reaches, const sb_tile *tile)
{
    sb_vf64 running[SB_TILE_ROWS];
    SB_UNROLL
    for (int r = 0; r < SB_TILE_ROWS; r++)
        running[r] = sb_splat(sb_power_of_two(SB_LEAST_REACH));
    for (sb_i64 k = 0; k < tile->terms; k++) {
        sb_vf64 b = sb_abs(sb_from_bits(sb_tile_columns(tile, 0, k)));
        SB_UNROLL
        for (int r = 0; r < SB_TILE_ROWS; r++)
            running[r] = sb_fma(sb_abs(sb_panel_row(tile, r, k)), b, running[r]);
    }
    SB_COPY(reaches, running, sizeof running);
}

SB_INLINE sb_vf64 sb_binade(sb_vf64 x) { return sb_from_bits(sb_bits(x) & SB_INFINITY_BITS); }

SB_INLINE sb_vf64 sb_level_offset(sb_vf64 reach)
{
    return sb_binade(reach) * (1.5 * sb_power_of_two(SB_REACH_HEADROOM));
}

SB_INLINE sb_vf64 sb_next_reach(sb_vf64 reach, int terms)
{
    return sb_binade(reach) *
           (sb_splat(terms) * sb_power_of_two(SB_REACH_HEADROOM - SB_FRACTION_BITS));
}

SB_INLINE sb_levels sb_level_offsets(sb_vf64 reach, int terms, int depth)
{
    sb_levels offsets;
    offsets.levels[0] = sb_level_offset(reach);
    offsets.levels[1] = depth > 2 ? sb_level_offset(sb_next_reach(reach, terms)) : sb_splat(0);
    offsets.levels[2] = sb_splat(0);
    return offsets;
}

/* At a depth of two or three. A depth of one is sb_tile_chains. */
SB_INLINE sb_levels sb_levels_add_product(sb_levels sum, sb_vf64 a, sb_vf64 b, int depth)
{
    if (depth == 2) {
        sb_pair first = sb_fma_pair(a, b, sum.levels[0]);
        sum.levels[0] = first.hi;
        sum.levels[1] = sum.levels[1] + first.lo;
        return sum;
    }
    sb_pair product = sb_two_product(a, b);
    sb_pair first = sb_fast_two_sum(sum.levels[0], product.hi);
    sb_pair second = sb_fast_two_sum(sum.levels[1], product.lo);
    sb_pair again = sb_fast_two_sum(second.hi, first.lo);
    sum.levels[0] = first.hi;
    sum.levels[1] = again.hi;
    sum.levels[2] = sum.levels[2] + (second.lo + again.lo);
    return sum;
}

/* A block's sums, for a tile one vector wide. `sums` comes with the offsets, and leaves without. */
SB_INLINE void sb_tile_levels(sb_levels *sums, const sb_tile *tile, int rows, int depth)
{
    sb_levels running[SB_TILE_ROWS];
    SB_UNROLL
    for (int r = 0; r < rows; r++)
        running[r] = sums[r];

    for (sb_i64 k = 0; k < tile->terms; k++) {
        sb_vf64 b = sb_from_bits(sb_tile_columns(tile, 0, k));
        SB_UNROLL
        for (int r = 0; r < rows; r++) {
            sb_vf64 a = sb_panel_row(tile, r, k);
            running[r] = sb_levels_add_product(running[r], a, b, depth);
        }
    }

    SB_UNROLL
    for (int r = 0; r < rows; r++) {
        SB_UNROLL
        for (int level = 0; level < depth; level++)
            sums[r].levels[level] = running[r].levels[level] - sums[r].levels[level];
    }
}

SB_INLINE sb_vf64 sb_block_error(sb_vf64 reach, sb_row_survey row, const sb_survey *columns,
                                 int terms, int depth)
{
    SB_UNROLL
    for (int level = 1; level < depth; level++)
        reach = sb_next_reach(reach, terms);
    sb_vf64 last_place = reach * sb_power_of_two(-SB_FRACTION_BITS);
    sb_mask exact = sb_less(last_place, sb_row_value(row, &row.lines->unit) * columns->unit);
    sb_vf64 error = last_place * (sb_splat(terms + 1) * 0.5);
    if (depth == 1) /* each step of a chain errs by at most 2^-53 of its result */
        error = sb_min(sb_partial_sums_bound(row, columns) * sb_power_of_two(-1 - SB_FRACTION_BITS),
                       error);
    return sb_select(exact, sb_splat(0), error);
}

SB_INLINE sb_levelled_dot sb_empty_levelled_dot(void)
{
    sb_levelled_dot dot;
    dot.sum.levels[0] = dot.sum.levels[1] = dot.sum.levels[2] = dot.error = sb_splat(0);
    dot.flags = sb_splat_bits(0);
    return dot;
}

/* Between blocks, a levelled dot waits in this many vectors. */
SB_INLINE int sb_levelled_dot_vectors(int depth) { return depth + 2; }

SB_INLINE void sb_store_levelled_dot(sb_vu64 *stored, const sb_levelled_dot *dot, int depth)
{
    SB_UNROLL
    for (int level = 0; level < depth; level++)
        stored[level] = sb_bits(dot->sum.levels[level]);
    stored[depth] = sb_bits(dot->error);
    stored[depth + 1] = dot->flags;
}

SB_INLINE sb_levelled_dot sb_load_levelled_dot(const sb_vu64 *stored, int depth)
{
    sb_levelled_dot dot = sb_empty_levelled_dot();
    SB_UNROLL
    for (int level = 0; level < depth; level++)
        dot.sum.levels[level] = sb_from_bits(stored[level]);
    dot.error = sb_from_bits(stored[depth]);
    dot.flags = stored[depth + 1];
    return dot;
}

/* Adds x to a level. Each level's loss goes to the next, and the last one's to the error. */
SB_INLINE void sb_levelled_dot_take(sb_levelled_dot *dot, sb_vf64 x, int first_level, int depth)
{
    SB_UNROLL
    for (int level = first_level; level < depth; level++) {
        sb_pair sum = sb_two_sum(dot->sum.levels[level], x);
        dot->sum.levels[level] = sum.hi;
        x = sum.lo;
    }
    dot->error = dot->error + sb_abs(x);
}

/* Adds a block's sum, whose first level had that reach. */
SB_INLINE void sb_levelled_dot_add(sb_levelled_dot *dot, const sb_levels *block, sb_vf64 reach,
                                   sb_row_survey row, const sb_survey *columns, int terms,
                                   int depth)
{
    sb_vf64 error = sb_block_error(reach, row, columns, terms, depth);
    sb_vu64 flags = sb_splat_bits(SB_SAW_NOT_MINUS_ZERO);
    /* The maps tell of products that are all zero, which a sum that is not zero rules out. */
    if (sb_any(sb_equal(block->levels[0], sb_splat(0)))) {
        error = sb_select(sb_products_have_zero_factors(row, columns), sb_splat(0), error);
        flags = sb_flag_unless(sb_products_are_negative(row, columns), SB_SAW_NOT_MINUS_ZERO);
    }
    if (SB_RARELY(sb_any(sb_special_lanes(sb_row_value(row, &row.lines->sum) + columns->sum))))
        flags |= sb_special_products(row, columns);
    dot->flags |= flags;
    dot->error = dot->error + error;
    SB_UNROLL
    for (int level = 0; level < depth; level++)
        sb_levelled_dot_take(dot, block->levels[level], level, depth);
}

/* The value of the format nearest to hi + lo, or at a depth of one to their rounded sum. */
SB_INLINE sb_vf64 sb_round_parts(sb_vf64 hi, sb_vf64 lo, const sb_vf64 *shift, int depth,
                                 sb_format format)
{
    if (shift)
        return sb_round_unscaled(hi, lo, *shift, format);
    return sb_narrowed(depth == 1 ? hi + lo : sb_fma_lanes(hi, sb_splat(1), lo, format), format);
}

SB_INLINE sb_vu64 sb_with_special_results(sb_vu64 results, sb_vu64 flags)
{
    sb_mask lacks_plus = sb_none_set(flags, SB_SAW_PLUS_INFINITY | SB_SAW_NAN);
    sb_mask lacks_minus = sb_none_set(flags, SB_SAW_MINUS_INFINITY | SB_SAW_NAN);
    sb_vf64 if_plus = sb_select(lacks_minus, sb_splat(SB_INFINITY), sb_splat(SB_NAN));
    sb_vf64 if_not = sb_select(lacks_minus, sb_from_bits(results), sb_splat(-SB_INFINITY));
    return sb_bits(sb_select(lacks_plus, if_not, if_plus));
}

/* The results, or SB_UNDECIDED_BITS. Unless `shift` is null, the sums are 2^that too large. */
SB_INLINE sb_vu64 sb_levelled_dot_round(const sb_levelled_dot *dot, const sb_vf64 *shift, int depth,
                                        sb_format format)
{
    sb_vf64 error = dot->error;
    sb_pair sum = {dot->sum.levels[0], sb_splat(0)};
    if (depth > 1)
        sum = sb_two_sum(sum.hi, dot->sum.levels[1]);
    if (depth > 2) {
        /* Where the upper levels cancel, the third holds leading bits. */
        sb_pair low = sb_two_sum(sum.lo, dot->sum.levels[2]);
        sum = sb_two_sum(sum.hi, low.hi);
        low = sb_two_sum(sum.lo, low.lo);
        sum.lo = low.hi;
        error = error + sb_abs(low.lo);
    }

    /* The margin also covers the rounding of the last level ± margin. Without error, even a tie is
       decided. */
    sb_mask exact = sb_equal(error, sb_splat(0));
    sb_vf64 margin = error * SB_LEVELLED_DOT_SLACK +
                     sb_abs(depth == 1 ? sum.hi : sum.lo) * sb_power_of_two(1 - SB_FRACTION_BITS);
    margin = sb_select(exact, sb_splat(0), margin);
    sb_vf64 result = sb_round_parts(sum.hi, sum.lo + margin, shift, depth, format);
    sb_vf64 other_end = sb_round_parts(sum.hi, sum.lo - margin, shift, depth, format);
    sb_mask decided = sb_none_set(sb_bits(result) ^ sb_bits(other_end), ~0ULL);
    decided = sb_and(decided, sb_not(sb_nan_lanes(result)));

    /* Negative products that add up to zero are all −0. */
    sb_mask zero = sb_and(exact, sb_equal(sum.hi + sum.lo, sb_splat(0)));
    sb_mask negative = sb_none_set(dot->flags, SB_SAW_NOT_MINUS_ZERO);
    result = sb_select(sb_and(zero, negative), sb_splat(-0.0), result);

    sb_vu64 bits = sb_select_bits(decided, sb_bits(result), sb_splat_bits(SB_UNDECIDED_BITS));
    return sb_with_special_results(bits, dot->flags);
}

#endif
