/* Lanes: SB_LANES doubles worked on at once. This folder holds all of the per-target code.

   sb_vf64   doubles, with + − × ÷ and unary minus; a double operand stands for all lanes
   sb_vu64   their bits, with the integer operators
   sb_mask   one truth value a lane, opaque

   sb_splat(x), sb_bits(v), sb_from_bits(u), sb_lane(v, i), sb_with_lane(v, i, x)
   sb_fma(a, b, c)            a·b + c, rounded once
   sb_shield(a)               a; a product passes through it on any way to + or −, lest they fuse
   sb_sqrt(a)                 rounded once
   sb_max(a, b), sb_min(a, b) b, if either is NaN
   sb_less, sb_equal          false on NaN: write a range test as sb_not(sb_less(…))
   sb_none_set(u, bits)       u & bits == 0
   sb_not, sb_and, sb_or, sb_select(mask, yes, no), sb_any, sb_mask_lane(mask, i)
   sb_lookup(table, u)        row u mod SB_TABLE_ROWS; sb_lookup_pair for rows of two
   sb_prefix_sums(a)         a₀, a₀+a₁, a₀+a₁+a₂, …, each added in no promised order
   sb_low_half_times(u, k)    (u mod 2^32)·k, for a k of 32 bits
   sb_load_f32, sb_store_f32, sb_load_u16, sb_store_u16
   sb_load_bf16               where there are several lanes; sb_load_f16 if SB_HAS_FLOAT16

   The tree works on an sb_vu64 packed with values of one format, twice as many for float32:
   sb_neighbour_sums_f64(a, b), …_f32   a₀+a₁, a₂+a₃, …, b₀+b₁, b₂+b₃, …
   sb_products_f32(a, b)

   So does the fixed matrix product: sb_splat_f32(x), sb_fmas_f32(a, b, c)
   sb_exchange(&a, &b, bytes)   a₀, b₀, a₂, b₂, … and a₁, b₁, a₃, b₃, …, in pieces of a constant
                                size: a power of two from 4 bytes to half a vector
   sb_splat_two(source)         two doubles, over and over; only where there are several lanes

   Several lanes also give singles.h its steps, on an sb_vf32 or on its bits, an sb_vu32:
   sb_load_upper_halves, sb_store_upper_halves, sb_sqrt_singles, sb_replace_nan_singles(x, bits)
   sb_load_f16_singles, sb_store_f16_singles   if SB_HAS_FLOAT16

   avx512_singles.h has the steps that only the singles path takes. */
#ifndef SAMEBITS_LANES_LANES_H
#define SAMEBITS_LANES_LANES_H

#include "../arith/format.h"

/* A column of this many doubles fits two AVX-512 registers, which one instruction can index. */
enum { SB_TABLE_BITS = 4, SB_TABLE_ROWS = 1 << SB_TABLE_BITS };

#if defined(SB_TARGET_AVX512)
#include "avx512.h"
#elif defined(SB_TARGET_AVX2)
#include "avx2.h"
#elif defined(SB_TARGET_NEON)
#include "neon.h"
#else
#include "scalar.h"
#endif

SB_INLINE sb_vu64 sb_splat_bits(sb_u64 bits) { return sb_bits(sb_splat(0)) + bits; }
SB_INLINE sb_mask sb_nan_lanes(sb_vf64 x) { return sb_not(sb_equal(x, x)); }

/* On a GPU, a NaN comes out with either sign. */
#ifndef SB_HAS_ABS
SB_INLINE sb_vf64 sb_abs(sb_vf64 x) { return sb_from_bits(sb_bits(x) & ~SB_SIGN_BIT); }
#endif

/* Of |a| and |b|. A quiet NaN in a is passed over. Any other NaN may be, too. */
#ifndef SB_HAS_SIZE_STEPS
SB_INLINE sb_vf64 sb_larger_size(sb_vf64 a, sb_vf64 b) { return sb_max(sb_abs(a), sb_abs(b)); }
SB_INLINE sb_vf64 sb_smaller_size(sb_vf64 a, sb_vf64 b) { return sb_min(sb_abs(a), sb_abs(b)); }
#endif

/* The same, where b is a size already, as a running extreme is. */
#ifdef SB_HAS_SIZE_STEPS
SB_INLINE sb_vf64 sb_raise_size(sb_vf64 a, sb_vf64 b) { return sb_larger_size(a, b); }
SB_INLINE sb_vf64 sb_lower_size(sb_vf64 a, sb_vf64 b) { return sb_smaller_size(a, b); }
#else
SB_INLINE sb_vf64 sb_raise_size(sb_vf64 a, sb_vf64 b) { return sb_max(sb_abs(a), b); }
SB_INLINE sb_vf64 sb_lower_size(sb_vf64 a, sb_vf64 b) { return sb_min(sb_abs(a), b); }
#endif

/* Negates the lanes in which `signs` has its top bit set. */
SB_INLINE sb_vf64 sb_flip_sign(sb_vf64 x, sb_vu64 signs)
{
    return sb_from_bits(sb_bits(x) ^ (signs & SB_SIGN_BIT));
}

SB_INLINE sb_vu64 sb_select_bits(sb_mask mask, sb_vu64 yes, sb_vu64 no)
{
    return sb_bits(sb_select(mask, sb_from_bits(yes), sb_from_bits(no)));
}

SB_INLINE sb_pair sb_select_pair(sb_mask mask, sb_pair yes, sb_pair no)
{
    sb_pair pair = {sb_select(mask, yes.hi, no.hi), sb_select(mask, yes.lo, no.lo)};
    return pair;
}

/* NaN becomes −limit. */
SB_INLINE sb_vf64 sb_clamp(sb_vf64 x, double limit)
{
    return sb_min(sb_max(x, sb_splat(-limit)), sb_splat(limit));
}

SB_INLINE sb_u64 sb_lane_bits(sb_vu64 bits, int lane)
{
    return sb_double_bits(sb_lane(sb_from_bits(bits), lane));
}

/* Across the lanes, none of which is NaN. */
SB_INLINE double sb_largest_lane(sb_vf64 x)
{
    double largest = sb_lane(x, 0);
    SB_UNROLL
    for (int i = 1; i < SB_LANES; i++)
        largest = sb_lane(x, i) > largest ? sb_lane(x, i) : largest;
    return largest;
}

/* Across the lanes, in no promised order. */
SB_INLINE double sb_lane_sum(sb_vf64 x)
{
    SB_UNROLL
    for (int left = SB_LANES; left > 1; left /= 2)
        x = sb_from_bits(sb_neighbour_sums_f64(sb_bits(x), sb_bits(x)));
    return sb_lane(x, 0);
}

/* On a CPU, no load or store needs alignment. */
SB_INLINE sb_vu64 sb_load_bits(const void *source)
{
    sb_vu64 bits;
    SB_COPY(&bits, SB_ITEM_AT(source, sizeof bits), sizeof bits);
    return bits;
}

SB_INLINE void sb_store_bits(void *target, sb_vu64 bits)
{
    SB_COPY(SB_ITEM_AT(target, sizeof bits), &bits, sizeof bits);
}

/* x, which has just been loaded and has several uses. */
#ifndef SB_HAS_COSTLY_LOADS
SB_INLINE sb_vf64 sb_loaded_once(sb_vf64 x) { return x; }
#endif

/* a + b, for a loop that is short of adders. Its result may come later. */
#ifndef SB_HAS_SPARE_ADDER
SB_INLINE sb_vf64 sb_add_aside(sb_vf64 a, sb_vf64 b) { return a + b; }
#endif

#endif
