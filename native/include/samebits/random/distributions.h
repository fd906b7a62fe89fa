/* From one draw to one value. Nothing is rejected, so no value depends on another.

   docs/random.md publishes these steps, and so not one rounding may change. They are short series
   and not the correctly rounded functions, which take up to twice as long; and none is fused, so
   that any language can repeat them. */
#ifndef SAMEBITS_RANDOM_DISTRIBUTIONS_H
#define SAMEBITS_RANDOM_DISTRIBUTIONS_H

#include "../arith/convert.h"
#include "../arith/steps.h"
#include "../tables/random_series.h"
#include "philox.h"
#include "plan.h"

#define SB_JUST_BELOW_ONE 0x1.fffffffffffffp-1

/* n·2^exponent, for n < 2^52. */
SB_INLINE sb_vf64 sb_scaled_integer(sb_vu64 n, int exponent)
{
    sb_vf64 offset = sb_splat(sb_power_of_two(SB_FRACTION_BITS + exponent));
    return sb_from_bits(n | sb_bits(offset)) - offset;
}

/* word·2^−64, rounded once. */
SB_INLINE sb_vf64 sb_word_fraction(sb_vu64 word)
{
    return sb_scaled_integer(word >> SB_HALF_WORD_BITS, -SB_HALF_WORD_BITS) +
           sb_scaled_integer(word & sb_low_bits(SB_HALF_WORD_BITS), -64);
}

/* In [0, 1), with as many bits as the format holds: rounding a longer number could give 1. */
SB_INLINE sb_vf64 sb_standard_uniform(sb_draw draw, sb_format format)
{
    return sb_word_fraction(draw.high & ~sb_low_bits(64 - sb_precision(format)));
}

/* x·(c₀ + c₁x² + c₂x⁴ + …), by Horner's rule. */
SB_INLINE sb_vf64 sb_odd_series(sb_vf64 x, const double *coefficients, int count)
{
    sb_vf64 square = x * x;
    sb_vf64 sum = sb_splat(coefficients[count - 1]);
    SB_UNROLL
    for (int i = count - 2; i >= 0; i--)
        sum = sb_shield(sum * square) + coefficients[i];
    return sb_shield(x * sum);
}

/* −log u, with u in [2^−64, 1). The tail comes from small u, where doubles keep all 64 bits. */
SB_INLINE sb_vf64 sb_standard_exponential(sb_draw draw)
{
    sb_vf64 u = sb_min(sb_word_fraction(draw.high | 1), sb_splat(SB_JUST_BELOW_ONE));

    /* u = m·2^−k, with m near 1; then −log m = 2·atanh s. */
    sb_vu64 k =
        (sb_double_bits(SB_RANDOM_LOG_FIRST) + SB_FRACTION_MASK - sb_bits(u)) >> SB_FRACTION_BITS;
    sb_vf64 m = sb_add_exponent(u, k);
    sb_vf64 s = (1.0 - m) / (1.0 + m);
    return sb_shield(sb_scaled_integer(k, 0) * SB_RANDOM_LN2) +
           sb_odd_series(s, sb_random_log_series(), SB_RANDOM_LOG_SERIES_TERMS);
}

/* sin πv, with v an odd multiple of 2^−53 in (−1/2, 1/2). So it is symmetric, and never zero. */
SB_INLINE sb_vf64 sb_random_sine(sb_draw draw)
{
    sb_vf64 above_one = sb_from_bits(draw.low >> (64 - SB_FRACTION_BITS) | sb_double_bits(1));
    sb_vf64 v = (above_one - SB_JUST_BELOW_ONE) - 0.5;
    return sb_odd_series(v, sb_random_sine_series(), SB_RANDOM_SINE_SERIES_TERMS);
}

/* One coordinate of Box and Muller's point. The other would tie two positions together. */
SB_INLINE sb_vf64 sb_box_muller(sb_vf64 exponential, sb_vf64 sine)
{
    return sb_sqrt(exponential + exponential) * sine;
}

/* Gives a standard value its two parameters. */
SB_INLINE sb_vf64 sb_place_value(sb_distribution distribution, sb_vf64 standard, sb_vu64 first,
                                 sb_vu64 second)
{
    sb_vf64 offset = sb_from_bits(first);
    sb_vf64 scale =
        distribution == SB_UNIFORM ? sb_from_bits(second) - offset : sb_from_bits(second);
    return sb_canonical(offset + sb_shield(scale * standard));
}

/* least + ⌊n·draw/2^128⌋, among n ≤ 2^64 integers. Each gets ⌊2^128/n⌋ draws or one more, so its
   probability is within a factor 1 ± 2^−64 of 1/n. */
SB_INLINE sb_u64 sb_random_integer(sb_u64 high, sb_u64 low, sb_u64 least, sb_u64 greatest)
{
    sb_u64 span = greatest - least; /* n − 1, since n may not fit */
    sb_u64 carry = sb_multiply_add(low, span, low, 0).high;
    return least + sb_multiply_add(high, span, high, carry).high;
}

#endif
