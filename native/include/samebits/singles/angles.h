/* The inverse trigonometric functions in singles. Each table has two halves of 16 even cells: the
   first for the argument itself, and the second for the one that a large argument is reduced to. */
#ifndef SAMEBITS_SINGLES_ANGLES_H
#define SAMEBITS_SINGLES_ANGLES_H

#include "piecewise.h"

/* For z from 0 to `end`, with |z.lo| < 2^-22·z.hi. */
SB_INLINE sb_piece_32 sb_in_halves_32(const float *table, int degree, float end,
                                      sb_mask_32 is_reduced, sb_pair_32 z)
{
    const float half = 0.5f * (float)SB_TABLE_32_ROWS;
    sb_vf32 first = sb_splat_32(SB_INTEGER_32_OFFSET);
    sb_vf32 row = sb_fma_32(z.hi, sb_splat_32((half - 1) / end),
                            sb_select_32(is_reduced, first + half, first));
    sb_cell_32 cell = {table, degree, (sb_vu32)row};
    sb_piece_32 piece = sb_piece_32_at(cell, z.hi);
    piece.y.lo = sb_fma_32(piece.slope, z.lo, piece.y.lo);
    return piece;
}

/* π − angle, in the lanes where x is negative. */
SB_INLINE sb_pair_32 sb_supplement_32(sb_pair_32 angle, sb_vf32 x)
{
    sb_mask_32 is_negative = sb_less_32(x, sb_splat_32(0));
    sb_pair_32 rest = sb_fast_two_sum_32(sb_splat_32(SB_PI_32_HI), -angle.hi);
    return (sb_pair_32){sb_select_32(is_negative, rest.hi, angle.hi),
                        sb_select_32(is_negative, (rest.lo + SB_PI_32_LO) - angle.lo, angle.lo)};
}

/* asin or acos of a size. Above 1/2 they follow from asin √((1 − size)/2). */
SB_INLINE sb_piece_32 sb_arcsine_32(const float *table, sb_vf32 size)
{
    sb_vf32 half = sb_splat_32(0.5f);
    sb_mask_32 is_reduced = sb_less_32(half, size);
    sb_vf32 square = sb_fma_32(-size, half, half), root = sb_sqrt_singles(square);
    sb_vf32 rest = sb_fma_32(-root, root, square) * sb_rough_reciprocal_32(root + root);
    sb_pair_32 z = {sb_select_32(is_reduced, root, size),
                    sb_select_32(is_reduced, rest, sb_splat_32(0))};
    return sb_in_halves_32(table, SB_ASIN_32_DEGREE, 0.5f, is_reduced, z);
}

SB_INLINE sb_attempt_32 sb_asin_32(sb_vf32 x)
{
    return sb_test_odd_piece_32(sb_arcsine_32(sb_asin_32_cells(), sb_abs_32(x)), x);
}

SB_INLINE sb_attempt_32 sb_acos_32(sb_vf32 x)
{
    sb_piece_32 angle = sb_arcsine_32(sb_acos_32_cells(), sb_abs_32(x));
    angle.y = sb_supplement_32(angle.y, x);
    return sb_test_piece_32(SB_ALL_LANES_32, angle);
}

/* The angle of a point in the first quadrant. If either is NaN, so is that. */
SB_INLINE sb_piece_32 sb_arctangent_32(sb_vf32 y, sb_vf32 x)
{
    sb_vf32 small = sb_min_32(x, y), large = sb_max_32(y, x);
    sb_vf32 inverse = 1.0f / large, ratio = small * inverse;
    sb_pair_32 z = {ratio, sb_fma_32(-ratio, large, small) * inverse};
    return sb_in_halves_32(sb_atan_32_cells(), SB_ATAN_32_DEGREE, 1, sb_less_32(x, y), z);
}

SB_INLINE sb_attempt_32 sb_atan_32(sb_vf32 x)
{
    return sb_test_odd_piece_32(sb_arctangent_32(sb_abs_32(x), sb_splat_32(1)), x);
}

/* Two sizes between this and its reciprocal have a ratio above SB_TINY_32. */
#define SB_ATAN2_32_LEAST 0x1p-40f

SB_INLINE sb_attempt_32 sb_atan2_32(sb_vf32 y, sb_vf32 x)
{
    sb_vf32 height = sb_abs_32(y), width = sb_abs_32(x), least = sb_splat_32(SB_ATAN2_32_LEAST);
    sb_piece_32 angle = sb_arctangent_32(height, width);
    angle.y = sb_supplement_32(angle.y, x);
    angle.error = sb_fma_32(angle.error, sb_splat_32(SB_ATAN2_32_CELL_ERRORS),
                            sb_splat_32(SB_ATAN2_32_ERROR));
    sb_mask_32 lanes = sb_less_32(least, sb_min_32(width, height));
    lanes = sb_less_32_in(lanes, sb_max_32(height, width), 1.0f / least);
    return sb_with_sign_32(sb_test_piece_32(lanes, angle), y);
}

#endif
