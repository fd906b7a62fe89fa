/* Quotients and square roots of wide numbers. */
#ifndef SAMEBITS_ARITH_WIDE_ROOTS_H
#define SAMEBITS_ARITH_WIDE_ROOTS_H

#include "../lanes/lanes.h"
#include "round.h"

/* a/b rounded to odd, by long division in digits of 32 bits. b is not zero. */
SB_OUTLINE sb_wide sb_wide_divide(sb_wide a, sb_wide b)
{
    enum { SB_SPAN = SB_WIDE_WORDS + 1 };
    const int digit_bits = 32;
    const int digits = 2 * SB_SPAN;
    sb_u64 divisor[SB_SPAN] = {0};
    sb_u64 remainder[SB_SPAN] = {0};
    sb_u64 quotient[SB_SPAN] = {0};
    for (int i = 0; i < SB_WIDE_WORDS; i++) {
        divisor[i] = b.words[i];
        remainder[i] = a.words[i];
    }

    SB_ROLLED
    for (int place = digits - 1; place >= 0; place--) {
        /* This estimate is never too high, and at most 3 too low. */
        sb_u64 digit = sb_words_window(remainder, SB_SPAN, SB_WIDE_BITS - digit_bits) /
                       ((sb_wide_top(b) >> digit_bits) + 1);
        sb_u64 next[SB_SPAN];
        sb_words_scale(next, divisor, digit, SB_SPAN);
        sb_words_add(next, remainder, next, true, SB_SPAN);
        for (;; digit++) {
            SB_COPY(remainder, next, sizeof next);
            sb_words_add(next, remainder, divisor, true, SB_SPAN);
            if (next[SB_SPAN - 1] & SB_TOP_BIT)
                break;
        }
        quotient[place / 2] |= digit << (place % 2 * digit_bits);
        sb_words_scale(remainder, remainder, 1ULL << digit_bits, SB_SPAN);
    }
    quotient[0] |= sb_words_any_below(remainder, SB_SPAN, 64 * SB_SPAN);
    int exponent = a.exponent - b.exponent - (digits - 1) * digit_bits;
    return sb_wide_from_words(quotient, SB_SPAN, exponent, a.negative != b.negative);
}

/* 1/√a for a > 0, to a relative error below 2^-253. An exact result need not come out exact. */
SB_OUTLINE sb_wide sb_wide_rsqrt(sb_wide a)
{
    int half = a.exponent >> 1;
    a = sb_wide_scale(a, -2 * half);
    sb_vf64 guess = sb_splat(1) / sb_sqrt(sb_splat(sb_wide_round(a, SB_FLOAT64)));
    sb_wide y = sb_wide_from_double(sb_lane(guess, 0));

    /* Newton's step, y + y·(1 − a·y²)/2, doubles the bits that are right. */
    for (int bits = SB_FRACTION_BITS - 2; bits < SB_WIDE_BITS; bits = 2 * bits - 1) {
        sb_wide square = sb_wide_multiply(a, sb_wide_multiply(y, y));
        sb_wide shortfall = sb_wide_subtract(sb_wide_one(), square);
        y = sb_wide_add(y, sb_wide_scale(sb_wide_multiply(y, shortfall), -1));
    }
    return sb_wide_scale(y, -half);
}

/* √a for a ≥ 0, to a relative error below 2^-252. An exact result need not come out exact. */
SB_INLINE sb_wide sb_wide_sqrt(sb_wide a)
{
    return sb_wide_is_zero(a) ? a : sb_wide_multiply(a, sb_wide_rsqrt(a));
}

/* √|a| to 64 bits, rounded to odd: all that sb_wide_round needs. */
SB_OUTLINE sb_wide sb_wide_short_sqrt(sb_wide a)
{
    /* |a| = square·4^half, where the integer part of square has 127 or 128 bits. */
    int dropped = SB_WIDE_BITS - 128 + (a.exponent & 1);
    int half = (a.exponent - SB_WIDE_BITS + dropped) / 2;
    sb_u64 low = sb_words_window(a.words, SB_WIDE_WORDS, dropped);
    sb_u64 high = sb_words_window(a.words, SB_WIDE_WORDS, dropped + 64);

    sb_u64 root = 0;
    SB_ROLLED
    for (sb_u64 bit = SB_TOP_BIT; bit; bit >>= 1) {
        sb_u128 trial = sb_multiply_add(root | bit, root | bit, 0, 0);
        if (trial.high < high || (trial.high == high && trial.low <= low))
            root |= bit;
    }
    root |= root * root != low || sb_multiply_add(root, root, 0, 0).high != high ||
            sb_words_any_below(a.words, SB_WIDE_WORDS, dropped);
    return sb_wide_from_words(&root, 1, half, false);
}

#endif
