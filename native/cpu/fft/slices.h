/* Proves the zeros of a signal whose parts differ too much in size for proofs.h. */
#ifndef SAMEBITS_CPU_FFT_SLICES_H
#define SAMEBITS_CPU_FFT_SLICES_H

#include <stdatomic.h>

#include "tiers.h"

/* The conjugates of each part that is marked as a zero are marked so too. It sets the flag of each
   of the arrays' transforms in which those may not all be zeros. Returns false if memory ran out,
   or the call was given up. */
bool sb_prove_zeros_by_slices(sb_context *context, const sb_fft_plan *plan, sb_fft_taste taste,
                              const sb_fft_arrays *arrays, atomic_bool *unproved);

#endif
