/* A run: a few consecutive items of a view, which one thread reads or writes at once, with a vector
   instruction where they lie side by side. Items are aligned, and in the device's byte order.

   Fetching depends only on an item's size, and decoding only on its kind. A kernel fetches all of
   its operands before it decodes any. If SB_KERNEL_KIND says that they are all in one format, their
   loads are then in flight together. Otherwise it finds their kinds as it runs. */
#ifndef SAMEBITS_KERNELS_RUNS_CUH
#define SAMEBITS_KERNELS_RUNS_CUH

#include <samebits/plan.h>
#include <samebits/sum/decision.h>

#include "grid.cuh"

enum { SB_VECTOR_BYTES = 16, SB_ANY_KIND = -1 };

#ifndef SB_KERNEL_KIND
#define SB_KERNEL_KIND SB_ANY_KIND
#endif

/* In a flat build every view has a single axis, and there is no `where`. */
#ifndef SB_KERNEL_FLAT
#define SB_KERNEL_FLAT 0
#endif

SB_INLINE sb_i64 sb_kind_of(const sb_view &view)
{
    return SB_KERNEL_KIND == SB_ANY_KIND ? view.kind : SB_KERNEL_KIND;
}

/* Only the build for any kind takes the alterations and gaps of a plan on complex numbers. */
SB_INLINE bool sb_takes_parts() { return SB_KERNEL_KIND == SB_ANY_KIND; }

/* An item that waits for a later kernel has all of its bits set. No result is such a NaN. */
constexpr sb_u64 SB_UNDECIDED_WORD = ~0ULL;

/* The bits of N items. */
template <int N> struct sb_run {
    sb_u64 words[N];

    /* Takes the first word off, and puts one on the end. Registers cannot be indexed, so a loop
       that is not unrolled goes through a run in this way. */
    SB_METHOD sb_u64 rotate(sb_u64 last = 0)
    {
        sb_u64 first = words[0];
        SB_UNROLL
        for (int i = 0; i + 1 < N; i++)
            words[i] = words[i + 1];
        words[N - 1] = last;
        return first;
    }
};

template <typename Word, int N>
struct alignas(sizeof(Word) * N < SB_VECTOR_BYTES ? sizeof(Word) * N : SB_VECTOR_BYTES) sb_vector {
    Word words[N];
};

/* Where an item is. It and those after it, `even` in all, are `stride` bytes apart. */
struct sb_place {
    char *address;
    sb_i64 stride, even;
};

SB_INLINE sb_place sb_locate(const sb_view &view, sb_i64 index)
{
    const sb_i64 endless = ~0ULL >> 1;
    if (SB_KERNEL_FLAT)
        return {(char *)view.address + index * view.axes[0].stride, view.axes[0].stride, endless};
    sb_place place = {(char *)view.address, view.axes[0].stride, view.axes[0].length - index};
    int axis = 0;
    SB_ROLLED
    for (; axis < view.rank - 1; axis++) {
        sb_u64 outer = (sb_u64)index / (sb_u64)view.axes[axis].length;
        index -= (sb_i64)outer * view.axes[axis].length;
        place.address += index * view.axes[axis].stride;
        if (axis == 0)
            place.even = view.axes[0].length - index;
        index = (sb_i64)outer;
    }
    place.address += index * view.axes[axis].stride;
    return place;
}

/* How many of the `left` items make the next run. */
template <int N> SB_INLINE int sb_run_length(sb_i64 left)
{
    return left <= 0 ? 0 : (int)sb_lesser(left, N);
}

template <typename Word, int N> SB_INLINE bool sb_is_vector(sb_place place)
{
    return place.stride == sizeof(Word) && (sb_u64)place.address % alignof(sb_vector<Word, N>) == 0;
}

template <typename Word, int N> SB_INLINE sb_run<N> sb_fetch_vector(const char *address)
{
    sb_vector<Word, N> vector = *(const sb_vector<Word, N> *)address;
    sb_run<N> run;
    SB_UNROLL
    for (int i = 0; i < N; i++)
        run.words[i] = vector.words[i];
    return run;
}

template <typename Word, int N> SB_INLINE sb_run<N> sb_fetch_as(sb_place place, int count)
{
    if (count == N && sb_is_vector<Word, N>(place))
        return sb_fetch_vector<Word, N>(place.address);
    sb_run<N> run;
    SB_UNROLL
    for (int i = 0; i < N; i++)
        run.words[i] = i < count ? *(const Word *)(place.address + i * place.stride) : 0;
    return run;
}

/* `count` evenly spaced items, and then zeros. */
template <int N> SB_INLINE sb_run<N> sb_fetch_even(sb_place place, int count, const sb_view &view)
{
    sb_i64 item_bytes =
        SB_KERNEL_KIND == SB_ANY_KIND ? view.item_bytes : sb_format_bytes(SB_KERNEL_KIND);
    return item_bytes == 4   ? sb_fetch_as<sb_u32, N>(place, count)
           : item_bytes == 8 ? sb_fetch_as<sb_u64, N>(place, count)
           : item_bytes == 2 ? sb_fetch_as<sb_u16, N>(place, count)
                             : sb_fetch_as<unsigned char, N>(place, count);
}

/* Starts to bring an item's cache line from memory. */
SB_INLINE void sb_prefetch_item(const char *address)
{
    asm volatile("prefetch.global.L2 [%0];" : : "l"(__cvta_generic_to_global(address)));
}

SB_INLINE sb_u64 sb_fetch_item(const sb_view &view, sb_i64 index)
{
    return sb_item_bits(sb_locate(view, index).address, view.item_bytes);
}

/* Any `count` items of a view, of which there are some. The first is at `place`. */
template <int N>
SB_INLINE sb_run<N> sb_fetch_from(sb_place place, const sb_view &view, sb_i64 first, int count)
{
    if (count <= place.even)
        return sb_fetch_even<N>(place, count, view);
    sb_run<N> run = {};
    SB_ROLLED
    for (int i = 0; i < N; i++)
        run.rotate(i < count ? sb_fetch_item(view, first + i) : 0);
    return run;
}

template <int N> SB_INLINE sb_run<N> sb_fetch(const sb_view &view, sb_i64 first, int count)
{
    return sb_fetch_from<N>(sb_locate(view, first), view, first, count);
}

/* A bit for each of the items that `where` keeps. */
SB_INLINE unsigned sb_kept_items(const sb_view &where, sb_i64 first, int count)
{
    if (SB_KERNEL_FLAT || !sb_is_present(&where))
        return (1U << count) - 1;
    unsigned kept = 0;
    sb_place place = {};
    SB_ROLLED
    for (int i = 0; i < count; i++, place.even--) {
        if (place.even)
            place.address += place.stride;
        else
            place = sb_locate(where, first + i);
        kept |= (unsigned)(*place.address != 0) << i;
    }
    return kept;
}

/* A bfloat16 is the upper half of a float32. */
SB_INLINE sb_vf64 sb_decode_bfloat16(sb_u64 word)
{
    word <<= 16;
    return sb_load(&word, 0, SB_FLOAT32);
}

/* An item of a view that holds this `kind`. An integer is on its way to `format`. */
SB_INLINE sb_vf64 sb_decode(sb_u64 word, const sb_view &view, sb_i64 kind,
                            sb_format format = SB_FLOAT64)
{
    return kind == SB_FLOAT32    ? sb_load(&word, 0, SB_FLOAT32)
           : kind == SB_FLOAT64  ? sb_load(&word, 0, SB_FLOAT64)
           : kind == SB_FLOAT16  ? sb_load(&word, 0, SB_FLOAT16)
           : kind == SB_BFLOAT16 ? sb_decode_bfloat16(word)
                                 : sb_splat(sb_integer_value(word, &view, format));
}

SB_INLINE void sb_decode_to(sb_vf64 *value, sb_u64 word, const sb_view &view, sb_i64 kind)
{
    *value = sb_decode(word, view, kind);
}

/* The kind is float32 or less. */
SB_INLINE void sb_decode_to(float *value, sb_u64 word, const sb_view &view, sb_i64 kind)
{
    if (kind == SB_FLOAT32)
        SB_COPY(value, &word, sizeof *value);
    else
        *value = sb_narrow_f32((double)sb_decode(word, view, kind));
}

template <typename Value, int N>
SB_INLINE void sb_decode_as(Value (&values)[N], const sb_run<N> &run, const sb_view &view,
                            sb_i64 kind)
{
    SB_UNROLL
    for (int i = 0; i < N; i++)
        sb_decode_to(&values[i], run.words[i], view, kind);
}

/* Integers are rare, and their steps are many. */
template <typename Value, int N>
SB_INLINE void sb_decode_integers(Value (&values)[N], sb_run<N> run, const sb_view &view)
{
    SB_ROLLED
    for (int i = 0; i < N; i++)
        run.rotate(sb_bits(sb_decode(run.words[0], view, SB_SIGNED)));
    sb_decode_as(values, run, view, SB_FLOAT64);
}

/* It asks for the kind once, and not for each item. */
template <typename Value, int N>
SB_INLINE void sb_decode_run(Value (&values)[N], const sb_run<N> &run, const sb_view &view)
{
    sb_i64 kind = sb_kind_of(view);
    if (kind == SB_FLOAT32)
        sb_decode_as(values, run, view, SB_FLOAT32);
    else if (kind == SB_FLOAT16)
        sb_decode_as(values, run, view, SB_FLOAT16);
    else if (kind == SB_BFLOAT16 || sizeof(Value) == sizeof(float))
        sb_decode_as(values, run, view, SB_BFLOAT16);
    else if (kind == SB_FLOAT64)
        sb_decode_as(values, run, view, SB_FLOAT64);
    else
        sb_decode_integers(values, run, view);
}

SB_INLINE sb_vf64 sb_negated(sb_vf64 x) { return -x; }

/* On the bits, since an option could make −x flush a subnormal. */
SB_INLINE float sb_negated(float x)
{
    sb_u32 bits;
    SB_COPY(&bits, &x, sizeof bits);
    bits ^= (sb_u32)(SB_SIGN_BIT >> 32);
    SB_COPY(&x, &bits, sizeof x);
    return x;
}

template <typename Value> SB_INLINE Value sb_altered(Value x, sb_i64 alteration)
{
    x = alteration & SB_CLEARED ? Value(0.0F) : x;
    return alteration & SB_NEGATED ? sb_negated(x) : x;
}

/* As sb_decode_run, for the terms of a reduction, from an even place if the alterations differ. */
template <typename Value, int N>
SB_INLINE void sb_decode_terms(Value (&values)[N], const sb_run<N> &run, const sb_view &view)
{
    sb_decode_run(values, run, view);
    if (!sb_takes_parts() || !sb_is_altered(&view))
        return;
    SB_UNROLL
    for (int i = 0; i < N; i++)
        values[i] = sb_altered(values[i], view.alterations[i & 1]);
}

/* Rounds to the format. */
SB_INLINE sb_u64 sb_encode(sb_vf64 x, sb_format format)
{
    if (format == SB_FLOAT64)
        return sb_bits(x);
    if (format != SB_FLOAT32)
        return sb_encode_short(x, format);
    sb_u32 word;
    sb_store(&word, 0, x, SB_FLOAT32);
    return word;
}

SB_INLINE sb_u64 sb_encode(sb_decision result, sb_format format)
{
    return result.undecided ? SB_UNDECIDED_WORD : sb_encode(result.value, format);
}

SB_INLINE bool sb_is_undecided(sb_u64 word, const sb_view &view)
{
    return word == SB_UNDECIDED_WORD >> (64 - 8 * view.item_bytes);
}

SB_INLINE void sb_put_item(char *item, sb_u64 word, sb_format format)
{
    if (format == SB_FLOAT64)
        *(sb_u64 *)item = word;
    else if (format == SB_FLOAT32)
        *(sb_u32 *)item = (sb_u32)word;
    else
        *(sb_u16 *)item = (sb_u16)word;
}

template <typename Word, int N> SB_INLINE bool sb_put_vector(sb_place place, const sb_run<N> &run)
{
    if (!sb_is_vector<Word, N>(place))
        return false;
    sb_vector<Word, N> vector;
    SB_UNROLL
    for (int i = 0; i < N; i++)
        vector.words[i] = (Word)run.words[i];
    *(sb_vector<Word, N> *)place.address = vector;
    return true;
}

/* Writes the items whose bits are set in `kept` to a view in `format`. */
template <int N>
SB_INLINE void sb_put(const sb_view &view, sb_i64 first, sb_run<N> run, unsigned kept,
                      sb_format format)
{
    sb_place place = sb_locate(view, first);
    if (kept == (1U << N) - 1 && N <= place.even &&
        (format == SB_FLOAT64   ? sb_put_vector<sb_u64>(place, run)
         : format == SB_FLOAT32 ? sb_put_vector<sb_u32>(place, run)
                                : sb_put_vector<sb_u16>(place, run)))
        return;
    SB_ROLLED
    for (int i = 0; kept >> i; i++) {
        sb_u64 word = run.rotate();
        char *item =
            i < place.even ? place.address + i * place.stride : sb_locate(view, first + i).address;
        if (kept >> i & 1)
            sb_put_item(item, word, format);
    }
}

#endif
