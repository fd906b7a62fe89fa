/* Kernels that make threads work together rightly, and kernels with planted faults. */
#define FULL 0xffffffffu

template <typename T> static __device__ T block_sum(T x)
{
    __shared__ T sums[32];
    for (int step = 16; step; step /= 2)
        x += __shfl_xor_sync(FULL, x, step);
    if (threadIdx.x % 32 == 0)
        sums[threadIdx.x / 32] = x;
    __syncthreads();
    T sum = 0;
    for (unsigned warp = 0; warp < blockDim.x / 32; warp++)
        sum += sums[warp];
    __syncthreads();
    return sum;
}

extern "C" __global__ void __launch_bounds__(1024, 1)
    sum(const unsigned long long *x, long long count, unsigned long long *total)
{
    unsigned long long own = 0;
    for (long long i = blockIdx.x * blockDim.x + threadIdx.x; i < count;
         i += gridDim.x * blockDim.x)
        own += x[i];
    own = block_sum(own);
    if (threadIdx.x == 0)
        atomicAdd(total, own);
}

/* Each row of `out` has an item for each of 64 threads. */
extern "C" __global__ __launch_bounds__(64) void collectives(long long *out, int width)
{
    long long self = threadIdx.x;
    long long *own = out + self;
    own[0 * 64] = __shfl_sync(FULL, self, 35, width);
    own[1 * 64] = (long long)__shfl_up_sync(FULL, (double)self, 3, width);
    own[2 * 64] = (long long)__shfl_down_sync(FULL, (float)self, 3, width);
    own[3 * 64] = __shfl_xor_sync(FULL, (int)self, 9, width);
    own[4 * 64] = __ballot_sync(FULL, self % 3 == 0);
    own[5 * 64] = __any_sync(FULL, self == 40) != 0;
    own[6 * 64] = __all_sync(FULL, self != 40) != 0;
    own[7 * 64] = __syncthreads_or(self == 40) != 0;
    own[8 * 64] = __syncthreads_and(self != 40) != 0;
}

/* Each thread reads what the thread `distance` away wrote. */
extern "C" __global__ void swap(int *out, int distance, int barrier)
{
    __shared__ int slots[64];
    slots[threadIdx.x] = threadIdx.x;
    if (barrier == 1)
        __any_sync(FULL, 0);
    if (barrier == 2)
        __syncwarp();
    if (barrier == 3)
        __syncthreads();
    out[blockIdx.x * blockDim.x + threadIdx.x] = slots[threadIdx.x ^ distance];
}

extern "C" __global__ void diverge(int fault)
{
    if (fault == 0 && threadIdx.x % 2)
        __shfl_xor_sync(FULL, 0, 1);
    if (fault == 1 && threadIdx.x >= 32)
        return;
    if (fault == 2)
        __any_sync(0xffff, 0);
    if (fault == 3 && threadIdx.x % 32 < 16)
        __shfl_xor_sync(0xffff, 0, 16);
    if (fault == 4 && threadIdx.x < 32)
        __syncthreads_or(1);
    else
        __syncthreads();
}

/* One thread of each block adds to the same word. */
extern "C" __global__ void count_blocks(int *count)
{
    if (threadIdx.x == 0)
        ++*count;
}

extern "C" __global__ void draw_lots(int *next, int *lots)
{
    if (threadIdx.x % 32 == 0)
        lots[atomicAdd(next, 1)] = (blockIdx.x * blockDim.x + threadIdx.x) / 32;
}

struct __align__(16) quad {
    int items[4];
};

extern "C" __global__ void copy_quad(const int *x, long long first, quad *out)
{
    if (threadIdx.x == 0)
        *out = *(const quad *)(x + first);
}

struct plan {
    const int *x;
};

extern "C" __global__ void follow(plan p, int *out) { *out = *p.x; }

extern "C" __global__ void read_ints_as_one_word(int first, long long *out)
{
    __shared__ int slots[64];
    slots[threadIdx.x] = first;
    __syncthreads();
    out[threadIdx.x] = *(long long *)(slots + first);
}
