/* The public elementwise functions, on scalars. Each runs one vector through the array loop. */
#include "fp_mode.h"
#include "function_loops.h"
#include "loops.h"
#include "private.h"

enum { MOST_LANES = 8 };

#define SPARE_LANES SB_FILLER, SB_FILLER, SB_FILLER, SB_FILLER, SB_FILLER, SB_FILLER, SB_FILLER
#define LANES(x) {x, SPARE_LANES}

static void evaluate(int function, sb_format format, void *out, const sb_inputs *inputs)
{
    sb_isa isa = sb_current_isa();
    /* It is volatile so that it cannot be inlined; see fp_mode.h. */
    sb_map_loop *volatile loop = SB_FOR_ISA(isa, sb_function_loops)->map[function];
    sb_fp_mode saved = sb_set_default_fp_mode();
    loop(format, SB_FOR_ISA(isa, sb_loops)->lanes, out, inputs);
    sb_restore_fp_mode(saved);
}

/* NOLINTBEGIN(bugprone-macro-parentheses): `type` is a type */
#define DEFINE_CALL(name, arity, suffix, type, format)                                             \
    type sb_##name##_##suffix(SB_FIRST_##arity(type x, type y, type z))                            \
    {                                                                                              \
        type in[][MOST_LANES] = {SB_FIRST_##arity(LANES(x), LANES(y), LANES(z))};                  \
        type out[MOST_LANES];                                                                      \
        sb_inputs inputs = {{SB_FIRST_##arity(in[0], in[1], in[2])}};                              \
        evaluate(SB_FUNCTION_##name, format, out, &inputs);                                        \
        return out[0];                                                                             \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

#define DEFINE_CALLS(name, arity)                                                                  \
    DEFINE_CALL(name, arity, f64, double, SB_FLOAT64)                                              \
    DEFINE_CALL(name, arity, f32, float, SB_FLOAT32)

SB_FUNCTIONS(DEFINE_CALLS)
