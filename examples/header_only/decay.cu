// One function for both sides: Σ exp(−t/8)·cos t on the CPU, and on the GPU if there is one.
#include <cstdio>

#include <samebits/inline.h>

__host__ __device__ double decay(int steps)
{
    sb_acc total;
    sb_acc_init(&total);
    for (int t = 0; t < steps; t++)
        sb_acc_add_product(&total, sb_exp_f64(sb_divide_f64(-t, 8)), sb_cos_f64(t));
    return sb_acc_round_f64(&total);
}

__global__ void decay_kernel(int steps, double *result) { *result = decay(steps); }

int main()
{
    const int steps = 100;
    std::printf("cpu %a\n", decay(steps));

    double *result;
    cudaError_t status = cudaMallocManaged(&result, sizeof *result);
    if (status != cudaSuccess) {
        std::fprintf(stderr, "no GPU: %s\n", cudaGetErrorString(status));
        return 0;
    }
    decay_kernel<<<1, 1>>>(steps, result);
    if ((status = cudaGetLastError()) || (status = cudaDeviceSynchronize())) {
        std::fprintf(stderr, "the kernel failed: %s\n", cudaGetErrorString(status));
        return 1;
    }
    std::printf("gpu %a\n", *result);
    cudaFree(result);
}
