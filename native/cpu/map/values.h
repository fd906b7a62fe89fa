/* An elementwise function over contiguous values, by the quickest of its loops. */
#ifndef SAMEBITS_CPU_MAP_VALUES_H
#define SAMEBITS_CPU_MAP_VALUES_H

#include "../runtime/loops.h"
#include "function_loops.h"

/* The loops of one function. Only the first two are sure to be there. */
typedef struct {
    const sb_loops *loops;
    sb_map_loop *general;
    sb_usual_loop *usual;
    int group; /* of the usual loop */
    sb_singles_path_loop *singles_path;
    const sb_single_loops *narrowing; /* if a format of 16 bits goes by way of float32 */
} sb_map_means;

/* The values that are still to be done. Their count is a multiple of the lanes. */
typedef struct {
    sb_format format;
    sb_i64 count;
    char *out;
    sb_inputs inputs;
} sb_map_rest;

bool sb_is_arithmetic(sb_i64 function);

/* For a conversion it is empty. */
sb_map_means sb_means_of(sb_isa isa, const sb_map_plan *plan);

/* `pause` is the number of values to do before the singles path is tried again. It starts at zero,
   and carries over from one piece of an array to the next. */
void sb_map_values(const sb_map_means *means, sb_map_rest rest, sb_i64 *pause);

#endif
