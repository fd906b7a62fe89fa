#include "softmax.h"

#include "../runtime/dispatch.h"
#include "../runtime/watch.h"
#include "logsumexp.h"
#include "normalise.h"

enum { ROW_COST = 8 }; /* the fixed cost of a row, in terms */

/* Short rows fill a block, in whole vectors. */
static sb_i64 rows_at_once(const sb_softmax_job *job)
{
    sb_i64 length = job->plan->terms;
    if (length == 0 || length > SB_SHORT_ROW)
        return SB_BLOCK_TERMS;
    return SB_BLOCK_TERMS / length & -job->loops->lanes;
}

static void run_rows(void *argument, sb_workspace space, sb_i64 start, sb_i64 end)
{
    sb_row row;
    row.job = argument;
    sb_row_buffers buffers = sb_take_row_buffers(&space, row.job->plan);
    row.buffers = &buffers;
    row.lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;

    const sb_reduce_plan *plan = row.job->plan;
    sb_i64 batch = rows_at_once(row.job);
    for (; start < end && !(sb_shares_rows(plan) && sb_is_stopped()); start += batch) {
        int count = (int)sb_lesser(end - start, batch);
        buffers.x = NULL;
        if (plan->reduction == SB_LOGSUMEXP)
            sb_logsumexp_rows(&row, start, count);
        else
            sb_normalise_rows(&row, start, count);
    }
    pthread_mutex_destroy(&row.lock);
}

bool sb_softmax_family(sb_context *context, const sb_reduce_plan *plan)
{
    sb_workspace measured = {0};
    sb_take_row_buffers(&measured, plan);
    if (!sb_reserve(context, measured))
        return false;
    sb_isa isa = sb_current_isa();
    sb_softmax_job job = {plan, SB_FOR_ISA(isa, sb_loops), SB_FOR_ISA(isa, sb_softmax_loops),
                          SB_FOR_ISA(isa, sb_excess_loops), context};
    sb_i64 rows = job.plan->outputs;
    sb_i64 few = sb_divide_up(SB_ROW_CHUNK, job.plan->terms + ROW_COST);
    sb_run_chunks(context, run_rows, &job, rows, sb_shares_rows(job.plan) ? rows : few);
    return true;
}
