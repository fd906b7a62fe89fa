/* A thread's place in the grid, and single items of a view. They are aligned, and in the device's
   byte order. */
#ifndef SAMEBITS_KERNELS_ITEMS_CUH
#define SAMEBITS_KERNELS_ITEMS_CUH

#include <samebits/arith/convert.h>
#include <samebits/plan.h>

SB_INLINE sb_i64 sb_thread_index() { return (sb_i64)blockIdx.x * blockDim.x + threadIdx.x; }
SB_INLINE sb_i64 sb_thread_count() { return (sb_i64)gridDim.x * blockDim.x; }

SB_INLINE bool sb_is_selected(const sb_view *where, sb_i64 index)
{
    return !sb_is_present(where) || *sb_item_address(where, index);
}

/* The core's loads and stores allow any alignment, and so would go byte by byte. */
template <typename Word> SB_INLINE sb_vf64 sb_read_as(const char *item, sb_format format)
{
    Word word = *(const Word *)item;
    return sb_load(&word, 0, format);
}

template <typename Word> SB_INLINE void sb_write_as(char *item, sb_vf64 x, sb_format format)
{
    Word word;
    sb_store(&word, 0, x, format);
    *(Word *)item = word;
}

/* An item on its way to `format`. */
SB_INLINE sb_vf64 sb_read_item(const sb_view *view, sb_i64 index, sb_format format)
{
    const char *item = sb_item_address(view, index);
    switch (view->kind) {
    case SB_FLOAT64: return sb_read_as<sb_u64>(item, SB_FLOAT64);
    case SB_FLOAT32: return sb_read_as<sb_u32>(item, SB_FLOAT32);
    case SB_FLOAT16: return sb_read_as<sb_u16>(item, SB_FLOAT16);
    case SB_BFLOAT16: return sb_read_as<sb_u16>(item, SB_BFLOAT16);
    default: return sb_splat(sb_integer_item(item, view, format));
    }
}

/* The view is in `format`. */
SB_INLINE void sb_write_item(const sb_view *view, sb_i64 index, sb_vf64 x, sb_format format)
{
    char *item = sb_item_address(view, index);
    switch (format) {
    case SB_FLOAT64: sb_write_as<sb_u64>(item, x, SB_FLOAT64); break;
    case SB_FLOAT32: sb_write_as<sb_u32>(item, x, SB_FLOAT32); break;
    case SB_FLOAT16: sb_write_as<sb_u16>(item, x, SB_FLOAT16); break;
    default: sb_write_as<sb_u16>(item, x, SB_BFLOAT16);
    }
}

#endif
