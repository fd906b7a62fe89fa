/* Reductions over a strip of columns. */
#ifndef SAMEBITS_CPU_COLUMN_LOOPS_H
#define SAMEBITS_CPU_COLUMN_LOOPS_H

#include <samebits/sum/column_results.h>
#include <samebits/sum/lines.h>

#include "../runtime/isa.h"

typedef struct {
    /* Makes a batch's rows from `count` lines of contiguous terms. It is a multiple of the lanes.
     */
    void (*turn_lines)(sb_format format, char *rows, sb_i64 row_step, const char *lines,
                       sb_i64 line_step, int count);
    void (*start)(sb_strip *strip);
    void (*add)(sb_strip *strip, const sb_batch *batch);
    void (*add_lines)(const sb_strip *strip, const sb_lines *lines);
    int (*finish)(const sb_strip *strip, sb_i64 ddof, void *out, sb_format format, int *undecided);
} sb_column_loops;

SB_DECLARE_PER_ISA(sb_column_loops);

#endif
