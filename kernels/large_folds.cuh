/* Where the large folds of a second tier lie. On the stack, the driver would set one aside for
   every thread that the device can hold. So a block is one warp, and as many of its lanes as shared
   memory has room for, SB_KERNEL_FOLD_LANES, each have a fold there. */
#ifndef SAMEBITS_KERNELS_LARGE_FOLDS_CUH
#define SAMEBITS_KERNELS_LARGE_FOLDS_CUH

#include SB_KERNEL_FOLDS

typedef SB_KERNEL_FOLD sb_this_fold;

static_assert(sizeof(sb_this_fold) == SB_KERNEL_FOLD_BYTES, "the host allocates these");

enum { SB_FOLD_WORDS = sizeof(sb_this_fold) / sizeof(sb_u64) };

SB_INLINE sb_this_fold &sb_fold_of_lane(int lane)
{
    __shared__ sb_this_fold folds[SB_KERNEL_FOLD_LANES];
    return folds[lane];
}

/* An assignment of a whole fold would be unrolled, so these two go word by word. The fences tell
   the compiler that the words are the fold's members. */
#define SB_COMPILER_FENCE asm volatile("" ::: "memory")

/* This lane's, with no terms. */
SB_INLINE sb_this_fold &sb_start_fold(const sb_teams &teams, sb_i64 output)
{
    sb_this_fold &fold = sb_fold_of_lane(sb_warp_lane());
    SB_COMPILER_FENCE;
    SB_ROLLED
    for (int i = 0; i < SB_FOLD_WORDS; i++)
        ((sb_u64 *)&fold)[i] = 0;
    SB_COMPILER_FENCE;
    fold.start(teams, output);
    return fold;
}

SB_INLINE void sb_store_fold(sb_this_fold *place, const sb_this_fold &fold)
{
    SB_COMPILER_FENCE;
    SB_ROLLED
    for (int i = 0; i < SB_FOLD_WORDS; i++)
        ((sb_u64 *)place)[i] = ((const sb_u64 *)&fold)[i];
    SB_COMPILER_FENCE;
}

SB_OUTLINE void sb_merge_folds(sb_this_fold &fold, const sb_reduce_plan &plan,
                               const sb_this_fold &later)
{
    fold.merge(plan, later);
}

SB_INLINE void sb_add_item(sb_this_fold &fold, const sb_reduce_plan &plan, sb_i64 item)
{
    sb_vf64 x, y;
    if (sb_read_one(&x, &y, plan, sb_this_fold::partner(plan), item))
        fold.add(plan, x, y);
}

#endif
