/* Looks at the marks that a tier has left, and proves what it can. */
#ifndef SAMEBITS_CPU_FFT_CONFIRM_H
#define SAMEBITS_CPU_FFT_CONFIRM_H

#include <samebits/fft/plan.h>

typedef enum {
    SB_SPECTRUM_OPEN,
    SB_SPECTRUM_RIGHT,
    SB_SPECTRUM_RIGHT_IF_ZEROS_ARE /* all else holds, but the tier has too few bits to prove those
                                    */
} sb_verdict;

/* On the spectrum of one transform, as it stands. The conjugations are found if they are needed and
   their count is negative. */
sb_verdict sb_confirm_spectrum(const sb_fft_plan *plan, const sb_fft_ending *ending,
                               sb_fft_conjugations *conjugations, const sb_fft_arrays *arrays,
                               sb_i64 transform);

#endif
