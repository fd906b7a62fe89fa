#include "../middle_path.h"

#include <samebits/middle/excess.h>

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

void SB_FOR_THIS_ISA(sb_try_middle_path)(int function, const sb_vf64 *arguments, sb_format format,
                                         sb_vf64 *result, sb_mask *lanes)
{
    sb_series series;
    sb_decision found;
    if (function == SB_FUNCTION_logaddexp) {
        sb_excess excess = sb_empty_excess();
        sb_excess_add(&excess, arguments[0], arguments[1]);
        found = sb_decide_excess(excess, format);
    } else if (find_series(&series, function, arguments)) {
        found = sb_decide_series(series, format);
    } else {
        return;
    }
    *result = sb_select(sb_and(*lanes, sb_not(found.undecided)), found.value, *result);
    *lanes = sb_and(*lanes, found.undecided);
}

#endif
