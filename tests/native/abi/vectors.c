/* Makes the tests' arrays. */
#include "check.h"

enum { PATTERN = 509 }; /* values repeat after so many, which no lane count divides */

#define FNV_PRIME 0x100000001b3ULL
#define MMIX_MULTIPLIER 6364136223846793005ULL

bool same(double a, double b)
{
    uint64_t bits[2];
    memcpy(&bits[0], &a, sizeof a);
    memcpy(&bits[1], &b, sizeof b);
    return bits[0] == bits[1];
}

size_t size_of(sb_dtype dtype)
{
    if (dtype == SB_F16 || dtype == SB_BF16)
        return sizeof(uint16_t);
    return dtype == SB_F64 || dtype == SB_I64 || dtype == SB_U64 ? sizeof(double) : sizeof(float);
}

vector new_vector(size_t n, sb_dtype dtype, layout shape)
{
    vector v = {n, dtype, shape.stride, NULL, NULL};
    if (!n)
        return v;
    size_t reach = (n - 1) * (size_t)labs(shape.stride) * size_of(dtype);
    v.allocation = calloc(shape.unaligned + reach + size_of(dtype), 1);
    if (!v.allocation)
        abort();
    v.data = v.allocation + shape.unaligned + (shape.stride < 0 ? reach : 0);
    return v;
}

char *item_of(vector v, size_t i)
{
    return v.data + (ptrdiff_t)i * v.stride * (ptrdiff_t)size_of(v.dtype);
}

static uint64_t next(uint64_t *state) { return *state = *state * MMIX_MULTIPLIER + 1; }

vector new_values(size_t n, sb_dtype dtype, layout shape, uint64_t seed)
{
    double pattern[PATTERN];
    for (size_t i = 0; i < PATTERN && i < n; i++)
        pattern[i] = (double)((int64_t)next(&seed) >> 11) * 0x1p-50; /* exact in any mode */
    vector v = new_vector(n, dtype, shape);
    for (size_t i = 0; i < n; i += PATTERN)
        CHECK_OK(sb_astype(n - i < PATTERN ? n - i : PATTERN, SB_F64, pattern, 1, dtype,
                           item_of(v, i), v.stride));
    return v;
}

vector new_indices(size_t n, sb_dtype dtype, layout shape, uint64_t limit)
{
    vector v = new_vector(n, dtype, shape);
    uint64_t state = limit;
    for (size_t i = 0; i < n; i++) {
        uint64_t wide = (next(&state) >> 32) % limit;
        uint32_t narrow = (uint32_t)wide;
        memcpy(item_of(v, i), size_of(dtype) == sizeof wide ? (void *)&wide : &narrow,
               size_of(dtype));
    }
    return v;
}

uint64_t consume(uint64_t digest, vector v)
{
    for (size_t i = 0; i < v.n; i++) {
        uint64_t bits = 0;
        memcpy(&bits, item_of(v, i), size_of(v.dtype));
        digest = (digest ^ digest >> 32 ^ bits) * FNV_PRIME;
    }
    free(v.allocation);
    return digest;
}
