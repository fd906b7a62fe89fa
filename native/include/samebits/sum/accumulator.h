/* The exact accumulator: a fixed-point number wide enough for any sum of products of doubles
   (Kulisch). Its digits lie in words of twice their width, so carries can wait. */
#ifndef SAMEBITS_REDUCE_ACCUMULATOR_H
#define SAMEBITS_REDUCE_ACCUMULATOR_H

#include "../arith/wide.h"

/* Products lie between 2^-2148 and 2^2048, and 2^63 of them fit. */
enum {
    SB_DIGIT_BITS = 32,
    SB_DIGITS = 136,
    SB_LOWEST_DIGIT_EXPONENT = -2176,
    SB_CARRY_INTERVAL = 1 << 28 /* additions, each of which moves a digit by less than 2^32 */
};

/* Facts about the terms that the digits cannot hold. They merge by OR. */
enum {
    SB_SAW_NAN = 1,
    SB_SAW_PLUS_INFINITY = 2,
    SB_SAW_MINUS_INFINITY = 4,
    SB_SAW_NOT_MINUS_ZERO = 8
};

/* All zeros is an empty sum. Only the digits in [first, end) can be other than zero. */
typedef struct SB_MAY_ALIAS {
    sb_i64 digits[SB_DIGITS];
    int first, end;
    int additions; /* since the last carry */
    int flags;
} sb_accumulator;

SB_INLINE void sb_accumulator_clear(sb_accumulator *sum)
{
    for (int i = sum->first; i < sum->end; i++)
        sum->digits[i] = 0;
    sum->first = sum->end = sum->additions = sum->flags = 0;
}

SB_INLINE void sb_accumulator_cover(sb_accumulator *sum, int first, int end)
{
    sum->first = sum->end && sum->first < first ? sum->first : first;
    sum->end = sb_imax(sum->end, end);
}

SB_INLINE sb_i64 sb_low_digit(sb_u64 word) { return (sb_i64)(word & sb_low_bits(SB_DIGIT_BITS)); }

/* Brings every digit into [−2^31, 2^31). Signed digits keep a negative sum short. */
SB_OUTLINE void sb_accumulator_carry(sb_accumulator *sum)
{
    const sb_i64 base = 1LL << SB_DIGIT_BITS;
    sb_i64 carry = 0;
    for (int i = sum->first; i < sum->end || carry; i++) {
        /* NOLINTNEXTLINE(clang-analyzer-security.ArrayBound): `first` is never negative */
        sb_i64 digit = sum->digits[i] + carry;
        carry = (digit + base / 2) >> SB_DIGIT_BITS;
        sum->digits[i] = digit - carry * base;
        sum->end = sb_imax(sum->end, i + 1);
    }
    sum->additions = 1;
}

SB_INLINE void sb_accumulator_count(sb_accumulator *sum, int additions)
{
    sum->additions += additions;
    if (SB_RARELY(sum->additions >= SB_CARRY_INTERVAL))
        sb_accumulator_carry(sum);
}

/* Adds units·2^exponent. */
SB_INLINE void sb_accumulator_add_units(sb_accumulator *sum, sb_i64 units, int exponent)
{
    int index = (exponent - SB_LOWEST_DIGIT_EXPONENT) / SB_DIGIT_BITS;
    int shift = (exponent - SB_LOWEST_DIGIT_EXPONENT) % SB_DIGIT_BITS;
    sb_i64 upper = units >> (SB_DIGIT_BITS - shift);
    sum->digits[index] += sb_low_digit((sb_u64)units << shift);
    sum->digits[index + 1] += sb_low_digit((sb_u64)upper);
    sum->digits[index + 2] += upper >> SB_DIGIT_BITS;
    sb_accumulator_cover(sum, index, index + 3);
    sb_accumulator_count(sum, 1);
}

SB_INLINE sb_i64 sb_with_sign(sb_u64 size, bool negative)
{
    return negative ? -(sb_i64)size : (sb_i64)size;
}

SB_INLINE void sb_accumulator_add(sb_accumulator *sum, double x)
{
    if (sb_double_bits(x) != SB_SIGN_BIT)
        sum->flags |= SB_SAW_NOT_MINUS_ZERO;
    if (sb_is_nan(x)) {
        sum->flags |= SB_SAW_NAN;
    } else if (!sb_is_finite(x)) {
        sum->flags |= sb_is_negative(x) ? SB_SAW_MINUS_INFINITY : SB_SAW_PLUS_INFINITY;
    } else if (sb_magnitude_bits(x)) {
        sb_unpacked parts = sb_unpack(x);
        sb_i64 units = sb_with_sign(parts.significand, sb_is_negative(x));
        sb_accumulator_add_units(sum, units, parts.exponent);
    }
}

SB_INLINE void sb_accumulator_add_product(sb_accumulator *sum, double x, double y)
{
    bool negative = sb_is_negative(x) != sb_is_negative(y);
    bool zero = !sb_magnitude_bits(x) || !sb_magnitude_bits(y);
    bool finite = sb_is_finite(x) && sb_is_finite(y);
    if (zero || !finite) {
        bool nan = sb_is_nan(x) || sb_is_nan(y) || (zero && !finite);
        sb_u64 size = nan ? SB_NAN_BITS : zero ? 0 : SB_INFINITY_BITS;
        sb_accumulator_add(sum, sb_double_from_bits(size | (negative ? SB_SIGN_BIT : 0)));
        return;
    }

    /* The product has 106 bits, and goes in as two halves. */
    int half = sb_precision(SB_FLOAT64);
    sb_unpacked a = sb_unpack(x);
    sb_unpacked b = sb_unpack(y);
    sb_u128 product = sb_multiply_add(a.significand, b.significand, 0, 0);
    sb_u64 low = product.low & sb_low_bits(half);
    sb_u64 high = product.high << (64 - half) | product.low >> half;
    sb_accumulator_add_units(sum, sb_with_sign(low, negative), a.exponent + b.exponent);
    sb_accumulator_add_units(sum, sb_with_sign(high, negative), a.exponent + b.exponent + half);
    sum->flags |= SB_SAW_NOT_MINUS_ZERO;
}

SB_INLINE void sb_accumulator_merge(sb_accumulator *sum, const sb_accumulator *other)
{
    SB_ROLLED
    for (int i = other->first; i < other->end; i++)
        sum->digits[i] += other->digits[i];
    if (other->end)
        sb_accumulator_cover(sum, other->first, other->end);
    sum->flags |= other->flags;
    sb_accumulator_count(sum, other->additions);
}

/* The sum if a term was not finite, and otherwise zero. */
SB_INLINE double sb_accumulator_special(const sb_accumulator *sum)
{
    bool plus = (sum->flags & SB_SAW_PLUS_INFINITY) != 0;
    bool minus = (sum->flags & SB_SAW_MINUS_INFINITY) != 0;
    if ((sum->flags & SB_SAW_NAN) || (plus && minus))
        return SB_NAN;
    return plus ? SB_INFINITY : minus ? -SB_INFINITY : 0;
}

/* There is a word above the digits, for the last carry and the sign of two's complement. */
enum { SB_LONG_WORDS = SB_DIGITS / 2 + 1 };

/* ±words·2^exponent, where the exponent is a multiple of 64. */
typedef struct {
    sb_u64 words[SB_LONG_WORDS];
    int count, exponent;
    bool negative;
} sb_long;

/* That of the sb_long which holds its value. */
SB_INLINE int sb_accumulator_exponent(const sb_accumulator *sum)
{
    return SB_LOWEST_DIGIT_EXPONENT + (sum->first & ~1) * SB_DIGIT_BITS;
}

/* The sum of the finite terms. It is −0 if no term was anything else. */
SB_INLINE void sb_accumulator_read(const sb_accumulator *sum, sb_long *value)
{
    sb_u64 *words = value->words;
    int count = 0;
    sb_i64 carry = 0;
    SB_ROLLED
    for (int i = sum->first & ~1; i < sum->end; i += 2) {
        sb_i64 low = sum->digits[i] + carry;
        sb_i64 high = sum->digits[i + 1] + (low >> SB_DIGIT_BITS);
        words[count++] = (sb_u64)sb_low_digit((sb_u64)low) | (sb_u64)high << SB_DIGIT_BITS;
        carry = high >> SB_DIGIT_BITS;
    }
    words[count++] = (sb_u64)carry;
    if (carry < 0)
        sb_words_negate(words, count);

    value->count = count;
    value->exponent = sb_accumulator_exponent(sum);
    value->negative = carry < 0 || !(sum->flags & SB_SAW_NOT_MINUS_ZERO);
}

/* The same, rounded to odd. */
SB_OUTLINE sb_wide sb_accumulator_value(const sb_accumulator *sum)
{
    sb_long value;
    sb_accumulator_read(sum, &value);
    return sb_wide_from_words(value.words, value.count, value.exponent, value.negative);
}

#endif
