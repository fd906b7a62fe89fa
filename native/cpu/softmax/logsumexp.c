#include "logsumexp.h"

#include <samebits/tables/middle.h>

#include "../runtime/watch.h"

enum {
    EXCESS_CHUNK = 1 << 14, /* SB_ROW_CHUNK, for the middle path, */
    LONG_CHUNK = 1 << 10,   /* and for the second tier */
    STOP_INTERVAL = 128     /* terms; in the last pass, a few hundredths of a second */
};

static void add_terms(sb_row *row, sb_row_buffers *buffers, sb_piece piece)
{
    sb_logits x = sb_read_logits(row->job, buffers, piece);
    sb_add_to_row(row, row->job->softmax->logsumexp_terms(x, piece.padded, row->largest));
}

static void add_to_excess(sb_row *row, sb_row_buffers *buffers, sb_piece piece)
{
    const sb_excess_loops *loops = row->job->excess;
    sb_row_excess part = loops->terms(sb_read_logits(row->job, buffers, piece), piece.padded);
    sb_lock_row(row);
    loops->merge(&row->logsumexp.excess, &part);
    sb_unlock_row(row);
}

static void add_long_terms(sb_row *row, sb_row_buffers *buffers, sb_piece piece)
{
    sb_logits x = sb_read_logits(row->job, buffers, piece);
    sb_long_sum part = {0};
    for (int i = 0; i < piece.count && (i % STOP_INTERVAL || !sb_is_stopped()); i++)
        sb_long_sum_add(&part, sb_load_logits(x, i), &row->logsumexp.pass);
    sb_lock_row(row);
    sb_long_sum_merge(&row->logsumexp.long_sum, &part);
    sb_unlock_row(row);
}

/* Returns false if the call has been given up. */
static bool logsumexp_row(sb_row *row, sb_i64 index, double *result)
{
    sb_format format = (sb_format)row->job->plan->out.kind;
    if (!sb_start_row(row, index) || !sb_sum_row(row, add_terms))
        return false;
    if (row->job->softmax->logsumexp(&row->sum, row->largest, format, result))
        return true;

    if (row->job->excess->terms && -SB_SERIES_REACH < *result && *result < SB_SERIES_REACH) {
        row->logsumexp.excess = (sb_row_excess){0};
        if (!sb_run_pass(row, add_to_excess, EXCESS_CHUNK))
            return false;
        if (row->job->excess->logsumexp(&row->logsumexp.excess, format, result))
            return true;
    }

    sb_long_sum *sum = &row->logsumexp.long_sum;
    row->logsumexp.pass = sb_first_long_pass(row->largest);
    do {
        *sum = (sb_long_sum){0};
        if (!sb_run_pass(row, add_long_terms, LONG_CHUNK) || sb_is_stopped())
            return false;
    } while (!sb_long_sum_round(sum, &row->logsumexp.pass, row->largest, format, result));
    return true;
}

void sb_logsumexp_rows(sb_row *row, sb_i64 first, int count)
{
    const sb_softmax_job *job = row->job;
    sb_i64 length = job->plan->terms;
    double *results = row->buffers->results;
    bool undecided[SB_BLOCK_TERMS];
    if (length <= SB_SHORT_ROW) {
        sb_piece piece = sb_piece_of_doubles(job, first * length, count * length);
        const double *x = length ? sb_read_logits(job, row->buffers, piece).address : results;
        job->softmax->short_logsumexp(results, undecided, x, count, (int)length,
                                      (sb_format)job->plan->out.kind);
        if (job->excess->short_rows)
            job->excess->short_rows(results, undecided, x, count, (int)length,
                                    (sb_format)job->plan->out.kind);
    }
    for (int i = 0; i < count; i++)
        if ((length > SB_SHORT_ROW || undecided[i]) && !logsumexp_row(row, first + i, results + i))
            return;
    sb_write_results(job, row->buffers, sb_piece_of_doubles(job, first, count));
}
