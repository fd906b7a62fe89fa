/* A plan: one call on arrays, with shapes, axes and formats already worked out. The CPU and the GPU
   take the same bytes, which python/samebits/_plan.py packs. This is not a public interface. */
#ifndef SAMEBITS_PLAN_H
#define SAMEBITS_PLAN_H

#include "arith/format.h"

/* What an array holds: one of the four formats, or one of these. */
enum { SB_SIGNED = SB_BFLOAT16 + 1, SB_UNSIGNED, SB_BOOLEAN };

enum { SB_MAX_AXES = 32, SB_MAX_INPUTS = 3 };

typedef struct {
    sb_i64 length, stride; /* the stride is in bytes */
} sb_axis;

/* An array as a flat sequence. Its first axis varies fastest, and it has at least one. An operand
   that is absent is all zeros. */
typedef struct {
    sb_u64 address;
    sb_i64 kind, item_bytes, swapped, rank;
    sb_axis axes[SB_MAX_AXES];
} sb_view;

/* out[i] = function(inputs[0][i], …) in out's format, wherever `where` is true or absent. */
typedef struct {
    sb_i64 function, count;
    sb_view out, where, inputs[SB_MAX_INPUTS];
} sb_map_plan;

/* out[j] reduces the items from j·terms up to (j + 1)·terms, which are widened to `format`. */
typedef struct {
    sb_i64 reduction, format, outputs, terms;
    sb_view out, where, x, y;
} sb_reduce_plan;

SB_INLINE bool sb_is_present(const sb_view *view) { return view->rank != 0; }

SB_INLINE char *sb_item_address(const sb_view *view, sb_i64 index)
{
    sb_i64 offset = 0;
    int axis = 0;
    for (; axis < view->rank - 1; axis++) {
        offset += index % view->axes[axis].length * view->axes[axis].stride;
        index /= view->axes[axis].length;
    }
    offset += index * view->axes[axis].stride;
    return (char *)view->address + offset; /* NOLINT(performance-no-int-to-ptr) */
}

/* Rounds an integer or a boolean, aligned and in this machine's byte order, to a double. */
SB_INLINE double sb_integer_item(const void *item, sb_i64 kind, sb_i64 bytes)
{
    sb_u64 word = bytes == 1   ? *(const unsigned char *)item
                  : bytes == 2 ? *(const sb_u16 *)item
                  : bytes == 4 ? *(const sb_u32 *)item
                               : *(const sb_u64 *)item;
    if (kind == SB_BOOLEAN)
        return word != 0;
    if (kind == SB_UNSIGNED)
        return (double)word;
    sb_i64 spare = 64 - 8 * bytes;
    return (double)((sb_i64)(word << spare) >> spare);
}

#endif
