/* The arithmetic of one lane on a CPU. It calls no libm, under any options. */
#ifndef SAMEBITS_LANES_HOST_H
#define SAMEBITS_LANES_HOST_H

#include "../arith/shield.h"

typedef double sb_vf64;

#if defined(__FP_FAST_FMA) || defined(__FMA__) || defined(__ARM_FEATURE_FMA)
SB_INLINE sb_vf64 sb_fma(sb_vf64 a, sb_vf64 b, sb_vf64 c) { return __builtin_fma(a, b, c); }
SB_INLINE float sb_fused_f32(float a, float b, float c) { return __builtin_fmaf(a, b, c); }
#else
#include "../arith/soft_fma.h"

SB_INLINE sb_vf64 sb_fma(sb_vf64 a, sb_vf64 b, sb_vf64 c)
{
#if defined(SB_HEADER_ONLY) && defined(__x86_64__) && defined(__ELF__) && __STDC_HOSTED__
    /* Most programs are built for any x86-64 CPU, and run on one that has the instruction. It is
       volatile, lest it be moved before the test. */
    if (!SB_RARELY(!__builtin_cpu_supports("fma"))) {
        __asm__ volatile("vfmadd231sd {%2, %1, %0|%0, %1, %2}" : "+x"(c) : "x"(a), "x"(b));
        return c;
    }
#endif
    return sb_soft_fma(a, b, c);
}

SB_INLINE float sb_fused_f32(float a, float b, float c) { return sb_soft_fma_f32(a, b, c); }
#endif

/* The compiler's own square root may call libm, to set errno. */
SB_INLINE sb_vf64 sb_sqrt(sb_vf64 x)
{
#ifdef SB_SQRT_INSTRUCTION
    __asm__(SB_SQRT_INSTRUCTION : SB_DOUBLE_REGISTER(x));
    return x;
#else
    return __builtin_sqrt(x);
#endif
}

SB_INLINE float sb_plus_f32(float a, float b) { return a + b; }
SB_INLINE float sb_times_f32(float a, float b) { return a * b; }
SB_INLINE double sb_widen_f32(float x) { return (double)x; }
SB_INLINE float sb_narrow_f32(double x) { return (float)x; }

#endif
