/* What singles/ asks of its lanes. Only AVX-512 has these as single instructions.

   Each name is that of the step on doubles, if there is one, and ends in _32. No step is an
   estimate, so every CPU gives the same bits. */
#ifndef SAMEBITS_LANES_AVX512_SINGLES_H
#define SAMEBITS_LANES_AVX512_SINGLES_H

#include "singles.h"

typedef __mmask16 sb_mask_32; /* a bit for each lane, which & and ~ work on */

/* Two registers hold a column of this many floats. */
enum { SB_TABLE_32_BITS = 5, SB_TABLE_32_ROWS = 1 << SB_TABLE_32_BITS };

SB_INLINE sb_vf32 sb_splat_32(float x) { return _mm512_set1_ps(x); }
SB_INLINE sb_vf32 sb_fma_32(sb_vf32 a, sb_vf32 b, sb_vf32 c) { return _mm512_fmadd_ps(a, b, c); }
SB_INLINE sb_vf32 sb_abs_32(sb_vf32 x) { return _mm512_abs_ps(x); }
SB_INLINE sb_vf32 sb_max_32(sb_vf32 a, sb_vf32 b) { return _mm512_max_ps(a, b); }
SB_INLINE sb_vf32 sb_min_32(sb_vf32 a, sb_vf32 b) { return _mm512_min_ps(a, b); }
SB_INLINE sb_vf32 sb_smaller_size_32(sb_vf32 a, sb_vf32 b) { return _mm512_range_ps(a, b, 0xa); }

SB_INLINE sb_mask_32 sb_less_32(sb_vf32 a, sb_vf32 b)
{
    return _mm512_cmp_ps_mask(a, b, _CMP_LT_OQ);
}

SB_INLINE sb_mask_32 sb_less_32_in(sb_mask_32 lanes, sb_vf32 a, sb_vf32 b)
{
    return _mm512_mask_cmp_ps_mask(lanes, a, b, _CMP_LT_OQ);
}

SB_INLINE sb_mask_32 sb_equal_32_in(sb_mask_32 lanes, sb_vf32 a, sb_vf32 b)
{
    return _mm512_mask_cmp_ps_mask(lanes, a, b, _CMP_EQ_OQ);
}

SB_INLINE sb_vf32 sb_select_32(sb_mask_32 mask, sb_vf32 yes, sb_vf32 no)
{
    return _mm512_mask_blend_ps(mask, no, yes);
}

/* Row `row` mod SB_TABLE_32_ROWS. */
SB_INLINE sb_vf32 sb_lookup_32(const float *column, sb_vu32 row)
{
    return _mm512_permutex2var_ps(_mm512_loadu_ps(column), (__m512i)row,
                                  _mm512_loadu_ps(column + SB_SINGLES));
}

/* x·2^⌊n⌋ */
SB_INLINE sb_vf32 sb_scale_32(sb_vf32 x, sb_vf32 n) { return _mm512_scalef_ps(x, n); }

/* ⌊log₂|x|⌋, which is infinite for zero and infinity. */
SB_INLINE sb_vf32 sb_exponent_32(sb_vf32 x) { return _mm512_getexp_ps(x); }

/* x, scaled into [1, 2). It is NaN for a negative x. */
SB_INLINE sb_vf32 sb_significand_32(sb_vf32 x)
{
    return _mm512_getmant_ps(x, _MM_MANT_NORM_1_2, _MM_MANT_SIGN_nan);
}

/* Those lanes come first, in their order. */
SB_INLINE sb_vf32 sb_pack_32(sb_mask_32 lanes, sb_vf32 x)
{
    return _mm512_maskz_compress_ps(lanes, x);
}

/* The reverse. */
SB_INLINE sb_vf32 sb_unpack_32(sb_mask_32 lanes, sb_vf32 x)
{
    return _mm512_maskz_expand_ps(lanes, x);
}

SB_INLINE void sb_store_32_in(sb_mask_32 lanes, float *target, sb_vf32 x)
{
    _mm512_mask_storeu_ps(target, lanes, x);
}

#endif
