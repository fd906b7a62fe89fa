/* One complex function, an item to a thread. SB_KERNEL_LANES computes it, and without that it is a
   conversion. If it has a fast path, SB_KERNEL_FAST, that goes first, and marks in `doubts` the
   items that it leaves to a second kernel. So the accurate path costs the first one no registers.
 */
#include <samebits/complex/complex.h>

#include "runs.cuh"

/* A real item is x + 0i. */
SB_INLINE sb_complex sb_argument(const sb_view &view, sb_i64 item, sb_format integer_format)
{
    int parts = sb_parts(&view);
    sb_place place = {sb_locate(view, item).address, view.item_bytes / parts, parts};
    sb_run<2> words = parts == 1                ? sb_fetch_even<2>(place, 1, view)
                      : view.kind == SB_FLOAT64 ? sb_fetch_as<sb_u64, 2>(place, 2)
                                                : sb_fetch_as<sb_u32, 2>(place, 2);
    return sb_make_complex(sb_decode(words.words[0], view, view.kind, integer_format),
                           sb_decode(words.words[1], view, view.kind, integer_format));
}

SB_INLINE void sb_put_complex(const sb_view &view, sb_i64 item, sb_complex z, sb_format format)
{
    sb_place place = {sb_locate(view, item).address, sb_format_bytes(format), 2};
    sb_run<2> words = {{sb_encode(z.re, format), sb_encode(z.im, format)}};
    if (format == SB_FLOAT64 ? sb_put_vector<sb_u64>(place, words)
                             : sb_put_vector<sb_u32>(place, words))
        return;
    sb_put_item(place.address, words.words[0], format);
    sb_put_item(place.address + place.stride, words.words[1], format);
}

#define ARGUMENT(n) sb_argument(plan.inputs[n], item, SB_FLOAT64)
#define ARGUMENTS SB_KERNEL_FIRST(ARGUMENT(0), ARGUMENT(1), )

SB_INLINE sb_complex sb_result(const sb_map_plan &plan, sb_i64 item, sb_format format)
{
#ifdef SB_KERNEL_LANES
    return SB_KERNEL_LANES(ARGUMENTS, format);
#else
    sb_complex z = sb_argument(plan.inputs[0], item, format);
    return sb_make_complex(sb_canonical(z.re), sb_canonical(z.im));
#endif
}

/* Returns whether the item is left undecided. It is then not written, since `out` may be an input.
 */
SB_INLINE bool sb_try_item(const sb_map_plan &plan, sb_i64 item, sb_format format)
{
#ifdef SB_KERNEL_FAST
    sb_complex_attempt attempt = SB_KERNEL_FAST(ARGUMENTS, format);
    if (attempt.re.undecided || attempt.im.undecided)
        return true;
    sb_put_complex(plan.out, item, sb_make_complex(attempt.re.value, attempt.im.value), format);
#else
    sb_put_complex(plan.out, item, sb_result(plan, item, format), format);
#endif
    return false;
}

/* As a choice of two, so that the compiler drops the steps for 16 bits. */
SB_INLINE sb_format sb_part_format(const sb_view &view)
{
    return view.kind == SB_FLOAT64 ? SB_FLOAT64 : SB_FLOAT32;
}

extern "C" __global__ void __launch_bounds__(SB_BLOCK_THREADS, 2)
    sb_complex_map(const __grid_constant__ sb_map_plan plan, unsigned char *doubts)
{
    for (sb_i64 item = sb_thread_index(); item < plan.count; item += sb_thread_count()) {
        bool undecided =
            sb_kept_items(plan.where, item, 1) && sb_try_item(plan, item, sb_part_format(plan.out));
        if (doubts)
            doubts[item] = undecided;
    }
}

#ifdef SB_KERNEL_FAST
extern "C" __global__ void __launch_bounds__(SB_BLOCK_THREADS, 2)
    sb_complex_map_accurate(const __grid_constant__ sb_map_plan plan, const unsigned char *doubts)
{
    sb_format format = sb_part_format(plan.out);
    for (sb_i64 item = sb_thread_index(); item < plan.count; item += sb_thread_count())
        if (doubts[item])
            sb_put_complex(plan.out, item, sb_result(plan, item, format), format);
}
#endif
