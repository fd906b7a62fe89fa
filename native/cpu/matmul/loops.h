/* The tiles of a patch: the outputs of a matrix product that one thread works on at a time. */
#ifndef SAMEBITS_CPU_MATMUL_LOOPS_H
#define SAMEBITS_CPU_MATMUL_LOOPS_H

#include "../runtime/isa.h"
#include "band.h"
#include "matrix.h"

/* A patch, with one block of its terms. Every buffer has room for whole panels of lines. */
typedef struct {
    sb_panels rows, columns;
    sb_i64 row_line_step, row_term_step; /* within a panel of rows, which may be left in place */
    bool first_block, last_block;
    sb_band band; /* the results that are wanted; any other may be left unset */

    char *results; /* in the panels' format */
    sb_i64 result_step;

    /* For the exact method. */
    void *row_surveys, *column_surveys, *dots;
    void *row_scales, *column_scales; /* in use once the patch `is_scaled` */
    bool is_scaled;
    bool *doubtful_rows; /* set for each row in which a result is left undecided */
    sb_format result_format;
    int depth;
    bool again; /* only tiles with an undecided result are left to do */
} sb_patch;

/* Of some results in a row, which is marked if there are any. */
SB_INLINE int sb_count_undecided(const sb_patch *patch, int row, sb_mask undecided)
{
    int count = 0;
    if (SB_RARELY(sb_any(undecided))) {
        patch->doubtful_rows[row] = true;
        for (int lane = 0; lane < SB_LANES; lane++)
            count += sb_mask_lane(undecided, lane);
    }
    return count;
}

enum { SB_PATCH_NEEDS_SCALING = -1 };

typedef struct {
    void (*add_fixed)(const sb_patch *patch);
    /* For a patch of one output, without panels. The block is padded to its full length. */
    void (*add_lone_fixed)(const sb_patch *patch, const sb_block *block);
    /* After the last block, it rounds, and returns the number of results that are undecided. At any
       block it may do nothing, and return SB_PATCH_NEEDS_SCALING. */
    int (*add_exact)(const sb_patch *patch);
    /* Fits the scales to one more block. */
    void (*widen_scales)(const sb_patch *patch);
    /* results[i] = fma(alpha, results[i], beta·old[i]), or alpha·results[i] if `old` is null. The
       piece is padded to a whole panel. */
    void (*update)(char *results, const char *old, sb_piece piece, double alpha, double beta);
} sb_matmul_loops;

/* The most in a row of results, where a vector multiplies a matrix in place. */
enum { SB_MATVEC_BYTES = SB_BLOCK_TERMS * sizeof(float) };

/* The same for a patch of one row, x, and up to SB_BLOCK_TERMS terms, without panels. The columns
   are the matrix's lines, which at their full length pass sb_suits_vectors. */
typedef struct {
    /* The results are in the least format of a panel of the matrix. */
    void (*add_fixed)(const sb_patch *patch, const char *x, const sb_matrix *matrix);
    /* It may count an undecided result twice. */
    int (*add_exact)(const sb_patch *patch, const char *x, const sb_matrix *matrix);
} sb_matvec_loops;

SB_DECLARE_PER_ISA(sb_matmul_loops);
SB_DECLARE_PER_ISA(sb_matvec_loops);

#endif
