/* Brings rows to the lanes for the middle path of logsumexp. */
#include <samebits/middle/excess.h>

#include "../loops.h"

#if SB_LANES > 1

/* Term i of each of the rows, or −∞ past their end. Spare lanes repeat the last row. */
SB_INLINE sb_vf64 across_rows(const double *x, sb_i64 rows, sb_i64 length, sb_i64 i)
{
    sb_vf64 terms = sb_splat(-SB_INFINITY);
    if (i >= length)
        return terms;
    SB_UNROLL
    for (int lane = 0; lane < SB_LANES; lane++)
        terms = sb_with_lane(terms, lane, x[sb_lesser(lane, rows - 1) * length + i]);
    return terms;
}

static void short_rows(double *out, bool *undecided, const double *x, int rows, int length,
                       sb_format format)
{
    for (sb_i64 row = 0; row < rows; row += SB_LANES) {
        bool is_wanted = false;
        for (int lane = 0; lane < SB_LANES; lane++)
            is_wanted |= undecided[row + lane];
        if (!is_wanted)
            continue;

        sb_excess sum = sb_empty_excess();
        for (sb_i64 i = 0; i < length; i += 2)
            sb_excess_add(&sum, across_rows(x + row * length, rows - row, length, i),
                          across_rows(x + row * length, rows - row, length, i + 1));
        sb_decision result = sb_decide_excess(sum, format);
        for (int lane = 0; lane < SB_LANES; lane++) {
            if (!sb_mask_lane(result.undecided, lane)) {
                out[row + lane] = sb_lane(result.value, lane);
                undecided[row + lane] = false;
            }
        }
    }
}

SB_INLINE sb_row_excess lane_of(sb_excess sum, int lane)
{
    const sb_vf64 *levels = sum.rest.levels;
    return (sb_row_excess){
        sb_lane(sum.ones, lane),
        {sb_lane(levels[0], lane), sb_lane(levels[1], lane), sb_lane(levels[2], lane)},
        sb_lane(sum.rest.lost, lane)};
}

SB_INLINE sb_excess in_all_lanes(sb_row_excess sum)
{
    sb_excess all = sb_empty_excess();
    all.ones = sb_splat(sum.ones);
    for (int level = 0; level < SB_TRIPLE_SUM_LEVELS; level++)
        all.rest.levels[level] = sb_splat(sum.levels[level]);
    all.rest.lost = sb_splat(sum.lost);
    return all;
}

static void merge(sb_row_excess *sum, const sb_row_excess *other)
{
    sb_excess both = in_all_lanes(*sum);
    sb_excess_merge(&both, in_all_lanes(*other));
    *sum = lane_of(both, 0);
}

static sb_row_excess terms(sb_logits x, int count)
{
    sb_excess parts = sb_empty_excess();
    for (int i = 0; i < count; i += 2 * SB_LANES)
        sb_excess_add(&parts, sb_load_logits(x, i),
                      i + SB_LANES < count ? sb_load_logits(x, i + SB_LANES)
                                           : sb_splat(-SB_INFINITY));
    sb_row_excess sum = lane_of(parts, 0);
    for (int lane = 1; lane < SB_LANES; lane++) {
        const sb_row_excess part = lane_of(parts, lane);
        merge(&sum, &part);
    }
    return sum;
}

static bool logsumexp(const sb_row_excess *sum, sb_format format, double *result)
{
    sb_decision found = sb_decide_excess(in_all_lanes(*sum), format);
    *result = sb_lane(found.value, 0);
    return !sb_any(found.undecided);
}

const sb_excess_loops SB_FOR_THIS_ISA(sb_excess_loops) = {short_rows, terms, merge, logsumexp};

#else

const sb_excess_loops SB_FOR_THIS_ISA(sb_excess_loops) = {0};

#endif
