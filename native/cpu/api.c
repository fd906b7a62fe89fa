/* The public elementwise functions, on scalars. */
#include "function_loops.h"
#include "private.h"

/* NOLINTBEGIN(bugprone-macro-parentheses): `type` is a type */
#define DEFINE_CALL(name, arity, suffix, type, format)                                             \
    type sb_##name##_##suffix(SB_FIRST_##arity(type x, type y, type z))                            \
    {                                                                                              \
        const void *in[SB_MAX_INPUTS] = {SB_FIRST_##arity(&x, &y, &z)};                            \
        type result;                                                                               \
        sb_private_map_flat(SB_FUNCTION_##name, format, 1, &result, in[0], in[1], in[2]);          \
        return result;                                                                             \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

#define DEFINE_CALLS(name, arity)                                                                  \
    DEFINE_CALL(name, arity, f64, double, SB_FLOAT64)                                              \
    DEFINE_CALL(name, arity, f32, float, SB_FLOAT32)

SB_FUNCTIONS(DEFINE_CALLS)
