#include "staging.h"

#include <string.h>

sb_i64 sb_run_length(const sb_view *view, sb_i64 index)
{
    sb_i64 length = view->axes[0].length;
    return length - (view->rank == 1 ? index : index % length);
}

void *sb_in_place(const sb_view *view, sb_piece piece)
{
    bool usable = sb_holds_values(view, piece.format) && piece.padded == piece.count &&
                  view->axes[0].stride == view->item_bytes &&
                  sb_run_length(view, piece.start) >= piece.count;
    return usable ? sb_item_address(view, piece.start) : NULL;
}

enum { LEAST_VECTOR_RUN = 16 }; /* fewer items do not repay a call of the staging loops */

/* Those loops move bits, so an item of any kind passes for a value of its size. */
SB_INLINE bool suits_vectors(size_t size, sb_i64 count)
{
    return (size == sizeof(double) || size == sizeof(float)) && count >= LEAST_VECTOR_RUN;
}

SB_INLINE sb_format format_of_size(size_t size)
{
    return size == sizeof(double) ? SB_FLOAT64 : SB_FLOAT32;
}

/* A first axis of two items, such as the parts of a complex number, is too short for a run. */
SB_INLINE void gather_pairs_as(size_t size, const sb_view *view, sb_piece piece, char *packed)
{
    sb_i64 within = view->axes[0].stride;
    sb_axis pairs = view->axes[1];
    bool are_turned = within == -(sb_i64)size && pairs.stride == 2 * (sb_i64)size;
    for (sb_i64 done = 0; done < piece.count;) {
        const char *item = sb_item_address(view, piece.start + done);
        sb_i64 run = sb_lesser(pairs.length - (piece.start + done) / 2 % pairs.length,
                               (piece.count - done) / 2);
        char *next = packed + (size_t)done * size;
        if (are_turned && suits_vectors(size, run)) {
            sb_i64 copied = piece.loops->staging->copy_turned(next, item + within, 2 * run,
                                                              format_of_size(size));
            item += (size_t)copied * size, next += (size_t)copied * size;
            done += copied, run -= copied / 2;
        }
        SB_UNROLL
        for (sb_i64 i = 0; i < run; i++, item += pairs.stride, next += 2 * size) {
            memcpy(next, item, size);
            memcpy(next + size, item + within, size);
        }
        done += 2 * run;
    }
}

/* Copies between the array and packed items: towards the array if `outward`. */
SB_INLINE void transfer_as(size_t size, const sb_view *view, sb_piece piece, char *packed,
                           bool outward, const unsigned char *mask)
{
    if (!outward && view->rank > 1 && view->axes[0].length == 2 &&
        !((piece.start | piece.count) & 1)) {
        gather_pairs_as(size, view, piece, packed);
        return;
    }
    sb_i64 stride = view->axes[0].stride;
    for (sb_i64 done = 0; done < piece.count;) {
        char *item = sb_item_address(view, piece.start + done);
        sb_i64 run = sb_lesser(sb_run_length(view, piece.start + done), piece.count - done);
        char *next = packed + (size_t)done * size;
        if (stride == (sb_i64)size && !mask) {
            memcpy(outward ? item : next, outward ? next : item, (size_t)run * size);
        } else if (stride == 2 * (sb_i64)size && !outward && suits_vectors(size, run)) {
            sb_i64 i = piece.loops->staging->copy_alternate(next, item, run, format_of_size(size));
            for (; i < run; i++)
                memcpy(next + (size_t)i * size, item + i * stride, size);
        } else if (!mask) {
            SB_UNROLL
            for (sb_i64 i = 0; i < run; i++, item += stride, next += size)
                memcpy(outward ? item : next, outward ? next : item, size);
        } else {
            for (sb_i64 i = 0; i < run; i++, item += stride, next += size)
                if (mask[done + i])
                    memcpy(outward ? item : next, outward ? next : item, size);
        }
        done += run;
    }
}

SB_INLINE void transfer(const sb_view *view, sb_piece piece, void *packed, bool outward,
                        const unsigned char *mask)
{
    switch (view->item_bytes) {
    case 1: transfer_as(1, view, piece, packed, outward, mask); break;
    case 2: transfer_as(2, view, piece, packed, outward, mask); break;
    case 4: transfer_as(4, view, piece, packed, outward, mask); break;
    case 16: transfer_as(16, view, piece, packed, outward, mask); break;
    default: transfer_as(8, view, piece, packed, outward, mask);
    }
}

SB_INLINE void reverse_bytes_as(size_t size, unsigned char *items, int count)
{
    for (int i = 0; i < count; i++, items += size) {
        sb_u64 word = 0;
        memcpy(&word, items, size);
        word = __builtin_bswap64(word);
        memcpy(items, (char *)&word + sizeof word - size, size);
    }
}

static void change_byte_order(const sb_view *view, void *items, int count)
{
    if (!view->swapped)
        return;
    int parts = sb_parts(view);
    switch (view->item_bytes / parts) {
    case 2: reverse_bytes_as(2, items, count); break;
    case 4: reverse_bytes_as(4, items, count * parts); break;
    case 8: reverse_bytes_as(8, items, count * parts); break;
    default: break;
    }
}

static void gather(const sb_view *view, sb_piece piece, void *packed)
{
    transfer(view, piece, packed, false, NULL);
    change_byte_order(view, packed, piece.count);
}

SB_INLINE void fill_as(sb_format format, void *values, int start, int end, double filler)
{
    for (int i = start; i < end; i++)
        sb_store(values, i, filler, format);
}

static void fill(sb_format format, void *values, int start, int end, double filler)
{
    if (format == SB_FLOAT64)
        fill_as(SB_FLOAT64, values, start, end, filler);
    else if (format == SB_FLOAT32)
        fill_as(SB_FLOAT32, values, start, end, filler);
    else
        fill_as(format, values, start, end, filler);
}

enum { RAW_VALUES = 384 }; /* so many wait on the stack to be converted; a multiple of the lanes */

static void gather_and_convert(const sb_view *view, sb_piece piece, void *buffer)
{
    _Alignas(SB_WORKSPACE_ALIGNMENT) unsigned char raw[RAW_VALUES * sizeof(double)];
    size_t size = (size_t)view->item_bytes;
    gather(view, piece, raw);
    if (view->kind < SB_SIGNED) {
        memset(raw + (size_t)piece.count * size, 0, (size_t)(piece.padded - piece.count) * size);
        piece.loops->convert((sb_i64)piece.padded * sb_parts(view), buffer, piece.format, raw,
                             (sb_format)view->kind);
        return;
    }
    for (int i = 0; i < piece.count; i++) {
        sb_u64 word = sb_item_bits(raw + (size_t)i * size, view->item_bytes);
        sb_store(buffer, i, sb_integer_value(word, view, piece.format), piece.format);
    }
}

static void read_converted(const sb_view *view, sb_piece piece, char *buffer)
{
    sb_piece own = piece;
    own.format = (sb_format)view->kind;
    const void *source = view->kind < SB_SIGNED ? sb_in_place(view, own) : NULL;
    int parts = sb_parts(view), most = RAW_VALUES / parts;
    if (source) {
        piece.loops->convert((sb_i64)piece.padded * parts, buffer, piece.format, source,
                             own.format);
        return;
    }
    for (sb_i64 done = 0; done < piece.count; done += most) {
        int count = (int)sb_lesser(piece.count - done, most);
        sb_piece part =
            sb_make_piece(piece.loops, piece.format, piece.start + done, count, piece.loops->lanes);
        gather_and_convert(view, part, buffer + done * parts * sb_format_bytes(piece.format));
    }
}

void *sb_read_piece(const sb_view *view, sb_piece piece, double filler, void *buffer)
{
    if (view->kind == piece.format)
        gather(view, piece, buffer);
    else
        read_converted(view, piece, buffer);
    if (sb_is_altered(view))
        piece.loops->staging->alter(buffer, piece.count, piece.format,
                                    view->alterations[piece.start & 1],
                                    view->alterations[~piece.start & 1]);
    fill(piece.format, buffer, piece.count * sb_parts(view), piece.padded * sb_parts(view), filler);
    return buffer;
}

void sb_read_mask(const sb_view *view, sb_piece piece, unsigned char *mask)
{
    transfer_as(1, view, piece, (char *)mask, false, NULL);
}

/* Masks are often random, so this has no branch on them. */
SB_INLINE int apply_mask_as(sb_format format, char *buffer, int count, const unsigned char *mask,
                            double filler)
{
    size_t size = (size_t)sb_format_bytes(format);
    sb_u64 replacement = 0;
    sb_store(&replacement, 0, filler, format);
    int kept = 0;
    for (int i = 0; i < count; i++) {
        sb_u64 word = 0;
        sb_u64 keep = mask[i] != 0;
        memcpy(&word, buffer + (size_t)i * size, size);
        word = (word & -keep) | (replacement & (keep - 1));
        memcpy(buffer + (size_t)i * size, &word, size);
        kept += (int)keep;
    }
    return kept;
}

int sb_apply_mask(void *buffer, sb_piece piece, const unsigned char *mask, double filler)
{
    return piece.format == SB_FLOAT64
               ? apply_mask_as(SB_FLOAT64, buffer, piece.count, mask, filler)
               : apply_mask_as(SB_FLOAT32, buffer, piece.count, mask, filler);
}

void sb_write_piece(const sb_view *view, sb_piece piece, const unsigned char *mask, void *values)
{
    change_byte_order(view, values, piece.count);
    transfer(view, piece, values, true, mask);
}

void sb_read_items(const sb_view *view, sb_piece piece, void *buffer)
{
    gather(view, piece, buffer);
}
