/* The fixed product of a vector and a matrix. Each item of the matrix is used once, so it is read
   where it lies. Each line has a lane, and the last vector of lines may overlap the one before. */
#include "../matmul_loops.h"
#include "../squares.h"

/* So many terms are added to a sum between its load and its store. */
enum { TERMS_AT_ONCE = 8 };

SB_INLINE sb_i64 first_line(const sb_patch *patch, int vector, sb_format format)
{
    int side = sb_square_side(format);
    return sb_lesser(vector * side, patch->columns.lines - side);
}

SB_INLINE sb_vu64 factor(const char *x, sb_i64 term, sb_format format)
{
    return sb_packed_splat(x + term * sb_format_bytes(format), format);
}

/* The chains of terms [k, end), for a vector of contiguous lines. */
SB_INLINE sb_vu64 chain_squares(const char *x, sb_matrix lines, sb_i64 k, sb_i64 end,
                                sb_format format)
{
    int side = sb_square_side(format);
    sb_vu64 sum = sb_packed_minus_zero(format);
    for (; k + side <= end; k += side) {
        sb_vu64 terms[SB_LONGEST_SIDE];
        sb_load_square(terms, sb_matrix_from(lines, 0, k).origin, lines.line_step, format, format);
        SB_UNROLL_SIDE
        for (int i = 0; i < side; i++)
            sum = sb_packed_fma(factor(x, k + i, format), terms[i], sum, format);
    }
    if (k < end) {
        /* This square starts among terms that are done. */
        sb_vu64 terms[SB_LONGEST_SIDE];
        sb_load_square(terms, sb_matrix_from(lines, 0, end - side).origin, lines.line_step, format,
                       format);
        for (; k < end; k++)
            sum = sb_packed_fma(factor(x, k, format), terms[k - (end - side)], sum, format);
    }
    return sum;
}

SB_INLINE void add_along_lines(sb_vu64 *totals, const sb_patch *patch, const char *x,
                               sb_matrix matrix, sb_format format)
{
    int terms = patch->columns.terms;
    for (int v = 0; v < sb_count_vectors(&patch->columns); v++) {
        sb_matrix lines = sb_matrix_from(matrix, first_line(patch, v, format), 0);
        for (int k = 0; k < terms; k += SB_TILE_TERMS) {
            sb_i64 end = sb_lesser(k + SB_TILE_TERMS, terms);
            sb_vu64 sum = chain_squares(x, lines, k, end, format);
            totals[v] = sb_packed_sum(totals[v], sum, format);
        }
    }
}

/* Takes every chain `count` terms further, from term k. */
SB_INLINE void extend_chains(sb_vu64 *sums, const sb_patch *patch, const char *x, sb_matrix matrix,
                             sb_i64 k, int count, sb_format format)
{
    sb_vu64 factors[TERMS_AT_ONCE];
    SB_UNROLL
    for (int i = 0; i < count; i++)
        factors[i] = factor(x, k + i, format);

    for (int v = 0; v < sb_count_vectors(&patch->columns); v++) {
        const char *first = sb_matrix_from(matrix, first_line(patch, v, format), k).origin;
        sb_vu64 sum = sums[v];
        SB_UNROLL
        for (int i = 0; i < count; i++)
            sum =
                sb_packed_fma(factors[i], sb_load_bits(first + i * matrix.item_step), sum, format);
        sums[v] = sum;
    }
}

SB_INLINE void add_across_lines(sb_vu64 *totals, const sb_patch *patch, const char *x,
                                sb_matrix matrix, sb_format format)
{
    int vectors = sb_count_vectors(&patch->columns);
    sb_vu64 sums[SB_MATVEC_BYTES / SB_VECTOR_BYTES];
    for (sb_i64 k = 0; k < patch->columns.terms;) {
        sb_i64 end = sb_lesser(k + SB_TILE_TERMS, patch->columns.terms);
        for (int v = 0; v < vectors; v++)
            sums[v] = sb_packed_minus_zero(format);
        for (; k + TERMS_AT_ONCE <= end; k += TERMS_AT_ONCE)
            extend_chains(sums, patch, x, matrix, k, TERMS_AT_ONCE, format);
        for (; k < end; k++)
            extend_chains(sums, patch, x, matrix, k, 1, format);
        for (int v = 0; v < vectors; v++)
            totals[v] = sb_packed_sum(totals[v], sums[v], format);
    }
}

SB_INLINE void add_fixed_as(sb_patch patch, const char *x, sb_matrix matrix, sb_format format)
{
    int vectors = sb_count_vectors(&patch.columns);
    sb_vu64 *totals = (sb_vu64 *)patch.results;
    if (patch.first_block)
        for (int v = 0; v < vectors; v++)
            totals[v] = sb_packed_minus_zero(format);

    if (matrix.line_step == sb_format_bytes(format))
        add_across_lines(totals, &patch, x, matrix, format);
    else
        add_along_lines(totals, &patch, x, matrix, format);

    if (patch.last_block)
        sb_store_bits(patch.results +
                          first_line(&patch, vectors - 1, format) * sb_format_bytes(format),
                      totals[vectors - 1]);
}

static void add_fixed(const sb_patch *patch, const char *x, const sb_matrix *matrix)
{
    if (patch->columns.format == SB_FLOAT64)
        add_fixed_as(*patch, x, *matrix, SB_FLOAT64);
    else
        add_fixed_as(*patch, x, *matrix, SB_FLOAT32);
}

const sb_matvec_loops SB_FOR_THIS_ISA(sb_matvec_loops) = {.add_fixed = add_fixed};
