/* Elementwise functions over arrays. */
#include "function_loops.h"
#include "private.h"
#include "staging.h"
#include "threads.h"

/* About twice the time that it takes to start and join a thread, for the fastest function. */
enum { MAP_CHUNK = 1 << 17 };

/* No function leaves its vector path for this argument. */
#define FILLER 0.5

typedef struct {
    const sb_map_plan *plan;
    const sb_loops *loops;
    const sb_function_loops *functions;
} map_job;

static void map_piece(const map_job *job, sb_piece piece)
{
    const sb_map_plan *plan = job->plan;
    sb_buffer buffers[SB_MAX_INPUTS];
    sb_inputs inputs = {{NULL}};
    for (int i = 0; i < SB_MAX_INPUTS && sb_is_present(&plan->inputs[i]); i++) {
        inputs.arrays[i] = sb_in_place(&plan->inputs[i], piece);
        if (!inputs.arrays[i])
            inputs.arrays[i] = sb_read_piece(&plan->inputs[i], piece, FILLER, &buffers[i]);
    }

    bool masked = sb_is_present(&plan->where);
    void *out = masked ? NULL : sb_in_place(&plan->out, piece);
    void *results = out ? out : buffers;
    if (plan->function == SB_CONVERT)
        piece.loops->convert(piece.padded, results, piece.format, inputs.arrays[0], piece.format);
    else
        job->functions->map[plan->function](piece.format, piece.padded, results, &inputs);
    if (out)
        return;

    unsigned char mask[SB_BLOCK_TERMS];
    if (masked)
        sb_read_mask(&plan->where, piece, mask);
    sb_write_piece(&plan->out, piece, masked ? mask : NULL, results);
}

static void map_range(void *context, sb_i64 start, sb_i64 end)
{
    const map_job *job = context;
    sb_format format = (sb_format)job->plan->out.kind;
    while (start < end) {
        sb_piece piece = sb_first_piece(job->loops, format, start, end, job->loops->lanes);
        map_piece(job, piece);
        start += piece.count;
    }
}

void sb_private_map(const void *plan)
{
    sb_isa isa = sb_current_isa();
    map_job job = {plan, SB_FOR_ISA(isa, sb_loops), SB_FOR_ISA(isa, sb_function_loops)};
    sb_run_chunks(map_range, &job, job.plan->count, MAP_CHUNK);
}

void sb_private_map_flat(int function, int format, long long count, void *out, const void *x,
                         const void *y, const void *z)
{
    sb_map_plan plan;
    plan.function = function;
    plan.count = count;
    sb_set_flat_view(&plan.out, out, format, count);
    sb_set_flat_view(&plan.where, NULL, format, count);
    sb_set_flat_view(&plan.inputs[0], x, format, count);
    sb_set_flat_view(&plan.inputs[1], y, format, count);
    sb_set_flat_view(&plan.inputs[2], z, format, count);
    sb_private_map(&plan);
}
