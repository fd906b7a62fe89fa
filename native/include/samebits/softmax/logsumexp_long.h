/* The second tier of logsumexp: passes in fixed point, each twice as precise as the last, until the
   rounding is decided (Ziv). The proofs of the bounds are in native/derive/logsumexp.py.

   For any shift ≥ max x, the result is shift + log(1 + excess), where excess = Σe^(x − shift) − 1.
   Only the excess is long. Once the doubt is down to one midpoint, that becomes the shift, and the
   sign of the excess decides. With two terms or more it is never zero (Lindemann–Weierstrass).

   A "fraction" here is `words` words that stand for a number in [0, 1). A "unit" is its last
   place. */
#ifndef SAMEBITS_REDUCE_LOGSUMEXP_LONG_H
#define SAMEBITS_REDUCE_LOGSUMEXP_LONG_H

#include "../elementary/log.h"
#include "../tables/logsumexp.h"

typedef struct {
    sb_wide shift;
    int words;
} sb_long_pass;

/* A fraction, and then a word for the integer part. All zeros is an empty sum. Sums are integers,
   so they merge in any order. */
typedef struct {
    sb_u64 words[SB_LOGSUMEXP_MOST_WORDS + 1];
    sb_i64 terms;
} sb_long_sum;

SB_INLINE sb_long_pass sb_first_long_pass(double largest)
{
    sb_long_pass pass = {sb_wide_from_double(largest), SB_LOGSUMEXP_FIRST_WORDS};
    return pass;
}

/* If a gap is 2^this or more, its term is below a unit. */
SB_INLINE int sb_long_reach(int words) { return sb_bit_length(64 * (sb_u64)words); }

/* For an argument below 2^−this, what the series leaves out is below a unit. */
SB_INLINE int sb_long_series_bits(int words)
{
    return (int)sb_divide_up(64 * words - SB_LOGSUMEXP_FACTORIAL_BITS, SB_LOGSUMEXP_DEGREE + 1);
}

/* a·2^−halvings, cut off toward zero, modulo 1. */
SB_INLINE void sb_fraction_from_wide(sb_u64 *fraction, sb_wide a, int halvings, int words)
{
    int position = SB_WIDE_BITS - a.exponent + halvings - 64 * words;
    for (int i = 0; i < words; i++)
        fraction[i] = sb_words_window(a.words, SB_WIDE_WORDS, position + 64 * i);
    if (a.negative)
        sb_words_negate(fraction, words);
}

SB_INLINE void sb_fraction_multiply_in(sb_u64 *product, const sb_u64 *a, const sb_u64 *b, int words)
{
    sb_u64 whole[2 * SB_LOGSUMEXP_MOST_WORDS];
    sb_words_multiply(whole, a, b, words);
    for (int i = 0; i < words; i++)
        product[i] = whole[words + i];
}

SB_OUTLINE void sb_long_fraction_multiply(sb_u64 *product, const sb_u64 *a, const sb_u64 *b,
                                          int words)
{
    sb_fraction_multiply_in(product, a, b, words);
}

/* Cut off toward zero. `product` may be either operand. */
SB_INLINE void sb_fraction_multiply(sb_u64 *product, const sb_u64 *a, const sb_u64 *b, int words)
{
    if (words == SB_LOGSUMEXP_FIRST_WORDS)
        sb_fraction_multiply_in(product, a, b, SB_LOGSUMEXP_FIRST_WORDS);
    else
        sb_long_fraction_multiply(product, a, b, words);
}

/* NOLINTBEGIN(clang-analyzer-security.ArrayBound): it cannot see that `words` is positive */

/* e^−r, by Horner's rule on N!·Σ(−r)ⁿ/n!, whose coefficients are integers of one word. The factor
   that takes N! out again is a little low, so the result is below 1 even if r is 0. */
SB_INLINE void sb_fraction_exp(sb_u64 *power, const sb_u64 *r, int words)
{
    sb_u64 coefficient = SB_LOGSUMEXP_LAST_COEFFICIENT;
    for (int i = 0; i < words; i++)
        power[i] = i == words - 1 ? coefficient : 0;
    SB_ROLLED
    for (sb_u64 n = SB_LOGSUMEXP_DEGREE; n > 0; n--) {
        coefficient *= n;
        sb_fraction_multiply(power, power, r, words);
        sb_words_negate(power, words);
        power[words - 1] += coefficient;
    }
    sb_u64 extra[SB_LOGSUMEXP_MOST_WORDS];
    const sb_u64 *factor = sb_logsumexp_factor() + (SB_LOGSUMEXP_FACTOR_WORDS - words);
    sb_fraction_multiply(extra, power, factor, words);
    sb_words_add(power, power, extra, false, words);
}

/* Adds e^(x − shift): the gap is halved until the series serves, and the result squared back. */
SB_INLINE void sb_long_sum_add_in(sb_long_sum *sum, sb_wide x, sb_wide shift, int words)
{
    sb_wide gap = sb_wide_subtract(shift, x);
    int halvings = 0;
    if (!sb_wide_is_zero(gap)) {
        if (gap.exponent > sb_long_reach(words))
            return;
        halvings = sb_imax(gap.exponent + sb_long_series_bits(words), 0);
    }

    /* The wide gap may have been rounded, so subtract again. */
    sb_u64 r[SB_LOGSUMEXP_MOST_WORDS];
    sb_u64 power[SB_LOGSUMEXP_MOST_WORDS + 1];
    sb_fraction_from_wide(r, shift, halvings, words);
    sb_fraction_from_wide(power, x, halvings, words);
    sb_words_add(r, r, power, true, words);

    sb_fraction_exp(power, r, words);
    SB_ROLLED
    for (int i = 0; i < halvings; i++)
        sb_fraction_multiply(power, power, power, words);
    power[words] = 0;
    sb_words_add(sum->words, sum->words, power, false, words + 1);
}

/* NOLINTEND(clang-analyzer-security.ArrayBound) */

/* x is finite or −∞. The first pass nearly always decides, so it has code of its own. */
SB_OUTLINE void sb_long_sum_add(sb_long_sum *sum, double x, const sb_long_pass *pass)
{
    if (!sb_is_finite(x))
        return;
    sum->terms++;
    if (pass->words == SB_LOGSUMEXP_FIRST_WORDS)
        sb_long_sum_add_in(sum, sb_wide_from_double(x), pass->shift, SB_LOGSUMEXP_FIRST_WORDS);
    else
        sb_long_sum_add_in(sum, sb_wide_from_double(x), pass->shift, pass->words);
}

SB_INLINE void sb_long_sum_merge(sb_long_sum *sum, const sb_long_sum *other)
{
    sb_words_add(sum->words, sum->words, other->words, false, SB_LOGSUMEXP_MOST_WORDS + 1);
    sum->terms += other->terms;
}

SB_INLINE sb_wide sb_long_sum_excess(sb_long_sum sum, int words)
{
    bool negative = sum.words[words] == 0;
    sum.words[words]--;
    if (negative)
        sb_words_negate(sum.words, words + 1);
    return sb_wide_from_words(sum.words, words + 1, -64 * words, negative);
}

/* Bounds the error of `step`, which is log(1 + excess). */
SB_INLINE sb_wide sb_long_step_error(sb_wide step, sb_i64 terms, int words)
{
    int most_halvings = sb_long_reach(words) + sb_long_series_bits(words);
    int each = most_halvings + SB_LOGSUMEXP_TERM_ERROR_BITS - 64 * words;
    step.negative = false;
    return sb_wide_add(sb_wide_scale(sb_wide_from_integer(terms), each),
                       sb_wide_scale(step, -SB_LOGSUMEXP_STEP_BITS));
}

/* The result is above `largest`, by however little. So it rounds to no less than a value that is
   a hair above, even if `largest` is a tie. */
SB_INLINE double sb_round_above(sb_wide y, double largest, sb_format format)
{
    sb_wide hair = sb_wide_scale(sb_wide_one(), SB_LOWEST_EXPONENT - SB_WIDE_BITS);
    sb_wide least = sb_wide_add(sb_wide_from_double(largest), hair);
    return sb_wide_round(sb_wide_subtract(y, least).negative ? least : y, format);
}

/* For rounding, infinity stands where the next binade would start. */
SB_INLINE sb_wide sb_wide_from_rounded(double x, sb_format format)
{
    if (sb_is_finite(x))
        return sb_wide_from_double(x);
    sb_wide overflow = sb_wide_scale(sb_wide_one(), sb_max_exponent(format) + 1);
    return sb_is_negative(x) ? sb_wide_negate(overflow) : overflow;
}

/* The midpoint, if the two ends are neighbours. Otherwise the result is near zero, and the shift
   is as near as it may be, so that the step does not cancel it. */
SB_INLINE sb_wide sb_next_long_shift(double lower, double upper, double largest, sb_format format)
{
    sb_wide sum =
        sb_wide_add(sb_wide_from_rounded(lower, format), sb_wide_from_rounded(upper, format));
    sb_wide middle = sb_wide_scale(sum, -1);
    sb_u64 rounded = sb_double_bits(sb_wide_round(middle, format));
    if (rounded == sb_double_bits(lower) || rounded == sb_double_bits(upper))
        return middle;
    return sb_wide_from_double(sb_is_negative(largest) ? 0 : largest);
}

/* Returns false if the rounding is still in doubt. The terms must then be added again, to an empty
   sum, by `pass` as this leaves it. After the last pass, the best estimate stands. */
SB_OUTLINE bool sb_long_sum_round(const sb_long_sum *sum, sb_long_pass *pass, double largest,
                                  sb_format format, double *result)
{
    if (sum->terms == 1) {
        *result =
            sb_wide_round(sb_wide_from_double(sb_magnitude_bits(largest) ? largest : 0), format);
        return true;
    }
    sb_wide step = sb_wide_log1p(sb_long_sum_excess(*sum, pass->words));
    if (pass->words == SB_LOGSUMEXP_MOST_WORDS) {
        *result = sb_round_above(sb_wide_add(pass->shift, step), largest, format);
        return true;
    }

    sb_wide error = sb_long_step_error(step, sum->terms, pass->words);
    double lower =
        sb_round_above(sb_wide_add(pass->shift, sb_wide_subtract(step, error)), largest, format);
    *result = sb_round_above(sb_wide_add(pass->shift, sb_wide_add(step, error)), largest, format);
    if (sb_double_bits(lower) == sb_double_bits(*result))
        return true;
    pass->shift = sb_next_long_shift(lower, *result, largest, format);
    pass->words *= 2;
    return false;
}

#endif
