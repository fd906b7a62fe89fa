/* A block: the piece of a reduction that is worked on at once, from the fastest cache. */
#ifndef SAMEBITS_REDUCE_BLOCK_H
#define SAMEBITS_REDUCE_BLOCK_H

#include "../arith/convert.h"

typedef int sb_reduction;
enum {
    SB_SUM,
    SB_DOT,
    SB_NORM_1,
    SB_NORM_2,
    SB_NORM_MAX,
    SB_FIXED_SUM,
    SB_FIXED_DOT,
    SB_PROD,
    SB_MEAN,
    SB_VAR,
    SB_STD,
    SB_MAX,
    SB_MIN,
    SB_LOGSUMEXP,
    SB_SOFTMAX,
    SB_LOG_SOFTMAX
};

enum { SB_BLOCK_BITS = 11, SB_BLOCK_TERMS = 1 << SB_BLOCK_BITS, SB_BLOCK_GRANULE = 16 * SB_LANES };

/* x, and y for a dot product, hold `count` values, a multiple of SB_BLOCK_GRANULE. A gap is filled
   with x = sb_gap(reduction) and y = +0. */
typedef struct {
    const void *x, *y;
    int count;
    sb_format format; /* float64 or float32 */
    sb_reduction reduction;
} sb_block;

SB_INLINE bool sb_has_products(sb_reduction reduction)
{
    return reduction == SB_DOT || reduction == SB_NORM_2 || reduction == SB_FIXED_DOT;
}

SB_INLINE bool sb_is_fixed(sb_reduction reduction)
{
    return reduction >= SB_FIXED_SUM && reduction <= SB_PROD;
}

SB_INLINE bool sb_is_spread(sb_reduction reduction)
{
    return reduction == SB_VAR || reduction == SB_STD;
}

SB_INLINE bool sb_is_extreme(sb_reduction reduction)
{
    return reduction == SB_MAX || reduction == SB_MIN || reduction == SB_NORM_MAX;
}

/* A term that changes no result. A variance has none, and passes over NaN instead. */
SB_INLINE double sb_gap(sb_reduction reduction)
{
    switch (reduction) {
    case SB_PROD: return 1;
    case SB_MAX: return -SB_INFINITY;
    case SB_MIN: return SB_INFINITY;
    default: return sb_is_spread(reduction) ? SB_NAN : -0.0;
    }
}

/* The nearest value of `format`. */
SB_INLINE sb_vf64 sb_narrowed(sb_vf64 x, sb_format format)
{
    sb_vu64 stored;
    sb_store(&stored, 0, x, format);
    return sb_load(&stored, 0, format);
}

/* A term is a·b, where b is 1 unless the reduction has products. */
typedef struct {
    sb_vf64 a, b;
    sb_vf64 rounded; /* exact, but for a product of float64 values */
} sb_terms;

SB_INLINE sb_terms sb_load_terms(sb_block block, int index)
{
    sb_terms terms;
    terms.a = sb_loaded_once(sb_load(block.x, index, block.format));
    if (block.reduction == SB_NORM_1 || block.reduction == SB_NORM_MAX)
        terms.a = sb_abs(terms.a);
    terms.b = block.reduction == SB_DOT      ? sb_loaded_once(sb_load(block.y, index, block.format))
              : block.reduction == SB_NORM_2 ? terms.a
                                             : sb_splat(1);
    terms.rounded = sb_has_products(block.reduction) ? terms.a * terms.b : terms.a;
    return terms;
}

/* Asks for terms far enough ahead to cover the pause at the end of a block, when the hardware would
   stop asking. An address past the array does no harm. */
SB_INLINE void sb_prefetch_terms(sb_block block, int index)
{
#if SB_LANES > 1
    const sb_u64 lead_bytes = 4096;
    sb_u64 ahead = (sb_u64)index * (sb_u64)sb_format_bytes(block.format) + lead_bytes;
    __builtin_prefetch((const char *)block.x + ahead);
    if (block.reduction == SB_DOT || block.reduction == SB_FIXED_DOT)
        __builtin_prefetch((const char *)block.y + ahead);
#else
    (void)block, (void)index;
#endif
}

#endif
