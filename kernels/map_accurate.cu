/* The accurate path SB_KERNEL_ACCURATE, for the items that map.cu left undecided. */
#include SB_KERNEL_FUNCTIONS

#include "doubts.cuh"

SB_INLINE double sb_argument(const sb_view &view, sb_i64 item)
{
    return (double)sb_decode(sb_fetch_item(view, item), view, view.kind);
}

#define ARGUMENT(n) sb_argument(plan.inputs[n], item)

/* Most of the work is the search, which wants many threads more than the path wants registers. */
extern "C" __global__ void __launch_bounds__(SB_BLOCK_THREADS, 3)
    sb_map_accurate(const __grid_constant__ sb_map_plan plan, const sb_u64 *doubts)
{
    sb_format format = (sb_format)plan.out.kind;
    sb_i64 word = sb_thread_index() - sb_thread_count();
    for (sb_u64 bits = 0;; bits &= bits - 1) {
        /* Each lane looks until it finds an item, so that the warp takes them all together. */
        while (!bits && (word += sb_thread_count()) < sb_doubt_words(plan))
            bits = doubts[word];
        if (!bits)
            return;
        int bit = __ffsll((sb_i64)bits) - 1;
        sb_i64 item = (word * SB_WORD_RUNS + bit / 8) * SB_MAP_RUN + bit % 8;
        sb_wide result = SB_KERNEL_ACCURATE(SB_KERNEL_FIRST(ARGUMENT(0), ARGUMENT(1), ARGUMENT(2)));
        sb_put_item(sb_locate(plan.out, item).address,
                    sb_encode(sb_splat(sb_wide_round(result, format)), format), format);
    }
}
