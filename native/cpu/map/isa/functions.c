/* A loop for each elementwise function. */
#include "../middle_path.h" /* first, for the hook that it defines */

#include <samebits/complex/polar.h>
#include <samebits/elementary/elementary.h>

#include "../function_loops.h"

#define LOAD(input) sb_load(inputs.arrays[input], sb_input_index(&inputs, input, i), format)

#define DEFINE_LOOP(name, arity)                                                                   \
    SB_INLINE void name##_as(sb_format format, sb_i64 count, void *out, sb_inputs inputs)          \
    {                                                                                              \
        for (sb_i64 i = 0; i < count; i += SB_LANES)                                               \
            sb_store(out, i,                                                                       \
                     sb_##name##_lanes(SB_FIRST_##arity(LOAD(0), LOAD(1), LOAD(2)), format),       \
                     format);                                                                      \
    }                                                                                              \
                                                                                                   \
    static void name##_loop(sb_format format, sb_i64 count, void *out, const sb_inputs *inputs)    \
    {                                                                                              \
        SB_FOR_FORMAT(format, name##_as, count, out, *inputs)                                      \
    }

SB_FUNCTIONS(DEFINE_LOOP)
SB_POLAR_FUNCTIONS(DEFINE_LOOP)

#define LOOP_NAME(name, arity) name##_loop,

const sb_function_loops SB_FOR_THIS_ISA(sb_function_loops) = {
    {SB_FUNCTIONS(LOOP_NAME) SB_POLAR_FUNCTIONS(LOOP_NAME)}};
