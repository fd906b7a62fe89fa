#include "values.h"

#include "../runtime/dispatch.h"
#include "../runtime/workspace.h"

enum {
    GROWTH = 4,          /* of the general loop's turns */
    WIDENED_VALUES = 256 /* of each operand, on the stack; a multiple of every group */
};

sb_map_means sb_means_of(sb_isa isa, const sb_map_plan *plan)
{
    const sb_i64 function = plan->function;
    const sb_format format = (sb_format)plan->out.kind;
    sb_map_means means = {SB_FOR_ISA(isa, sb_loops), .general = NULL};
    if (function == SB_CONVERT)
        return means;
    if (sb_parts(&plan->out) > 1) {
        means.general = SB_FOR_ISA(isa, sb_complex_loops)->map[function];
        return means;
    }
    const sb_single_loops *singles = SB_FOR_ISA(isa, sb_single_loops);
    const bool in_singles = format != SB_FLOAT64 && singles->arithmetic.map[function];
    const sb_usual_loops *usual =
        in_singles ? &singles->arithmetic : SB_FOR_ISA(isa, sb_usual_loops);
    means.general = SB_FOR_ISA(isa, sb_function_loops)->map[function];
    means.usual = usual->map[function];
    means.group = usual->group;
    if (!in_singles && singles->narrow && format != SB_FLOAT64 && format != SB_FLOAT32)
        means.singles = singles;
    return means;
}

static void advance(sb_map_rest *rest, sb_i64 count)
{
    sb_i64 bytes = count * sb_format_bytes(rest->format);
    rest->count -= count;
    rest->out += bytes;
    for (int i = 0; i < SB_MAX_INPUTS && rest->inputs.arrays[i]; i++)
        rest->inputs.arrays[i] = (const char *)rest->inputs.arrays[i] + bytes;
}

static void take_general_turn(const sb_map_means *means, sb_map_rest *rest, sb_i64 count)
{
    if (!count)
        return;
    means->general(rest->format, count, rest->out, &rest->inputs);
    advance(rest, count);
}

/* Where the usual loop stops, the general one takes a turn. Its turns grow while the usual loop
   keeps stopping early, so that an array of special values pays for only a few tries. */
static void map_in_turns(const sb_map_means *means, sb_map_rest rest)
{
    for (sb_i64 turn = 0; means->usual && rest.count;) {
        sb_i64 done = means->usual(rest.format, rest.count, rest.out, &rest.inputs);
        advance(&rest, done);
        turn = sb_lesser(done >= turn ? means->group : GROWTH * turn, rest.count);
        take_general_turn(means, &rest, turn);
    }
    take_general_turn(means, &rest, rest.count);
}

/* Every midpoint of a 16-bit format is a float32. So the true value lies on the same side of each
   as the float32 result does, unless that is the midpoint itself. */
SB_OUTLINE void map_by_way_of_float32(const sb_map_means *means, sb_map_rest rest)
{
    _Alignas(SB_WORKSPACE_ALIGNMENT) float results[WIDENED_VALUES];
    _Alignas(SB_WORKSPACE_ALIGNMENT) float widened[SB_MAX_INPUTS][WIDENED_VALUES];
    while (rest.count) {
        const sb_i64 count = sb_lesser(rest.count, WIDENED_VALUES);
        sb_map_rest wide = {SB_FLOAT32, count, (char *)results, {{NULL}}};
        for (int i = 0; i < SB_MAX_INPUTS && rest.inputs.arrays[i]; i++) {
            means->loops->convert(count, widened[i], SB_FLOAT32, rest.inputs.arrays[i],
                                  rest.format);
            wide.inputs.arrays[i] = widened[i];
        }
        map_in_turns(means, wide);

        for (sb_i64 done = 0; done < count;) {
            sb_i64 sure =
                means->singles->narrow(rest.format, count - done, rest.out, results + done);
            sb_i64 turn = sb_lesser(means->singles->arithmetic.group, count - done - sure);
            advance(&rest, sure);
            take_general_turn(means, &rest, turn);
            done += sure + turn;
        }
    }
}

void sb_map_values(const sb_map_means *means, sb_map_rest rest)
{
    if (means->singles)
        map_by_way_of_float32(means, rest);
    else
        map_in_turns(means, rest);
}
