#include "../../runtime/squares.h"
#include "../loops.h"

SB_INLINE void turn_lines_as(sb_format format, char *rows, sb_i64 row_step, const char *lines,
                             sb_i64 line_step, int count)
{
    for (sb_i64 line = 0; line < count; line += SB_LANES) {
        SB_UNROLL
        for (sb_i64 row = 0; row < SB_BATCH_ROWS; row += SB_LANES) {
            sb_vu64 terms[SB_LANES];
            sb_load_square(terms, lines + line * line_step + row * sb_format_bytes(format),
                           line_step, format, SB_FLOAT64);
            SB_UNROLL
            for (int i = 0; i < SB_LANES; i++)
                sb_store(rows + (row + i) * row_step, line, sb_from_bits(terms[i]), format);
        }
    }
}

static void turn_lines(sb_format format, char *rows, sb_i64 row_step, const char *lines,
                       sb_i64 line_step, int count)
{
    if (format == SB_FLOAT64)
        turn_lines_as(SB_FLOAT64, rows, row_step, lines, line_step, count);
    else
        turn_lines_as(SB_FLOAT32, rows, row_step, lines, line_step, count);
}

const sb_column_loops SB_FOR_THIS_ISA(sb_column_loops) = {
    .turn_lines = turn_lines,
    .start = sb_strip_start,
    .add = sb_strip_add,
    .add_lines = sb_strip_add_lines,
    .finish = sb_strip_finish,
};
