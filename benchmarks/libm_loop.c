/* The system's scalar FUNCTION and FLOAT_FUNCTION, of ARITY arguments, over arrays. */
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier): for exp10 */

#include <math.h>
#include <stddef.h>

#if ARITY == 1
#define ARGUMENTS in[i]
#elif ARITY == 2
#define ARGUMENTS in[i], in[count + i]
#else
#define ARGUMENTS in[i], in[count + i], in[2 * count + i]
#endif

void float64(size_t count, const double *in, double *out)
{
    for (size_t i = 0; i < count; i++)
        out[i] = FUNCTION(ARGUMENTS);
}

void float32(size_t count, const float *in, float *out)
{
    for (size_t i = 0; i < count; i++)
        out[i] = FLOAT_FUNCTION(ARGUMENTS);
}
