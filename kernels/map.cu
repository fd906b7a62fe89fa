/* One elementwise function in one format, named by SB_KERNEL_LANES, SB_KERNEL_FIRST (which picks
   its arguments) and SB_KERNEL_FORMAT. Without a function, it converts. */
#include <samebits/elementary/elementary.h>

#include "items.cuh"

#define INPUT(number) sb_read_item(&plan.inputs[number], i, SB_KERNEL_FORMAT)

extern "C" __global__ void sb_map(const __grid_constant__ sb_map_plan plan)
{
    for (sb_i64 i = sb_thread_index(); i < plan.count; i += sb_thread_count()) {
        if (!sb_is_selected(&plan.where, i))
            continue;
#ifdef SB_KERNEL_LANES
        sb_vf64 result =
            SB_KERNEL_LANES(SB_KERNEL_FIRST(INPUT(0), INPUT(1), INPUT(2)), SB_KERNEL_FORMAT);
#else
        sb_vf64 result = sb_canonical(INPUT(0));
#endif
        sb_write_item(&plan.out, i, result, SB_KERNEL_FORMAT);
    }
}
