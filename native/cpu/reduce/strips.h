/* Gives a strip of columns its terms, from views of any layout. */
#ifndef SAMEBITS_CPU_STRIPS_H
#define SAMEBITS_CPU_STRIPS_H

#include "loops.h"
#include "outputs.h"

enum { SB_STRIP_COLUMNS = 1024 }; /* at most */

/* An input as a matrix: where each row starts, and the columns of the first row. */
typedef struct {
    sb_view rows, columns;
} sb_split_input;

typedef struct {
    const sb_reduce_plan *plan;
    const sb_loops *loops;
    const sb_column_loops *column_loops;
    sb_split_input x, y, where;
    bool in_lines;
    int copied_lines; /* how many are copied at once; 0 if they are read in place */
    int widest;       /* strip, with its padding */
} sb_column_job;

typedef struct {
    void *columns, *imaginary_columns;
    double *subtrees, *results, *maxima;
    int *undecided;
    char *x_copies, *y_copies; /* a batch of each */
    unsigned char *masks;
    sb_output_buffers listed;
} sb_column_buffers;

void sb_split_view(sb_split_input *split, const sb_view *view, sb_i64 terms);

sb_column_buffers sb_take_column_buffers(sb_workspace *space, const sb_column_job *job);

/* The first strip of the outputs [start, end): a wide one if its rows need no copy. */
sb_piece sb_first_strip(const sb_column_job *job, sb_i64 start, sb_i64 end);

/* Starts the strip of that piece, and gives it all of its rows. */
void sb_add_rows(const sb_column_job *job, const sb_column_buffers *buffers, sb_strip *strip,
                 sb_piece piece);

/* Starts a strip with the first of the outputs [start, end), and gives it all of its terms, in
   rows or in lines. */
sb_piece sb_add_strip(const sb_column_job *job, const sb_column_buffers *buffers, sb_strip *strip,
                      sb_i64 start, sb_i64 end);

#endif
