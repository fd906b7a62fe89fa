/* Fills panels from a matrix that is contiguous along one axis. */
#include "../../runtime/pairs.h"
#include "../../runtime/squares.h"
#include "../matrix.h"

SB_INLINE void copy_terms(sb_matrix matrix, sb_panels panels, sb_format from, sb_format format)
{
    int width = sb_panel_lines(format);
    sb_i64 source_step = sb_square_side(format) * sb_format_bytes(from);
    for (sb_i64 k = 0; k < panels.terms; k++) {
        const char *source = sb_matrix_from(matrix, 0, k).origin;
        sb_i64 ahead = k + SB_LINES_AHEAD < panels.terms ? SB_LINES_AHEAD * matrix.item_step : 0;
        for (int panel = 0; panel < panels.lines / width; panel++) {
            char *target = panels.values + panel * panels.panel_step + k * SB_PANEL_BYTES;
            __builtin_prefetch(source + ahead);
            SB_UNROLL
            for (sb_i64 v = 0; v < SB_PANEL_VECTORS; v++, source += source_step)
                sb_store_bits(target + v * SB_VECTOR_BYTES, sb_packed_load(source, from, format));
        }
    }
}

/* The parts of an item are two terms, in either order. */
SB_INLINE void copy_pairs(sb_matrix matrix, sb_panels panels, sb_format from, sb_format format)
{
    int width = sb_panel_lines(format);
    sb_i64 source_step = sb_square_side(format) * sb_format_bytes(from);
    sb_i64 pair_step = 2 * matrix.item_step + matrix.pair_gap;
    int real_term = matrix.item_step < 0, imaginary_term = !real_term;
    sb_u64 real_signs = sb_flipped_bits(matrix.stack->alterations[real_term], format);
    sb_u64 imaginary_signs = sb_flipped_bits(matrix.stack->alterations[imaginary_term], format);
    for (sb_i64 k = 0; k < panels.terms; k += 2) {
        const char *source = sb_factor_from(matrix, 0, k + real_term).origin;
        sb_i64 ahead = k + 2 * SB_LINES_AHEAD < panels.terms ? SB_LINES_AHEAD * pair_step : 0;
        for (int panel = 0; panel < panels.lines / width; panel++) {
            char *target = panels.values + panel * panels.panel_step + k * SB_PANEL_BYTES;
            sb_prefetch(source + ahead, 2 * source_step * SB_PANEL_VECTORS);
            SB_UNROLL
            for (sb_i64 v = 0; v < SB_PANEL_VECTORS; v++, source += 2 * source_step) {
                sb_vu64 re = sb_packed_load(source, from, format);
                sb_vu64 im = sb_packed_load(source + source_step, from, format);
                sb_unzip(&re, &im, format);
                char *first = target + v * SB_VECTOR_BYTES;
                sb_store_bits(first + (sb_i64)real_term * SB_PANEL_BYTES, re ^ real_signs);
                sb_store_bits(first + (sb_i64)imaginary_term * SB_PANEL_BYTES,
                              im ^ imaginary_signs);
            }
        }
    }
}

/* The last square of a line may overlap the one before it. */
SB_INLINE void turn_lines(sb_matrix matrix, sb_panels panels, sb_format from, sb_format format)
{
    int side = sb_square_side(format);
    for (int line = 0; line < panels.lines; line += side) {
        char *target = sb_vector_address(&panels, line / side);
        sb_i64 ahead = line + side < panels.lines ? side * matrix.line_step : 0;
        for (int next = 0; next < panels.terms; next += side) {
            sb_i64 k = sb_lesser(next, panels.terms - side);
            const char *first = sb_matrix_from(matrix, line, k).origin;
            sb_vu64 terms[SB_LONGEST_SIDE];
            sb_load_square(terms, first, matrix.line_step, from, format);
            SB_UNROLL_SIDE
            for (int i = 0; i < side; i++) {
                __builtin_prefetch(first + i * matrix.line_step + ahead);
                sb_store_bits(target + (k + i) * SB_PANEL_BYTES, terms[i]);
            }
        }
    }
}

SB_INLINE void fill_as(sb_matrix matrix, sb_panels panels, sb_format from, sb_format format)
{
    if (matrix.pair_gap && sb_format_bytes(from) >= sb_format_bytes(SB_FLOAT32))
        copy_pairs(matrix, panels, from, format);
    else if (matrix.line_step == sb_format_bytes(from))
        copy_terms(matrix, panels, from, format);
    else
        turn_lines(matrix, panels, from, format);
}

SB_INLINE void fill_from(sb_format from, const sb_matrix *matrix, const sb_panels *panels)
{
    if (from != SB_FLOAT64 && panels->format == SB_FLOAT32)
        fill_as(*matrix, *panels, from, SB_FLOAT32);
    else
        fill_as(*matrix, *panels, from, SB_FLOAT64);
}

static void fill(const sb_matrix *matrix, const sb_panels *panels)
{
    SB_FOR_FORMAT((sb_format)matrix->stack->kind, fill_from, matrix, panels)
}

const sb_panel_loops SB_FOR_THIS_ISA(sb_panel_loops) = {.fill = fill};
