/* Runs the passes of a program on one signal, and gives each output's words instead of its value.
 */
#define SB_ANY_WORDS
#include <samebits/fft/pass.h>

/* `room` has sb_pass_items for any of the passes. Each output goes to its place in `out`. */
void run_pass(const sb_fft_plan *plan, const sb_fft_pass *pass, const sb_fft_ending *ending,
              const sb_fft_arrays *arrays, int words, double *room, double *out)
{
    sb_lines work = {plan, pass, ending, arrays, room, room + pass->length * 2 * words, {{0}}, {0}};
    for (sb_i64 line = 0, lines = sb_fft_lines(pass); line < lines; line++) {
        sb_place_lines(&work, line, lines);
        sb_read_lines(&work, words);
        sb_transform_line(pass, work.items, work.spare, words);
        if (pass->target != SB_FFT_SPECTRUM) {
            sb_write_words(&work, words);
            continue;
        }
        sb_factor_runs factors;
        sb_find_factors(&factors, &work, true, words);
        for (sb_i64 t = 0, place = 0; t < work.lines[0].written; t++) {
            double *y = out + sb_place_output(&work, work.lines, t).own * 2 * words;
            sb_finish_output(y, &work, &factors, t, place, sb_last_offset(pass), words);
            for (int i = 0; work.lines[0].twin && i < 2 * words; i++)
                y[work.lines[0].twin * 2 * words + i] = y[i ^ 1];
            place = sb_next_in_line(pass, place);
        }
    }
}

int bits_per_word(int words) { return sb_grid_bits(words); }
