/* Arithmetic on pairs of doubles.

   A pair is "tight" if |lo| ≤ 2^-46·|hi|. On tight pairs, barring overflow and underflow, each
   operation here errs by less than 2^-90, relative to its result (for a sum, to |a| + |b|). The
   ratio |lo/hi| of a product, quotient or root is at most the operands' together, plus 2^-51.
   native/derive/bounds.py has these figures as PAIR_TIGHT and PAIR_ERROR. */
#ifndef SAMEBITS_ARITH_PAIR_H
#define SAMEBITS_ARITH_PAIR_H

#include "steps.h"

SB_INLINE sb_pair sb_make_pair(sb_vf64 hi, sb_vf64 lo)
{
    sb_pair pair = {hi, lo};
    return pair;
}

/* The same value, with |lo| ≤ 2^-53·|hi|. It needs |a.lo| ≤ |a.hi|. */
SB_INLINE sb_pair sb_tighten(sb_pair a) { return sb_fast_two_sum(a.hi, a.lo); }

/* Exact, for a factor that is ± a power of two. */
SB_INLINE sb_pair sb_pair_scale(sb_pair a, sb_vf64 factor)
{
    return sb_make_pair(a.hi * factor, a.lo * factor);
}

/* Where the terms cancel, the sum is not tight. */
SB_INLINE sb_pair sb_pair_add(sb_pair a, sb_pair b)
{
    sb_pair sum = sb_two_sum(a.hi, b.hi);
    return sb_make_pair(sum.hi, sum.lo + (a.lo + b.lo));
}

/* It drops a.lo·b.lo, at most 2^-92, and rounds twice at 2^-98. */
SB_INLINE sb_pair sb_pair_multiply(sb_pair a, sb_pair b)
{
    sb_pair product = sb_two_product(a.hi, b.hi);
    return sb_make_pair(product.hi, sb_fma(a.hi, b.lo, sb_fma(a.lo, b.hi, product.lo)));
}

/* The remainder, about 2^-45 at most, is divided by b.hi in place of b: an error near 2^-91. */
SB_INLINE sb_pair sb_pair_divide(sb_pair a, sb_pair b)
{
    sb_vf64 inverse = sb_splat(1) / b.hi;
    sb_vf64 hi = sb_shield(a.hi * inverse);
    sb_vf64 remainder = sb_fma(-hi, b.lo, sb_fma(-hi, b.hi, a.hi) + a.lo);
    return sb_make_pair(hi, sb_shield(remainder * inverse));
}

/* For a > 0. One step of Newton's method, from a relative error near 2^-47. */
SB_INLINE sb_pair sb_pair_sqrt(sb_pair a)
{
    sb_vf64 hi = sb_sqrt(a.hi);
    return sb_make_pair(hi, (sb_fma(-hi, hi, a.hi) + a.lo) / (hi + hi));
}

#endif
