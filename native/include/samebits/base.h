/* What every file of the core needs, in words that C, C++ and NVRTC all accept. */
#ifndef SAMEBITS_BASE_H
#define SAMEBITS_BASE_H

#if defined(__CUDA_ARCH__) || defined(__CUDACC_RTC__)
#define SB_CUDA 1
#endif

#ifndef SB_CUDA
#if defined(__FAST_MATH__) || (defined(__GCC_IEC_559) && __GCC_IEC_559 == 0)
#error "samebits needs IEEE 754 arithmetic: remove -ffast-math and the options that it implies"
#endif
#if defined(__FLT_EVAL_METHOD__) && (__FLT_EVAL_METHOD__ == 2 || __FLT_EVAL_METHOD__ < 0)
#error "samebits cannot use x87 arithmetic, which rounds twice: compile with -msse2 -mfpmath=sse"
#endif
#endif

/* SB_INLINE code is specialised on constant arguments, such as a format.
   SB_OUTLINE code is seldom run, and must not cost its caller registers. */
#ifdef SB_CUDA
#define SB_INLINE static __device__ __forceinline__
#define SB_OUTLINE static __device__ __noinline__
#define SB_UNROLL _Pragma("unroll")
#define SB_RARELY(condition) (condition)
#define SB_COPY memcpy
#else
#ifdef __OPTIMIZE__
#define SB_INLINE static inline __attribute__((always_inline, unused))
#else
#define SB_INLINE static inline __attribute__((unused))
#endif
#define SB_OUTLINE static __attribute__((noinline, unused))
#define SB_UNROLL _Pragma("GCC unroll 8")
#define SB_RARELY(condition) __builtin_expect(!!(condition), 0)
#define SB_COPY __builtin_memcpy
#endif

#ifndef __cplusplus
#include <stdbool.h>
#endif

/* NVRTC has no <stdint.h>. */
typedef unsigned short sb_u16;
typedef unsigned int sb_u32;
typedef unsigned long long sb_u64;
typedef long long sb_i64;

#endif
