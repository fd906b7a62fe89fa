/* What every file of the core needs, in words that C, C++ and NVRTC all accept. */
#ifndef SAMEBITS_BASE_H
#define SAMEBITS_BASE_H

#if defined(__CUDA_ARCH__) || defined(__CUDACC_RTC__)
#define SB_CUDA 1
#endif

#ifndef SB_CUDA
/* In ISO C, GCC clears __GCC_IEC_559 for -ffp-contract=fast too, which does no harm. From version
   12 it has a macro for each option that does. */
#if defined(__FAST_MATH__) || defined(__ASSOCIATIVE_MATH__) || defined(__RECIPROCAL_MATH__) ||     \
    defined(__NO_SIGNED_ZEROS__) || (defined(__FINITE_MATH_ONLY__) && __FINITE_MATH_ONLY__) ||     \
    (defined(__GCC_IEC_559) && __GCC_IEC_559 == 0 &&                                               \
     (__GNUC__ < 12 || defined(__cplusplus) || !defined(__STRICT_ANSI__)))
#error "samebits needs IEEE 754 arithmetic: remove -ffast-math and the options that it implies"
#endif
typedef char sb_remove_fsingle_precision_constant[sizeof 1.0 == sizeof(double) ? 1 : -1];
#if defined(__FLT_EVAL_METHOD__) && (__FLT_EVAL_METHOD__ == 2 || __FLT_EVAL_METHOD__ < 0)
#error "samebits cannot use x87 arithmetic, which rounds twice: compile with -msse2 -mfpmath=sse"
#endif
#if defined(__cplusplus) && __cplusplus < 201703L && defined(__STRICT_ANSI__) && !defined(__clang__)
#error "samebits has hexadecimal constants: compile with -std=c++17, or with -std=gnu++11 or later"
#endif
#endif

/* SB_INLINE code is specialised on constant arguments, such as a format.
   SB_OUTLINE code is seldom run, and must not cost its caller registers.
   SB_ROLLED keeps a loop rolled on a GPU, where users wait for the compiler.
   SB_ITEM_AT is the address of an item of so many bytes. On a GPU every item is aligned, and
   SB_COPY goes byte by byte unless it is told so. */
#ifdef SB_CUDA
#define SB_INLINE static __device__ __forceinline__
#define SB_OUTLINE static __device__ __noinline__
#define SB_UNROLL _Pragma("unroll")
#define SB_ROLLED _Pragma("unroll 1")
#define SB_RARELY(condition) (condition)
#define SB_COPY memcpy
#define SB_ITEM_AT(address, bytes) __builtin_assume_aligned(address, bytes)
#else
#ifdef __OPTIMIZE__
#define SB_INLINE static inline __attribute__((always_inline, unused))
#else
#define SB_INLINE static inline __attribute__((unused))
#endif
#define SB_OUTLINE static __attribute__((noinline, unused))
#ifdef __NVCC__
#define SB_UNROLL /* on the host side, nvcc warns of either spelling */
#else
#define SB_UNROLL _Pragma("GCC unroll 8")
#endif
#define SB_ROLLED
#define SB_RARELY(condition) __builtin_expect(!!(condition), 0)
#define SB_COPY __builtin_memcpy
#define SB_ITEM_AT(address, bytes) (address)
#endif

/* For a type through which the bytes of a public sb_acc are reached. Where GCC sees both that and
   the caller's variable, it otherwise takes a store to the one to leave the other unchanged. */
#if defined(SB_HEADER_ONLY) && !defined(SB_CUDA)
#define SB_MAY_ALIAS __attribute__((may_alias))
#else
#define SB_MAY_ALIAS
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
