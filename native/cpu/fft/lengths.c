#include "lengths.h"

#include <limits.h>

sb_i64 sb_least_prime_factor(sb_i64 n)
{
    for (sb_i64 factor = 2; factor * factor <= n; factor += factor > 2 ? 2 : 1)
        if (n % factor == 0)
            return factor;
    return n;
}

static void take_all(sb_cut *radices, sb_i64 *rest, int radix)
{
    for (; *rest % radix == 0; *rest /= radix)
        radices->factors[radices->count++] = radix;
}

bool sb_find_radices(sb_i64 length, sb_i64 largest, sb_cut *radices)
{
    radices->count = 0;
    if (sb_bit_length((sb_u64)(length & -length)) % 2 == 0) {
        radices->factors[radices->count++] = 2;
        length /= 2;
    }
    take_all(radices, &length, 3);
    take_all(radices, &length, 4);
    for (int radix = 4 + 1; radix <= largest && length > 1; radix += 2)
        take_all(radices, &length, radix);
    return length == 1;
}

/* The largest radix first, each to the shortest pass. */
sb_cut sb_deal_radices(const sb_cut *radices, int passes)
{
    sb_cut cut;
    cut.count = passes;
    for (int pass = 0; pass < passes; pass++)
        cut.factors[pass] = 1;
    for (int i = radices->count - 1; i >= 0; i--) {
        int *shortest = cut.factors;
        for (int pass = 1; pass < passes; pass++)
            shortest = cut.factors[pass] < *shortest ? &cut.factors[pass] : shortest;
        *shortest = (int)sb_lesser((sb_i64)*shortest * radices->factors[i], INT_MAX);
    }
    return cut;
}

sb_cut sb_cut_into_passes(const sb_cut *radices, int least, sb_i64 longest)
{
    for (int passes = sb_imax((int)sb_lesser(least, radices->count), 1);; passes++) {
        sb_cut cut = sb_deal_radices(radices, passes);
        bool fits = true;
        for (int pass = 0; pass < passes; pass++)
            fits &= cut.factors[pass] <= longest;
        if (fits)
            return cut;
    }
}

sb_i64 sb_padded_length(sb_i64 length)
{
    enum { LEADING_BITS = 3 };
    sb_i64 least = 2 * length - 1, step = 1LL << (sb_bit_length((sb_u64)least) - LEADING_BITS);
    return sb_divide_up(least, step) * step;
}
