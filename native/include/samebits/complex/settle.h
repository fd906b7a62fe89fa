/* Exact decisions for a value that is the root of a polynomial. An approximation names the one
   number, the candidate, that could be a tie close by. The sign of the polynomial there says on
   which side of it the value lies. */
#ifndef SAMEBITS_COMPLEX_SETTLE_H
#define SAMEBITS_COMPLEX_SETTLE_H

#include "../arith/wide.h"

/* Every value of a format, and every tie, has at most this many bits. */
enum { SB_CANDIDATE_BITS = SB_FRACTION_BITS + 2 };

/* The nearest number of that many bits. */
SB_INLINE sb_wide sb_wide_candidate(sb_wide a)
{
    sb_u64 units = ((sb_wide_top(a) >> (63 - SB_CANDIDATE_BITS)) + 1) >> 1;
    return sb_wide_from_words(&units, 1, a.exponent - SB_CANDIDATE_BITS, a.negative);
}

/* A number that has the sign of the exact sum, and is zero only if that is. There are a few terms,
   of at most 224 bits each.

   The largest go first. So the sum is exact, until it is 2^32 times any term that is left. */
SB_OUTLINE sb_wide sb_wide_sign_of_sum(sb_wide *terms, int count)
{
    sb_wide sum = sb_wide_from_integer(0);
    for (; count > 0; count--) {
        int largest = 0;
        for (int i = 1; i < count; i++)
            largest = sb_wide_is_smaller(terms[largest], terms[i]) ? i : largest;
        sum = sb_wide_add(sum, terms[largest]);
        terms[largest] = terms[count - 1];
    }
    return sum;
}

/* A number that rounds as the true value does, and is as near to it as the approximation, give or
   take a last place. `side` has the sign of the true value less the candidate. */
SB_OUTLINE sb_wide sb_wide_settle(sb_wide approximation, sb_wide candidate, sb_wide side)
{
    if (sb_wide_is_zero(side))
        return candidate;
    sb_wide offset = sb_wide_subtract(approximation, candidate);
    if (!sb_wide_is_zero(offset) && offset.negative == side.negative)
        return approximation;
    side.exponent = candidate.exponent - SB_WIDE_BITS; /* it only sets the sticky bit */
    return sb_wide_add(candidate, side);
}

#endif
