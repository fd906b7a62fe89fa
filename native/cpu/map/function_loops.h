/* The elementwise functions over contiguous values. */
#ifndef SAMEBITS_CPU_FUNCTION_LOOPS_H
#define SAMEBITS_CPU_FUNCTION_LOOPS_H

#include <samebits/plan.h>

#include "../runtime/isa.h"

/* No function leaves its vector path for this argument. */
#define SB_FILLER 0.5

typedef struct {
    const void *arrays[SB_MAX_INPUTS];
    bool are_constant[SB_MAX_INPUTS]; /* then the array's first vector stands for every other */
} sb_inputs;

SB_INLINE sb_i64 sb_input_index(const sb_inputs *inputs, int input, sb_i64 index)
{
    return index & ((sb_i64)inputs->are_constant[input] - 1);
}

/* `count` is a multiple of the number of lanes. `out` may be one of the inputs. */
typedef void sb_map_loop(sb_format format, sb_i64 count, void *out, const sb_inputs *inputs);

typedef struct {
    sb_map_loop *map[SB_FUNCTION_COUNT];
} sb_function_loops;

SB_DECLARE_PER_ISA(sb_function_loops);

/* The same over complex values, whose parts have the format. Null for a function that takes none.
 */
typedef sb_function_loops sb_complex_loops;

SB_DECLARE_PER_ISA(sb_complex_loops);

/* A faster loop, for some formats. It does whole groups of values, and stops before one that
   has a special value or a hard case. Returns how many values it did. */
typedef sb_i64 sb_usual_loop(sb_format format, sb_i64 count, void *out, const sb_inputs *inputs);

typedef struct {
    int group;
    sb_usual_loop *map[SB_FUNCTION_COUNT]; /* null for a function that has none */
} sb_usual_loops;

SB_DECLARE_PER_ISA(sb_usual_loops); /* for float64 and float32 */

/* For the formats below float64. Scalar lanes have none of these. */
typedef struct {
    sb_usual_loops arithmetic; /* they stop only for want of a whole group */
    /* Rounds float32 to a format of 16 bits, and stops before a group that may hold a midpoint. */
    sb_i64 (*narrow)(sb_format format, sb_i64 count, void *out, const float *x);
} sb_single_loops;

SB_DECLARE_PER_ISA(sb_single_loops);

typedef struct {
    sb_i64 done;
    int undecided; /* of those, which the general loop had to take */
} sb_singles_progress;

/* For float32. It does whole groups of values, and stops after some number of undecided ones. */
typedef sb_singles_progress sb_singles_path_loop(sb_i64 count, float *out, const sb_inputs *inputs);

typedef struct {
    sb_singles_path_loop *map[SB_FUNCTION_COUNT]; /* null for a function that has none */
} sb_singles_path_loops;

SB_DECLARE_PER_ISA(sb_singles_path_loops);

#endif
