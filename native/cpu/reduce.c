/* Reductions over arrays. Threads share out the outputs if those are short, and otherwise the terms
   of one output at a time. */
#include <pthread.h>

#include <samebits/reduce/tree.h>

#include "private.h"
#include "staging.h"
#include "threads.h"

enum {
    REDUCE_CHUNK = 1
        << 19,         /* terms; about twice the time that it takes to start and join a thread */
    OUTPUT_COST = 512, /* the fixed cost of an output, in terms */
    MOST_SUBTREES = 1024,
    FEW_TERMS = 512 /* too few to repay a first tier, which goes over its first block twice */
};

typedef struct {
    const sb_reduce_plan *plan;
    const sb_loops *loops;
} reduce_job;

/* The work on one output, which threads may share. */
typedef struct {
    reduce_job job;
    sb_i64 first_term;
    pthread_mutex_t lock;
    sb_total total;
    bool exactly;
    sb_i64 subtree_terms;
    double subtrees[MOST_SUBTREES];
} output_job;

typedef struct {
    sb_buffer x, y;
} block_buffers;

/* Adds the number of terms that `where` leaves in to `included`. */
static sb_block read_block(const sb_reduce_plan *plan, sb_piece piece, block_buffers *buffers,
                           sb_i64 *included)
{
    bool masked = sb_is_present(&plan->where);
    bool paired = sb_is_present(&plan->y);
    sb_block block = {NULL, NULL, piece.padded, piece.format, (sb_reduction)plan->reduction};
    if (!masked) {
        block.x = sb_in_place(&plan->x, piece);
        block.y = paired ? sb_in_place(&plan->y, piece) : NULL;
    }
    if (!block.x)
        block.x = sb_read_piece(&plan->x, piece, -0.0, &buffers->x);
    if (paired && !block.y)
        block.y = sb_read_piece(&plan->y, piece, 0.0, &buffers->y);

    int kept = piece.count;
    if (masked) {
        unsigned char mask[SB_BLOCK_TERMS];
        sb_read_mask(&plan->where, piece, mask);
        kept = sb_apply_mask(&buffers->x, piece, mask, -0.0);
        if (paired)
            sb_apply_mask(&buffers->y, piece, mask, 0.0);
    }
    *included += kept;
    return block;
}

static void add_terms(const output_job *output, sb_total *total, sb_i64 start, sb_i64 end)
{
    const sb_reduce_plan *plan = output->job.plan;
    const sb_loops *loops = output->job.loops;
    block_buffers buffers;
    for (start += output->first_term, end += output->first_term; start < end;) {
        sb_piece piece =
            sb_first_piece(loops, (sb_format)plan->format, start, end, loops->block_granule);
        sb_block block = read_block(plan, piece, &buffers, &total->included);
        loops->add_block(total, &block, output->exactly);
        start += piece.count;
    }
}

static void add_chunk(void *context, sb_i64 start, sb_i64 end)
{
    output_job *output = context;
    sb_total part = {0};
    add_terms(output, &part, start, end);
    pthread_mutex_lock(&output->lock);
    sb_total_merge(&output->total, &part);
    pthread_mutex_unlock(&output->lock);
}

static double exact_result(output_job *output, bool shared)
{
    const sb_reduce_plan *plan = output->job.plan;
    double result;
    for (output->exactly = plan->terms <= FEW_TERMS;; output->exactly = true) {
        sb_total_clear(&output->total);
        if (shared)
            sb_run_chunks(add_chunk, output, plan->terms, REDUCE_CHUNK);
        else
            add_terms(output, &output->total, 0, plan->terms);
        if (sb_total_round(&output->total, (sb_reduction)plan->reduction, (sb_format)plan->out.kind,
                           &result))
            return result;
    }
}

static void sum_subtree(void *context, sb_i64 start, sb_i64 end)
{
    output_job *output = context;
    const sb_reduce_plan *plan = output->job.plan;
    const sb_loops *loops = output->job.loops;
    block_buffers buffers;
    sb_i64 included = 0;
    sb_tree tree;
    sb_tree_start(&tree, (sb_format)plan->format);
    for (sb_i64 i = start; i < end; i += SB_BLOCK_TERMS) {
        if (i > start && i % REDUCE_CHUNK == 0 && sb_is_stopped())
            break;
        sb_piece piece =
            sb_make_piece(loops, tree.format, output->first_term + i,
                          (int)sb_lesser(end - i, SB_BLOCK_TERMS), loops->block_granule);
        sb_block block = read_block(plan, piece, &buffers, &included);
        sb_tree_push(&tree, loops->tree_block(&block));
    }
    output->subtrees[start / output->subtree_terms] = sb_tree_root(&tree);
    pthread_mutex_lock(&output->lock);
    output->total.included += included;
    pthread_mutex_unlock(&output->lock);
}

static double fixed_result(output_job *output, bool shared)
{
    const sb_reduce_plan *plan = output->job.plan;
    output->total.included = 0;
    output->subtree_terms = shared ? REDUCE_CHUNK : 2 * REDUCE_CHUNK;
    while (sb_divide_up(plan->terms, output->subtree_terms) > MOST_SUBTREES)
        output->subtree_terms *= 2;
    if (shared)
        sb_run_chunks(sum_subtree, output, plan->terms, output->subtree_terms);
    else
        sum_subtree(output, 0, plan->terms);

    if (shared && sb_is_stopped())
        return 0;

    sb_tree tree;
    sb_tree_start(&tree, (sb_format)plan->format);
    for (sb_i64 i = 0; i < sb_divide_up(plan->terms, output->subtree_terms); i++)
        sb_tree_push(&tree, output->subtrees[i]);
    return output->total.included ? sb_canonical(sb_tree_root(&tree)) : 0;
}

static bool shares_terms(const sb_reduce_plan *plan) { return plan->terms >= 2LL * REDUCE_CHUNK; }

static void reduce_outputs(void *context, sb_i64 start, sb_i64 end)
{
    output_job output;
    output.job = *(const reduce_job *)context;
    output.total = (sb_total){0};
    output.lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;

    const sb_reduce_plan *plan = output.job.plan;
    sb_format format = (sb_format)plan->out.kind;
    for (sb_i64 i = start; i < end; i++) {
        output.first_term = i * plan->terms;
        double result = sb_is_fixed((sb_reduction)plan->reduction)
                            ? fixed_result(&output, shares_terms(plan))
                            : exact_result(&output, shares_terms(plan));
        if (shares_terms(plan) && sb_is_stopped())
            break;
        sb_u64 stored;
        sb_store(&stored, 0, result, format);
        sb_write_piece(&plan->out, sb_make_piece(output.job.loops, format, i, 1, 1), NULL, &stored);
    }
    pthread_mutex_destroy(&output.lock);
}

void sb_private_reduce(const void *plan)
{
    sb_isa isa = sb_current_isa();
    reduce_job job = {plan, SB_FOR_ISA(isa, sb_loops)};
    sb_i64 outputs = job.plan->outputs;
    sb_i64 chunk = shares_terms(job.plan)
                       ? outputs
                       : sb_divide_up(REDUCE_CHUNK, job.plan->terms + OUTPUT_COST);
    sb_run_chunks(reduce_outputs, &job, outputs, chunk);
}

void sb_private_reduce_flat(int reduction, int format, long long count, void *out, const void *x,
                            const void *y)
{
    sb_reduce_plan plan;
    plan.reduction = reduction;
    plan.format = format == SB_FLOAT64 ? SB_FLOAT64 : SB_FLOAT32;
    plan.outputs = 1;
    plan.terms = count;
    sb_set_flat_view(&plan.out, out, format, 1);
    sb_set_flat_view(&plan.where, NULL, format, count);
    sb_set_flat_view(&plan.x, x, format, count);
    sb_set_flat_view(&plan.y, y, format, count);
    sb_private_reduce(&plan);
}
