/* a·b + c rounded once, for a CPU that has no instruction for it. */
#ifndef SAMEBITS_ARITH_SOFT_FMA_H
#define SAMEBITS_ARITH_SOFT_FMA_H

#include "round.h"
#include "shield.h"

/* With exponents up to this size, no step of sb_soft_fma overflows or underflows. */
enum { SB_SOFT_FMA_EXPONENT = 400 };

SB_INLINE bool sb_soft_fma_accepts(double x)
{
    return x == 0 ||
           (sb_exponent(x) > -SB_SOFT_FMA_EXPONENT && sb_exponent(x) < SB_SOFT_FMA_EXPONENT);
}

/* The upper 26 bits of x; the rest fits 26 bits too (Veltkamp). */
SB_INLINE double sb_upper_half(double x)
{
    double spread = sb_shield(x * (0x1p27 + 1));
    return spread - (spread - x);
}

/* What rounding took from sum = a + b (Knuth). */
SB_INLINE double sb_sum_error(double a, double b, double sum)
{
    double b_part = sum - a;
    return (a - (sum - b_part)) + (b - b_part);
}

/* a + b, rounded to odd. It does not overflow. */
SB_INLINE double sb_sum_to_odd(double a, double b)
{
    double sum = a + b;
    double lost = sb_sum_error(a, b, sum);
    if (lost == 0)
        return sum;
    sb_u64 truncated = sb_double_bits(sum) - (sb_is_negative(lost) != sb_is_negative(sum));
    return sb_double_from_bits(truncated | 1);
}

SB_OUTLINE double sb_extreme_fma(double a, double b, double c)
{
    if (!sb_is_finite(a) || !sb_is_finite(b))
        return sb_shield(a * b) + c;
    if (!sb_is_finite(c))
        return c;
    sb_wide product = sb_wide_multiply(sb_wide_from_double(a), sb_wide_from_double(b));
    return sb_wide_round(sb_wide_add(product, sb_wide_from_double(c)), SB_FLOAT64);
}

/* Boldo and Melquiond's method: write the result exactly as three doubles, add the two small
   ones with rounding to odd, and then the large one. */
SB_OUTLINE double sb_soft_fma(double a, double b, double c)
{
    if (!sb_soft_fma_accepts(a) || !sb_soft_fma_accepts(b) || !sb_soft_fma_accepts(c))
        return sb_extreme_fma(a, b, c);

    double a_hi = sb_upper_half(a);
    double b_hi = sb_upper_half(b);
    double a_lo = a - a_hi;
    double b_lo = b - b_hi;
    double product = sb_shield(a * b);
    double product_error = (sb_shield(a_hi * b_hi) - product) + sb_shield(a_hi * b_lo) +
                           sb_shield(a_lo * b_hi) + sb_shield(a_lo * b_lo);

    double large = product + c;
    double large_error = sb_sum_error(product, c, large);
    double small = sb_sum_to_odd(large_error, product_error);
    return small == 0 ? large : large + small; /* a zero `large` has the right sign */
}

/* The same for float32. The product is exact in a double, and the sum is rounded to odd. */
SB_INLINE float sb_soft_fma_f32(float a, float b, float c)
{
    double product = (double)a * (double)b;
    double sum = product + (double)c;
    return (float)(sb_is_finite(sum) ? sb_sum_to_odd(product, (double)c) : sum);
}

#endif
