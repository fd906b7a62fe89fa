/* The public Fourier transform. The planner copies the arrays to and from C order. */
#include "../fft/fft.h"

#include <errno.h>
#include <stdint.h>
#include <stdlib.h>

#include "arrays.h"

/* An array of the call, and its likeness in C order. */
typedef struct {
    sb_array given, packed;
    size_t lengths[SB_MAX_RANK];
    ptrdiff_t strides[SB_MAX_RANK];
    size_t bytes; /* SIZE_MAX if there are too many */
} fft_array;

static sb_format format_of(sb_dtype dtype)
{
    return sb_is_integer(dtype) || sb_part_dtype(dtype) == SB_F64 ? SB_FLOAT64 : SB_FLOAT32;
}

/* `given` has no lengths yet, and perhaps no strides. */
static void describe(fft_array *array, sb_array given, const size_t *shape, bool is_half,
                     bool is_complex)
{
    sb_format format = format_of(given.dtype);
    size_t items = 1, item = (size_t)sb_format_bytes(format) * (is_complex ? 2 : 1);
    bool overflows = false;
    for (int axis = given.rank - 1; axis >= 0; axis--) {
        array->lengths[axis] =
            is_half && axis == given.rank - 1 ? shape[axis] / 2 + 1 : shape[axis];
        array->strides[axis] = (ptrdiff_t)items;
        overflows |= __builtin_mul_overflow(items, array->lengths[axis], &items);
    }
    if (overflows || __builtin_mul_overflow(items, item, &array->bytes))
        array->bytes = SIZE_MAX;
    given.lengths = array->lengths;
    given.strides = given.strides ? given.strides : array->strides;
    array->given = given;
    array->packed = (sb_array){(is_complex ? SB_C128 : SB_F64) + format,
                               NULL,
                               given.rank,
                               array->lengths,
                               array->strides,
                               false};
}

static bool is_packed(const fft_array *array)
{
    bool same = array->given.dtype == array->packed.dtype && array->given.data &&
                (size_t)array->given.data % sizeof(double) == 0;
    for (int axis = 0; axis < array->given.rank; axis++)
        same &= array->lengths[axis] == 1 || array->given.strides[axis] == array->strides[axis];
    return same;
}

static sb_status copy(const sb_array *from, const sb_array *to)
{
    ptrdiff_t room[2 * 2 * SB_MAX_RANK];
    sb_request request;
    sb_start_call(&request, SB_FAMILY_MAP, SB_CONVERT);
    request.room = room;
    request.call.strict_integers = true;
    return sb_perform(&request, from, 1, to);
}

/* `out` is written last, so it may overlap x, and an error leaves it as it was. */
static sb_status run(const sb_fft_plan *plan, sb_i64 count, fft_array *x, fft_array *out)
{
    bool copies = !is_packed(x);
    void *signals = copies ? malloc(x->bytes) : NULL, *spectra = malloc(out->bytes);
    x->packed.data = copies ? signals : x->given.data;
    out->packed.data = spectra;
    sb_status status = !x->packed.data || !spectra ? SB_ERROR_MEMORY
                       : copies                    ? copy(&x->given, &x->packed)
                                                   : SB_OK;
    if (!status && !sb_private_fft(plan, count, x->packed.data, spectra, SB_FFT_MOST_WORDS))
        status = SB_ERROR_MEMORY;
    status = status ? status : copy(&out->packed, &out->given);
    free(signals);
    free(spectra);
    return status;
}

static bool are_dtypes_right(sb_transform transform, sb_dtype dtype, sb_dtype out_dtype)
{
    bool takes = sb_is_format(dtype) || sb_is_integer(dtype) ||
                 (sb_is_complex(dtype) && transform != SB_RFFT);
    return takes && (transform == SB_IRFFT ? out_dtype == SB_F64 || out_dtype == SB_F32
                                           : sb_is_complex(out_dtype));
}

/* Returns false if the transform is too large. */
static bool make_plan(sb_fft_plan *plan, sb_transform transform, sb_scaling scaling, sb_dtype dtype,
                      sb_dtype out_dtype, int rank, const size_t *shape)
{
    sb_i64 lengths[SB_MAX_RANK], size = 1;
    for (int axis = 0; axis < rank; axis++) {
        if (__builtin_mul_overflow(size, shape[axis], &size))
            return false;
        lengths[axis] = (sb_i64)shape[axis];
    }
    plan->kind = transform == SB_IRFFT  ? SB_FFT_HALF_TO_REAL
                 : transform == SB_RFFT ? SB_FFT_REAL_TO_HALF
                 : sb_is_complex(dtype) ? SB_FFT_COMPLEX
                                        : SB_FFT_REAL;
    plan->signal_format = format_of(dtype);
    plan->format = format_of(out_dtype);
    plan->backward = transform == SB_IFFT || transform == SB_IRFFT;
    plan->takes_root = scaling == SB_SCALE_ORTHO;
    bool divides = plan->takes_root || plan->backward == (scaling == SB_SCALE_BACKWARD);
    plan->divisor = divides ? size : 1;
    return sb_private_plan_fft(plan, rank, lengths);
}

sb_status sb_fft(sb_transform transform, sb_scaling scaling, int rank, const size_t *shape,
                 int axis_count, sb_dtype dtype, const void *x, const ptrdiff_t *x_strides,
                 sb_dtype out_dtype, void *out, const ptrdiff_t *out_strides)
{
    if (transform < SB_FFT || transform > SB_IRFFT || scaling < SB_SCALE_BACKWARD ||
        scaling > SB_SCALE_FORWARD || axis_count < 1 || axis_count > rank || rank > SB_MAX_RANK ||
        !are_dtypes_right(transform, dtype, out_dtype))
        return SB_ERROR_ARGUMENT;
    if (!shape)
        return SB_ERROR_NULL;
    const int others = rank - axis_count;
    bool is_empty = false;
    for (int axis = 0; axis < rank; axis++) {
        if (!shape[axis] && axis >= others)
            return SB_ERROR_EMPTY;
        is_empty |= !shape[axis];
    }
    if (is_empty)
        return SB_OK;
    if (!x || !out)
        return SB_ERROR_NULL;

    sb_fft_plan plan;
    if (!make_plan(&plan, transform, scaling, dtype, out_dtype, axis_count, shape + others))
        return SB_ERROR_SIZE;
    fft_array input, output;
    describe(&input, (sb_array){dtype, x, rank, NULL, x_strides, true}, shape,
             transform == SB_IRFFT, !sb_fft_has_real_signal(&plan));
    describe(&output, (sb_array){out_dtype, out, rank, NULL, out_strides, false}, shape,
             transform == SB_RFFT, transform != SB_IRFFT);
    if (input.bytes > PTRDIFF_MAX || output.bytes > PTRDIFF_MAX)
        return SB_ERROR_SIZE;

    sb_i64 count = 1;
    for (int axis = 0; axis < others; axis++)
        count *= (sb_i64)shape[axis];
    int saved_errno = errno;
    sb_status status = run(&plan, count, &input, &output);
    errno = saved_errno;
    return status;
}
