/* The product of a vector and a matrix. Each item of the matrix is used once, so it is read where
   it lies. Each line has a lane, and the last vector of lines may overlap the one before. */
#include "../../runtime/squares.h"
#include "../loops.h"

#include <stdint.h>

#include <samebits/matmul/levelled_dot.h>
#include <samebits/matmul/pair_dot.h>

enum {
    TERMS_AT_ONCE = 8, /* so many are added to a sum between its load and its store */
    PAGE_BYTES = 4096,
    CACHE_WAYS = 8
};

SB_INLINE sb_i64 first_line(const sb_patch *patch, int vector, sb_format format)
{
    int side = sb_square_side(format);
    return sb_lesser(vector * side, patch->columns.lines - side);
}

SB_INLINE sb_vu64 factor(const char *x, sb_i64 term, sb_format format)
{
    return sb_packed_splat(x + term * sb_format_bytes(format), format);
}

/* Short lines end before the hardware has seen them coming. */
SB_INLINE void prefetch_next_lines(sb_matrix lines, int count, sb_i64 term, sb_format from)
{
    if (term * sb_format_bytes(from) % SB_PANEL_BYTES)
        return;
    SB_UNROLL_SIDE
    for (int i = 0; i < count; i++)
        __builtin_prefetch(sb_matrix_from(lines, count + i, term).origin, 0, 2);
}

/* Takes the chains through terms [k, end), which are in the square that starts at term `start`. */
SB_INLINE sb_vu64 chain_part(sb_vu64 sum, const char *x, sb_matrix lines, sb_i64 start, sb_i64 k,
                             sb_i64 end, sb_format from, sb_format format)
{
    /* Items of 16 bits are mostly a model's weights, which no cache holds. */
    if (from != format)
        prefetch_next_lines(lines, sb_square_side(format), start, from);
    sb_vu64 terms[SB_LONGEST_SIDE];
    sb_load_square(terms, sb_matrix_from(lines, 0, start).origin, lines.line_step, from, format);
    SB_UNROLL_SIDE
    for (int i = 0; i < sb_square_side(format); i++)
        if (i >= k - start && i < end - start)
            sum = sb_packed_fma(factor(x, start + i, format), terms[i], sum, format);
    return sum;
}

/* Many lines that lie whole pages apart push each other out of the fastest cache. */
SB_INLINE bool is_crowded(sb_matrix lines, sb_format from, sb_format format)
{
    return from == format && sb_square_side(format) > CACHE_WAYS &&
           lines.line_step % PAGE_BYTES == 0;
}

/* The chains of terms [k, end), for a vector of contiguous lines. */
SB_INLINE sb_vu64 chain_squares(const char *x, sb_matrix lines, sb_i64 k, sb_i64 end,
                                sb_format from, sb_format format)
{
    int side = sb_square_side(format);
    sb_vu64 sum = sb_packed_minus_zero(format);

    /* Aligned squares need nothing from the cache twice. */
    sb_i64 head = (sb_i64)(-(uintptr_t)lines.origin % SB_VECTOR_BYTES) / sb_format_bytes(format);
    if (is_crowded(lines, from, format) && head && k + side <= end) {
        sum = chain_part(sum, x, lines, k, k, k + head, from, format);
        k += head;
    }
    for (; k + side <= end; k += side)
        sum = chain_part(sum, x, lines, k, k, k + side, from, format);
    return k < end ? chain_part(sum, x, lines, end - side, k, end, from, format) : sum;
}

/* Adds the two whole blocks from term k on. Side by side, each chain hides the other's latency. */
SB_INLINE sb_vu64 add_two_blocks(sb_vu64 sum, const char *x, sb_matrix lines, sb_i64 k,
                                 sb_format from, sb_format format)
{
    int side = sb_square_side(format);
    sb_vu64 first = sb_packed_minus_zero(format), second = first;
    for (sb_i64 i = k, j = k + SB_TILE_TERMS; i < k + SB_TILE_TERMS; i += side, j += side) {
        first = chain_part(first, x, lines, i, i, i + side, from, format);
        second = chain_part(second, x, lines, j, j, j + side, from, format);
    }
    return sb_packed_sum(sb_packed_sum(sum, first, format), second, format);
}

SB_INLINE void add_along_lines(sb_vu64 *results, const sb_patch *patch, const char *x,
                               sb_matrix matrix, sb_format from, sb_format format)
{
    int terms = patch->columns.terms;
    for (int v = 0; v < sb_count_vectors(&patch->columns); v++) {
        sb_matrix lines = sb_matrix_from(matrix, first_line(patch, v, format), 0);
        int k = 0;
        for (; k + 2 * SB_TILE_TERMS <= terms && !is_crowded(lines, from, format);
             k += 2 * SB_TILE_TERMS)
            results[v] = add_two_blocks(results[v], x, lines, k, from, format);
        for (; k < terms; k += SB_TILE_TERMS) {
            sb_i64 end = sb_lesser(k + SB_TILE_TERMS, terms);
            sb_vu64 sum = chain_squares(x, lines, k, end, from, format);
            results[v] = sb_packed_sum(results[v], sum, format);
        }
    }
}

/* Takes every chain `count` terms further, from term k. */
SB_INLINE void extend_chains(sb_vu64 *sums, const sb_patch *patch, const char *x, sb_matrix matrix,
                             sb_i64 k, int count, sb_format from, sb_format format)
{
    sb_vu64 factors[TERMS_AT_ONCE];
    SB_UNROLL
    for (int i = 0; i < count; i++)
        factors[i] = factor(x, k + i, format);

    for (int v = 0, vectors = sb_count_vectors(&patch->columns); v < vectors; v++) {
        const char *first = sb_matrix_from(matrix, first_line(patch, v, format), k).origin;
        sb_vu64 sum = sums[v];
        SB_UNROLL
        for (int i = 0; i < count; i++)
            sum = sb_packed_fma(factors[i],
                                sb_packed_load(first + i * matrix.item_step, from, format), sum,
                                format);
        sums[v] = sum;
    }
}

SB_INLINE void add_across_lines(sb_vu64 *results, const sb_patch *patch, const char *x,
                                sb_matrix matrix, sb_format from, sb_format format)
{
    int vectors = sb_count_vectors(&patch->columns);
    sb_vu64 sums[SB_MATVEC_BYTES / SB_VECTOR_BYTES];
    for (sb_i64 k = 0; k < patch->columns.terms;) {
        sb_i64 end = sb_lesser(k + SB_TILE_TERMS, patch->columns.terms);
        for (int v = 0; v < vectors; v++)
            sums[v] = sb_packed_minus_zero(format);
        for (; k + TERMS_AT_ONCE <= end; k += TERMS_AT_ONCE)
            extend_chains(sums, patch, x, matrix, k, TERMS_AT_ONCE, from, format);
        for (; k < end; k++)
            extend_chains(sums, patch, x, matrix, k, 1, from, format);
        for (int v = 0; v < vectors; v++)
            results[v] = sb_packed_sum(results[v], sums[v], format);
    }
}

SB_INLINE void add_fixed_as(sb_patch patch, const char *x, sb_matrix matrix, sb_format from,
                            sb_format format)
{
    int vectors = sb_count_vectors(&patch.columns);
    sb_vu64 *results = (sb_vu64 *)patch.results;
    if (patch.first_block)
        for (int v = 0; v < vectors; v++)
            results[v] = sb_packed_minus_zero(format);

    if (matrix.line_step == sb_format_bytes(from))
        add_across_lines(results, &patch, x, matrix, from, format);
    else
        add_along_lines(results, &patch, x, matrix, from, format);

    if (patch.last_block)
        sb_store_bits(patch.results +
                          first_line(&patch, vectors - 1, format) * sb_format_bytes(format),
                      results[vectors - 1]);
}

SB_INLINE void add_fixed_from(sb_format from, const sb_patch *patch, const char *x,
                              const sb_matrix *matrix)
{
    add_fixed_as(*patch, x, *matrix, from, sb_least_panel_format(from));
}

static void add_fixed(const sb_patch *patch, const char *x, const sb_matrix *matrix)
{
    SB_FOR_FORMAT((sb_format)matrix->stack->kind, add_fixed_from, patch, x, matrix)
}

/* The exact method's first try: a pair dot needs no survey, which would cost more than the
   products. It leaves zeros and ties in doubt. */

/* The matrix's format, and whether one double is enough for a sum. */
typedef struct {
    sb_format from;
    bool narrow;
} precisions;

SB_INLINE void add_product(sb_pair_dot *sum, sb_vf64 a, sb_vf64 b, precisions as)
{
    if (as.narrow)
        sb_pair_dot_add_narrow(sum, a, b);
    else
        sb_pair_dot_add(sum, a, b);
}

/* Lane i of the dot takes all the lanes of parts[i]. */
SB_INLINE void add_parts(sb_pair_dot *dot, const sb_pair_dot *parts, precisions as)
{
    sb_vu64 hi[SB_LANES];
    sb_vu64 lo[SB_LANES];
    sb_vu64 loss[SB_LANES];
    sb_load_square(hi, (const char *)&parts->hi, sizeof *parts, SB_FLOAT64, SB_FLOAT64);
    sb_load_square(lo, (const char *)&parts->lo, sizeof *parts, SB_FLOAT64, SB_FLOAT64);
    sb_load_square(loss, (const char *)&parts->loss, sizeof *parts, SB_FLOAT64, SB_FLOAT64);
    SB_UNROLL
    for (int i = 0; i < SB_LANES; i++) {
        add_product(dot, sb_from_bits(hi[i]), sb_splat(1), as);
        if (!as.narrow)
            add_product(dot, sb_from_bits(lo[i]), sb_splat(1), as);
        dot->loss = dot->loss + sb_from_bits(loss[i]);
    }
}

/* The order is free, so the lanes share out a line's terms, but for the last few. */
SB_INLINE void estimate_along_lines(sb_pair_dot *dot, const char *x, sb_matrix lines, int terms,
                                    precisions as)
{
    sb_pair_dot parts[SB_LANES];
    SB_UNROLL
    for (int i = 0; i < SB_LANES; i++)
        parts[i] = sb_empty_pair_dot();
    sb_i64 k = 0;
    for (; k + SB_LANES <= terms; k += SB_LANES) {
        prefetch_next_lines(lines, SB_LANES, k, as.from);
        SB_UNROLL
        for (int i = 0; i < SB_LANES; i++)
            add_product(&parts[i], sb_load(x, k, SB_FLOAT64),
                        sb_load(sb_matrix_from(lines, i, 0).origin, k, as.from), as);
    }
    add_parts(dot, parts, as);

    if (k < terms) {
        sb_vu64 last[SB_LANES];
        sb_load_square(last, sb_matrix_from(lines, 0, terms - SB_LANES).origin, lines.line_step,
                       as.from, SB_FLOAT64);
        for (; k < terms; k++)
            add_product(dot, sb_from_bits(factor(x, k, SB_FLOAT64)),
                        sb_from_bits(last[k - (terms - SB_LANES)]), as);
    }
}

SB_INLINE void extend_estimates(sb_pair_dot *dots, const sb_patch *patch, const char *x,
                                sb_matrix matrix, sb_i64 k, int count, precisions as)
{
    for (int v = 0, vectors = sb_count_vectors(&patch->columns); v < vectors; v++) {
        const char *first = sb_matrix_from(matrix, first_line(patch, v, SB_FLOAT64), k).origin;
        sb_pair_dot sum = dots[v];
        SB_UNROLL
        for (int i = 0; i < count; i++)
            add_product(&sum, sb_from_bits(factor(x, k + i, SB_FLOAT64)),
                        sb_load(first + i * matrix.item_step, 0, as.from), as);
        dots[v] = sum;
    }
}

SB_INLINE void estimate_as(sb_patch patch, const char *x, sb_matrix matrix, precisions as)
{
    sb_pair_dot *dots = patch.dots;
    int terms = patch.columns.terms;
    if (matrix.line_step == sb_format_bytes(as.from)) {
        sb_i64 k = 0;
        for (; k + TERMS_AT_ONCE <= terms; k += TERMS_AT_ONCE)
            extend_estimates(dots, &patch, x, matrix, k, TERMS_AT_ONCE, as);
        for (; k < terms; k++)
            extend_estimates(dots, &patch, x, matrix, k, 1, as);
        return;
    }
    for (int v = 0; v < sb_count_vectors(&patch.columns); v++)
        estimate_along_lines(
            &dots[v], x, sb_matrix_from(matrix, first_line(&patch, v, SB_FLOAT64), 0), terms, as);
}

SB_INLINE void estimate_from(sb_format from, const sb_patch *patch, const char *x,
                             const sb_matrix *matrix)
{
    if (from == SB_FLOAT64 || patch->result_format == SB_FLOAT64)
        estimate_as(*patch, x, *matrix, (precisions){from, false});
    else
        estimate_as(*patch, x, *matrix, (precisions){from, true});
}

static int round_estimates(const sb_patch *patch)
{
    const sb_pair_dot *dots = patch->dots;
    int undecided = 0;
    for (int v = 0; v < sb_count_vectors(&patch->columns); v++) {
        sb_decision result = sb_pair_dot_round(dots[v], true, patch->result_format);
        sb_vf64 values = sb_select(result.undecided, sb_from_bits(sb_splat_bits(SB_UNDECIDED_BITS)),
                                   result.value);
        sb_store(patch->results, (sb_i64)v * SB_LANES, values, SB_FLOAT64); /* fills the padding */
        sb_store(patch->results, first_line(patch, v, SB_FLOAT64), values, SB_FLOAT64);
        undecided += sb_count_undecided(patch, 0, result.undecided);
    }
    return undecided;
}

static int add_exact(const sb_patch *patch, const char *x, const sb_matrix *matrix)
{
    sb_pair_dot *dots = patch->dots;
    if (patch->first_block)
        for (int v = 0; v < sb_count_vectors(&patch->columns); v++)
            dots[v] = sb_empty_pair_dot();

    SB_FOR_FORMAT((sb_format)matrix->stack->kind, estimate_from, patch, x, matrix)
    return patch->last_block ? round_estimates(patch) : 0;
}

const sb_matvec_loops SB_FOR_THIS_ISA(sb_matvec_loops) = {
    .add_fixed = add_fixed,
    .add_exact = add_exact,
};
