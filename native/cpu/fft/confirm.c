#include "confirm.h"

#include <string.h>

#include <samebits/fft/proofs.h>

#include "../runtime/watch.h"
#include "conjugations.h"
#include "symmetries.h"

enum { PIECE_ITEMS = 256, ITEMS_BETWEEN_LOOKS = 1 << 20 };

static bool is_marked(const unsigned char *marks, sb_i64 count)
{
    return marks[0] || memcmp(marks, marks + 1, (size_t)count - 1) != 0;
}

/* It is a while since the last look at whether the call was given up, and it was. */
static bool stops_at(sb_i64 *work, sb_i64 more)
{
    *work += more;
    if (*work < ITEMS_BETWEEN_LOOKS)
        return false;
    *work = 0;
    return sb_is_stopped();
}

static bool do_claims_hold(const sb_claims *claims)
{
    const sb_i64 stored = claims->plan->stored, parts = sb_fft_spectrum_parts(claims->plan);
    for (sb_i64 row = 0, rows = sb_fft_rows(claims->plan), work = 0; row < rows; row++) {
        const unsigned char *marks = claims->marks + (claims->first_row + row) * stored * parts;
        for (sb_i64 start = 0; start < stored; start += PIECE_ITEMS) {
            sb_i64 count = sb_lesser(PIECE_ITEMS, stored - start);
            if (is_marked(marks + start * parts, count * parts) &&
                (!sb_confirm_marks(claims, row, start, start + count) || stops_at(&work, count)))
                return false;
        }
    }
    return true;
}

static bool do_symmetries_suffice(sb_claims claims, const sb_fft_arrays *arrays, sb_i64 transform)
{
    sb_signal x = {claims.plan, arrays->signals, transform * claims.plan->size};
    sb_i64 centres[2][SB_FFT_SIZE_BITS + 1] = {{0}};
    sb_axis_symmetry axes[SB_FFT_SIZE_BITS + 1];
    claims.known.absent_part =
        sb_inspect_signal(&x, arrays->surveys[transform].largest, centres[1]);
    for (int axis = 0; axis < claims.plan->rank; axis++)
        axes[axis] = sb_symmetry_along(&x, axis, centres[1][axis]);
    claims.known.axes = axes;

    for (int i = 0; i < 4; i++) {
        sb_claims mirrored = claims;
        mirrored.known.centre = centres[i / 2];
        mirrored.known.mirror_sign = i % 2 ? -1 : 1;
        if (sb_has_mirror(&x, mirrored.known.centre, mirrored.known.mirror_sign) &&
            do_claims_hold(&mirrored))
            return true;
    }
    return do_claims_hold(&claims);
}

sb_verdict sb_confirm_spectrum(const sb_fft_plan *plan, const sb_fft_ending *ending,
                               sb_fft_conjugations *conjugations, const sb_fft_arrays *arrays,
                               sb_i64 transform)
{
    const sb_i64 count = sb_fft_spectrum_values(plan);
    const unsigned char *marks = arrays->marks + transform * count;
    if (!is_marked(marks, count))
        return SB_SPECTRUM_RIGHT;
    if (conjugations->count < 0)
        sb_private_fft_conjugations(plan, conjugations);

    sb_claims claims = sb_make_claims(plan, ending, conjugations, arrays, transform);
    if (do_claims_hold(&claims))
        return SB_SPECTRUM_RIGHT;
    if (claims.has_bits_for_zeros)
        return SB_SPECTRUM_OPEN;
    if (do_symmetries_suffice(claims, arrays, transform))
        return SB_SPECTRUM_RIGHT;
    claims.has_bits_for_zeros = true;
    return do_claims_hold(&claims) ? SB_SPECTRUM_RIGHT_IF_ZEROS_ARE : SB_SPECTRUM_OPEN;
}
