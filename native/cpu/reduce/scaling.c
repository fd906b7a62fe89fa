#include "scaling.h"

#include <samebits/sum/column_scale.h>

enum {
    MOST_SAMPLES = 64,
    TERMS_PER_SAMPLE = 256, /* so that the look costs little */

    /* Exponents. Beyond the first, squares leave the range of the first tier. Below minus the
       second, a sum's low parts may be subnormal. Above it, a line is likely to have a term that is
       too large for its estimate. */
    SQUARED_LIMIT = 370,
    SUMMED_LIMIT = 800
};

static bool has_squares(const sb_reduce_plan *plan)
{
    return plan->reduction == SB_NORM_2 || sb_is_spread((sb_reduction)plan->reduction);
}

static bool can_scale(const sb_reduce_plan *plan)
{
    return sb_can_be_scaled((sb_reduction)plan->reduction) && plan->x.kind == SB_FLOAT64 &&
           !plan->x.swapped && plan->out.kind == SB_FLOAT64 && !plan->complex_terms &&
           !sb_is_present(&plan->y);
}

bool sb_seems_to_need_scaling(const sb_reduce_plan *plan, bool in_lines, sb_i64 start, sb_i64 end)
{
    if (!can_scale(plan))
        return false;
    const sb_i64 samples = sb_lesser((end - start) * plan->terms / TERMS_PER_SAMPLE, MOST_SAMPLES);
    sb_u64 largest = 0;
    for (sb_i64 i = 0; i < samples; i++) {
        double term;
        SB_COPY(&term, sb_item_address(&plan->x, start * plan->terms + i), sizeof term);
        if (sb_is_finite(term) && sb_magnitude_bits(term) > largest)
            largest = sb_magnitude_bits(term);
    }
    const int exponent = sb_exponent(sb_double_from_bits(largest));
    const int limit = has_squares(plan) ? SQUARED_LIMIT : SUMMED_LIMIT;
    return largest && (exponent < -limit || (exponent > limit && (in_lines || has_squares(plan))));
}

bool sb_may_gain_from_scaling(const sb_reduce_plan *plan)
{
    return has_squares(plan) && can_scale(plan);
}
