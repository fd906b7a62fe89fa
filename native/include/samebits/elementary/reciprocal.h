/* The reciprocal of a pair that is not tight. native/derive/reciprocal.py has its error. */
#ifndef SAMEBITS_ELEMENTARY_RECIPROCAL_H
#define SAMEBITS_ELEMENTARY_RECIPROCAL_H

#include "../arith/steps.h"

/* The s for which 1/a ≈ guess + guess·s, where the guess is 1/(a.hi + a.lo) in plain doubles. */
SB_INLINE sb_vf64 sb_reciprocal_shortfall(sb_pair a, sb_vf64 guess)
{
    return sb_fma(-guess, a.lo, sb_fma(-guess, a.hi, sb_splat(1)));
}

#endif
