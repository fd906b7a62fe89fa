/* Matrices of any kind and layout, and their way into panels and out of rows of results. */
#ifndef SAMEBITS_CPU_MATRIX_H
#define SAMEBITS_CPU_MATRIX_H

#include <samebits/reduce/tile.h>

#include "staging.h"

/* One matrix of a stack, from some item on. */
typedef struct {
    const sb_view *stack; /* for its kind and byte order */
    char *origin;
    sb_i64 line_step, item_step;
} sb_matrix;

SB_INLINE sb_matrix sb_matrix_of(const sb_stack *stack, sb_i64 index)
{
    return (sb_matrix){&stack->origins, sb_item_address(&stack->origins, index), stack->line_step,
                       stack->item_step};
}

SB_INLINE sb_matrix sb_matrix_from(sb_matrix matrix, sb_i64 line, sb_i64 item)
{
    matrix.origin += line * matrix.line_step + item * matrix.item_step;
    return matrix;
}

SB_INLINE sb_matrix sb_transposed(sb_matrix matrix)
{
    return (sb_matrix){matrix.stack, matrix.origin, matrix.item_step, matrix.line_step};
}

SB_INLINE bool sb_is_native(sb_matrix matrix, sb_format format)
{
    return matrix.stack->kind == format && !matrix.stack->swapped;
}

/* Whether each line is contiguous, native values of the format. */
SB_INLINE bool sb_has_plain_lines(sb_matrix matrix, sb_format format)
{
    return sb_is_native(matrix, format) && matrix.item_step == matrix.stack->item_bytes;
}

/* Lines of `terms` values each, in float64 or float32. The last panel is filled up with zeros. */
typedef struct {
    char *values;
    sb_i64 panel_step; /* in bytes */
    int lines, terms;
    sb_format format;
} sb_panels;

SB_INLINE int sb_panel_lines(sb_format format) { return SB_PANEL_BYTES / sb_format_bytes(format); }

/* Work on a patch jumps about too much for the CPU to see what comes next. */
SB_INLINE void sb_prefetch(const void *start, sb_i64 bytes)
{
    for (sb_i64 i = 0; i < bytes; i += SB_PANEL_BYTES)
        __builtin_prefetch((const char *)start + i);
}

/* The first line's first items, where they lie or else in `buffer`. */
const void *sb_read_line(sb_matrix matrix, sb_piece piece, double filler, sb_buffer *buffer);

void sb_fill_panels(const sb_loops *loops, sb_matrix matrix, const sb_panels *panels);

/* Rounds `count` values to the matrix's format, as the first items of its first line. `values` can
   be read up to a whole number of lanes. */
void sb_write_line(const sb_loops *loops, sb_matrix matrix, const void *values, sb_format format,
                   int count);

#endif
