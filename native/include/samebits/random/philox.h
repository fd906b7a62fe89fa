/* Philox4x32-10, from Salmon, Moraes, Dror and Shaw, "Parallel random numbers: as easy as 1, 2, 3"
   (2011). It scrambles a counter, so any part of a stream can be made without the rest. */
#ifndef SAMEBITS_RANDOM_PHILOX_H
#define SAMEBITS_RANDOM_PHILOX_H

#include "../lanes/lanes.h"

enum { SB_PHILOX_ROUNDS = 10, SB_HALF_WORD_BITS = 32 };

#define SB_PHILOX_MULTIPLIER_0 0xd2511f53U
#define SB_PHILOX_MULTIPLIER_1 0xcd9e8d57U
#define SB_PHILOX_KEY_STEP_0 0x9e3779b9U /* of the golden ratio, the first bits after the point */
#define SB_PHILOX_KEY_STEP_1 0xbb67ae85U /* of √3 */

/* The 128 random bits of one position. */
typedef struct {
    sb_vu64 high, low;
} sb_draw;

/* Only the low half of each word counts, so nothing need clear the other. */
typedef struct {
    sb_vu64 x0, x1, x2, x3;
} sb_philox_state;

SB_INLINE sb_philox_state sb_philox_round(sb_philox_state s, sb_u64 key, sb_u32 round)
{
    sb_u32 k0 = (sb_u32)key + round * SB_PHILOX_KEY_STEP_0;
    sb_u32 k1 = (sb_u32)(key >> SB_HALF_WORD_BITS) + round * SB_PHILOX_KEY_STEP_1;
    sb_vu64 p0 = sb_low_half_times(s.x0, SB_PHILOX_MULTIPLIER_0);
    sb_vu64 p1 = sb_low_half_times(s.x2, SB_PHILOX_MULTIPLIER_1);
    sb_philox_state next = {(p1 >> SB_HALF_WORD_BITS) ^ s.x1 ^ (sb_u64)k0, p1,
                            (p0 >> SB_HALF_WORD_BITS) ^ s.x3 ^ (sb_u64)k1, p0};
    return next;
}

SB_INLINE sb_vu64 sb_join_halves(sb_vu64 high, sb_vu64 low)
{
    return high << SB_HALF_WORD_BITS | (low & sb_low_bits(SB_HALF_WORD_BITS));
}

/* The counter is the position and then the stream, each with its low half first, as is the key. */
SB_INLINE sb_draw sb_philox(sb_u64 key, sb_u64 stream, sb_vu64 position)
{
    sb_philox_state s = {position, position >> SB_HALF_WORD_BITS, sb_splat_bits(stream),
                         sb_splat_bits(stream >> SB_HALF_WORD_BITS)};
    SB_UNROLL
    for (sb_u32 round = 0; round < SB_PHILOX_ROUNDS; round += 2) /* by twos, to unroll in full */
        s = sb_philox_round(sb_philox_round(s, key, round), key, round + 1);
    sb_draw draw = {sb_join_halves(s.x0, s.x1), sb_join_halves(s.x2, s.x3)};
    return draw;
}

#endif
