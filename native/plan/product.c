#include "product.h"

#include <samebits/sum/block.h>

#include "formats.h"

enum {
    /* From this many terms on, dot products win if a tile would have no more than FEW_OUTPUTS to
       fill it, or a single line whose terms are contiguous. */
    MANY_TERMS = 512,
    FEW_OUTPUTS = 8,
    SHARED_TERMS = 1 << 17 /* the same for a matrix that is read in place: threads share these */
};

enum { OUT, A, B, MATRICES };

/* An axis of the result, with each array's stride along it. */
typedef struct {
    sb_i64 length, strides[MATRICES];
} shared_axis;

typedef struct {
    int count;
    shared_axis axes[SB_MAX_RANK];
} axis_list;

static void append(axis_list *list, shared_axis axis)
{
    shared_axis *outer = &list->axes[sb_imax(list->count - 1, 0)];
    bool merges = list->count > 0;
    for (int i = 0; i < MATRICES && merges; i++)
        merges = outer->strides[i] == axis.length * axis.strides[i];
    if (merges) {
        axis.length *= outer->length;
        *outer = axis;
    } else {
        list->axes[list->count++] = axis;
    }
}

/* Takes from the list the longest axis along which this factor is broadcast. */
static shared_axis take_lines(axis_list *list, int other_factor)
{
    shared_axis *longest = NULL;
    for (shared_axis *axis = list->axes; axis < list->axes + list->count; axis++)
        if (!axis->strides[other_factor] && (!longest || axis->length >= longest->length))
            longest = axis;
    shared_axis lines = longest ? *longest : (shared_axis){1, {0}};
    if (longest)
        longest->length = 1;
    return lines;
}

bool sb_plan_tiles(const sb_call *call, const sb_outline *outline, int reduction,
                   const sb_operand *out, const sb_parting *parting, sb_matmul_plan *plan)
{
    const sb_operand *arrays[MATRICES] = {out, &call->inputs[0], &call->inputs[1]};
    int summed = outline->rank - 1;
    bool has_parts = parting->axis == SB_PARTS_AS_TERMS;
    axis_list stack;
    stack.count = 0;
    for (int i = 0; i < summed; i++) {
        shared_axis axis = {outline->lengths[i], {0}};
        for (int j = 0; j < MATRICES; j++)
            axis.strides[j] = sb_stride(outline, arrays[j], i);
        if (axis.length != 1)
            append(&stack, axis);
    }
    shared_axis rows = take_lines(&stack, B), columns = take_lines(&stack, A);

    plan->fixed = sb_is_fixed(reduction);
    plan->format = sb_working_format(outline, reduction);
    plan->rows = rows.length;
    plan->columns = columns.length;
    plan->matrices = sb_count_along(outline, SB_KEPT_AXES) / (rows.length * columns.length);
    plan->terms = outline->lengths[summed] * (has_parts ? 2 : 1);
    plan->out.line_step = rows.strides[OUT];
    plan->out.item_step = columns.strides[OUT];
    plan->a.line_step = rows.strides[A];
    plan->a.item_step = sb_stride(outline, arrays[A], summed);
    plan->b.line_step = columns.strides[B];
    plan->b.item_step = sb_stride(outline, arrays[B], summed);

    sb_stack *stacks[MATRICES] = {&plan->out, &plan->a, &plan->b};
    sb_taking takings[MATRICES] = {parting->out, parting->x, parting->y};
    bool fits = true;
    for (int j = 0; j < MATRICES; j++) {
        sb_view *origins = &stacks[j]->origins;
        sb_i64 part_step = sb_start_part_view(origins, arrays[j], takings[j]);
        stacks[j]->pair_gap = 0;
        if (has_parts && j != OUT) {
            stacks[j]->pair_gap = stacks[j]->item_step - 2 * part_step;
            stacks[j]->item_step = part_step;
        }
        for (int i = stack.count - 1; i >= 0; i--)
            fits &= sb_wrap_view(origins, stack.axes[i].length, stack.axes[i].strides[j]);
    }
    return fits;
}

static bool has_contiguous_terms(const sb_stack *factor)
{
    return factor->item_step == factor->origins.item_bytes && !factor->pair_gap;
}

bool sb_suits_dot_products(const sb_matmul_plan *plan)
{
    if (plan->fixed)
        return false;
    if (plan->rows * plan->columns <= FEW_OUTPUTS)
        return plan->terms >= MANY_TERMS;
    const sb_view *matrix = plan->rows > 1 ? &plan->a.origins : &plan->b.origins;
    bool in_place = matrix->kind < SB_SIGNED && !matrix->swapped && !sb_is_altered(matrix);
    return sb_lesser(plan->rows, plan->columns) == 1 && has_contiguous_terms(&plan->a) &&
           has_contiguous_terms(&plan->b) && plan->terms >= (in_place ? SHARED_TERMS : MANY_TERMS);
}
