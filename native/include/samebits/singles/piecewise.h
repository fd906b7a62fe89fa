/* The functions in singles that are a polynomial on each of 32 cells. */
#ifndef SAMEBITS_SINGLES_PIECEWISE_H
#define SAMEBITS_SINGLES_PIECEWISE_H

#include "steps.h"

/* A table's columns. The polynomial is in powers of t = x − centre, which is exact. */
enum {
    SB_CENTRE_32,
    SB_ERROR_32, /* relative */
    SB_C0_HI_32,
    SB_C0_LO_32,
    SB_C1_HI_32,
    SB_C1_LO_32 /* and then c₂, c₃, … */
};

typedef struct {
    const float *table;
    int degree;
    sb_vu32 row;
} sb_cell_32;

SB_INLINE sb_vf32 sb_entry_32(sb_cell_32 cell, int column)
{
    return sb_lookup_column_32(cell.table, column, cell.row);
}

typedef struct {
    sb_pair_32 y;
    sb_vf32 slope; /* it errs by about c₃·t² */
    sb_vf32 error; /* relative */
} sb_piece_32;

SB_INLINE sb_piece_32 sb_piece_32_at(sb_cell_32 cell, sb_vf32 x)
{
    sb_vf32 t = x - sb_entry_32(cell, SB_CENTRE_32);

    /* c₀ + c₁·t + bend·t, where bend = c₂·t + c₃·t² + …, with the low part of c₁ */
    const int last = SB_C1_LO_32 + cell.degree - 1;
    sb_vf32 bend = sb_entry_32(cell, last);
    SB_UNROLL
    for (int column = last - 1; column >= SB_C1_LO_32; column--)
        bend = sb_fma_32(bend, t, sb_entry_32(cell, column));
    sb_vf32 c1 = sb_entry_32(cell, SB_C1_HI_32);
    sb_pair_32 y = sb_fma_pair_32(c1, t, sb_entry_32(cell, SB_C0_HI_32));
    y.lo = sb_fma_32(bend, t, y.lo + sb_entry_32(cell, SB_C0_LO_32));
    return (sb_piece_32){y, sb_fma_32(bend, sb_splat_32(2), c1), sb_entry_32(cell, SB_ERROR_32)};
}

SB_INLINE sb_attempt_32 sb_test_piece_32(sb_mask_32 lanes, sb_piece_32 piece)
{
    return sb_test_by_32(lanes, piece.y, piece.y.hi, piece.error);
}

/* An odd function at x, from its value at |x|. */
SB_INLINE sb_attempt_32 sb_test_odd_piece_32(sb_piece_32 piece, sb_vf32 x)
{
    sb_mask_32 lanes = sb_less_32(sb_splat_32(SB_TINY_32), sb_abs_32(x));
    return sb_with_sign_32(sb_test_piece_32(lanes, piece), x);
}

/* An odd function that rounds to ±1 from `limit` on. Its cells widen as sb_geometric_cell's do. */
SB_INLINE sb_attempt_32 sb_saturating_32(sb_vf32 x, const float *table, float scale, float limit)
{
    const int dropped = SB_FRACTION_32_BITS - SB_BINADE_32_CELL_BITS;
    sb_vf32 size = sb_min_32(sb_splat_32(limit), sb_abs_32(x));
    sb_vf32 key = sb_fma_32(size, sb_splat_32(scale), sb_splat_32(SB_FIRST_32_KEY));
    sb_cell_32 cell = {table, SB_SATURATING_32_DEGREE, (sb_vu32)key >> dropped};
    sb_attempt_32 attempt = sb_test_odd_piece_32(sb_piece_32_at(cell, size), x);
    attempt.error =
        sb_select_32(sb_less_32(size, sb_abs_32(x)), sb_splat_32((float)SB_NAN), attempt.error);
    return attempt;
}

SB_INLINE sb_attempt_32 sb_tanh_32(sb_vf32 x)
{
    return sb_saturating_32(x, sb_tanh_32_cells(), SB_TANH_32_SCALE, SB_TANH_32_LIMIT);
}

SB_INLINE sb_attempt_32 sb_erf_32(sb_vf32 x)
{
    return sb_saturating_32(x, sb_erf_32_cells(), SB_ERF_32_SCALE, SB_ERF_32_LIMIT);
}

#endif
