/* Adds passes to a program, and keeps the bounds that go with them. */
#ifndef SAMEBITS_CPU_FFT_BUILDER_H
#define SAMEBITS_CPU_FFT_BUILDER_H

#include "../runtime/context.h"
#include "bounds.h"
#include "lengths.h"
#include "program.h"

typedef struct {
    sb_context *context;
    sb_fft_program *program;
    int words;
    sb_fft_bounds bounds;
    bool failed;

    /* The transform is an array [outer][span][inner] in `source`, with this axis in the middle. */
    sb_i64 source, outer, span, inner;
    sb_i64 gain; /* the odd factor by which the convolutions have made it too large */
} sb_builder;

/* The factors before a pass or after it, and their errors. */
typedef struct {
    sb_fft_factors tables[2];
    double errors[2];
} sb_pass_factors;

/* What tells one pass from the others of its axis. */
typedef struct {
    sb_i64 length, spacing, span;
    sb_i64 target, target_span;
    sb_pass_factors before, after;
    sb_i64 packing;
} sb_pass_shape;

/* Why the first pass of a transform can save work. */
typedef enum {
    SB_NO_SAVING,
    SB_REAL_BACKWARD_SIGNAL,
    SB_REAL_FORWARD_SIGNAL,
    SB_REAL_SPECTRUM
} sb_saving;

sb_builder sb_start_program(sb_context *context, sb_fft_program *program, sb_i64 passes,
                            sb_fft_bounds bounds);

/* The program holds the table from now on. */
const sb_table *sb_hold_table(sb_builder *b, sb_table *table);

/* A table with an entry for each place of the span. */
sb_pass_factors sb_factors_by_place(const sb_table *table, sb_i64 span, sb_i64 spacing);

/* Item k of the line at j takes exp(−2πi·jk/(length·spacing)). Where there are many of those, each
   of two digits of j has a table. */
sb_pass_factors sb_twiddles(sb_builder *b, sb_i64 length, sb_i64 spacing);

void sb_add_pass(sb_builder *b, sb_pass_shape shape);

/* Returns how many of its values have lines. */
sb_i64 sb_add_digit(sb_builder *b, sb_i64 count, sb_i64 stride, sb_i64 weight, sb_saving saving);

/* Only the last pass goes to `target`. */
void sb_add_plain_axis(sb_builder *b, const sb_cut *cut, sb_i64 target, sb_saving saving);

#endif
