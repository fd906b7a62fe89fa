/* Loops over the singles path. As the usual loops do, they interleave several vectors. Undecided
   lanes come too often for a branch, so they are listed, and then packed for the general loop. */
#include "../function_loops.h"

#ifdef SB_TARGET_AVX512

#include <samebits/singles/functions.h>

#include "../../runtime/fp_mode.h"

enum { VECTORS = 4, GROUP = VECTORS * SB_SINGLES, MOST_LISTED = 32, MOST_INPUTS = 2 };

/* The vectors that have undecided lanes. */
typedef struct {
    int count;
    sb_i64 places[MOST_LISTED];
    sb_u32 lanes[MOST_LISTED];
} vector_list;

SB_INLINE sb_vf32 load(const void *array, sb_i64 place)
{
    return (sb_vf32)sb_load_singles(array, place, SB_FLOAT32);
}

/* An undecided lane is not written, since `out` may be an input. Returns the list's new length. */
SB_INLINE int store_or_list(float *out, sb_i64 place, const sb_attempt_32 *attempts,
                            vector_list *list, int listed)
{
    SB_UNROLL
    for (int v = 0; v < VECTORS; v++, place += SB_SINGLES) {
        const sb_u32 undecided = (sb_u32)attempts[v].decided ^ SB_ALL_LANES_32;
        sb_store_32_in(attempts[v].decided, out + place, attempts[v].value);
        list->places[listed] = place;
        list->lanes[listed] = undecided;
        listed += undecided != 0;
    }
    return listed;
}

/* Returns the number of lanes that it finished. */
SB_OUTLINE int finish(int function, int arity, float *out, const sb_inputs *inputs,
                      const vector_list *list)
{
    float packed[MOST_INPUTS][(MOST_LISTED + 1) * SB_SINGLES];
    int count = 0;
    for (int input = 0; input < arity; input++) {
        count = 0;
        for (int i = 0; i < list->count; i++) {
            sb_vf32 x = load(inputs->arrays[input], sb_input_index(inputs, input, list->places[i]));
            sb_store_bits(packed[input] + count,
                          (sb_vu64)sb_pack_32((sb_mask_32)list->lanes[i], x));
            count += __builtin_popcount(list->lanes[i]);
        }
        sb_store_bits(packed[input] + count, (sb_vu64)sb_splat_32(SB_FILLER));
    }

    sb_map_loop *general = SB_FOR_THIS_ISA(sb_function_loops).map[function];
    general(SB_FLOAT32, (count + SB_LANES - 1) & -SB_LANES, packed[0],
            &(sb_inputs){.arrays = {packed[0], packed[1]}});

    for (int i = 0, taken = 0; i < list->count; i++) {
        const sb_mask_32 lanes = (sb_mask_32)list->lanes[i];
        sb_store_32_in(lanes, out + list->places[i], sb_unpack_32(lanes, load(packed[0], taken)));
        taken += __builtin_popcount(lanes);
    }
    return count;
}

/* Stops when the list is nearly full, and returns how many values it has tried. */
typedef sb_i64 trying_loop(sb_i64 count, float *out, const sb_inputs *given, vector_list *list);

SB_OUTLINE sb_singles_progress try_and_finish(trying_loop *loop, int function, int arity,
                                              sb_i64 count, float *out, const sb_inputs *inputs)
{
    if (count < GROUP)
        return (sb_singles_progress){0, 0};
    vector_list list;
    const sb_fp_mode mode = sb_flush_subnormals();
    const sb_i64 done = loop(count, out, inputs, &list);
    sb_restore_fp_mode(mode);
    return (sb_singles_progress){done,
                                 list.count ? finish(function, arity, out, inputs, &list) : 0};
}

#define LOAD(input) load(inputs.arrays[input], sb_input_index(&inputs, input, i + v * SB_SINGLES))

#define DEFINE_LOOP(name, arity)                                                                   \
    SB_OUTLINE sb_i64 try_##name(sb_i64 count, float *out, const sb_inputs *given,                 \
                                 vector_list *list)                                                \
    {                                                                                              \
        const sb_inputs inputs = *given;                                                           \
        sb_i64 i = 0;                                                                              \
        int listed = 0;                                                                            \
        for (; i + GROUP <= count && listed + VECTORS <= MOST_LISTED; i += GROUP) {                \
            sb_attempt_32 attempts[VECTORS];                                                       \
            SB_UNROLL                                                                              \
            for (sb_i64 v = 0; v < VECTORS; v++)                                                   \
                attempts[v] = sb_##name##_32(SB_FIRST_##arity(LOAD(0), LOAD(1), LOAD(2)));         \
            listed = store_or_list(out, i, attempts, list, listed);                                \
        }                                                                                          \
        list->count = listed;                                                                      \
        return i;                                                                                  \
    }                                                                                              \
                                                                                                   \
    static sb_singles_progress name##_loop(sb_i64 count, float *out, const sb_inputs *inputs)      \
    {                                                                                              \
        return try_and_finish(try_##name, SB_FUNCTION_##name, arity, count, out, inputs);          \
    }

SB_FUNCTIONS_IN_SINGLES(DEFINE_LOOP)

#define ENTRY(name, arity) [SB_FUNCTION_##name] = name##_loop,

const sb_singles_path_loops SB_FOR_THIS_ISA(sb_singles_path_loops) = {
    {SB_FUNCTIONS_IN_SINGLES(ENTRY)}};

#else

const sb_singles_path_loops SB_FOR_THIS_ISA(sb_singles_path_loops) = {{0}};

#endif
