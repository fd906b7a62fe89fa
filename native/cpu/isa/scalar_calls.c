/* Each elementwise function on one lane, which is faster than a vector with one lane in use. */
#include "../scalar_calls.h"

#if !defined(SB_TARGET_AVX512) && !defined(SB_TARGET_NEON)

#undef SB_TARGET_AVX2 /* the core then has scalar lanes, and the compiler's options give it FMA */
#include <samebits/elementary/elementary.h>

#define DEFINE_CALLS(name, arity)                                                                  \
    static double name##_f64(double x, double y, double z)                                         \
    {                                                                                              \
        (void)y, (void)z;                                                                          \
        return sb_##name##_lanes(SB_FIRST_##arity(x, y, z), SB_FLOAT64);                           \
    }                                                                                              \
                                                                                                   \
    static float name##_f32(float x, float y, float z)                                             \
    {                                                                                              \
        (void)y, (void)z;                                                                          \
        return sb_narrow_f32(sb_##name##_lanes(SB_FIRST_##arity(x, y, z), SB_FLOAT32));            \
    }

SB_FUNCTIONS(DEFINE_CALLS)

#define NAME_F64(name, arity) name##_f64,
#define NAME_F32(name, arity) name##_f32,

const sb_scalar_calls SB_FOR_THIS_ISA(sb_scalar_calls) = {{SB_FUNCTIONS(NAME_F64)},
                                                          {SB_FUNCTIONS(NAME_F32)}};

#endif
