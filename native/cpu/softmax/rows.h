/* Reads and writes the rows of logsumexp, softmax and log_softmax. Short rows go many at a time. A
   longer one is read in several passes, and threads share each pass if the row is very long. */
#ifndef SAMEBITS_CPU_SOFTMAX_ROWS_H
#define SAMEBITS_CPU_SOFTMAX_ROWS_H

#include <pthread.h>

#include <samebits/softmax/logsumexp_long.h>

#include "../runtime/context.h"
#include "../runtime/staging.h"
#include "loops.h"

/* In terms; about twice the time that it takes to start and join a thread. */
enum { SB_ROW_CHUNK = 1 << 17 };

typedef struct {
    const sb_reduce_plan *plan;
    const sb_loops *loops;
    const sb_softmax_loops *softmax;
    const sb_excess_loops *excess;
    sb_context *context;
} sb_softmax_job;

/* One thread's buffers. A row that fits them is read once, and its terms are found once. */
typedef struct {
    void *x_room, *rounded;
    double *terms, *results;
    const void *x; /* null, or the piece that was read last */
    sb_i64 x_start;
} sb_row_buffers;

sb_row_buffers sb_take_row_buffers(sb_workspace *space, const sb_reduce_plan *plan);

typedef struct sb_row sb_row;
typedef void sb_row_step(sb_row *row, sb_row_buffers *buffers, sb_piece piece);

/* The work on one row. A step changes it only between sb_lock_row and sb_unlock_row. */
struct sb_row {
    const sb_softmax_job *job;
    sb_row_buffers *buffers; /* of the thread that owns the row */
    sb_i64 start;
    sb_row_step *step;
    pthread_mutex_t lock;
    double largest;
    sb_row_sum sum;
    union {
        struct {
            sb_row_excess excess;
            sb_long_pass pass;
            sb_long_sum long_sum;
        } logsumexp;
        struct {
            double normaliser, doubt;
            bool undecided;
            sb_accumulator exact_sum;
        } softmax;
    };
};

SB_INLINE bool sb_shares_rows(const sb_reduce_plan *plan)
{
    return plan->terms >= 2LL * SB_ROW_CHUNK;
}

SB_INLINE sb_piece sb_piece_of_doubles(const sb_softmax_job *job, sb_i64 start, sb_i64 count)
{
    return sb_make_piece(job->loops, SB_FLOAT64, start, (int)count, job->loops->lanes);
}

/* As sb_in_place, but only if aligned, since some steps take the items as C values. */
SB_INLINE void *sb_aligned_in_place(const sb_view *view, sb_piece piece)
{
    void *items = sb_in_place(view, piece);
    return (size_t)items & (size_t)(view->item_bytes - 1) ? NULL : items;
}

/* What `where` leaves out is −∞, and so is the padding. */
sb_logits sb_read_logits(const sb_softmax_job *job, sb_row_buffers *buffers, sb_piece piece);

/* Rounds the buffers' results to out's format, and writes them. */
void sb_write_results(const sb_softmax_job *job, sb_row_buffers *buffers, sb_piece piece);

/* Runs `step` on each piece of the row. These three return false if the call has been given up. */
bool sb_run_pass(sb_row *row, sb_row_step *step, sb_i64 chunk);

/* Turns to the row of this index, and finds its largest value. */
bool sb_start_row(sb_row *row, sb_i64 index);

/* Sums the terms from nothing, with a step that ends in sb_add_to_row, if `largest` is finite. */
bool sb_sum_row(sb_row *row, sb_row_step *add_terms);

void sb_add_to_row(sb_row *row, sb_row_sum part);
void sb_lock_row(sb_row *row);
void sb_unlock_row(sb_row *row);

#endif
