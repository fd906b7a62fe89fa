/* The tiles of a patch: the outputs of a matrix product that one thread works on at a time. */
#ifndef SAMEBITS_CPU_MATMUL_LOOPS_H
#define SAMEBITS_CPU_MATMUL_LOOPS_H

#include "isa.h"
#include "matrix.h"

/* A patch, with one block of its terms. Every buffer has room for whole panels of lines. */
typedef struct {
    sb_panels rows, columns;
    sb_i64 row_line_step, row_term_step; /* within a panel of rows, which may be left in place */
    bool first_block, last_block;

    char *results; /* in the panels' format */
    sb_i64 result_step;

    /* For the exact method. */
    void *row_surveys, *column_surveys, *tallies;
    sb_format result_format;
    int depth;
    bool again; /* only tiles with an undecided result are left to do */
} sb_patch;

typedef struct {
    void (*add_fixed)(const sb_patch *patch);
    /* For a patch of one output, without panels. The block is padded to its full length. */
    void (*add_lone_fixed)(const sb_patch *patch, const sb_block *block);
    /* After the last block, it rounds, and returns the number of results that are undecided. */
    int (*add_exact)(const sb_patch *patch);
} sb_matmul_loops;

SB_DECLARE_PER_ISA(sb_matmul_loops);

#endif
