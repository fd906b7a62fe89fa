/* Rounds the outputs of the last pass, and writes them to the spectra. */
#ifndef SAMEBITS_FFT_OUTPUTS_H
#define SAMEBITS_FFT_OUTPUTS_H

#include "../lanes/twos.h"
#include "places.h"
#include "rounding.h"

/* Where an output and its conjugate belong in the spectra, or −1. */
typedef struct {
    sb_i64 own, opposite;
} sb_output_places;

SB_INLINE sb_output_places sb_place_output(const sb_lines *work, const sb_line *line, sb_i64 t)
{
    sb_i64 k = line->position + t * work->ending->output_step, stored = work->plan->stored;
    sb_i64 opposite = sb_fft_opposite(k, sb_fft_row_length(work->plan));
    bool exists = t < line->written;
    sb_output_places places = {
        exists && k < stored ? line->target + k : -1,
        exists && line->is_mirrored && opposite < stored ? line->opposite_row + opposite : -1};
    return places;
}

/* A real signal has a real output wherever k = −k. */
SB_INLINE bool sb_is_real_output(const sb_lines *work, const sb_line *line, sb_i64 t)
{
    sb_i64 k = line->position + t * work->ending->output_step;
    return line->opposite_row == line->target &&
           k == sb_fft_opposite(k, sb_fft_row_length(work->plan));
}

/* Gives the undecided lanes of one part of output t their values and marks. */
SB_OUTLINE sb_vf64 sb_settle_part(sb_lines *work, sb_i64 t, int part, const sb_vf64 *its_words,
                                  const sb_fft_attempt *attempt, int words)
{
    const int parts = sb_fft_spectrum_parts(work->plan);
    unsigned char *marks = work->arrays->marks + part;
    double values[SB_LANES];
    sb_store(values, 0, attempt->value, SB_FLOAT64);
    for (int lane = 0; lane < SB_LANES; lane++) {
        const sb_line *line = &work->lines[lane];
        if (!sb_mask_lane(attempt->undecided, lane) || t >= line->written)
            continue;
        sb_fft_survey survey = work->arrays->surveys[line->transform];
        sb_marked result = {0, SB_MARK_DECIDED};
        if (!sb_is_ordinary(survey) || (part && sb_is_real_output(work, line, t)))
            result.value = survey.largest >= SB_INFINITY_BITS ? SB_NAN : 0;
        else if (sb_mask_lane(attempt->is_vague, lane))
            result.mark = sb_mask_lane(attempt->is_zero, lane) ? SB_MARK_ZERO : SB_MARK_OPEN;
        else
            result = sb_mark_part(work->plan, work->ending, survey, its_words, lane, words);

        values[lane] = result.value;
        work->is_open[lane] |= result.mark == SB_MARK_OPEN;
        sb_output_places places = sb_place_output(work, line, t);
        if (places.own >= 0)
            marks[places.own * parts] = (unsigned char)result.mark;
        if (places.opposite >= 0)
            marks[places.opposite * parts] = (unsigned char)result.mark;
    }
    return sb_load(values, 0, SB_FLOAT64);
}

/* What sb_attempt_part needs of the lines. */
typedef struct {
    sb_vf64 error, scale;
} sb_output_scales;

SB_INLINE sb_output_scales sb_scales_of_outputs(const sb_lines *work, int words)
{
    sb_output_scales scales = {sb_splat(work->ending->error), sb_splat(SB_NAN)};
    for (int lane = 0; lane < SB_LANES; lane++) {
        sb_fft_survey survey = work->arrays->surveys[work->lines[lane].transform];
        int exponent = sb_scale_exponent(survey) + (int)work->ending->exponent;
        if (sb_is_ordinary(survey) && exponent >= sb_min_exponent(SB_FLOAT64) &&
            exponent <= sb_max_exponent(SB_FLOAT64))
            scales.scale = sb_with_lane(scales.scale, lane, sb_power_of_two(exponent));
    }
    for (int k = 1; k < words && k < SB_FEW_WORDS; k++)
        scales.error = sb_shield(scales.error * sb_grid_down(words));
    return scales;
}

/* One part of output t of the lines, from its tidy words. */
SB_INLINE sb_vf64 sb_round_output(sb_lines *work, sb_i64 t, int part, const sb_vf64 *its_words,
                                  const sb_output_scales *scales, sb_format format, int words)
{
#ifdef SB_ANY_WORDS
    sb_mask none = sb_less(scales->error, scales->error);
    sb_fft_attempt attempt = {scales->scale, sb_not(none), none, none};
    (void)format;
    return sb_settle_part(work, t, part, its_words, &attempt, words);
#else
    sb_fft_attempt attempt =
        sb_attempt_part(its_words, scales->error, scales->scale, format, words);
    if (!SB_RARELY(sb_any(attempt.undecided)))
        return attempt.value;

    /* Copies, so that the originals can stay in registers. */
    sb_fft_attempt doubts = attempt;
    sb_vf64 copy[2 * SB_FEW_WORDS];
    SB_EACH_WORD
    for (int k = 0; k < words; k++)
        copy[2 * k] = its_words[2 * k];
    return sb_settle_part(work, t, part, copy, &doubts, words);
#endif
}

SB_INLINE sb_vf64 sb_opposite_part(sb_vf64 im) { return sb_canonical(sb_splat(0) - im); }

/* Writes output t of each line that has one, and its conjugate. */
SB_OUTLINE void sb_store_each_output(const sb_lines *work, sb_i64 t, sb_vf64 re, sb_vf64 im)
{
    const int parts = sb_fft_spectrum_parts(work->plan);
    const sb_format format = (sb_format)work->plan->format;
    double values[3][SB_LANES];
    sb_store(values[0], 0, re, SB_FLOAT64);
    sb_store(values[1], 0, im, SB_FLOAT64);
    sb_store(values[2], 0, sb_opposite_part(im), SB_FLOAT64);
    for (int lane = 0; lane < SB_LANES; lane++) {
        sb_output_places places = sb_place_output(work, &work->lines[lane], t);
        for (int part = 0; places.own >= 0 && part < parts; part++)
            sb_set_fft_value(work->arrays->spectra, places.own * parts + part, values[part][lane],
                             format);
        for (int part = 0; places.opposite >= 0 && part < 2; part++)
            sb_set_fft_value(work->arrays->spectra, places.opposite * 2 + part,
                             values[2 * part][lane], format);
    }
}

/* Most values of t are stored for all the lines or for none, and so are their conjugates. */
typedef struct {
    char *own[SB_LANES], *opposite[SB_LANES]; /* for t = 0, and for t = `all_opposite` */
    sb_i64 step;                              /* in bytes */
    sb_i64 all_own, any_own;                  /* below these, all outputs are stored, or some */
    sb_i64 any_opposite, all_opposite;        /* from these on, some conjugates are, or all */
    sb_i64 first, end;                        /* of the values of t for which that holds */
} sb_output_runs;

SB_OUTLINE void sb_find_output_runs(sb_output_runs *runs, const sb_lines *work)
{
    const sb_fft_plan *plan = work->plan;
    const sb_i64 step = work->ending->output_step, length = work->pass->length;
    const sb_i64 item =
        sb_fft_spectrum_parts(plan) * (sb_i64)sb_format_bytes((sb_format)plan->format);
    const sb_i64 least_mirrored = sb_fft_row_length(plan) - plan->stored + 1;
    runs->step = step * item;
    runs->all_own = runs->any_opposite = runs->end = length;
    runs->any_own = runs->all_opposite = runs->first = 0;
    for (int lane = 0; lane < SB_LANES; lane++) {
        const sb_line *line = &work->lines[lane];
        sb_i64 own = sb_steps_to(line->position, plan->stored, step);
        sb_i64 opposite =
            line->is_mirrored ? sb_steps_to(line->position, least_mirrored, step) : length;
        runs->all_own = sb_lesser(runs->all_own, own);
        runs->any_own = sb_greater(runs->any_own, own);
        runs->any_opposite = sb_lesser(runs->any_opposite, opposite);
        runs->all_opposite = sb_greater(runs->all_opposite, opposite);
        runs->first |= line->is_mirrored; /* output 0 is its own opposite */
        runs->end = sb_lesser(runs->end, line->written);
    }
    for (int lane = 0; lane < SB_LANES; lane++) {
        const sb_line *line = &work->lines[lane];
        sb_i64 own = sb_place_output(work, line, 0).own;
        sb_i64 opposite = sb_place_output(work, line, runs->all_opposite).opposite;
        runs->own[lane] = (char *)work->arrays->spectra + sb_greater(own, 0) * item;
        runs->opposite[lane] = (char *)work->arrays->spectra + sb_greater(opposite, 0) * item;
    }
}

SB_INLINE void sb_scatter_outputs(char *const *starts, sb_i64 distance, sb_vf64 re, sb_vf64 im,
                                  int parts, sb_format format)
{
    const sb_i64 bytes = sb_format_bytes(format);
    sb_vf64 both[2] = {re, im};
    if (format == SB_FLOAT64 && parts == 2) {
        sb_scatter_twos(starts, distance, both);
        return;
    }

    sb_u64 items[SB_LANES];
    if (parts == 2) {
        sb_mingle_twos(both, re, im);
        sb_store(items, 0, both[0], format);
        sb_store(items, SB_LANES, both[1], format);
    } else {
        sb_store(items, 0, re, format);
    }
    SB_UNROLL
    for (int lane = 0; lane < SB_LANES; lane++) {
        if (parts == 2)
            SB_COPY(starts[lane] + distance, items + lane, sizeof *items);
        else
            SB_COPY(starts[lane] + distance, (char *)items + lane * bytes, (unsigned)bytes);
    }
}

SB_INLINE void sb_store_outputs(const sb_lines *work, const sb_output_runs *runs, sb_i64 t,
                                sb_vf64 re, sb_vf64 im, int parts, sb_format format)
{
    bool all_own = t < runs->all_own, all_opposite = t >= runs->all_opposite;
    if (SB_RARELY(t < runs->first || t >= runs->end || all_own != (t < runs->any_own) ||
                  all_opposite != (t >= runs->any_opposite))) {
        sb_store_each_output(work, t, re, im);
        return;
    }
    if (t + SB_STEPS_AHEAD < runs->all_own)
        sb_prefetch_lanes(runs->own, (t + SB_STEPS_AHEAD) * runs->step,
                          2 * sb_format_bytes(format));
    if (all_own)
        sb_scatter_outputs(runs->own, t * runs->step, re, im, parts, format);
    if (all_opposite) {
        sb_scatter_outputs(runs->opposite, (runs->all_opposite - t) * runs->step, re,
                           sb_opposite_part(im), 2, format);
    }
}

#endif
