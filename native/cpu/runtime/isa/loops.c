#include "../loops.h"

#include <samebits/lanes/singles.h>
#include <samebits/sum/extreme.h>
#include <samebits/sum/tree.h>

_Static_assert(SB_LONGEST_GRANULE % SB_BLOCK_GRANULE == 0, "a buffer must hold the padding");

SB_INLINE void convert_between(sb_format from, sb_format to, sb_i64 count, void *out, const void *x)
{
    sb_i64 i = 0;
#if SB_LANES > 1
    for (; from != SB_FLOAT64 && to != SB_FLOAT64 && i + SB_SINGLES <= count; i += SB_SINGLES)
        sb_store_singles(out, i, sb_load_singles(x, i, from), to);
#endif
    for (; i < count; i += SB_LANES)
        sb_store(out, i, sb_canonical(sb_load(x, i, from)), to);
}

SB_INLINE void convert_to(sb_format to, sb_format from, sb_i64 count, void *out, const void *x)
{
    SB_FOR_FORMAT(from, convert_between, to, count, out, x)
}

static void convert(sb_i64 count, void *out, sb_format to, const void *x, sb_format from)
{
    SB_FOR_FORMAT(to, convert_to, from, count, out, x)
}

const sb_loops SB_FOR_THIS_ISA(sb_loops) = {
    .lanes = SB_LANES,
    .block_granule = SB_BLOCK_GRANULE,
    .staging = &SB_FOR_THIS_ISA(sb_staging_loops),
    .convert = convert,
    .add_block = sb_bounded_sum_add,
    .tree_block = sb_tree_block,
    .add_moments = sb_moments_add,
    .drop_nans = sb_drop_nans,
    .block_maximum = sb_block_maximum,
    .product_subtree = sb_product_subtree,
};
