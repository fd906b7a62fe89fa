"""Compiles one function on its own, to look inside its fast and accurate paths."""

import ctypes
import math
import os
import platform
import re
import subprocess
from pathlib import Path
from typing import NamedTuple

import gmpy2
import numpy as np

from conformance.catalogue import CATALOGUE, Evidence, arity
from conformance.formats import FORMATS, widen
from conformance.oracle import functions

ROOT = Path(__file__).resolve().parents[2]
INCLUDE = ROOT / "native" / "include"
CC = os.environ.get("CC", "cc")

ISA_OPTIONS = {
    "scalar": [],
    "avx2": ["-DSB_TARGET_AVX2", "-mavx2", "-mfma"],
    "avx512": [
        "-DSB_TARGET_AVX512",
        "-mavx512f",
        "-mavx512dq",
        "-mavx512bw",
        "-mavx512vl",
        "-mfma",
    ],
    "neon": ["-DSB_TARGET_NEON"],
}
STRICT = ["-std=c11", "-ffp-contract=off", "-fno-tree-vectorize", "-fno-math-errno"]
MOST_LANES = 8

# What an accurate path must reach. An exact one is judged by its results alone.
ACCURATE_BITS = {Evidence.WIDE: 240, Evidence.WORST_CASES: 200, Evidence.EXACT: 0}
REFERENCE = gmpy2.context(precision=320)


def shared_library(name, folder, level="-O1", *others):
    """Builds a file of tests/native, and returns the library's path."""
    path, source = folder / f"{name}.so", ROOT / "tests" / "native" / f"{name}.c"
    options = [*STRICT, level, *others, "-shared", "-fPIC", f"-I{INCLUDE}"]
    subprocess.run([CC, *options, source, "-o", path], check=True)
    return path


def header_of(name):
    """The header that defines the function's fast path, or None for a basic operation."""
    for path in sorted((INCLUDE / "samebits" / "elementary").glob("*.h")):
        if re.search(rf"sb_attempt sb_{name}_fast\(", path.read_text(encoding="utf-8")):
            return path
    return None


def hard_cases(name, format):
    """Both signs of the first argument, or None if there is no file."""
    path = ROOT.parent / "shared" / "hard-cases" / f"{name}.{format.name}.npy"
    if not path.exists():
        return None
    first, *rest = widen(np.load(path)).reshape(-1, arity(name)).T
    return [np.concatenate([first, -first]), *(np.tile(column, 2) for column in rest)]


def threshold_neighbours(name, format, reach=4):
    """Around every named constant of the tables, and every power of two, in each argument."""
    text = "".join(p.read_text(encoding="utf-8") for p in INCLUDE.glob("samebits/tables/*.h"))
    centres = [float.fromhex(h) for h in re.findall(r"#define \w+ \((-?0x[0-9a-f.]+p.\d+)\)", text)]
    centres += [2.0**e for e in range(format.lowest_exponent, format.max_exponent + 1)]
    bits = format.encode(np.abs(centres)).astype(np.int64)[:, None] + np.arange(-reach, reach + 1)
    sizes = format.decode(np.unique(bits))
    values = np.concatenate([sizes, -sizes])
    if arity(name) == 1:
        return [values]
    rng = np.random.default_rng(0)
    usual = [format.near(rng.uniform(*r, len(values))) for r in CATALOGUE[name].ordinary]
    rows = [[*usual[:i], values, *usual[i + 1 :]] for i in range(arity(name))]
    rows.append([rng.permutation(values) for _ in usual])
    return [np.concatenate(column) for column in zip(*rows, strict=True)]


def mismatches(arguments, obtained, expected, format, most=5):
    """A few lines about the results whose bits differ."""
    obtained, expected = obtained.view(format.unsigned), format.encode(expected)
    wrong = np.flatnonzero(obtained != expected)
    return [
        f"({', '.join(float(a[i]).hex() for a in arguments)}) gave {int(obtained[i]):#x}, "
        f"not {int(expected[i]):#x}; {len(wrong)} of {len(expected)} are wrong"
        for i in wrong[:most]
    ]


class Attempts(NamedTuple):
    value: np.ndarray
    undecided: np.ndarray
    hi: np.ndarray
    lo: np.ndarray
    error: np.ndarray


class Wide(ctypes.Structure):
    _fields_ = (
        ("words", ctypes.c_uint64 * 4),
        ("exponent", ctypes.c_int),
        ("negative", ctypes.c_bool),
    )

    def value(self):
        whole = sum(word << 64 * i for i, word in enumerate(self.words))
        size = REFERENCE.mul(gmpy2.mpfr(whole, 256), REFERENCE.exp2(self.exponent - 256))
        return REFERENCE.minus(size) if self.negative else size


def _pointer(array):
    return ctypes.c_void_p(array.ctypes.data)


class Probe:
    SOURCE = "probe.c"
    selector = ()  # further arguments of the calls, which pick one of several results

    def __init__(self, name, isa, folder, options=("-O1",)):
        self.name = name
        library = Path(folder) / f"{Path(self.SOURCE).stem}-{name}-{isa}-{platform.machine()}.so"
        macros = [
            f'-DSB_HEADER="{header_of(name)}"',
            f"-DSB_NAME={name}",
            f"-DSB_ARITY={arity(name)}",
        ]
        source = ROOT / "tests" / "native" / self.SOURCE
        command = [CC, "-shared", "-fPIC", *STRICT, *options, *ISA_OPTIONS[isa], *macros]
        subprocess.run([*command, f"-I{INCLUDE}", source, "-o", library], check=True)
        self._library = ctypes.CDLL(str(library))
        self._library.probe_accurate.restype = ctypes.c_double

    def rounded(self, format, arguments):
        return functions.rounded(self.name, format, *arguments)

    def precise(self, row, bits):
        return functions.precise(self.name, *row, bits=bits)

    def _prepare(self, format, arguments):
        rows = format.array(
            np.pad(arguments, ((0, 0), (0, -len(arguments[0]) % MOST_LANES)), "edge")
        )
        rows = np.ascontiguousarray(rows)
        out = np.empty_like(rows[0])
        return (
            rows,
            out,
            (FORMATS.index(format), ctypes.c_int64(len(out)), _pointer(rows), _pointer(out)),
        )

    def runner(self, format, arguments):
        """A call that does nothing but compute the results."""
        rows, out, call = self._prepare(format, arguments)

        def run(keep_alive=rows):
            self._library.probe_results(*call)
            return out[: len(arguments[0])]

        return run

    def attempts(self, format, arguments):
        _rows, out, call = self._prepare(format, arguments)
        fields = np.empty((4, len(out)))
        self._library.probe_attempts(*call, _pointer(fields), *self.selector)
        undecided, *rest = fields[:, : len(arguments[0])]
        return Attempts(out[: len(undecided)], undecided != 0, *rest)

    def _tested(self, format, arguments):
        """Each input whose result came from a rounding test, unless that is zero or infinite."""
        attempts = self.attempts(format, arguments)
        expected = self.rounded(format, arguments)
        for i in np.flatnonzero(
            ~np.isnan(attempts.error) & np.isfinite(expected) & (expected != 0)
        ):
            row = [float(column[i]) for column in arguments]
            yield row, float(expected[i]), [float(field[i]) for field in attempts[2:]]

    def worst_fast_error(self, format, arguments):
        """The largest error before rounding, over the bound; its input; the number tested."""
        c, worst, count = REFERENCE, (0.0, []), 0
        for row, _, (hi, lo, bound) in self._tested(format, arguments):
            true = c.abs(self.precise(row, 128))
            tested = c.abs(c.add(hi, lo))
            if tested:
                scale = c.exp2(c.rint(c.log2(c.div(tested, true))))
                error = c.abs(c.sub(tested, c.mul(true, scale)))
                ratio = float(c.div(error, abs(bound))) if error else 0.0
                worst = max(worst, (ratio, [x.hex() for x in row]))
                count += 1
        return *worst, count

    def worst_accurate_bits(self, format, arguments):
        """The fewest right bits from the accurate path, or −1 if it misrounds; and that input."""
        c, worst = REFERENCE, (math.inf, [])
        for row, expected, _ in self._tested(format, arguments):
            wide, inputs = Wide(), np.array(row)
            result = self._library.probe_accurate(
                FORMATS.index(format), _pointer(inputs), ctypes.byref(wide), *self.selector
            )
            true = self.precise(row, c.precision)
            bits = -float(c.log2(c.abs(c.div(c.sub(wide.value(), true), true))))
            worst = min(worst, (bits if result == expected else -1, [x.hex() for x in row]))
        return worst
