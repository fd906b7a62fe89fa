/* Lets the kernels compile for the host. They have no barriers, so a launch runs their threads one
   after another, last first. This tests indexing and merging, and not lanes/cuda.h. */
#ifndef SAMEBITS_TESTS_STAND_IN_CUDA_HPP
#define SAMEBITS_TESTS_STAND_IN_CUDA_HPP

#include <cstddef>
#include <utility>

#define __global__
#define __grid_constant__

static struct {
    unsigned x;
} threadIdx, blockIdx, blockDim, gridDim;

/* One build serves all four formats. */
static int stand_in_format;

static inline void atomicAdd(unsigned long long *at, unsigned long long x) { *at += x; }
static inline void atomicMax(unsigned long long *at, unsigned long long x)
{
    *at = x > *at ? x : *at;
}
static inline void atomicMax(int *at, int x) { *at = x > *at ? x : *at; }
static inline void atomicOr(int *at, int x) { *at |= x; }

struct launch {
    unsigned blocks, threads, format, count;
    void **arguments;
    const size_t *sizes;
};

/* Returns false if the arguments do not match the kernel's parameters in number and size. */
template <typename... P, size_t... I>
static bool run(void (*kernel)(P...), const launch &l, std::index_sequence<I...>)
{
    if (l.count != sizeof...(P) || ((l.sizes[I] != sizeof(P)) || ...))
        return false;
    stand_in_format = (int)l.format;
    gridDim.x = l.blocks;
    blockDim.x = l.threads;
    for (blockIdx.x = l.blocks; blockIdx.x--;)
        for (threadIdx.x = l.threads; threadIdx.x--;)
            kernel(*(P *)l.arguments[I]...);
    return true;
}

template <typename... P> static bool run(void (*kernel)(P...), const launch &l)
{
    return run(kernel, l, std::index_sequence_for<P...>());
}

#define LAUNCHER(kernel)                                                                           \
    extern "C" bool launch_##kernel(const launch *l) { return run(kernel, *l); }

#endif
