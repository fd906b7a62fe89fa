"""Fourier transforms, as time over NumPy's, with PyTorch's MKL beside them."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import torch

import samebits as sb

from .timing import best_seconds

N = 2**14
ROUNDS = 7

# Prints the peak of the first call, which makes the tables, and that of the second.
_PEAK_MEMORY = """
import sys, numpy as np, samebits as sb
transform, x = getattr(sb.fft, sys.argv[1]), np.load(sys.argv[2])
sb.fft.fft([1, 2])
def kilobytes(field):
    return next(int(line.split()[1]) for line in open("/proc/self/status") if field in line)
for call in range(2):
    with open("/proc/self/clear_refs", "w") as file: file.write("5")  # forgets the peak so far
    before = kilobytes("VmRSS")
    output_bytes = transform(x).nbytes
    print(f"{(kilobytes('VmHWM') - before) * 1024 / output_bytes - 1:.1f}")
"""
_FREES_AT_ONCE = {"MALLOC_MMAP_THRESHOLD_": "65536"}  # or the second call would reuse the first's


def _noise(*shape: int) -> Any:
    return np.random.default_rng(0).standard_normal((*shape, 2)).view(complex)[..., 0]


def _smooth(n: int) -> Any:
    t = np.arange(n) * (2 * np.pi / n)
    return np.exp(np.sin(t) + 1j * np.cos(t + 0.3))


def _pulse(n: int) -> Any:
    return np.exp(-np.square((np.arange(n) - n // 2) * (80 / n))).astype(complex)


def _cases() -> dict[str, tuple[str, Any, str]]:
    """Each has its function, its input and its target."""
    grid = np.linspace(-30.1, 30.1, 128)
    return {
        "noise, 2¹⁴": ("fft", _noise(N), "1.5"),
        "noise, 2²⁰": ("fft", _noise(2**20), "1.5"),
        "`rfft2` of noise, 256²": ("rfft2", _noise(256, 256).real.copy(), "1.5"),
        "complex64 noise, 2¹⁴": ("fft", _noise(N).astype(np.complex64), "1"),
        "complex64 noise, 2²⁰": ("fft", _noise(2**20).astype(np.complex64), "1"),
        "noise, 1,000": ("fft", _noise(1000), "2"),
        "noise, the prime 4,001": ("fft", _noise(4001), "3"),
        "smooth data, 2¹⁴": ("fft", _smooth(N), "4"),
        "a constant, 2¹⁴": ("fft", np.full(N, 0.1 + 0.7j), "4"),
        "a symmetric pulse whose tails underflow, 2¹⁴": ("fft", _pulse(N), "40"),
        "smooth data, 2²⁰": ("fft", _smooth(2**20), "4"),
        "a Gaussian image whose tails underflow, 128²": (
            "fft2",
            np.exp(-np.add.outer(grid**2, grid**2)),
            "40",
        ),
        "`irfft` of noise, 2¹⁴": ("irfft", _noise(N // 2 + 1), ""),
        "`rfft` of 256 rows of 256": ("rfft", _noise(256, 256).real.copy(), ""),
    }


def rows() -> Iterator[list[str]]:
    torch.set_num_threads(1)
    yield ["time over NumPy's", "at most", "samebits", "PyTorch (MKL)"]
    for label, (name, x, target) in _cases().items():
        calls = [partial(getattr(module, name), x) for module in (sb.fft, np.fft)]
        calls.append(partial(getattr(torch.fft, name), torch.from_numpy(x)))
        ours, numpys, mkl = best_seconds(calls, ROUNDS)
        yield [label, target, f"{ours / numpys:.2f}", f"{mkl / numpys:.2f}"]

    for n in (N, 10**5):
        large, small = best_seconds([partial(sb.fft.fft, _noise(m)) for m in (10 * n, n)], ROUNDS)
        growth = large / small / (10 * np.log(10 * n) / np.log(n))
        yield [f"our time over n log n, at {10 * n:,} over that at {n:,}", "", f"{growth:.2f}", ""]


def memory_rows() -> Iterator[list[str]]:
    cases = {
        "noise, 2²⁰": ("fft", _noise(2**20)),
        "complex64 noise, 2²⁰": ("fft", _noise(2**20).astype(np.complex64)),
        "smooth data, 2²⁰": ("fft", _smooth(2**20)),
        "a symmetric pulse, 2²⁰": ("fft", _pulse(2**20)),
        "`rfft2` of noise, 1024²": ("rfft2", _noise(1024, 1024).real),
        "`irfft2` of complex64 noise, 1024²": ("irfft2", _noise(1024, 513).astype(np.complex64)),
        "noise, 64 rows of the prime 4,001": ("fft", _noise(64, 4001)),
        "noise, the prime 40,009": ("fft", _noise(40_009)),
        "noise, the prime 400,009": ("fft", _noise(400_009)),
    }
    yield ["extra memory, over the output's", "first call", "later calls"]
    for label, (name, x) in cases.items() if sys.platform == "linux" else ():
        with tempfile.NamedTemporaryFile(suffix=".npy") as file:
            np.save(file.name, x)
            command = [sys.executable, "-c", _PEAK_MEMORY, name, file.name]
            peaks = subprocess.check_output(command, env=os.environ | _FREES_AT_ONCE, text=True)
        yield [label, *peaks.split()]
