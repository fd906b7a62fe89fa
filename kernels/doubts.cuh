/* How map.cu tells map_accurate.cu which items are undecided: a byte for each run, with a bit for
   each of its items. Such an item is not written, since `out` may be an input. */
#ifndef SAMEBITS_KERNELS_DOUBTS_CUH
#define SAMEBITS_KERNELS_DOUBTS_CUH

#include "runs.cuh"

enum { SB_MAP_RUN = 4, SB_WORD_RUNS = sizeof(sb_u64) };

SB_INLINE sb_i64 sb_doubt_words(const sb_map_plan &plan)
{
    const sb_u64 word_items = SB_MAP_RUN * SB_WORD_RUNS;
    return (sb_i64)(((sb_u64)plan.count + word_items - 1) / word_items);
}

#endif
