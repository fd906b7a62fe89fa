"""Measures the singles path against its bounds. It needs AVX-512.

MPFR would take days over every input. NumPy and SciPy serve in its place, since their float64
results err by a thousandth of the least bound here. The results are held to MPFR elsewhere.
"""

import ctypes
import re
from typing import NamedTuple

import numpy as np

import probe

_LIST = (probe.INCLUDE / "samebits" / "singles" / "functions.h").read_text(encoding="utf-8")
ARITIES = {name: int(arity) for name, arity in re.findall(r"X\((\w+), (\d)\)", _LIST)}
_PATHS = [*ARITIES, "atan_cells"]
# For each function, the path of one argument that shows its bound. pow rests on exp and log.
SWEPT = {name: name for name, arity in ARITIES.items() if arity == 1} | {"atan2": "atan_cells"}
_GRANULE = 1024
_PIECE = 1 << 15  # stays in the cache


class _Findings(ctypes.Structure):
    _fields_ = (
        ("share", ctypes.c_double),
        *((name, ctypes.c_int64) for name in ("worst", "tested", "decided")),
    )


class Worst(NamedTuple):
    share: float  # of its bound, that the error takes up; infinite for a wrong result
    arguments: tuple[float, ...]


@np.errstate(all="ignore")
def truth(name, arguments):
    import scipy.special

    arguments = [array.astype(np.float64) for array in arguments]
    if name == "atan_cells":
        size, is_first = np.abs(arguments[0]), arguments[0] > 0
        name, arguments = "atan2", [np.where(is_first, size, 1), np.where(is_first, 1, size)]
    scipy_name = "expit" if name == "sigmoid" else name
    return (getattr(np, name, None) or getattr(scipy.special, scipy_name))(*arguments)


class Probe:
    def __init__(self, folder):
        path = probe.shared_library("singles_probe", folder, "-O2", *probe.ISA_OPTIONS["avx512"])
        self._measure = ctypes.CDLL(str(path)).measure

    def _findings(self, name, arguments, values=None):
        assert all(array.dtype == np.float32 and len(array) % _GRANULE == 0 for array in arguments)
        found, count = _Findings(), ctypes.c_int64(len(arguments[0]))
        arrays = (
            arguments[0].ctypes,
            arguments[-1].ctypes,
            None if values is None else values.ctypes,
        )
        self._measure(_PATHS.index(name), count, *arrays, ctypes.byref(found))
        return found

    def decided(self, name, arguments):
        return self._findings(name, arguments).decided

    def worst(self, name, arguments):
        if not self._findings(name, arguments).tested:
            return Worst(0, ())
        found = self._findings(name, arguments, truth(name, arguments))
        return Worst(found.share, tuple(float(array[found.worst]) for array in arguments))

    def sweep(self, name, stride=1):
        """Over every so many bit patterns."""
        steps = np.arange(_PIECE, dtype=np.uint32) * np.uint32(stride)
        return max(
            self.worst(name, [(steps + np.uint32(start)).view(np.float32)])
            for start in range(0, 1 << 32, _PIECE * stride)
        )
