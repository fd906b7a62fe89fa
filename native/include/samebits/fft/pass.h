/* One pass over a line in each lane: it reads the lines, transforms them, and writes them back. The
   first pass splits the signal into words, and the last one rounds. */
#ifndef SAMEBITS_FFT_PASS_H
#define SAMEBITS_FFT_PASS_H

#include "line.h"
#include "outputs.h"
#include "runs.h"

/* The factors of the lines' items, before their transform or after it. */
typedef struct {
    int count;
    sb_runs runs[2];
} sb_factor_runs;

/* For a line that writes so many items. */
SB_INLINE sb_i64 sb_outputs_wanted(const sb_fft_pass *pass, sb_i64 written)
{
    return written && pass->packing == SB_FFT_PACKS_OUTPUTS ? pass->length : written;
}

SB_OUTLINE void sb_find_factors(sb_factor_runs *found, const sb_lines *work, bool is_after,
                                int words)
{
    const sb_fft_factors *tables = is_after ? work->pass->after : work->pass->before;
    SB_ROLLED
    for (found->count = 0; found->count < 2 && tables[found->count].values; found->count++) {
        const sb_fft_factors *table = &tables[found->count];
        sb_runs *runs = &found->runs[found->count];
        runs->step = table->step;
        for (int lane = 0; lane < SB_LANES; lane++) {
            const sb_line *line = &work->lines[lane];
            sb_set_run(runs, lane, table->values,
                       line->position % table->period / table->run * table->width,
                       is_after ? sb_outputs_wanted(work->pass, line->written) : line->read, words);
        }
    }
}

/* Multiplies item t of the lines by its factors. It takes two spare items. */
SB_INLINE void sb_apply_factors(sb_vf64 *item, const sb_factor_runs *factors, sb_i64 t,
                                bool is_tidy, sb_vf64 offset, sb_vf64 *spare, int words)
{
    SB_SPARE_ITEMS(x, 2, spare);
    for (int i = 0; i < factors->count; i++) {
        sb_grid_copy(x, item, words);
        if (words > 2 && (i || !is_tidy))
            sb_grid_tidy(x, x, offset, words);
        sb_read_runs(x + 2 * words, &factors->runs[i], t, words);
        sb_grid_multiply(item, x, x + 2 * words, offset, words);
    }
}

SB_INLINE void sb_read_words(const sb_lines *work, int words)
{
    const sb_fft_pass *pass = work->pass;
    sb_runs runs;
    runs.step = pass->spacing * pass->inner;
    for (int lane = 0; lane < SB_LANES; lane++) {
        sb_set_run(&runs, lane, work->arrays->words[pass->source], work->lines[lane].source,
                   work->lines[lane].read, words);
    }
    SB_ROLLED
    for (sb_i64 t = 0, length = pass->length; t < length; t++) {
        sb_prefetch_runs(&runs, t, words);
        sb_read_runs(work->items + t * 2 * words, &runs, t, words);
    }
}

/* The two parts of item t of each line of the signal. */
SB_INLINE void sb_read_signal_item(sb_vf64 *x, const sb_lines *work, sb_i64 t, bool side_by_side)
{
    const void *signals = work->arrays->signals;
    sb_format format = work->plan->signal_format == SB_FLOAT64 ? SB_FLOAT64 : SB_FLOAT32;
    sb_i64 distance = t * work->pass->spacing * work->pass->inner;
    bool is_real = sb_fft_has_real_signal(work->plan);
    x[0] = x[1] = sb_splat(0);
    if (side_by_side && is_real) {
        x[0] = sb_load(signals, work->lines[0].source + distance, format);
    } else if (side_by_side) {
        sb_i64 first = 2 * (work->lines[0].source + distance);
        sb_deal_twos(x, sb_load(signals, first, format),
                     sb_load(signals, first + SB_LANES, format));
    } else {
        SB_UNROLL
        for (int lane = 0; lane < SB_LANES; lane++) {
            sb_i64 place = work->lines[lane].source + distance;
            if (t >= work->lines[lane].read)
                continue;
            x[0] = sb_with_lane(x[0], lane,
                                sb_fft_value(signals, is_real ? place : 2 * place, format));
            if (!is_real)
                x[1] = sb_with_lane(x[1], lane, sb_fft_value(signals, 2 * place + 1, format));
        }
    }
}

/* The mirror of an unfolded signal is its conjugate at the opposite index. The two can differ in
   the first and the middle column, which gives the spectrum imaginary parts. Those must not be
   packed, so each item that has been read becomes the mean of the two. */
SB_OUTLINE void sb_average_with_mirror(const sb_lines *work, sb_vf64 scale, int words)
{
    const sb_fft_plan *plan = work->plan;
    const sb_format format = (sb_format)plan->signal_format;
    const sb_i64 length = sb_fft_row_length(plan), step = work->pass->spacing * work->pass->inner;
    const int backward = plan->backward != 0;
    bool can_differ[SB_LANES], can_any = false;
    for (int lane = 0; lane < SB_LANES; lane++)
        can_any |= can_differ[lane] = 2 * work->lines[lane].source % length == 0;

    SB_SPARE_ITEMS(mirror, 1, work->spare);
    for (sb_i64 t = 0; can_any && t < work->pass->length; t++) {
        sb_vf64 x[2], *item = work->items + t * 2 * words;
        sb_read_signal_item(x, work, t, false);
        for (int lane = 0; lane < SB_LANES; lane++) {
            if (!can_differ[lane])
                continue;
            sb_i64 place = work->lines[lane].source + t * step, row = place % plan->size / length;
            place += (sb_fft_opposite_row(plan, row) - row) * length;
            x[0] = sb_with_lane(x[0], lane, sb_fft_value(work->arrays->signals, 2 * place, format));
            x[1] = sb_with_lane(x[1], lane,
                                -sb_fft_value(work->arrays->signals, 2 * place + 1, format));
        }
        for (int part = 0; part < 2; part++)
            sb_grid_split(mirror + (part ^ backward), x[part], scale, sb_splat(1) / scale,
                          sb_splat(sb_grid_offset(SB_FFT_SIGNAL_UNIT, words)), words);
        sb_grid_add(item, mirror, words);
        sb_grid_tidy(item, item, sb_splat(sb_grid_offset(2 * SB_FFT_SIGNAL_UNIT, words)), words);
        for (int i = 0; i < 2 * words; i++)
            item[i] = sb_shield(item[i] * 0.5);
    }
}

/* A backward transform is a forward one, with the parts exchanged before and after. */
SB_INLINE void sb_read_signal(const sb_lines *work, int words)
{
    const sb_fft_pass *pass = work->pass;
    const sb_i64 bytes = sb_fft_signal_parts(work->plan) *
                         (sb_i64)sb_format_bytes((sb_format)work->plan->signal_format);
    const sb_i64 step = pass->spacing * pass->inner * bytes;
    sb_vf64 scale = sb_splat(1);
    char *starts[SB_LANES];
    sb_i64 shortest = pass->length;
    bool side_by_side = true;
    for (int lane = 0; lane < SB_LANES; lane++) {
        const sb_line *line = &work->lines[lane];
        int exponent = sb_scale_exponent(work->arrays->surveys[line->transform]);
        scale = sb_with_lane(scale, lane, sb_power_of_two(exponent));
        starts[lane] = (char *)work->arrays->signals + (line->read ? line->source * bytes : 0);
        shortest = sb_lesser(shortest, line->read);
        side_by_side &= line->source == work->lines[0].source + lane;
    }
    sb_vf64 inverse = sb_splat(1) / scale;
    sb_vf64 offset = sb_splat(sb_grid_offset(SB_FFT_SIGNAL_UNIT, words));
    const int backward = work->plan->backward != 0;
    const bool packs = pass->packing == SB_FFT_PACKS_INPUTS;
    const bool has_twos = !side_by_side && work->plan->signal_format == SB_FLOAT64 &&
                          (packs ? 2 * step : bytes) == SB_WORD_BYTES;

    SB_ROLLED
    for (sb_i64 t = 0, length = pass->length; t < length; t += 1 + packs) {
        SB_ROLLED
        for (int i = 0; side_by_side && i <= packs && t + 4 * SB_STEPS_AHEAD + i < shortest; i++)
            sb_prefetch_lanes(starts, (t + 4 * SB_STEPS_AHEAD + i) * step, SB_WORD_BYTES);
        sb_vf64 x[3], *item = work->items + t * 2 * words;
        if (has_twos && t < shortest) {
            sb_gather_twos(x, starts, t * step);
        } else {
            sb_read_signal_item(x, work, t, side_by_side && t < shortest);
            if (packs)
                sb_read_signal_item(x + 1, work, t + 1, side_by_side);
        }
        sb_grid_split(item + backward, x[0], scale, inverse, offset, words);
        sb_grid_split(item + !backward, x[1], scale, inverse, offset, words);
    }
    if (work->pass->packing == SB_FFT_PACKS_OUTPUTS && work->plan->rank > 1)
        sb_average_with_mirror(work, scale, words);
}

SB_INLINE void sb_read_lines(const sb_lines *work, int words)
{
    const sb_fft_pass *pass = work->pass;
    if (pass->source == SB_FFT_SIGNAL)
        sb_read_signal(work, words);
    else
        sb_read_words(work, words);

    sb_factor_runs factors;
    sb_find_factors(&factors, work, false, words);
    sb_vf64 offset = sb_splat(pass->offset);
    SB_ROLLED
    for (sb_i64 t = 0, count = factors.count ? pass->length : 0; t < count; t++)
        sb_apply_factors(work->items + t * 2 * words, &factors, t, false, offset, work->spare,
                         words);
}

SB_INLINE sb_vf64 sb_last_offset(const sb_fft_pass *pass)
{
    return sb_splat(pass->stage_count ? pass->stages[pass->stage_count - 1].offset : pass->offset);
}

SB_INLINE sb_i64 sb_most_written(const sb_lines *work)
{
    sb_i64 most = 0;
    for (int lane = 0; lane < SB_LANES; lane++)
        most = sb_greater(most, work->lines[lane].written);
    return most;
}

/* Output t of the lines, which lies at `place`, times its factors. */
SB_INLINE void sb_finish_item(sb_vf64 *y, const sb_lines *work, const sb_factor_runs *factors,
                              sb_i64 t, sb_i64 place, sb_vf64 offset, int words)
{
    sb_grid_tidy(y, work->items + place * 2 * words, offset, words);
    sb_apply_factors(y, factors, t, true, offset, work->spare, words);
}

/* Makes y, which is output t, into one item with the output before it, if t is odd. That one lies
   at `kept`. Its further transform ends in the usual part, and that of y in the other. Returns
   false if it keeps y, to wait for the next. */
SB_INLINE bool sb_pack_output(sb_vf64 *y, sb_vf64 *kept, const sb_lines *work, sb_i64 t, int words)
{
    if (t % 2 == 0 && t + 1 < work->pass->length) {
        sb_grid_copy(kept, y, words);
        return false;
    }
    if (t % 2 && work->plan->backward)
        sb_grid_cross(y, kept, kept, y, true, words);
    else if (t % 2)
        sb_grid_cross(kept, y, kept, y, true, words);
    sb_grid_tidy(y, y, sb_splat(work->pass->packing_offset), words);
    return true;
}

SB_INLINE void sb_write_words(const sb_lines *work, int words)
{
    const sb_fft_pass *pass = work->pass;
    sb_factor_runs factors;
    sb_find_factors(&factors, work, true, words);
    sb_runs runs;
    runs.step = pass->spacing * pass->inner;
    for (int lane = 0; lane < SB_LANES; lane++) {
        sb_set_run(&runs, lane, work->arrays->words[pass->target], work->lines[lane].target,
                   work->lines[lane].written, words);
    }
    SB_SPARE_ITEMS(y, 1, work->spare + 4 * words);
    sb_vf64 offset = sb_last_offset(pass);
    const bool packs = pass->packing == SB_FFT_PACKS_OUTPUTS;
    const sb_i64 count = sb_outputs_wanted(pass, sb_most_written(work));
    SB_ROLLED
    for (sb_i64 t = 0, place = 0; t < count; t++) {
        sb_prefetch_runs(&runs, t >> packs, words);
        sb_finish_item(y, work, &factors, t, place, offset, words);
        /* Output 0 has been read, so its place is free. */
        if (!packs || sb_pack_output(y, work->items, work, t, words))
            sb_write_runs(&runs, t >> packs, y, words);
        place = sb_next_in_line(pass, place);
    }
}

/* The same as sb_finish_item in the last pass, with the norm's factor. The result is tidy. */
SB_INLINE void sb_finish_output(sb_vf64 *y, const sb_lines *work, const sb_factor_runs *factors,
                                sb_i64 t, sb_i64 place, sb_vf64 offset, int words)
{
    sb_finish_item(y, work, factors, t, place, offset, words);
    if (factors->count)
        sb_grid_tidy(y, y, offset, words);
    if (work->ending->factor) {
        SB_SPARE_ITEMS(product, 2, work->spare);
        sb_vf64 *factor = product + 2 * words;
        sb_grid_splat(factor, work->ending->factor, words);
        sb_grid_dot(product, y, factor, 0, y, factor, offset, words);
        sb_grid_dot(product + 1, y + 1, factor, 0, y, factor, offset, words);
        sb_grid_tidy(y, product, offset, words);
    }
}

/* The real parts are the second of the items' two if they are `exchanged`. */
SB_INLINE void sb_write_outputs(sb_lines *work, int exchanged, sb_format format, int words)
{
    const sb_fft_pass *pass = work->pass;
    const int parts = sb_fft_spectrum_parts(work->plan);
    const sb_output_scales scales = sb_scales_of_outputs(work, words);
    const sb_vf64 offset = sb_last_offset(pass);
    sb_factor_runs factors;
    sb_find_factors(&factors, work, true, words);
    sb_output_runs runs;
    sb_find_output_runs(&runs, work);
    SB_SPARE_ITEMS(y, 1, work->spare + 4 * words);
    for (sb_i64 t = 0, place = 0, count = sb_most_written(work); t < count; t++) {
        if (t < runs.any_own || t >= runs.any_opposite) {
            sb_finish_output(y, work, &factors, t, place, offset, words);
            sb_vf64 first = offset, second = offset;
            if (exchanged < parts)
                first = sb_round_output(work, t, exchanged, y, &scales, format, words);
            if (1 - exchanged < parts)
                second = sb_round_output(work, t, 1 - exchanged, y + 1, &scales, format, words);
            sb_store_outputs(work, &runs, t, exchanged ? second : first, exchanged ? first : second,
                             parts, format);
        }
        place = sb_next_in_line(pass, place);
    }
}

SB_INLINE void sb_write_lines(sb_lines *work, int words)
{
    if (work->pass->target != SB_FFT_SPECTRUM) {
        sb_write_words(work, words);
        return;
    }
    int exchanged = work->plan->backward != 0;
    do {
        if (work->plan->format == SB_FLOAT64)
            sb_write_outputs(work, exchanged, SB_FLOAT64, words);
        else
            sb_write_outputs(work, exchanged, SB_FLOAT32, words);
        exchanged = !exchanged;
    } while (sb_move_to_twins(work));
}

#endif
