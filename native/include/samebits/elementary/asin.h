/* asin x and acos x, as angles of points on the unit circle. The constants and the proofs of the
   bounds are in native/derive/asin.py. */
#ifndef SAMEBITS_ELEMENTARY_ASIN_H
#define SAMEBITS_ELEMENTARY_ASIN_H

#include "../tables/asin.h"
#include "atan.h"

/* ± the angle in float64. One coordinate is exact, and the other is `root`, from sb_other_leg.
   `root_is_small` says which. */
SB_INLINE sb_attempt sb_circle_pair(sb_octant point, sb_vf64 root, sb_mask root_is_small)
{
    /* What the root lacks, by a step of Newton's method. The root is zero only if it lacks nothing.
     */
    sb_pair square = sb_two_product(point.large, point.large);
    sb_vf64 shortfall = sb_fma(-point.small, point.small, 1.0 - square.hi) - square.lo;
    sb_vf64 root_lo = shortfall / sb_fma(root, sb_splat(2), sb_splat(SB_ATAN_TINY));

    /* Turn the point back by the row's angle, with sine s and cosine c: t = small·c − large·s. */
    sb_integer row = sb_nearest_integer(point.small, SB_ASIN_ROWS_PER_UNIT);
    sb_vf64 s = row.value * SB_ASIN_STEP;
    sb_pair c = sb_lookup_pair(sb_asin_cosines(), row.bits);
    sb_pair up = sb_two_product(point.small, c.hi);
    sb_pair down = sb_two_product(point.large, s);
    sb_pair t = {up.hi - down.hi, sb_fma(point.small, c.lo, up.lo - down.lo)};
    t.lo = sb_fma(root_lo, sb_select(root_is_small, c.hi, -s), t.lo);

    sb_arc arc = {sb_asin_poly(), SB_ASIN_POLY_TERMS, SB_ASIN_CUBIC_ERROR, SB_ASIN_ERROR};
    return sb_test_arc(point.quarter_turns, sb_lookup_pair(sb_asin_angles(), row.bits), t, arc);
}

/* √(1 − x²), which is NaN outside the domain. */
SB_INLINE sb_vf64 sb_other_leg(sb_vf64 x) { return sb_sqrt(sb_fma(-x, x, sb_splat(1))); }

/* asin|x|, or where |x| is `high`, above 1/2, (acos|x|)/2 = asin √((1 − |x|)/2). */
SB_INLINE sb_vf64 sb_asin_reduced_single(sb_vf64 size, sb_mask high)
{
    sb_vf64 half_gap = sb_fma(size, sb_splat(-0.5), sb_splat(0.5));
    sb_vf64 z = sb_min(size * size, half_gap);
    sb_vf64 s = sb_select(high, sb_sqrt(half_gap), size);
    return sb_fma(s * z, sb_horner(z, sb_asin_narrow_poly(), SB_ASIN_NARROW_POLY_TERMS), s);
}

/* For a size from SB_ATAN_TINY on. The result is NaN outside the domain. */
SB_INLINE sb_attempt sb_asin_float64(sb_vf64 size, sb_vf64 x)
{
    sb_vf64 run = sb_other_leg(size);
    sb_octant point = sb_fold_octant(size, run);
    return sb_with_sign_of(sb_circle_pair(point, run, point.steep), x);
}

SB_INLINE sb_attempt sb_asin_fast(sb_vf64 x, sb_format format)
{
    sb_vf64 size = sb_abs(x);
    if (format != SB_FLOAT64) {
        sb_mask high = sb_less(sb_splat(0.5), size);
        sb_vf64 arc = sb_asin_reduced_single(size, high);
        sb_vf64 y = sb_select(high, sb_fma(arc, sb_splat(-2), sb_splat(SB_ATAN_RIGHT_HI)), arc);
        /* Only the arcsine of a subnormal is subnormal, and that rounds to x. */
        return sb_with_canonical_nan(
            sb_test_narrow(sb_flip_sign(y, sb_bits(x)), SB_ASIN_NARROW_MARGIN, format));
    }

    sb_vf64 tiny = sb_splat(SB_ATAN_TINY);
    sb_attempt result = sb_asin_float64(sb_max(tiny, size), x);
    return sb_with_canonical_nan(sb_overrule(result, sb_less(size, tiny), x));
}

/* A NaN fails the test of a pair. */
SB_INLINE sb_attempt sb_asin_usual(sb_vf64 x, sb_format format)
{
    if (format != SB_FLOAT64)
        return sb_asin_fast(x, format);
    return sb_only_in(sb_less(sb_splat(SB_ATAN_TINY), sb_abs(x)), sb_asin_float64(sb_abs(x), x));
}

SB_INLINE sb_attempt sb_acos_fast(sb_vf64 x, sb_format format)
{
    sb_vf64 size = sb_abs(x);
    if (format != SB_FLOAT64) {
        sb_mask high = sb_less(sb_splat(0.5), size);
        sb_vf64 arc = sb_flip_sign(sb_asin_reduced_single(size, high), sb_bits(x));
        sb_vf64 right = sb_splat(SB_ATAN_RIGHT_HI);
        sb_vf64 end = right - sb_flip_sign(right, sb_bits(x)); /* acos ±1 */
        sb_vf64 y = sb_select(high, sb_fma(arc, sb_splat(2), end), right - arc);
        return sb_with_canonical_nan(sb_test_narrow(y, SB_ASIN_NARROW_MARGIN, format));
    }

    sb_vf64 run = sb_max(sb_splat(SB_ATAN_TINY), size);
    sb_vf64 rise = sb_other_leg(run);
    sb_octant point = sb_fold_half_plane(rise, run, x);
    sb_attempt result = sb_circle_pair(point, rise, sb_not(point.steep));
    result.value = sb_abs(result.value);
    return sb_with_canonical_nan(result);
}

SB_INLINE sb_attempt sb_acos_usual(sb_vf64 x, sb_format format) { return sb_acos_fast(x, format); }

/* For |x| ≤ 1. The square is exact, so the relative error is below 2^-251. */
SB_INLINE sb_wide sb_wide_other_leg(sb_wide x)
{
    return sb_wide_sqrt(sb_wide_subtract(sb_wide_one(), sb_wide_multiply(x, x)));
}

/* For |x| ≤ 1. The relative error is below 2^-248. */
SB_INLINE sb_wide sb_asin_accurate(double x)
{
    sb_wide sine = sb_wide_from_double(x);
    return sb_wide_atan2(sine, sb_wide_other_leg(sine));
}

/* For |x| ≤ 1. The relative error is below 2^-248. */
SB_INLINE sb_wide sb_acos_accurate(double x)
{
    sb_wide cosine = sb_wide_from_double(x);
    return sb_wide_atan2(sb_wide_other_leg(cosine), cosine);
}

#endif
