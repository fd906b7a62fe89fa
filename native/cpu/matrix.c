#include "matrix.h"

#include <stdlib.h>
#include <string.h>

static void set_line_view(sb_view *view, sb_matrix matrix, int count)
{
    view->address = (size_t)matrix.origin;
    view->kind = matrix.stack->kind;
    view->item_bytes = matrix.stack->item_bytes;
    view->swapped = matrix.stack->swapped;
    view->rank = 1;
    view->axes[0] = (sb_axis){count, matrix.item_step};
}

const void *sb_read_line(sb_matrix matrix, sb_piece piece, double filler, sb_buffer *buffer)
{
    if (piece.count == piece.padded && sb_has_plain_lines(matrix, piece.format))
        return matrix.origin;
    sb_view line;
    set_line_view(&line, matrix, piece.count);
    return sb_read_piece(&line, piece, filler, buffer);
}

/* Reads across the lines, a term at a time. */
static void fill_by_terms(const sb_loops *loops, sb_matrix matrix, const sb_panels *panels)
{
    sb_matrix turned = sb_transposed(matrix);
    int width = sb_panel_lines(panels->format);
    sb_piece piece = sb_make_piece(loops, panels->format, 0, panels->lines, width);
    sb_i64 count = piece.padded / width;
    sb_i64 panel_step = panels->panel_step;
    sb_buffer buffer;
    for (sb_i64 k = 0; k < panels->terms; k++) {
        const char *values = sb_read_line(sb_matrix_from(turned, k, 0), piece, 0, &buffer);
        char *target = panels->values + k * SB_PANEL_BYTES;
        for (sb_i64 i = 0; i < count; i++)
            memcpy(target + i * panel_step, values + i * SB_PANEL_BYTES, SB_PANEL_BYTES);
    }
}

SB_INLINE void spread_as(size_t size, char *target, const char *values, int count)
{
    SB_UNROLL
    for (size_t k = 0; k < (size_t)count; k++)
        memcpy(target + k * SB_PANEL_BYTES, values + k * size, size);
}

static void fill_by_lines(const sb_loops *loops, sb_matrix matrix, const sb_panels *panels)
{
    int width = sb_panel_lines(panels->format);
    int granule = sb_has_plain_lines(matrix, panels->format) ? 1 : loops->lanes;
    sb_piece piece = sb_make_piece(loops, panels->format, 0, panels->terms, granule);
    sb_buffer buffer;
    char *panel = panels->values;
    for (int first = 0; first < panels->lines; first += width, panel += panels->panel_step) {
        if (panels->lines - first < width)
            memset(panel, 0, (size_t)panels->terms * SB_PANEL_BYTES);
        for (sb_i64 i = 0; i < sb_lesser(width, panels->lines - first); i++) {
            const char *values =
                sb_read_line(sb_matrix_from(matrix, first + i, 0), piece, 0, &buffer);
            if (panels->format == SB_FLOAT64)
                spread_as(sizeof(double), panel + i * (sb_i64)sizeof(double), values, piece.count);
            else
                spread_as(sizeof(float), panel + i * (sb_i64)sizeof(float), values, piece.count);
        }
    }
}

/* Reads along the shorter step, unless that would make for very short reads. */
void sb_fill_panels(const sb_loops *loops, sb_matrix matrix, const sb_panels *panels)
{
    int width = sb_panel_lines(panels->format);
    bool across = panels->lines < width || panels->terms < width / 2
                      ? panels->lines > panels->terms
                      : llabs(matrix.line_step) < llabs(matrix.item_step);
    if (across)
        fill_by_terms(loops, matrix, panels);
    else
        fill_by_lines(loops, matrix, panels);
}

void sb_write_line(const sb_loops *loops, sb_matrix matrix, const void *values, sb_format format,
                   int count)
{
    sb_piece piece = sb_make_piece(loops, (sb_format)matrix.stack->kind, 0, count, loops->lanes);
    if (piece.count == piece.padded && sb_has_plain_lines(matrix, piece.format)) {
        loops->convert(count, matrix.origin, piece.format, values, format);
        return;
    }
    sb_buffer buffer;
    sb_view line;
    loops->convert(piece.padded, &buffer, piece.format, values, format);
    set_line_view(&line, matrix, count);
    sb_write_piece(&line, piece, NULL, &buffer);
}
