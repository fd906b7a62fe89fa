/* Where the lines of a pass lie. Each lane has addresses of its own, so its line need not lie
   beside the others, or belong to the same transform. */
#ifndef SAMEBITS_FFT_PLACES_H
#define SAMEBITS_FFT_PLACES_H

#include "../lanes/lanes.h"
#include "plan.h"

/* Where a line lies, in items. */
typedef struct {
    sb_i64 transform;      /* its place in the batch */
    sb_i64 source, target; /* of its first item; in the spectra, of the start of its row */
    sb_i64 position;       /* of its first item, along the span */
    sb_i64 read, written;  /* how many of its items */
    sb_i64 opposite_row;   /* for a real signal: where the conjugates of its outputs belong */
    bool is_mirrored;      /* no other line has those */
    sb_i64 twin; /* for a real spectrum: how much later the other part's outputs lie, or 0 */
} sb_line;

/* The fewest steps that reach the goal. */
SB_INLINE sb_i64 sb_steps_to(sb_i64 start, sb_i64 goal, sb_i64 step)
{
    return goal > start ? sb_divide_up(goal - start, step) : 0;
}

SB_INLINE sb_i64 sb_items_before(const sb_fft_pass *pass, sb_i64 position, sb_i64 end)
{
    return end >= pass->span ? pass->length
                             : sb_lesser(sb_steps_to(position, end, pass->spacing), pass->length);
}

/* The last pass takes its lines in the order of their outputs. */
SB_INLINE void sb_place_outputs(sb_line *line, const sb_fft_plan *plan, const sb_fft_ending *ending,
                                sb_i64 number)
{
    sb_i64 index = 0;
    SB_ROLLED
    for (int i = 0; i < ending->digit_count; i++) {
        const sb_fft_digit *digit = &ending->digits[i];
        sb_i64 value = number % digit->count;
        number /= digit->count;
        line->source += value * digit->stride;
        if (digit->whole_count && plan->kind == SB_FFT_HALF_TO_REAL) {
            value *= 2;
            line->twin = value + 1 < digit->whole_count ? digit->weight : 0;
        } else {
            line->is_mirrored |= value && 2 * value < digit->whole_count;
        }
        index += value * digit->weight;
    }
    sb_i64 row = index / sb_fft_row_length(plan), first = line->transform * sb_fft_rows(plan);
    line->position = index % sb_fft_row_length(plan);
    line->target = (first + row) * plan->stored;
    if (sb_fft_has_real_signal(plan))
        line->opposite_row = (first + sb_fft_opposite_row(plan, row)) * plan->stored;
}

/* `number` counts over all the transforms that are worked on, each of which has so many `lines`. */
SB_INLINE sb_line sb_place_line(const sb_fft_plan *plan, const sb_fft_pass *pass,
                                const sb_fft_ending *ending, const sb_fft_arrays *arrays,
                                sb_i64 number, sb_i64 lines)
{
    sb_i64 slot = number / lines;
    number %= lines;
    sb_line line;
    line.transform = arrays->which[slot];
    line.source = (pass->source == SB_FFT_SIGNAL ? line.transform : slot) * pass->outer *
                  pass->source_span * pass->inner;
    line.opposite_row = -1;
    line.is_mirrored = false;
    line.twin = 0;
    if (pass->target == SB_FFT_SPECTRUM) {
        sb_place_outputs(&line, plan, ending, number);
    } else {
        sb_i64 inner = number % pass->inner, rest = number / pass->inner;
        sb_i64 along = rest / pass->spacing * pass->spacing * pass->length + rest % pass->spacing;
        sb_i64 outer = along / pass->span;
        line.position = along % pass->span;
        line.source += (outer * pass->source_span + line.position) * pass->inner + inner;
        line.target =
            ((slot * pass->outer + outer) * pass->target_span + line.position) * pass->inner +
            inner;
    }
    line.read = sb_items_before(pass, line.position, pass->source_span);
    line.written = sb_items_before(pass, line.position, pass->target_span);
    return line;
}

/* A pass at work on one line in each lane. */
typedef struct {
    const sb_fft_plan *plan;
    const sb_fft_pass *pass;
    const sb_fft_ending *ending;
    const sb_fft_arrays *arrays;
    sb_vf64 *items, *spare; /* as sb_transform_line needs them */
    sb_line lines[SB_LANES];
    bool is_open[SB_LANES]; /* the last pass has left an output of that line open */
} sb_lines;

/* Takes the lines from `first` on. The lanes from `end` on repeat a line, and write nothing. */
SB_INLINE void sb_place_lines(sb_lines *work, sb_i64 first, sb_i64 end)
{
    sb_i64 lines = sb_fft_lines(work->pass);
    for (int lane = 0; lane < SB_LANES; lane++) {
        work->is_open[lane] = false;
        if (lane && first + lane >= end) {
            work->lines[lane] = work->lines[0];
            work->lines[lane].written = 0;
        } else {
            work->lines[lane] = sb_place_line(work->plan, work->pass, work->ending, work->arrays,
                                              first + lane, lines);
        }
    }
}

/* Makes each line its twin, which writes nothing if there is none. Returns whether there is any. */
SB_INLINE bool sb_move_to_twins(sb_lines *work)
{
    bool is_any = false;
    for (sb_line *line = work->lines; line < work->lines + SB_LANES; line++) {
        is_any |= line->twin != 0;
        line->written = line->twin ? line->written : 0;
        line->target += line->twin;
        line->twin = 0;
    }
    return is_any;
}

#endif
