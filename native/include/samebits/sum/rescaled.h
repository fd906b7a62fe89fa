/* The first tier for float64 terms that are too large or too small for certified.h. It takes copies
   of the factors, scaled by powers of two, in which those far below the largest are zeros. */
#ifndef SAMEBITS_REDUCE_RESCALED_H
#define SAMEBITS_REDUCE_RESCALED_H

#include "certified.h"

enum {
    SB_RESCALED_TERMS = 256, /* at once, on the stack */

    /* A copy's largest size has this exponent, unless it was subnormal. Only sizes below 2^−this
       are dropped, so a term loses less than 2, and no product underflows. */
    SB_RESCALED_TOP = 450,

    /* From this scale on, all of those losses are less than an estimate's own error. */
    SB_LEAST_RESCALED = 2 * (SB_FRACTION_BITS + SB_BLOCK_BITS)
};

/* Of a whole number of granules. With a NaN among them, it means nothing. */
SB_INLINE double sb_largest_size(const double *x, int count)
{
    sb_vf64 even = sb_splat(0), odd = even;
    for (int i = 0; i < count; i += 2 * SB_LANES) {
        even = sb_raise_size(sb_load(x, i, SB_FLOAT64), even);
        odd = sb_raise_size(sb_load(x, i + SB_LANES, SB_FLOAT64), odd);
    }
    return sb_largest_lane(sb_max(even, odd));
}

/* x·2^shift, or a zero if |x| < least_kept. It works on the bits, since a subnormal factor slows
   some CPUs a hundredfold. Only the low 12 bits of the shift count. */
SB_INLINE sb_vf64 sb_rescale_lanes(sb_vf64 x, sb_vu64 shift, sb_vf64 least_kept)
{
    const sb_vf64 least_normal = sb_splat(sb_power_of_two(sb_min_exponent(SB_FLOAT64)));
    const sb_vf64 zero = sb_splat(0), size = sb_abs(x);

    /* A subnormal gets a leading one, and loses it again once it is scaled. */
    sb_vu64 one = sb_bits(sb_select(sb_less(size, least_normal), least_normal, zero));
    sb_vf64 lifted = sb_add_exponent(sb_from_bits(sb_bits(size) | one), shift);
    sb_vf64 lift =
        sb_select(sb_less(size, least_normal), sb_add_exponent(least_normal, shift), zero);
    return sb_flip_sign(sb_select(sb_less(size, least_kept), zero, lifted - lift), sb_bits(x));
}

/* Its sums are 2^shift too large. */
typedef struct {
    sb_estimate estimate;
    int shift;
    int error; /* once that is undone, it errs by less than 2^this */
    bool is_exact;
} sb_rescaled_estimate;

/* Makes the copy, x·2^shift. It adds that shift to `found`, which is not exact if a size may have
   been dropped. Returns false unless x is finite, and not all zeros. */
SB_OUTLINE bool sb_rescale(double *copy, const double *x, int count, sb_rescaled_estimate *found)
{
    const double largest = sb_largest_size(x, count);
    if (!sb_magnitude_bits(largest) || !sb_is_finite(largest))
        return false;
    const int shift = SB_RESCALED_TOP - sb_exponent(largest), floor = -SB_RESCALED_TOP - shift;
    const bool keeps_all = floor < sb_min_exponent(SB_FLOAT64);
    const sb_vf64 least_kept = sb_splat(keeps_all ? 0 : sb_power_of_two(floor));
    sb_mask has_nan = sb_nan_lanes(sb_splat(0));
    for (int i = 0; i < count; i += SB_LANES) {
        sb_vf64 value = sb_load(x, i, SB_FLOAT64);
        sb_store(copy, i, sb_rescale_lanes(value, sb_splat_bits((sb_u64)shift), least_kept),
                 SB_FLOAT64);
        has_nan = sb_or(has_nan, sb_nan_lanes(value));
    }
    found->shift += shift;
    found->is_exact &= keeps_all;
    return !sb_any(has_nan);
}

/* For whole granules, up to SB_RESCALED_TERMS. Returns false if they need the second tier. */
SB_INLINE bool sb_estimate_rescaled(sb_block block, sb_rescaled_estimate *found)
{
    double x[SB_RESCALED_TERMS], y[SB_RESCALED_TERMS];
    found->shift = 0;
    found->is_exact = true;
    if (!sb_rescale(x, (const double *)block.x, block.count, found) ||
        (block.reduction == SB_DOT && !sb_rescale(y, (const double *)block.y, block.count, found)))
        return false;
    found->shift *= block.reduction == SB_NORM_2 ? 2 : 1;
    block.x = x;
    block.y = y;
    int scale = (sb_has_products(block.reduction) ? 2 : 1) * (SB_RESCALED_TOP + 1);
    if (!sb_estimate_to_scale(block, &scale, &found->estimate) || scale < SB_LEAST_RESCALED)
        return false;
    found->error = sb_estimate_error(block, scale) + 1 - found->shift;
    found->is_exact &= sb_estimate_is_exact(block, scale, found->estimate);
    return true;
}

#endif
