/* A signal is the sum of its slices, each of which has those bits of every part that lie between
   two places. A slice is narrow enough for proofs.h, in few words, and a zero of every slice is one
   of the signal. Slices keep each symmetry that moves and negates parts, so this proves all the
   zeros that come of one, in a time that grows as the range of sizes, and not as its square. */
#include "slices.h"

#include <stdlib.h>
#include <string.h>

#include <samebits/fft/rounding.h>

#include "memory.h"
#include "passes.h"

typedef struct {
    const sb_fft_plan *whole_plan;
    const sb_fft_arrays *whole;
    sb_fft_plan plan;
    sb_fft_program program;

    /* These have a slot for each of the whole's transforms. */
    sb_fft_arrays arrays;
    sb_i64 *slots; /* that have a slice to transform */
    double *slices;
    sb_fft_survey *surveys;
    sb_fft_survey *rests; /* of the bits that no slice has had yet */
    int *ends;            /* those lie below this place */
} slicing;

static void take_buffers(slicing *s, sb_workspace *space)
{
    const sb_i64 count = s->whole->count, outputs = count * sb_fft_spectrum_values(&s->plan);
    s->arrays.which = s->slots = sb_take(space, count * (sb_i64)sizeof *s->slots);
    s->arrays.signals = s->slices =
        sb_take(space, count * sb_fft_signal_values(&s->plan) * (sb_i64)sizeof *s->slices);
    s->arrays.surveys = s->surveys = sb_take(space, count * (sb_i64)sizeof *s->surveys);
    s->arrays.spectra = sb_take(space, outputs * sb_format_bytes((sb_format)s->plan.format));
    s->arrays.marks = sb_take(space, outputs);
    s->rests = sb_take(space, count * (sb_i64)sizeof *s->rests);
    s->ends = sb_take(space, count * (sb_i64)sizeof *s->ends);
}

/* x without its bits below 2^place. */
static double upper_bits(double x, int place)
{
    int dropped = sb_imax(place - sb_last_place(x, SB_FLOAT64), 0);
    return dropped > SB_FRACTION_BITS
               ? 0
               : sb_double_from_bits(sb_double_bits(x) >> dropped << dropped);
}

/* The slice has the scale 1, and as low a last place as leaves no negative bits to spare. */
static void cut_slice(slicing *s, sb_i64 slot)
{
    const sb_i64 count = sb_fft_signal_values(&s->plan), first = s->whole->which[slot] * count;
    const int start = -sb_bits_to_spare(&s->program.ending, s->rests[slot], 0), end = s->ends[slot];
    const double scale = sb_power_of_two(sb_scale_exponent(s->rests[slot]));
    sb_fft_survey rests = {0, 0};
    for (sb_i64 i = 0; i < count; i++) {
        double x =
            sb_fft_value(s->whole->signals, first + i, (sb_format)s->whole_plan->signal_format);
        double rest = x - upper_bits(x, end), slice = upper_bits(rest, start);
        s->slices[slot * count + i] = slice / scale;
        sb_survey_size(&rests, rest - slice);
    }
    s->surveys[slot] = (sb_fft_survey){0, 0};
    sb_survey_size(&s->surveys[slot], 1);
    s->rests[slot] = rests;
    s->ends[slot] = start;
}

static bool has_every_zero(const slicing *s, sb_i64 slot)
{
    const sb_i64 count = sb_fft_spectrum_values(&s->plan);
    const unsigned char *claimed = s->whole->marks + s->whole->which[slot] * count;
    const unsigned char *found = s->arrays.marks + slot * count;
    for (sb_i64 i = 0; i < count; i++)
        if (claimed[i] == SB_MARK_ZERO && found[i] != SB_MARK_ZERO)
            return false;
    return true;
}

/* Leaves in `slots` those whose zeros hold so far, and that have bits left. */
static bool try_next_slices(sb_context *context, slicing *s, atomic_bool *unproved)
{
    const sb_i64 count = s->arrays.count, marks = sb_fft_spectrum_values(&s->plan);
    for (sb_i64 i = 0; i < count; i++) {
        cut_slice(s, s->slots[i]);
        memset(s->arrays.marks + s->slots[i] * marks, SB_MARK_DECIDED, (size_t)marks);
    }
    if (!sb_run_passes(context, &s->plan, &s->program, s->arrays, NULL))
        return false;

    s->arrays.count = 0;
    for (sb_i64 i = 0; i < count; i++) {
        sb_i64 slot = s->slots[i];
        if (!has_every_zero(s, slot))
            unproved[s->whole->which[slot]] = true;
        else if (s->rests[slot].largest)
            s->slots[s->arrays.count++] = slot;
    }
    return true;
}

bool sb_prove_zeros_by_slices(sb_context *context, const sb_fft_plan *plan, sb_fft_taste taste,
                              const sb_fft_arrays *arrays, atomic_bool *unproved)
{
    slicing s = {plan, arrays, *plan, .arrays = {.count = arrays->count}};
    s.plan.signal_format = s.plan.format = SB_FLOAT64;
    s.plan.divisor = 1;
    s.plan.takes_root = false;
    const int words = sb_words_for_noise(&s.plan, taste, 0);
    s.plan.format = SB_FLOAT32; /* only the marks are wanted */

    sb_workspace measured = {0};
    take_buffers(&s, &measured);
    double *buffers = NULL;
    void *allocation = sb_allocate_aligned(0, (sb_i64)measured.used, &buffers);
    if (!allocation)
        return false;
    take_buffers(&s, &(sb_workspace){(char *)buffers, 0});
    for (sb_i64 slot = 0; slot < arrays->count; slot++) {
        s.slots[slot] = slot;
        s.rests[slot] = arrays->surveys[arrays->which[slot]];
        s.ends[slot] = sb_max_exponent(SB_FLOAT64) + 1;
    }

    bool done = sb_make_program(context, &s.plan, taste, words, SB_FFT_SIGNAL_UNIT, &s.program);
    while (done && s.arrays.count)
        done = try_next_slices(context, &s, unproved);
    sb_private_release_fft_program(&s.program);
    free(allocation);
    return done;
}
