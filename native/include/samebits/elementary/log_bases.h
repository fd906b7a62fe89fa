/* log₂ x and log₁₀ x. The constants and the proofs of the bounds are in
   native/derive/log_bases.py.

   The only rational results are small integers, which every format holds. Being far from any
   midpoint, they always pass the rounding test, so the accurate paths need not recognise them. */
#ifndef SAMEBITS_ELEMENTARY_LOG_BASES_H
#define SAMEBITS_ELEMENTARY_LOG_BASES_H

#include "../tables/log_bases.h"
#include "log.h"

/* factor·log x */
SB_INLINE sb_attempt sb_log_multiple_attempt(sb_log_argument x, sb_pair factor, sb_format format)
{
    if (format != SB_FLOAT64)
        return sb_test_narrow(sb_log_single(x) * factor.hi, SB_LOG_BASES_NARROW_MARGIN, format);
    sb_pair y = sb_pair_multiply(factor, sb_log_pair(x));
    return sb_test_pair(y, y.hi * SB_LOG_BASES_ERROR);
}

SB_INLINE sb_attempt sb_log_multiple(sb_vf64 x, double hi, double lo, sb_format format)
{
    sb_pair factor = sb_make_pair(sb_splat(hi), sb_splat(lo));
    if (!SB_RARELY(sb_any(sb_not(sb_positive_normal_lanes(x)))))
        return sb_log_multiple_attempt(sb_log_split(x), factor, format);
    return sb_log_overrule_special(sb_log_multiple_attempt(sb_log_split_any(x), factor, format), x);
}

SB_INLINE sb_attempt sb_log2_fast(sb_vf64 x, sb_format format)
{
    return sb_log_multiple(x, SB_LOG2_FACTOR_HI, SB_LOG2_FACTOR_LO, format);
}

SB_INLINE sb_attempt sb_log10_fast(sb_vf64 x, sb_format format)
{
    return sb_log_multiple(x, SB_LOG10_FACTOR_HI, SB_LOG10_FACTOR_LO, format);
}

SB_INLINE sb_attempt sb_log_multiple_usual(sb_vf64 x, double hi, double lo, sb_format format)
{
    sb_pair factor = sb_make_pair(sb_splat(hi), sb_splat(lo));
    return sb_only_in(sb_positive_normal_lanes(x),
                      sb_log_multiple_attempt(sb_log_split(x), factor, format));
}

SB_INLINE sb_attempt sb_log2_usual(sb_vf64 x, sb_format format)
{
    return sb_log_multiple_usual(x, SB_LOG2_FACTOR_HI, SB_LOG2_FACTOR_LO, format);
}

SB_INLINE sb_attempt sb_log10_usual(sb_vf64 x, sb_format format)
{
    return sb_log_multiple_usual(x, SB_LOG10_FACTOR_HI, SB_LOG10_FACTOR_LO, format);
}

/* The relative error is below 2^-248. */
SB_INLINE sb_wide sb_log2_accurate(double x)
{
    return sb_wide_multiply(sb_log_accurate(x), sb_wide_log2_factor());
}

/* The relative error is below 2^-248. */
SB_INLINE sb_wide sb_log10_accurate(double x)
{
    return sb_wide_multiply(sb_log_accurate(x), sb_wide_log10_factor());
}

#endif
