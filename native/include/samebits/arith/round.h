/* The final rounding of every accurate path and every exact reduction. */
#ifndef SAMEBITS_ARITH_ROUND_H
#define SAMEBITS_ARITH_ROUND_H

#include "wide.h"

/* The bits of the double units·2^unit, which is a value of `format` or else overflows it. */
SB_INLINE sb_u64 sb_pack(sb_u64 units, int unit, sb_format format)
{
    if (units == 0)
        return 0;
    int exponent = unit + sb_bit_length(units) - 1;
    if (exponent > sb_max_exponent(format))
        return SB_INFINITY_BITS;

    /* The leading one, if the double is normal, carries into the exponent field. */
    exponent = sb_imax(exponent, sb_min_exponent(SB_FLOAT64));
    sb_u64 significand = sb_words_window(&units, 1, exponent - SB_FRACTION_BITS - unit);
    return ((sb_u64)(exponent + SB_EXPONENT_BIAS - 1) << SB_FRACTION_BITS) + significand;
}

/* The value of `format` nearest to a, ties to even. It is returned in a double, from which
   sb_store takes it without rounding again. */
SB_OUTLINE double sb_wide_round(sb_wide a, sb_format format)
{
    int unit = sb_imax(a.exponent - 1, sb_min_exponent(format)) - (sb_precision(format) - 1);
    int position = unit - a.exponent + SB_WIDE_BITS; /* of the unit, among the words */

    sb_u64 units = sb_words_window(a.words, SB_WIDE_WORDS, position);
    bool half = sb_words_window(a.words, SB_WIDE_WORDS, position - 1) & 1;
    bool more = sb_words_any_below(a.words, SB_WIDE_WORDS, position - 1);
    units += half && (more || (units & 1));
    return sb_double_from_bits(sb_pack(units, unit, format) | (a.negative ? SB_SIGN_BIT : 0));
}

#endif
