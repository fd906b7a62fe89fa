/* What the Fourier transform's back ends take. It is not a public interface.

   A batch of signals lies in C order, with no gaps, and so do its spectra. Their parts are float64
   or float32. "Signal" is the input and "spectrum" the output, in either direction. */
#ifndef SAMEBITS_FFT_PLAN_H
#define SAMEBITS_FFT_PLAN_H

#include "../arith/format.h"
#include "../tables/fft.h"

/* cffi: begin */

enum {
    SB_FFT_SIZE_BITS = 36,   /* a transform has at most 2^36 items, */
    SB_FFT_LENGTH_BITS = 31, /* and an axis at most 2^31 */
    SB_FFT_MOST_STAGES = 7,  /* of a line */
    SB_FFT_MOST_PRIMES = 10  /* that divide a transform's size */
};

typedef enum {
    SB_FFT_COMPLEX,      /* complex to complex */
    SB_FFT_REAL,         /* real to complex */
    SB_FFT_REAL_TO_HALF, /* the same, with the first n/2 + 1 outputs along the last axis */
    SB_FFT_HALF_TO_REAL  /* from as many inputs, which stand for a signal with a real spectrum */
} sb_fft_kind;

/* y[k] = Σ x[j]·exp(∓2πi·Σ j·k/length) / divisor, or over the divisor's square root. */
typedef struct {
    sb_i64 kind, signal_format, format, backward, divisor, takes_root;
    sb_i64 size;                                /* the product of the lengths */
    sb_i64 stored;                              /* the length of a spectrum's last axis */
    sb_i64 rank, lengths[SB_FFT_SIZE_BITS + 1]; /* only the last may be 1 */
} sb_fft_plan;

/* The butterflies of one radix, on blocks of radix·step items. */
typedef struct {
    sb_i64 radix, step;
    sb_i64 root_step; /* the line's length over the block's */
    double offset;    /* names the grid of its results: see grid.h */
} sb_fft_stage;

/* The arrays that a pass reads and writes. The first two hold words. */
enum { SB_FFT_WORK, SB_FFT_PADDED, SB_FFT_SIGNAL, SB_FFT_SPECTRUM };

/* What the items of a pass are multiplied by. A line whose first item has the place p in the span
   starts at entry ((p mod period) div run)·width, and goes on in steps. */
typedef struct {
    const double *values; /* null if there are none */
    sb_i64 period, run, width, step;
} sb_fft_factors;

/* Real numbers take half of the work, as the first pass packs two of them into one item. */
enum {
    SB_FFT_PACKS_NOTHING,
    SB_FFT_PACKS_INPUTS, /* neighbours in a real line; its last stage parts their transforms */
    SB_FFT_PACKS_OUTPUTS /* neighbours whose further transforms are real; the last pass parts those
                          */
};

/* A pass sees a transform as an array [outer][span][inner]. It cuts the middle axis into lines of
   `length` items, `spacing` apart, and replaces each line by its own transform. */
typedef struct {
    sb_i64 outer, span, inner, length, spacing;
    sb_i64 source, source_span;         /* the items from source_span on are zero */
    sb_i64 target, target_span;         /* those from target_span on are dropped */
    const double *roots;                /* exp(−2πi·j/length) */
    sb_fft_factors before[2], after[2]; /* a long table is the product of two short ones */
    double offset;                      /* of the products with `before` */
    sb_i64 packing;
    double packing_offset; /* of the sums that it takes */
    sb_i64 stage_count;
    sb_fft_stage stages[SB_FFT_MOST_STAGES];
} sb_fft_pass;

/* Each pass yields one digit of an output's index. */
typedef struct {
    sb_i64 count;
    sb_i64 stride; /* in the last pass's source */
    sb_i64 weight; /* in the index of a whole spectrum */
    /* With a real signal or a real spectrum, only half of the first digit's values have lines.
       This is how many there are in all, and 0 for any other digit. */
    sb_i64 whole_count;
} sb_fft_digit;

/* How the last pass turns words into outputs. With 2^e the scale of the signal, an output is its
   words' value times `factor` times 2^(e + exponent). */
typedef struct {
    const double *factor; /* null for 1 */
    sb_i64 exponent;
    double error;          /* bounds that of each part's last word */
    sb_i64 error_exponent; /* before the division by the norm, that is below 2^(e + this) */
    sb_i64 output_step;    /* from one output of a line to the next, along their row */
    sb_i64 digit_count;
    sb_fft_digit digits[SB_FFT_SIZE_BITS + 1]; /* all but the last pass's, least weight first */
} sb_fft_ending;

/* The sizes of a signal's parts, as the bits of doubles. Two surveys merge by taking the larger of
   each field. */
typedef struct {
    sb_u64 largest;
    sb_u64 negated_least; /* of those that are not zero */
} sb_fft_survey;

/* No error bound decides an exact zero or a tie. Where the bound leaves only that in doubt, the
   value is what it would then be, and proofs.h may confirm it. */
enum {
    SB_MARK_DECIDED,
    SB_MARK_OPEN,
    SB_MARK_ZERO,
    SB_MARK_TIE_INWARD, /* the even neighbour is the one nearer to zero */
    SB_MARK_TIE_OUTWARD
};

typedef struct {
    sb_i64 count;        /* of the transforms to work on, */
    const sb_i64 *which; /* and their places in all the arrays but `words` */
    const void *signals;
    const sb_fft_survey *surveys;
    double *words[2];
    void *spectra;
    unsigned char *marks; /* one for each part of the spectra, all SB_MARK_DECIDED at first */
} sb_fft_arrays;

/* Maps from an output's index to those of its conjugates: see proofs.h. */
typedef struct {
    sb_i64 count;
    sb_i64 multipliers[SB_FFT_MOST_PRIMES][SB_FFT_SIZE_BITS + 1]; /* one for each axis */
} sb_fft_conjugations;

/* cffi: end */

SB_INLINE sb_i64 sb_greater(sb_i64 a, sb_i64 b) { return a > b ? a : b; }

/* The words of a number: see grid.h. */
enum { SB_FEW_WORDS = 4 };

/* The more words, the more products add up in one of them. */
SB_INLINE int sb_grid_bits(int words)
{
    return words <= 2 ? SB_GRID_BITS_OF_TWO : words == 3 ? SB_GRID_BITS_OF_THREE : SB_GRID_BITS;
}

SB_INLINE double sb_grid_offset(double unit, int words)
{
    return SB_GRID_OFFSET_STEPS * sb_power_of_two(-sb_grid_bits(words)) * unit;
}

SB_INLINE int sb_bits_below_first_word(int words) { return (words - 1) * sb_grid_bits(words); }

SB_INLINE bool sb_fft_has_real_signal(const sb_fft_plan *plan)
{
    return plan->kind == SB_FFT_REAL || plan->kind == SB_FFT_REAL_TO_HALF;
}

SB_INLINE int sb_fft_signal_parts(const sb_fft_plan *plan)
{
    return sb_fft_has_real_signal(plan) ? 1 : 2;
}

SB_INLINE int sb_fft_spectrum_parts(const sb_fft_plan *plan)
{
    return plan->kind == SB_FFT_HALF_TO_REAL ? 1 : 2;
}

/* A row runs along the last axis. */
SB_INLINE sb_i64 sb_fft_row_length(const sb_fft_plan *plan)
{
    return plan->lengths[plan->rank - 1]; /* NOLINT(*.ArrayBound): the rank is at least 1 */
}

SB_INLINE sb_i64 sb_fft_rows(const sb_fft_plan *plan)
{
    return plan->size / sb_fft_row_length(plan);
}

/* How many parts one signal has, and one spectrum. */
SB_INLINE sb_i64 sb_fft_signal_values(const sb_fft_plan *plan)
{
    return plan->size * sb_fft_signal_parts(plan);
}

SB_INLINE sb_i64 sb_fft_spectrum_values(const sb_fft_plan *plan)
{
    return sb_fft_rows(plan) * plan->stored * sb_fft_spectrum_parts(plan);
}

/* −index, modulo the length. */
SB_INLINE sb_i64 sb_fft_opposite(sb_i64 index, sb_i64 length) { return index ? length - index : 0; }

/* The row whose indices are this one's times the multipliers, or times −1 if there are none. */
SB_INLINE sb_i64 sb_fft_moved_row(const sb_fft_plan *plan, sb_i64 row, const sb_i64 *multipliers)
{
    sb_i64 moved = 0, weight = 1;
    SB_ROLLED
    for (sb_i64 axis = plan->rank - 2; axis >= 0; axis--) {
        sb_i64 length = plan->lengths[axis], index = row % length;
        moved += weight * (multipliers ? index * multipliers[axis] % length
                                       : sb_fft_opposite(index, length));
        row /= length;
        weight *= length;
    }
    return moved;
}

SB_INLINE sb_i64 sb_fft_opposite_row(const sb_fft_plan *plan, sb_i64 row)
{
    return sb_fft_moved_row(plan, row, 0);
}

/* What a step may take, beside an item for each input of an odd butterfly. */
enum { SB_FFT_SPARE_ITEMS = 6 };

/* The room that a lane needs: for its line, and then for spare items. */
SB_INLINE sb_i64 sb_pass_items(const sb_fft_pass *pass)
{
    sb_i64 radix = 0;
    for (int i = 0; i < pass->stage_count; i++)
        radix = sb_greater(radix, pass->stages[i].radix);
    return pass->length + SB_FFT_SPARE_ITEMS + radix;
}

/* Of one transform. */
SB_INLINE sb_i64 sb_fft_lines(const sb_fft_pass *pass)
{
    return pass->outer * (pass->span / pass->length) * pass->inner;
}

#endif
