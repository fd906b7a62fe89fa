/* One pass of a Fourier transform in SB_KERNEL_WORDS words. A thread takes a short line, and the
   threads of a warp take neighbouring ones.

   Users wait for NVRTC, which takes twice as long over one large function as over several small
   ones. So the steps are functions of their own, and have one copy of each long formula. */
#include <samebits/fft/pass.h>

#include "grid.cuh"

enum {
    SB_WORDS = SB_KERNEL_WORDS,
    SB_ITEM_VALUES = 2 * SB_WORDS,
    SB_LINE_ROOM = SB_KERNEL_LONGEST_LINE + SB_FFT_SPARE_ITEMS + SB_KERNEL_LARGEST_RADIX
};

SB_INLINE bool sb_packs_inputs(const sb_fft_pass *pass)
{
    return pass->packing == SB_FFT_PACKS_INPUTS;
}

SB_OUTLINE void sb_read_line(const sb_lines *work) { sb_read_lines(work, SB_WORDS); }

SB_OUTLINE void sb_odd_butterfly(sb_butterfly b, int radix, sb_i64 radix_step, sb_vf64 *spare)
{
    b.is_last = true;
    sb_butterfly_of_odd(&b, radix, radix_step, spare, SB_WORDS);
}

/* As sb_run_stage, but a butterfly's outputs are turned afterwards, by one copy of that code. */
SB_OUTLINE void sb_run_line_stage(const sb_lines *work, const sb_fft_stage *stage)
{
    const int radix = (int)stage->radix, step = (int)stage->step;
    const int spacing = sb_packs_inputs(work->pass) ? 2 : 1;
    SB_ROLLED
    for (int number = 0; number < (int)work->pass->length / radix; number += spacing) {
        const int j = number % step;
        sb_butterfly b = {work->items + ((number - j) * radix + j) * SB_ITEM_VALUES,
                          step * SB_ITEM_VALUES,
                          work->pass->roots,
                          j * stage->root_step,
                          true,
                          stage->offset};
        if (radix == 4)
            sb_butterfly_of_four(&b, work->spare, SB_WORDS);
        else if (radix == 2)
            sb_butterfly_of_two(&b, work->spare, SB_WORDS);
        else
            sb_odd_butterfly(b, radix, step * stage->root_step, work->spare);

        b.is_last = false;
        SB_ROLLED
        for (int k = 0; step > 1 && k < radix; k++) {
            sb_vf64 output[SB_ITEM_VALUES];
            sb_grid_copy(output, b.items + k * b.stride, SB_WORDS);
            sb_butterfly_output(&b, k, output, work->spare, SB_WORDS);
        }
    }
}

SB_OUTLINE void sb_unpack_real_line(const sb_lines *work)
{
    sb_unpack_line(work->pass, work->items, work->spare, SB_WORDS);
}

/* As sb_write_outputs, without the runs of addresses that only vectors gain from. */
SB_INLINE void sb_write_line_outputs(sb_lines *work, int exchanged)
{
    const sb_format format = work->plan->format == SB_FLOAT64 ? SB_FLOAT64 : SB_FLOAT32;
    const sb_output_scales scales = sb_scales_of_outputs(work, SB_WORDS);
    sb_factor_runs factors;
    sb_find_factors(&factors, work, true, SB_WORDS);
    SB_ROLLED
    for (sb_i64 t = 0, place = 0; t < work->lines->written; t++) {
        sb_output_places places = sb_place_output(work, work->lines, t);
        if (places.own >= 0 || places.opposite >= 0) {
            sb_vf64 y[SB_ITEM_VALUES], parts[2] = {0, 0};
            sb_finish_output(y, work, &factors, t, place, sb_last_offset(work->pass), SB_WORDS);
            SB_ROLLED
            for (int part = 0; part < sb_fft_spectrum_parts(work->plan); part++)
                parts[part] = sb_round_output(work, t, part, y + (part ^ exchanged), &scales,
                                              format, SB_WORDS);
            sb_store_each_output(work, t, parts[0], parts[1]);
        }
        place = sb_next_in_line(work->pass, place);
    }
}

SB_OUTLINE void sb_write_line(sb_lines *work)
{
    if (work->pass->target != SB_FFT_SPECTRUM) {
        sb_write_words(work, SB_WORDS);
        return;
    }
    int exchanged = work->plan->backward != 0;
    SB_ROLLED
    do {
        sb_write_line_outputs(work, exchanged);
        exchanged = !exchanged;
    } while (sb_move_to_twins(work));
}

extern "C" __global__ void __launch_bounds__(SB_BLOCK_THREADS, 1)
    sb_fft_lines_pass(const __grid_constant__ sb_fft_plan plan,
                      const __grid_constant__ sb_fft_pass pass,
                      const __grid_constant__ sb_fft_ending ending,
                      const __grid_constant__ sb_fft_arrays arrays)
{
    sb_vf64 items[SB_LINE_ROOM * SB_ITEM_VALUES];
    sb_lines work = {&plan, &pass, &ending, &arrays, items, items + pass.length * SB_ITEM_VALUES};
    const sb_i64 lines = arrays.count * sb_fft_lines(&pass);
    for (sb_i64 line = sb_thread_index(); line < lines; line += sb_thread_count()) {
        sb_place_lines(&work, line, lines);
        sb_read_line(&work);
        SB_ROLLED
        for (int i = 0; i < pass.stage_count - sb_packs_inputs(&pass); i++)
            sb_run_line_stage(&work, &pass.stages[i]);
        if (sb_packs_inputs(&pass))
            sb_unpack_real_line(&work);
        sb_write_line(&work);
    }
}
