#include "small.h"

#include "../runtime/dispatch.h"

enum {
    LEAST_MATRICES = 8,
    MOST_FACTOR_ITEMS = 256, /* of both factors, so that the fixed method has one block */
    MOST_PRODUCTS = 768,     /* of one matrix product; beyond that, tiles are quicker */
    BATCH_ITEMS = 4096,      /* of the factors of the products that are taken at once */
    BATCH_GRANULE = 16,      /* products; a multiple of the lanes */
    SMALL_CHUNK = 1 << 18 /* products of items; about twice the time that a thread takes to start */
};

typedef struct {
    const sb_matmul_plan *plan;
    const sb_loops *loops;
    const sb_small_product_loops *products;
    int batch;
} small_job;

typedef struct {
    double *a, *b, *results;
    void *rounded;
} small_buffers;

static sb_i64 factor_items(const sb_matmul_plan *plan)
{
    return (plan->rows + plan->columns) * plan->terms;
}

bool sb_is_stack_of_small_products(const sb_matmul_plan *plan)
{
    return plan->matrices >= LEAST_MATRICES && SB_FOR_ISA(sb_current_isa(), sb_loops)->lanes > 1 &&
           plan->terms && plan->terms < MOST_FACTOR_ITEMS &&
           plan->rows + plan->columns <= MOST_FACTOR_ITEMS / plan->terms &&
           plan->rows * plan->columns * plan->terms <= MOST_PRODUCTS;
}

static small_buffers take_buffers(sb_workspace *space, const small_job *job)
{
    const sb_i64 bytes = job->batch * (sb_i64)sizeof(double);
    small_buffers buffers;
    buffers.a = sb_take(space, job->plan->rows * job->plan->terms * bytes);
    buffers.b = sb_take(space, job->plan->columns * job->plan->terms * bytes);
    buffers.results = sb_take(space, bytes);
    buffers.rounded = sb_take(space, bytes);
    return buffers;
}

/* Each item of a factor in turn, from all the matrices of the piece. */
static void read_factors(double *values, const sb_stack *stack, sb_i64 lines, sb_i64 terms,
                         sb_piece piece)
{
    const sb_matrix first = sb_matrix_of(stack, 0);
    sb_view across = stack->origins;
    for (sb_i64 line = 0; line < lines; line++) {
        for (sb_i64 k = 0; k < terms; k++, values += piece.padded) {
            across.address = (size_t)sb_factor_from(first, line, k).origin;
            across.alterations[0] = across.alterations[1] = stack->origins.alterations[k & 1];
            sb_read_piece(&across, piece, 0, values);
        }
    }
}

static void multiply_piece(const small_job *job, small_buffers buffers, sb_piece piece)
{
    const sb_matmul_plan *plan = job->plan;
    read_factors(buffers.a, &plan->a, plan->rows, plan->terms, piece);
    read_factors(buffers.b, &plan->b, plan->columns, plan->terms, piece);

    const sb_i64 line = plan->terms * piece.padded;
    const sb_matrix first = sb_matrix_of(&plan->out, 0);
    sb_view across = plan->out.origins;
    piece.format = (sb_format)across.kind;
    for (sb_i64 row = 0; row < plan->rows; row++) {
        for (sb_i64 column = 0; column < plan->columns; column++) {
            job->products->find(buffers.results, buffers.a + row * line, buffers.b + column * line,
                                piece.padded, plan);
            job->loops->convert(piece.padded, buffers.rounded, piece.format, buffers.results,
                                SB_FLOAT64);
            across.address = (size_t)sb_matrix_from(first, row, column).origin;
            sb_write_piece(&across, piece, NULL, buffers.rounded);
        }
    }
}

static void multiply_range(void *argument, sb_workspace space, sb_i64 start, sb_i64 end)
{
    const small_job *job = argument;
    const small_buffers buffers = take_buffers(&space, job);
    for (; start < end; start += job->batch) {
        int count = (int)sb_lesser(end - start, job->batch);
        multiply_piece(job, buffers,
                       sb_make_piece(job->loops, SB_FLOAT64, start, count, job->loops->lanes));
    }
}

bool sb_multiply_small_products(sb_context *context, const sb_matmul_plan *plan)
{
    const sb_isa isa = sb_current_isa();
    const sb_i64 batch = sb_lesser(BATCH_ITEMS / factor_items(plan), plan->matrices);
    small_job job = {plan, SB_FOR_ISA(isa, sb_loops), SB_FOR_ISA(isa, sb_small_product_loops),
                     (int)sb_divide_up(batch, BATCH_GRANULE) * BATCH_GRANULE};
    sb_workspace measured = {0};
    take_buffers(&measured, &job);
    if (!sb_reserve(context, measured))
        return false;
    const sb_i64 products = job.batch * plan->rows * plan->columns * plan->terms;
    sb_run_chunks(context, multiply_range, &job, plan->matrices,
                  sb_divide_up(SMALL_CHUNK, products) * job.batch);
    return true;
}
