/* Loops for the usual arguments of the commonest functions. Their steps wait on one another, so
   these loops work on several vectors at once. They make no call, which leaves the compiler free to
   interleave the vectors and to keep constants in registers. */
#include <samebits/elementary/elementary.h>

#include "../function_loops.h"

/* Scalar lanes do without: their fused multiply-add may be a long routine. */
#if SB_LANES > 1

/* clang-format off */
#define USUAL_FUNCTIONS(X)                                                                         \
    X(exp, 1) X(exp2, 1) X(exp10, 1) X(expm1, 1) X(sinh, 1) X(cosh, 1) X(tanh, 1)                  \
    X(log, 1) X(log2, 1) X(log10, 1) X(log1p, 1) X(asinh, 1) X(acosh, 1) X(atanh, 1)               \
    X(sin, 1) X(cos, 1) X(tan, 1) X(asin, 1) X(acos, 1) X(atan, 1) X(atan2, 2)                     \
    X(pow, 2) X(cbrt, 1) X(erf, 1) X(sigmoid, 1)
/* clang-format on */

enum { VECTORS = 4, GROUP = VECTORS * SB_LANES };

#define LOAD(input)                                                                                \
    sb_load(inputs.arrays[input], sb_input_index(&inputs, input, i + v * SB_LANES), format)

#define DEFINE_LOOP(name, arity)                                                                   \
    SB_INLINE sb_i64 name##_as(sb_format format, sb_i64 count, void *out, sb_inputs inputs)        \
    {                                                                                              \
        sb_i64 i = 0;                                                                              \
        for (; i + GROUP <= count; i += GROUP) {                                                   \
            sb_attempt attempts[VECTORS];                                                          \
            SB_UNROLL                                                                              \
            for (sb_i64 v = 0; v < VECTORS; v++)                                                   \
                attempts[v] =                                                                      \
                    sb_##name##_usual(SB_FIRST_##arity(LOAD(0), LOAD(1), LOAD(2)), format);        \
            if (!store_if_decided(out, i, attempts, format))                                       \
                break;                                                                             \
        }                                                                                          \
        return i;                                                                                  \
    }                                                                                              \
                                                                                                   \
    static sb_i64 name##_loop(sb_format format, sb_i64 count, void *out, const sb_inputs *inputs)  \
    {                                                                                              \
        return format == SB_FLOAT64 ? name##_as(SB_FLOAT64, count, out, *inputs)                   \
                                    : name##_as(SB_FLOAT32, count, out, *inputs);                  \
    }

/* All or none, since `out` may be an input. */
SB_INLINE bool store_if_decided(void *out, sb_i64 index, const sb_attempt *attempts,
                                sb_format format)
{
    sb_mask undecided = attempts[0].undecided;
    SB_UNROLL
    for (int v = 1; v < VECTORS; v++)
        undecided = sb_or(undecided, attempts[v].undecided);
    if (sb_any(undecided))
        return false;
    SB_UNROLL
    for (sb_i64 v = 0; v < VECTORS; v++)
        sb_store(out, index + v * SB_LANES, attempts[v].value, format);
    return true;
}

USUAL_FUNCTIONS(DEFINE_LOOP)

#define ENTRY(name, arity) [SB_FUNCTION_##name] = name##_loop,

const sb_usual_loops SB_FOR_THIS_ISA(sb_usual_loops) = {GROUP, {USUAL_FUNCTIONS(ENTRY)}};

#else

const sb_usual_loops SB_FOR_THIS_ISA(sb_usual_loops) = {0, {0}};

#endif
