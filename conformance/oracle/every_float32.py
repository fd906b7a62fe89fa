"""The right results for runs of float32 bit patterns, fast enough to cover all 2³².

The system's float64 libm, with a wide margin, decides nearly all of them. MPFR decides the rest,
and checks a sample of libm's.
"""

import ctypes
import os
import subprocess
import tempfile
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ..catalogue import arity
from ..formats import FLOAT32
from . import functions

_SAMPLE_STEP = 16381  # a prime, so that the sample meets every pattern of low bits


class Reference:
    def __init__(self, name: str) -> None:
        self._name = name
        with tempfile.TemporaryDirectory() as folder:
            library, source = Path(folder) / "estimate.so", Path(__file__).with_name("estimate.c")
            options = ["-O2", "-shared", "-fPIC", "-fno-math-errno"]
            options += [f"-DFUNCTION={name}", f"-DARITY={arity(name)}"]
            compiler = os.environ.get("CC", "cc")
            subprocess.run([compiler, *options, source, "-o", library, "-lm"], check=True)
            self._estimate = ctypes.CDLL(str(library)).estimate

    def _by_mpfr(self, bits: NDArray[np.uint32]) -> NDArray[np.uint32]:
        results = functions.rounded(self._name, FLOAT32, FLOAT32.decode(bits))
        return FLOAT32.encode(results).astype(np.uint32)

    def _estimates(
        self, first: int, count: int, second: float = 0
    ) -> tuple[NDArray[np.uint32], NDArray[np.uint32]]:
        bits, positions = np.empty(count, np.uint32), np.empty(count, np.uint32)
        pointers = (ctypes.c_void_p(array.ctypes.data) for array in (bits, positions))
        doubts = self._estimate(ctypes.c_uint32(first), count, ctypes.c_double(second), *pointers)
        return bits, positions[:doubts]

    def doubtful(self, first: int, count: int, second: float = 0) -> NDArray[np.uint32]:
        """The bit patterns whose results libm finds within 2^-40 of a midpoint, relatively."""
        return self._estimates(first, count, second)[1] + np.uint32(first)

    def results(self, first: int, count: int) -> NDArray[np.uint32]:
        """For a function of one argument."""
        bits, doubtful = self._estimates(first, count)
        bits[doubtful] = self._by_mpfr(doubtful + np.uint32(first))

        sample = np.arange(0, count, _SAMPLE_STEP, dtype=np.uint32)
        if not np.array_equal(bits[sample], self._by_mpfr(sample + np.uint32(first))):
            raise ArithmeticError(f"libm's {self._name} is far from MPFR's, after {first:#x}")
        return bits
