/* Floating-point numbers of 256 bits, in integer arithmetic: the accurate paths' number type.

   A step that drops bits sets the lowest bit that it keeps ("rounding to odd"). So its relative
   error is below 2^-255, and an inexact result never looks like a tie to sb_wide_round. */
#ifndef SAMEBITS_ARITH_WIDE_H
#define SAMEBITS_ARITH_WIDE_H

#include "format.h"

enum { SB_WIDE_WORDS = 4, SB_WIDE_BITS = 64 * SB_WIDE_WORDS };

/* ±0.words × 2^exponent. The highest bit is set, unless the number is zero. */
typedef struct {
    sb_u64 words[SB_WIDE_WORDS];
    int exponent;
    bool negative;
} sb_wide;

SB_INLINE sb_u64 sb_wide_top(sb_wide a) { return a.words[SB_WIDE_WORDS - 1]; }
SB_INLINE bool sb_wide_is_zero(sb_wide a) { return sb_wide_top(a) == 0; }

SB_INLINE sb_wide sb_wide_one(void)
{
    sb_wide one = {{0, 0, 0, SB_TOP_BIT}, 1, false};
    return one;
}

SB_INLINE sb_wide sb_wide_negate(sb_wide a)
{
    a.negative = !a.negative;
    return a;
}

/* a·2^exponent */
SB_INLINE sb_wide sb_wide_scale(sb_wide a, int exponent)
{
    a.exponent += exponent;
    return a;
}

/* ±words·2^exponent, for a long integer of any length. */
SB_INLINE sb_wide sb_wide_from_words(const sb_u64 *words, int count, int exponent, bool negative)
{
    while (count > 0 && words[count - 1] == 0)
        count--;
    int length = count ? 64 * (count - 1) + sb_bit_length(words[count - 1]) : 0;
    int dropped = length - SB_WIDE_BITS;

    sb_wide result;
    for (int i = 0; i < SB_WIDE_WORDS; i++)
        result.words[i] = sb_words_window(words, count, dropped + 64 * i);
    result.words[0] |= sb_words_any_below(words, count, dropped);
    result.exponent = exponent + length;
    result.negative = negative;
    return result;
}

SB_OUTLINE sb_wide sb_wide_from_integer(sb_i64 n)
{
    sb_u64 magnitude = n < 0 ? -(sb_u64)n : (sb_u64)n;
    return sb_wide_from_words(&magnitude, 1, 0, n < 0);
}

/* x is finite. */
SB_OUTLINE sb_wide sb_wide_from_double(double x)
{
    sb_unpacked parts = sb_unpack(x);
    return sb_wide_from_words(&parts.significand, 1, parts.exponent, sb_is_negative(x));
}

SB_OUTLINE sb_wide sb_wide_multiply(sb_wide a, sb_wide b)
{
    sb_u64 product[2 * SB_WIDE_WORDS];
    sb_words_multiply(product, a.words, b.words, SB_WIDE_WORDS);

    /* The product is at least 1/4, or else zero, so it lacks one leading bit at most. */
    int shift = !(product[2 * SB_WIDE_WORDS - 1] & SB_TOP_BIT);
    sb_wide result;
    sb_u64 dropped = product[SB_WIDE_WORDS - 1] << shift;
    SB_UNROLL
    for (int i = 0; i < SB_WIDE_WORDS; i++) {
        const sb_u64 *word = &product[SB_WIDE_WORDS + i];
        result.words[i] = word[0] << shift | (word[-1] >> 63 & (sb_u64)shift);
        dropped |= i ? product[i - 1] : 0;
    }
    result.words[0] |= dropped != 0;
    result.exponent = a.exponent + b.exponent - shift;
    result.negative = a.negative != b.negative;
    return result;
}

/* |a| < |b| */
SB_INLINE bool sb_wide_is_smaller(sb_wide a, sb_wide b)
{
    if (sb_wide_is_zero(a) || sb_wide_is_zero(b))
        return !sb_wide_is_zero(b);
    if (a.exponent != b.exponent)
        return a.exponent < b.exponent;
    int i = SB_WIDE_WORDS - 1;
    while (i > 0 && a.words[i] == b.words[i])
        i--;
    return a.words[i] < b.words[i];
}

/* As in IEEE 754, a zero sum is negative only if both terms are. */
SB_OUTLINE sb_wide sb_wide_add(sb_wide a, sb_wide b)
{
    bool swap = sb_wide_is_smaller(a, b);
    sb_wide large = swap ? b : a;
    sb_wide small = swap ? a : b;

    /* A guard word below, and a word above for the carry. */
    enum { SB_SPAN = SB_WIDE_WORDS + 2 };
    sb_u64 sum[SB_SPAN];
    sb_u64 aligned[SB_SPAN];
    int gap = large.exponent - small.exponent;
    for (int i = 0; i < SB_SPAN; i++) {
        sum[i] = sb_words_window(large.words, SB_WIDE_WORDS, 64 * (i - 1));
        aligned[i] = sb_words_window(small.words, SB_WIDE_WORDS, 64 * (i - 1) + gap);
    }
    aligned[0] |= sb_words_any_below(small.words, SB_WIDE_WORDS, gap - 64);
    sb_words_add(sum, sum, aligned, a.negative != b.negative, SB_SPAN);

    int exponent = large.exponent - SB_WIDE_BITS - 64;
    sb_wide result = sb_wide_from_words(sum, SB_SPAN, exponent, large.negative);
    if (sb_wide_is_zero(result))
        result.negative = a.negative && b.negative;
    return result;
}

SB_INLINE sb_wide sb_wide_subtract(sb_wide a, sb_wide b)
{
    return sb_wide_add(a, sb_wide_negate(b));
}

/* 1 + c₀w + c₁w² + …, for |w| < 2/3, by Horner's rule in fixed point. Each coefficient is
   SB_WIDE_WORDS words of a fraction. They are positive and fall fast enough that every partial
   result lies in [0, 1). A step errs by less than 2.5·2^-256 and the later steps shrink that by
   |w| each, so the absolute error of the result is below 2^-252. */
SB_OUTLINE sb_wide sb_wide_series(sb_wide w, const sb_u64 *coefficients, int count)
{
    sb_u64 fraction[SB_WIDE_WORDS];
    sb_u64 sum[SB_WIDE_WORDS] = {0};
    for (int i = 0; i < SB_WIDE_WORDS; i++)
        fraction[i] = sb_words_window(w.words, SB_WIDE_WORDS, 64 * i - w.exponent);

    SB_ROLLED
    for (sb_i64 n = count - 1; n >= 0; n--) {
        sb_u64 product[2 * SB_WIDE_WORDS];
        sb_words_multiply(product, sum, fraction, SB_WIDE_WORDS);
        sb_words_add(sum, coefficients + n * SB_WIDE_WORDS, product + SB_WIDE_WORDS, w.negative,
                     SB_WIDE_WORDS);
    }
    sb_wide tail = sb_wide_from_words(sum, SB_WIDE_WORDS, -SB_WIDE_BITS, false);
    return sb_wide_add(sb_wide_one(), sb_wide_multiply(w, tail));
}

#endif
