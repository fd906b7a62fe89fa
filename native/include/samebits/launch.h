/* What the kernels take beside a plan. Python fills these in, through cffi. They are not a public
   interface. */
#ifndef SAMEBITS_LAUNCH_H
#define SAMEBITS_LAUNCH_H

#include "plan.h"

/* cffi: begin */

/* One launch of a reduction: see kernels/teams.cuh. */
typedef struct {
    sb_i64 length;             /* of an output, in terms or in the folds of an earlier launch */
    sb_i64 parts, part_length; /* a power of two, so that a part is a subtree */
    sb_i64 lanes;
} sb_stage;

typedef struct {
    sb_i64 first_output, outputs;
    sb_stage stage;
    const double *largest; /* for the softmax family: each output's largest term */
    void *passes;          /* for logsumexp's second tier: what each output's last pass learnt */
    sb_i64 is_first_pass;
    sb_u64
        *doubt;   /* null, or a zero that the first tier changes if it leaves work for the second */
    sb_view only; /* if present, the outputs whose items here are decided are left out */
} sb_teams;

/* Some slots of the bins: see kernels/bins.cu. */
typedef struct {
    sb_i64 slots; /* in all; a power of two if there are keys */
    sb_u64 *keys; /* null, or for each slot one more than its bin, or zero */
    sb_u64 *sums; /* for each slot, the bits of its result; undecided if it has no terms */
    sb_i64 first, count;
    sb_i64 levels, top_place;
    sb_i64 copies;   /* of the cells, so that a few bins are not all contended at once */
    void *cells;     /* of 128 bits each */
    unsigned *flags; /* a byte for each slot of the slab, in each copy */
} sb_slab;

/* cffi: end */

#endif
