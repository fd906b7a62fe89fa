/* √(x² + y²). The constants and the proofs of the bounds are in native/derive/hypot.py. */
#ifndef SAMEBITS_ELEMENTARY_HYPOT_H
#define SAMEBITS_ELEMENTARY_HYPOT_H

#include "../arith/rounding_test.h"
#include "../arith/wide_roots.h"
#include "../tables/hypot.h"

/* Errs by less than SB_HYPOT_ERROR·y.hi. `longer` is normal, and is scaled into [2, 4). */
SB_INLINE sb_scaled_pair sb_hypot_pair(sb_vf64 longer, sb_vf64 shorter)
{
    /* This keeps the shorter side's square from underflowing. Where `least` itself underflows, it
       comes out too low, negative or NaN, and does no harm. */
    sb_vf64 least = sb_add_exponent(longer, -sb_splat_bits(SB_HYPOT_GAP));
    sb_vu64 exponent = (sb_bits(longer) >> SB_FRACTION_BITS) - (SB_EXPONENT_BIAS + 1);
    sb_vf64 scale = sb_add_exponent(sb_splat(1), -exponent);
    sb_vf64 a = longer * scale;
    sb_vf64 b = sb_max(least, shorter) * scale;

    sb_pair sum = sb_pair_add(sb_two_product(a, a), sb_two_product(b, b));
    sb_scaled_pair root = {sb_pair_sqrt(sum), exponent};
    return root;
}

/* The result where a side is not finite. Infinity wins over NaN. */
SB_INLINE sb_vf64 sb_hypot_special(sb_vf64 x, sb_vf64 y)
{
    sb_vf64 infinity = sb_splat(SB_INFINITY);
    sb_mask infinite = sb_or(sb_equal(sb_abs(x), infinity), sb_equal(sb_abs(y), infinity));
    return sb_select(infinite, infinity, sb_splat(SB_NAN));
}

/* A double holds the square of any narrower value exactly. */
SB_INLINE sb_attempt sb_hypot_narrow(sb_vf64 x, sb_vf64 y, sb_format format)
{
    sb_vf64 sum = sb_fma(x, x, y * y);
    sb_attempt result = sb_test_narrow_or_subnormal(sb_sqrt(sum), SB_HYPOT_NARROW_MARGIN, format);
    sb_mask special = sb_not(sb_less(sum, sb_splat(SB_INFINITY)));
    return SB_RARELY(sb_any(special)) ? sb_overrule(result, special, sb_hypot_special(x, y))
                                      : result;
}

/* For any finite sides but two zeros. The result may be subnormal, or overflow. */
SB_INLINE sb_attempt sb_hypot_extreme(sb_vf64 longer, sb_vf64 shorter)
{
    sb_mask subnormal = sb_none_set(sb_bits(longer), SB_INFINITY_BITS);
    sb_scaled_pair root = sb_hypot_pair(sb_select(subnormal, sb_subnormal_units(longer), longer),
                                        sb_select(subnormal, sb_subnormal_units(shorter), shorter));
    root.exponent =
        sb_select_bits(subnormal, root.exponent + (sb_u64)SB_LOWEST_EXPONENT, root.exponent);
    return sb_test_scaled_extreme(root, root.y.hi * SB_HYPOT_ERROR);
}

SB_INLINE sb_attempt sb_hypot_ordinary(sb_vf64 longer, sb_vf64 shorter)
{
    sb_scaled_pair root = sb_hypot_pair(longer, shorter);
    return sb_test_scaled(root, root.y.hi * SB_HYPOT_ERROR);
}

SB_INLINE sb_attempt sb_hypot_fast(sb_vf64 x, sb_vf64 y, sb_format format)
{
    if (format != SB_FLOAT64)
        return sb_hypot_narrow(x, y, format);

    /* If either side is NaN, so is one of these. */
    sb_vf64 longer = sb_max(sb_abs(x), sb_abs(y));
    sb_vf64 shorter = sb_min(sb_abs(y), sb_abs(x));
    sb_vf64 top_binade = sb_splat(sb_power_of_two(sb_max_exponent(format)));
    sb_mask normal = sb_less(sb_splat(sb_power_of_two(sb_min_exponent(format))), longer);
    sb_mask ordinary =
        sb_and(normal, sb_and(sb_less(longer, top_binade), sb_less(shorter, top_binade)));
    if (!SB_RARELY(sb_any(sb_not(ordinary))))
        return sb_hypot_ordinary(longer, shorter);

    sb_vf64 infinity = sb_splat(SB_INFINITY);
    sb_mask finite = sb_and(sb_less(longer, infinity), sb_less(shorter, infinity));
    sb_mask regular = sb_and(finite, sb_less(sb_splat(0), longer));
    sb_attempt result = sb_any(sb_and(regular, sb_not(ordinary)))
                            ? sb_hypot_extreme(longer, shorter)
                            : sb_hypot_ordinary(longer, shorter);
    return sb_overrule(result, sb_not(regular), sb_select(finite, longer, sb_hypot_special(x, y)));
}

/* Exact: the squares are, and both their sum and its root are rounded to odd. */
SB_INLINE sb_wide sb_hypot_accurate(double x, double y)
{
    sb_wide a = sb_wide_from_double(x);
    sb_wide b = sb_wide_from_double(y);
    return sb_wide_short_sqrt(sb_wide_add(sb_wide_multiply(a, a), sb_wide_multiply(b, b)));
}

#endif
