#include "../middle_path.h"

#include <samebits/arith/rounding_test.h>
#include <samebits/middle/excess.h>

#include "../function_loops.h"

#if SB_LANES > 1

/* Returns false for a function that has none. */
SB_INLINE bool find_series(sb_series *series, int function, const sb_vf64 *arguments)
{
    const sb_vf64 x = arguments[0];
    switch (function) {
    case SB_FUNCTION_exp: *series = sb_exp_near_zero(sb_variable_of(x)); break;
    case SB_FUNCTION_expm1: *series = sb_expm1_near_zero(sb_variable_of(x)); break;
    case SB_FUNCTION_sigmoid: *series = sb_sigmoid_near_zero(sb_variable_of(x)); break;
    case SB_FUNCTION_cosh: *series = sb_cosine_near_zero(sb_variable_of(x), 1); break;
    case SB_FUNCTION_cos: *series = sb_cosine_near_zero(sb_variable_of(x), -1); break;
    case SB_FUNCTION_log1p: *series = sb_log1p_near_zero(sb_variable_of(x)); break;
    case SB_FUNCTION_log: *series = sb_log1p_near_zero(sb_variable_of(x - 1.0)); break;
    case SB_FUNCTION_pow: *series = sb_power_near_one(x, arguments[1]); break;
    case SB_FUNCTION_rsqrt: *series = sb_power_near_one(x, sb_splat(-0.5)); break;
    default: return false;
    }
    return true;
}

/* The float64 result rounds as the true value does, unless it is a midpoint of the format. */
SB_INLINE sb_decision by_way_of_float64(int function, const sb_vf64 *arguments, sb_format format)
{
    const sb_u64 least_margin = 2;
    sb_vf64 wide;
    SB_FOR_THIS_ISA(sb_function_loops)
        .map[function](SB_FLOAT64, SB_LANES, &wide,
                       &(sb_inputs){.arrays = {arguments, arguments + 1, arguments + 2}});
    return (sb_decision){wide, sb_test_narrow_or_subnormal(wide, least_margin, format).undecided};
}

SB_INLINE void take(sb_decision found, sb_vf64 *result, sb_mask *lanes)
{
    *result = sb_select(sb_and(*lanes, sb_not(found.undecided)), found.value, *result);
    *lanes = sb_and(*lanes, found.undecided);
}

void SB_FOR_THIS_ISA(sb_try_middle_path)(int function, const sb_vf64 arguments[SB_MAX_INPUTS],
                                         sb_format format, sb_vf64 *result, sb_mask *lanes)
{
    sb_series series;
    if (function == SB_FUNCTION_logaddexp) {
        sb_excess excess = sb_empty_excess();
        sb_excess_add(&excess, arguments[0], arguments[1]);
        take(sb_decide_excess(excess, format), result, lanes);
    } else if (find_series(&series, function, arguments)) {
        take(sb_decide_series(series, format), result, lanes);
    }
    if (format != SB_FLOAT64 && sb_any(*lanes))
        take(by_way_of_float64(function, arguments, format), result, lanes);
}

#endif
