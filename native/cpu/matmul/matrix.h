/* Matrices of any kind and layout, and their way into panels and out of rows of results. */
#ifndef SAMEBITS_CPU_MATRIX_H
#define SAMEBITS_CPU_MATRIX_H

#include <samebits/matmul/tile.h>

#include "../runtime/staging.h"

/* One matrix of a stack, from some item on. */
typedef struct {
    const sb_view *stack; /* for its kind, byte order and alterations */
    char *origin;
    sb_i64 line_step, item_step, pair_gap;
} sb_matrix;

SB_INLINE sb_matrix sb_matrix_of(const sb_stack *stack, sb_i64 index)
{
    return (sb_matrix){&stack->origins, sb_item_address(&stack->origins, index), stack->line_step,
                       stack->item_step, stack->pair_gap};
}

/* These two are for a matrix with no gaps. */
SB_INLINE sb_matrix sb_matrix_from(sb_matrix matrix, sb_i64 line, sb_i64 item)
{
    matrix.origin += line * matrix.line_step + item * matrix.item_step;
    return matrix;
}

SB_INLINE sb_matrix sb_transposed(sb_matrix matrix)
{
    return (sb_matrix){matrix.stack, matrix.origin, matrix.item_step, matrix.line_step, 0};
}

/* Any factor, from a term on. To keep its gaps and alterations in step, that is an even one. */
SB_INLINE sb_matrix sb_factor_from(sb_matrix factor, sb_i64 line, sb_i64 term)
{
    factor.origin += term / 2 * factor.pair_gap;
    return sb_matrix_from(factor, line, term);
}

SB_INLINE bool sb_is_native(sb_matrix matrix, sb_format format)
{
    return sb_holds_values(matrix.stack, format) && !matrix.pair_gap;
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

SB_INLINE sb_format sb_least_panel_format(sb_format of)
{
    return of == SB_FLOAT64 ? SB_FLOAT64 : SB_FLOAT32;
}

SB_INLINE int sb_panel_lines(sb_format format) { return SB_PANEL_BYTES / sb_format_bytes(format); }

enum { SB_VECTOR_BYTES = sizeof(sb_vu64), SB_PANEL_VECTORS = SB_PANEL_BYTES / SB_VECTOR_BYTES };

SB_INLINE int sb_count_vectors(const sb_panels *panels)
{
    return (int)sb_divide_up(panels->lines * sb_format_bytes(panels->format), SB_VECTOR_BYTES);
}

SB_INLINE char *sb_vector_address(const sb_panels *panels, int vector)
{
    return panels->values + vector / SB_PANEL_VECTORS * panels->panel_step +
           vector % SB_PANEL_VECTORS * (sb_i64)SB_VECTOR_BYTES;
}

/* Whether so many lines and terms can be read a vector at a time, along one axis or the other, into
   lanes of the format. */
SB_INLINE bool sb_suits_vectors(sb_matrix matrix, sb_i64 lines, sb_i64 terms, sb_format format)
{
    int width = sb_panel_lines(format);
    int item_bytes = (int)matrix.stack->item_bytes;
    bool fits = matrix.stack->kind < SB_SIGNED && item_bytes <= sb_format_bytes(format);
    return fits && sb_is_native(matrix, (sb_format)matrix.stack->kind) && lines >= width &&
           (matrix.line_step == item_bytes || (matrix.item_step == item_bytes && terms >= width));
}

/* The same for complex items that lie side by side, one from each line. Each gives two terms. */
SB_INLINE bool sb_suits_pairs(sb_matrix matrix, sb_i64 lines, sb_format format)
{
    const sb_view *items = matrix.stack;
    bool are_parts =
        matrix.item_step == items->item_bytes || matrix.item_step == -items->item_bytes;
    return matrix.pair_gap && are_parts && matrix.line_step == 2 * items->item_bytes &&
           (items->kind == format || items->kind == SB_FLOAT32) && !items->swapped &&
           lines >= sb_panel_lines(format);
}

typedef struct {
    /* Whole panels, of a matrix that passes sb_suits_vectors or sb_suits_pairs. */
    void (*fill)(const sb_matrix *matrix, const sb_panels *panels);
} sb_panel_loops;

SB_DECLARE_PER_ISA(sb_panel_loops);

enum { SB_LINES_AHEAD = 4 };

/* Work on a patch jumps about too much for the CPU to see what comes next. */
SB_INLINE void sb_prefetch(const void *start, sb_i64 bytes)
{
    for (sb_i64 i = 0; i < bytes; i += SB_PANEL_BYTES)
        __builtin_prefetch((const char *)start + i);
}

/* The first line's first items, where they lie or else in `buffer`. */
const void *sb_read_line(sb_matrix matrix, sb_piece piece, double filler, void *buffer);

/* `buffer` has room for a line, and for a term of every line. */
void sb_fill_panels(const sb_loops *loops, const sb_panel_loops *vectors, sb_matrix matrix,
                    sb_panels panels, void *buffer);

/* Rounds lines of `count` values, `step` bytes apart, to the matrix's format, as its first items.
   Each can be read up to a whole number of lanes. */
void sb_write_lines(const sb_loops *loops, sb_matrix matrix, const char *values, sb_i64 step,
                    sb_format format, int lines, int count, void *buffer);

#endif
