/* What is done to a signal before its transform. */
#ifndef SAMEBITS_FFT_SIGNAL_H
#define SAMEBITS_FFT_SIGNAL_H

#include "../arith/convert.h"
#include "plan.h"

SB_INLINE double sb_fft_value(const void *values, sb_i64 index, sb_format format)
{
#if SB_LANES == 1
    return (double)sb_load(values, index, format == SB_FLOAT64 ? SB_FLOAT64 : SB_FLOAT32);
#else
    return format == SB_FLOAT64 ? ((const double *)values)[index] : ((const float *)values)[index];
#endif
}

/* Rounds to nearest. */
SB_INLINE void sb_set_fft_value(void *values, sb_i64 index, double x, sb_format format)
{
#if SB_LANES == 1
    sb_store(values, index, x, format == SB_FLOAT64 ? SB_FLOAT64 : SB_FLOAT32);
#else
    if (format == SB_FLOAT64)
        ((double *)values)[index] = x;
    else
        ((float *)values)[index] = (float)x;
#endif
}

SB_INLINE void sb_merge_surveys(sb_fft_survey *survey, sb_fft_survey other)
{
    survey->largest = sb_umax(survey->largest, other.largest);
    survey->negated_least = sb_umax(survey->negated_least, other.negated_least);
}

SB_INLINE void sb_survey_size(sb_fft_survey *survey, double x)
{
    sb_fft_survey own = {sb_magnitude_bits(x), 0 - sb_magnitude_bits(x)};
    sb_merge_surveys(survey, own);
}

/* Of the values from `start` to `end`. */
SB_INLINE sb_fft_survey sb_survey_signal(const void *values, sb_i64 start, sb_i64 end,
                                         sb_format format)
{
    sb_fft_survey survey = {0, 0};
#if SB_LANES > 1
    sb_vf64 zero = sb_splat(0), largest = zero, least = sb_splat(SB_INFINITY);
    sb_mask has_nan = sb_nan_lanes(zero);
    for (; start + SB_LANES <= end; start += SB_LANES) {
        sb_vf64 size = sb_abs(sb_load(values, start, format));
        has_nan = sb_or(has_nan, sb_nan_lanes(size));
        largest = sb_max(size, largest);
        least = sb_min(sb_select(sb_equal(size, zero), sb_splat(SB_INFINITY), size), least);
    }
    double smallest = -sb_largest_lane(-least);
    sb_survey_size(&survey, sb_any(has_nan) ? SB_NAN : sb_largest_lane(largest));
    sb_survey_size(&survey, sb_is_finite(smallest) ? smallest : 0);
#endif
    for (; start < end; start++)
        sb_survey_size(&survey, sb_fft_value(values, start, format));
    return survey;
}

/* Whether the signal is finite, and not all zeros. */
SB_INLINE bool sb_is_ordinary(sb_fft_survey survey)
{
    return survey.largest && survey.largest < SB_INFINITY_BITS;
}

/* The signal's scale is 2^e for this e, and no part is as large as twice that. */
SB_INLINE int sb_scale_exponent(sb_fft_survey survey)
{
    int exponent = sb_exponent(sb_double_from_bits(survey.largest));
    return sb_is_ordinary(survey) ? sb_imax(exponent, sb_min_exponent(SB_FLOAT64)) : 0;
}

/* The exponent of the last place of x, in a format. */
SB_INLINE int sb_last_place(double x, sb_format format)
{
    return sb_imax(sb_exponent(x), sb_min_exponent(format)) - (sb_precision(format) - 1);
}

/* Every part of the signal is a multiple of 2^this. */
SB_INLINE int sb_quantum_exponent(const sb_fft_plan *plan, sb_fft_survey survey)
{
    return sb_last_place(sb_double_from_bits(0 - survey.negated_least),
                         (sb_format)plan->signal_format);
}

/* An item's two parts, as bits. It moves no value through a floating-point register. */
SB_INLINE void sb_copy_item(void *out, sb_i64 to, const void *x, sb_i64 from, bool conjugates,
                            bool drops_imaginary, sb_format format)
{
    if (format == SB_FLOAT64) {
        const sb_u64 *item = (const sb_u64 *)x + 2 * from;
        ((sb_u64 *)out)[2 * to] = item[0];
        ((sb_u64 *)out)[2 * to + 1] = drops_imaginary ? 0 : item[1] ^ (sb_u64)conjugates << 63;
    } else {
        const sb_u32 *item = (const sb_u32 *)x + 2 * from;
        ((sb_u32 *)out)[2 * to] = item[0];
        ((sb_u32 *)out)[2 * to + 1] = drops_imaginary ? 0 : item[1] ^ (sb_u32)conjugates << 31;
    }
}

/* Writes the items from `start` to `end` of one row of the signals that some halves stand for:
   x[−j] is the conjugate of x[j]. The row is counted over the whole batch. */
SB_INLINE void sb_unfold_row(const sb_fft_plan *plan, void *signals, const void *halves, sb_i64 row,
                             sb_i64 start, sb_i64 end)
{
    sb_i64 length = sb_fft_row_length(plan), half = length / 2 + 1;
    sb_i64 own = row % sb_fft_rows(plan), opposite = row - own + sb_fft_opposite_row(plan, own);
    const sb_format format = (sb_format)plan->signal_format;
    for (sb_i64 j = start; j < end && j < half; j++) {
        bool is_own_opposite = row == opposite && j == sb_fft_opposite(j, length);
        sb_copy_item(signals, row * length + j, halves, row * half + j, false, is_own_opposite,
                     format);
    }
    for (sb_i64 j = sb_greater(start, half); j < end; j++)
        sb_copy_item(signals, row * length + j, halves, opposite * half + length - j, true, false,
                     format);
}

#endif
