/* Between the fast path and the accurate one: vector code for the hard arguments that come by the
   arrayful, and for the narrower formats. Only vector lanes have it. */
#ifndef SAMEBITS_CPU_MAP_MIDDLE_PATH_H
#define SAMEBITS_CPU_MAP_MIDDLE_PATH_H

#include <samebits/lanes/lanes.h>
#include <samebits/plan.h>

#include "../runtime/isa.h"

#if SB_LANES > 1

/* Gives some of the undecided `lanes` their `result`, and takes them out of that mask. */
void SB_FOR_THIS_ISA(sb_try_middle_path)(int function, const sb_vf64 arguments[SB_MAX_INPUTS],
                                         sb_format format, sb_vf64 *result, sb_mask *lanes);

#define SB_TRY_MIDDLE_PATH(name, format, result, lanes, ...)                                       \
    SB_FOR_THIS_ISA(sb_try_middle_path)                                                            \
    (SB_FUNCTION_##name, (const sb_vf64[SB_MAX_INPUTS]){__VA_ARGS__}, format, &(result), &(lanes));

#endif
#endif
