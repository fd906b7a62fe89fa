/* Follows the steps of a transform, and bounds every item after each. That gives the grids, and at
   the end the error. native/derive/fft.py has what one step loses. */
#ifndef SAMEBITS_CPU_FFT_BOUNDS_H
#define SAMEBITS_CPU_FFT_BOUNDS_H

#include <samebits/fft/plan.h>

/* In units, as sb_fft_bounds counts them. */
typedef struct {
    double tidy_size;      /* of a tidy item's last word */
    double product_growth; /* what a product adds to that word */
    double product_loss_by_unit, product_loss_by_last_word;
    double factor_error;
} sb_fft_losses;

typedef struct {
    int words;
    double size, unit;
    double last;  /* the size of the last word */
    double error; /* in the scale of the last word, times 2^53 */
} sb_fft_bounds;

SB_INLINE sb_fft_losses sb_losses_of(int words)
{
    sb_fft_losses losses;
    SB_COPY(&losses, (const char *)sb_fft_loss_rows() + (size_t)(words - 1) * sizeof losses,
            sizeof losses);
    return losses;
}

/* After sb_grid_split, where no part is above `largest`, which is from 1 to the unit. Its only
   error is that of a last word which underflows. */
SB_INLINE sb_fft_bounds sb_bounds_of_signal(double largest, int words)
{
    double size = largest * SB_FFT_ROOT_TWO, last = words > 1 ? SB_FFT_ROOT_TWO : size;
    return (sb_fft_bounds){words, size, SB_FFT_SIGNAL_UNIT, last, SB_FFT_SLACK - 1};
}

/* Of the entries of a table, in more than one word. */
SB_INLINE sb_fft_bounds sb_bounds_of_factors(int words)
{
    sb_fft_losses losses = sb_losses_of(words);
    return (sb_fft_bounds){words, SB_FFT_SLACK, 1, losses.tidy_size, losses.factor_error};
}

/* Each result is a sum of so many items, and goes to the least unit that bounds it. */
SB_INLINE void sb_bound_growth(sb_fft_bounds *b, sb_i64 terms)
{
    b->size *= (double)terms * SB_FFT_SLACK;
    b->unit = sb_power_of_two(sb_exponent(b->size) + 1);
}

/* sb_grid_cross */
SB_INLINE void sb_bound_cross(sb_fft_bounds *b)
{
    b->last *= 2;
    b->error = 2 * b->error + b->last;
}

/* sb_grid_tidy rounds the last word once. */
SB_INLINE void sb_bound_tidy(sb_fft_bounds *b)
{
    if (b->words > 1) {
        b->last = sb_losses_of(b->words).tidy_size * b->unit;
        b->error += b->last;
    }
}

/* sb_average_with_mirror */
SB_INLINE void sb_bound_average(sb_fft_bounds *b)
{
    sb_fft_bounds sum = *b;
    sum.unit *= 2;
    sb_bound_cross(&sum);
    sb_bound_tidy(&sum);
    b->last = sum.last / 2;
    b->error = SB_FFT_SLACK * sum.error / 2; /* a last word may underflow */
}

/* sb_grid_multiply, or half of an sb_grid_dot by real weights. */
SB_INLINE void sb_bound_product(sb_fft_bounds *b, double factor_error)
{
    sb_fft_losses losses = sb_losses_of(b->words);
    b->error = SB_FFT_SLACK * (b->error + losses.product_loss_by_unit * b->unit +
                               losses.product_loss_by_last_word * b->last + factor_error * b->size);
    b->last = SB_FFT_SLACK * (b->last + losses.product_growth * b->unit);
}

/* sb_grid_turn. It loses more than a tidying, and leaves a larger last word. */
SB_INLINE void sb_bound_turn(sb_fft_bounds *b, double factor_error)
{
    if (b->words > 2)
        sb_bound_tidy(b);
    sb_bound_product(b, factor_error);
}

/* sb_butterfly_of_odd, up to its outputs. */
SB_INLINE void sb_bound_odd_sums(sb_fft_bounds *b, sb_i64 radix)
{
    /* What one of the `radix` terms loses by itself: in a sum, two tidyings and a product. */
    sb_fft_bounds term = *b;
    term.error = 0;
    term.size = 2 * b->size / (double)radix;
    sb_bound_cross(&term);
    sb_bound_tidy(&term);
    sb_bound_tidy(&term);
    double tidy = term.last;
    sb_bound_product(&term, sb_losses_of(b->words).factor_error);

    /* Each of two sums is a tidy item and two products. An output takes at most radix/2 + 1
       additions, and fewer tidyings. */
    const sb_i64 additions = radix / 2 + 1;
    b->last = b->words > 1 ? 2 * (tidy + 2 * term.last) : b->size;
    b->error = (double)radix * (b->error + term.error) + (double)additions * (b->last + tidy);
}

/* One stage of sb_transform_line. */
SB_INLINE void sb_bound_stage(sb_fft_bounds *b, sb_i64 radix, bool is_last)
{
    sb_bound_growth(b, radix);
    if (radix % 2)
        sb_bound_odd_sums(b, radix);
    for (; radix % 2 == 0; radix /= 2)
        sb_bound_cross(b);
    if (!is_last)
        sb_bound_turn(b, sb_losses_of(b->words).factor_error);
}

#endif
