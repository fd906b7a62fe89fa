/* The natural logarithm. The constants and the proofs of the bounds are in native/derive/log.py. */
#ifndef SAMEBITS_ELEMENTARY_LOG_H
#define SAMEBITS_ELEMENTARY_LOG_H

#include "../tables/log.h"
#include "exp.h"

/* x = m·2^e, with m in [SB_LOG_FIRST, 2·SB_LOG_FIRST). That range is cut into 16 cells, one of
   which has 1 inside it, so that nothing cancels where the logarithm is near zero. */
typedef struct {
    sb_vf64 m, e;
    sb_vu64 cell;
} sb_log_argument;

/* x is positive and normal. */
SB_INLINE sb_log_argument sb_log_split(sb_vf64 x)
{
    const int cell_bits = SB_TABLE_BITS;
    sb_u64 first = sb_double_bits(SB_LOG_FIRST);
    sb_vu64 moved = sb_bits(x) + (sb_double_bits(1) - first);
    sb_vu64 biased_e = (moved >> SB_FRACTION_BITS) | sb_double_bits(SB_INTEGER_OFFSET);

    sb_log_argument argument;
    argument.m = sb_from_bits((moved & SB_FRACTION_MASK) + first);
    argument.e = sb_from_bits(biased_e) - (SB_INTEGER_OFFSET + (double)SB_EXPONENT_BIAS);
    argument.cell = moved >> (SB_FRACTION_BITS - cell_bits);
    return argument;
}

/* x is positive and finite. */
SB_INLINE sb_log_argument sb_log_split_any(sb_vf64 x)
{
    sb_mask subnormal = sb_none_set(sb_bits(x), SB_INFINITY_BITS);
    sb_log_argument argument = sb_log_split(sb_select(subnormal, sb_subnormal_units(x), x));
    argument.e = sb_select(subnormal, argument.e + (double)SB_LOWEST_EXPONENT, argument.e);
    return argument;
}

/* The same for a value of the format. As a double, a narrower subnormal is normal. */
SB_INLINE sb_log_argument sb_log_split_value(sb_vf64 x, sb_format format)
{
    return format == SB_FLOAT64 ? sb_log_split_any(x) : sb_log_split(x);
}

/* log x = base + log(1 + r + t), where m·c = 1 + r + t exactly and t is tiny. */
typedef struct {
    sb_vf64 c, r, t;
    sb_pair base;
} sb_log_reduction;

SB_INLINE sb_log_reduction sb_log_reduction_of(sb_log_argument x)
{
    /* Two factors of 26 bits, c = c₁·c₂, bring m near to 1. The step is that of m·c₁ − 1, but for a
       multiple of 16, which a lookup ignores. */
    sb_log_reduction reduced;
    sb_vf64 c1 = sb_lookup(sb_log_coarse_factors(), x.cell);
    sb_vu64 step = sb_bits(sb_fma(x.m * SB_LOG_FINE_STEPS, c1, sb_splat(SB_INTEGER_OFFSET)));
    reduced.c = c1 * sb_lookup(sb_log_fine_factors(), step);
    sb_pair product = sb_two_product(x.m, reduced.c);
    reduced.r = product.hi - 1.0;
    reduced.t = product.lo;

    /* base = e·ln2 − log c₁ − log c₂. The high parts are short, so that their sum is exact. */
    sb_pair coarse = sb_lookup_pair(sb_log_coarse_logs(), x.cell);
    sb_pair fine = sb_lookup_pair(sb_log_fine_logs(), step);
    reduced.base.hi = sb_fma(x.e, sb_splat(SB_LOG_LN2_HI), coarse.hi) + fine.hi;
    reduced.base.lo = sb_fma(x.e, sb_splat(SB_LOG_LN2_LO), coarse.lo) + fine.lo;
    return reduced;
}

SB_INLINE sb_pair sb_log_from_reduction(sb_log_reduction x)
{
    /* log(1 + r + t) = (r − r²/2) + r³·P(r) + t·(1 − r + r²) */
    sb_pair quadratic = sb_fma_pair(x.r * -0.5, x.r, x.r);
    sb_vf64 square = sb_shield(x.r * x.r);
    sb_vf64 correction = sb_fma(x.t, square - x.r, x.t);

    sb_pair y = sb_fast_two_sum(x.base.hi, quadratic.hi);
    sb_vf64 small = ((x.base.lo + correction) + quadratic.lo) + y.lo;
    y.lo = sb_fma(square * x.r, sb_horner(x.r, sb_log_poly(), SB_LOG_POLY_TERMS), small);
    return y;
}

/* Errs by less than SB_LOG_ERROR·|hi|. */
SB_INLINE sb_pair sb_log_pair(sb_log_argument x)
{
    return sb_log_from_reduction(sb_log_reduction_of(x));
}

/* c·2^−e, where `split` is x's. The result must be normal. */
SB_INLINE sb_vf64 sb_log_rescale(sb_vf64 c, sb_vf64 x, sb_log_argument split)
{
    return sb_from_bits(sb_bits(c) + (sb_bits(split.m) - sb_bits(x)));
}

/* log(x·2^exponent), for x between 2^-1000 and 2^1000 and a product in the range of doubles, or
   up to twice as large. The error grows with |x.lo/x.hi|: see `pair_error` in log.py. */
SB_INLINE sb_pair sb_log_of_scaled_pair(sb_pair x, sb_vf64 exponent)
{
    sb_log_argument split = sb_log_split(x.hi);
    split.e = split.e + exponent;
    sb_log_reduction reduced = sb_log_reduction_of(split);
    reduced.t = sb_fma(x.lo, sb_log_rescale(reduced.c, x.hi, split), reduced.t);
    return sb_log_from_reduction(reduced);
}

/* The compiler drops an addition of −0. */
SB_INLINE sb_pair sb_log_of_pair(sb_pair x) { return sb_log_of_scaled_pair(x, sb_splat(-0.0)); }

/* log x = (e·ln2 − log c₁) + (r + r²·P(r)), where m·c₁ = 1 + r. */
SB_INLINE sb_vf64 sb_log_single_from(sb_log_argument x, sb_vf64 r)
{
    sb_vf64 base = sb_fma(x.e, sb_splat(SB_LOG_LN2), sb_lookup(sb_log_narrow_logs(), x.cell));
    return sb_fma(r * r, sb_horner(r, sb_log_narrow_poly(), SB_LOG_NARROW_POLY_TERMS), r + base);
}

/* Errs by less than SB_LOG_NARROW_MARGIN last places. */
SB_INLINE sb_vf64 sb_log_single(sb_log_argument x)
{
    sb_vf64 c1 = sb_lookup(sb_log_coarse_factors(), x.cell);
    return sb_log_single_from(x, sb_fma(x.m, c1, sb_splat(-1)));
}

/* log(1 + u) for 0 ≤ u < 2^1000, within the same margin. The rounded 1 + u only picks the cell. */
SB_INLINE sb_vf64 sb_log1p_single(sb_vf64 u)
{
    /* (1 + u)·c − 1 = u·c + (c − 1), and c is short. */
    sb_vf64 sum = u + 1.0;
    sb_log_argument split = sb_log_split(sum);
    sb_vf64 c = sb_log_rescale(sb_lookup(sb_log_coarse_factors(), split.cell), sum, split);
    return sb_log_single_from(split, sb_fma(u, c, c - 1.0));
}

/* No logarithm is subnormal, in any format. */
SB_INLINE sb_attempt sb_log_attempt(sb_log_argument x, sb_format format)
{
    if (format != SB_FLOAT64)
        return sb_test_narrow(sb_log_single(x), SB_LOG_NARROW_MARGIN, format);
    sb_pair y = sb_log_pair(x);
    return sb_test_pair(y, y.hi * SB_LOG_ERROR);
}

/* Puts in the logarithm of each x that is not positive and finite. */
SB_INLINE sb_attempt sb_log_overrule_special(sb_attempt result, sb_vf64 x)
{
    sb_vf64 zero = sb_splat(0);
    sb_mask finite = sb_less(x, sb_splat(SB_INFINITY));
    sb_mask positive = sb_less(zero, x);
    sb_vf64 special = sb_select(sb_equal(x, zero), sb_splat(-SB_INFINITY), sb_splat(SB_NAN));
    return sb_overrule(result, sb_not(sb_and(finite, positive)), sb_select(positive, x, special));
}

SB_INLINE sb_attempt sb_log_fast(sb_vf64 x, sb_format format)
{
    if (SB_RARELY(sb_any(sb_not(sb_positive_normal_lanes(x)))))
        return sb_log_overrule_special(sb_log_attempt(sb_log_split_value(x, format), format), x);
    return sb_log_attempt(sb_log_split(x), format);
}

SB_INLINE sb_attempt sb_log_usual(sb_vf64 x, sb_format format)
{
    return sb_only_in(sb_positive_normal_lanes(x), sb_log_attempt(sb_log_split(x), format));
}

/* log(1 + u), for 1 + u between 0.7 and 1.42. The relative error is below 2^-249, and below 2^-250
   if 1 + u is a double.

   With a guess g at it, log(1 + u) = g + log(1 + t), where t = (1 + u)·e^−g − 1 is tiny. Taking t
   as u + (1 + u)·(e^−g − 1) keeps its error in proportion to the result, however small u is. */
SB_OUTLINE sb_wide sb_wide_small_log1p(sb_wide u)
{
    sb_wide m = sb_wide_add(sb_wide_one(), u);
    sb_vf64 rough = sb_log_single(sb_log_split(sb_splat(sb_wide_round(m, SB_FLOAT64))));
    sb_wide guess = sb_wide_from_double(sb_lane(rough, 0));

    sb_wide t = sb_wide_add(u, sb_wide_multiply(m, sb_wide_small_expm1(sb_wide_negate(guess))));
    sb_wide ratio = sb_wide_series(sb_wide_negate(t), sb_log1p_series(), SB_LOG1P_SERIES_TERMS);
    return sb_wide_add(guess, sb_wide_multiply(t, ratio));
}

/* For x > 0. The relative error is below 2^-248, and below 2^-249 if x is a double. */
SB_OUTLINE sb_wide sb_wide_log(sb_wide x)
{
    bool low = sb_wide_top(x) < (sb_u64)(SB_LOG_FIRST * 0x1p64);
    int e = x.exponent - low;
    sb_wide log_m = sb_wide_small_log1p(sb_wide_subtract(sb_wide_scale(x, -e), sb_wide_one()));
    return sb_wide_add(sb_wide_multiply(sb_wide_from_integer(e), sb_wide_ln2()), log_m);
}

/* For u > −1. The relative error is below 2^-248. */
SB_INLINE sb_wide sb_wide_log1p(sb_wide u)
{
    bool small = sb_wide_is_zero(u) || u.exponent < -1; /* |u| < 1/4 */
    return small ? sb_wide_small_log1p(u) : sb_wide_log(sb_wide_add(sb_wide_one(), u));
}

SB_INLINE sb_wide sb_log_accurate(double x) { return sb_wide_log(sb_wide_from_double(x)); }

#endif
