/* A square: as many lines of a matrix as a vector holds values, and as many terms of each. Turned
   over in the registers, it gives each line a lane. */
#ifndef SAMEBITS_CPU_SQUARES_H
#define SAMEBITS_CPU_SQUARES_H

#include <samebits/lanes/singles.h>

enum { SB_LONGEST_SIDE = sizeof(sb_vu64) / sizeof(float) };

#define SB_UNROLL_SIDE _Pragma("GCC unroll 16")

SB_INLINE int sb_square_side(sb_format format) { return SB_LANES << (format == SB_FLOAT32); }

/* A vector's worth of values in `format`, from as many in one that is no wider. */
SB_INLINE sb_vu64 sb_packed_load(const char *values, sb_format from, sb_format format)
{
    return format == SB_FLOAT32 ? sb_load_singles(values, 0, from)
                                : sb_bits(sb_load(values, 0, from));
}

/* `side` vectors, each of so many items. */
SB_INLINE void sb_turn_square(sb_vu64 *lines, int side, int item_bytes)
{
    SB_UNROLL
    for (int span = 1; span < side; span *= 2) {
        SB_UNROLL_SIDE
        for (int i = 0; i < side; i++)
            if (!(i & span))
                sb_exchange(&lines[i], &lines[i + span], span * item_bytes);
    }
}

/* terms[k] gets the term k of every line. */
SB_INLINE void sb_load_square(sb_vu64 *terms, const char *first, sb_i64 line_step, sb_format from,
                              sb_format format)
{
    int side = sb_square_side(format);
    SB_UNROLL_SIDE
    for (int i = 0; i < side; i++)
        terms[i] = sb_packed_load(first + i * line_step, from, format);
    sb_turn_square(terms, side, sb_format_bytes(format));
}

#endif
