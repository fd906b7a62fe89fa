/* The public C functions. */
#include "loops.h"
#include "private.h"

#define DEFINE_CALL(name, suffix, type, format)                                                    \
    type sb_##name##_##suffix(type x)                                                              \
    {                                                                                              \
        type result;                                                                               \
        sb_private_map_flat(SB_FUNCTION_##name, format, 1, &result, &x, NULL, NULL);               \
        return result;                                                                             \
    }

#define DEFINE_CALLS(name)                                                                         \
    DEFINE_CALL(name, f64, double, SB_FLOAT64)                                                     \
    DEFINE_CALL(name, f32, float, SB_FLOAT32)

SB_FUNCTIONS(DEFINE_CALLS)

double sb_sum_f64(const double *x, size_t n)
{
    double result;
    sb_private_reduce_flat(SB_SUM, SB_FLOAT64, (sb_i64)n, &result, x, NULL);
    return result;
}

float sb_sum_f32(const float *x, size_t n)
{
    float result;
    sb_private_reduce_flat(SB_SUM, SB_FLOAT32, (sb_i64)n, &result, x, NULL);
    return result;
}
