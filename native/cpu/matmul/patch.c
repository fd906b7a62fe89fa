#include "patch.h"

#include <string.h>

#include <samebits/matmul/levelled_dot.h>

#include "../runtime/watch.h"

enum {
    LINES_PER_OUTPUT = 4, /* to pack and survey so many takes as long as to do an output singly */
    LINES_PER_STRIDED_OUTPUT = 16 /* the same, where its terms lie far apart */
};

/* A short product does not pay for asking. */
static bool goes_on(sb_i64 term, sb_i64 terms)
{
    return term < terms && !(term && sb_is_stopped());
}

/* Makes the block from term k on the patch's own. */
static void pack_block(sb_patch_job *work, sb_i64 k)
{
    const sb_matmul_means *means = work->means;
    sb_patch *patch = &work->patch;
    patch->rows.terms = patch->columns.terms =
        (int)sb_lesser(means->plan->terms - k, SB_TILE_TERMS);
    patch->first_block = k == 0;
    patch->last_block = means->plan->terms - k <= SB_TILE_TERMS;

    sb_matrix a = sb_factor_from(work->a, 0, k);
    bool in_place = means->plan->fixed && sb_has_plain_lines(a, means->format);
    patch->row_line_step = in_place ? a.line_step : sb_format_bytes(means->format);
    patch->row_term_step = in_place ? a.item_step : SB_PANEL_BYTES;
    patch->rows.panel_step =
        in_place ? a.line_step * sb_panel_lines(means->format) : patch->columns.panel_step;
    patch->rows.values = in_place ? a.origin : work->row_panels;
    if (!in_place)
        sb_fill_panels(means->loops, means->panels, a, patch->rows, work->buffers[0]);
    sb_fill_panels(means->loops, means->panels, sb_factor_from(work->b, 0, k), patch->columns,
                   work->buffers[0]);
}

static void take_blocks(sb_patch_job *work, void (*take)(const sb_patch *patch))
{
    for (sb_i64 k = 0; goes_on(k, work->means->plan->terms); k += SB_TILE_TERMS) {
        pack_block(work, k);
        take(&work->patch);
    }
}

/* Returns the number of results that are left undecided. */
static int add_exact_blocks(sb_patch_job *work)
{
    int undecided = 0;
    for (sb_i64 k = 0; goes_on(k, work->means->plan->terms);) {
        pack_block(work, k);
        undecided = work->means->tiles->add_exact(&work->patch);
        k += SB_TILE_TERMS;
        if (undecided == SB_PATCH_NEEDS_SCALING) {
            take_blocks(work, work->means->tiles->widen_scales);
            work->patch.is_scaled = true;
            k = undecided = 0;
        }
    }
    return undecided;
}

/* The terms of one output, from number k on. */
static sb_block read_terms(const sb_patch_job *work, int row, int column, sb_i64 k, int granule)
{
    const sb_matmul_means *means = work->means;
    int count = (int)sb_lesser(means->plan->terms - k, SB_BLOCK_TERMS);
    sb_piece piece = sb_make_piece(means->loops, means->format, 0, count, granule);
    return (sb_block){
        .x = sb_read_line(sb_factor_from(work->a, row, k), piece, -0.0, work->buffers[0]),
        .y = sb_read_line(sb_factor_from(work->b, column, k), piece, 0.0, work->buffers[1]),
        .count = piece.padded,
        .format = piece.format,
        .reduction = SB_DOT};
}

static void find_lone_result(sb_patch_job *work)
{
    for (sb_i64 k = 0; goes_on(k, work->means->plan->terms); k += SB_BLOCK_TERMS) {
        sb_block block = read_terms(work, 0, 0, k, SB_BLOCK_TERMS);
        work->patch.first_block = k == 0;
        work->means->tiles->add_lone_fixed(&work->patch, &block);
    }
}

static bool is_matvec(const sb_patch_job *work)
{
    return work->means->matvec && work->patch.columns.lines >= sb_panel_lines(work->means->format);
}

/* As add_exact_blocks does, for either method. */
static int add_matvec_blocks(sb_patch_job *work)
{
    const sb_matmul_means *means = work->means;
    sb_patch *patch = &work->patch;
    sb_i64 terms = means->plan->terms;
    int undecided = 0;
    for (sb_i64 k = 0; goes_on(k, terms); k += SB_BLOCK_TERMS) {
        patch->columns.terms = (int)sb_lesser(terms - k, SB_BLOCK_TERMS);
        patch->first_block = k == 0;
        patch->last_block = terms - k <= SB_BLOCK_TERMS;
        sb_matrix a = sb_factor_from(work->a, 0, k);
        sb_matrix b = sb_matrix_from(work->b, 0, k);
        sb_piece piece = sb_make_piece(means->loops, means->format, 0, patch->columns.terms,
                                       means->loops->lanes);
        const char *x = sb_read_line(a, piece, 0, work->buffers[0]);
        if (means->plan->fixed)
            means->matvec->add_fixed(patch, x, &b);
        else
            undecided = means->matvec->add_exact(patch, x, &b);
    }
    return undecided;
}

static void find_fixed_results(sb_patch_job *work)
{
    const sb_matmul_means *means = work->means;
    const sb_patch *patch = &work->patch;
    if (is_matvec(work))
        add_matvec_blocks(work);
    else if (patch->rows.lines * patch->columns.lines == 1 && means->plan->terms > SB_TILE_TERMS)
        find_lone_result(work);
    else
        take_blocks(work, means->tiles->add_fixed);
}

/* One output, through the exact accumulator. */
static double single_result(const sb_patch_job *work, int row, int column)
{
    const sb_loops *loops = work->means->loops;
    sb_bounded_sum bounded = {.included = work->means->plan->terms};
    for (sb_i64 k = 0; goes_on(k, bounded.included); k += SB_BLOCK_TERMS) {
        sb_block block = read_terms(work, row, column, k, loops->block_granule);
        loops->add_block(&bounded, &block, true);
    }
    double result;
    sb_bounded_sum_round(&bounded, SB_DOT, work->patch.result_format, &result);
    return result;
}

/* Deeper levelled dots take the tiles that are left in doubt, for as long as those are many. */
static void find_exact_results(sb_patch_job *work)
{
    sb_patch *patch = &work->patch;
    patch->depth = sb_first_depth(patch->result_format);
    memset(patch->doubtful_rows, 0, (size_t)patch->rows.lines * sizeof(bool));
    patch->is_scaled = false;
    bool matvec = is_matvec(work);
    patch->again = matvec; /* the tiles then come second, if at all */
    int undecided = matvec ? add_matvec_blocks(work) : add_exact_blocks(work);
    if (matvec && undecided * LINES_PER_STRIDED_OUTPUT > patch->columns.lines)
        undecided = add_exact_blocks(work);
    while (undecided * LINES_PER_OUTPUT > patch->rows.lines + patch->columns.lines &&
           patch->depth < SB_MOST_DEPTH) {
        patch->depth++;
        patch->again = true;
        undecided = add_exact_blocks(work);
    }

    for (int i = 0; undecided && i < patch->rows.lines; i++) {
        double *results = (double *)(patch->results + i * patch->result_step);
        for (int j = 0; patch->doubtful_rows[i] && j < patch->columns.lines; j++) {
            if (sb_double_bits(results[j]) != SB_UNDECIDED_BITS)
                continue;
            if (sb_is_stopped())
                return;
            results[j] = single_result(work, i, j);
        }
    }
}

void sb_find_patch_results(sb_patch_job *work)
{
    const sb_patch *patch = &work->patch;
    if (!work->means->plan->terms)
        memset(patch->results, 0, (size_t)(patch->rows.lines * patch->result_step));
    else if (work->means->plan->fixed)
        find_fixed_results(work);
    else
        find_exact_results(work);
}
