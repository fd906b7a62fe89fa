/* How a length is cut into passes, and a pass into stages. */
#ifndef SAMEBITS_CPU_FFT_LENGTHS_H
#define SAMEBITS_CPU_FFT_LENGTHS_H

#include <samebits/fft/plan.h>

/* Numbers whose product is a length. */
typedef struct {
    int count;
    int factors[SB_FFT_SIZE_BITS];
} sb_cut;

/* Of an n above 1. */
sb_i64 sb_least_prime_factor(sb_i64 n);

/* Fours, a two and odd primes, in ascending order. Returns false if one is above `largest`. */
bool sb_find_radices(sb_i64 length, sb_i64 largest, sb_cut *radices);

/* The lengths of so many passes, which are about equal. */
sb_cut sb_deal_radices(const sb_cut *radices, int passes);

/* The same for the fewest passes, from `least` on, whose lines are no longer than `longest`. */
sb_cut sb_cut_into_passes(const sb_cut *radices, int least, sb_i64 longest);

/* The length of the convolution for an axis of 3 or more: a power of two, times 1, 3, 5 or 7. */
sb_i64 sb_padded_length(sb_i64 length);

#endif
