#include "run.h"

#include <errno.h>
#include <stdlib.h>

#include "../../plan/plans.h"
#include "../bins/bins.h"
#include "../map/map.h"
#include "../matmul/multiply.h"
#include "../random/random.h"
#include "../reduce/reduce.h"
#include "../reduce/words.h"
#include "../runtime/watch.h"
#include "../scan/cumsum.h"
#include "../softmax/softmax.h"
#include "integers.h"

/* Refuses the wide integers that the call may not take, and says whether it has any. */
static sb_refusal check_terms(const sb_call *call, sb_outline *outline, bool *has_wide)
{
    *has_wide = false;
    for (int i = 0; i < sb_term_inputs(call) && outline->wide_rule != SB_WIDE_ROUNDED; i++) {
        const sb_operand *input = &call->inputs[i];
        if (!sb_can_be_wide(input->element.kind, sb_item_bytes(input)))
            continue;
        sb_reading reading;
        if (!sb_plan_reading(call, outline, input, &reading))
            return SB_REFUSAL_RANK;
        *has_wide = sb_has_wide_integer(&reading);
        if (*has_wide && outline->wide_rule == SB_WIDE_REFUSED)
            return sb_refuse(outline, SB_REFUSAL_WIDE_INTEGER, input);
    }
    return SB_REFUSAL_NONE;
}

/* The driver is quicker where it knows that no index is negative. */
static sb_refusal check_indices(const sb_call *call, sb_outline *outline, sb_plan *plan)
{
    for (int i = 0; i < call->axis_count; i++) {
        const sb_operand *input = &call->inputs[i + 1];
        sb_reading reading;
        if (!sb_plan_reading(call, outline, input, &reading))
            return SB_REFUSAL_RANK;
        sb_index_range range = sb_range_of_indices(&reading);
        bool may_be_negative = *call->codes == SB_BINS_ADD_AT;
        if (range.reach > (sb_u64)call->outputs->shape[call->axes[i]] ||
            (range.has_negatives && !may_be_negative))
            return sb_refuse(outline, SB_REFUSAL_INDEX, input);
        sb_plan_indices(plan)[i].has_negatives = range.has_negatives;
    }
    return SB_REFUSAL_NONE;
}

/* Returns false if memory ran out. */
static bool drive(sb_context *context, sb_plan *plan, bool has_wide)
{
    switch (plan->kind) {
    case SB_PLAN_MAP: return sb_map(context, &plan->map);
    case SB_PLAN_REDUCE:
        return has_wide || sb_has_low_words(&plan->reduce)
                   ? sb_reduce_by_partials(context, &plan->reduce)
                   : sb_reduce_terms(context, &plan->reduce);
    case SB_PLAN_SOFTMAX: return sb_softmax_family(context, &plan->reduce);
    case SB_PLAN_PRODUCT:
        return sb_multiply_and_add(context, &plan->product.tiles, SB_PLAIN_PRODUCT);
    case SB_PLAN_SCAN: return sb_scan(context, &plan->scan);
    case SB_PLAN_BINS: return sb_add_to_bins(context, &plan->bins, sb_plan_indices(plan));
    case SB_PLAN_DRAW: return sb_draw_values(context, &plan->draw);
    default: return true;
    }
}

typedef struct {
    const sb_call *call;
    sb_outline *outline;
    sb_partials *partials; /* null unless the call has no output */
    sb_refusal *refusal;
} run_job;

/* Returns false if memory ran out. */
static bool run_plans(sb_context *context, const run_job *job, sb_plan *plan)
{
    const sb_call *call = job->call;
    bool has_wide, is_bins = call->family == SB_FAMILY_BINS;
    *job->refusal = check_terms(call, job->outline, &has_wide);
    int count = sb_imax(call->output_count, 1) * sb_plans_per_output(call, job->outline);
    for (int i = 0; i < count && !*job->refusal; i++) {
        *job->refusal = sb_private_plan(call, job->outline, i, plan);
        if (!*job->refusal && is_bins)
            *job->refusal = check_indices(call, job->outline, plan);

        /* A look at the integers that was given up has proved nothing. */
        bool may_be_stopped = is_bins || has_wide || i;
        if (*job->refusal || (may_be_stopped && sb_is_stopped()))
            break;
        if (plan->kind == SB_PLAN_NONE)
            continue;
        if (!(job->partials ? sb_make_partials(context, &plan->reduce, job->partials)
                            : drive(context, plan, has_wide)))
            return false;
    }
    return true;
}

static bool run_in_context(sb_context *context, const void *argument)
{
    const run_job *job = argument;
    sb_plan usual;
    if (sb_plan_bytes(job->call) == sizeof usual)
        return run_plans(context, job, &usual);
    sb_plan *larger = malloc(sb_plan_bytes(job->call));
    bool done = larger && run_plans(context, job, larger);
    free(larger);
    return done;
}

sb_refusal sb_private_run(const sb_call *call, sb_outline *outline, sb_partials *partials)
{
    sb_refusal refusal = SB_REFUSAL_NONE;
    int saved_errno = errno;
    bool done = sb_with_context(run_in_context, &(run_job){call, outline, partials, &refusal});
    errno = saved_errno;
    return done ? refusal : SB_REFUSAL_MEMORY;
}
