/* SLEEF's functions SLEEF_DOUBLE and SLEEF_FLOAT, of ARITY arguments, over arrays. They take
   vectors of VECTOR_BYTES. */
#include <stddef.h>

typedef double doubles __attribute__((vector_size(VECTOR_BYTES), aligned(sizeof(double))));
typedef float floats __attribute__((vector_size(VECTOR_BYTES), aligned(sizeof(float))));

#if ARITY == 1
#define EACH(first, second) first
#else
#define EACH(first, second) first, second
#endif

doubles SLEEF_DOUBLE(EACH(doubles x, doubles y));
floats SLEEF_FLOAT(EACH(floats x, floats y));

void float64(size_t count, const doubles *in, doubles *out)
{
    count /= VECTOR_BYTES / sizeof(double);
    for (size_t i = 0; i < count; i++)
        out[i] = SLEEF_DOUBLE(EACH(in[i], in[count + i]));
}

void float32(size_t count, const floats *in, floats *out)
{
    count /= VECTOR_BYTES / sizeof(float);
    for (size_t i = 0; i < count; i++)
        out[i] = SLEEF_FLOAT(EACH(in[i], in[count + i]));
}
