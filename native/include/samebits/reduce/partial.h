/* A partial sum: an accumulator packed small, to be merged or rounded somewhere else. */
#ifndef SAMEBITS_REDUCE_PARTIAL_H
#define SAMEBITS_REDUCE_PARTIAL_H

#include "total.h"

/* Words of 32 bits: the number of terms in two, these three facts in the bytes of one, and then
   `count` signed digits. python/samebits/_partial_sums.py reads and writes them too. */
typedef struct {
    unsigned char flags, first, count, unused;
} sb_partial_facts;

enum { SB_PARTIAL_HEAD = 3, SB_PARTIAL_MOST_WORDS = SB_PARTIAL_HEAD + SB_DIGITS };

typedef int sb_statistic;
enum { SB_PARTIAL_SUM, SB_PARTIAL_ROOT, SB_PARTIAL_MEAN, SB_PARTIAL_VAR, SB_PARTIAL_STD };

/* Carries, and narrows [first, end) to the digits that matter. */
SB_INLINE void sb_partial_trim(sb_accumulator *sum)
{
    sb_accumulator_carry(sum);
    while (sum->first < sum->end && !sum->digits[sum->first])
        sum->first++;
    while (sum->first < sum->end && !sum->digits[sum->end - 1])
        sum->end--;
    if (sum->first == sum->end)
        sum->first = sum->end = 0;
}

/* Returns the number of words written. The total has lost nothing. */
SB_INLINE int sb_partial_pack(int *words, sb_total *total)
{
    sb_accumulator *sum = &total->sum;
    sb_partial_trim(sum);
    sb_partial_facts facts = {(unsigned char)sum->flags, (unsigned char)sum->first,
                              (unsigned char)(sum->end - sum->first), 0};
    SB_COPY(words, &total->included, sizeof total->included);
    SB_COPY(&words[SB_PARTIAL_HEAD - 1], &facts, sizeof facts);
    for (int i = 0; i < facts.count; i++)
        words[SB_PARTIAL_HEAD + i] = (int)sum->digits[facts.first + i];
    return SB_PARTIAL_HEAD + facts.count;
}

/* Adds a partial sum to the total, and returns where the next one starts. */
SB_INLINE const int *sb_partial_merge(sb_total *total, const int *words)
{
    sb_i64 included;
    sb_partial_facts facts;
    SB_COPY(&included, words, sizeof included);
    SB_COPY(&facts, &words[SB_PARTIAL_HEAD - 1], sizeof facts);
    for (int i = 0; i < facts.count; i++)
        total->sum.digits[facts.first + i] += words[SB_PARTIAL_HEAD + i];
    if (facts.count)
        sb_accumulator_cover(&total->sum, facts.first, facts.first + facts.count);
    sb_accumulator_count(&total->sum, 1);
    total->sum.flags |= facts.flags;
    total->included += included;
    return words + SB_PARTIAL_HEAD + facts.count;
}

SB_INLINE void sb_partial_add_at_digit(sb_accumulator *sum, int index, sb_i64 product)
{
    sum->digits[index] += sb_low_digit((sb_u64)product);
    sum->digits[index + 1] += product >> SB_DIGIT_BITS;
    sb_accumulator_cover(sum, index, index + 2);
}

/* n·Σx² − (Σx)², rounded to odd. It fits an accumulator while n is below 2^62. */
SB_OUTLINE sb_wide sb_partial_spread(sb_accumulator *sum, sb_accumulator *squares, sb_i64 n)
{
    enum { UNITS_DIGIT = -SB_LOWEST_DIGIT_EXPONENT / SB_DIGIT_BITS };
    sb_accumulator spread = {{0}, 0, 0, 0, SB_SAW_NOT_MINUS_ZERO};
    sb_partial_trim(sum);
    sb_partial_trim(squares);
    for (int i = squares->first; i < squares->end; i++) {
        sb_partial_add_at_digit(&spread, i, squares->digits[i] * sb_low_digit((sb_u64)n));
        sb_partial_add_at_digit(&spread, i + 1, squares->digits[i] * (n >> SB_DIGIT_BITS));
    }
    for (int i = sum->first; i < sum->end; i++)
        for (int j = sum->first; j < sum->end; j++)
            sb_partial_add_at_digit(&spread, i + j - UNITS_DIGIT, -sum->digits[i] * sum->digits[j]);
    return sb_accumulator_value(&spread);
}

/* Only a variance or its root reads `squares` and `ddof`.

   A dividend that was rounded to odd gives the right result: a midpoint, or its square, times the
   divisor has fewer bits than a wide number, so the dividend stays on its own side of that. */
SB_OUTLINE double sb_partial_round(sb_statistic statistic, sb_total *total, sb_total *squares,
                                   sb_i64 ddof, sb_format format)
{
    double result = sb_accumulator_special(&total->sum);
    if (statistic == SB_PARTIAL_SUM || statistic == SB_PARTIAL_ROOT) {
        sb_total_round(total, statistic == SB_PARTIAL_SUM ? SB_SUM : SB_NORM_2, format, &result);
        return result;
    }
    if (!total->included)
        return SB_NAN;

    sb_wide n = sb_wide_from_integer(total->included);
    if (statistic == SB_PARTIAL_MEAN) {
        if (!sb_is_finite(result))
            return result;
        return sb_wide_round(sb_wide_divide(sb_accumulator_value(&total->sum), n), format);
    }

    if (!sb_is_finite(result) || total->included <= ddof)
        return SB_NAN;
    sb_wide spread = sb_partial_spread(&total->sum, &squares->sum, total->included);
    sb_wide divisor = sb_wide_multiply(n, sb_wide_subtract(n, sb_wide_from_integer(ddof)));
    sb_wide variance = sb_wide_divide(spread, divisor);
    return sb_round_sum(variance, statistic == SB_PARTIAL_STD ? SB_NORM_2 : SB_SUM, format);
}

#endif
