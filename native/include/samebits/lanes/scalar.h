/* One lane: any CPU, and a thread of a GPU. */
#ifndef SAMEBITS_LANES_SCALAR_H
#define SAMEBITS_LANES_SCALAR_H

#define SB_LANES 1

#ifdef SB_CUDA
#include "cuda.h"
#else
#include "host.h"
#endif

typedef sb_u64 sb_vu64;
typedef bool sb_mask;

typedef struct {
    sb_vf64 hi, lo;
} sb_pair;

SB_INLINE sb_vf64 sb_splat(double x) { return x; }
SB_INLINE sb_vu64 sb_bits(sb_vf64 x) { return sb_double_bits((double)x); }
SB_INLINE sb_vf64 sb_from_bits(sb_vu64 bits) { return sb_double_from_bits(bits); }

SB_INLINE double sb_lane(sb_vf64 x, int lane)
{
    (void)lane;
    return (double)x;
}

SB_INLINE sb_vf64 sb_with_lane(sb_vf64 x, int lane, double value)
{
    return lane ? x : sb_splat(value);
}

SB_INLINE sb_mask sb_less(sb_vf64 a, sb_vf64 b) { return (double)a < (double)b; }
SB_INLINE sb_mask sb_equal(sb_vf64 a, sb_vf64 b) { return (double)a == (double)b; }
SB_INLINE sb_mask sb_none_set(sb_vu64 a, sb_u64 bits) { return (a & bits) == 0; }
SB_INLINE sb_mask sb_not(sb_mask a) { return !a; }
SB_INLINE sb_mask sb_and(sb_mask a, sb_mask b) { return a && b; }
SB_INLINE sb_mask sb_or(sb_mask a, sb_mask b) { return a || b; }
SB_INLINE bool sb_any(sb_mask mask) { return mask; }
SB_INLINE bool sb_mask_lane(sb_mask mask, int lane) { return mask && lane == 0; }
SB_INLINE sb_vf64 sb_select(sb_mask mask, sb_vf64 yes, sb_vf64 no) { return mask ? yes : no; }
SB_INLINE sb_vf64 sb_max(sb_vf64 a, sb_vf64 b) { return sb_select(sb_less(b, a), a, b); }
SB_INLINE sb_vf64 sb_min(sb_vf64 a, sb_vf64 b) { return sb_select(sb_less(a, b), a, b); }

SB_INLINE sb_vu64 sb_low_half_times(sb_vu64 u, sb_u32 factor) { return (sb_u64)(sb_u32)u * factor; }

SB_INLINE sb_vf64 sb_lookup(const double *table, sb_vu64 row) { return table[row % SB_TABLE_ROWS]; }

SB_INLINE sb_pair sb_lookup_pair(const double *table, sb_vu64 row)
{
    const double *entry = table + 2 * (row % SB_TABLE_ROWS);
    sb_pair pair = {entry[0], entry[1]};
    return pair;
}

SB_INLINE sb_vf64 sb_load_f32(const void *source)
{
    float value;
    SB_COPY(&value, SB_ITEM_AT(source, sizeof value), sizeof value);
    return sb_widen_f32(value);
}

SB_INLINE void sb_store_f32(void *target, sb_vf64 x)
{
    float value = sb_narrow_f32((double)x);
    SB_COPY(SB_ITEM_AT(target, sizeof value), &value, sizeof value);
}

SB_INLINE sb_vu64 sb_load_u16(const void *source)
{
    sb_u16 half;
    SB_COPY(&half, SB_ITEM_AT(source, sizeof half), sizeof half);
    return half;
}

SB_INLINE void sb_store_u16(void *target, sb_vu64 bits)
{
    sb_u16 half = (sb_u16)bits;
    SB_COPY(SB_ITEM_AT(target, sizeof half), &half, sizeof half);
}

/* Two float32 values, packed as they would lie in memory. */
typedef struct {
    float first, second;
} sb_vf32;

SB_INLINE sb_vf32 sb_unpack_f32(sb_vu64 bits)
{
    sb_vf32 values;
    SB_COPY(&values, &bits, sizeof values);
    return values;
}

SB_INLINE sb_vu64 sb_pack_f32(float first, float second)
{
    sb_vf32 values = {first, second};
    sb_vu64 bits;
    SB_COPY(&bits, &values, sizeof bits);
    return bits;
}

SB_INLINE sb_vu64 sb_neighbour_sums_f64(sb_vu64 a, sb_vu64 b)
{
    return sb_bits(sb_from_bits(a) + sb_from_bits(b));
}

SB_INLINE sb_vu64 sb_neighbour_sums_f32(sb_vu64 a, sb_vu64 b)
{
    sb_vf32 x = sb_unpack_f32(a);
    sb_vf32 y = sb_unpack_f32(b);
    return sb_pack_f32(sb_plus_f32(x.first, x.second), sb_plus_f32(y.first, y.second));
}

SB_INLINE sb_vu64 sb_products_f32(sb_vu64 a, sb_vu64 b)
{
    sb_vf32 x = sb_unpack_f32(a);
    sb_vf32 y = sb_unpack_f32(b);
    return sb_pack_f32(sb_times_f32(x.first, y.first), sb_times_f32(x.second, y.second));
}

SB_INLINE sb_vu64 sb_splat_f32(float x) { return sb_pack_f32(x, x); }

SB_INLINE sb_vu64 sb_fmas_f32(sb_vu64 a, sb_vu64 b, sb_vu64 c)
{
    sb_vf32 x = sb_unpack_f32(a);
    sb_vf32 y = sb_unpack_f32(b);
    sb_vf32 z = sb_unpack_f32(c);
    return sb_pack_f32(sb_fused_f32(x.first, y.first, z.first),
                       sb_fused_f32(x.second, y.second, z.second));
}

SB_INLINE sb_vf64 sb_prefix_sums(sb_vf64 x) { return x; }

SB_INLINE void sb_exchange(sb_vu64 *a, sb_vu64 *b, int bytes)
{
    (void)bytes;
    sb_vf32 x = sb_unpack_f32(*a);
    sb_vf32 y = sb_unpack_f32(*b);
    *a = sb_pack_f32(x.first, y.first);
    *b = sb_pack_f32(x.second, y.second);
}

#endif
