/* xʸ = eᶻ, with z = y·log x. The constants and the proofs of the bounds are in
   native/derive/pow.py. */
#ifndef SAMEBITS_ELEMENTARY_POW_H
#define SAMEBITS_ELEMENTARY_POW_H

#include "../tables/pow.h"
#include "log.h"

/* z multiplies the relative error of log x by up to 746, so this goes nine bits further than
   sb_log_from_reduction. */
SB_INLINE sb_pair sb_pow_log_pair(sb_log_reduction x)
{
    /* log(1 + r) = r + r²·q, with q = (r/3 − 1/2) + r·P(r) */
    sb_pair square = sb_two_product(x.r, x.r);
    sb_pair q = sb_fma_pair(x.r, sb_splat(SB_POW_THIRD), sb_splat(-0.5));
    q.lo = sb_fma(x.r, sb_horner(x.r, sb_pow_log_poly(), SB_POW_LOG_POLY_TERMS), q.lo);
    sb_pair series = sb_fma_pair(square.hi, q.hi, x.r);

    /* log(1 + r + t) − log(1 + r) = t·(1 − r)·(1 + r²) */
    sb_vf64 first = sb_fma(-x.t, x.r, x.t);
    sb_vf64 correction = sb_fma(first, square.hi, first);

    sb_pair sum = sb_fast_two_sum(x.base.hi, series.hi);
    sb_vf64 small = ((x.base.lo + correction) + series.lo) + sum.lo;
    sum.lo = sb_fma(square.hi, q.lo, sb_fma(square.lo, q.hi, small));
    return sum;
}

/* sb_log_single, with one more term. */
SB_INLINE sb_vf64 sb_pow_log_single(sb_log_argument x)
{
    sb_vf64 r = sb_fma(x.m, sb_lookup(sb_log_coarse_factors(), x.cell), sb_splat(-1));
    sb_vf64 base = sb_fma(x.e, sb_splat(SB_LOG_LN2), sb_lookup(sb_log_narrow_logs(), x.cell));
    sb_vf64 poly = sb_horner(r, sb_pow_narrow_log_poly(), SB_POW_NARROW_LOG_POLY_TERMS);
    return sb_fma(r * r, poly, r + base);
}

/* z = y·log x, with a low part small enough for sb_exp_of_pair. */
SB_INLINE sb_pair sb_pow_exponent(sb_pair log_x, sb_vf64 y)
{
    sb_vf64 hi = sb_fma(y, log_x.hi, y * log_x.lo);
    return sb_make_pair(hi, sb_fma(y, log_x.lo, sb_fma(y, log_x.hi, -hi)));
}

SB_INLINE sb_pair sb_pow_log(sb_log_argument x, sb_format format)
{
    return format == SB_FLOAT64 ? sb_pow_log_pair(sb_log_reduction_of(x))
                                : sb_make_pair(sb_pow_log_single(x), sb_splat(0));
}

/* For a positive, finite x, and any y. */
SB_INLINE sb_attempt sb_pow_attempt(sb_log_argument x, sb_vf64 y, sb_format format)
{
    sb_pair log_x = sb_pow_log(x, format);
    if (format == SB_FLOAT64)
        y = y + SB_EXP_NUDGE;
    sb_exp_argument z = sb_exp_classify(y * log_x.hi, SB_EXP_BELOW_LN2, SB_EXP_ABOVE_LN2, format);

    sb_attempt result =
        format == SB_FLOAT64
            ? sb_exp_test_pair(z, sb_exp_of_pair(sb_pow_exponent(log_x, y)), sb_splat(SB_POW_ERROR))
            : sb_exp_test_single(z, sb_exp_single(z.tame), SB_POW_NARROW_MARGIN, format);

    /* 1ʸ is 1, even if y is infinite or NaN. */
    if (SB_RARELY(sb_any(z.extreme)))
        return sb_overrule(result, sb_equal(log_x.hi, sb_splat(0)), sb_splat(1));
    return result;
}

/* Infinity counts as even, and NaN as neither odd nor whole. */
typedef struct {
    sb_mask odd, whole;
} sb_pow_parity;

SB_INLINE sb_pow_parity sb_pow_parity_of(sb_vf64 y)
{
    sb_vf64 sparse = sb_splat(sb_power_of_two(SB_FRACTION_BITS + 1)); /* doubles are 2 apart here */
    sb_vf64 size = sb_min(sparse, sb_abs(y));
    sb_vf64 from_even = sb_abs(size - ((size + sparse) - sparse));

    /* Only 0 and 1 are their own squares. */
    sb_pow_parity parity = {sb_equal(from_even, sb_splat(1)),
                            sb_equal(from_even * from_even, from_even)};
    return parity;
}

/* Lanes in which y is a positive integer, and xʸ has at most a few bits more than a tie has. With
   x = m·2^e and m odd, it has y·log₂ m of them. x is positive. */
SB_INLINE sb_mask sb_pow_short_lanes(sb_vf64 x, sb_vf64 y, sb_format format)
{
    /* The bits of a double are its logarithm, nearly. For m = 1 this measures too much. If the
       lowest bit is subnormal it measures too little, but then y = 1 or the power rounds to 0. */
    const int dropped = 12;
    sb_vf64 lowest_bit = x - sb_from_bits(sb_bits(x) & (sb_bits(x) - 1));
    sb_vu64 distance = (sb_bits(x) - sb_bits(lowest_bit)) >> dropped;
    sb_vf64 log_m = sb_from_bits(distance | sb_double_bits(SB_INTEGER_OFFSET)) - SB_INTEGER_OFFSET;

    sb_vf64 tie_length =
        sb_splat((double)((sb_precision(format) + 1LL) << (SB_FRACTION_BITS - dropped)));
    sb_mask natural = sb_and(sb_pow_parity_of(y).whole, sb_less(sb_splat(0), y));
    return sb_and(natural, sb_less(y * log_m, tie_length));
}

/* Integer powers of short numbers are often ties, which no test decides. But a short power is much
   further from every other short number than the approximation errs. */
SB_INLINE sb_attempt sb_pow_settle_ties(sb_attempt attempt, sb_vf64 x, sb_vf64 y, sb_format format)
{
    if (!SB_RARELY(sb_any(attempt.undecided)))
        return attempt;
    sb_mask lanes = sb_and(attempt.undecided, sb_pow_short_lanes(x, y, format));
    sb_vu64 bits = sb_bits(attempt.value);
    if (format != SB_FLOAT64) {
        sb_u64 unit = 1ULL << (sb_precision(SB_FLOAT64) - SB_POW_NARROW_SHORT_BITS);
        return sb_overrule(attempt, lanes, sb_from_bits((bits + unit / 2) & ~(unit - 1)));
    }

    /* So it is a tie, if it is normal. The test has left the upper of its two neighbours. */
    sb_mask normal = sb_less(sb_splat(sb_power_of_two(sb_min_exponent(format))), attempt.value);
    return sb_overrule(attempt, sb_and(lanes, normal), sb_from_bits(bits & ~1ULL));
}

/* Any x, for the price of a few more steps. */
SB_INLINE sb_attempt sb_pow_any_base(sb_vf64 x, sb_vf64 y, sb_format format)
{
    sb_vf64 zero = sb_splat(0);
    sb_vf64 size = sb_abs(x);

    /* A negative base needs a whole y. Lanes that are not regular take y as zero, which is cheap.
     */
    sb_pow_parity parity = sb_pow_parity_of(y);
    sb_mask finite = sb_less(size, sb_splat(SB_INFINITY));
    sb_vf64 signed_size = sb_select(parity.whole, size, x);
    sb_mask regular = sb_and(finite, sb_less(zero, signed_size));

    sb_attempt result = {zero, regular, {zero, zero}, zero};
    if (sb_any(regular)) {
        sb_log_argument split = sb_log_split_value(size, format);
        result = sb_pow_attempt(split, sb_select(regular, y, zero), format);
        result = sb_pow_settle_ties(result, size, y, format);
    }
    sb_vu64 sign = sb_bits(sb_select(parity.odd, x, zero));
    result.value = sb_flip_sign(result.value, sign);
    if (!sb_any(sb_not(regular)))
        return result;

    /* Of the rest, 0 and ∞ give 0 or ∞, by the sign of z; and y = 0 gives 1. */
    sb_vf64 growth = (size - 1.0) * y;
    sb_vf64 special = sb_select(sb_less(growth, zero), zero, sb_splat(SB_INFINITY));
    sb_mask invalid = sb_or(sb_nan_lanes(growth), sb_and(finite, sb_less(x, zero)));
    special = sb_select(invalid, sb_splat(SB_NAN), sb_flip_sign(special, sign));
    return sb_overrule(result, sb_not(regular), sb_select(sb_equal(y, zero), sb_splat(1), special));
}

SB_INLINE sb_attempt sb_pow_fast(sb_vf64 x, sb_vf64 y, sb_format format)
{
    if (SB_RARELY(sb_any(sb_not(sb_positive_normal_lanes(x)))))
        return sb_pow_any_base(x, y, format);
    return sb_pow_settle_ties(sb_pow_attempt(sb_log_split(x), y, format), x, y, format);
}

SB_INLINE sb_attempt sb_pow_usual(sb_vf64 x, sb_vf64 y, sb_format format)
{
    sb_pair log_x = sb_pow_log(sb_log_split(x), format);
    if (format == SB_FLOAT64)
        y = y + SB_EXP_NUDGE;
    sb_exp_argument z = sb_exp_classify(y * log_x.hi, SB_EXP_BELOW_LN2, SB_EXP_ABOVE_LN2, format);

    sb_attempt result =
        format == SB_FLOAT64
            ? sb_test_scaled(sb_exp_of_pair(sb_pow_exponent(log_x, y)), sb_splat(SB_POW_ERROR))
            : sb_test_narrow(sb_exp_single(z.given), SB_POW_NARROW_MARGIN, format);
    return sb_only_in(sb_and(sb_positive_normal_lanes(x), sb_not(z.extreme)), result);
}

/* Replaces x by its square root, if that is exact. The significand is odd. */
SB_INLINE bool sb_pow_take_root(sb_unpacked *x)
{
    sb_u64 root = (sb_u64)sb_lane(sb_sqrt(sb_splat((double)x->significand)), 0);
    if (x->exponent % 2 != 0 || root * root != x->significand)
        return false;
    x->significand = root;
    x->exponent /= 2;
    return true;
}

/* xⁿ by squaring: exact if it fits, and else within a relative n·2^-254. */
SB_INLINE sb_wide sb_wide_integer_power(sb_wide x, sb_u64 n)
{
    sb_wide product = sb_wide_one();
    for (; n; n >>= 1) {
        product = n & 1 ? sb_wide_multiply(product, x) : product;
        x = sb_wide_multiply(x, x);
    }
    return product;
}

/* |x|ʸ, to a relative error below 2^-240 unless it rounds to zero or overflows.

   Let |x| = m·2^e with m odd, and y = n/2^k in lowest terms. The power has finitely many bits only
   if k square roots of |x| are exact, and n ≥ 0 or m = 1. Those cases are multiplied out. */
SB_OUTLINE sb_wide sb_pow_accurate_size(double x, double y)
{
    sb_unpacked base = sb_unpack(x);
    int zeros = sb_bit_length(base.significand & -base.significand) - 1;
    base.significand >>= zeros;
    base.exponent += zeros;

    sb_vf64 n = sb_splat(y);
    while (!sb_any(sb_pow_parity_of(n).whole) && sb_pow_take_root(&base))
        n = n + n;
    if (base.significand == 1 && sb_is_negative(y)) {
        base.exponent = -base.exponent;
        n = -n;
    }
    double count = sb_lane(n, 0);
    if (sb_any(sb_pow_parity_of(n).whole) && 0 <= count && count < SB_POW_PRODUCT_LIMIT) {
        sb_wide factor = sb_wide_from_words(&base.significand, 1, base.exponent, false);
        return sb_wide_integer_power(factor, (sb_u64)count);
    }

    sb_wide log_x = sb_wide_log(sb_wide_from_double(sb_double_from_bits(sb_magnitude_bits(x))));
    sb_wide z = sb_wide_multiply(sb_wide_from_double(y), log_x);

    /* Beyond SB_EXP_LIMIT, only the sign of z matters. */
    int saturated = sb_exponent(SB_EXP_LIMIT) + 2;
    z.exponent = z.exponent < saturated ? z.exponent : saturated;
    return sb_wide_exp(z);
}

SB_INLINE sb_wide sb_pow_accurate(double x, double y)
{
    sb_wide result = sb_pow_accurate_size(x, y);
    result.negative = sb_is_negative(x) && sb_any(sb_pow_parity_of(sb_splat(y)).odd);
    return result;
}

#endif
