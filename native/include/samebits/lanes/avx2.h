/* Four lanes: AVX2 with FMA. */
#ifndef SAMEBITS_LANES_AVX2_H
#define SAMEBITS_LANES_AVX2_H

#include <immintrin.h>

#define SB_LANES 4
#include "vector_masks.h"

SB_INLINE sb_vf64 sb_fma(sb_vf64 a, sb_vf64 b, sb_vf64 c) { return _mm256_fmadd_pd(a, b, c); }
SB_INLINE sb_vf64 sb_sqrt(sb_vf64 x) { return _mm256_sqrt_pd(x); }
SB_INLINE sb_vf64 sb_max(sb_vf64 a, sb_vf64 b) { return _mm256_max_pd(a, b); }
SB_INLINE sb_vf64 sb_min(sb_vf64 a, sb_vf64 b) { return _mm256_min_pd(a, b); }
SB_INLINE bool sb_any(sb_mask mask) { return _mm256_movemask_pd((__m256d)mask) != 0; }

SB_INLINE sb_vf64 sb_select(sb_mask mask, sb_vf64 yes, sb_vf64 no)
{
    return _mm256_blendv_pd(no, yes, (__m256d)mask);
}

SB_INLINE sb_vu64 sb_low_half_times(sb_vu64 u, sb_u32 factor)
{
    return (sb_vu64)_mm256_mul_epu32((__m256i)u, _mm256_set1_epi64x(factor));
}

/* Plain loads, because the gather instruction is slower on most CPUs. */
SB_INLINE sb_vf64 sb_lookup(const double *table, sb_vu64 row)
{
    row &= SB_TABLE_ROWS - 1;
    sb_vf64 values = {table[row[0]], table[row[1]], table[row[2]], table[row[3]]};
    return values;
}

SB_INLINE sb_pair sb_lookup_pair(const double *table, sb_vu64 row)
{
    row &= SB_TABLE_ROWS - 1;
    __m256d even = _mm256_loadu2_m128d(table + 2 * row[2], table + 2 * row[0]);
    __m256d odd = _mm256_loadu2_m128d(table + 2 * row[3], table + 2 * row[1]);
    sb_pair pair = {_mm256_unpacklo_pd(even, odd), _mm256_unpackhi_pd(even, odd)};
    return pair;
}

SB_INLINE sb_vf64 sb_load_f32(const void *source)
{
    return _mm256_cvtps_pd(_mm_loadu_ps((const float *)source));
}

SB_INLINE void sb_store_f32(void *target, sb_vf64 x)
{
    _mm_storeu_ps((float *)target, _mm256_cvtpd_ps(x));
}

SB_INLINE sb_vf64 sb_load_bf16(const void *source)
{
    __m128i halves = _mm_loadl_epi64((const __m128i *)source);
    return _mm256_cvtps_pd((__m128)_mm_unpacklo_epi16(_mm_setzero_si128(), halves));
}

SB_INLINE sb_vu64 sb_load_upper_halves(const void *source)
{
    return (sb_vu64)((sb_vu32)_mm256_cvtepu16_epi32(_mm_loadu_si128((const __m128i *)source))
                     << 16);
}

SB_INLINE void sb_store_upper_halves(void *target, sb_vu32 bits)
{
    __m256i words = (__m256i)(bits >> 16);
    _mm_storeu_si128((__m128i *)target, _mm_packus_epi32(_mm256_castsi256_si128(words),
                                                         _mm256_extracti128_si256(words, 1)));
}

SB_INLINE sb_vf32 sb_sqrt_singles(sb_vf32 x) { return _mm256_sqrt_ps(x); }

/* A horizontal add works within each half of the register, and leaves a, b, a, b. */
SB_INLINE sb_vu64 sb_put_in_order(__m256d sums)
{
    return (sb_vu64)_mm256_permute4x64_pd(sums, _MM_SHUFFLE(3, 1, 2, 0));
}

SB_INLINE sb_vu64 sb_neighbour_sums_f64(sb_vu64 a, sb_vu64 b)
{
    __m256d x = (__m256d)a, y = (__m256d)b;
    return sb_put_in_order(_mm256_unpacklo_pd(x, y) + _mm256_unpackhi_pd(x, y));
}

SB_INLINE sb_vu64 sb_neighbour_sums_f32(sb_vu64 a, sb_vu64 b)
{
    __m256 x = (__m256)a, y = (__m256)b;
    return sb_put_in_order((__m256d)(_mm256_shuffle_ps(x, y, _MM_SHUFFLE(2, 0, 2, 0)) +
                                     _mm256_shuffle_ps(x, y, _MM_SHUFFLE(3, 1, 3, 1))));
}

SB_INLINE sb_vu64 sb_fmas_f32(sb_vu64 a, sb_vu64 b, sb_vu64 c)
{
    return (sb_vu64)_mm256_fmadd_ps((__m256)a, (__m256)b, (__m256)c);
}

SB_INLINE sb_vf64 sb_prefix_sums(sb_vf64 x)
{
    x += _mm256_unpacklo_pd(_mm256_setzero_pd(), x);
    __m128d first_half = _mm256_castpd256_pd128(_mm256_unpackhi_pd(x, x));
    return x + _mm256_insertf128_pd(_mm256_setzero_pd(), first_half, 1);
}

/* Some CPUs have adders and multipliers apart. This keeps the second kind busy. */
#define SB_HAS_SPARE_ADDER
SB_INLINE sb_vf64 sb_add_aside(sb_vf64 a, sb_vf64 b) { return sb_fma(a, sb_splat(1), b); }

SB_INLINE sb_vu64 sb_splat_two(const void *source)
{
    return (sb_vu64)_mm256_broadcastsi128_si256(_mm_loadu_si128((const __m128i *)source));
}

SB_INLINE void sb_exchange(sb_vu64 *a, sb_vu64 *b, int bytes)
{
    enum { ODD = 0xaa, LOW_HALVES = 0x20, HIGH_HALVES = 0x31 };
    __m256i x = (__m256i)*a;
    __m256i y = (__m256i)*b;
    if (bytes == sizeof(float)) {
        *a = (sb_vu64)_mm256_blend_ps((__m256)x, _mm256_moveldup_ps((__m256)y), ODD);
        *b = (sb_vu64)_mm256_blend_ps(_mm256_movehdup_ps((__m256)x), (__m256)y, ODD);
    } else if (bytes == sizeof(double)) {
        *a = (sb_vu64)_mm256_unpacklo_epi64(x, y);
        *b = (sb_vu64)_mm256_unpackhi_epi64(x, y);
    } else {
        *a = (sb_vu64)_mm256_permute2x128_si256(x, y, LOW_HALVES);
        *b = (sb_vu64)_mm256_permute2x128_si256(x, y, HIGH_HALVES);
    }
}

#endif
