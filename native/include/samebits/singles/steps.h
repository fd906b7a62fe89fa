/* The singles path: a first try at a float32 result, in pairs of floats. It has twice the lanes
   of the fast path and mostly 31 to 35 correct bits. It leaves up to 2% of ordinary lanes to that
   one.

   sb_attempt_32 sb_NAME_32(sb_vf32 x, …)   takes any values, and decides only ordinary ones

   It runs with subnormals flushed to zero, so no lane is slow, whatever it holds. Infinities, and
   arguments outside a function's domain, mostly turn into NaN, which fails the rounding test.
   The bounds are in errors.h, and native/derive/singles.py makes the tables.

   The steps here are those of arith/, on floats. */
#ifndef SAMEBITS_SINGLES_STEPS_H
#define SAMEBITS_SINGLES_STEPS_H

#include "../lanes/avx512_singles.h"
#include "../tables/singles.h"
#include "errors.h"

enum { SB_FRACTION_32_BITS = 23 };

#define SB_SIGN_32_BIT 0x80000000U
#define SB_ALL_LANES_32 ((sb_mask_32)~0U)

/* A result above this keeps the low parts that matter, though subnormals are flushed. */
#define SB_TINY_32 0x1p-80f

typedef struct {
    sb_vf32 hi, lo;
} sb_pair_32;

SB_INLINE sb_pair_32 sb_two_product_32(sb_vf32 a, sb_vf32 b)
{
    sb_vf32 hi = a * b;
    return (sb_pair_32){hi, sb_fma_32(a, b, -hi)};
}

SB_INLINE sb_pair_32 sb_fast_two_sum_32(sb_vf32 a, sb_vf32 b)
{
    sb_vf32 hi = a + b;
    return (sb_pair_32){hi, (a - hi) + b};
}

SB_INLINE sb_pair_32 sb_two_sum_32(sb_vf32 a, sb_vf32 b)
{
    sb_vf32 hi = a + b;
    sb_vf32 b_part = hi - a;
    return (sb_pair_32){hi, (a - (hi - b_part)) + (b - b_part)};
}

SB_INLINE sb_pair_32 sb_fma_pair_32(sb_vf32 a, sb_vf32 b, sb_vf32 c)
{
    sb_vf32 hi = sb_fma_32(a, b, c);
    return (sb_pair_32){hi, sb_fma_32(a, b, c - hi)};
}

SB_INLINE sb_vf32 sb_horner_32(sb_vf32 x, const float *coefficients, int count)
{
    sb_vf32 sum = sb_splat_32(coefficients[count - 1]);
    SB_UNROLL
    for (int i = count - 2; i >= 0; i--)
        sum = sb_fma_32(sum, x, sb_splat_32(coefficients[i]));
    return sum;
}

SB_INLINE sb_vf32 sb_lookup_column_32(const float *table, int column, sb_vu32 row)
{
    return sb_lookup_32(table + column * SB_TABLE_32_ROWS, row);
}

/* 1/x = hi + hi·lo. The pair need not be tight. */
SB_INLINE sb_pair_32 sb_reciprocal_32(sb_pair_32 x)
{
    sb_vf32 hi = 1.0f / (x.hi + x.lo);
    return (sb_pair_32){hi, sb_fma_32(-hi, x.lo, sb_fma_32(-hi, x.hi, sb_splat_32(1)))};
}

/* 1/x to 12 bits. It spares the divider, which a square root keeps busy. */
SB_INLINE sb_vf32 sb_rough_reciprocal_32(sb_vf32 x)
{
    /* Negating the bits negates the exponent, and roughly inverts the significand. */
    sb_vf32 guess = (sb_vf32)(SB_RECIPROCAL_32_BITS - (sb_vu32)x);
    sb_vf32 shortfall = sb_fma_32(-guess, x, sb_splat_32(1));
    return sb_fma_32(sb_fma_32(shortfall, shortfall, shortfall), guess, guess);
}

/* Floats near this one are 1 apart. */
#define SB_INTEGER_32_OFFSET 0x1.8p23f

/* A multiple of some unit, whose number the low `bits` hold. */
typedef struct {
    sb_vf32 value;
    sb_vu32 bits;
} sb_multiple_32;

/* The one nearest to x·factor. The floats near `offset` are a unit apart. */
SB_INLINE sb_multiple_32 sb_nearest_multiple_32(sb_vf32 x, float factor, float offset)
{
    sb_vf32 shifted = sb_fma_32(x, sb_splat_32(factor), sb_splat_32(offset));
    return (sb_multiple_32){shifted - offset, (sb_vu32)shifted};
}

/* As sb_attempt. The test's premise holds in `lanes`, unless `tested` is NaN there. */
typedef struct {
    sb_vf32 value;
    sb_mask_32 decided, lanes;
    sb_pair_32 tested;
    sb_vf32 error; /* NaN where the value is not that of `tested`, but is known to be right */
} sb_attempt_32;

/* In `lanes`, |scale·error| bounds the error of y, and the rounding of y.lo ± that as well. */
SB_INLINE sb_attempt_32 sb_test_by_32(sb_mask_32 lanes, sb_pair_32 y, sb_vf32 scale, sb_vf32 error)
{
    sb_vf32 one_end = y.hi + sb_fma_32(scale, error, y.lo);
    sb_vf32 other_end = y.hi + sb_fma_32(-scale, error, y.lo);
    return (sb_attempt_32){one_end, sb_equal_32_in(lanes, one_end, other_end), lanes, y,
                           scale * error};
}

SB_INLINE sb_attempt_32 sb_test_32(sb_mask_32 lanes, sb_pair_32 y, sb_vf32 scale, float error)
{
    return sb_test_by_32(lanes, y, scale, sb_splat_32(error));
}

/* An odd function's result, from that for |x|. */
SB_INLINE sb_attempt_32 sb_with_sign_32(sb_attempt_32 attempt, sb_vf32 x)
{
    attempt.value = (sb_vf32)((sb_vu32)attempt.value ^ ((sb_vu32)x & SB_SIGN_32_BIT));
    return attempt;
}

#endif
