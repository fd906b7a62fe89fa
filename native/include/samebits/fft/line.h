/* The transform of a short line in each lane, in place, by decimation in frequency. Its outputs end
   in the order of their reversed digits, and are not yet on the last stage's grid.
   native/cpu/fft/bounds.h follows these steps, one for one. */
#ifndef SAMEBITS_FFT_LINE_H
#define SAMEBITS_FFT_LINE_H

#include "grid.h"
#include "plan.h"

/* A block of so many words stays in the nearest cache over its stages. */
enum { SB_FFT_CACHED_WORDS = 128 };

/* One butterfly, whose items lie `stride` vectors apart. */
typedef struct {
    sb_vf64 *items;
    sb_i64 stride;
    const double *roots;
    sb_i64 turn; /* output k is multiplied by root k·turn */
    bool is_last;
    sb_vf64 offset;
} sb_butterfly;

/* Puts y, which it may change, in the place of output k. */
SB_INLINE void sb_butterfly_output(const sb_butterfly *b, int k, sb_vf64 *y, sb_vf64 *spare,
                                   int words)
{
    sb_vf64 *place = b->items + k * b->stride;
    if (b->is_last) {
        sb_grid_copy(place, y, words);
    } else if (!k || !b->turn) {
        sb_grid_tidy(place, y, b->offset, words);
    } else {
        SB_SPARE_ITEMS(root, 1, spare);
        sb_grid_splat(root, b->roots + k * b->turn * 2 * words, words);
        sb_grid_turn(place, y, root, b->offset, words);
    }
}

SB_INLINE void sb_butterfly_of_two(const sb_butterfly *b, sb_vf64 *spare, int words)
{
    const int item = 2 * words;
    SB_SPARE_ITEMS(y, 2, spare + item);
    sb_grid_cross(y, y + item, b->items, b->items + b->stride, false, words);
    sb_butterfly_output(b, 0, y, spare, words);
    sb_butterfly_output(b, 1, y + item, spare, words);
}

SB_INLINE void sb_butterfly_of_four(const sb_butterfly *b, sb_vf64 *spare, int words)
{
    const int item = 2 * words;
    SB_SPARE_ITEMS(y, 4, spare + item);
    sb_vf64 *x = b->items, *y1 = y + item, *y2 = y1 + item, *y3 = y2 + item;
    sb_grid_cross(y, y1, x, x + 2 * b->stride, false, words);
    sb_grid_cross(y2, y3, x + b->stride, x + 3 * b->stride, false, words);
    sb_grid_cross(y, y2, y, y2, false, words);
    sb_butterfly_output(b, 0, y, spare, words);
    sb_butterfly_output(b, 2, y2, spare, words);
    sb_grid_cross(y1, y3, y1, y3, true, words);
    sb_butterfly_output(b, 1, y1, spare, words);
    sb_butterfly_output(b, 3, y3, spare, words);
}

/* Adds to `sum` the one or two items at x, each times one part of a root. */
SB_INLINE void sb_add_weighted(sb_vf64 *sum, const sb_vf64 *x, const double *first,
                               const double *second, int part, sb_vf64 offset, sb_vf64 *spare,
                               int words)
{
    const int item = 2 * words;
    SB_SPARE_ITEMS(dot, 3, spare);
    sb_vf64 *u = dot + item, *v = u + item;
    sb_grid_splat(u, first, words);
    sb_grid_splat(v, second ? second : first, words);
    SB_UNROLL
    for (int p = 0; p < 2; p++) {
        if (second)
            sb_grid_dot(dot + p, x + p, u + part, 1, x + item + p, v + part, offset, words);
        else
            sb_grid_dot(dot + p, x + p, u + part, 0, x + p, u + part, offset, words);
    }
    sb_grid_add(sum, dot, words);
}

/* With sⱼ and dⱼ the sum and the difference of inputs j and −j, outputs k and −k are
   x₀ + Σ sⱼ·Re ωʲᵏ ± i·Σ dⱼ·Im ωʲᵏ. Root `radix_step` is ω. */
SB_INLINE void sb_butterfly_of_odd(const sb_butterfly *b, int radix, sb_i64 radix_step,
                                   sb_vf64 *spare, int words)
{
    const int item = 2 * words, half = radix / 2;
    sb_vf64 *sums = spare + SB_FFT_SPARE_ITEMS * item, *differences = sums + half * item;
    SB_SPARE_ITEMS(even, 2, spare + 3 * item);
    sb_vf64 *odd = even + item;

    sb_grid_copy(sums, b->items, words);
    SB_ROLLED
    for (int j = 1; j <= half; j++) {
        sb_grid_cross(sums + j * item, differences + j * item, b->items + j * b->stride,
                      b->items + (radix - j) * b->stride, false, words);
    }
    SB_ROLLED
    for (sb_vf64 *x = sums; x < sums + radix * item; x += item) {
        if (words > 2 && radix > SB_GRID_LONGEST_LEAP_RADIX)
            sb_grid_tidy(x, x, sb_shield(b->offset * (1.0 / SB_GRID_LEAP)), words);
        sb_grid_tidy(x, x, b->offset, words);
    }

    sb_grid_copy(even, sums, words);
    SB_ROLLED
    for (int j = 1; j <= half; j++) {
        if (j > 2)
            sb_grid_tidy(even, even, b->offset, words);
        sb_grid_add(even, sums + j * item, words);
    }
    sb_butterfly_output(b, 0, even, spare, words);

    SB_ROLLED
    for (int k = 1; k <= half; k++) {
        sb_grid_copy(even, sums, words);
        SB_EACH_WORD
        for (int i = 0; i < item; i++)
            odd[i] = sb_splat(0);
        SB_ROLLED
        for (int j = 1, power = k; j <= half; j += 2) {
            int next = power + k - (power + k < radix ? 0 : radix);
            const double *first = b->roots + power * radix_step * item;
            const double *second = j < half ? b->roots + next * radix_step * item : 0;
            power = next + k - (next + k < radix ? 0 : radix);
            if (j > 1) {
                sb_grid_tidy(even, even, b->offset, words);
                sb_grid_tidy(odd, odd, b->offset, words);
            }
            sb_add_weighted(even, sums + j * item, first, second, 0, b->offset, spare, words);
            sb_add_weighted(odd, differences + j * item, first, second, 1, b->offset, spare, words);
        }
        sb_grid_cross(odd, even, even, odd, true, words);
        sb_butterfly_output(b, k, even, spare, words);
        sb_butterfly_output(b, radix - k, odd, spare, words);
    }
}

/* Where the next output lies, given where one does. */
SB_INLINE sb_i64 sb_next_in_line(const sb_fft_pass *pass, sb_i64 place)
{
    SB_ROLLED
    for (int i = 0; i < pass->stage_count; i++) {
        sb_i64 step = pass->stages[i].step, block = pass->stages[i].radix * step;
        if (place + step < block)
            return place + step;
        place += step - block;
    }
    return place;
}

SB_INLINE void sb_conjugate_item(sb_vf64 *out, const sb_vf64 *x, int words)
{
    SB_EACH_WORD
    for (int i = 0; i < 2 * words; i += 2) {
        out[i] = x[i];
        out[i + 1] = -x[i + 1];
    }
}

/* The last stage of a real line of 2m items, whose even places held x[2j] + i·x[2j + 1]. With z the
   transform of those, let s and d be z[k] ± conj z[m − k]. Then s ∓ i·ωᵏ·d are twice the outputs k
   and m + k, and their conjugates are twice the outputs 2m − k and m − k. */
SB_INLINE void sb_unpack_line(const sb_fft_pass *pass, sb_vf64 *line, sb_vf64 *spare, int words)
{
    const int item = 2 * words;
    const sb_vf64 offset = sb_splat(pass->packing_offset);
    SB_SPARE_ITEMS(s, 4, spare);
    sb_vf64 *d = s + item, *root = d + item, *turned = root + item;
    SB_ROLLED
    for (sb_i64 k = 0, place = 0, mirror = 0; 4 * k <= pass->length; k++) {
        sb_vf64 *own = line + place * item, *other = line + mirror * item;
        sb_conjugate_item(d, other, words);
        sb_grid_cross(s, d, own, d, false, words);
        sb_grid_tidy(s, s, offset, words);
        sb_grid_splat(root, pass->roots + k * item, words);
        sb_grid_turn(turned, d, root, offset, words);
        sb_grid_cross(s, d, s, turned, true, words);
        sb_conjugate_item(other, d, words);
        sb_conjugate_item(other + item, s, words);
        sb_grid_copy(own, s, words); /* last, since 0 is its own mirror */
        sb_grid_copy(own + item, d, words);
        mirror = pass->length - 2 - place;
        place = sb_next_in_line(pass, place);
    }
}

/* One stage, on `count` items from the start of a block. */
SB_INLINE void sb_run_stage(const sb_fft_pass *pass, const sb_fft_stage *stage, int radix,
                            sb_vf64 *items, sb_i64 count, sb_vf64 *spare, int words)
{
    const sb_i64 spacing = pass->packing == SB_FFT_PACKS_INPUTS ? 2 : 1;
    const sb_i64 step = stage->step, root_step = stage->root_step, item = 2 * words;
    sb_butterfly b = {items, step * item, pass->roots, 0, step == 1, sb_splat(stage->offset)};
    SB_ROLLED
    for (sb_i64 start = 0; start < count; start += radix * step) {
        SB_ROLLED
        for (sb_i64 j = 0; j < step; j += spacing) {
            b.items = items + (start + j) * item;
            b.turn = j * root_step;
            if (radix == 4)
                sb_butterfly_of_four(&b, spare, words);
            else if (radix == 2)
                sb_butterfly_of_two(&b, spare, words);
            else
                sb_butterfly_of_odd(&b, radix, step * root_step, spare, words);
        }
    }
}

/* `spare` has room for SB_FFT_SPARE_ITEMS items, and as many more as the largest radix. */
SB_INLINE void sb_transform_line(const sb_fft_pass *pass, sb_vf64 *line, sb_vf64 *spare, int words)
{
    const bool is_packed = pass->packing == SB_FFT_PACKS_INPUTS;
    sb_i64 cached = pass->length;
    for (const sb_fft_stage *stage = pass->stages;
         cached * words > SB_FFT_CACHED_WORDS && stage->step > 1; stage++)
        cached = stage->step;

    /* Depth first: a longer block has its stage when the walk reaches its start. */
    for (sb_i64 start = 0; start < pass->length; start += cached) {
        sb_vf64 *items = line + start * 2 * words;
        for (int i = 0; i < pass->stage_count - is_packed; i++) {
            const sb_fft_stage *stage = &pass->stages[i];
            sb_i64 block = stage->radix * stage->step, count = block > cached ? block : cached;
            if (block > cached && start % block)
                continue;
            if (stage->radix == 4)
                sb_run_stage(pass, stage, 4, items, count, spare, words);
            else
                sb_run_stage(pass, stage, (int)stage->radix, items, count, spare, words);
        }
    }
    if (is_packed)
        sb_unpack_line(pass, line, spare, words);
}

#endif
