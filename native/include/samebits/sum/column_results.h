/* The results of a strip. Each exact one is a pair with an error bound, which decides the rounding
   or else leaves that column to be done again on its own. So does a term that is not finite. */
#ifndef SAMEBITS_REDUCE_COLUMN_RESULTS_H
#define SAMEBITS_REDUCE_COLUMN_RESULTS_H

#include "columns.h"

/* `loss` adds up either the roundings' errors, or the sizes of what was rounded. */
SB_INLINE sb_vf64 sb_column_error(const sb_columns *columns, const sb_strip *strip)
{
    return columns->loss * (sb_has_products(strip->reduction) ? SB_ROUNDOFF : 1);
}

SB_INLINE sb_decision sb_sum_result(sb_columns columns, const sb_strip *strip, sb_format format)
{
    sb_take_close_sum(&columns, strip->format);
    sb_pair sum = sb_two_sum(columns.sum.hi, columns.sum.lo);
    sb_vf64 error = sb_column_error(&columns, strip);
    sb_mask exact = sb_zero_lanes(error);
    bool mean = strip->reduction == SB_MEAN;
    sb_decision result = mean ? sb_decide_mean(sum, error, columns.count, format)
                         : strip->reduction == SB_NORM_2
                             ? sb_decide_root(sum, error, format)
                             : sb_decide_pair(sum, error, exact, format);

    /* The high part starts at −0, and stays there only while every term is −0. */
    sb_vf64 zero = sb_select(sb_zero_lanes(columns.sum.hi), columns.sum.hi, sb_splat(0));
    result = sb_known_result(result, sb_and(exact, sb_zero_lanes(sum.hi)), zero);
    return sb_known_result(result, sb_zero_lanes(columns.count), sb_splat(mean ? SB_NAN : 0));
}

/* With d = x − pivot, the spread is n·Σd² − (Σd)². Since (Σ|d|)² ≤ n·Σd², the errors of both sums
   count relative to n·Σd²: that of Σd² once, and that of Σd twice. For complex terms, Σd² and
   (Σd)² are each a sum over the two parts. */
SB_INLINE sb_decision sb_spread_result(const sb_strip *strip, int column, sb_i64 ddof,
                                       sb_format format)
{
    const double row_error = 4 * (SB_BATCH_ROWS + 8) * SB_ROUNDOFF * SB_ROUNDOFF;
    const double safe = 0x1p380; /* deviations within this factor of 1 keep every step in range */
    const sb_columns *columns = sb_columns_at(strip, column);
    sb_pair squares = columns->spread.squares;
    sb_pair square = sb_pair_multiply(columns->sum, columns->sum);
    sb_vf64 reach = columns->loss;
    if (strip->imaginary_columns) {
        const sb_columns *other = (const sb_columns *)strip->imaginary_columns + column / SB_LANES;
        squares = sb_pair_add(squares, other->spread.squares);
        square = sb_pair_add(square, sb_pair_multiply(other->sum, other->sum));
        reach = reach + other->loss;
    }

    sb_vf64 n = columns->count;
    sb_vf64 freedom = n - (double)ddof;
    sb_pair scaled = sb_pair_multiply(squares, sb_make_pair(n, sb_splat(0)));
    sb_pair spread = sb_pair_add(scaled, sb_pair_scale(square, sb_splat(-1)));
    sb_pair divisor = sb_two_product(n, freedom);
    sb_pair variance = sb_tighten(sb_pair_divide(sb_two_sum(spread.hi, spread.lo), divisor));
    sb_vf64 error = scaled.hi * (n * row_error + SB_PAIR_STEPS_ERROR) / divisor.hi;

    sb_decision result = strip->reduction == SB_STD
                             ? sb_decide_root(variance, error, format)
                             : sb_decide_pair(variance, error, sb_zero_lanes(error), format);
    sb_mask in_range = sb_and(sb_less(sb_splat(1 / safe), reach), sb_less(reach, sb_splat(safe)));
    result.undecided = sb_or(result.undecided, sb_not(in_range));
    sb_mask constant = sb_and(sb_zero_lanes(reach), sb_zero_lanes(squares.hi));
    result = sb_known_result(result, constant, sb_splat(0));
    return sb_known_result(result, sb_less(sb_min(n, freedom), sb_splat(1)), sb_splat(SB_NAN));
}

SB_INLINE sb_vf64 sb_tree_result(const sb_strip *strip, int column)
{
    const sb_columns *columns = sb_columns_at(strip, column);
    sb_vf64 root = sb_splat(sb_gap(strip->reduction));
    for (int height = 0; strip->batches >> height; height++)
        if (strip->batches >> height & 1)
            root = sb_join_columns(sb_load(sb_subtree_row(strip, height), column, SB_FLOAT64), root,
                                   strip->reduction, strip->format);
    if (strip->reduction == SB_PROD)
        return sb_restore_exponent(root, columns->exponent);
    return sb_select(sb_zero_lanes(columns->count), sb_splat(0), root);
}

/* Counts, and `ddof`, are below 2^this in size. Doubles then hold them, and a product's exponent.
 */
enum { SB_COLUMN_COUNT_BITS = 40 };

/* Writes the results to `out`, in `format`. Lists the columns whose results are in doubt, in
   ascending order, and returns how many those are. Only an exact sum or what follows from one can
   be in doubt. */
SB_OUTLINE int sb_strip_finish(const sb_strip *strip, sb_i64 ddof, void *out, sb_format format,
                               int *undecided)
{
    sb_reduction reduction = strip->reduction;
    int count = 0;
    for (int column = 0; column < strip->width; column += SB_LANES) {
        const sb_columns *columns = sb_columns_at(strip, column);
        sb_decision result = sb_decided(sb_splat(0));
        if (sb_is_fixed(reduction))
            result.value = sb_tree_result(strip, column);
        else if (sb_is_extreme(reduction))
            result.value = sb_upright(columns->sum.hi, reduction);
        else if (sb_is_spread(reduction))
            result = sb_spread_result(strip, column, ddof, format);
        else
            result = sb_sum_result(*columns, strip, format);
        if (strip->largest)
            result =
                sb_unscale_result(result, columns->exponent * (reduction == SB_VAR ? 2.0 : 1.0));

        sb_store(out, column, sb_canonical(result.value), format);
        if (SB_RARELY(sb_any(result.undecided)))
            for (int lane = 0; lane < SB_LANES; lane++)
                if (sb_mask_lane(result.undecided, lane))
                    undecided[count++] = column + lane;
    }
    return count;
}

#endif
