/* The middle path for log Σeˣ where that is nearly zero, as it is for the logarithms of
   probabilities. The result is log(1 + excess), for an excess Σeˣ − 1 that has cancelled. So each
   term is found to some 140 bits, in three words on the grid of fft/grid.h. Each lane works alone.
   native/derive/middle.py bounds the error. */
#ifndef SAMEBITS_MIDDLE_EXCESS_H
#define SAMEBITS_MIDDLE_EXCESS_H

#include "../fft/grid.h"
#include "../sum/triple_sum.h"
#include "series.h"

/* The two parts of an item of the grid are two terms here, whose steps overlap. */
enum { SB_EXCESS_WORDS = 3, SB_EXCESS_ITEM = 2 * SB_EXCESS_WORDS };

/* A term near 1 is counted, and only the rest of it is summed, which keeps that accurate. */
typedef struct {
    sb_vf64 ones;
    sb_triple_sum rest; /* what it has `lost` includes the terms' own errors */
} sb_excess;

SB_INLINE sb_excess sb_empty_excess(void)
{
    sb_excess excess = {sb_splat(0), sb_empty_triple_sum()};
    return excess;
}

SB_INLINE sb_vf64 sb_excess_offset(void) { return sb_splat(sb_grid_offset(1, SB_EXCESS_WORDS)); }

SB_INLINE void sb_add_to_words(sb_vf64 *part, sb_vf64 x)
{
    sb_vf64 words[SB_EXCESS_ITEM];
    sb_grid_split(words, x, sb_splat(1), sb_splat(1), sb_excess_offset(), SB_EXCESS_WORDS);
    SB_UNROLL
    for (int i = 0; i < SB_EXCESS_ITEM; i += 2)
        part[i] = part[i] + words[i];
}

/* x = x·factor + constant, in each part. The constant may be null. */
SB_INLINE void sb_step_in_words(sb_vf64 *x, const sb_vf64 *factor, const double *constant)
{
    sb_vf64 product[SB_EXCESS_ITEM];
    SB_UNROLL
    for (int part = 0; part < 2; part++)
        sb_grid_dot(product + part, x + part, factor + part, 0, x, factor, sb_excess_offset(),
                    SB_EXCESS_WORDS);
    SB_UNROLL
    for (int i = 0; i < SB_EXCESS_ITEM; i++)
        product[i] = constant ? product[i] + constant[i / 2] : product[i];
    sb_grid_tidy(x, product, sb_excess_offset(), SB_EXCESS_WORDS);
}

/* r = x − k·ln2/256, in one part. All but the last product are exact. */
SB_INLINE void sb_reduce_in_words(sb_vf64 *r, sb_vf64 x, sb_integer k)
{
    const double *step = sb_excess_step();
    sb_grid_split(r, sb_fma(k.value, sb_splat(-step[0]), x), sb_splat(1), sb_splat(1),
                  sb_excess_offset(), SB_EXCESS_WORDS);
    SB_UNROLL
    for (int i = 1; i < SB_EXCESS_STEP_TERMS; i++)
        sb_add_to_words(r, k.value * -step[i]);
}

/* (eʳ − 1)/(2r). One double is enough for the series' last terms. */
SB_INLINE void sb_half_slope_in_words(sb_vf64 *slope, const sb_vf64 *r)
{
    SB_UNROLL
    for (int part = 0; part < 2; part++) {
        sb_vf64 rough = sb_fma(r[2 + part], sb_grid_down(SB_EXCESS_WORDS), r[part]);
        sb_grid_split(slope + part, sb_horner(rough, sb_excess_tail(), SB_EXCESS_TAIL_TERMS),
                      sb_splat(1), sb_splat(1), sb_excess_offset(), SB_EXCESS_WORDS);
    }
    for (sb_i64 n = SB_EXCESS_LONG_TERMS - 1; n >= 0; n--)
        sb_step_in_words(slope, r, sb_excess_series() + n * SB_EXCESS_WORDS);
}

/* Multiplies each part by a row of a table, which has a column for each word. */
SB_INLINE void sb_scale_in_words(sb_vf64 *x, const double *table, sb_vu64 row, sb_vu64 other_row)
{
    sb_vf64 factor[SB_EXCESS_ITEM];
    SB_UNROLL
    for (sb_i64 i = 0; i < SB_EXCESS_ITEM; i++)
        factor[i] = sb_lookup(table + i / 2 * SB_TABLE_ROWS, i % 2 ? other_row : row);
    sb_step_in_words(x, factor, 0);
}

/* The term is 1 + 2x·slope where k is zero, and elsewhere 8·power·2^(k div 256). */
SB_INLINE void sb_add_term_in_words(sb_excess *sum, sb_vf64 x, sb_integer k, const sb_vf64 *slope,
                                    const sb_vf64 *power)
{
    const sb_vf64 zero = sb_splat(0), down = sb_grid_down(SB_EXCESS_WORDS);
    const sb_mask is_near_one = sb_equal(k.value, zero);
    sb_vf64 scale = sb_add_exponent(sb_splat(SB_EXCESS_SCALE), k.bits >> (2 * SB_TABLE_BITS));
    scale = sb_select(is_near_one, x + x, scale);
    sb_pair first = sb_two_product(sb_select(is_near_one, slope[0], power[0]), scale);
    sb_pair second = sb_two_product(sb_select(is_near_one, slope[2], power[2]), scale * down);
    sb_pair joint = sb_two_sum(first.lo, second.hi);
    sb_vf64 third = sb_fma(sb_select(is_near_one, slope[4], power[4]), scale * (down * down),
                           joint.lo + second.lo);

    sum->ones = sum->ones + sb_select(is_near_one, sb_splat(1), zero);
    sum->rest.lost =
        sb_fma(sb_abs(first.hi), sb_splat(SB_EXCESS_ERROR), sum->rest.lost + SB_EXCESS_FLOOR);
    sb_triple_sum_add_at(&sum->rest, 0, &first.hi, 1);
    sb_triple_sum_add_at(&sum->rest, 1, &joint.hi, 1);
    sb_triple_sum_add_at(&sum->rest, 2, &third, 1);
}

/* Adds two terms. One that is not below SB_SERIES_REACH leaves the lane undecided. */
SB_OUTLINE void sb_excess_add(sb_excess *sum, sb_vf64 x, sb_vf64 y)
{
    sb_vf64 terms[2] = {x, y}, r[SB_EXCESS_ITEM], slope[SB_EXCESS_ITEM], power[SB_EXCESS_ITEM];
    sb_integer k[2];
    SB_UNROLL
    for (int part = 0; part < 2; part++) {
        sb_mask serves = sb_less(terms[part], sb_splat(SB_SERIES_REACH));
        sum->rest.lost = sb_select(serves, sum->rest.lost, sb_splat(SB_INFINITY));
        terms[part] =
            sb_max(sb_select(serves, terms[part], sb_splat(-1)), sb_splat(-SB_EXCESS_FAR));
        k[part] = sb_nearest_integer(terms[part], SB_EXCESS_STEPS_PER_UNIT);
        sb_reduce_in_words(r + part, terms[part], k[part]);
    }
    sb_grid_tidy(r, r, sb_excess_offset(), SB_EXCESS_WORDS);
    sb_half_slope_in_words(slope, r);

    /* eʳ/2 = 1/2 + r·slope, and the series starts with that half too. */
    sb_grid_copy(power, slope, SB_EXCESS_WORDS);
    sb_step_in_words(power, r, sb_excess_series());
    sb_scale_in_words(power, sb_excess_fine(), k[0].bits, k[1].bits);
    sb_scale_in_words(power, sb_excess_coarse(), k[0].bits >> SB_TABLE_BITS,
                      k[1].bits >> SB_TABLE_BITS);
    SB_UNROLL
    for (int part = 0; part < 2; part++)
        sb_add_term_in_words(sum, terms[part], k[part], slope + part, power + part);
}

SB_INLINE void sb_excess_merge(sb_excess *sum, sb_excess other)
{
    sum->ones = sum->ones + other.ones;
    sb_triple_sum_merge(&sum->rest, other.rest);
}

/* log(1 + excess) */
SB_INLINE sb_decision sb_decide_excess(sb_excess sum, sb_format format)
{
    sb_vf64 whole = sum.ones - 1.0;
    sb_triple_sum_add_at(&sum.rest, 0, &whole, 1);
    sb_pair high = sb_two_sum(sum.rest.levels[0], sum.rest.levels[1]);
    sb_pair low = sb_two_sum(high.lo, sum.rest.levels[2]);
    sb_pair excess = sb_two_sum(high.hi, low.hi);

    /* log(1 + hi + lo) is nearly log(1 + hi) + lo/(1 + hi). */
    sb_series series = sb_log1p_near_zero(sb_variable_of(excess.hi));
    sb_vf64 correction = excess.lo / (excess.hi + 1.0);
    series.tail = series.tail + correction;
    sb_vf64 lost = sum.rest.lost + sb_abs(low.lo);
    series.error = series.error + sb_fma(sb_abs(correction), sb_splat(2 * SB_SERIES_ERROR),
                                         lost * SB_EXCESS_SLACK);
    return sb_decide_series(series, format);
}

#endif
