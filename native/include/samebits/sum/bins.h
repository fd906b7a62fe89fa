/* Exact sums in many bins. A bin is a column of cells: 128-bit integers, each of which takes the
   terms from 32 binades. There are as many levels of cells as the terms' range needs, and a term
   changes one cell, so neither ties nor cancellation cost anything. */
#ifndef SAMEBITS_REDUCE_BINS_H
#define SAMEBITS_REDUCE_BINS_H

#include "block.h"
#include "tidy.h"

/* A term is under 2^(53 + 32) of its cell's units, so a cell holds 2^42 terms. */
enum { SB_LEVEL_BITS = 5, SB_LEVEL_BINADES = 1 << SB_LEVEL_BITS };

/* Beside an accumulator's flags: the bin has a term. */
enum { SB_SAW_TERM = 128 };

/* Of the sizes of the terms that are finite and not zero. With no such term, both are zero. */
typedef struct {
    double largest;
    double smallest; /* less one last place */
    bool special;    /* whether a term may be NaN or infinite */
} sb_term_range;

/* `count` is a multiple of twice SB_LANES. */
SB_INLINE sb_term_range sb_range_of(const double *x, int count)
{
    sb_vf64 largest[2] = {sb_splat(0), sb_splat(0)};
    sb_vf64 smallest[2] = {sb_splat(SB_INFINITY), sb_splat(SB_INFINITY)};
    sb_vu64 special = sb_splat_bits(0);
    for (int i = 0; i < count; i += 2 * SB_LANES) {
        SB_UNROLL
        for (int c = 0; c < 2; c++) {
            /* An infinity and a zero each become a NaN, which sb_max and sb_min pass over. */
            sb_vf64 size = sb_abs(sb_load(x, i + c * SB_LANES, SB_FLOAT64));
            sb_vu64 zero_if_finite = sb_bits(size * 0.0);
            largest[c] = sb_max(sb_from_bits(sb_bits(size) | zero_if_finite), largest[c]);
            smallest[c] = sb_min(sb_from_bits((sb_bits(size) - 1) | zero_if_finite), smallest[c]);
            special |= zero_if_finite;
        }
    }
    sb_term_range range;
    range.largest = sb_largest_lane(sb_max(largest[0], largest[1]));
    range.smallest = range.largest > 0 ? -sb_largest_lane(-sb_min(smallest[0], smallest[1])) : 0;
    range.special = sb_any(sb_not(sb_none_set(special, ~0ULL)));
    return range;
}

SB_INLINE void sb_range_merge(sb_term_range *range, sb_term_range other)
{
    if (other.largest > 0 && (range->largest == 0 || other.smallest < range->smallest))
        range->smallest = other.smallest;
    if (other.largest > range->largest)
        range->largest = other.largest;
    range->special = range->special || other.special;
}

/* All zeros in `cells` and `flags` is no terms. */
typedef struct {
    sb_u128 *cells;       /* level after level, the largest terms' first; in two's complement */
    unsigned char *flags; /* for each bin; null if no term is special, and all bins start from +0 */
    sb_u64 bins;
    int levels;
    int top_place; /* the exponent of the largest term's last place */
} sb_bin_table;

/* The shape of a table, which has no memory yet. */
SB_INLINE sb_bin_table sb_bin_table_for(sb_term_range range, sb_i64 bins)
{
    int top_place = sb_unpack(range.largest).exponent;
    int levels = (top_place - sb_unpack(range.smallest).exponent) / SB_LEVEL_BINADES + 1;
    sb_bin_table table = {0, 0, (sb_u64)bins, levels, top_place};
    return table;
}

/* What some terms add to their cells, and how many cells below their bins' first those lie. */
typedef struct {
    sb_vu64 low, high, offset;
} sb_cell_terms;

SB_INLINE sb_cell_terms sb_align_terms(sb_bin_table table, sb_vf64 x)
{
    sb_vu64 zeros = sb_splat_bits(0);
    sb_vf64 size = sb_abs(x);
    sb_mask counts = sb_and(sb_less(sb_splat(0), size), sb_less(size, sb_splat(SB_INFINITY)));

    /* size = significand·2^(SB_LOWEST_EXPONENT + place), subnormal or not. */
    sb_vf64 normal = sb_max(size, sb_splat(sb_power_of_two(sb_min_exponent(SB_FLOAT64))));
    sb_vu64 place = (sb_bits(normal) >> SB_FRACTION_BITS) - 1;
    sb_vu64 significand = sb_bits(size) - (place << SB_FRACTION_BITS);
    sb_vu64 units = sb_select_bits(sb_less(x, sb_splat(0)), zeros - significand, significand);
    sb_vu64 depth = (sb_u64)(table.top_place - SB_LOWEST_EXPONENT) - place;
    units = sb_select_bits(counts, units, zeros);
    depth = sb_select_bits(counts, depth, zeros);

    /* Lanes have no shift that keeps the sign, so a bias makes the units positive. */
    sb_vu64 shift = (sb_u64)SB_LEVEL_BINADES - (depth & (sb_u64)(SB_LEVEL_BINADES - 1));
    sb_cell_terms terms;
    terms.low = units << shift;
    terms.high = ((units + SB_TOP_BIT) >> (64 - shift)) - ((zeros + SB_TOP_BIT) >> (64 - shift));
    terms.offset = (depth >> SB_LEVEL_BITS) * table.bins;
    return terms;
}

SB_INLINE int sb_term_flags(double x)
{
    int flags = SB_SAW_TERM | (sb_double_bits(x) != SB_SIGN_BIT ? SB_SAW_NOT_MINUS_ZERO : 0);
    if (SB_RARELY(!sb_is_finite(x)))
        flags |= sb_is_nan(x)        ? SB_SAW_NAN
                 : sb_is_negative(x) ? SB_SAW_MINUS_INFINITY
                                     : SB_SAW_PLUS_INFINITY;
    return flags;
}

enum { SB_BIN_BATCH = 256 };

/* Both arrays can be read up to a multiple of SB_LANES. The bounds are checked here too, in case
   another thread changes the arrays during the call. */
SB_INLINE void sb_bin_table_add(sb_bin_table table, const sb_u64 *bins, const double *x, int count)
{
    sb_u64 cell_count = table.bins * (sb_u64)table.levels;
    sb_u64 low[SB_BIN_BATCH];
    sb_u64 high[SB_BIN_BATCH];
    sb_u64 cells[SB_BIN_BATCH];
    for (int start = 0; start < count; start += SB_BIN_BATCH) {
        int batch = (int)sb_lesser(count - start, SB_BIN_BATCH);
        for (int i = 0; i < batch; i += SB_LANES) {
            sb_cell_terms terms = sb_align_terms(table, sb_load(x, start + i, SB_FLOAT64));
            sb_store_bits(low + i, terms.low);
            sb_store_bits(high + i, terms.high);
            sb_store_bits(cells + i, terms.offset + sb_load_bits(bins + start + i));
        }
        SB_UNROLL
        for (int i = 0; i < batch; i++) {
            if (SB_RARELY(cells[i] >= cell_count))
                continue;
            sb_u128 *cell = table.cells + cells[i];
            sb_u64 addend = low[i];
            sb_u64 sum = cell->low + addend;
            cell->high += high[i] + (sum < addend);
            cell->low = sum;
        }
    }
    for (int i = 0; table.flags && i < count; i++) {
        sb_u64 bin = bins[i];
        if (bin < table.bins)
            table.flags[bin] |= (unsigned char)sb_term_flags(x[i]);
    }
}

/* Adds a bin to `sum`. Returns false only if the bin has no terms. */
SB_INLINE bool sb_bin_table_read(const sb_bin_table *table, sb_u64 bin, sb_accumulator *sum)
{
    for (int level = 0; level < table->levels; level++) {
        sb_u128 cell = table->cells[(sb_u64)level * table->bins + bin];
        int unit = table->top_place - (level + 1) * SB_LEVEL_BINADES;
        if (cell.low | cell.high) {
            sb_accumulator_add_units(sum, (sb_i64)cell.low, unit);
            sb_accumulator_add_units(sum, (sb_i64)(cell.high + (cell.low >> 63)), unit + 64);
        }
    }
    if (table->flags)
        sum->flags |= table->flags[bin] & ~SB_SAW_TERM;
    return !table->flags || table->flags[bin];
}

#endif
