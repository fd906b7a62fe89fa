/* Steps on 64-bit words, and on long integers stored as words, lowest first. */
#ifndef SAMEBITS_ARITH_INTEGER_H
#define SAMEBITS_ARITH_INTEGER_H

#include "../base.h"

#define SB_TOP_BIT (1ULL << 63)

typedef struct {
    sb_u64 low, high;
} sb_u128;

SB_INLINE int sb_imax(int a, int b) { return a > b ? a : b; }
SB_INLINE sb_i64 sb_lesser(sb_i64 a, sb_i64 b) { return a < b ? a : b; }
SB_INLINE sb_i64 sb_divide_up(sb_i64 a, sb_i64 b) { return a / b + (a % b != 0); }
SB_INLINE sb_u64 sb_umax(sb_u64 a, sb_u64 b) { return a > b ? a : b; }
SB_INLINE sb_u64 sb_low_bits(int count) { return (1ULL << count) - 1; }

/* The position of the highest set bit, plus one. The word is not zero. */
SB_INLINE int sb_bit_length(sb_u64 word)
{
#ifdef SB_CUDA
    return 64 - __clzll((sb_i64)word);
#else
    return 64 - __builtin_clzll(word);
#endif
}

/* a·b + c + d, which always fits. */
SB_INLINE sb_u128 sb_multiply_add(sb_u64 a, sb_u64 b, sb_u64 c, sb_u64 d)
{
    sb_u128 result;
#ifdef SB_CUDA
    result.low = a * b + c;
    result.high = __umul64hi(a, b) + (result.low < c);
    result.low += d;
    result.high += result.low < d;
#else
    __extension__ unsigned __int128 sum = (unsigned __int128)a * b + c + d;
    result.low = (sb_u64)sum;
    result.high = (sb_u64)(sum >> 64);
#endif
    return result;
}

/* product[0 .. 2·count) = a·b. */
SB_INLINE void sb_words_multiply(sb_u64 *product, const sb_u64 *a, const sb_u64 *b, int count)
{
    SB_UNROLL
    for (int i = 0; i < count; i++) {
        sb_u64 carry = 0;
        SB_UNROLL
        for (int j = 0; j < count; j++) {
            sb_u128 step = sb_multiply_add(a[i], b[j], i ? product[i + j] : 0, carry);
            product[i + j] = step.low;
            carry = step.high;
        }
        product[i + count] = carry;
    }
}

/* product = a·factor, modulo 2^(64·count). `product` may be `a`. */
SB_INLINE void sb_words_scale(sb_u64 *product, const sb_u64 *a, sb_u64 factor, int count)
{
    sb_u64 carry = 0;
    SB_UNROLL
    for (int i = 0; i < count; i++) {
        sb_u128 step = sb_multiply_add(a[i], factor, carry, 0);
        product[i] = step.low;
        carry = step.high;
    }
}

/* sum = a + b or a − b, modulo 2^(64·count). `sum` may be either operand. */
SB_INLINE void sb_words_add(sb_u64 *sum, const sb_u64 *a, const sb_u64 *b, bool subtract, int count)
{
    sb_u64 flip = subtract ? ~0ULL : 0;
    sb_u64 carry = subtract;
    SB_UNROLL
    for (int i = 0; i < count; i++) {
        sb_u128 step = sb_multiply_add(a[i], 1, b[i] ^ flip, carry);
        sum[i] = step.low;
        carry = step.high;
    }
}

/* words = −words, modulo 2^(64·count). */
SB_INLINE void sb_words_negate(sb_u64 *words, int count)
{
    bool carry = true;
    for (int i = 0; i < count; i++) {
        words[i] = ~words[i] + carry;
        carry = carry && words[i] == 0;
    }
}

/* The 64 bits that start at bit `position`. There are zeros beyond both ends. */
SB_INLINE sb_u64 sb_words_window(const sb_u64 *words, int count, int position)
{
    int index = position >> 6;
    int shift = position & 63;
    sb_u64 low = index >= 0 && index < count ? words[index] : 0;
    sb_u64 high = index >= -1 && index < count - 1 ? words[index + 1] : 0;
    return shift ? low >> shift | high << (64 - shift) : low;
}

/* Whether any bit below `position` is set. */
SB_INLINE bool sb_words_any_below(const sb_u64 *words, int count, int position)
{
    sb_u64 found = 0;
    for (int i = 0; i < count && position > 0; i++, position -= 64)
        found |= position < 64 ? words[i] & sb_low_bits(position) : words[i];
    return found != 0;
}

#endif
