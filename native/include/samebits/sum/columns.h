/* Reductions with an output in each lane. Think of the outputs as columns, and of their terms as
   rows. A strip of columns takes its rows a batch at a time. column_results.h finishes it. */
#ifndef SAMEBITS_REDUCE_COLUMNS_H
#define SAMEBITS_REDUCE_COLUMNS_H

#include "close_sum.h"
#include "column_scale.h"
#include "decision.h"
#include "exact.h"
#include "extreme.h"
#include "product.h"

typedef struct {
    sb_pair squares; /* Σ(x − pivot)² */
    sb_vf64 pivot;   /* the first term */
} sb_column_spread;

/* The state of SB_LANES columns. A reduction uses only some of it. */
typedef struct {
    sb_vf64 count;
    union {
        sb_close_sum close; /* a sum's latest terms, which `sum` still lacks */
        sb_column_spread spread;
    };
    sb_pair sum;      /* for an extreme, hi is the upright maximum; for a variance, Σ(x − pivot) */
    sb_vf64 loss;     /* see sb_column_error; for a variance, the largest |x − pivot| */
    sb_vf64 exponent; /* of a product; in a scaled strip, the shift */
} sb_columns;

enum { SB_COLUMN_BYTES = sizeof(sb_columns) / SB_LANES };

typedef struct {
    sb_reduction reduction;
    sb_format format; /* of the rows: float64 or float32 */
    bool skip_nan;
    int width;               /* a multiple of SB_LANES */
    void *columns;           /* SB_COLUMN_BYTES a column, aligned for vectors */
    void *imaginary_columns; /* the same, for a spread of complex terms; otherwise null */
    double *subtrees; /* for a fixed reduction: as in sb_tree, a row for each bit of `batches` */
    const double *largest; /* if the strip is scaled, the size of each column's largest term */
    sb_u64 batches;        /* taken so far; only the last may be short */
} sb_strip;

typedef struct {
    int rows;
    sb_i64 ahead; /* bytes from a row of x to the one to prefetch for the next batch, or zero */
    const void *x[SB_BATCH_ROWS], *y[SB_BATCH_ROWS];
    const unsigned char *where[SB_BATCH_ROWS]; /* a byte a column, or null in every row */
} sb_batch;

SB_INLINE sb_columns *sb_columns_at(const sb_strip *strip, int column)
{
    return (sb_columns *)strip->columns + column / SB_LANES;
}

SB_INLINE double *sb_subtree_row(const sb_strip *strip, int height)
{
    return strip->subtrees + (sb_i64)height * strip->width;
}

SB_INLINE sb_mask sb_true_bytes(const unsigned char *bytes)
{
    static const unsigned char own_byte[][sizeof(sb_u64)] = {{0xff},
                                                             {0, 0xff},
                                                             {0, 0, 0xff},
                                                             {0, 0, 0, 0xff},
                                                             {0, 0, 0, 0, 0xff},
                                                             {0, 0, 0, 0, 0, 0xff},
                                                             {0, 0, 0, 0, 0, 0, 0xff},
                                                             {0, 0, 0, 0, 0, 0, 0, 0xff}};
    sb_u64 word = 0;
    SB_COPY(&word, bytes, SB_LANES);
    return sb_not(sb_none_set(sb_load_bits(own_byte) & word, ~0ULL));
}

/* One row of SB_LANES columns. The functions that take this are specialised on all but its first
   four members. */
typedef struct {
    const sb_batch *batch;
    int column;
    bool skip_nan;
    sb_vf64 shift;
    sb_reduction reduction;
    sb_format format;
    bool gaps;   /* whether a term may be left out */
    bool scaled; /* by 2^shift; only with `gaps` */
} sb_batch_cursor;

SB_INLINE void sb_prefetch_next_batch(sb_batch_cursor at)
{
#if SB_LANES > 1
    if (!at.batch->ahead)
        return;
    sb_i64 ahead = at.batch->ahead + (sb_i64)at.column * sb_format_bytes(at.format);
    SB_UNROLL
    for (int row = 0; row < SB_BATCH_ROWS; row++)
        __builtin_prefetch((const char *)at.batch->x[row] + ahead, 0, 2);
#else
    (void)at;
#endif
}

/* A term is a·b, as in sb_terms. One that is left out becomes `gap`. Counts the others, if any can
   be left out. */
SB_INLINE sb_terms sb_row_terms(sb_batch_cursor at, int row, sb_vf64 gap, sb_vf64 *count)
{
    bool paired = at.reduction == SB_DOT || at.reduction == SB_FIXED_DOT;
    sb_terms terms;
    terms.a = sb_load(at.batch->x[row], at.column, at.format);
    terms.b = paired ? sb_load(at.batch->y[row], at.column, at.format) : sb_splat(1);
    if (at.reduction == SB_NORM_1)
        terms.a = sb_abs(terms.a);
    if (at.gaps) {
        sb_vf64 tested = at.skip_nan ? terms.a : sb_splat(0);
        sb_mask kept = sb_equal(tested, tested);
        if (at.batch->where[0])
            kept = sb_and(kept, sb_true_bytes(at.batch->where[row] + at.column));
        terms.a = sb_select(kept, at.scaled ? sb_scale_terms(terms.a, at.shift) : terms.a, gap);
        terms.b = sb_select(kept, terms.b, sb_splat(1));
        *count = *count + sb_select(kept, sb_splat(1), sb_splat(0));
    }
    if (at.reduction == SB_NORM_2)
        terms.b = terms.a;
    terms.rounded = sb_has_products(at.reduction) ? terms.a * terms.b : terms.a;
    return terms;
}

/* The steps of a pair sum. It measures what the low part loses, since a short sum is often a tie,
   and a centred one nearly zero: only an error of zero decides those. */
SB_INLINE void sb_add_low(sb_columns *columns, sb_vf64 x)
{
    sb_pair low = sb_two_sum(columns->sum.lo, x);
    columns->sum.lo = low.hi;
    columns->loss = columns->loss + sb_abs(low.lo);
}

SB_INLINE void sb_add_high(sb_columns *columns, sb_vf64 x)
{
    sb_pair high = sb_two_sum(columns->sum.hi, x);
    columns->sum.hi = high.hi;
    sb_add_low(columns, high.lo);
}

SB_INLINE void sb_take_close_sum(sb_columns *columns, sb_format format)
{
    if (sb_close_sum_is_empty(&columns->close))
        return;
    sb_pair value = sb_close_sum_value(&columns->close, format);
    if (format == SB_FLOAT64)
        sb_add_low(columns, value.lo);
    sb_add_high(columns, value.hi);
}

/* A whole batch joins the close sum. If that may be full, or its cap does not suit, it moves into
   the pair sum and starts again. Returns false, with the batch not added, if no cap suits. */
SB_INLINE bool sb_add_close_rows(sb_columns *columns, const sb_vf64 *x, bool must_restart,
                                 sb_format format)
{
    sb_sizes sizes = sb_batch_sizes(x);
    sb_vf64 cap = columns->close.cap;
    if (SB_RARELY(must_restart || sb_any(sb_not(sb_suits_cap(sizes, cap, format))))) {
        if (sb_any(sb_zero_lanes(sizes.smallest)))
            sizes.smallest = sb_batch_smallest_nonzero(x);
        sb_mask keeps_cap = sb_suits_cap(sizes, cap, format);
        if (must_restart || sb_any(sb_not(keeps_cap))) {
            sb_take_close_sum(columns, format);
            cap = sb_select(keeps_cap, cap, sb_new_cap(sizes));
            bool suits = !sb_any(sb_not(sb_suits_cap(sizes, cap, format)));
            columns->close = sb_start_close_sum(suits ? cap : sb_splat(0), format);
            if (!suits)
                return false;
        }
    }
    sb_close_sum_add(&columns->close, x, format);
    return true;
}

SB_INLINE void sb_sum_rows(sb_columns *columns, sb_batch_cursor at, bool must_restart)
{
    sb_vf64 gap = sb_splat(-0.0);
    if (at.batch->rows == SB_BATCH_ROWS) {
        sb_vf64 x[SB_BATCH_ROWS];
        sb_vf64 count = columns->count;
        SB_UNROLL
        for (int row = 0; row < SB_BATCH_ROWS; row++)
            x[row] = sb_row_terms(at, row, gap, &count).a;
        if (sb_add_close_rows(columns, x, must_restart, at.format)) {
            columns->count = count;
            return;
        }
    }
    for (int row = 0; row < at.batch->rows; row++)
        sb_add_high(columns, sb_row_terms(at, row, gap, &columns->count).a);
}

/* Sums of products are seldom ties. So `loss` only adds up the sizes of what is rounded. */
SB_INLINE void sb_dot_rows(sb_columns *columns, sb_batch_cursor at)
{
    sb_pair sum = columns->sum;
    sb_vf64 loss = columns->loss;
    for (int row = 0; row < at.batch->rows; row++) {
        sb_terms terms = sb_row_terms(at, row, sb_splat(-0.0), &columns->count);
        sb_pair high = sb_two_sum(sum.hi, terms.rounded);
        if (at.format == SB_FLOAT64) {
            high.lo = high.lo + sb_fma(terms.a, terms.b, -terms.rounded);
            loss = loss +
                   sb_select(sb_cannot_cut(terms, true), sb_splat(SB_INFINITY), sb_abs(high.lo));
        }
        sum = sb_make_pair(high.hi, sum.lo + high.lo);
        loss = loss + sb_abs(sum.lo);
    }
    columns->sum = sum;
    columns->loss = loss;
}

/* Each deviation is an exact pair. As the sums are tightened after every batch, a row adds less
   than (SB_BATCH_ROWS + 8)·2^-106 to their errors, relative to Σ|x − pivot| and Σ(x − pivot)². */
SB_INLINE void sb_spread_rows(sb_columns *columns, sb_batch_cursor at)
{
    sb_columns c = *columns;
    for (int row = 0; row < at.batch->rows; row++) {
        sb_mask unset = sb_zero_lanes(c.count);
        sb_vf64 x = sb_row_terms(at, row, c.spread.pivot, &c.count).a;
        if (at.gaps || row == 0)
            c.spread.pivot = sb_select(unset, x, c.spread.pivot);
        sb_pair deviation = sb_two_sum(x, -c.spread.pivot);
        sb_pair square = sb_two_product(deviation.hi, deviation.hi);
        square.lo = sb_fma(deviation.hi + deviation.hi, deviation.lo, square.lo);
        c.sum = sb_pair_add(c.sum, deviation);
        c.spread.squares = sb_pair_add(c.spread.squares, square);
        c.loss = sb_max(sb_abs(deviation.hi), c.loss);
    }
    c.sum = sb_two_sum(c.sum.hi, c.sum.lo);
    c.spread.squares = sb_tighten(c.spread.squares);
    *columns = c;
}

SB_INLINE void sb_extreme_rows(sb_columns *columns, sb_batch_cursor at)
{
    sb_vf64 most = columns->sum.hi;
    for (int row = 0; row < at.batch->rows; row++) {
        sb_vf64 x = sb_row_terms(at, row, sb_splat(sb_gap(at.reduction)), &columns->count).a;
        most = sb_maximum(sb_upright(x, at.reduction), most);
    }
    columns->sum.hi = most;
}

/* A node of a fixed tree. See sb_tree_join. */
SB_INLINE sb_vf64 sb_join_columns(sb_vf64 left, sb_vf64 right, sb_reduction reduction,
                                  sb_format format)
{
    return reduction == SB_PROD ? left * right : sb_narrowed(left + right, format);
}

SB_INLINE void sb_tree_rows(sb_columns *columns, sb_batch_cursor at, const sb_strip *strip)
{
    sb_vf64 gap = sb_splat(sb_gap(at.reduction));
    sb_vf64 nodes[SB_BATCH_ROWS];
    SB_UNROLL
    for (int row = 0; row < SB_BATCH_ROWS; row++) {
        nodes[row] = gap;
        if (row >= at.batch->rows)
            continue;
        nodes[row] = sb_row_terms(at, row, gap, &columns->count).rounded;
        if (at.reduction == SB_FIXED_DOT)
            nodes[row] = sb_narrowed(nodes[row], at.format);
        if (at.reduction == SB_PROD)
            nodes[row] = sb_take_exponent(nodes[row], &columns->exponent);
    }
    SB_UNROLL
    for (int step = 1; step < SB_BATCH_ROWS; step *= 2) {
        SB_UNROLL
        for (int i = 0; i < SB_BATCH_ROWS; i += 2 * step)
            nodes[i] = sb_join_columns(nodes[i], nodes[i + step], at.reduction, at.format);
    }

    int height = 0;
    for (; strip->batches >> height & 1; height++) {
        sb_vf64 left = sb_load(sb_subtree_row(strip, height), at.column, SB_FLOAT64);
        nodes[0] = sb_join_columns(left, nodes[0], at.reduction, at.format);
    }
    if (at.reduction == SB_PROD)
        nodes[0] = sb_take_exponent(nodes[0], &columns->exponent);
    sb_store(sb_subtree_row(strip, height), at.column, nodes[0], SB_FLOAT64);
}

SB_INLINE void sb_strip_add_as(const sb_strip *strip, const sb_batch *batch, sb_reduction reduction,
                               sb_format format, bool gaps, bool scaled)
{
    sb_batch own = *batch; /* which no store can change */
    sb_batch_cursor at = {&own, 0, strip->skip_nan, sb_splat(0), reduction, format, gaps, scaled};
    sb_columns *columns = sb_columns_at(strip, 0);
    const bool must_restart = strip->batches % SB_CLOSE_BATCHES == 0;
    for (int width = strip->width; at.column < width; at.column += SB_LANES, columns++) {
        at.shift = columns->exponent;
        sb_prefetch_next_batch(at);
        if (sb_is_fixed(reduction))
            sb_tree_rows(columns, at, strip);
        else if (sb_is_extreme(reduction))
            sb_extreme_rows(columns, at);
        else if (sb_is_spread(reduction))
            sb_spread_rows(columns, at);
        else if (sb_has_products(reduction))
            sb_dot_rows(columns, at);
        else
            sb_sum_rows(columns, at, must_restart);
        if (!gaps)
            columns->count = columns->count + (double)own.rows;
    }
}

SB_INLINE void sb_strip_add_for(const sb_strip *strip, const sb_batch *batch,
                                sb_reduction reduction)
{
    bool gaps = strip->skip_nan || batch->where[0];
    bool wide = reduction == SB_PROD || strip->format == SB_FLOAT64;
    if (sb_can_be_scaled(reduction) && strip->largest)
        sb_strip_add_as(strip, batch, reduction, SB_FLOAT64, true, true);
    else if (wide && gaps)
        sb_strip_add_as(strip, batch, reduction, SB_FLOAT64, true, false);
    else if (wide)
        sb_strip_add_as(strip, batch, reduction, SB_FLOAT64, false, false);
    else if (gaps)
        sb_strip_add_as(strip, batch, reduction, SB_FLOAT32, true, false);
    else
        sb_strip_add_as(strip, batch, reduction, SB_FLOAT32, false, false);
}

/* Each reduction and format gets loops of its own, by way of the two functions above. */
SB_OUTLINE void sb_strip_add(sb_strip *strip, const sb_batch *batch)
{
    switch (strip->reduction) {
    case SB_SUM:
    case SB_MEAN: sb_strip_add_for(strip, batch, SB_SUM); break;
    case SB_VAR:
    case SB_STD: sb_strip_add_for(strip, batch, SB_VAR); break;
    case SB_DOT: sb_strip_add_for(strip, batch, SB_DOT); break;
    case SB_NORM_1: sb_strip_add_for(strip, batch, SB_NORM_1); break;
    case SB_NORM_2: sb_strip_add_for(strip, batch, SB_NORM_2); break;
    case SB_NORM_MAX: sb_strip_add_for(strip, batch, SB_NORM_MAX); break;
    case SB_MAX: sb_strip_add_for(strip, batch, SB_MAX); break;
    case SB_MIN: sb_strip_add_for(strip, batch, SB_MIN); break;
    case SB_FIXED_SUM: sb_strip_add_for(strip, batch, SB_FIXED_SUM); break;
    case SB_FIXED_DOT: sb_strip_add_for(strip, batch, SB_FIXED_DOT); break;
    default: sb_strip_add_for(strip, batch, SB_PROD);
    }
    strip->batches++;
}

SB_OUTLINE void sb_strip_start(sb_strip *strip)
{
    sb_vf64 zero = sb_splat(0);
    sb_vf64 start = sb_splat(sb_is_extreme(strip->reduction) ? -SB_INFINITY : -0.0);
    sb_columns empty = {zero, {sb_start_close_sum(zero, SB_FLOAT64)}, {start, zero}, zero, zero};
    const sb_column_spread no_spread = {{zero, zero}, zero};
    if (sb_is_spread(strip->reduction))
        empty.spread = no_spread;
    for (int column = 0; column < strip->width; column += SB_LANES) {
        if (strip->largest) {
            empty.exponent = sb_column_shift(sb_load(strip->largest, column, SB_FLOAT64));
            if (!sb_is_spread(strip->reduction))
                empty.loss = sb_select(sb_keeps_all_terms(empty.exponent), zero,
                                       sb_splat(SB_DROPPED_TERMS_ERROR));
        }
        *sb_columns_at(strip, column) = empty;
    }
    strip->batches = 0;
}

#endif
