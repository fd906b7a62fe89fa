/* Loops in lanes of float32, which are twice as many. */
#include <samebits/lanes/singles.h>

#include "../function_loops.h"

#if SB_LANES > 1

/* The hardware rounds these correctly. For a format of 16 bits a second rounding follows, which
   does no harm, since 24 ≥ 2p + 2: see elementary/basic.h. */
#define ARITHMETIC(X)                                                                              \
    X(add, LOAD(0) + LOAD(1))                                                                      \
    X(subtract, LOAD(0) - LOAD(1))                                                                 \
    X(multiply, LOAD(0) * LOAD(1))                                                                 \
    X(divide, LOAD(0) / LOAD(1))                                                                   \
    X(sqrt, sb_sqrt_singles(LOAD(0)))

#define LOAD(input)                                                                                \
    (sb_vf32) sb_load_singles(inputs.arrays[input], sb_input_index(&inputs, input, i), format)

#define DEFINE_LOOP(name, value)                                                                   \
    SB_INLINE void name##_as(sb_format format, sb_i64 count, void *out, sb_inputs inputs)          \
    {                                                                                              \
        SB_UNROLL                                                                                  \
        for (sb_i64 i = 0; i + SB_SINGLES <= count; i += SB_SINGLES)                               \
            sb_store_singles(out, i, (sb_vu64)(value), format);                                    \
    }                                                                                              \
                                                                                                   \
    static sb_i64 name##_loop(sb_format format, sb_i64 count, void *out, const sb_inputs *inputs)  \
    {                                                                                              \
        if (format == SB_FLOAT32)                                                                  \
            name##_as(SB_FLOAT32, count, out, *inputs);                                            \
        else if (format == SB_FLOAT16)                                                             \
            name##_as(SB_FLOAT16, count, out, *inputs);                                            \
        else                                                                                       \
            name##_as(SB_BFLOAT16, count, out, *inputs);                                           \
        return count & -SB_SINGLES;                                                                \
    }

ARITHMETIC(DEFINE_LOOP)

/* A midpoint of the format is no value of it, and has only one bit more. */
SB_INLINE sb_i64 narrow_as(sb_format format, sb_i64 count, char *out, const float *x)
{
    const sb_u32 low_bits = (1U << (sb_precision(SB_FLOAT32) - sb_precision(format) - 1)) - 1;
    sb_i64 i = 0;
    for (; i + SB_SINGLES <= count; i += SB_SINGLES) {
        sb_vu64 singles = sb_load_bits(x + i);
        sb_u16 narrowed[SB_SINGLES];
        sb_store_singles(narrowed, 0, singles, format);
        sb_vu32 changed = (sb_vu32)(singles ^ sb_load_singles(narrowed, 0, format));
        sb_vu32 suspect = changed & (sb_vu32)(((sb_vu32)singles & low_bits) == 0);
        if (sb_any(sb_not(sb_none_set((sb_vu64)suspect, ~0ULL))))
            break;
        SB_COPY(out + i * sb_format_bytes(format), narrowed, sizeof narrowed);
    }
    return i;
}

static sb_i64 narrow(sb_format format, sb_i64 count, void *out, const float *x)
{
    return format == SB_FLOAT16 ? narrow_as(SB_FLOAT16, count, out, x)
                                : narrow_as(SB_BFLOAT16, count, out, x);
}

#define ENTRY(name, value) [SB_FUNCTION_##name] = name##_loop,

const sb_single_loops SB_FOR_THIS_ISA(sb_single_loops) = {{SB_SINGLES, {ARITHMETIC(ENTRY)}},
                                                          narrow};

#else

const sb_single_loops SB_FOR_THIS_ISA(sb_single_loops) = {{0, {0}}, 0};

#endif
