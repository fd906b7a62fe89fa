/* Random numbers from the distribution SB_KERNEL_DISTRIBUTION, a thread for each. */
#include <samebits/random/distributions.h>

#include "runs.cuh"

SB_INLINE sb_u64 sb_parameter_at(const sb_parameter &parameter, sb_i64 item)
{
    return sb_is_present(&parameter.view) ? sb_fetch_item(parameter.view, item) : parameter.word;
}

SB_INLINE sb_vf64 sb_standard_value(sb_draw draw, sb_format format)
{
    if (SB_KERNEL_DISTRIBUTION == SB_UNIFORM)
        return sb_standard_uniform(draw, format);
    sb_vf64 exponential = sb_standard_exponential(draw);
    return SB_KERNEL_DISTRIBUTION == SB_NORMAL ? sb_box_muller(exponential, sb_random_sine(draw))
                                               : exponential;
}

SB_INLINE sb_u64 sb_random_item(const sb_random_plan &plan, sb_i64 item)
{
    sb_draw draw = sb_philox(plan.key, plan.stream, plan.position + (sb_u64)item);
    sb_u64 first = sb_parameter_at(plan.first, item);
    sb_u64 second = sb_parameter_at(plan.second, item);
    if (SB_KERNEL_DISTRIBUTION == SB_INTEGERS)
        return sb_random_integer(draw.high, draw.low, first, second);
    sb_format format = (sb_format)plan.out.kind;
    sb_vf64 standard = sb_standard_value(draw, format);
    return sb_encode(sb_place_value(SB_KERNEL_DISTRIBUTION, standard, first, second), format);
}

extern "C" __global__ void __launch_bounds__(SB_BLOCK_THREADS)
    sb_random(const __grid_constant__ sb_random_plan plan)
{
    for (sb_i64 item = sb_thread_index(); item < plan.count; item += sb_thread_count())
        sb_set_item_bits(sb_locate(plan.out, item).address, plan.out.item_bytes,
                         sb_random_item(plan, item));
}
