"""python -m benchmarks.gpu [--log2-size N]: time over CuPy's or a copy's, on one GPU in one run."""

import argparse
import importlib
import itertools
import math
import os
import statistics
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np

import samebits as sb
from samebits import _cuda
from samebits._call.dispatch import Method
from samebits._plans.functions import FUNCTIONS
from samebits.random import Generator

from .timing import best_seconds

LOG2_SIZE = 28
ROUNDS = 3
QUEUED_CALLS = 3  # so that the host plans one while the device runs another
ROW_LENGTH = 1024
BIN_COUNTS = (256, 1 << 20)
DTYPES = ("float32", "float64")
TARGETS = {"reduction": 1.2, "mean-centred": 3, "float32": 1.3, "float64": 1.5, "matmul": 1.6}
# For each method, by how much a side is shorter than that of a square of all the items.
SHRINKS: dict[Method, int] = {"fixed": 4, "exact": 16}

# Each function that CuPy has too, under its name there, and the range of its arguments.
_ANY, _POSITIVE, _UNIT = (-10, 10), (0.1, 20), (-1, 1)
RIVALS = {
    **{n: (n, _ANY) for n in ["exp", "exp2", "expm1", "sinh", "cosh", "tanh", "logaddexp"]},
    **{n: (n, _ANY) for n in ["sin", "cos", "tan", "cbrt", "hypot"]},
    **{n: (n, _POSITIVE) for n in ["log", "log2", "log10", "log1p", "sqrt"]},
    **{f"a{n}": (f"arc{n}", _ANY) for n in ["sinh", "tan", "tan2"]},
    **{f"a{n}": (f"arc{n}", _UNIT) for n in ["sin", "cos", "tanh"]},
    **{n: (f"special.{n}", _ANY) for n in ["erf", "erfc", "exp10"]},
    "acosh": ("arccosh", (1, 20)),
    "pow": ("power", (0.1, 5)),
    "sigmoid": ("special.expit", _ANY),
    "lgamma": ("special.gammaln", _POSITIVE),
    "tgamma": ("special.gamma", _POSITIVE),
    **{n: (f"special.{n}", _ANY) for n in ["ndtr", "log_ndtr"]},
    "digamma": ("special.digamma", _POSITIVE),
    "erfinv": ("special.erfinv", _UNIT),
    "ndtri": ("special.ndtri", (0, 1)),
}

_seeds = itertools.count()


class Library(NamedTuple):
    xp: Any
    special: Any
    wait: Callable[[], object]
    device: str

    def function(self, name: str) -> Any:
        module, _, own = name.rpartition(".")
        return getattr(self.special if module else self.xp, own)

    def uniform(self, count: int, dtype: str, bounds: tuple[float, float]) -> Any:
        """CuPy's own generator needs cuRAND."""
        low, high = bounds
        return Generator(next(_seeds), self.device).random(count, dtype) * (high - low) + low


class Row(NamedTuple):
    label: str
    ours: Callable[[], object]
    theirs: Callable[[], object]
    target: float | None = None


def _reductions(library: Library, size: int, dtype: str) -> Iterator[Row]:
    """CuPy's dot and norm move two or three times the bytes that they must. So the rival of ours is
    a copy that reads and writes, together, as many bytes as ours read."""
    xp = library.xp
    x, y = (library.uniform(size, dtype, (0, 1)) for _ in range(2))
    copy, half = xp.empty_like(x), slice(size // 2)
    for note, target in (("", TARGETS["reduction"]), (", mean-centred", TARGETS["mean-centred"])):
        yield Row(f"sum{note}", partial(sb.sum, x), partial(xp.sum, x), target)
        whole_copy, half_copy = (partial(xp.copyto, copy[part], x[part]) for part in (..., half))
        yield Row(f"dot{note}, over a copy", partial(sb.dot, x, y), whole_copy, target)
        yield Row(f"norm{note}, over a copy", partial(sb.norm, x), half_copy, target)
        x = x - x.mean()


def _products(library: Library, size: int, dtype: str) -> Iterator[Row]:
    """Only float32 has a target: in float64, cuBLAS has tensor cores."""
    for method, shrink in SHRINKS.items():
        side = math.isqrt(size) // shrink
        a, b = (library.uniform(side * side, dtype, _UNIT).reshape(side, side) for _ in range(2))
        ours = partial(sb.matmul, a, b, method=method)
        target = TARGETS["matmul"] if (method, dtype) == ("fixed", "float32") else None
        yield Row(f"{method} matmul of {side}²", ours, partial(library.xp.matmul, a, b), target)


def _complex_numbers(library: Library, size: int, dtype: str) -> Iterator[Row]:
    xp = library.xp
    z = library.uniform(size // 4, dtype, _UNIT).view(np.result_type(dtype, 1j))
    yield Row(
        "complex multiply of an eighth", partial(sb.multiply, z, z), partial(xp.multiply, z, z)
    )
    yield Row("complex exp of an eighth", partial(sb.exp, z), partial(xp.exp, z))
    rows = z[: size // 64].reshape(-1, min(ROW_LENGTH, size // 64))
    label = f"fft of {len(rows)} rows of {rows.shape[1]}"
    yield Row(label, partial(sb.fft.fft, rows), partial(xp.fft.fft, rows))


def _others(library: Library, size: int, dtype: str) -> Iterator[Row]:
    xp, x = library.xp, library.uniform(size, dtype, _UNIT)
    yield Row("cumsum", partial(sb.cumsum, x), partial(xp.cumsum, x))
    rows = x.reshape(-1, ROW_LENGTH)
    calls = (partial(module.softmax, rows, axis=1) for module in (sb, library.special))
    yield Row(f"softmax of rows of {ROW_LENGTH}", next(calls), next(calls))
    weights = x[: size // 4]
    for bins in BIN_COUNTS:
        i = library.uniform(weights.size, "float64", (0, bins)).astype(np.int64)
        calls = (partial(module.bincount, i, weights) for module in (sb, xp))
        yield Row(f"bincount of a quarter, in {bins} bins", next(calls), next(calls))


def _functions(library: Library, size: int, dtype: str) -> Iterator[Row]:
    for name, (rival, bounds) in RIVALS.items():
        arguments = [library.uniform(size, dtype, bounds) for _ in FUNCTIONS[name].arguments]
        ours, theirs = getattr(sb, name), library.function(rival)
        yield Row(name, partial(ours, *arguments), partial(theirs, *arguments))


def _line(label: str, times: str, ratio: float, target: float | None) -> str:
    aim = "" if target is None else f"≤ {target}: {'met' if ratio <= target else 'missed'}"
    return f"| {label} | {times} | {ratio:.2f} | {aim} |"


def _measure(library: Library, row: Row) -> list[float]:
    def queued(call: Callable[[], object]) -> None:
        for _ in range(QUEUED_CALLS):
            call()
        library.wait()

    calls = [partial(queued, call) for call in (row.ours, row.theirs)]
    return [seconds / QUEUED_CALLS for seconds in best_seconds(calls, ROUNDS)]


def lines(library: Library, size: int) -> Iterator[str]:
    """A Markdown table, a line at a time, with the rows that have targets first."""
    yield f"| {size:,} items | samebits, ms | rival, ms | ratio | target on an H100 |"
    yield "|---|---|---|---|---|"
    for group in (_reductions, _products, _functions, _others, _complex_numbers):
        for dtype in DTYPES:
            ratios = []
            for row in group(library, size, dtype):
                try:
                    ours, theirs = _measure(library, row)
                except ImportError as error:  # no extra brings cuBLAS or cuFFT
                    yield f"| {dtype} {row.label} | | | | no rival: {str(error).splitlines()[0]} |"
                    continue
                ratios.append(ours / theirs)
                times = f"{ours * 1e3:.3f} | {theirs * 1e3:.3f}"
                yield _line(f"{dtype} {row.label}", times, ratios[-1], row.target)
            if group is _functions:
                mean = statistics.geometric_mean(ratios)
                yield _line(f"{dtype} functions, geometric mean", " | ", mean, TARGETS[dtype])


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("--log2-size", type=int, default=LOG2_SIZE, choices=range(12, 33))
    size = 1 << parser.parse_args().log2_size
    os.environ["CUPY_TF32"] = "0"
    try:
        gpu = _cuda.open_device(0)
    except _cuda.UnavailableError as error:
        parser.exit(3, f"{error}\n")
    special = importlib.import_module("cupyx.scipy.special")
    print("; ".join(f"{name}: {value}" for name, value in gpu.facts().items()), end="\n\n")
    for line in lines(Library(gpu.xp, special, gpu.xp.cuda.Device(0).synchronize, gpu.name), size):
        print(line, flush=True)


if __name__ == "__main__":
    main()
