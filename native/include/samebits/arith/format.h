/* The four formats as data, and the anatomy of a double, which holds a value of any of them. */
#ifndef SAMEBITS_ARITH_FORMAT_H
#define SAMEBITS_ARITH_FORMAT_H

#include "integer.h"

typedef int sb_format;
enum { SB_FLOAT64, SB_FLOAT32, SB_FLOAT16, SB_BFLOAT16 };

SB_INLINE int sb_format_bytes(sb_format format)
{
    return format == SB_FLOAT64 ? 8 : format == SB_FLOAT32 ? 4 : 2;
}

/* Bits in the significand, the leading one included. */
SB_INLINE int sb_precision(sb_format format)
{
    return format == SB_FLOAT64 ? 53 : format == SB_FLOAT32 ? 24 : format == SB_FLOAT16 ? 11 : 8;
}

/* Normal numbers lie in [2^min_exponent, 2^(max_exponent + 1)). */
SB_INLINE int sb_max_exponent(sb_format format)
{
    return format == SB_FLOAT64 ? 1023 : format == SB_FLOAT16 ? 15 : 127;
}

SB_INLINE int sb_min_exponent(sb_format format) { return 1 - sb_max_exponent(format); }

enum {
    SB_FRACTION_BITS = 52,
    SB_EXPONENT_BIAS = 1023,
    SB_LOWEST_EXPONENT = -1074 /* of the smallest subnormal double */
};

#define SB_SIGN_BIT SB_TOP_BIT
#define SB_FRACTION_MASK 0x000fffffffffffffULL
#define SB_INFINITY_BITS 0x7ff0000000000000ULL
#define SB_NAN_BITS 0x7ff8000000000000ULL /* the only NaN that is ever written */

SB_INLINE sb_u64 sb_double_bits(double x)
{
    sb_u64 bits;
    SB_COPY(&bits, &x, sizeof bits);
    return bits;
}

SB_INLINE double sb_double_from_bits(sb_u64 bits)
{
    double x;
    SB_COPY(&x, &bits, sizeof x);
    return x;
}

#define SB_INFINITY sb_double_from_bits(SB_INFINITY_BITS)
#define SB_NAN sb_double_from_bits(SB_NAN_BITS)

/* As integers, magnitudes keep their order, and NaN is above infinity. */
SB_INLINE sb_u64 sb_magnitude_bits(double x)
{
#ifdef SB_CUDA
    /* NVRTC may turn the mask into abs.f64, which is free to leave a NaN's sign. */
    sb_u64 bits;
    asm("and.b64 %0, %1, %2;" : "=l"(bits) : "l"(sb_double_bits(x)), "n"(~SB_SIGN_BIT));
    return bits;
#else
    return sb_double_bits(x) & ~SB_SIGN_BIT;
#endif
}

SB_INLINE bool sb_is_negative(double x) { return (sb_double_bits(x) & SB_SIGN_BIT) != 0; }
SB_INLINE bool sb_is_finite(double x) { return sb_magnitude_bits(x) < SB_INFINITY_BITS; }
SB_INLINE bool sb_is_nan(double x) { return sb_magnitude_bits(x) > SB_INFINITY_BITS; }

/* ⌊log₂|x|⌋ for a normal x; −1023 below the normal range and 1024 above it. */
SB_INLINE int sb_exponent(double x)
{
    return (int)(sb_magnitude_bits(x) >> SB_FRACTION_BITS) - SB_EXPONENT_BIAS;
}

/* The exponent is that of a normal double. */
SB_INLINE double sb_power_of_two(int exponent)
{
    return sb_double_from_bits((sb_u64)(exponent + SB_EXPONENT_BIAS) << SB_FRACTION_BITS);
}

/* A finite magnitude, as significand·2^exponent. */
typedef struct {
    sb_u64 significand;
    int exponent;
} sb_unpacked;

SB_INLINE sb_unpacked sb_unpack(double x)
{
    bool normal = sb_exponent(x) > -SB_EXPONENT_BIAS;
    sb_unpacked parts;
    parts.significand = (sb_double_bits(x) & SB_FRACTION_MASK) | (sb_u64)normal << SB_FRACTION_BITS;
    parts.exponent = normal ? sb_exponent(x) - SB_FRACTION_BITS : SB_LOWEST_EXPONENT;
    return parts;
}

#endif
