/* The mean and the variance, from the bounded sums Σx and Σx².

   The variance is (n·Σx² − (Σx)²) / (n·(n − ddof)). The difference is taken in long integers, so
   it adds no error, but it magnifies that of the first tier if the mean is far from zero. A block
   whose terms lie close together is therefore measured from one of them, the pivot, and only the
   squares of those small deviations are estimated. */
#ifndef SAMEBITS_REDUCE_MOMENTS_H
#define SAMEBITS_REDUCE_MOMENTS_H

#include "bounded_sum.h"

/* All zeros is empty. sum.included is n. */
typedef struct {
    sb_bounded_sum sum, squares;
} sb_moments;

/* Of the terms that are not NaN. */
typedef struct {
    double least, most;
    int count;
} sb_range;

SB_INLINE int sb_lane_count(sb_vu64 counts)
{
    sb_u64 count = 0;
    for (int lane = 0; lane < SB_LANES; lane++)
        count += sb_lane_bits(counts, lane);
    return (int)count;
}

SB_INLINE sb_vu64 sb_count_lanes(sb_vu64 counts, sb_mask lanes)
{
    return counts + sb_select_bits(lanes, sb_splat_bits(1), sb_splat_bits(0));
}

SB_INLINE sb_range sb_range_as(sb_block block, sb_format format)
{
    sb_vf64 least[SB_CHAINS] = {sb_splat(SB_INFINITY), sb_splat(SB_INFINITY)};
    sb_vf64 most[SB_CHAINS] = {-least[0], -least[0]};
    sb_vu64 nans = sb_splat_bits(0);
    for (int i = 0; i < block.count; i += SB_CHAINS * SB_LANES) {
        SB_UNROLL
        for (int c = 0; c < SB_CHAINS; c++) {
            sb_vf64 x = sb_load(block.x, i + c * SB_LANES, format);
            least[c] = sb_min(x, least[c]);
            most[c] = sb_max(x, most[c]);
            nans = sb_count_lanes(nans, sb_nan_lanes(x));
        }
    }
    sb_range range = {-sb_largest_lane(-sb_min(least[0], least[1])),
                      sb_largest_lane(sb_max(most[0], most[1])), block.count - sb_lane_count(nans)};
    return range;
}

SB_INLINE int sb_deviations_as(void *out, sb_format to, sb_block block, sb_format from,
                               double pivot)
{
    sb_vu64 nans = sb_splat_bits(0);
    for (int i = 0; i < block.count; i += SB_LANES) {
        sb_vf64 x = sb_load(block.x, i, from);
        sb_store(out, i, sb_select(sb_nan_lanes(x), sb_splat(-0.0), x - pivot), to);
        nans = sb_count_lanes(nans, sb_nan_lanes(x));
    }
    return sb_lane_count(nans);
}

/* Copies the block's terms to `out`, which may be where they are, with −0 for each NaN. Returns how
   many of those there were. */
SB_OUTLINE int sb_drop_nans(void *out, const sb_block *block)
{
    return block->format == SB_FLOAT64 ? sb_deviations_as(out, SB_FLOAT64, *block, SB_FLOAT64, 0)
                                       : sb_deviations_as(out, SB_FLOAT32, *block, SB_FLOAT32, 0);
}

/* The term nearest to zero, if all are within a factor of two of it, so that subtracting it is
   exact (Sterbenz). Otherwise zero: the block's own spread is then large beside its error. */
SB_INLINE double sb_pivot(sb_range range)
{
    double pivot = range.least > 0 && range.most <= 2 * range.least  ? range.least
                   : range.most < 0 && range.least >= 2 * range.most ? range.most
                                                                     : 0;
    int scale = sb_exponent(pivot) + 1;
    return scale >= SB_LEAST_SCALE && scale <= SB_MOST_SCALE ? pivot : 0;
}

/* With x = p + d, Σx = Σd + n·p and Σx² = Σd² + 2p·Σd + n·p². This adds all but Σd², exactly: each
   d is at most p in size and a multiple of its last place, so the estimate of Σd loses nothing. */
SB_INLINE void sb_add_pivot(sb_moments *moments, const double *deviations, int padded, int count,
                            double pivot)
{
    sb_block block = {deviations, deviations, padded, SB_FLOAT64, SB_SUM};
    sb_estimate sum = sb_estimate_block(block, sb_exponent(pivot) + 1);
    sb_pair pivots = sb_two_product(sb_splat(count), sb_splat(pivot));
    double parts[] = {sum.high, sum.low, sb_lane(pivots.hi, 0), sb_lane(pivots.lo, 0)};
    double factors[] = {2 * pivot, 2 * pivot, pivot, pivot};
    for (int i = 0; i < (int)(sizeof parts / sizeof *parts); i++) {
        sb_accumulator_add(&moments->sum.accumulator, parts[i]);
        sb_accumulator_add_product(&moments->squares.accumulator, parts[i], factors[i]);
    }
}

/* Adds the terms that are not NaN, and returns how many those are. `deviations` is room for as
   many doubles as the block has terms. */
SB_OUTLINE int sb_moments_add(sb_moments *moments, const sb_block *terms, bool exactly,
                              double *deviations)
{
    sb_block block = *terms;
    bool wide = block.format == SB_FLOAT64;
    sb_range range = wide ? sb_range_as(block, SB_FLOAT64) : sb_range_as(block, SB_FLOAT32);
    double pivot = sb_pivot(range);

    if (pivot != 0 || range.count < block.count) {
        if (wide)
            sb_deviations_as(deviations, SB_FLOAT64, block, SB_FLOAT64, pivot);
        else
            sb_deviations_as(deviations, SB_FLOAT64, block, SB_FLOAT32, pivot);
        block.x = deviations;
        block.format = SB_FLOAT64;
    }

    block.reduction = SB_SUM;
    if (pivot != 0)
        sb_add_pivot(moments, deviations, block.count, range.count, pivot);
    else
        sb_bounded_sum_add(&moments->sum, &block, exactly);
    block.reduction = SB_NORM_2;
    sb_bounded_sum_add(&moments->squares, &block, exactly);
    return range.count;
}

/* sb_wide_divide, by short division where the divisor is a single digit, as a small count is. */
SB_INLINE sb_wide sb_divide_by_count(sb_wide a, sb_wide count)
{
    if (count.exponent > SB_DIGIT_BITS)
        return sb_wide_divide(a, count);
    enum { SPAN = SB_WIDE_WORDS + 1 };
    sb_u64 divisor = sb_wide_top(count) >> (64 - count.exponent);
    sb_u64 quotient[SPAN] = {0};
    sb_u64 remainder = 0;
    SB_ROLLED
    for (int place = 2 * SPAN - 1; place >= 0; place--) {
        sb_u64 digits = sb_words_window(a.words, SB_WIDE_WORDS, place * SB_DIGIT_BITS - 64);
        remainder = remainder << SB_DIGIT_BITS | (sb_u64)sb_low_digit(digits);
        quotient[place / 2] |= remainder / divisor << (place % 2 * SB_DIGIT_BITS);
        remainder %= divisor;
    }
    quotient[0] |= remainder != 0;
    return sb_wide_from_words(quotient, SPAN, a.exponent - 64 * SPAN, a.negative);
}

/* The results below start from a numerator that is rounded to odd. A midpoint, or its square, times
   the divisor has fewer bits than an sb_wide, so that rounding carries the numerator past none. */
SB_OUTLINE double sb_round_quotient(sb_wide a, sb_wide divisor, bool root, sb_format format)
{
    sb_wide quotient = sb_divide_by_count(a, divisor);
    return sb_wide_round(root ? sb_wide_short_sqrt(quotient) : quotient, format);
}

/* Whether all numerators within `error` of a give one result. */
SB_OUTLINE bool sb_decide_quotient(sb_wide a, sb_wide error, sb_wide divisor, bool root,
                                   sb_format format, double *result)
{
    if (sb_wide_is_zero(error)) {
        *result = sb_round_quotient(a, divisor, root, format);
        return true;
    }
    error = sb_doubt(a, error);
    *result = sb_round_quotient(sb_wide_add(a, error), divisor, root, format);
    double other_end = sb_round_quotient(sb_wide_subtract(a, error), divisor, root, format);
    return sb_wide_is_smaller(error, a) && sb_double_bits(*result) == sb_double_bits(other_end);
}

/* As sb_bounded_sum_round. */
SB_INLINE bool sb_mean_round(const sb_bounded_sum *bounded, sb_format format, double *result)
{
    *result = bounded->included ? sb_accumulator_special(&bounded->accumulator) : SB_NAN;
    return !sb_is_finite(*result) ||
           sb_decide_quotient(sb_accumulator_value(&bounded->accumulator),
                              sb_bounded_sum_error(bounded),
                              sb_wide_from_integer(bounded->included), false, format, result);
}

/* words −= a·factor, modulo 2^(64·count). `a` has `length` words. */
SB_INLINE void sb_subtract_multiple(sb_u64 *words, int count, const sb_u64 *a, int length,
                                    sb_u64 factor)
{
    sb_u64 borrow = 0;
    SB_ROLLED
    for (int i = 0; i < count; i++) {
        sb_u128 step = sb_multiply_add(i < length ? a[i] : 0, factor, borrow, 0);
        borrow = step.high + (words[i] < step.low);
        words[i] -= step.low;
    }
}

/* The long integer in which a spread is worked out. A GPU keeps it off the stack. */
typedef struct {
    sb_u64 words[2 * SB_LONG_WORDS];
} sb_spread_room;

/* n·Σx² − (Σx)², less the square of the other part's sum if there is one, rounded to odd. */
SB_OUTLINE sb_wide sb_moments_spread(sb_spread_room *room, const sb_moments *moments,
                                     const sb_bounded_sum *other_part)
{
    /* Everything is laid out from one exponent, with a word to spare for n and one for a sign. */
    const sb_bounded_sum *sums[] = {&moments->sum, other_part};
    int parts = other_part ? 2 : 1;
    sb_long value;
    sb_accumulator_read(&moments->squares.accumulator, &value);
    int exponent = value.exponent;
    for (int i = 0; i < parts; i++)
        exponent = (int)sb_lesser(exponent, 2LL * sb_accumulator_exponent(&sums[i]->accumulator));
    int start = (value.exponent - exponent) / 64;
    int count = start + value.count + 2;
    sb_u64 *spread = room->words;
    SB_ROLLED
    for (int i = 0; i < count; i++)
        spread[i] = i >= start && i - start < value.count ? value.words[i - start] : 0;
    sb_words_scale(spread, spread, (sb_u64)moments->sum.included, count);

    SB_ROLLED
    for (int i = 0; i < parts; i++) {
        sb_accumulator_read(&sums[i]->accumulator, &value);
        start = (2 * value.exponent - exponent) / 64;
        SB_ROLLED
        for (; count < start + 2 * value.count + 2; count++)
            spread[count] = -(spread[count - 1] >> 63);
        SB_ROLLED
        for (int j = 0; j < value.count; j++)
            sb_subtract_multiple(spread + start + j, count - start - j, value.words, value.count,
                                 value.words[j]);
    }

    bool negative = (spread[count - 1] & SB_TOP_BIT) != 0; /* which only an estimate can be */
    if (negative)
        sb_words_negate(spread, count);
    return sb_wide_from_words(spread, count, exponent, negative);
}

/* Adds that of (Σx)²: (2|Σx| + δ)·δ, where δ bounds the error of Σx. */
SB_INLINE sb_wide sb_with_square_error(sb_wide error, const sb_bounded_sum *sum)
{
    if (!sum || !sum->lossy)
        return error;
    sb_wide size = sb_accumulator_value(&sum->accumulator);
    size.negative = false;
    sb_wide sum_error = sb_bounded_sum_error(sum);
    sb_wide factor = sb_wide_add(sb_wide_scale(size, 1), sum_error);
    return sb_wide_add(error, sb_wide_multiply(factor, sum_error));
}

SB_INLINE bool sb_has_special_term(const sb_bounded_sum *sum)
{
    return sum && !sb_is_finite(sb_accumulator_special(&sum->accumulator));
}

SB_INLINE bool sb_has_variance(const sb_moments *moments, const sb_bounded_sum *other_part,
                               sb_i64 ddof)
{
    sb_i64 n = moments->sum.included;
    return n && n > ddof && !sb_has_special_term(&moments->sum) && !sb_has_special_term(other_part);
}

SB_INLINE sb_wide sb_variance_divisor(sb_i64 n, sb_i64 ddof)
{
    sb_u128 product = sb_multiply_add((sb_u64)n, (sb_u64)n - (sb_u64)ddof, 0, 0);
    sb_u64 words[] = {product.low, product.high};
    return sb_wide_from_words(words, 2, 0, false);
}

/* As sb_bounded_sum_round, for the variance or its `root`. For complex terms the moments have the
   sum of one part and the squares of both; for real ones `other_part` is null. */
SB_OUTLINE bool sb_variance_round(const sb_moments *moments, const sb_bounded_sum *other_part,
                                  sb_i64 ddof, bool root, sb_format format, double *result)
{
    *result = SB_NAN;
    if (!sb_has_variance(moments, other_part, ddof))
        return true;
    sb_i64 n = moments->sum.included;
    sb_wide error =
        sb_wide_multiply(sb_wide_from_integer(n), sb_bounded_sum_error(&moments->squares));
    error = sb_with_square_error(sb_with_square_error(error, &moments->sum), other_part);
    sb_spread_room room;
    return sb_decide_quotient(sb_moments_spread(&room, moments, other_part), error,
                              sb_variance_divisor(n, ddof), root, format, result);
}

/* These two are for sums that lost nothing. They spare a GPU the time to compile the bounds. */
SB_INLINE double sb_lossless_variance(sb_spread_room *room, const sb_moments *moments,
                                      const sb_bounded_sum *other_part, sb_i64 ddof, bool root,
                                      sb_format format)
{
    if (!sb_has_variance(moments, other_part, ddof))
        return SB_NAN;
    return sb_round_quotient(sb_moments_spread(room, moments, other_part),
                             sb_variance_divisor(moments->sum.included, ddof), root, format);
}

/* A sum, a mean, a dot product, or a norm other than SB_NORM_MAX. */
SB_INLINE double sb_lossless_result(const sb_bounded_sum *bounded, sb_reduction reduction,
                                    sb_format format)
{
    if (!bounded->included)
        return reduction == SB_MEAN ? SB_NAN : 0;
    if (sb_has_special_term(bounded))
        return sb_accumulator_special(&bounded->accumulator);
    sb_wide sum = sb_accumulator_value(&bounded->accumulator);
    return reduction == SB_MEAN
               ? sb_round_quotient(sum, sb_wide_from_integer(bounded->included), false, format)
               : sb_round_sum(sum, reduction, format);
}

#endif
