/* Between values in memory, in any format, and lanes of doubles. */
#ifndef SAMEBITS_ARITH_CONVERT_H
#define SAMEBITS_ARITH_CONVERT_H

#include "../lanes/lanes.h"

enum { SB_SHORT_SIGN_SHIFT = 48 }; /* from the sign of a 16-bit format to that of a double */

SB_INLINE sb_vf64 sb_decode_short(sb_vu64 code, sb_format format)
{
    double smallest_normal = sb_power_of_two(sb_min_exponent(format));
    double overflow = sb_power_of_two(sb_max_exponent(format) + 1);
    sb_vu64 fields = (code & (~SB_SIGN_BIT >> SB_SHORT_SIGN_SHIFT))
                     << (sb_precision(SB_FLOAT64) - sb_precision(format));

    /* Read it as normal; then take from a subnormal the leading one that it does not have. */
    sb_vf64 x = sb_from_bits(fields + sb_double_bits(sb_power_of_two(-sb_max_exponent(format))));
    x = sb_select(sb_less(x, sb_splat(smallest_normal)), (x + x) - smallest_normal, x);
    x = sb_select(sb_less(x, sb_splat(overflow)), x, sb_from_bits(fields | SB_INFINITY_BITS));
    return sb_flip_sign(x, code << SB_SHORT_SIGN_SHIFT);
}

SB_INLINE sb_vu64 sb_encode_short(sb_vf64 x, sb_format format)
{
    int fraction_bits = sb_precision(format) - 1;
    int dropped_bits = SB_FRACTION_BITS - fraction_bits;
    double smallest_normal = sb_power_of_two(sb_min_exponent(format));

    /* NaN becomes the overflow threshold here, and gains its quiet bit at the end. */
    sb_vf64 size = sb_min(sb_abs(x), sb_splat(sb_power_of_two(sb_max_exponent(format) + 1)));
    sb_vu64 binade = sb_bits(sb_max(size, sb_splat(smallest_normal))) & SB_INFINITY_BITS;

    /* The offset's last place is the format's, so the addition does the rounding. */
    sb_vu64 offset = binade + ((sb_u64)dropped_bits << SB_FRACTION_BITS);
    sb_vu64 units = sb_bits(size + sb_from_bits(offset)) - offset;
    sb_vu64 code = ((binade - sb_double_bits(smallest_normal)) >> dropped_bits) + units;
    sb_vu64 sign = (sb_bits(x) & SB_SIGN_BIT) >> SB_SHORT_SIGN_SHIFT;
    return code | sb_select_bits(sb_nan_lanes(x), sb_splat_bits(1ULL << (fraction_bits - 1)), sign);
}

/* The values from `index` on. Exact. */
SB_INLINE sb_vf64 sb_load(const void *array, sb_i64 index, sb_format format)
{
    const char *source = (const char *)array + index * sb_format_bytes(format);
    if (format == SB_FLOAT64)
        return sb_from_bits(sb_load_bits(source));
    if (format == SB_FLOAT32)
        return sb_load_f32(source);
#if SB_LANES > 1
    if (format == SB_BFLOAT16)
        return sb_load_bf16(source);
#endif
#ifdef SB_HAS_FLOAT16
    if (format == SB_FLOAT16)
        return sb_load_f16(source);
#endif
    return sb_decode_short(sb_load_u16(source), format);
}

/* Rounds to nearest. SB_NAN becomes the format's own canonical NaN. */
SB_INLINE void sb_store(void *array, sb_i64 index, sb_vf64 x, sb_format format)
{
    char *target = (char *)array + index * sb_format_bytes(format);
    if (format == SB_FLOAT64)
        sb_store_bits(target, sb_bits(x));
    else if (format == SB_FLOAT32)
        sb_store_f32(target, x);
    else
        sb_store_u16(target, sb_encode_short(x, format));
}

SB_INLINE sb_vf64 sb_canonical(sb_vf64 x)
{
    return sb_select(sb_nan_lanes(x), sb_splat(SB_NAN), x);
}

#endif
