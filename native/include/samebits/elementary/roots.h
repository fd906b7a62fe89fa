/* 1/√x and ∛x, without a division, a square root or a table. The constants and the proofs of the
   bounds are in native/derive/roots.py.

   The bits of a double are nearly its logarithm, so dividing them by −n gives a guess g at
   x^(−1/n). With ε = 1 − x·gⁿ, that root is exactly g·(1 − ε)^(−1/n). No result of either function
   is subnormal, overflows or is a tie, in any format. */
#ifndef SAMEBITS_ELEMENTARY_ROOTS_H
#define SAMEBITS_ELEMENTARY_ROOTS_H

#include "../arith/convert.h"
#include "../arith/round.h"
#include "../arith/rounding_test.h"
#include "../tables/roots.h"

/* x^(1/n) = normal^(1/n)·scale, but for the `special` lanes, in which `normal` is 1. */
typedef struct {
    sb_vf64 normal, scale;
    sb_mask special; /* x is not positive and finite */
} sb_radicand;

/* For n = −2 or 3, which both divide 1074. */
SB_INLINE sb_radicand sb_radicand_of(sb_vf64 x, int n, sb_format format)
{
    sb_vf64 one = sb_splat(1);
    sb_mask regular = sb_and(sb_less(sb_splat(0), x), sb_less(x, sb_splat(SB_INFINITY)));
    sb_radicand radicand = {sb_select(regular, x, one), one, sb_not(regular)};
    if (format != SB_FLOAT64)
        return radicand;

    sb_mask subnormal = sb_and(regular, sb_none_set(sb_bits(x), SB_INFINITY_BITS));
    radicand.normal = sb_select(subnormal, sb_subnormal_units(x), radicand.normal);
    radicand.scale = sb_select(subnormal, sb_splat(sb_power_of_two(SB_LOWEST_EXPONENT / n)), one);
    return radicand;
}

/* The bits of the root that a pair is sure of, but for one last place. */
SB_INLINE sb_wide sb_root_candidate(sb_pair y, sb_vf64 scale)
{
    sb_wide sum =
        sb_wide_add(sb_wide_from_double(sb_lane(y.hi, 0)), sb_wide_from_double(sb_lane(y.lo, 0)));
    sb_u64 units = ((sb_wide_top(sum) >> (63 - SB_ROOT_CANDIDATE_BITS)) + 1) >> 1;
    int exponent = sum.exponent + sb_exponent(sb_lane(scale, 0)) - SB_ROOT_CANDIDATE_BITS;
    return sb_wide_from_words(&units, 1, exponent, false);
}

/* A number that rounds as the root does, since no midpoint lies between the root and its candidate.
   `shortfall` has the sign of their difference. */
SB_INLINE sb_wide sb_root_settle(sb_wide candidate, sb_wide shortfall)
{
    shortfall.exponent = candidate.exponent - SB_WIDE_BITS; /* a sticky bit, unless it is zero */
    return sb_wide_add(candidate, shortfall);
}

/* Good to about 24 bits. Here and below, x is positive and normal. */
SB_INLINE sb_vf64 sb_rsqrt_rough(sb_vf64 x)
{
    sb_vf64 g = sb_from_bits(sb_double_bits(SB_RSQRT_GUESS) - (sb_bits(x) >> 1));
    sb_vf64 epsilon = sb_fma(-(x * g), g, sb_splat(1));
    return sb_shield(g * sb_horner(epsilon, sb_rsqrt_rough_poly(), SB_RSQRT_ROUGH_POLY_TERMS));
}

/* Errs by less than SB_RSQRT_ERROR·hi. */
SB_INLINE sb_pair sb_rsqrt_pair(sb_vf64 x)
{
    /* 1/√x = g + g·ε·P(ε) */
    sb_vf64 g = sb_rsqrt_rough(x);
    sb_pair root = sb_two_product(x, g);
    sb_vf64 epsilon = sb_fma(-root.lo, g, sb_fma(-root.hi, g, sb_splat(1)));
    sb_vf64 poly = sb_horner(epsilon, sb_rsqrt_poly(), SB_RSQRT_POLY_TERMS);
    return sb_make_pair(g, sb_shield((g * epsilon) * poly));
}

/* Errs by less than SB_RSQRT_NARROW_MARGIN last places. */
SB_INLINE sb_vf64 sb_rsqrt_single(sb_vf64 x)
{
    /* 1/√x = g + g·ε/2 */
    sb_vf64 g = sb_rsqrt_rough(x);
    return sb_fma(g * 0.5, sb_fma(-(x * g), g, sb_splat(1)), g);
}

SB_INLINE sb_attempt sb_rsqrt_attempt(sb_vf64 x, sb_format format)
{
    if (format != SB_FLOAT64)
        return sb_test_narrow(sb_rsqrt_single(x), SB_RSQRT_NARROW_MARGIN, format);
    sb_pair y = sb_rsqrt_pair(x);
    return sb_test_pair(y, y.hi * SB_RSQRT_ERROR);
}

SB_INLINE sb_attempt sb_rsqrt_fast(sb_vf64 x, sb_format format)
{
    if (!SB_RARELY(sb_any(sb_not(sb_positive_normal_lanes(x)))))
        return sb_rsqrt_attempt(x, format);

    sb_vf64 zero = sb_splat(0);
    sb_vf64 infinity = sb_splat(SB_INFINITY);
    sb_radicand radicand = sb_radicand_of(x, -2, format);
    sb_attempt result = sb_rsqrt_attempt(radicand.normal, format);
    result.value = result.value * radicand.scale;

    sb_vf64 special = sb_select(sb_equal(x, infinity), zero, sb_splat(SB_NAN));
    special = sb_select(sb_equal(x, zero), sb_flip_sign(infinity, sb_bits(x)), special);
    return sb_overrule(result, radicand.special, special);
}

/* Exact: 1 − x·c² has too few bits to be rounded. */
SB_INLINE sb_wide sb_rsqrt_accurate(double x)
{
    sb_radicand radicand = sb_radicand_of(sb_splat(x), -2, SB_FLOAT64);
    sb_wide c = sb_root_candidate(sb_rsqrt_pair(radicand.normal), radicand.scale);
    sb_wide product = sb_wide_multiply(sb_wide_from_double(x), sb_wide_multiply(c, c));
    return sb_root_settle(c, sb_wide_subtract(sb_wide_one(), product));
}

/* Lanes cannot divide integers, so the high half of the bits is divided as a double. */
SB_INLINE sb_vf64 sb_cbrt_guess(sb_vf64 x)
{
    const int half = 32;
    sb_vu64 high = (sb_bits(x) >> half) | sb_double_bits(sb_power_of_two(SB_FRACTION_BITS));
    sb_vf64 guess = sb_fma(sb_from_bits(high), sb_splat(-SB_CBRT_THIRD), sb_splat(SB_CBRT_GUESS));
    return sb_from_bits(sb_bits(guess) << half);
}

SB_INLINE sb_vf64 sb_cbrt_epsilon(sb_vf64 x, sb_vf64 g)
{
    return sb_fma(-(x * g), g * g, sb_splat(1));
}

/* Errs by less than SB_CBRT_ERROR·hi. */
SB_INLINE sb_pair sb_cbrt_pair(sb_vf64 x)
{
    sb_vf64 g = sb_cbrt_guess(x);
    g = g * sb_horner(sb_cbrt_epsilon(x, g), sb_cbrt_rough_poly(), SB_CBRT_ROUGH_POLY_TERMS);

    /* Cut to 26 bits, g has an exact square. ∛x = x·g²·(1 + ε·P(ε)) */
    g = sb_from_bits(sb_bits(g) & ~sb_low_bits(SB_FRACTION_BITS / 2 + 1));
    sb_pair y = sb_two_product(x, g * g);
    sb_vf64 epsilon = sb_fma(-y.lo, g, sb_fma(-y.hi, g, sb_splat(1)));
    y.lo = sb_fma(y.hi * epsilon, sb_horner(epsilon, sb_cbrt_poly(), SB_CBRT_POLY_TERMS), y.lo);
    return y;
}

/* Errs by less than SB_CBRT_NARROW_MARGIN last places. */
SB_INLINE sb_vf64 sb_cbrt_single(sb_vf64 x)
{
    /* ∛x = x·g²·P(ε) */
    sb_vf64 g = sb_cbrt_guess(x);
    sb_vf64 poly =
        sb_horner(sb_cbrt_epsilon(x, g), sb_cbrt_narrow_poly(), SB_CBRT_NARROW_POLY_TERMS);
    return (x * (g * g)) * poly;
}

SB_INLINE sb_attempt sb_cbrt_attempt(sb_vf64 x, sb_format format)
{
    if (format != SB_FLOAT64)
        return sb_test_narrow(sb_cbrt_single(x), SB_CBRT_NARROW_MARGIN, format);
    sb_pair y = sb_cbrt_pair(x);
    return sb_test_pair(y, y.hi * SB_CBRT_ERROR);
}

SB_INLINE sb_attempt sb_cbrt_of_normal(sb_vf64 x, sb_format format)
{
    sb_attempt result = sb_cbrt_attempt(sb_abs(x), format);
    result.value = sb_flip_sign(result.value, sb_bits(x));
    return result;
}

SB_INLINE sb_attempt sb_cbrt_usual(sb_vf64 x, sb_format format)
{
    return sb_only_in(sb_positive_normal_lanes(sb_abs(x)), sb_cbrt_of_normal(x, format));
}

SB_INLINE sb_attempt sb_cbrt_fast(sb_vf64 x, sb_format format)
{
    sb_vf64 size = sb_abs(x);
    if (!SB_RARELY(sb_any(sb_not(sb_positive_normal_lanes(size)))))
        return sb_cbrt_of_normal(x, format);

    sb_radicand radicand = sb_radicand_of(size, 3, format);
    sb_attempt result = sb_cbrt_attempt(radicand.normal, format);
    result.value = sb_flip_sign(result.value * radicand.scale, sb_bits(x));
    return sb_overrule(result, radicand.special, sb_canonical(x));
}

/* Exact: |x| − c³ has too few bits to be rounded. */
SB_INLINE sb_wide sb_cbrt_accurate(double x)
{
    sb_vf64 size = sb_abs(sb_splat(x));
    sb_radicand radicand = sb_radicand_of(size, 3, SB_FLOAT64);
    sb_wide c = sb_root_candidate(sb_cbrt_pair(radicand.normal), radicand.scale);
    c.negative = sb_is_negative(x);
    sb_wide cube = sb_wide_multiply(c, sb_wide_multiply(c, c));
    return sb_root_settle(c, sb_wide_subtract(sb_wide_from_double(x), cube));
}

#endif
