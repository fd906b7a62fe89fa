/* One elementwise function in one format, named by SB_KERNEL_LANES and SB_KERNEL_FORMAT. Without a
   function, it converts. */
#include <samebits/elementary/elementary.h>

#include "items.cuh"

extern "C" __global__ void sb_map(const __grid_constant__ sb_map_plan plan)
{
    for (sb_i64 i = sb_thread_index(); i < plan.count; i += sb_thread_count()) {
        if (!sb_is_selected(&plan.where, i))
            continue;
        sb_vf64 x = sb_read_item(&plan.inputs[0], i, SB_KERNEL_FORMAT);
#ifdef SB_KERNEL_LANES
        sb_vf64 y = SB_KERNEL_LANES(x, SB_KERNEL_FORMAT);
#else
        sb_vf64 y = sb_canonical(x);
#endif
        sb_write_item(&plan.out, i, y, SB_KERNEL_FORMAT);
    }
}
