/* Fixed-point numbers with 320 bits of fraction, for sums that can cancel more bits than an sb_wide
   has to spare. Errors are counted in units of the last place. */
#ifndef SAMEBITS_ARITH_LONG_FIXED_H
#define SAMEBITS_ARITH_LONG_FIXED_H

#include "wide_roots.h"

enum { SB_LONG_FIXED_WORDS = 6, SB_LONG_FIXED_BITS = 64 * (SB_LONG_FIXED_WORDS - 1) };

/* In two's complement. The last word is the integer part. */
typedef struct {
    sb_u64 words[SB_LONG_FIXED_WORDS];
} sb_long_fixed;

SB_INLINE sb_long_fixed sb_long_fixed_from_table(const sb_u64 *table, int index)
{
    sb_long_fixed a;
    SB_COPY(a.words, SB_ITEM_AT(table + index * SB_LONG_FIXED_WORDS, sizeof *table),
            sizeof a.words);
    return a;
}

SB_INLINE sb_i64 sb_long_fixed_floor(sb_long_fixed a)
{
    return (sb_i64)a.words[SB_LONG_FIXED_WORDS - 1];
}

SB_INLINE sb_long_fixed sb_long_fixed_negate_if(bool negate, sb_long_fixed a)
{
    if (negate)
        sb_words_negate(a.words, SB_LONG_FIXED_WORDS);
    return a;
}

SB_INLINE sb_long_fixed sb_long_fixed_abs(sb_long_fixed a)
{
    return sb_long_fixed_negate_if(sb_long_fixed_floor(a) < 0, a);
}

/* Errs by less than 1. */
SB_OUTLINE sb_long_fixed sb_long_fixed_from_wide(sb_wide a)
{
    sb_long_fixed size;
    int lowest = SB_WIDE_BITS - a.exponent - SB_LONG_FIXED_BITS;
    for (int i = 0; i < SB_LONG_FIXED_WORDS; i++)
        size.words[i] = sb_words_window(a.words, SB_WIDE_WORDS, lowest + 64 * i);
    return sb_long_fixed_negate_if(a.negative, size);
}

SB_INLINE sb_long_fixed sb_long_fixed_from_double(double x)
{
    return sb_long_fixed_from_wide(sb_wide_from_double(x));
}

SB_OUTLINE sb_wide sb_long_fixed_round(sb_long_fixed a)
{
    sb_long_fixed size = sb_long_fixed_abs(a);
    return sb_wide_from_words(size.words, SB_LONG_FIXED_WORDS, -SB_LONG_FIXED_BITS,
                              sb_long_fixed_floor(a) < 0);
}

SB_OUTLINE sb_long_fixed sb_long_fixed_add(sb_long_fixed a, sb_long_fixed b)
{
    sb_words_add(a.words, a.words, b.words, false, SB_LONG_FIXED_WORDS);
    return a;
}

SB_OUTLINE sb_long_fixed sb_long_fixed_subtract(sb_long_fixed a, sb_long_fixed b)
{
    sb_words_add(a.words, a.words, b.words, true, SB_LONG_FIXED_WORDS);
    return a;
}

/* Errs by less than 1. */
SB_OUTLINE sb_long_fixed sb_long_fixed_multiply(sb_long_fixed a, sb_long_fixed b)
{
    bool negative = (sb_long_fixed_floor(a) < 0) != (sb_long_fixed_floor(b) < 0);
    a = sb_long_fixed_abs(a);
    b = sb_long_fixed_abs(b);
    sb_u64 product[2 * SB_LONG_FIXED_WORDS];
    sb_words_multiply(product, a.words, b.words, SB_LONG_FIXED_WORDS);
    SB_COPY(a.words, product + SB_LONG_FIXED_BITS / 64, sizeof a.words);
    return sb_long_fixed_negate_if(negative, a);
}

/* A wide quotient, and that of its remainder. For |b| ≥ 1/2, it errs by less than 4. */
SB_OUTLINE sb_long_fixed sb_long_fixed_divide(sb_long_fixed a, sb_long_fixed b)
{
    sb_wide divisor = sb_long_fixed_round(b);
    sb_long_fixed first = sb_long_fixed_from_wide(sb_wide_divide(sb_long_fixed_round(a), divisor));
    sb_wide rest = sb_long_fixed_round(sb_long_fixed_subtract(a, sb_long_fixed_multiply(first, b)));
    return sb_long_fixed_add(first, sb_long_fixed_from_wide(sb_wide_divide(rest, divisor)));
}

/* c₀ + c₁w + c₂w² + …, for |w| ≤ 1. With its coefficient, each step errs by less than 2. */
SB_OUTLINE sb_long_fixed sb_long_fixed_series(sb_long_fixed w, const sb_u64 *table, int count)
{
    sb_long_fixed sum = {{0}};
    for (int n = count - 1; n >= 0; n--)
        sum = sb_long_fixed_add(sb_long_fixed_multiply(sum, w), sb_long_fixed_from_table(table, n));
    return sum;
}

#endif
