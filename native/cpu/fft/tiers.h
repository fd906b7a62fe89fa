/* Makes the program of a tier. */
#ifndef SAMEBITS_CPU_FFT_TIERS_H
#define SAMEBITS_CPU_FFT_TIERS_H

#include "../runtime/context.h"
#include "program.h"

/* cffi: begin */

/* What suits a device. It changes the passes, and no result. */
typedef struct {
    sb_i64 longest_line;  /* from 4 to 1024, and no less than the next */
    sb_i64 largest_radix; /* a larger prime factor takes a convolution */
    sb_i64 fewest_lines;  /* a long axis is cut in two, sooner than leave a transform fewer */
} sb_fft_taste;

/* Returns 0 if memory ran out. Release the program in either case. */
SB_API int sb_private_fft_program(const sb_fft_plan *plan, const sb_fft_taste *taste, int words,
                                  sb_fft_program *program);

/* The fewest words that are likely to decide the spectrum of noise. */
SB_API int sb_private_fft_first_words(const sb_fft_plan *plan, const sb_fft_taste *taste);

/* cffi: end */

/* The same for noise that is so many bits below the signal's largest part. */
int sb_words_for_noise(const sb_fft_plan *plan, sb_fft_taste taste, int faintness);

/* The same as sb_private_fft_program, within a call and in the default floating-point mode.
   `largest` bounds the parts of the signals over their scales, and is from 1 to SB_FFT_SIGNAL_UNIT.
 */
bool sb_make_program(sb_context *context, const sb_fft_plan *plan, sb_fft_taste taste, int words,
                     double largest, sb_fft_program *program);

#endif
