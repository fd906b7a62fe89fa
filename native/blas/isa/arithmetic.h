/* Each step of arithmetic twice, with the same bits: on one number, and on a vector of items. */
#ifndef SAMEBITS_BLAS_ARITHMETIC_H
#define SAMEBITS_BLAS_ARITHMETIC_H

#include "../../cpu/matmul/matrix.h"
#include "../../cpu/runtime/squares.h"
#include "../loops.h"

/* The terms in a block of the fixed product. A complex term counts as two. */
SB_INLINE sb_i64 block_terms(item_type type) { return SB_TILE_TERMS / count_parts(type); }

/* Adding this changes nothing, not even a zero. */
SB_INLINE number nothing(void) { return (number){-0.0, -0.0}; }

SB_INLINE double fused(double a, double b, double c, item_type type)
{
#if SB_LANES > 1
    return is_double(type) ? __builtin_fma(a, b, c) : __builtin_fmaf((float)a, (float)b, (float)c);
#else
    return is_double(type) ? sb_fma(a, b, c) : sb_fused_f32((float)a, (float)b, (float)c);
#endif
}

SB_INLINE number plus(number a, number b, item_type type)
{
    return (number){rounded(a.re + b.re, type), is_complex(type) ? rounded(a.im + b.im, type) : 0};
}

/* sum + a·b. The two factors of a complex product cannot change places. */
SB_INLINE number add_product(number sum, number a, number b, item_type type)
{
    if (!is_complex(type))
        return real(fused(a.re, b.re, sum.re, type));
    return (number){fused(a.im, -b.im, fused(a.re, b.re, sum.re, type), type),
                    fused(a.im, b.re, fused(a.re, b.im, sum.im, type), type)};
}

/* The same, but a real scalar scales each part alone, so that 1 changes no infinity into NaN. */
SB_INLINE number add_scaled(number sum, number x, number scalar, item_type type)
{
    if (!is_complex(type) || scalar.im != 0)
        return add_product(sum, x, scalar, type);
    return (number){fused(x.re, scalar.re, sum.re, type), fused(x.im, scalar.re, sum.im, type)};
}

SB_INLINE void update_item(char *c, number p, scaling scale, item_type type)
{
    number kept =
        equals(scale.beta, 0) ? nothing() : add_scaled(nothing(), load(c, type), scale.beta, type);
    store(c, add_scaled(kept, p, scale.alpha, type), type);
}

/* Items side by side, as they lie in memory. */
typedef sb_vu64 vector;

/* Zero if an item is larger than a vector. */
SB_INLINE int vector_items(item_type type) { return (int)(SB_VECTOR_BYTES / item_bytes(type)); }

SB_INLINE bool suits_vectors(sb_i64 step, item_type type)
{
    return vector_items(type) && step == item_bytes(type);
}

SB_INLINE vector splat_item(const void *item, item_type type)
{
#if SB_LANES > 1
    if (type == COMPLEX128)
        return sb_splat_two(item);
#endif
    return sb_packed_splat(item, type == FLOAT32 ? SB_FLOAT32 : SB_FLOAT64);
}

SB_INLINE vector splat_number(number x, item_type type)
{
    char item[LARGEST_ITEM_BYTES];
    put(item, x, type);
    return splat_item(item, type);
}

SB_INLINE vector nothings(item_type type) { return sb_packed_minus_zero(part_format(type)); }

/* What an exclusive or takes to conjugate complex items, or to leave them as they are. */
SB_INLINE vector conjugating_bits(bool conjugates, item_type type)
{
    return splat_number((number){0, is_complex(type) && conjugates ? -0.0 : 0}, type);
}

SB_INLINE vector flipped(vector x, vector bits, item_type type)
{
    return is_complex(type) ? x ^ bits : x;
}

/* Right factors: b, and for complex items i·b. */
typedef struct {
    vector plain, times_i;
} factors;

SB_INLINE factors right_factors(vector b, item_type type)
{
    factors both = {b, b ^ nothings(type)};
    if (is_complex(type)) {
        vector minus_re = both.times_i;
        sb_exchange(&minus_re, &both.times_i, (int)part_bytes(type)); /* (−im, −im) */
        sb_exchange(&both.times_i, &b, (int)part_bytes(type));        /* (−im, re) */
    }
    return both;
}

SB_INLINE factors splat_factor(const void *item, item_type type)
{
    return right_factors(splat_item(item, type), type);
}

SB_INLINE vector add_products(vector sum, vector a, factors b, item_type type)
{
    sb_format format = part_format(type);
    if (!is_complex(type))
        return sb_packed_fma(a, b.plain, sum, format);
    vector re = a;
    vector im = a;
    sb_exchange(&re, &im, (int)part_bytes(type));
    return sb_packed_fma(im, b.times_i, sb_packed_fma(re, b.plain, sum, format), format);
}

SB_INLINE vector canonical(vector x, item_type type)
{
    if (is_double(type))
        return sb_bits(sb_canonical(sb_from_bits(x)));
    /* The size of a NaN, and of nothing else, carries into the sign's place. */
    enum { SIGN_PLACE = 31 };
    const sb_u64 both = 0x100000001;
    const sb_u64 signs = both << SIGN_PLACE, fractions = both * 0x7fffff, nans = both * 0x7fc00000;
    vector carries = ((x & ~signs) + fractions) & signs;
    vector is_nan = (carries << 1) - (carries >> SIGN_PLACE);
    return (x & ~is_nan) | (is_nan & nans);
}

#endif
