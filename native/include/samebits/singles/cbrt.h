/* The cube root in singles. */
#ifndef SAMEBITS_SINGLES_CBRT_H
#define SAMEBITS_SINGLES_CBRT_H

#include "steps.h"

SB_INLINE sb_attempt_32 sb_cbrt_32(sb_vf32 x)
{
    /* x = m·8^q, for |m| in [1/2, 4) */
    sb_vf32 q = sb_nearest_multiple_32(sb_exponent_32(x), 1.0f / 3, SB_INTEGER_32_OFFSET).value;
    sb_vf32 m = sb_scale_32(x, -3.0f * q);

    /* g ≈ |m|^(−2/3), by a polynomial in |m| */
    sb_vu32 row = (sb_vu32)m >> (SB_FRACTION_32_BITS - SB_BINADE_32_CELL_BITS);
    sb_vf32 g = sb_lookup_column_32(sb_cbrt_32_cells(), SB_CBRT_32_TERMS - 1, row);
    SB_UNROLL
    for (int column = SB_CBRT_32_TERMS - 2; column >= 0; column--)
        g = sb_fma_32(g, sb_abs_32(m), sb_lookup_column_32(sb_cbrt_32_cells(), column, row));

    /* One step of Newton's method: y + (m − y³)/(3·y²) */
    sb_vf32 y = m * g;
    sb_pair_32 square = sb_two_product_32(y, y);
    sb_vf32 remainder = sb_fma_32(-y, square.lo, sb_fma_32(-y, square.hi, m));
    sb_pair_32 root = {y, remainder * (g * (1.0f / 3))};
    sb_attempt_32 attempt = sb_test_32(SB_ALL_LANES_32, root, y, SB_CBRT_32_ERROR);
    attempt.value = sb_scale_32(attempt.value, q);
    return attempt;
}

#endif
