/* Two lanes: Advanced SIMD on little-endian AArch64. */
#ifndef SAMEBITS_LANES_NEON_H
#define SAMEBITS_LANES_NEON_H

#include <arm_neon.h>

#define SB_LANES 2
#include "vector_masks.h"

SB_INLINE sb_vf64 sb_fma(sb_vf64 a, sb_vf64 b, sb_vf64 c) { return vfmaq_f64(c, a, b); }
SB_INLINE sb_vf64 sb_sqrt(sb_vf64 x) { return vsqrtq_f64(x); }
SB_INLINE bool sb_any(sb_mask mask) { return vmaxvq_u32((uint32x4_t)mask) != 0; }

SB_INLINE sb_vf64 sb_select(sb_mask mask, sb_vf64 yes, sb_vf64 no)
{
    return vbslq_f64((uint64x2_t)mask, yes, no);
}

/* Arm's own maximum and minimum treat NaN in other ways. */
SB_INLINE sb_vf64 sb_max(sb_vf64 a, sb_vf64 b) { return sb_select(sb_less(b, a), a, b); }
SB_INLINE sb_vf64 sb_min(sb_vf64 a, sb_vf64 b) { return sb_select(sb_less(a, b), a, b); }

SB_INLINE sb_vu64 sb_low_half_times(sb_vu64 u, sb_u32 factor)
{
    return (sb_vu64)vmull_n_u32(vmovn_u64((uint64x2_t)u), factor);
}

SB_INLINE sb_vf64 sb_lookup(const double *table, sb_vu64 row)
{
    row &= SB_TABLE_ROWS - 1;
    sb_vf64 values = {table[row[0]], table[row[1]]};
    return values;
}

SB_INLINE sb_pair sb_lookup_pair(const double *table, sb_vu64 row)
{
    row &= SB_TABLE_ROWS - 1;
    float64x2_t first = vld1q_f64(table + 2 * row[0]);
    float64x2_t second = vld1q_f64(table + 2 * row[1]);
    sb_pair pair = {vzip1q_f64(first, second), vzip2q_f64(first, second)};
    return pair;
}

SB_INLINE sb_vf64 sb_load_f32(const void *source)
{
    float32x2_t values;
    SB_COPY(&values, source, sizeof values);
    return vcvt_f64_f32(values);
}

SB_INLINE void sb_store_f32(void *target, sb_vf64 x)
{
    float32x2_t values = vcvt_f32_f64(x);
    SB_COPY(target, &values, sizeof values);
}

SB_INLINE sb_vf64 sb_load_bf16(const void *source)
{
    sb_u32 two;
    SB_COPY(&two, source, sizeof two);
    uint32x4_t words = vshll_n_u16(vreinterpret_u16_u32(vdup_n_u32(two)), 16);
    return vcvt_f64_f32(vget_low_f32((float32x4_t)words));
}

SB_INLINE sb_vu64 sb_load_upper_halves(const void *source)
{
    uint16x4_t halves;
    SB_COPY(&halves, source, sizeof halves);
    return (sb_vu64)vshll_n_u16(halves, 16);
}

SB_INLINE void sb_store_upper_halves(void *target, sb_vu32 bits)
{
    uint16x4_t halves = vshrn_n_u32((uint32x4_t)bits, 16);
    SB_COPY(target, &halves, sizeof halves);
}

SB_INLINE sb_vf32 sb_sqrt_singles(sb_vf32 x) { return vsqrtq_f32(x); }

SB_INLINE sb_vu64 sb_neighbour_sums_f64(sb_vu64 a, sb_vu64 b)
{
    return (sb_vu64)vpaddq_f64((float64x2_t)a, (float64x2_t)b);
}

SB_INLINE sb_vu64 sb_neighbour_sums_f32(sb_vu64 a, sb_vu64 b)
{
    return (sb_vu64)vpaddq_f32((float32x4_t)a, (float32x4_t)b);
}

SB_INLINE sb_vu64 sb_fmas_f32(sb_vu64 a, sb_vu64 b, sb_vu64 c)
{
    return (sb_vu64)vfmaq_f32((float32x4_t)c, (float32x4_t)a, (float32x4_t)b);
}

SB_INLINE sb_vf64 sb_prefix_sums(sb_vf64 x) { return x + vextq_f64(vdupq_n_f64(0), x, 1); }

SB_INLINE sb_vu64 sb_splat_two(const void *source)
{
    return (sb_vu64)vld1q_u8((const unsigned char *)source);
}

SB_INLINE void sb_exchange(sb_vu64 *a, sb_vu64 *b, int bytes)
{
    uint64x2_t x = (uint64x2_t)*a;
    uint64x2_t y = (uint64x2_t)*b;
    if (bytes == sizeof(float)) {
        *a = (sb_vu64)vtrn1q_u32((uint32x4_t)x, (uint32x4_t)y);
        *b = (sb_vu64)vtrn2q_u32((uint32x4_t)x, (uint32x4_t)y);
    } else {
        *a = (sb_vu64)vtrn1q_u64(x, y);
        *b = (sb_vu64)vtrn2q_u64(x, y);
    }
}

#endif
