"""The SiLU activation in a kernel of one's own, with the bits of sb.multiply(x, sb.sigmoid(x))."""

from typing import Any

import cupy as cp

import samebits as sb

THREADS = 256

# CuPy makes a plain `*` flush subnormals to zero, so the product too goes through samebits.
SOURCE = """
#include <samebits/inline.h>

extern "C" __global__ void silu(const float *x, float *out, long long n)
{
    long long i = (long long)blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        out[i] = sb_multiply_f32(x[i], sb_sigmoid_f32(x[i]));
}
"""
KERNEL = cp.RawKernel(SOURCE, "silu", options=sb.get_nvrtc_options())


def silu(x: Any) -> Any:
    if x.dtype != cp.float32:
        raise TypeError(f"x has dtype {x.dtype}, not float32")
    with x.device:
        x, out = cp.ascontiguousarray(x), cp.empty(x.shape, x.dtype)
        KERNEL((x.size // THREADS + 1,), (THREADS,), (x, out, cp.int64(x.size)))
    return out


if __name__ == "__main__":
    print(silu(cp.asarray([-100, -1, 0, 1], cp.float32)))
