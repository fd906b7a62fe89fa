/* The accurate paths of Γ(x) and log|Γ(x)|. The series and the proofs of the bounds are in
   native/derive/gamma_wide.py. */
#ifndef SAMEBITS_ELEMENTARY_GAMMA_WIDE_H
#define SAMEBITS_ELEMENTARY_GAMMA_WIDE_H

#include "../arith/wide_roots.h"
#include "../tables/gamma_wide.h"
#include "log.h"
#include "sinpi.h"

/* words·2^exponent, positive. It has a word more than an sb_wide, for what cancels near the zeros
   of lgamma, and another so that it need only shift by whole words. */
typedef struct {
    sb_u64 words[SB_GAMMA_LONG_WORDS];
    int exponent;
} sb_gamma_long;

/* a·|factor|, for a finite factor that is not zero. The relative error is below 2^-320. */
SB_INLINE void sb_gamma_long_multiply(sb_gamma_long *a, double factor)
{
    sb_unpacked parts = sb_unpack(factor);
    sb_u64 product[SB_GAMMA_LONG_WORDS + 1] = {0};
    SB_COPY(product, a->words, sizeof a->words);
    sb_words_scale(product, product, parts.significand, SB_GAMMA_LONG_WORDS + 1);

    bool grew = product[SB_GAMMA_LONG_WORDS] != 0;
    SB_UNROLL
    for (int i = 0; i < SB_GAMMA_LONG_WORDS; i++)
        a->words[i] = grew ? product[i + 1] : product[i];
    a->exponent += parts.exponent + (grew ? 64 : 0);
}

SB_INLINE sb_wide sb_gamma_long_round(const sb_gamma_long *a)
{
    return sb_wide_from_words(a->words, SB_GAMMA_LONG_WORDS, a->exponent, false);
}

/* a − b. The high words are subtracted apart from the others, so it is exact where they cancel. */
SB_INLINE sb_wide sb_gamma_long_subtract(const sb_gamma_long *a, const sb_gamma_long *b)
{
    enum { SB_LOW = SB_GAMMA_LONG_WORDS / 2, SB_HIGH = SB_GAMMA_LONG_WORDS - SB_LOW };
    sb_wide high = sb_wide_add(
        sb_wide_from_words(a->words + SB_LOW, SB_HIGH, a->exponent + 64 * SB_LOW, false),
        sb_wide_from_words(b->words + SB_LOW, SB_HIGH, b->exponent + 64 * SB_LOW, true));
    sb_wide low = sb_wide_add(sb_wide_from_words(a->words, SB_LOW, a->exponent, false),
                              sb_wide_from_words(b->words, SB_LOW, b->exponent, true));
    return sb_wide_add(high, low);
}

/* 1/Γ(1 + z) for |z| ≤ 1/2, by Horner's rule in fixed point. It is exactly 1 at z = 0. */
SB_INLINE sb_gamma_long sb_gamma_reciprocal_series(double z)
{
    enum { SB_WORDS = SB_GAMMA_LONG_WORDS };
    sb_unpacked parts = sb_unpack(z);
    sb_gamma_long sum = {{0}, -64 * (SB_WORDS - 1)};
    for (int at = SB_GAMMA_RECIPROCAL_WORDS - SB_WORDS; at >= 0; at -= SB_WORDS) {
        /* The complement of a negative sum is its size, to within a unit. */
        bool negative = (sum.words[SB_WORDS - 1] & SB_TOP_BIT) != 0;
        sb_u64 size[SB_WORDS];
        SB_UNROLL
        for (int i = 0; i < SB_WORDS; i++)
            size[i] = negative ? ~sum.words[i] : sum.words[i];
        sb_words_scale(size, size, parts.significand, SB_WORDS);
        SB_UNROLL
        for (int i = 0; i < SB_WORDS; i++)
            sum.words[i] = sb_words_window(size, SB_WORDS, 64 * i - parts.exponent);
        sb_words_add(sum.words, sb_gamma_reciprocal() + at, sum.words,
                     negative != sb_is_negative(z), SB_WORDS);
    }
    return sum;
}

typedef struct {
    sb_gamma_long numerator, denominator;
    bool negative;
} sb_gamma_ratio;

/* Γ(x), for |x| < SB_GAMMA_LIMIT and not a pole. The relative error is below 2^-312, and a
   factorial that fits an sb_wide is exact. */
SB_OUTLINE sb_gamma_ratio sb_gamma_as_ratio(double x)
{
    /* x = n + z. No z + k between z and x is larger than x, so each is exact. */
    sb_vf64 nearest = sb_nearest_integer(sb_splat(x), 1).value;
    sb_vf64 z = sb_splat(x) - nearest;
    int n = (int)sb_lane(nearest, 0);

    sb_gamma_ratio ratio = {
        {{0}, -64 * (SB_GAMMA_LONG_WORDS - 1)}, sb_gamma_reciprocal_series(sb_lane(z, 0)), false};
    ratio.numerator.words[SB_GAMMA_LONG_WORDS - 1] = 1;

    /* Γ(n + z) = Γ(1 + z)·(z + 1)···(z + n − 1), or Γ(1 + z)/((z + n)···(z − 1)·z). From
       z + k, NVRTC would make a floating-point counter of its own, which fails the PTX audit. */
    sb_vf64 factor = n > 0 ? z + 1.0 : sb_splat(x);
    for (int k = 1; k < n; k++, factor = factor + 1.0)
        sb_gamma_long_multiply(&ratio.numerator, sb_lane(factor, 0));
    for (int k = n; k <= 0; k++, factor = factor + 1.0) {
        sb_gamma_long_multiply(&ratio.denominator, sb_lane(factor, 0));
        ratio.negative = ratio.negative != sb_is_negative(sb_lane(factor, 0));
    }
    return ratio;
}

/* For |x| < SB_GAMMA_LIMIT and not a pole. The relative error is below 2^-253. */
SB_INLINE sb_wide sb_tgamma_accurate(double x)
{
    sb_gamma_ratio ratio = sb_gamma_as_ratio(x);
    sb_wide size = sb_wide_divide(sb_gamma_long_round(&ratio.numerator),
                                  sb_gamma_long_round(&ratio.denominator));
    return ratio.negative ? sb_wide_negate(size) : size;
}

/* lgamma(x) = (x − 1/2)·(log x − 1) + (log 2π − 1)/2 + μ(x), for x ≥ SB_GAMMA_LIMIT (Stirling). */
SB_INLINE sb_wide sb_lgamma_stirling(sb_wide x)
{
    sb_wide one = sb_wide_one();
    sb_wide twelve = sb_wide_from_integer(12);
    sb_wide first_term = sb_wide_divide(one, sb_wide_multiply(twelve, x));
    sb_wide root =
        sb_wide_scale(sb_wide_multiply(twelve, first_term), SB_GAMMA_STIRLING_SCALE_BITS);
    sb_wide w = sb_wide_negate(sb_wide_multiply(root, root));
    sb_wide mu = sb_wide_multiply(first_term,
                                  sb_wide_series(w, sb_gamma_stirling(), SB_GAMMA_STIRLING_TERMS));

    sb_wide leading = sb_wide_multiply(sb_wide_subtract(x, sb_wide_scale(one, -1)),
                                       sb_wide_subtract(sb_wide_log(x), one));
    return sb_wide_add(leading, sb_wide_add(sb_wide_gamma_stirling_constant(), mu));
}

/* For finite x, not a pole. The relative error is below 2^-246, next to the zeros too. */
SB_OUTLINE sb_wide sb_lgamma_accurate(double x)
{
    if (sb_magnitude_bits(x) < sb_double_bits(SB_GAMMA_LIMIT)) {
        /* log(n/d) = log(1 + (n − d)/d) = −log(1 + (d − n)/n), whichever has a positive excess. */
        sb_gamma_ratio ratio = sb_gamma_as_ratio(x);
        sb_wide excess = sb_gamma_long_subtract(&ratio.numerator, &ratio.denominator);
        bool negative = excess.negative;
        sb_wide smaller = sb_gamma_long_round(negative ? &ratio.numerator : &ratio.denominator);
        excess.negative = false;
        sb_wide size = sb_wide_log1p(sb_wide_divide(excess, smaller));
        return negative ? sb_wide_negate(size) : size;
    }

    sb_wide size = sb_wide_from_double(x);
    size.negative = false;
    sb_wide y = sb_lgamma_stirling(size);
    if (!sb_is_negative(x))
        return y;

    /* lgamma(x) = −lgamma(−x) − log|x·sin(πx)/π| (Euler) */
    sb_wide mirror =
        sb_wide_multiply(sb_wide_multiply(size, sb_sinpi_accurate(x)), sb_wide_gamma_inverse_pi());
    mirror.negative = false;
    return sb_wide_negate(sb_wide_add(y, sb_wide_log(mirror)));
}

#endif
