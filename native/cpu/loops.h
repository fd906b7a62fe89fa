/* The loops over contiguous values. loops.c is compiled once for each instruction set. */
#ifndef SAMEBITS_CPU_LOOPS_H
#define SAMEBITS_CPU_LOOPS_H

#include <samebits/functions.h>
#include <samebits/plan.h>
#include <samebits/reduce/total.h>

#define SB_FUNCTION_ID(name, arity) SB_FUNCTION_##name,
enum { SB_FUNCTIONS(SB_FUNCTION_ID) SB_FUNCTION_COUNT };

typedef struct {
    const void *arrays[SB_MAX_INPUTS];
} sb_inputs;

/* `count` is a multiple of the number of lanes. `out` may be one of the inputs. */
typedef void sb_map_loop(sb_format format, sb_i64 count, void *out, const sb_inputs *inputs);

typedef struct {
    const char *name;
    int lanes;
    int block_granule;
    sb_map_loop *map[SB_FUNCTION_COUNT];
    void (*convert)(sb_i64 count, void *out, sb_format to, const void *x, sb_format from);
    void (*add_block)(sb_total *total, const sb_block *block, bool exactly);
    double (*tree_block)(const sb_block *block);
} sb_loops;

extern const sb_loops sb_loops_scalar, sb_loops_avx2, sb_loops_avx512, sb_loops_neon;

/* Those of the instruction set in use. A call asks once, and keeps the answer. */
const sb_loops *sb_current_loops(void);

#endif
