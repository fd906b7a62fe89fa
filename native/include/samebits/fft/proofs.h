/* Proves that the parts which rounding.h has marked are exactly zeros and ties.

   Let a part of output k be near the number m, and q be a last place of 2m and of every input. Then
   2·(part·divisor − m·divisor)/q is an algebraic integer. Its conjugates are the same expression at
   the outputs t·k, for each t that is prime to the lengths and 1 modulo 4. If all of them are below
   1 in size, so is their product, which is an integer; so they are all zero.

   Those t form a group. So it is enough that each generator takes every marked part to another,
   with the same m, and that the error leaves no negative number of bits to spare.

   Inputs of very different sizes would need a long precision for that. Their zeros mostly come from
   a symmetry of the signal, which proves them at any precision; or else see cpu/fft/slices.c. */
#ifndef SAMEBITS_FFT_PROOFS_H
#define SAMEBITS_FFT_PROOFS_H

#include "rounding.h"

enum { SB_NO_PART = -1 };

/* The indices along one axis at which every output is zero. */
typedef struct {
    sb_i64 step; /* those that are no multiple of this, as the signal is periodic */
    bool loses_first, loses_middle; /* 0 and length/2, if it is its own reflection along the axis */
} sb_axis_symmetry;

/* What is known of one signal. */
typedef struct {
    int absent_part; /* it is zero in every input, and so in each output that is its own opposite */
    int mirror_sign; /* if not 0, x[centre − j] is this times the conjugate of x[j] */
    const sb_i64 *centre;
    const sb_axis_symmetry *axes; /* or null */
} sb_symmetries;

SB_INLINE bool sb_is_lost_to_an_axis(const sb_fft_plan *plan, const sb_axis_symmetry *axes,
                                     sb_i64 index)
{
    bool is_lost = false;
    for (sb_i64 axis = plan->rank - 1; axis >= 0; index /= plan->lengths[axis--]) {
        sb_i64 k = index % plan->lengths[axis];
        is_lost = is_lost || k % axes[axis].step || (!k && axes[axis].loses_first) ||
                  (2 * k == plan->lengths[axis] && axes[axis].loses_middle);
    }
    return is_lost;
}

/* A mirror gives y[k] = sign·ω·conj y[k], where ω = exp(∓2πi·Σ centre·k/length). */
SB_INLINE int sb_part_lost_to_mirror(const sb_fft_plan *plan, const sb_symmetries *known,
                                     sb_i64 index)
{
    sb_i64 turn = 0; /* in units of 1/size */
    for (sb_i64 axis = plan->rank - 1; axis >= 0; axis--) {
        sb_i64 length = plan->lengths[axis];
        if (known->centre[axis])
            turn += index % length * known->centre[axis] % length * (plan->size / length);
        index /= length;
    }
    turn %= plan->size;
    return turn && 2 * turn != plan->size ? SB_NO_PART : !turn == (known->mirror_sign > 0);
}

/* The outputs of one transform. */
typedef struct {
    const sb_fft_plan *plan;
    const sb_fft_conjugations *conjugations;
    const void *spectra;
    const unsigned char *marks;
    sb_i64 first_row; /* in the batch */
    bool has_bits_for_zeros;
    sb_symmetries known;
} sb_claims;

SB_INLINE sb_claims sb_make_claims(const sb_fft_plan *plan, const sb_fft_ending *ending,
                                   const sb_fft_conjugations *conjugations,
                                   const sb_fft_arrays *arrays, sb_i64 transform)
{
    sb_fft_survey survey = arrays->surveys[transform];
    int quantum = sb_quantum_exponent(plan, survey);
    sb_claims claims = {plan,
                        conjugations,
                        arrays->spectra,
                        arrays->marks,
                        transform * sb_fft_rows(plan),
                        sb_bits_to_spare(ending, survey, quantum) >= 0,
                        {SB_NO_PART, 0, 0, 0}};
    return claims;
}

/* Whether each mark on the outputs from `start` to `end` of a row could be confirmed at all. */
SB_INLINE bool sb_are_marks_provable(const sb_claims *claims, sb_i64 row, sb_i64 start, sb_i64 end)
{
    const sb_fft_plan *plan = claims->plan;
    const sb_i64 length = sb_fft_row_length(plan), parts = sb_fft_spectrum_parts(plan);
    const unsigned char *marks = claims->marks + (claims->first_row + row) * plan->stored * parts;
    const bool is_own_opposite = sb_fft_opposite_row(plan, row) == row;
    for (sb_i64 k = start; k < end; k++) {
        for (int part = 0; part < parts; part++) {
            int mark = marks[k * parts + part];
            if (mark == SB_MARK_OPEN)
                return false;
            if (mark != SB_MARK_ZERO || claims->has_bits_for_zeros)
                continue;
            if (part == claims->known.absent_part && is_own_opposite &&
                k == sb_fft_opposite(k, length))
                continue;
            if (claims->known.axes &&
                sb_is_lost_to_an_axis(plan, claims->known.axes, row * length + k))
                continue;
            if (!claims->known.mirror_sign ||
                sb_part_lost_to_mirror(plan, &claims->known, row * length + k) != part)
                return false;
        }
    }
    return true;
}

/* Whether one generator takes each marked part among those outputs to its like. */
SB_INLINE bool sb_are_marks_closed(const sb_claims *claims, const sb_i64 *multipliers, sb_i64 row,
                                   sb_i64 start, sb_i64 end)
{
    const sb_fft_plan *plan = claims->plan;
    const sb_format format = (sb_format)plan->format;
    const sb_i64 length = sb_fft_row_length(plan), stored = plan->stored;
    const sb_i64 parts = sb_fft_spectrum_parts(plan), step = multipliers[plan->rank - 1];
    const sb_i64 moved_row = sb_fft_moved_row(plan, row, multipliers);
    const sb_i64 own = (claims->first_row + row) * stored;
    const sb_i64 moved = (claims->first_row + moved_row) * stored;
    const sb_i64 opposite = (claims->first_row + sb_fft_opposite_row(plan, moved_row)) * stored;
    for (sb_i64 k = start, image = start * step % length; k < end; k++) {
        bool is_stored = image < stored;
        sb_i64 from = (own + k) * parts;
        sb_i64 to = (is_stored ? moved + image : opposite + length - image) * parts;
        for (int part = 0; part < parts; part++) {
            int mark = claims->marks[from + part];
            if (mark && mark != claims->marks[to + part])
                return false;
            if (mark > SB_MARK_ZERO) {
                double value = sb_fft_value(claims->spectra, from + part, format);
                double other = sb_fft_value(claims->spectra, to + part, format);
                sb_u64 flip = part && !is_stored ? SB_SIGN_BIT : 0;
                if (!sb_magnitude_bits(value) ||
                    sb_double_bits(value) != (sb_double_bits(other) ^ flip))
                    return false;
            }
        }
        image += step - (image + step < length ? 0 : length);
    }
    return true;
}

/* A spectrum is right if this holds for all of its outputs. */
SB_INLINE bool sb_confirm_marks(const sb_claims *claims, sb_i64 row, sb_i64 start, sb_i64 end)
{
    bool holds = sb_are_marks_provable(claims, row, start, end);
    for (int i = 0; holds && i < claims->conjugations->count; i++)
        holds = sb_are_marks_closed(claims, claims->conjugations->multipliers[i], row, start, end);
    return holds;
}

#endif
