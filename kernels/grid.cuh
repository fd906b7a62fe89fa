/* A thread's place in its warp and in the grid, and what the lanes of a warp can tell each other.
   Every lane of the warp must make the same calls. */
#ifndef SAMEBITS_KERNELS_GRID_CUH
#define SAMEBITS_KERNELS_GRID_CUH

#include <samebits/base.h>

#define SB_METHOD __device__ __forceinline__

enum { SB_WARP_LANES = 32, SB_BLOCK_THREADS = 256 /* at most */ };

constexpr unsigned SB_WHOLE_WARP = ~0U;

SB_INLINE int sb_warp_lane() { return (int)(threadIdx.x % SB_WARP_LANES); }
SB_INLINE sb_i64 sb_thread_index() { return (sb_i64)blockIdx.x * blockDim.x + threadIdx.x; }
SB_INLINE sb_i64 sb_thread_count() { return (sb_i64)gridDim.x * blockDim.x; }

/* The value that another lane holds. `lane` counts modulo the warp's size. */
template <typename T> SB_INLINE T sb_from_lane(T value, int lane)
{
    static_assert(sizeof value % sizeof(sb_u64) == 0, "it travels in whole words");
    sb_u64 words[sizeof value / sizeof(sb_u64)];
    SB_COPY(words, &value, sizeof value);
    SB_UNROLL
    for (unsigned i = 0; i < sizeof value / sizeof(sb_u64); i++)
        words[i] = __shfl_sync(SB_WHOLE_WARP, words[i], lane & (SB_WARP_LANES - 1));
    SB_COPY(&value, words, sizeof value);
    return value;
}

#endif
