/* Threads share out the outputs if those are short, and otherwise the terms of each. */
#include "outputs.h"

#include <pthread.h>

#include <samebits/sum/extreme.h>
#include <samebits/sum/tree.h>

#include "../runtime/dispatch.h"
#include "../runtime/watch.h"
#include "scaling.h"

enum {
    OUTPUT_COST = 512, /* the fixed cost of an output, in terms */
    MOST_SUBTREES = 1024,
    FEW_TERMS = 512 /* too few to repay a first tier, which goes over its first block twice */
};

typedef struct {
    const sb_reduce_plan *plan;
    const sb_loops *loops;
    sb_context *context; /* null unless threads share the terms of each output */
    bool skips_first_tier;
} reduce_job;

/* What an exact reduction knows of some terms. All but a variance leave moments.squares empty. */
typedef struct {
    sb_moments moments;
    double maximum; /* of the upright terms */
} summary;

/* The work on one output, which threads may share. */
typedef struct {
    reduce_job job;
    sb_i64 first_term;
    pthread_mutex_t lock;
    summary summary;
    bool exactly;
    sb_i64 exponent; /* of a product */
    sb_i64 subtree_terms;
    sb_output_buffers buffers; /* of the thread that owns the output */
} output_job;

sb_output_buffers sb_take_output_buffers(sb_workspace *space, const sb_reduce_plan *plan)
{
    sb_output_buffers buffers = {sb_take_block_buffers(space, plan), NULL, NULL};
    if (sb_is_fixed((sb_reduction)plan->reduction)) {
        sb_i64 subtrees = sb_lesser(plan->terms / SB_REDUCE_CHUNK + 1, MOST_SUBTREES);
        buffers.subtrees = sb_take(space, subtrees * (sb_i64)sizeof(double));
    }
    if (plan->complex_terms)
        buffers.real_sum = sb_take(space, sizeof *buffers.real_sum);
    return buffers;
}

static void clear_summary(summary *known)
{
    /* One output's scale is a good guess at the next one's. */
    int scales[] = {known->moments.sum.scale, known->moments.squares.scale};
    sb_bounded_sum_clear(&known->moments.sum);
    sb_bounded_sum_clear(&known->moments.squares);
    known->moments.sum.scale = scales[0];
    known->moments.squares.scale = scales[1];
    known->maximum = -SB_INFINITY;
}

static void add_piece(const output_job *output, sb_block_buffers buffers, summary *known,
                      sb_piece piece)
{
    const sb_reduce_plan *plan = output->job.plan;
    const sb_loops *loops = output->job.loops;
    sb_bounded_sum *sum = &known->moments.sum;
    sb_i64 kept = 0;
    sb_block block = sb_read_block(plan, piece, buffers, &kept);

    if (block.reduction == SB_MAX || block.reduction == SB_MIN) {
        known->maximum = sb_maximum(known->maximum, loops->block_maximum(&block));
    } else if (sb_is_spread(block.reduction)) {
        int numbers = loops->add_moments(&known->moments, &block, output->exactly, buffers.y);
        if (numbers < kept && !plan->skip_nan)
            sum->accumulator.flags |= SB_SAW_NAN;
        kept = numbers;
    } else {
        if (plan->skip_nan) {
            kept -= loops->drop_nans(buffers.x, &block);
            block.x = buffers.x;
        }
        if (block.reduction == SB_MEAN)
            block.reduction = SB_SUM;
        loops->add_block(sum, &block, output->exactly);
    }
    sum->included += kept;
}

static void add_terms(const output_job *output, sb_block_buffers buffers, summary *known,
                      sb_i64 start, sb_i64 end)
{
    const sb_loops *loops = output->job.loops;
    sb_format format = (sb_format)output->job.plan->format;
    for (sb_i64 i = start; i < end;) {
        if (i > start && i % SB_REDUCE_CHUNK == 0 && sb_is_stopped())
            break;
        sb_piece piece = sb_first_piece(loops, format, output->first_term + i,
                                        output->first_term + end, loops->block_granule);
        add_piece(output, buffers, known, piece);
        i += piece.count;
    }
}

static void add_chunk(void *argument, sb_workspace space, sb_i64 start, sb_i64 end)
{
    output_job *output = argument;
    summary part = {.maximum = -SB_INFINITY};
    add_terms(output, sb_take_block_buffers(&space, output->job.plan), &part, start, end);
    pthread_mutex_lock(&output->lock);
    sb_bounded_sum_merge(&output->summary.moments.sum, &part.moments.sum);
    sb_bounded_sum_merge(&output->summary.moments.squares, &part.moments.squares);
    output->summary.maximum = sb_maximum(output->summary.maximum, part.maximum);
    pthread_mutex_unlock(&output->lock);
}

/* Returns false if the result is in doubt. */
static bool round_summary(const output_job *output, double *result)
{
    const sb_reduce_plan *plan = output->job.plan;
    const summary *known = &output->summary;
    sb_reduction reduction = (sb_reduction)plan->reduction;
    sb_format format = (sb_format)plan->out.kind;
    switch (reduction) {
    case SB_MAX:
    case SB_MIN: *result = sb_canonical(sb_upright(known->maximum, reduction)); return true;
    case SB_MEAN: return sb_mean_round(&known->moments.sum, format, result);
    case SB_VAR:
    case SB_STD:
        return sb_variance_round(&known->moments, output->buffers.real_sum, plan->ddof,
                                 reduction == SB_STD, format, result);
    default: return sb_bounded_sum_round(&known->moments.sum, reduction, format, result);
    }
}

static void add_all_terms(output_job *output)
{
    sb_i64 terms = output->job.plan->terms;
    if (output->job.context)
        sb_run_chunks(output->job.context, add_chunk, output, terms, SB_REDUCE_CHUNK);
    else
        add_terms(output, output->buffers.blocks, &output->summary, 0, terms);
}

/* They get a sum of their own, but their squares join those of the real parts. */
static void add_imaginary_parts(output_job *output)
{
    sb_i64 distance = output->job.plan->outputs * output->job.plan->terms;
    *output->buffers.real_sum = output->summary.moments.sum;
    sb_bounded_sum_clear(&output->summary.moments.sum);
    output->summary.moments.sum.scale = output->buffers.real_sum->scale;
    output->first_term += distance;
    add_all_terms(output);
    output->first_term -= distance;
}

static double exact_result(output_job *output)
{
    const sb_reduce_plan *plan = output->job.plan;
    double result;
    for (output->exactly = output->job.skips_first_tier;; output->exactly = true) {
        clear_summary(&output->summary);
        add_all_terms(output);
        if (plan->complex_terms)
            add_imaginary_parts(output);
        if (round_summary(output, &result))
            return result;
    }
}

static void start_tree(sb_tree *tree, const sb_reduce_plan *plan)
{
    sb_tree_start(tree, (sb_format)plan->format);
    tree->multiplies = plan->reduction == SB_PROD;
}

static void sum_subtree(output_job *output, sb_block_buffers buffers, sb_i64 start, sb_i64 end)
{
    const sb_reduce_plan *plan = output->job.plan;
    const sb_loops *loops = output->job.loops;
    sb_i64 included = 0;
    sb_tree tree;
    start_tree(&tree, plan);
    int leaves = tree.multiplies ? SB_PRODUCT_LEAVES : SB_BLOCK_TERMS;
    for (sb_i64 i = start; i < end; i += leaves) {
        if (i > start && i % SB_REDUCE_CHUNK == 0 && sb_is_stopped())
            break;
        sb_piece piece = sb_make_piece(loops, tree.format, output->first_term + i,
                                       (int)sb_lesser(end - i, leaves), loops->block_granule);
        sb_block block = sb_read_block(plan, piece, buffers, &included);
        sb_tree_push(&tree, tree.multiplies
                                ? loops->product_subtree(block.x, block.count, &tree.exponent)
                                : loops->tree_block(&block));
    }
    output->buffers.subtrees[start / output->subtree_terms] = sb_tree_root(&tree);
    pthread_mutex_lock(&output->lock);
    output->summary.moments.sum.included += included;
    output->exponent += tree.exponent;
    pthread_mutex_unlock(&output->lock);
}

static void sum_chunk(void *argument, sb_workspace space, sb_i64 start, sb_i64 end)
{
    output_job *output = argument;
    sum_subtree(output, sb_take_block_buffers(&space, output->job.plan), start, end);
}

static double fixed_result(output_job *output)
{
    const sb_reduce_plan *plan = output->job.plan;
    bool shared = output->job.context != NULL;
    output->summary.moments.sum.included = output->exponent = 0;
    output->subtree_terms = shared ? SB_REDUCE_CHUNK : 2 * SB_REDUCE_CHUNK;
    while (sb_divide_up(plan->terms, output->subtree_terms) > MOST_SUBTREES)
        output->subtree_terms *= 2;
    if (shared)
        sb_run_chunks(output->job.context, sum_chunk, output, plan->terms, output->subtree_terms);
    else
        sum_subtree(output, output->buffers.blocks, 0, plan->terms);

    if (shared && sb_is_stopped())
        return 0;

    sb_tree tree;
    start_tree(&tree, plan);
    for (sb_i64 i = 0; i < sb_divide_up(plan->terms, output->subtree_terms); i++)
        sb_tree_push(&tree, output->buffers.subtrees[i]);
    double root = sb_tree_root(&tree);
    if (tree.multiplies)
        return sb_canonical(sb_restore_exponent(root, (double)(output->exponent + tree.exponent)));
    return output->summary.moments.sum.included ? sb_canonical(root) : 0;
}

static void start_outputs(output_job *output, reduce_job job, sb_output_buffers buffers)
{
    output->job = job;
    output->buffers = buffers;
    output->summary = (summary){0};
    output->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
}

/* Returns false if the call has been given up. */
static bool write_output(output_job *output, sb_i64 index)
{
    const sb_reduce_plan *plan = output->job.plan;
    output->first_term = index * plan->terms;
    double result =
        sb_is_fixed((sb_reduction)plan->reduction) ? fixed_result(output) : exact_result(output);
    if (plan->terms >= SB_BLOCK_TERMS && sb_is_stopped())
        return false;
    sb_piece piece = sb_make_piece(output->job.loops, (sb_format)plan->out.kind, index, 1, 1);
    sb_u64 stored;
    sb_store(&stored, 0, result, piece.format);
    sb_write_piece(&plan->out, piece, NULL, &stored);
    return true;
}

static void reduce_outputs(void *argument, sb_workspace space, sb_i64 start, sb_i64 end)
{
    const reduce_job *job = argument;
    output_job output;
    start_outputs(&output, *job, sb_take_output_buffers(&space, job->plan));
    while (start < end && write_output(&output, start))
        start++;
    pthread_mutex_destroy(&output.lock);
}

void sb_reduce_listed(const sb_reduce_plan *plan, const sb_loops *loops, sb_output_buffers buffers,
                      sb_i64 first, const int *offsets, int count)
{
    output_job output;
    start_outputs(&output, (reduce_job){plan, loops, NULL, plan->terms <= FEW_TERMS}, buffers);
    for (int i = 0; i < count && write_output(&output, first + offsets[i]);)
        i++;
    pthread_mutex_destroy(&output.lock);
}

bool sb_reduce_outputs(sb_context *context, const sb_reduce_plan *plan)
{
    sb_workspace measured = {0};
    sb_take_output_buffers(&measured, plan);
    if (!sb_reserve(context, measured))
        return false;
    sb_isa isa = sb_current_isa();
    bool shared = sb_shares_terms(plan);
    /* The second tier is far slower on terms that need scaling. */
    bool skips_first_tier =
        plan->terms <= FEW_TERMS && !sb_seems_to_need_scaling(plan, true, 0, plan->outputs);
    reduce_job job = {plan, SB_FOR_ISA(isa, sb_loops), shared ? context : NULL, skips_first_tier};
    sb_i64 chunk =
        shared ? plan->outputs : sb_divide_up(SB_REDUCE_CHUNK, plan->terms + OUTPUT_COST);
    sb_run_chunks(context, reduce_outputs, &job, plan->outputs, chunk);
    return true;
}
