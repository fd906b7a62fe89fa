/* The last step of softmax or log_softmax, which SB_KERNEL_REDUCTION names. The plan's outputs are
   the rows, and `out` has an item for each term. It may be x itself. */
#include <samebits/reduce/block.h>
#include <samebits/reduce/softmax.h>

#include "runs.cuh"

enum { SB_SOFTMAX_RUN = 4 };

extern "C" __global__ void __launch_bounds__(SB_BLOCK_THREADS, 3)
    sb_normalise(const __grid_constant__ sb_reduce_plan plan, const double *largest,
                 const double *normalisers)
{
    sb_format format = (sb_format)plan.out.kind;
    sb_i64 items = plan.outputs * plan.terms;
    for (sb_i64 first = sb_thread_index() * SB_SOFTMAX_RUN; first < items;
         first += sb_thread_count() * SB_SOFTMAX_RUN) {
        int count = sb_run_length<SB_SOFTMAX_RUN>(items - first);
        sb_run<SB_SOFTMAX_RUN> run = sb_fetch<SB_SOFTMAX_RUN>(plan.x, first, count);
        unsigned kept = sb_kept_items(plan.where, first, count);
        sb_i64 row = first / plan.terms;
        sb_i64 column = first - row * plan.terms;

        SB_ROLLED
        for (int i = 0; i < SB_SOFTMAX_RUN; i++) {
            sb_vf64 x = sb_decode(run.words[0], plan.x, plan.x.kind);
            x = sb_select(kept >> i & 1, x, -SB_INFINITY);
            sb_vf64 m = largest[row];
            sb_vf64 y = SB_KERNEL_REDUCTION == SB_LOG_SOFTMAX
                            ? sb_log_softmax_lanes(x, m, normalisers[row])
                            : sb_softmax_term(sb_two_sum(x, -m)) / normalisers[row];
            run.rotate(sb_encode(sb_canonical(y), format));
            if (++column == plan.terms && i + 1 < count) {
                column = 0;
                row++;
            }
        }
        sb_put(plan.out, first, run, (1U << count) - 1, format);
    }
}
