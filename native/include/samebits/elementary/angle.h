/* Reduces an angle of any size by a multiple of π/2ⁿ, by Payne and Hanek's method. */
#ifndef SAMEBITS_ELEMENTARY_ANGLE_H
#define SAMEBITS_ELEMENTARY_ANGLE_H

#include "../tables/wide.h"

/* The angle is worked out as a fraction of a turn, in this many words. */
enum { SB_TURN_WORDS = 6, SB_TURN_BITS = 64 * SB_TURN_WORDS };

/* steps·(2π/2^step_bits) + rest, modulo 2π, where |rest| is at most half a step. */
typedef struct {
    sb_u64 steps;
    sb_wide rest;
} sb_wide_angle;

/* |x|/2π modulo 1, for finite x, as a fraction of `count` words. It errs by less than 2^53 of its
   last places. */
SB_INLINE void sb_fraction_of_turn(sb_u64 *turn, int count, double x)
{
    /* Higher bits of 1/2π than these would only add whole turns. */
    sb_unpacked parts = sb_unpack(x);
    int lowest = 64 * (SB_INVERSE_TURN_WORDS - count) - parts.exponent;
    SB_UNROLL
    for (int i = 0; i < count; i++)
        turn[i] = sb_words_window(sb_inverse_turn(), SB_INVERSE_TURN_WORDS, lowest + 64 * i);
    sb_words_scale(turn, turn, parts.significand, count);
}

/* Reduces |x| + quarter_turns·π/2, for finite x.

   The fraction of a turn errs by less than 2^(53 − 384). No double comes within 2^-62 of a
   nonzero multiple of π/2 (native/derive/sincos.py checks), so near a zero of the sine or the
   cosine `rest` still has all of its bits, unless x itself is tiny. */
SB_OUTLINE sb_wide_angle sb_reduce_angle(double x, int quarter_turns, int step_bits)
{
    sb_u64 turn[SB_TURN_WORDS];
    sb_fraction_of_turn(turn, SB_TURN_WORDS, x);
    sb_u64 *top = &turn[SB_TURN_WORDS - 1];
    *top += (sb_u64)quarter_turns << 62;

    /* Take away the nearest whole step, which leaves a number in two's complement. */
    int step_position = 64 - step_bits;
    sb_wide_angle angle;
    angle.steps = (*top + (1ULL << (step_position - 1))) >> step_position;
    *top -= angle.steps << step_position;

    bool negative = (*top & SB_TOP_BIT) != 0;
    if (negative)
        sb_words_negate(turn, SB_TURN_WORDS);
    sb_wide half_turns = sb_wide_from_words(turn, SB_TURN_WORDS, 1 - SB_TURN_BITS, negative);
    angle.rest = sb_wide_multiply(half_turns, sb_wide_pi());
    return angle;
}

#endif
