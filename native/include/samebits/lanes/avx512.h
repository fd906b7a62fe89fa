/* Eight lanes: AVX-512 F, DQ, BW and VL. */
#ifndef SAMEBITS_LANES_AVX512_H
#define SAMEBITS_LANES_AVX512_H

#include <immintrin.h>

#define SB_LANES 8
#include "vector.h"

typedef __mmask8 sb_mask;

SB_INLINE sb_vf64 sb_fma(sb_vf64 a, sb_vf64 b, sb_vf64 c) { return _mm512_fmadd_pd(a, b, c); }
SB_INLINE sb_vf64 sb_sqrt(sb_vf64 x) { return _mm512_sqrt_pd(x); }
SB_INLINE sb_vf64 sb_max(sb_vf64 a, sb_vf64 b) { return _mm512_max_pd(a, b); }
SB_INLINE sb_vf64 sb_min(sb_vf64 a, sb_vf64 b) { return _mm512_min_pd(a, b); }

/* The last argument asks for the larger or the smaller magnitude, with the sign cleared. */
#define SB_HAS_SIZE_STEPS
SB_INLINE sb_vf64 sb_larger_size(sb_vf64 a, sb_vf64 b) { return _mm512_range_pd(a, b, 0xb); }
SB_INLINE sb_vf64 sb_smaller_size(sb_vf64 a, sb_vf64 b) { return _mm512_range_pd(a, b, 0xa); }

SB_INLINE sb_mask sb_less(sb_vf64 a, sb_vf64 b) { return _mm512_cmp_pd_mask(a, b, _CMP_LT_OQ); }
SB_INLINE sb_mask sb_equal(sb_vf64 a, sb_vf64 b) { return _mm512_cmp_pd_mask(a, b, _CMP_EQ_OQ); }
SB_INLINE sb_mask sb_not(sb_mask a) { return (sb_mask)~a; }
SB_INLINE sb_mask sb_and(sb_mask a, sb_mask b) { return a & b; }
SB_INLINE sb_mask sb_or(sb_mask a, sb_mask b) { return a | b; }
SB_INLINE bool sb_any(sb_mask mask) { return mask != 0; }
SB_INLINE bool sb_mask_lane(sb_mask mask, int lane) { return (mask >> lane) & 1; }

SB_INLINE sb_mask sb_none_set(sb_vu64 a, sb_u64 bits)
{
    return _mm512_testn_epi64_mask((__m512i)a, _mm512_set1_epi64((sb_i64)bits));
}

SB_INLINE sb_vf64 sb_select(sb_mask mask, sb_vf64 yes, sb_vf64 no)
{
    return _mm512_mask_blend_pd(mask, no, yes);
}

SB_INLINE sb_vu64 sb_low_half_times(sb_vu64 u, sb_u32 factor)
{
    return (sb_vu64)_mm512_mul_epu32((__m512i)u, _mm512_set1_epi64(factor));
}

SB_INLINE sb_vf64 sb_lookup(const double *table, sb_vu64 row)
{
    return _mm512_permutex2var_pd(_mm512_loadu_pd(table), (__m512i)row,
                                  _mm512_loadu_pd(table + SB_LANES));
}

/* Tables are constants, so the compiler picks the column out ahead of time. */
SB_INLINE sb_vf64 sb_lookup_column(const double *c, sb_vu64 row)
{
    sb_vf64 first = {c[0], c[2], c[4], c[6], c[8], c[10], c[12], c[14]};
    sb_vf64 second = {c[16], c[18], c[20], c[22], c[24], c[26], c[28], c[30]};
    return _mm512_permutex2var_pd(first, (__m512i)row, second);
}

SB_INLINE sb_pair sb_lookup_pair(const double *table, sb_vu64 row)
{
    sb_pair pair = {sb_lookup_column(table, row), sb_lookup_column(table + 1, row)};
    return pair;
}

SB_INLINE sb_vf64 sb_load_f32(const void *source)
{
    return _mm512_cvtps_pd(_mm256_loadu_ps((const float *)source));
}

SB_INLINE void sb_store_f32(void *target, sb_vf64 x)
{
    _mm256_storeu_ps((float *)target, _mm512_cvtpd_ps(x));
}

SB_INLINE sb_vf64 sb_load_bf16(const void *source)
{
    __m256i words = _mm256_cvtepu16_epi32(_mm_loadu_si128((const __m128i *)source));
    return _mm512_cvtps_pd((__m256)_mm256_slli_epi32(words, 16));
}

SB_INLINE sb_vu64 sb_load_upper_halves(const void *source)
{
    return (sb_vu64)((sb_vu32)_mm512_cvtepu16_epi32(_mm256_loadu_si256((const __m256i *)source))
                     << 16);
}

SB_INLINE void sb_store_upper_halves(void *target, sb_vu32 bits)
{
    _mm256_storeu_si256((__m256i *)target, _mm512_cvtepi32_epi16((__m512i)(bits >> 16)));
}

/* The masked forms need no F16C. */
#define SB_HAS_FLOAT16
SB_INLINE sb_vf64 sb_load_f16(const void *source)
{
    return _mm512_cvtps_pd(_mm256_maskz_cvtph_ps(0xff, _mm_loadu_si128((const __m128i *)source)));
}

SB_INLINE sb_vu64 sb_load_f16_singles(const void *source)
{
    return (sb_vu64)_mm512_cvtph_ps(_mm256_loadu_si256((const __m256i *)source));
}

SB_INLINE void sb_store_f16_singles(void *target, sb_vu32 bits)
{
    _mm256_storeu_si256((__m256i *)target,
                        _mm512_maskz_cvtps_ph(0xffff, (__m512)bits, _MM_FROUND_TO_NEAREST_INT));
}

SB_INLINE sb_vf32 sb_sqrt_singles(sb_vf32 x) { return _mm512_sqrt_ps(x); }

SB_INLINE sb_vu32 sb_replace_nan_singles(sb_vf32 x, sb_u32 bits)
{
    return (sb_vu32)_mm512_mask_mov_epi32((__m512i)x, _mm512_cmp_ps_mask(x, x, _CMP_UNORD_Q),
                                          _mm512_set1_epi32((int)bits));
}

SB_INLINE sb_vu64 sb_neighbour_sums_f64(sb_vu64 a, sb_vu64 b)
{
    __m512i even = _mm512_setr_epi64(0, 2, 4, 6, 8, 10, 12, 14);
    __m512i odd = _mm512_setr_epi64(1, 3, 5, 7, 9, 11, 13, 15);
    return (sb_vu64)(_mm512_permutex2var_pd((__m512d)a, even, (__m512d)b) +
                     _mm512_permutex2var_pd((__m512d)a, odd, (__m512d)b));
}

SB_INLINE sb_vu64 sb_neighbour_sums_f32(sb_vu64 a, sb_vu64 b)
{
    __m512i even = _mm512_setr_epi32(0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30);
    __m512i odd = _mm512_setr_epi32(1, 3, 5, 7, 9, 11, 13, 15, 17, 19, 21, 23, 25, 27, 29, 31);
    return (sb_vu64)(_mm512_permutex2var_ps((__m512)a, even, (__m512)b) +
                     _mm512_permutex2var_ps((__m512)a, odd, (__m512)b));
}

SB_INLINE sb_vu64 sb_fmas_f32(sb_vu64 a, sb_vu64 b, sb_vu64 c)
{
    return (sb_vu64)_mm512_fmadd_ps((__m512)a, (__m512)b, (__m512)c);
}

SB_INLINE sb_vf64 sb_prefix_sums(sb_vf64 x)
{
    __m512i zeros = _mm512_setzero_si512();
    x += (sb_vf64)_mm512_alignr_epi64((__m512i)x, zeros, SB_LANES - 1);
    x += (sb_vf64)_mm512_alignr_epi64((__m512i)x, zeros, SB_LANES - 2);
    return x + (sb_vf64)_mm512_alignr_epi64((__m512i)x, zeros, SB_LANES - 4);
}

/* Left alone, GCC loads a vector again for each use, and most such loads span two cache lines. */
#define SB_HAS_COSTLY_LOADS
SB_INLINE sb_vf64 sb_loaded_once(sb_vf64 x)
{
    __asm__("" : "+v"(x));
    return x;
}

/* Some CPUs have adders and multipliers apart. This keeps the second kind busy. */
#define SB_HAS_SPARE_ADDER
SB_INLINE sb_vf64 sb_add_aside(sb_vf64 a, sb_vf64 b) { return sb_fma(a, sb_splat(1), b); }

SB_INLINE sb_vu64 sb_splat_two(const void *source)
{
    return (sb_vu64)_mm512_broadcast_i32x4(_mm_loadu_si128((const __m128i *)source));
}

SB_INLINE void sb_exchange(sb_vu64 *a, sb_vu64 *b, int bytes)
{
    const __mmask16 odd = 0xaaaa;
    __m512i x = (__m512i)*a;
    __m512i y = (__m512i)*b;
    if (bytes == sizeof(float)) {
        *a = (sb_vu64)_mm512_mask_shuffle_epi32(x, odd, y, _MM_PERM_CDAB);
        *b = (sb_vu64)_mm512_mask_shuffle_epi32(y, (__mmask16)~odd, x, _MM_PERM_CDAB);
    } else if (bytes == sizeof(double)) {
        *a = (sb_vu64)_mm512_unpacklo_epi64(x, y);
        *b = (sb_vu64)_mm512_unpackhi_epi64(x, y);
    } else if (bytes == sizeof(__m128i)) {
        *a = (sb_vu64)_mm512_permutex2var_epi64(x, _mm512_setr_epi64(0, 1, 8, 9, 4, 5, 12, 13), y);
        *b =
            (sb_vu64)_mm512_permutex2var_epi64(x, _mm512_setr_epi64(2, 3, 10, 11, 6, 7, 14, 15), y);
    } else {
        *a = (sb_vu64)_mm512_shuffle_i64x2(x, y, _MM_SHUFFLE(1, 0, 1, 0));
        *b = (sb_vu64)_mm512_shuffle_i64x2(x, y, _MM_SHUFFLE(3, 2, 3, 2));
    }
}

#endif
