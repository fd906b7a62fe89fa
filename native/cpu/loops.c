#include "loops.h"

#include <samebits/elementary/elementary.h>
#include <samebits/reduce/tree.h>

/* Runs step(format, …) with the format as a constant, so that each gets code of its own. */
#define FOR_FORMAT(format, step, ...)                                                              \
    switch (format) {                                                                              \
    case SB_FLOAT64: step(SB_FLOAT64, __VA_ARGS__); break;                                         \
    case SB_FLOAT32: step(SB_FLOAT32, __VA_ARGS__); break;                                         \
    case SB_FLOAT16: step(SB_FLOAT16, __VA_ARGS__); break;                                         \
    default: step(SB_BFLOAT16, __VA_ARGS__);                                                       \
    }

#define LOAD(input) sb_load(inputs.arrays[input], i, format)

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
        FOR_FORMAT(format, name##_as, count, out, *inputs)                                         \
    }

SB_FUNCTIONS(DEFINE_LOOP)

SB_INLINE void convert_between(sb_format from, sb_format to, sb_i64 count, void *out, const void *x)
{
    for (sb_i64 i = 0; i < count; i += SB_LANES)
        sb_store(out, i, sb_canonical(sb_load(x, i, from)), to);
}

SB_INLINE void convert_to(sb_format to, sb_format from, sb_i64 count, void *out, const void *x)
{
    FOR_FORMAT(from, convert_between, to, count, out, x)
}

static void convert(sb_i64 count, void *out, sb_format to, const void *x, sb_format from)
{
    FOR_FORMAT(to, convert_to, from, count, out, x)
}

#define LOOP_NAME(name, arity) name##_loop,

const sb_loops SB_LOOPS = {
    .name = SB_ISA_NAME,
    .lanes = SB_LANES,
    .block_granule = SB_BLOCK_GRANULE,
    .map = {SB_FUNCTIONS(LOOP_NAME)},
    .convert = convert,
    .add_block = sb_total_add,
    .tree_block = sb_tree_block,
};
