/* What GCC's and Clang's vector types give every SIMD target. Define SB_LANES first. */
#ifndef SAMEBITS_LANES_VECTOR_H
#define SAMEBITS_LANES_VECTOR_H

typedef double sb_vf64 __attribute__((vector_size(8 * SB_LANES)));
typedef sb_u64 sb_vu64 __attribute__((vector_size(8 * SB_LANES)));
typedef float sb_vf32 __attribute__((vector_size(8 * SB_LANES)));
typedef sb_u32 sb_vu32 __attribute__((vector_size(8 * SB_LANES)));
typedef sb_u16 sb_vu16 __attribute__((vector_size(2 * SB_LANES)));

typedef struct {
    sb_vf64 hi, lo;
} sb_pair;

SB_INLINE sb_vu64 sb_bits(sb_vf64 x) { return (sb_vu64)x; }
SB_INLINE sb_vf64 sb_from_bits(sb_vu64 bits) { return (sb_vf64)bits; }
SB_INLINE double sb_lane(sb_vf64 x, int lane) { return x[lane]; }

/* Vector lanes are only compiled with the library's own options, under which nothing fuses. */
SB_INLINE sb_vf64 sb_shield(sb_vf64 x) { return x; }

SB_INLINE sb_vf64 sb_splat(double x)
{
    sb_vu64 zeros = {0};
    return sb_from_bits(zeros + sb_double_bits(x));
}

SB_INLINE sb_vf64 sb_with_lane(sb_vf64 x, int lane, double value)
{
    x[lane] = value;
    return x;
}

SB_INLINE sb_vu64 sb_load_u16(const void *source)
{
    sb_vu16 halves;
    SB_COPY(&halves, source, sizeof halves);
    return __builtin_convertvector(halves, sb_vu64);
}

SB_INLINE void sb_store_u16(void *target, sb_vu64 bits)
{
    sb_vu16 halves = __builtin_convertvector(bits, sb_vu16);
    SB_COPY(target, &halves, sizeof halves);
}

SB_INLINE sb_vu64 sb_products_f32(sb_vu64 a, sb_vu64 b)
{
    return (sb_vu64)((sb_vf32)a * (sb_vf32)b);
}

SB_INLINE sb_vu64 sb_splat_f32(float x)
{
    sb_vf32 zeros = {0};
    return (sb_vu64)(x - zeros); /* unlike a sum, it keeps −0 */
}

#endif
