/* Threads share out patches of the outputs. */
#include "multiply.h"

#include <stdlib.h>

#include <samebits/matmul/levelled_dot.h>

#include "../runtime/dispatch.h"
#include "../runtime/threads.h"
#include "../runtime/watch.h"
#include "patch.h"
#include "small.h"

enum {
    PATCH_ROWS = 512,
    PATCH_BYTES = 2048,     /* in a row of results; a block of the columns fits the second cache */
    PATCH_GRANULE = 16,     /* lines; a whole panel in either format */
    LEAST_PATCH_LINES = 64, /* when patches are cut smaller, for more threads */
    MATMUL_CHUNK = 1 << 22, /* products; about twice the time that a thread takes to start */
    OUTPUT_COST = 16,       /* the fixed cost of an output, in products */
    MATVEC_COST = 4         /* of a product whose factor comes from memory, in products of a tile */
};

/* How one axis of the outputs is cut into patches. */
typedef struct {
    sb_i64 length, count;
    int size;
} cut;

typedef struct {
    sb_matmul_means means;
    bool turned; /* the transposed product is worked out, which has the same bits */
    cut rows, columns;
    sb_update update;
    sb_band band; /* of the outputs that take part, once they are turned */
} matmul_job;

/* These look at the bits, so no floating-point mode can take a subnormal for zero. */
static bool reads_outputs(sb_update update) { return sb_magnitude_bits(update.beta) != 0; }

static bool is_plain(sb_update update)
{
    return sb_double_bits(update.alpha) == sb_double_bits(1) && !reads_outputs(update) &&
           update.part == SB_WHOLE_MATRIX;
}

static void update_row(const matmul_job *job, const sb_patch_job *work, sb_matrix out, int row)
{
    const sb_matmul_means *means = &job->means;
    const sb_patch *patch = &work->patch;
    sb_span span = sb_band_span(patch->band, row, 1, patch->columns.lines);
    if (!span.end)
        return;
    sb_matrix line = sb_matrix_from(out, row, span.first);
    char *results = patch->results + row * patch->result_step +
                    (sb_i64)span.first * sb_format_bytes(means->format);
    sb_piece piece = sb_make_piece(means->loops, means->format, 0, span.end - span.first,
                                   sb_panel_lines(means->format));
    const char *old =
        reads_outputs(job->update) ? sb_read_line(line, piece, 0, work->buffers[0]) : NULL;
    means->tiles->update(results, old, piece, job->update.alpha, job->update.beta);
    sb_write_lines(means->loops, line, results, 0, means->format, 1, piece.count, work->buffers[0]);
}

static void multiply_patch(const matmul_job *job, sb_patch_job *work, sb_i64 index)
{
    const sb_matmul_plan *plan = job->means.plan;
    sb_i64 column = index % job->columns.count * job->columns.size;
    index /= job->columns.count;
    sb_i64 row = index % job->rows.count * job->rows.size;
    index /= job->rows.count;

    sb_matrix out = sb_matrix_of(&plan->out, index);
    work->a = sb_matrix_from(sb_matrix_of(job->turned ? &plan->b : &plan->a, index), row, 0);
    work->b = sb_matrix_from(sb_matrix_of(job->turned ? &plan->a : &plan->b, index), column, 0);
    out = sb_matrix_from(job->turned ? sb_transposed(out) : out, row, column);

    sb_patch *patch = &work->patch;
    patch->rows.lines = (int)sb_lesser(job->rows.size, job->rows.length - row);
    patch->columns.lines = (int)sb_lesser(job->columns.size, job->columns.length - column);
    patch->band = sb_band_from(job->band, row, column);
    if (!sb_band_span(patch->band, 0, patch->rows.lines, patch->columns.lines).end)
        return;
    sb_find_patch_results(work);

    if (plan->terms > SB_TILE_TERMS && sb_is_stopped())
        return;
    if (is_plain(job->update))
        sb_write_lines(job->means.loops, out, patch->results, patch->result_step, job->means.format,
                       patch->rows.lines, patch->columns.lines, work->buffers[0]);
    else
        for (int i = 0; i < patch->rows.lines; i++)
            update_row(job, work, out, i);
}

/* Steps are padded, lest they all fall in one set of the cache. */
static void lay_out(const matmul_job *job, sb_patch_job *work, sb_workspace *space)
{
    sb_patch *patch = &work->patch;
    sb_i64 rows = job->rows.size;
    sb_i64 columns = job->columns.size;
    sb_i64 result_rows = job->means.matvec ? 1 : rows;
    sb_i64 line_bytes =
        (sb_lesser(job->means.plan->terms, SB_TILE_TERMS) + 1) * sb_format_bytes(job->means.format);
    patch->rows.format = patch->columns.format = job->means.format;
    patch->columns.panel_step = line_bytes * sb_panel_lines(job->means.format);
    patch->result_step = columns * sb_format_bytes(job->means.format) + SB_PANEL_BYTES;
    patch->result_format = (sb_format)job->means.plan->out.origins.kind;

    /* A lone output pads its terms to a whole block. */
    sb_i64 terms = job->means.plan->terms > SB_TILE_TERMS ? SB_BLOCK_TERMS : job->means.plan->terms;
    sb_i64 longest = sb_imax((int)terms, sb_imax(job->rows.size, job->columns.size));
    work->buffers[0] = sb_take_buffer(space, longest);
    work->buffers[1] = sb_take_buffer(space, longest);
    work->row_panels = sb_take(space, rows * line_bytes);
    sb_i64 packed_columns = job->means.matvec && job->means.plan->fixed ? PATCH_GRANULE : columns;
    patch->columns.values = sb_take(space, packed_columns * line_bytes);
    patch->results = sb_take(space, result_rows * patch->result_step);
    if (!job->means.plan->fixed) {
        /* This file has one lane, so these are the sizes for one line and one deepest output. */
        patch->row_surveys = sb_take(space, rows * (sb_i64)sizeof(sb_survey));
        patch->column_surveys = sb_take(space, columns * (sb_i64)sizeof(sb_survey));
        patch->row_scales = sb_take(space, rows * (sb_i64)sizeof(sb_line_scale));
        patch->column_scales = sb_take(space, columns * (sb_i64)sizeof(sb_line_scale));
        patch->doubtful_rows = sb_take(space, rows * (sb_i64)sizeof(bool));
        patch->dots = sb_take(space, result_rows * columns * (sb_i64)sizeof(sb_levelled_dot));
    }
}

static void multiply_patches(void *argument, sb_workspace space, sb_i64 start, sb_i64 end)
{
    const matmul_job *job = argument;
    sb_patch_job work = {.means = &job->means};
    lay_out(job, &work, &space);
    for (sb_i64 i = start; i < end; i++)
        multiply_patch(job, &work, i);
}

/* Whether one factor is a vector, and the other can be read in place. */
static bool suits_matvec(const sb_matmul_plan *plan, sb_format format)
{
    bool tall = plan->rows > plan->columns;
    sb_matrix large = sb_matrix_of(tall ? &plan->a : &plan->b, 0);
    return sb_lesser(plan->rows, plan->columns) == 1 &&
           sb_suits_vectors(large, plan->rows * plan->columns, plan->terms, format) &&
           (!plan->fixed || sb_least_panel_format((sb_format)large.stack->kind) == format);
}

/* Lanes run along the columns, so a product with few of them is better turned. But the fixed
   method reads plain rows in place, which beats packing a large factor for little work. */
static bool should_turn(const sb_matmul_plan *plan, sb_format format)
{
    if (sb_lesser(plan->rows, plan->columns) >= sb_panel_lines(format))
        return llabs(plan->out.line_step) < llabs(plan->out.item_step);
    bool tall = plan->rows > plan->columns;
    sb_matrix large = sb_matrix_of(tall ? &plan->a : &plan->b, 0);
    bool in_place = plan->fixed && sb_has_plain_lines(large, format) && plan->terms > OUTPUT_COST;
    return plan->rows != plan->columns && tall != in_place;
}

/* Into about equal parts, of `most` lines at most. */
static cut cut_axis(sb_i64 length, int most)
{
    sb_i64 size = sb_divide_up(length, sb_divide_up(length, most));
    size = sb_divide_up(size, PATCH_GRANULE) * PATCH_GRANULE;
    return (cut){length, sb_divide_up(length, size), (int)size};
}

static sb_i64 count_patches(const matmul_job *job)
{
    return job->means.plan->matrices * job->rows.count * job->columns.count;
}

/* How many patches are worth a thread. */
static sb_i64 chunk_patches(const matmul_job *job)
{
    sb_i64 terms = sb_lesser(job->means.plan->terms, MATMUL_CHUNK) + OUTPUT_COST;
    sb_i64 rows = job->means.matvec ? MATVEC_COST : job->rows.size;
    return sb_divide_up(MATMUL_CHUNK, terms * rows * job->columns.size);
}

static void cut_outputs(matmul_job *job)
{
    const sb_matmul_plan *plan = job->means.plan;
    /* With an fma in software, a block of a whole patch would keep Ctrl-C waiting. */
    int most_rows = job->means.loops->lanes > 1 ? PATCH_ROWS : PATCH_GRANULE;
    job->rows = cut_axis(job->turned ? plan->columns : plan->rows, most_rows);
    job->columns = cut_axis(job->turned ? plan->rows : plan->columns,
                            (job->means.matvec ? SB_MATVEC_BYTES : PATCH_BYTES) /
                                sb_format_bytes(job->means.format));
    int patches_per_thread = job->update.part == SB_WHOLE_MATRIX ? 1 : 2; /* half may be empty */
    while (chunk_patches(job) == 1 &&
           count_patches(job) / patches_per_thread < sb_private_threads()) {
        cut *longer = job->rows.size > job->columns.size ? &job->rows : &job->columns;
        if (longer->size <= LEAST_PATCH_LINES)
            break;
        *longer = cut_axis(longer->length, longer->size / 2 + PATCH_GRANULE / 2);
    }
}

static sb_band band_of(const sb_matmul_plan *plan, sb_matrix_part part, bool turned)
{
    sb_band band = {part == SB_UPPER_TRIANGLE ? 0 : -plan->rows,
                    part == SB_LOWER_TRIANGLE ? 0 : plan->columns};
    return turned ? sb_transposed_band(band) : band;
}

bool sb_multiply_and_add(sb_context *context, const sb_matmul_plan *plan, sb_update update)
{
    if (!plan->matrices || !plan->rows || !plan->columns)
        return true;
    if (is_plain(update) && sb_is_stack_of_small_products(plan))
        return sb_multiply_small_products(context, plan);
    sb_isa isa = sb_current_isa();
    sb_format format = plan->fixed ? (sb_format)plan->format : SB_FLOAT64;
    bool matvec = suits_matvec(plan, format);
    matmul_job job = {.means = {.plan = plan,
                                .loops = SB_FOR_ISA(isa, sb_loops),
                                .tiles = SB_FOR_ISA(isa, sb_matmul_loops),
                                .panels = SB_FOR_ISA(isa, sb_panel_loops),
                                .matvec = matvec ? SB_FOR_ISA(isa, sb_matvec_loops) : NULL,
                                .format = format},
                      .turned = matvec ? plan->rows > 1 : should_turn(plan, format),
                      .update = update};
    job.band = band_of(plan, update.part, job.turned);
    cut_outputs(&job);
    sb_workspace measured = {0};
    sb_patch_job unused;
    lay_out(&job, &unused, &measured);
    if (!sb_reserve(context, measured))
        return false;
    sb_run_chunks(context, multiply_patches, &job, count_patches(&job), chunk_patches(&job));
    return true;
}
