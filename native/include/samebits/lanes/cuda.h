/* The arithmetic of one lane on a GPU, spelled so that no compiler option changes it.

   Plain operators on doubles may be fused, so a lane is a class whose operators name their
   rounding. Every float32 intrinsic, the casts included, flushes subnormals under -ftz=true,
   which CuPy always passes; inline PTX does not. */
#ifndef SAMEBITS_LANES_CUDA_H
#define SAMEBITS_LANES_CUDA_H

struct sb_vf64 {
    double value;
    sb_vf64() = default;
    __device__ sb_vf64(double x) : value(x) {}
    __device__ explicit operator double() const { return value; }
};

SB_INLINE sb_vf64 operator+(sb_vf64 a, sb_vf64 b) { return __dadd_rn(a.value, b.value); }
SB_INLINE sb_vf64 operator-(sb_vf64 a, sb_vf64 b) { return __dsub_rn(a.value, b.value); }
SB_INLINE sb_vf64 operator*(sb_vf64 a, sb_vf64 b) { return __dmul_rn(a.value, b.value); }
SB_INLINE sb_vf64 operator/(sb_vf64 a, sb_vf64 b) { return __ddiv_rn(a.value, b.value); }
SB_INLINE sb_vf64 operator-(sb_vf64 a) { return -a.value; }
SB_INLINE sb_vf64 sb_sqrt(sb_vf64 x) { return __dsqrt_rn(x.value); }

/* An instruction takes the size of its operand for free, but a mask on the bits is another one. */
#define SB_HAS_ABS
SB_INLINE sb_vf64 sb_abs(sb_vf64 x) { return fabs(x.value); }

/* For sm_120, NVRTC turns __fma_rn(a, 1, c) into an addition that names no rounding. */
SB_INLINE sb_vf64 sb_fma(sb_vf64 a, sb_vf64 b, sb_vf64 c)
{
    double sum;
    asm("fma.rn.f64 %0, %1, %2, %3;" : "=d"(sum) : "d"(a.value), "d"(b.value), "d"(c.value));
    return sum;
}

/* Here there is nothing to shield from: an instruction that names its rounding never fuses. */
SB_INLINE sb_vf64 sb_shield(sb_vf64 x) { return x; }

SB_INLINE float sb_plus_f32(float a, float b)
{
    float sum;
    asm("add.rn.f32 %0, %1, %2;" : "=f"(sum) : "f"(a), "f"(b));
    return sum;
}

SB_INLINE float sb_times_f32(float a, float b)
{
    float product;
    asm("mul.rn.f32 %0, %1, %2;" : "=f"(product) : "f"(a), "f"(b));
    return product;
}

SB_INLINE double sb_widen_f32(float x)
{
    double wide;
    asm("cvt.f64.f32 %0, %1;" : "=d"(wide) : "f"(x));
    return wide;
}

/* PTX does not say which NaN a conversion gives. */
SB_INLINE float sb_narrow_f32(double x)
{
    const sb_u32 nan_bits = 0x7fc00000, infinity_bits = 0x7f800000;
    float narrow;
    asm("cvt.rn.f32.f64 %0, %1;" : "=f"(narrow) : "d"(x));
    sb_u32 bits = __float_as_uint(narrow);
    return __uint_as_float(bits << 1 > infinity_bits << 1 ? nan_bits : bits);
}

SB_INLINE float sb_fused_f32(float a, float b, float c)
{
    float sum;
    asm("fma.rn.f32 %0, %1, %2, %3;" : "=f"(sum) : "f"(a), "f"(b), "f"(c));
    return sum;
}

#endif
