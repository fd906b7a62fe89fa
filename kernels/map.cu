/* One elementwise function from the header SB_KERNEL_FUNCTIONS. It is the fast path SB_KERNEL_FAST,
   or a function with no other path, SB_KERNEL_LANES, or else a conversion. SB_KERNEL_FIRST picks
   its arguments. The accurate path has a kernel of its own, and so costs this one no registers. */
#include SB_KERNEL_FUNCTIONS

#include "doubts.cuh"

#if defined(SB_KERNEL_FAST)
#define ATTEMPT(...) SB_KERNEL_FAST(__VA_ARGS__, format)
#elif defined(SB_KERNEL_LANES)
#define ATTEMPT(...)                                                                               \
    sb_decision { SB_KERNEL_LANES(__VA_ARGS__, format), false }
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

#ifdef SB_KERNEL_USUAL
/* The steps for usual arguments, in a flat build for float32. Those of a whole run overlap, and
   share their constants. Returns false, with nothing written, if they do not settle every item. */
SB_INLINE bool sb_map_usual_run(const sb_map_plan &plan, sb_i64 first)
{
    typedef sb_vector<sb_u32, SB_MAP_RUN> sb_items;
    const sb_view &x = plan.inputs[0], &out = plan.out;
    bool are_vectors = x.axes[0].stride == sizeof(sb_u32) && out.axes[0].stride == sizeof(sb_u32) &&
                       (x.address | out.address) % alignof(sb_items) == 0;
    if (!are_vectors || first + SB_MAP_RUN > plan.count)
        return false;

    sb_items items = *(const sb_items *)((const sb_u32 *)x.address + first);
    bool undecided = false;
    SB_UNROLL
    for (int i = 0; i < SB_MAP_RUN; i++) {
        sb_attempt attempt = SB_KERNEL_USUAL(sb_load(items.words, i, SB_FLOAT32), SB_FLOAT32);
        sb_store(items.words, i, attempt.value, SB_FLOAT32);
        undecided |= attempt.undecided;
    }
    if (!undecided)
        *(sb_items *)((sb_u32 *)out.address + first) = items;
    return !undecided;
}
#define UNROLLED_ITEMS 1
#else
SB_INLINE bool sb_map_usual_run(const sb_map_plan &, sb_i64) { return false; }
/* A narrow format has few steps, and little time for each item. */
#define UNROLLED_ITEMS (SB_KERNEL_KIND > SB_FLOAT64 ? SB_MAP_RUN : 1)
#endif

/* Returns a bit for each item that is undecided. */
SB_INLINE unsigned sb_map_run(const sb_map_plan &plan, sb_i64 first)
{
    sb_format format = (sb_format)sb_kind_of(plan.out);
    int count = sb_run_length<SB_MAP_RUN>(plan.count - first);
    unsigned kept = sb_kept_items(plan.where, first, count);
    if (!kept)
        return 0;
    sb_run<SB_MAP_RUN> inputs[] = {SB_KERNEL_FIRST(FETCH(0), FETCH(1), FETCH(2))};
    sb_run<SB_MAP_RUN> results = {};
    unsigned undecided = 0;
#pragma unroll UNROLLED_ITEMS
    for (int i = 0; i < SB_MAP_RUN; i++) {
        auto attempt = ATTEMPT(SB_KERNEL_FIRST(NEXT(0), NEXT(1), NEXT(2)));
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
        sb_i64 first = run * SB_MAP_RUN;
        unsigned undecided = sb_map_usual_run(plan, first) ? 0 : sb_map_run(plan, first);
        if (doubts)
            doubts[run] = (unsigned char)undecided;
    }
}
