/* When a strip's terms are worth scaling: see sum/column_scale.h. This only affects speed. */
#ifndef SAMEBITS_CPU_REDUCE_SCALING_H
#define SAMEBITS_CPU_REDUCE_SCALING_H

#include <samebits/plan.h>

/* Judges by a few terms of the outputs [start, end), since even a first try may be slow. */
bool sb_seems_to_need_scaling(const sb_reduce_plan *plan, bool in_lines, sb_i64 start, sb_i64 end);

/* For a strip that is left in much doubt. */
bool sb_may_gain_from_scaling(const sb_reduce_plan *plan);

#endif
