/* Sets the default floating-point mode, and puts back the caller's mode and flags.

   A compiler does not know that arithmetic depends on the mode, and may move it across these calls.
   So the work between them must be a call that is not inlined and that writes through pointers. */
#ifndef SAMEBITS_CPU_FP_MODE_H
#define SAMEBITS_CPU_FP_MODE_H

#include <samebits/base.h>

#if defined(__x86_64__)

typedef sb_u32 sb_fp_mode;

enum { SB_DEFAULT_MXCSR = 0x1f80 }; /* to nearest, subnormals kept, every exception masked */

/* These are left as they are, since an Intel core stalls whenever a flag changes. */
enum { SB_MXCSR_FLAGS = 0x3f };

SB_INLINE void sb_restore_fp_mode(sb_fp_mode mode)
{
    __asm__ volatile("ldmxcsr %0" : : "m"(mode) : "memory");
}

SB_INLINE sb_fp_mode sb_current_fp_mode(void)
{
    sb_fp_mode mode;
    __asm__ volatile("stmxcsr %0" : "=m"(mode) : : "memory");
    return mode;
}

SB_INLINE sb_fp_mode sb_set_default_fp_mode(void)
{
    sb_fp_mode saved = sb_current_fp_mode();
    sb_restore_fp_mode(SB_DEFAULT_MXCSR | (saved & SB_MXCSR_FLAGS));
    return saved;
}

enum { SB_MXCSR_FLUSHING = 0x8040 }; /* subnormal results and arguments count as zero */

/* From the default mode. Only x86-64 has code that needs it. */
SB_INLINE sb_fp_mode sb_flush_subnormals(void)
{
    sb_fp_mode saved = sb_current_fp_mode();
    sb_restore_fp_mode(saved | SB_MXCSR_FLUSHING);
    return saved;
}

#elif defined(__aarch64__)

typedef struct {
    sb_u64 control, status;
} sb_fp_mode;

SB_INLINE void sb_restore_fp_mode(sb_fp_mode mode)
{
    __asm__ volatile("msr fpcr, %0; msr fpsr, %1"
                     :
                     : "r"(mode.control), "r"(mode.status)
                     : "memory");
}

SB_INLINE sb_fp_mode sb_set_default_fp_mode(void)
{
    sb_fp_mode saved;
    __asm__ volatile("mrs %0, fpcr; mrs %1, fpsr"
                     : "=r"(saved.control), "=r"(saved.status)
                     :
                     : "memory");
    sb_restore_fp_mode((sb_fp_mode){0, 0});
    return saved;
}

#else

#include <fenv.h>

typedef fenv_t sb_fp_mode;

SB_INLINE void sb_restore_fp_mode(sb_fp_mode mode) { (void)fesetenv(&mode); }

SB_INLINE sb_fp_mode sb_set_default_fp_mode(void)
{
    sb_fp_mode saved;
    (void)fegetenv(&saved);
    (void)fesetenv(FE_DFL_ENV);
    return saved;
}

#endif
#endif
