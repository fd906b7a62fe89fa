/* Matrix products. Threads share out patches of the outputs, and each takes all of a patch's terms,
   a block at a time. */
#include "matmul.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include <samebits/reduce/tally.h>

#include "matmul_loops.h"
#include "matrix.h"
#include "private.h"
#include "threads.h"

enum {
    PATCH_ROWS = 256,
    PATCH_BYTES = 2048,     /* in a row of results; a block of the columns fits the second cache */
    PATCH_GRANULE = 16,     /* lines; a whole panel in either format */
    LEAST_PATCH_LINES = 64, /* when patches are cut smaller, for more threads */
    MATMUL_CHUNK = 1 << 22, /* products; about twice the time that a thread takes to start */
    OUTPUT_COST = 16,       /* the fixed cost of an output, in products */
    MATVEC_COST = 4,        /* of a product whose factor comes from memory, in products of a tile */
    LINES_PER_OUTPUT = 4    /* to pack and survey so many takes as long as to do an output singly */
};

/* A thread's buffers follow this header. */
typedef struct workspace {
    _Alignas(SB_PANEL_BYTES) struct workspace *next;
} workspace;

/* How one axis of the outputs is cut into patches. */
typedef struct {
    sb_i64 length, count;
    int size;
} cut;

typedef struct {
    const sb_matmul_plan *plan;
    const sb_loops *loops;
    const sb_matmul_loops *tiles;
    const sb_panel_loops *panels;
    const sb_matvec_loops *matvec; /* null unless a vector multiplies a matrix in place */
    sb_format format;              /* of the panels */
    bool turned; /* the transposed product is worked out, which has the same bits */
    cut rows, columns;
    pthread_mutex_t lock;
    workspace *idle;
    atomic_bool failed;
} matmul_job;

typedef struct {
    const matmul_job *job;
    sb_matrix a, b;
    sb_patch patch;
    char *row_panels;
} patch_job;

/* A short product does not pay for asking. */
static bool goes_on(sb_i64 term, sb_i64 terms)
{
    return term < terms && !(term && sb_is_stopped());
}

/* Returns the number of results that are left undecided. */
static int add_blocks(patch_job *work)
{
    const matmul_job *job = work->job;
    sb_patch *patch = &work->patch;
    sb_i64 terms = job->plan->terms;
    bool in_place = job->plan->fixed && sb_has_plain_lines(work->a, job->format);
    patch->row_line_step = in_place ? work->a.line_step : sb_format_bytes(job->format);
    patch->row_term_step = in_place ? work->a.item_step : SB_PANEL_BYTES;
    patch->rows.panel_step =
        in_place ? work->a.line_step * sb_panel_lines(job->format) : patch->columns.panel_step;

    int undecided = 0;
    for (sb_i64 k = 0; goes_on(k, terms); k += SB_TILE_TERMS) {
        patch->rows.terms = patch->columns.terms = (int)sb_lesser(terms - k, SB_TILE_TERMS);
        patch->first_block = k == 0;
        patch->last_block = terms - k <= SB_TILE_TERMS;
        sb_matrix a = sb_matrix_from(work->a, 0, k);
        patch->rows.values = in_place ? a.origin : work->row_panels;
        if (!in_place)
            sb_fill_panels(job->loops, job->panels, a, patch->rows);
        sb_fill_panels(job->loops, job->panels, sb_matrix_from(work->b, 0, k), patch->columns);
        if (job->plan->fixed)
            job->tiles->add_fixed(patch);
        else
            undecided = job->tiles->add_exact(patch);
    }
    return undecided;
}

/* The terms of one output, from number k on. */
static sb_block read_terms(const patch_job *work, int row, int column, sb_i64 k, int granule,
                           sb_buffer buffers[2])
{
    const matmul_job *job = work->job;
    int count = (int)sb_lesser(job->plan->terms - k, SB_BLOCK_TERMS);
    sb_piece piece = sb_make_piece(job->loops, job->format, 0, count, granule);
    return (sb_block){.x = sb_read_line(sb_matrix_from(work->a, row, k), piece, -0.0, &buffers[0]),
                      .y =
                          sb_read_line(sb_matrix_from(work->b, column, k), piece, 0.0, &buffers[1]),
                      .count = piece.padded,
                      .format = piece.format,
                      .reduction = SB_DOT};
}

static void find_lone_result(patch_job *work)
{
    sb_buffer buffers[2];
    for (sb_i64 k = 0; goes_on(k, work->job->plan->terms); k += SB_BLOCK_TERMS) {
        sb_block block = read_terms(work, 0, 0, k, SB_BLOCK_TERMS, buffers);
        work->patch.first_block = k == 0;
        work->job->tiles->add_lone_fixed(&work->patch, &block);
    }
}

static void find_matvec_results(patch_job *work)
{
    const matmul_job *job = work->job;
    sb_patch *patch = &work->patch;
    sb_i64 terms = job->plan->terms;
    sb_buffer buffer;
    for (sb_i64 k = 0; goes_on(k, terms); k += SB_BLOCK_TERMS) {
        patch->columns.terms = (int)sb_lesser(terms - k, SB_BLOCK_TERMS);
        patch->first_block = k == 0;
        patch->last_block = terms - k <= SB_BLOCK_TERMS;
        sb_matrix a = sb_matrix_from(work->a, 0, k);
        sb_matrix b = sb_matrix_from(work->b, 0, k);
        sb_piece piece =
            sb_make_piece(job->loops, job->format, 0, patch->columns.terms, job->loops->lanes);
        job->matvec->add_fixed(patch, sb_read_line(a, piece, 0, &buffer), &b);
    }
}

static void find_fixed_results(patch_job *work)
{
    const matmul_job *job = work->job;
    const sb_patch *patch = &work->patch;
    if (job->matvec && patch->columns.lines >= sb_panel_lines(job->format))
        find_matvec_results(work);
    else if (patch->rows.lines * patch->columns.lines == 1 && job->plan->terms > SB_TILE_TERMS)
        find_lone_result(work);
    else
        add_blocks(work);
}

/* One output, through the exact accumulator. */
static double single_result(const patch_job *work, int row, int column)
{
    const sb_loops *loops = work->job->loops;
    sb_total total = {.included = work->job->plan->terms};
    sb_buffer buffers[2];
    for (sb_i64 k = 0; goes_on(k, total.included); k += SB_BLOCK_TERMS) {
        sb_block block = read_terms(work, row, column, k, loops->block_granule, buffers);
        loops->add_block(&total, &block, true);
    }
    double result;
    sb_total_round(&total, SB_DOT, work->patch.result_format, &result);
    return result;
}

/* Deeper tallies take the tiles that are left in doubt, for as long as those are many. */
static void find_exact_results(patch_job *work)
{
    sb_patch *patch = &work->patch;
    patch->depth = patch->result_format == SB_FLOAT64 ? 2 : 1;
    patch->again = false;
    memset(patch->doubtful_rows, 0, (size_t)patch->rows.lines * sizeof(bool));
    int undecided = add_blocks(work);
    while (undecided * LINES_PER_OUTPUT > patch->rows.lines + patch->columns.lines &&
           patch->depth < SB_MOST_DEPTH) {
        patch->depth++;
        patch->again = true;
        undecided = add_blocks(work);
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

static void multiply_patch(patch_job *work, sb_i64 index)
{
    const matmul_job *job = work->job;
    const sb_matmul_plan *plan = job->plan;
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
    if (!plan->terms)
        memset(patch->results, 0, (size_t)(patch->rows.lines * patch->result_step));
    else if (plan->fixed)
        find_fixed_results(work);
    else
        find_exact_results(work);

    if (plan->terms > SB_TILE_TERMS && sb_is_stopped())
        return;
    sb_write_lines(job->loops, out, patch->results, patch->result_step, job->format,
                   patch->rows.lines, patch->columns.lines);
}

/* Takes the next `bytes` of a workspace, which is null while it is being measured. */
static void *reserve(workspace *space, sb_i64 *used, sb_i64 bytes)
{
    sb_i64 start = *used;
    *used += sb_divide_up(bytes, SB_PANEL_BYTES) * SB_PANEL_BYTES;
    return space ? (char *)space + start : NULL;
}

/* Returns the workspace's size. Steps are padded, lest they all fall in one set of the cache. */
static sb_i64 lay_out(patch_job *work, workspace *space)
{
    const matmul_job *job = work->job;
    sb_patch *patch = &work->patch;
    sb_i64 rows = job->rows.size;
    sb_i64 columns = job->columns.size;
    sb_i64 line_bytes =
        (sb_lesser(job->plan->terms, SB_TILE_TERMS) + 1) * sb_format_bytes(job->format);
    patch->rows.format = patch->columns.format = job->format;
    patch->columns.panel_step = line_bytes * sb_panel_lines(job->format);
    patch->result_step = columns * sb_format_bytes(job->format) + SB_PANEL_BYTES;
    patch->result_format = (sb_format)job->plan->out.origins.kind;

    sb_i64 used = sizeof *space;
    work->row_panels = reserve(space, &used, rows * line_bytes);
    patch->columns.values =
        reserve(space, &used, (job->matvec ? PATCH_GRANULE : columns) * line_bytes);
    patch->results = reserve(space, &used, rows * patch->result_step);
    if (!job->plan->fixed) {
        /* This file has one lane, so these are the sizes for one line and one deepest output. */
        patch->row_surveys = reserve(space, &used, rows * (sb_i64)sizeof(sb_survey));
        patch->column_surveys = reserve(space, &used, columns * (sb_i64)sizeof(sb_survey));
        patch->doubtful_rows = reserve(space, &used, rows * (sb_i64)sizeof(bool));
        patch->tallies = reserve(space, &used, rows * columns * (sb_i64)sizeof(sb_tally));
    }
    return used;
}

/* Workspaces pass from one chunk to the next, since fresh memory is slow to touch. */
static void multiply_patches(void *context, sb_i64 start, sb_i64 end)
{
    matmul_job *job = context;
    if (job->failed)
        return;
    patch_job work = {.job = job};
    pthread_mutex_lock(&job->lock);
    workspace *space = job->idle;
    job->idle = space ? space->next : NULL;
    pthread_mutex_unlock(&job->lock);
    if (!space)
        space = aligned_alloc(SB_PANEL_BYTES, (size_t)lay_out(&work, NULL));
    if (!space) {
        job->failed = true;
        return;
    }

    lay_out(&work, space);
    for (sb_i64 i = start; i < end; i++)
        multiply_patch(&work, i);

    pthread_mutex_lock(&job->lock);
    space->next = job->idle;
    job->idle = space;
    pthread_mutex_unlock(&job->lock);
}

static bool suits_matvec(const sb_matmul_plan *plan, sb_format format)
{
    bool tall = plan->rows > plan->columns;
    sb_matrix large = sb_matrix_of(tall ? &plan->a : &plan->b, 0);
    return plan->fixed && sb_lesser(plan->rows, plan->columns) == 1 &&
           sb_is_native(large, format) &&
           sb_suits_vectors(large, plan->rows * plan->columns, plan->terms, format);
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
    return job->plan->matrices * job->rows.count * job->columns.count;
}

/* How many patches are worth a thread. */
static sb_i64 chunk_patches(const matmul_job *job)
{
    sb_i64 terms = sb_lesser(job->plan->terms, MATMUL_CHUNK) + OUTPUT_COST;
    sb_i64 rows = job->matvec ? MATVEC_COST : job->rows.size;
    return sb_divide_up(MATMUL_CHUNK, terms * rows * job->columns.size);
}

static void cut_outputs(matmul_job *job)
{
    const sb_matmul_plan *plan = job->plan;
    /* With an fma in software, a block of a whole patch would keep Ctrl-C waiting. */
    int most_rows = job->loops->lanes > 1 ? PATCH_ROWS : PATCH_GRANULE;
    job->rows = cut_axis(job->turned ? plan->columns : plan->rows, most_rows);
    job->columns =
        cut_axis(job->turned ? plan->rows : plan->columns,
                 (job->matvec ? SB_MATVEC_BYTES : PATCH_BYTES) / sb_format_bytes(job->format));
    while (chunk_patches(job) == 1 && count_patches(job) < sb_private_threads()) {
        cut *longer = job->rows.size > job->columns.size ? &job->rows : &job->columns;
        if (longer->size <= LEAST_PATCH_LINES)
            break;
        *longer = cut_axis(longer->length, longer->size / 2 + PATCH_GRANULE / 2);
    }
}

int sb_private_matmul(const void *plan)
{
    sb_isa isa = sb_current_isa();
    matmul_job job = {.plan = plan,
                      .loops = SB_FOR_ISA(isa, sb_loops),
                      .tiles = SB_FOR_ISA(isa, sb_matmul_loops),
                      .panels = SB_FOR_ISA(isa, sb_panel_loops),
                      .lock = PTHREAD_MUTEX_INITIALIZER};
    if (!job.plan->matrices || !job.plan->rows || !job.plan->columns)
        return true;
    job.format = job.plan->fixed ? (sb_format)job.plan->format : SB_FLOAT64;
    job.matvec = suits_matvec(job.plan, job.format) ? SB_FOR_ISA(isa, sb_matvec_loops) : NULL;
    job.turned = job.matvec ? job.plan->rows > 1 : should_turn(job.plan, job.format);
    cut_outputs(&job);
    sb_run_chunks(multiply_patches, &job, count_patches(&job), chunk_patches(&job));

    while (job.idle) {
        workspace *next = job.idle->next;
        free(job.idle);
        job.idle = next;
    }
    pthread_mutex_destroy(&job.lock);
    return !job.failed;
}

static void set_flat_stack(sb_stack *stack, const void *values, sb_format format, sb_i64 line_step,
                           sb_i64 item_step)
{
    sb_set_flat_view(&stack->origins, values, format, 1);
    stack->line_step = line_step * sb_format_bytes(format);
    stack->item_step = item_step * sb_format_bytes(format);
}

int sb_private_matmul_flat(int fixed, int format, long long rows, long long columns,
                           long long terms, void *out, const void *a, const void *b)
{
    sb_matmul_plan plan;
    plan.fixed = fixed;
    plan.format = format == SB_FLOAT64 ? SB_FLOAT64 : SB_FLOAT32;
    plan.matrices = 1;
    plan.rows = rows;
    plan.columns = columns;
    plan.terms = terms;
    set_flat_stack(&plan.out, out, format, columns, 1);
    set_flat_stack(&plan.a, a, format, terms, 1);
    set_flat_stack(&plan.b, b, format, 1, columns);
    return sb_private_matmul(&plan);
}
