/* One elementwise function from the header SB_STATIC_FUNCTIONS. It is the fast path SB_STATIC_FAST,
   or a function with no other path, SB_STATIC_LANES, or else a conversion. SB_STATIC_FIRST picks
   its arguments. The accurate path has a kernel of its own, and so costs this one no registers. */
#include SB_STATIC_FUNCTIONS

#include "doubts.cuh"

#if defined(SB_STATIC_FAST)
#define ATTEMPT(...) SB_STATIC_FAST(__VA_ARGS__, format)
#elif defined(SB_STATIC_LANES)
#define ATTEMPT(...)                                                                               \
    sb_decision { SB_STATIC_LANES(__VA_ARGS__, format), false }
#else
#define ATTEMPT(x) sb_decided(x)
#define INTEGER_FORMAT format
#endif
#ifndef INTEGER_FORMAT
#define INTEGER_FORMAT SB_FLOAT64
#endif
#define FETCH(n) sb_fetch<SB_MAP_RUN>(plan.inputs[n], first, count)
#define NEXT(n)                                                                                    \
    sb_decode(inputs[n].rotate(), plan.inputs[n], sb_kind_of(plan.inputs[n]), INTEGER_FORMAT)

/* Returns a bit for each item that is undecided. */
SB_INLINE unsigned sb_map_run(const sb_map_plan &plan, sb_i64 first)
{
    sb_format format = (sb_format)sb_kind_of(plan.out);
    int count = sb_run_length<SB_MAP_RUN>(plan.count - first);
    unsigned kept = sb_kept_items(plan.where, first, count);
    if (!kept)
        return 0;
    sb_run<SB_MAP_RUN> inputs[] = {SB_STATIC_FIRST(FETCH(0), FETCH(1), FETCH(2))};
    sb_run<SB_MAP_RUN> results = {};
    unsigned undecided = 0;
    /* A narrow format has few steps, and little time for each item. */
#pragma unroll(SB_KERNEL_KIND > SB_FLOAT64 ? SB_MAP_RUN : 1)
    for (int i = 0; i < SB_MAP_RUN; i++) {
        auto attempt = ATTEMPT(SB_STATIC_FIRST(NEXT(0), NEXT(1), NEXT(2)));
        results.rotate(sb_encode(attempt.value, format));
        undecided |= (unsigned)attempt.undecided << i;
    }
    sb_put(plan.out, first, results, kept & ~undecided, format);
    return kept & undecided;
}

extern "C" __global__ void __launch_bounds__(SB_BLOCK_THREADS, 2)
    sb_map(const __grid_constant__ sb_map_plan plan, unsigned char *doubts)
{
    for (sb_i64 run = sb_thread_index(); run < sb_doubt_words(plan) * SB_WORD_RUNS;
         run += sb_thread_count()) {
        unsigned undecided = sb_map_run(plan, run * SB_MAP_RUN);
        if (doubts)
            doubts[run] = (unsigned char)undecided;
    }
}
