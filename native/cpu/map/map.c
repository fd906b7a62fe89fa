#include "map.h"

#include <string.h>

#include "../runtime/context.h"
#include "../runtime/dispatch.h"
#include "../runtime/staging.h"
#include "values.h"

/* About twice the time that it takes to start and join a thread. */
enum {
    FUNCTION_CHUNK = 1 << 17,  /* items, for the fastest function */
    ARITHMETIC_CHUNK = 1 << 21 /* bytes of results, since memory sets the pace */
};

typedef struct {
    const sb_map_plan *plan;
    const sb_loops *loops;
    sb_map_means means;
    int parts;            /* of a result */
    sb_i64 staged_values; /* the most that a buffer must take */
    bool is_plain;        /* every operand is, or is a real constant */
} map_job;

/* A broadcast number is the same in every piece. */
static bool is_constant(const sb_view *view)
{
    return view->rank == 1 && view->axes[0].stride == 0;
}

/* The loops of real functions need only a granule of it. */
static bool is_real_constant(const sb_map_plan *plan, const sb_view *view)
{
    return is_constant(view) && !sb_is_altered(view) && sb_parts(view) == 1 &&
           sb_parts(&plan->out) == 1 && plan->function != SB_CONVERT;
}

/* What a range's pieces share. No piece is longer than the first. */
typedef struct {
    void *operands[SB_MAX_INPUTS], *results;
    sb_inputs inputs;
    sb_i64 pause; /* see sb_map_values */
} map_buffers;

SB_INLINE map_buffers take_buffers(sb_workspace *space, const map_job *job)
{
    map_buffers buffers = {.results = sb_take_buffer(space, job->staged_values)};
    for (int i = 0; i < SB_MAX_INPUTS && sb_is_present(&job->plan->inputs[i]); i++)
        buffers.operands[i] = sb_take_buffer(space, job->staged_values);
    return buffers;
}

/* Makes each of the buffer's real values x + 0i. */
SB_INLINE void add_imaginary_parts_as(size_t bytes, char *buffer, size_t count)
{
    for (size_t i = count; i-- > 0;) {
        memmove(buffer + 2 * i * bytes, buffer + i * bytes, bytes);
        memset(buffer + (2 * i + 1) * bytes, 0, bytes);
    }
}

static const void *read_input(const map_job *job, const sb_view *view, sb_piece piece, void *buffer)
{
    if (sb_parts(view) == job->parts) {
        const void *values = sb_in_place(view, piece);
        return values ? values : sb_read_piece(view, piece, SB_FILLER, buffer);
    }
    char *values = sb_read_piece(view, piece, SB_FILLER, buffer);
    if (piece.format == SB_FLOAT64)
        add_imaginary_parts_as(sizeof(double), values, (size_t)piece.padded);
    else
        add_imaginary_parts_as(sizeof(float), values, (size_t)piece.padded);
    return values;
}

static void map_piece(const map_job *job, sb_piece piece, map_buffers *buffers)
{
    const sb_map_plan *plan = job->plan;
    const void **arrays = buffers->inputs.arrays;
    for (int i = 0; i < SB_MAX_INPUTS && sb_is_present(&plan->inputs[i]); i++) {
        if (!arrays[i] || !is_constant(&plan->inputs[i]))
            arrays[i] = read_input(job, &plan->inputs[i], piece, buffers->operands[i]);
    }

    bool masked = sb_is_present(&plan->where);
    void *out = masked ? NULL : sb_in_place(&plan->out, piece);
    void *results = out ? out : buffers->results;
    if (plan->function == SB_CONVERT)
        piece.loops->convert((sb_i64)piece.padded * job->parts, results, piece.format, arrays[0],
                             piece.format);
    else
        sb_map_values(&job->means,
                      (sb_map_rest){piece.format, piece.padded, results, buffers->inputs},
                      &buffers->pause);
    if (out)
        return;

    unsigned char mask[SB_BLOCK_TERMS];
    if (masked)
        sb_read_mask(&plan->where, piece, mask);
    sb_write_piece(&plan->out, piece, masked ? mask : NULL, results);
}

/* Whole vectors of plain operands need no pieces. Returns where it stopped. */
static sb_i64 map_plain_range(const map_job *job, const map_buffers *buffers, sb_i64 start,
                              sb_i64 end)
{
    const sb_map_plan *plan = job->plan;
    const sb_i64 count = (end - start) & -job->loops->lanes;
    if (!count)
        return start;
    sb_map_rest rest = {.format = (sb_format)plan->out.kind,
                        .count = count,
                        .out = sb_item_address(&plan->out, start)};
    const sb_piece granule =
        sb_make_piece(job->loops, rest.format, start, (int)sb_lesser(count, SB_LONGEST_GRANULE),
                      job->loops->lanes);
    for (int i = 0; i < SB_MAX_INPUTS && sb_is_present(&plan->inputs[i]); i++) {
        const sb_view *view = &plan->inputs[i];
        rest.inputs.are_constant[i] = is_real_constant(plan, view);
        rest.inputs.arrays[i] = rest.inputs.are_constant[i]
                                    ? sb_read_piece(view, granule, SB_FILLER, buffers->operands[i])
                                    : sb_item_address(view, start);
    }
    sb_map_values(&job->means, rest, &(sb_i64){0});
    return start + count;
}

static void map_range(void *argument, sb_workspace space, sb_i64 start, sb_i64 end)
{
    const map_job *job = argument;
    sb_format format = (sb_format)job->plan->out.kind;
    map_buffers buffers = take_buffers(&space, job);
    if (job->is_plain && job->plan->function != SB_CONVERT)
        start = map_plain_range(job, &buffers, start, end);
    int most_items = job->parts > 1 ? SB_BLOCK_TERMS / 2 : SB_BLOCK_TERMS;
    while (start < end) {
        sb_i64 stop = sb_lesser(end, start + most_items);
        sb_piece piece = sb_first_piece(job->loops, format, start, stop, job->loops->lanes);
        map_piece(job, piece, &buffers);
        start += piece.count;
    }
}

static bool has_plain_operands(const sb_map_plan *plan)
{
    sb_format format = (sb_format)plan->out.kind;
    bool plain = !sb_is_present(&plan->where) && sb_is_plain(&plan->out, format);
    for (int i = 0; i < SB_MAX_INPUTS && sb_is_present(&plan->inputs[i]); i++)
        plain = plain && (is_real_constant(plan, &plan->inputs[i]) ||
                          (sb_is_plain(&plan->inputs[i], format) &&
                           plan->inputs[i].item_bytes == plan->out.item_bytes));
    return plain;
}

static sb_i64 chunk_of(const sb_map_plan *plan)
{
    bool is_arithmetic = sb_is_arithmetic(plan->function) || plan->function == SB_CONVERT;
    return is_arithmetic ? ARITHMETIC_CHUNK / plan->out.item_bytes : FUNCTION_CHUNK;
}

bool sb_map(sb_context *context, const sb_map_plan *plan)
{
    sb_isa isa = sb_current_isa();
    int parts = sb_parts(&plan->out);
    sb_i64 values = sb_lesser(plan->count, SB_BLOCK_TERMS) * parts;
    bool is_plain = has_plain_operands(plan);
    bool stages_little = values <= SB_LONGEST_GRANULE || is_plain;
    map_job job = {plan,
                   SB_FOR_ISA(isa, sb_loops),
                   sb_means_of(isa, plan),
                   parts,
                   stages_little ? SB_LONGEST_GRANULE : values,
                   is_plain};
    sb_workspace measured = {0};
    take_buffers(&measured, &job);
    if (!sb_reserve(context, measured))
        return false;
    sb_run_chunks(context, map_range, &job, plan->count, chunk_of(plan));
    return true;
}
