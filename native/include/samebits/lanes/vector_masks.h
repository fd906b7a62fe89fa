/* Masks for a SIMD target that has no mask registers: all ones or all zeros in each lane. */
#ifndef SAMEBITS_LANES_VECTOR_MASKS_H
#define SAMEBITS_LANES_VECTOR_MASKS_H

#include "vector.h"

typedef sb_vu64 sb_mask;

SB_INLINE sb_mask sb_less(sb_vf64 a, sb_vf64 b) { return (sb_mask)(a < b); }
SB_INLINE sb_mask sb_equal(sb_vf64 a, sb_vf64 b) { return (sb_mask)(a == b); }
SB_INLINE sb_mask sb_none_set(sb_vu64 a, sb_u64 bits) { return (sb_mask)((a & bits) == 0); }
SB_INLINE sb_mask sb_not(sb_mask a) { return ~a; }
SB_INLINE sb_mask sb_and(sb_mask a, sb_mask b) { return a & b; }
SB_INLINE sb_mask sb_or(sb_mask a, sb_mask b) { return a | b; }
SB_INLINE bool sb_mask_lane(sb_mask mask, int lane) { return mask[lane] != 0; }

SB_INLINE sb_vu32 sb_replace_nan_singles(sb_vf32 x, sb_u32 bits)
{
    sb_vu32 is_nan = (sb_vu32)(x != x); /* NOLINT(misc-redundant-expression) */
    return ((sb_vu32)x & ~is_nan) | (is_nan & bits);
}

#endif
