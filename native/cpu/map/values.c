#include "values.h"

#include "../runtime/dispatch.h"
#include "../runtime/workspace.h"

enum {
    GROWTH = 4,           /* of the general loop's turns */
    BREAK_EVEN = 4,       /* the singles path gains if under one value in so many is undecided */
    PAUSE = 32,           /* after it did not gain, over the length of its turn */
    WIDENED_VALUES = 1024 /* of all the operands, on the stack */
};

#define IS_FUNCTION(name, arity) function == SB_FUNCTION_##name ||

bool sb_is_arithmetic(sb_i64 function) { return SB_BASIC_FUNCTIONS(IS_FUNCTION) false; }

/* Arithmetic waits for memory. NumPy's arrays seldom start on a cache line, so every AVX-512 vector
   would straddle two, which is slower than twice as many of AVX2's. */
static sb_isa quickest_isa(sb_isa isa, sb_i64 function, sb_format format)
{
    const bool is_wide = format == SB_FLOAT64 || format == SB_FLOAT32;
    const bool is_one_step = function != SB_FUNCTION_fma || format == SB_FLOAT64;
    return isa == SB_ISA_AVX512 && is_wide && sb_is_arithmetic(function) && is_one_step
               ? SB_ISA_AVX2
               : isa;
}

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
    isa = quickest_isa(isa, function, format);
    const sb_single_loops *singles = SB_FOR_ISA(isa, sb_single_loops);
    const bool in_singles = format != SB_FLOAT64 && singles->arithmetic.map[function];
    const sb_usual_loops *usual =
        in_singles ? &singles->arithmetic : SB_FOR_ISA(isa, sb_usual_loops);
    means.general = SB_FOR_ISA(isa, sb_function_loops)->map[function];
    means.usual = usual->map[function];
    means.group = usual->group;
    if (format != SB_FLOAT64)
        means.singles_path = SB_FOR_ISA(isa, sb_singles_path_loops)->map[function];
    if (!in_singles && singles->narrow && format != SB_FLOAT64 && format != SB_FLOAT32)
        means.narrowing = singles;
    return means;
}

/* It is wrong for complex values, but they take only one turn. */
static void advance(sb_map_rest *rest, sb_i64 count)
{
    sb_i64 bytes = count * sb_format_bytes(rest->format);
    rest->count -= count;
    rest->out += bytes;
    for (int i = 0; i < SB_MAX_INPUTS && rest->inputs.arrays[i]; i++)
        rest->inputs.arrays[i] =
            (const char *)rest->inputs.arrays[i] + sb_input_index(&rest->inputs, i, bytes);
}

static void take_general_turn(const sb_map_means *means, sb_map_rest *rest, sb_i64 count)
{
    if (!count)
        return;
    means->general(rest->format, count, rest->out, &rest->inputs);
    advance(rest, count);
}

/* Does the first `count` values. Where the usual loop stops, the general one takes a turn. Its
   turns grow while the usual loop keeps stopping early, so that an array of special values pays for
   only a few tries. */
static void map_in_turns(const sb_map_means *means, sb_map_rest *rest, sb_i64 count)
{
    for (sb_i64 turn = 0; means->usual && count;) {
        sb_i64 done = means->usual(rest->format, count, rest->out, &rest->inputs);
        advance(rest, done);
        turn = sb_lesser(done >= turn ? means->group : GROWTH * turn, count - done);
        take_general_turn(means, rest, turn);
        count -= done + turn;
    }
    take_general_turn(means, rest, count);
}

/* The singles path goes first, but pauses where the arguments do not suit it. */
static void map_wide_values(const sb_map_means *means, sb_map_rest *rest, sb_i64 *pause)
{
    while (means->singles_path && rest->count > *pause) {
        map_in_turns(means, rest, *pause);
        sb_singles_progress turn =
            means->singles_path(rest->count, (float *)rest->out, &rest->inputs);
        advance(rest, turn.done);
        *pause = turn.undecided * BREAK_EVEN > turn.done ? PAUSE * turn.done : 0;
        if (!turn.done)
            break;
    }
    *pause -= sb_lesser(*pause, rest->count);
    map_in_turns(means, rest, rest->count);
}

/* Every midpoint of a 16-bit format is a float32. So the true value lies on the same side of each
   as the float32 result does, unless that is the midpoint itself. */
SB_OUTLINE void map_by_way_of_float32(const sb_map_means *means, sb_map_rest *rest, sb_i64 *pause)
{
    _Alignas(SB_WORKSPACE_ALIGNMENT) float results[WIDENED_VALUES]; /* and then the inputs */
    const sb_i64 most = WIDENED_VALUES / (rest->inputs.arrays[1] ? SB_MAX_INPUTS + 1 : 2);
    while (rest->count) {
        const sb_i64 count = sb_lesser(rest->count, most);
        sb_map_rest wide = {SB_FLOAT32, count, (char *)results, rest->inputs};
        for (int i = 0; i < SB_MAX_INPUTS && rest->inputs.arrays[i]; i++) {
            float *widened = results + (i + 1) * most;
            sb_i64 given =
                rest->inputs.are_constant[i] ? sb_lesser(count, SB_LONGEST_GRANULE) : count;
            means->loops->convert(given, widened, SB_FLOAT32, rest->inputs.arrays[i], rest->format);
            wide.inputs.arrays[i] = widened;
        }
        map_wide_values(means, &wide, pause);

        for (sb_i64 done = 0; done < count;) {
            sb_i64 sure =
                means->narrowing->narrow(rest->format, count - done, rest->out, results + done);
            sb_i64 turn = sb_lesser(means->narrowing->arithmetic.group, count - done - sure);
            advance(rest, sure);
            take_general_turn(means, rest, turn);
            done += sure + turn;
        }
    }
}

void sb_map_values(const sb_map_means *means, sb_map_rest rest, sb_i64 *pause)
{
    if (means->narrowing)
        map_by_way_of_float32(means, &rest, pause);
    else
        map_wide_values(means, &rest, pause);
}
