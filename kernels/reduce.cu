/* Reductions. A thread takes either a whole output, or a part of one. Parts of an exact reduction
   meet by integer atomics, whose order does not matter; parts of a fixed one are subtrees. */
#include <samebits/reduce/total.h>
#include <samebits/reduce/tree.h>

#include "items.cuh"

enum { SB_THREAD_BLOCK_TERMS = 4 * SB_BLOCK_GRANULE };

/* An output's terms first, first + step, …, below end. */
struct sb_term_range {
    sb_i64 output, first, step, end;
};

struct sb_block_buffers {
    sb_u64 x[SB_THREAD_BLOCK_TERMS], y[SB_THREAD_BLOCK_TERMS];
};

/* Takes a block off the front of the range, and counts its terms in `included`. */
SB_OUTLINE sb_block sb_next_block(const sb_reduce_plan *plan, sb_term_range *range,
                                  sb_block_buffers *buffers, sb_i64 *included)
{
    sb_block block = {buffers->x, buffers->y, 0, (sb_format)plan->format,
                      (sb_reduction)plan->reduction};
    do {
        sb_i64 index = range->output * plan->terms + range->first;
        bool used = range->first < range->end && sb_is_selected(&plan->where, index);
        bool paired = used && sb_is_present(&plan->y);
        sb_vf64 x = used ? sb_read_item(&plan->x, index, block.format) : sb_splat(-0.0);
        sb_vf64 y = paired ? sb_read_item(&plan->y, index, block.format) : sb_splat(0);
        sb_store(buffers->x, block.count, x, block.format);
        sb_store(buffers->y, block.count, y, block.format);
        *included += used;
        range->first += range->step;
        block.count++;
    } while (block.count % SB_BLOCK_GRANULE ||
             (block.count < SB_THREAD_BLOCK_TERMS && range->first < range->end));
    return block;
}

SB_INLINE void sb_add_range(const sb_reduce_plan *plan, sb_term_range range, sb_total *total,
                            bool exactly)
{
    sb_block_buffers buffers;
    while (range.first < range.end) {
        sb_block block = sb_next_block(plan, &range, &buffers, &total->included);
        sb_total_add(total, &block, exactly);
    }
}

SB_INLINE double sb_range_subtree(const sb_reduce_plan *plan, sb_term_range range, sb_i64 *included)
{
    sb_block_buffers buffers;
    sb_tree tree;
    sb_tree_start(&tree, (sb_format)plan->format);
    while (range.first < range.end) {
        sb_block block = sb_next_block(plan, &range, &buffers, included);
        sb_tree_push(&tree, sb_tree_block(&block));
    }
    return sb_tree_root(&tree);
}

SB_INLINE void sb_write_tree(const sb_reduce_plan *plan, sb_i64 output, double root,
                             sb_i64 included)
{
    sb_vf64 result = sb_canonical(sb_splat(included ? root : 0));
    sb_write_item(&plan->out, output, result, (sb_format)plan->out.kind);
}

/* Returns false, and writes nothing, if the total is in doubt. */
SB_INLINE bool sb_write_total(const sb_reduce_plan *plan, sb_i64 output, const sb_total *total)
{
    double result;
    sb_format format = (sb_format)plan->out.kind;
    bool decided = sb_total_round(total, (sb_reduction)plan->reduction, format, &result);
    if (decided)
        sb_write_item(&plan->out, output, sb_splat(result), format);
    return decided;
}

extern "C" __global__ void sb_reduce_whole(const __grid_constant__ sb_reduce_plan plan)
{
    sb_total total = {};
    for (sb_i64 output = sb_thread_index(); output < plan.outputs; output += sb_thread_count()) {
        sb_term_range range = {output, 0, 1, plan.terms};
        if (sb_is_fixed((sb_reduction)plan.reduction)) {
            sb_i64 included = 0;
            double root = sb_range_subtree(&plan, range, &included);
            sb_write_tree(&plan, output, root, included);
            continue;
        }
        for (bool exactly = false;; exactly = true) {
            sb_total_clear(&total);
            sb_add_range(&plan, range, &total, exactly);
            if (sb_write_total(&plan, output, &total))
                break;
        }
    }
}

/* It starts as zeros. */
struct sb_shared_total {
    sb_total total;
    bool exactly, written;
};

static_assert(sizeof(sb_shared_total) <= SB_SHARED_TOTAL_BYTES, "the host allocates too little");

SB_INLINE void sb_atomic_add(sb_i64 *sum, sb_i64 x)
{
    if (x)
        atomicAdd((sb_u64 *)sum, (sb_u64)x);
}

/* sb_total_merge, for many threads at once. After the carry, 2^31 parts fit a digit's word. */
SB_INLINE void sb_merge_atomically(sb_total *total, sb_total *part)
{
    sb_accumulator_carry(&part->sum);
    for (int i = part->sum.first; i < part->sum.end; i++)
        sb_atomic_add(&total->sum.digits[i], part->sum.digits[i]);
    atomicOr(&total->sum.flags, part->sum.flags);
    atomicMax(&total->largest, part->largest);
    atomicMax(&total->error_level, part->error_level);
    sb_atomic_add(&total->included, part->included);
    sb_atomic_add(&total->lossy, part->lossy);
}

extern "C" __global__ void sb_reduce_parts(const __grid_constant__ sb_reduce_plan plan,
                                           sb_i64 part_terms, sb_shared_total *totals,
                                           double *subtrees)
{
    sb_i64 parts = sb_divide_up(plan.terms, part_terms);
    sb_total total = {};
    for (sb_i64 i = sb_thread_index(); i < plan.outputs * parts; i += sb_thread_count()) {
        sb_i64 output = i / parts;
        sb_i64 part = i % parts;
        sb_shared_total *shared = &totals[output];
        sb_total_clear(&total);
        if (sb_is_fixed((sb_reduction)plan.reduction)) {
            sb_i64 end = sb_lesser((part + 1) * part_terms, plan.terms);
            sb_term_range range = {output, part * part_terms, 1, end};
            subtrees[i] = sb_range_subtree(&plan, range, &total.included);
            sb_atomic_add(&shared->total.included, total.included);
        } else if (!shared->written) {
            /* Neighbouring threads read neighbouring terms. */
            sb_term_range range = {output, part, parts, plan.terms};
            sb_add_range(&plan, range, &total, shared->exactly);
            sb_merge_atomically(&shared->total, &total);
        }
    }
}

extern "C" __global__ void sb_reduce_finish(const __grid_constant__ sb_reduce_plan plan,
                                            sb_i64 part_terms, sb_shared_total *totals,
                                            double *subtrees)
{
    sb_i64 parts = sb_divide_up(plan.terms, part_terms);
    for (sb_i64 output = sb_thread_index(); output < plan.outputs; output += sb_thread_count()) {
        sb_shared_total *shared = &totals[output];
        if (sb_is_fixed((sb_reduction)plan.reduction)) {
            sb_tree tree;
            sb_tree_start(&tree, (sb_format)plan.format);
            for (sb_i64 part = 0; part < parts; part++)
                sb_tree_push(&tree, subtrees[output * parts + part]);
            sb_write_tree(&plan, output, sb_tree_root(&tree), shared->total.included);
        } else if (!shared->written) {
            sb_accumulator_cover(&shared->total.sum, 0, SB_DIGITS);
            shared->written = sb_write_total(&plan, output, &shared->total);
            shared->exactly = true;
            sb_total_clear(&shared->total);
        }
    }
}
