/* libsamebits: correctly rounded functions and exact sums, with the same bits on every machine.

   Every result is the true value rounded once, to nearest, ties to even. No call depends on the
   caller's rounding mode or flush-to-zero state, or changes them, or sets errno or a flag. Every
   call is safe from any thread. */
#ifndef SAMEBITS_H
#define SAMEBITS_H

#include <stddef.h>

#include "samebits/functions.h"

#if defined(__GNUC__)
#define SB_API __attribute__((visibility("default")))
#else
#define SB_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* double sb_exp_f64(double x) and float sb_exp_f32(float x), and so on for each function that
   samebits/functions.h lists. */
#define SB_DECLARE_FUNCTION(name, arity)                                                           \
    SB_API double sb_##name##_f64(SB_FIRST_##arity(double x, double y, double z));                 \
    SB_API float sb_##name##_f32(SB_FIRST_##arity(float x, float y, float z));
SB_FUNCTIONS(SB_DECLARE_FUNCTION)
#undef SB_DECLARE_FUNCTION

/* The sum of x[0] to x[n − 1]. It is +0 if n is 0. */
SB_API double sb_sum_f64(const double *x, size_t n);
SB_API float sb_sum_f32(const float *x, size_t n);

#ifdef __cplusplus
}
#endif

#endif
