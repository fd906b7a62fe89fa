/* Reads and changes the floating-point mode, for tests/calls/test_fp_mode.py. */
#include <fenv.h>

#if defined(__x86_64__)
#include <xmmintrin.h>

enum { FLUSH = 0x8040 }; /* flush to zero, and denormals are zero */
unsigned long long get_state(void) { return _mm_getcsr(); }
void set_state(unsigned long long state) { _mm_setcsr((unsigned)state); }
#else
enum { FLUSH = 1 << 24 };

unsigned long long get_state(void)
{
    unsigned long long state;
    __asm__ volatile("mrs %0, fpcr" : "=r"(state));
    return state;
}

void set_state(unsigned long long state) { __asm__ volatile("msr fpcr, %0" : : "r"(state)); }
#endif

void disturb(int rounding, int flush)
{
    const int modes[] = {FE_TONEAREST, FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO};
    fesetround(modes[rounding]);
    set_state(get_state() | (flush ? FLUSH : 0));
}

void restore(void) { fesetenv(FE_DFL_ENV); }
int raised_flags(void) { return fetestexcept(FE_ALL_EXCEPT); }

unsigned long long mode_without_flags(void)
{
    feclearexcept(FE_ALL_EXCEPT);
    return get_state() & ~(unsigned long long)2; /* x86's "denormal operand" is not one of C's */
}
