/* Keeps a host compiler from fusing a product with an addition, whatever its options are. */
#ifndef SAMEBITS_ARITH_SHIELD_H
#define SAMEBITS_ARITH_SHIELD_H

#include "../base.h"

/* The assembly constraint for a double in a register, and the square root of one in place. */
#if defined(__x86_64__) && defined(__AVX__)
#define SB_DOUBLE_REGISTER "+x"
#define SB_SQRT_INSTRUCTION "vsqrtsd %0, %0, %0"
#elif defined(__x86_64__)
#define SB_DOUBLE_REGISTER "+x"
#define SB_SQRT_INSTRUCTION "sqrtsd %0, %0"
#elif defined(__aarch64__)
#define SB_DOUBLE_REGISTER "+w"
#define SB_SQRT_INSTRUCTION "fsqrt %d0, %d0"
#elif defined(__riscv_flen) && __riscv_flen >= 64
#define SB_DOUBLE_REGISTER "+f"
#define SB_SQRT_INSTRUCTION "fsqrt.d %0, %0"
#elif defined(__powerpc64__)
#define SB_DOUBLE_REGISTER "+d"
#define SB_SQRT_INSTRUCTION "fsqrt %0, %0"
#elif defined(__s390x__)
#define SB_DOUBLE_REGISTER "+f"
#define SB_SQRT_INSTRUCTION "sqdbr %0, %0"
#endif

/* x, of whose origin the compiler then knows nothing. */
SB_INLINE double sb_shield(double x)
{
#ifdef SB_DOUBLE_REGISTER
    __asm__("" : SB_DOUBLE_REGISTER(x));
    return x;
#else
    volatile double stored = x;
    return stored;
#endif
}

#endif
