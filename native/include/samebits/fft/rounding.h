/* From the words of one part of an output to its value, and to a mark that says what is in doubt.
 */
#ifndef SAMEBITS_FFT_ROUNDING_H
#define SAMEBITS_FFT_ROUNDING_H

#include "../arith/round.h"
#include "../arith/rounding_test.h"
#include "grid.h"
#include "signal.h"

/* How many bits lie between a last place and twice the distance that a marked part can have from
   its zero or tie, before the division by the norm. proofs.h needs no fewer than none. */
SB_INLINE int sb_bits_to_spare(const sb_fft_ending *ending, sb_fft_survey survey, int last_place)
{
    return last_place - (sb_scale_exponent(survey) + (int)ending->error_exponent + 2);
}

typedef struct {
    double value;
    int mark;
} sb_marked;

/* What a tidy part rounds to, with `shift` added to its last word. Rounding to odd keeps the side
   of every tie, since no word cancels more than two bits of those after it. */
SB_OUTLINE double sb_round_part(const sb_vf64 *part, int lane, double shift, int exponent,
                                sb_format format, int words)
{
    sb_wide sum = sb_wide_from_double(shift);
    SB_ROLLED
    for (int k = words - 1; k >= 0; k--) {
        sum = sb_wide_add(sum, sb_wide_from_double(sb_lane(part[2 * k], lane)));
        sum = sb_wide_scale(sum, k ? -sb_grid_bits(words) : exponent);
    }
    double rounded = sb_wide_round(sum, format);
    return sb_magnitude_bits(rounded) ? rounded : 0;
}

/* The accurate path, for one lane. */
SB_OUTLINE sb_marked sb_mark_part(const sb_fft_plan *plan, const sb_fft_ending *ending,
                                  sb_fft_survey survey, const sb_vf64 *part, int lane, int words)
{
    sb_format format = (sb_format)plan->format;
    int exponent = sb_scale_exponent(survey) + (int)ending->exponent;
    double low = sb_round_part(part, lane, -ending->error, exponent, format, words);
    double high = sb_round_part(part, lane, ending->error, exponent, format, words);
    sb_marked result = {low, SB_MARK_DECIDED};
    if (sb_double_bits(low) == sb_double_bits(high))
        return result;
    if (sb_is_negative(low) && !sb_is_negative(high) && sb_magnitude_bits(high)) {
        sb_marked zero = {0, SB_MARK_ZERO};
        return zero;
    }

    /* With a bit to spare, the two are neighbours, and the tie between them is within the bound.
       proofs.h has no proof for a tie under an irrational norm, which waits for SB_FFT_TIE_BITS. */
    bool low_is_inner = sb_magnitude_bits(low) < sb_magnitude_bits(high);
    double inner = low_is_inner ? low : high, outer = low_is_inner ? high : low;
    int last_place = sb_last_place(inner, format);
    sb_unpacked digits = sb_unpack(inner);
    bool inner_is_odd = sb_words_window(&digits.significand, 1, last_place - digits.exponent) & 1;
    int spare_bits = sb_bits_to_spare(
        ending, survey, (int)sb_lesser(last_place, sb_quantum_exponent(plan, survey)));
    result.value = inner_is_odd ? outer : inner;
    result.mark = spare_bits >= SB_FFT_TIE_BITS        ? SB_MARK_DECIDED
                  : spare_bits < 0 || plan->takes_root ? SB_MARK_OPEN
                  : inner_is_odd                       ? SB_MARK_TIE_OUTWARD
                                                       : SB_MARK_TIE_INWARD;
    return result;
}

/* What the fast path knows of each lane. The masks after the first matter only where that is set.
 */
typedef struct {
    sb_vf64 value;
    sb_mask undecided;
    sb_mask is_zero;  /* the bound includes zero */
    sb_mask is_vague; /* the bound is too wide to be worth the accurate path */
} sb_fft_attempt;

/* The fast path, for a tidy part of few words. `error` bounds that of its value. The result is that
   value times `scale`, a power of two, or NaN to leave it undecided. */
SB_INLINE sb_fft_attempt sb_attempt_part(const sb_vf64 *part, sb_vf64 error, sb_vf64 scale,
                                         sb_format format, int words)
{
    /* A word is zero, or on a coarser grid than all that follows it, so its sum is exact. */
    sb_pair y = sb_make_pair(part[2 * (words - 1)], sb_splat(0));
    SB_EACH_WORD
    for (int k = words - 2; k >= 0; k--) {
        sb_pair sum = sb_fast_two_sum(part[2 * k], sb_shield(y.hi * sb_grid_down(words)));
        y = sb_make_pair(sum.hi,
                         k < words - 2 ? sb_fma(y.lo, sb_grid_down(words), sum.lo) : sum.lo);
    }
    sb_vf64 size = sb_abs(y.hi);
    sb_vf64 reach = sb_fma(size, sb_splat(SB_FFT_PAIR_ERROR), error);
    sb_attempt attempt;
    if (format == SB_FLOAT64) {
        attempt = sb_test_pair(y, reach);
        attempt.value = attempt.value * scale;
    } else {
        attempt = sb_test_narrow_within(sb_shield((y.hi + y.lo) * scale), reach * scale, format);
    }

    /* Scaling is exact above the lowest normal binade, or else rightly overflows. */
    sb_vf64 least = sb_splat(sb_power_of_two(sb_min_exponent(format) + 1));
    sb_fft_attempt result = {
        attempt.value, sb_or(attempt.undecided, sb_not(sb_less(least, sb_abs(attempt.value)))),
        sb_less(size, error * SB_FFT_NEAR_ZERO),
        sb_less(size, error * sb_power_of_two(sb_precision(format)))};
    return result;
}

#endif
