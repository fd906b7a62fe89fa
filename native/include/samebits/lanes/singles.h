/* Singles: twice as many lanes, of float32, for the loops of the CPU. They are packed in an
   sb_vu64, and come from any format but float64. */
#ifndef SAMEBITS_LANES_SINGLES_H
#define SAMEBITS_LANES_SINGLES_H

#include "../arith/convert.h"

enum { SB_SINGLES = 2 * SB_LANES };

/* Exact. */
SB_INLINE sb_vu64 sb_load_singles(const void *array, sb_i64 index, sb_format format)
{
    const char *source = (const char *)array + index * sb_format_bytes(format);
    if (format == SB_FLOAT32)
        return sb_load_bits(source);
#if SB_LANES > 1
    if (format == SB_BFLOAT16)
        return sb_load_upper_halves(source);
#endif
#ifdef SB_HAS_FLOAT16
    return sb_load_f16_singles(source);
#else
    sb_vu64 singles;
    sb_store(&singles, 0, sb_load(source, 0, format), SB_FLOAT32);
    sb_store(&singles, SB_LANES, sb_load(source, SB_LANES, format), SB_FLOAT32);
    return singles;
#endif
}

#if SB_LANES > 1

enum { SB_SINGLE_NAN_BITS = 0x7fc00000, SB_HALF_BITS = 16 };

/* Rounds to nearest. Any NaN becomes the format's canonical one. */
SB_INLINE void sb_store_singles(void *array, sb_i64 index, sb_vu64 singles, sb_format format)
{
    char *target = (char *)array + index * sb_format_bytes(format);
    sb_vu32 bits = sb_replace_nan_singles((sb_vf32)singles, SB_SINGLE_NAN_BITS);
    if (format == SB_FLOAT32) {
        sb_store_bits(target, (sb_vu64)bits);
    } else if (format == SB_BFLOAT16) {
        sb_vu32 is_odd = bits >> SB_HALF_BITS & 1;
        sb_store_upper_halves(target, bits + (is_odd + ((1U << (SB_HALF_BITS - 1)) - 1)));
    } else {
#ifdef SB_HAS_FLOAT16
        sb_store_f16_singles(target, bits);
#else
        sb_store(target, 0, sb_load(&bits, 0, SB_FLOAT32), format);
        sb_store(target, SB_LANES, sb_load(&bits, SB_LANES, SB_FLOAT32), format);
#endif
    }
}

#endif

#endif
