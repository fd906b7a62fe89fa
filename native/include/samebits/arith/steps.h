/* The steps that fast paths are built from. An sb_pair stands for hi + lo, unless it is a row of
   a table that says otherwise. native/derive/bounds.py has the error of each step. */
#ifndef SAMEBITS_ARITH_STEPS_H
#define SAMEBITS_ARITH_STEPS_H

#include "../lanes/lanes.h"

/* Exact, barring overflow and underflow. */
SB_INLINE sb_pair sb_two_product(sb_vf64 a, sb_vf64 b)
{
    sb_vf64 hi = sb_shield(a * b);
    sb_pair product = {hi, sb_fma(a, b, -hi)};
    return product;
}

/* Exact if a is a multiple of b's last place, as it is when |a| ≥ |b| (Dekker). */
SB_INLINE sb_pair sb_fast_two_sum(sb_vf64 a, sb_vf64 b)
{
    sb_vf64 hi = a + b;
    sb_pair sum = {hi, (a - hi) + b};
    return sum;
}

/* Exact for any sizes, barring overflow (Knuth). */
SB_INLINE sb_pair sb_two_sum(sb_vf64 a, sb_vf64 b)
{
    sb_vf64 hi = a + b;
    sb_vf64 b_part = hi - a;
    sb_pair sum = {hi, (a - (hi - b_part)) + (b - b_part)};
    return sum;
}

/* a·b + c, in which only lo is rounded, provided that c − hi is exact. It is when c is zero or
   within a factor of two of hi (Sterbenz). */
SB_INLINE sb_pair sb_fma_pair(sb_vf64 a, sb_vf64 b, sb_vf64 c)
{
    sb_vf64 hi = sb_fma(a, b, c);
    sb_pair sum = {hi, sb_fma(a, b, c - hi)};
    return sum;
}

/* c₀ + c₁x + c₂x² + … */
SB_INLINE sb_vf64 sb_horner(sb_vf64 x, const double *coefficients, int count)
{
    sb_vf64 sum = sb_splat(coefficients[count - 1]);
    SB_UNROLL
    for (int i = count - 2; i >= 0; i--)
        sum = sb_fma(sum, x, sb_splat(coefficients[i]));
    return sum;
}

/* (c₀ + c₁x) + (c₂ + c₃x)·x² + …, which has half as long a chain of steps as sb_horner (Estrin). */
SB_INLINE sb_vf64 sb_horner_by_twos(sb_vf64 x, const double *coefficients, int count)
{
    int last = (count - 1) & ~1;
    sb_vf64 sum = sb_horner(x, coefficients + last, count - last);
    SB_UNROLL
    for (int i = last - 2; i >= 0; i -= 2)
        sum = sb_fma(sum, x * x, sb_horner(x, coefficients + i, 2));
    return sum;
}

/* Doubles near this one are 1 apart, so adding it rounds to an integer. */
#define SB_INTEGER_OFFSET 0x1.8p52

/* An integer below 2^51 in size. The low 51 of `bits` hold it in two's complement. */
typedef struct {
    sb_vf64 value;
    sb_vu64 bits;
} sb_integer;

/* The integer nearest to the exact product x·factor. */
SB_INLINE sb_integer sb_nearest_integer(sb_vf64 x, double factor)
{
    sb_vf64 shifted = sb_fma(x, sb_splat(factor), sb_splat(SB_INTEGER_OFFSET));
    sb_integer nearest = {shifted - SB_INTEGER_OFFSET, sb_bits(shifted)};
    return nearest;
}

/* x·2^1074 for a positive subnormal or +0: its fraction field, read as an integer. Any other x
   gives a number too, and so raises no flag. */
SB_INLINE sb_vf64 sb_subnormal_units(sb_vf64 x)
{
    sb_vf64 offset = sb_splat(sb_power_of_two(SB_FRACTION_BITS));
    return sb_from_bits((sb_bits(x) & SB_FRACTION_MASK) | sb_bits(offset)) - offset;
}

/* Strictly. */
SB_INLINE sb_mask sb_between(sb_vf64 x, double low, double high)
{
    return sb_and(sb_less(x, sb_splat(high)), sb_less(sb_splat(low), x));
}

/* Finite, and above the smallest normal double. */
SB_INLINE sb_mask sb_positive_normal_lanes(sb_vf64 x)
{
    return sb_between(x, sb_power_of_two(sb_min_exponent(SB_FLOAT64)), SB_INFINITY);
}

/* x·2^n, where x and the result are normal. Only the low 12 bits of n count. */
SB_INLINE sb_vf64 sb_add_exponent(sb_vf64 x, sb_vu64 n)
{
    return sb_from_bits(sb_bits(x) + (n << SB_FRACTION_BITS));
}

/* 2^n, for an integer n that is the exponent of a normal double. */
SB_INLINE sb_vf64 sb_exact_power(sb_vf64 n)
{
    return sb_add_exponent(sb_splat(1), sb_bits(n + SB_INTEGER_OFFSET));
}

/* The integer that the low 12 bits of n hold in two's complement. */
SB_INLINE sb_vf64 sb_exponent_value(sb_vu64 n)
{
    sb_u64 half = 1ULL << (63 - SB_FRACTION_BITS);
    sb_vu64 moved = ((n + half) & (2 * half - 1)) | sb_double_bits(SB_INTEGER_OFFSET);
    return sb_from_bits(moved) - (SB_INTEGER_OFFSET + (double)half);
}

/* Of a size. That of a subnormal is one below the normal range. */
SB_INLINE sb_vf64 sb_exponent_lanes(sb_vf64 x)
{
    return sb_exponent_value((sb_bits(x) >> SB_FRACTION_BITS) -
                             (sb_u64)sb_max_exponent(SB_FLOAT64));
}

#endif
