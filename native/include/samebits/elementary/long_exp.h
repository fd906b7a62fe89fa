/* eˣ + eʸ − 1 for negative x and y, in more words than an sb_wide has, since it can cancel.
   The series and the proof of the bound are in native/derive/long_exp.py. */
#ifndef SAMEBITS_ELEMENTARY_LONG_EXP_H
#define SAMEBITS_ELEMENTARY_LONG_EXP_H

#include "../arith/wide.h"
#include "../tables/long_exp.h"

enum { SB_LONG_BITS = 64 * SB_LONG_EXP_WORDS };

/* 0.words × 2^exponent. Every step truncates. */
typedef struct {
    sb_u64 words[SB_LONG_EXP_WORDS];
    int exponent;
} sb_long_float;

/* 0.words × 2^exponent, with its highest bit set. There are more words than it keeps, and the
   highest is not zero. */
SB_INLINE sb_long_float sb_long_normalise(const sb_u64 *words, int count, int exponent)
{
    int zeros = 64 - sb_bit_length(words[count - 1]);
    const sb_u64 *kept = words + (count - SB_LONG_EXP_WORDS);
    sb_long_float result;
    SB_UNROLL
    for (int i = 0; i < SB_LONG_EXP_WORDS; i++)
        result.words[i] = kept[i] << zeros | kept[i - 1] >> 1 >> (63 - zeros);
    result.exponent = exponent - zeros;
    return result;
}

/* product[0 .. SB_LONG_EXP_WORDS] = a·factor */
SB_INLINE void sb_long_scale(sb_u64 *product, const sb_u64 *a, sb_u64 factor)
{
    SB_COPY(product, a, SB_LONG_EXP_WORDS * sizeof *a);
    product[SB_LONG_EXP_WORDS] = 0;
    sb_words_scale(product, product, factor, SB_LONG_EXP_WORDS + 1);
}

/* Σ xⁿ/(n + first)!, for a double with −1 < x < 0 and first = 0 or 1, by Horner's rule in fixed
   point. The coefficients are halved to be fractions. */
SB_OUTLINE sb_long_float sb_long_series(sb_wide x, int first)
{
    /* |x| = 0.factor × 2^−zeros. A step is cheap as that is one word, and `zeros` is mostly 0. */
    int spare = (int)sb_lesser(-x.exponent, 64 - sb_precision(SB_FLOAT64));
    sb_u64 factor = sb_wide_top(x) >> spare;
    int zeros = -x.exponent - spare;

    /* Later powers of x are below the last place. */
    sb_i64 last = sb_lesser(SB_LONG_EXP_TERMS - 1, first + SB_LONG_BITS / sb_imax(-x.exponent, 1));

    sb_long_float sum = {{0}, 1};
    for (sb_i64 n = last; n >= first; n--) {
        sb_u64 product[SB_LONG_EXP_WORDS + 1];
        sb_long_scale(product, sum.words, factor);
        if (zeros > 0) {
            sb_u64 unshifted[SB_LONG_EXP_WORDS];
            SB_COPY(unshifted, product + 1, sizeof unshifted);
            for (int i = 0; i < SB_LONG_EXP_WORDS; i++)
                product[i + 1] = sb_words_window(unshifted, SB_LONG_EXP_WORDS, 64 * i + zeros);
        }
        const sb_u64 *coefficient = sb_long_exp_series() + n * SB_LONG_EXP_WORDS;
        sb_words_add(sum.words, coefficient, product + 1, true, SB_LONG_EXP_WORDS);
    }
    return sum;
}

/* eˣ for a double with −1024 < x < 0: halved until it is above −1, then squared back. */
SB_INLINE sb_long_float sb_long_exp(sb_wide x)
{
    int halvings = sb_imax(x.exponent, 0);
    sb_long_float power = sb_long_series(sb_wide_scale(x, -halvings), 0);
    for (int i = 0; i < halvings; i++) {
        sb_u64 square[2 * SB_LONG_EXP_WORDS];
        sb_words_multiply(square, power.words, power.words, SB_LONG_EXP_WORDS);
        power = sb_long_normalise(square, 2 * SB_LONG_EXP_WORDS, 2 * power.exponent);
    }
    return power;
}

/* 1 − eˣ for a double with −1 < x < 0. */
SB_INLINE sb_long_float sb_long_exp_deficit(sb_wide x)
{
    sb_long_float ratio = sb_long_series(x, 1);
    sb_u64 product[SB_LONG_EXP_WORDS + 1];
    sb_long_scale(product, ratio.words, sb_wide_top(x));
    return sb_long_normalise(product, SB_LONG_EXP_WORDS + 1, ratio.exponent + x.exponent);
}

/* eʸ − (1 − eˣ), for −1 < x < 0 and −1024 < y < 0. Before it is rounded to an sb_wide, it errs by
   less than 2^-428 of the larger term. */
SB_OUTLINE sb_wide sb_long_exp_excess(double x, double y)
{
    sb_long_float gain = sb_long_exp(sb_wide_from_double(y));
    sb_long_float loss = sb_long_exp_deficit(sb_wide_from_double(x));

    /* The extra word holds the sign. */
    enum { SB_SPAN = SB_LONG_EXP_WORDS + 1 };
    sb_u64 difference[SB_SPAN];
    sb_u64 aligned[SB_SPAN];
    int exponent = sb_imax(gain.exponent, loss.exponent);
    for (int i = 0; i < SB_SPAN; i++) {
        int position = 64 * i + exponent;
        difference[i] = sb_words_window(gain.words, SB_LONG_EXP_WORDS, position - gain.exponent);
        aligned[i] = sb_words_window(loss.words, SB_LONG_EXP_WORDS, position - loss.exponent);
    }
    sb_words_add(difference, difference, aligned, true, SB_SPAN);
    bool negative = difference[SB_SPAN - 1] != 0;
    if (negative)
        sb_words_negate(difference, SB_SPAN);
    return sb_wide_from_words(difference, SB_SPAN, exponent - SB_LONG_BITS, negative);
}

#endif
