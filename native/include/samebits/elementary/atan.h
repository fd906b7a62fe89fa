/* atan x, and the steps that atan2, asin and acos share with it: each is the angle of a point. The
   constants and the proofs of the bounds are in native/derive/atan.py. */
#ifndef SAMEBITS_ELEMENTARY_ATAN_H
#define SAMEBITS_ELEMENTARY_ATAN_H

#include "../arith/rounding_test.h"
#include "../arith/wide_roots.h"
#include "../tables/atan.h"
#include "../tables/wide.h"

/* A point folded into the first octant. Its angle is |atan(small/large) + quarter_turns·π/2|. */
typedef struct {
    sb_vf64 small, large, quarter_turns;
    sb_mask steep; /* the coordinates have changed places */
} sb_octant;

/* Neither coordinate is negative. A NaN in `run` goes to `small`, and one in `rise` to `large`. */
SB_INLINE sb_octant sb_fold_octant(sb_vf64 rise, sb_vf64 run)
{
    sb_mask steep = sb_less(run, rise);
    sb_octant octant = {sb_min(rise, run), sb_max(run, rise),
                        sb_select(steep, sb_splat(-1), sb_splat(0)), steep};
    return octant;
}

/* The same, with the sign of x on `run`. */
SB_INLINE sb_octant sb_fold_half_plane(sb_vf64 rise, sb_vf64 run, sb_vf64 x)
{
    sb_octant octant = sb_fold_octant(rise, run);
    octant.quarter_turns = sb_select(sb_none_set(sb_bits(x), SB_SIGN_BIT), octant.quarter_turns,
                                     sb_select(octant.steep, sb_splat(1), sb_splat(-2)));
    return octant;
}

/* A small angle, as t + t³·P(t²) in its tangent or its sine t. */
typedef struct {
    const double *coefficients;
    int count;
    double cubic_error; /* over |t|³ */
    double error;       /* over the size of the whole angle */
} sb_arc;

/* Tests quarter_turns·π/2 + base + arc(t). The cubic term is the one large thing that is rounded,
   so the bound follows it: where t is small beside the result, little is undecided. */
SB_INLINE sb_attempt sb_test_arc(sb_vf64 quarter_turns, sb_pair base, sb_pair t, sb_arc arc)
{
    /* The high parts of π/2 and of the base are short, so that their sum is exact. */
    sb_pair y = sb_fast_two_sum(sb_fma(quarter_turns, sb_splat(SB_ATAN_RIGHT_HI), base.hi), t.hi);
    sb_vf64 small = sb_fma(quarter_turns, sb_splat(SB_ATAN_RIGHT_LO), base.lo) + y.lo;

    /* arc(t) = t.hi + t.hi³·P(z) + t.lo·(1 + 3·P(0)·z) */
    sb_vf64 z = t.hi * t.hi;
    sb_vf64 cube = t.hi * z;
    small = sb_fma(t.lo, sb_fma(z, sb_splat(arc.coefficients[0]) * 3.0, sb_splat(1)), small);
    y.lo = sb_fma(cube, sb_horner(z, arc.coefficients, arc.count), small);
    return sb_test_pair(y,
                        sb_fma(sb_abs(cube), sb_splat(arc.cubic_error), sb_abs(y.hi) * arc.error));
}

/* The last row reaches up to 1. */
SB_INLINE sb_integer sb_atan_row(sb_vf64 quotient)
{
    return sb_nearest_integer(sb_min(quotient, sb_splat(SB_ATAN_LAST_SLOPE)), SB_TABLE_ROWS);
}

/* ± the angle in float64, for coordinates within SB_ATAN_TINY and its inverse, or a ratio that is
   no more extreme. `quotient` is small/large, rounded. */
SB_INLINE sb_attempt sb_octant_pair(sb_octant point, sb_vf64 quotient)
{
    /* Turn the point back by atan c, where c = row/16. Its new rise is exact. */
    sb_integer row = sb_atan_row(quotient);
    sb_vf64 c = row.value * sb_power_of_two(-SB_TABLE_BITS);
    sb_vf64 rise = sb_fma(-c, point.large, point.small);
    sb_pair run = sb_fma_pair(c, point.small, point.large);
    sb_pair t = sb_pair_divide(sb_make_pair(rise, sb_splat(-0.0)), run);

    sb_arc arc = {sb_atan_poly(), SB_ATAN_POLY_TERMS, SB_ATAN_CUBIC_ERROR, SB_ATAN_ERROR};
    return sb_test_arc(point.quarter_turns, sb_lookup_pair(sb_atan_angles(), row.bits), t, arc);
}

/* ± the angle in one double, which errs by less than SB_ATAN_NARROW_MARGIN last places. */
SB_INLINE sb_vf64 sb_octant_single(sb_octant point)
{
    /* Turn a point in the upper half of the octant back by π/4. */
    sb_mask upper = sb_less(point.large * SB_ATAN_NARROW_SLOPE, point.small);
    sb_vf64 t = sb_select(upper, point.small - point.large, point.small) /
                sb_select(upper, point.small + point.large, point.large);
    sb_vf64 quarter_turns = sb_select(upper, point.quarter_turns + 0.5, point.quarter_turns);

    sb_vf64 z = t * t;
    return sb_fma(t * z, sb_horner(z, sb_atan_narrow_poly(), SB_ATAN_NARROW_POLY_TERMS),
                  sb_fma(quarter_turns, sb_splat(SB_ATAN_RIGHT_HI), t));
}

SB_INLINE sb_attempt sb_with_sign_of(sb_attempt result, sb_vf64 x)
{
    result.value = sb_flip_sign(result.value, sb_bits(result.value) ^ sb_bits(x));
    return result;
}

SB_INLINE sb_attempt sb_with_canonical_nan(sb_attempt result)
{
    return sb_overrule(result, sb_nan_lanes(result.value), sb_splat(SB_NAN));
}

/* For a size between SB_ATAN_TINY and its inverse. */
SB_INLINE sb_attempt sb_atan_float64(sb_vf64 size, sb_vf64 x)
{
    sb_octant point = sb_fold_octant(size, sb_splat(1));
    return sb_with_sign_of(sb_octant_pair(point, point.small / point.large), x);
}

SB_INLINE sb_attempt sb_atan_fast(sb_vf64 x, sb_format format)
{
    sb_vf64 size = sb_abs(x);
    if (format != SB_FLOAT64) {
        /* Only the arctangent of a subnormal is subnormal, and that rounds to x. */
        sb_vf64 y = sb_octant_single(sb_fold_octant(size, sb_splat(1)));
        sb_attempt result = sb_test_narrow(y, SB_ATAN_NARROW_MARGIN, format);
        return sb_with_canonical_nan(sb_with_sign_of(result, x));
    }

    sb_vf64 tiny = sb_splat(SB_ATAN_TINY);
    sb_attempt result = sb_atan_float64(sb_min(sb_splat(1) / tiny, sb_max(tiny, size)), x);
    return sb_with_canonical_nan(sb_overrule(result, sb_less(size, tiny), x));
}

SB_INLINE sb_attempt sb_atan_usual(sb_vf64 x, sb_format format)
{
    if (format != SB_FLOAT64)
        return sb_atan_fast(x, format);
    sb_mask lanes = sb_between(sb_abs(x), SB_ATAN_TINY, 1 / SB_ATAN_TINY);
    return sb_only_in(lanes, sb_atan_float64(sb_abs(x), x));
}

/* The angle of (x, y), which is not the origin. The relative error is below 2^-249, plus three
   times those of x and y. A tiny angle comes out below y/x, as the series is rounded to odd. */
SB_OUTLINE sb_wide sb_wide_atan2(sb_wide y, sb_wide x)
{
    bool steep = sb_wide_is_smaller(x, y);
    sb_wide small = steep ? x : y;
    sb_wide large = steep ? y : x;
    small.negative = large.negative = false;

    /* Turn the point back by atan c, as sb_octant_pair does. */
    sb_vf64 rough_small =
        sb_splat(sb_wide_round(sb_wide_scale(small, -large.exponent), SB_FLOAT64));
    sb_vf64 rough_large =
        sb_splat(sb_wide_round(sb_wide_scale(large, -large.exponent), SB_FLOAT64));
    sb_i64 row = (sb_i64)sb_lane(sb_atan_row(rough_small / rough_large).value, 0);
    sb_wide c = sb_wide_scale(sb_wide_from_integer(row), -SB_TABLE_BITS);
    sb_wide t = sb_wide_divide(sb_wide_subtract(small, sb_wide_multiply(c, large)),
                               sb_wide_add(large, sb_wide_multiply(c, small)));

    sb_wide w = sb_wide_negate(sb_wide_multiply(t, t));
    sb_wide arc = sb_wide_multiply(t, sb_wide_series(w, sb_atan_series(), SB_ATAN_SERIES_TERMS));
    const sb_u64 *base = sb_atan_wide_angles() + row * SB_WIDE_WORDS;
    sb_wide angle = sb_wide_add(sb_wide_from_words(base, SB_WIDE_WORDS, -SB_WIDE_BITS, false), arc);

    if (steep)
        angle = sb_wide_subtract(sb_wide_scale(sb_wide_pi(), -1), angle);
    if (x.negative)
        angle = sb_wide_subtract(sb_wide_pi(), angle);
    angle.negative = y.negative;
    return angle;
}

SB_INLINE sb_wide sb_atan_accurate(double x)
{
    return sb_wide_atan2(sb_wide_from_double(x), sb_wide_one());
}

#endif
