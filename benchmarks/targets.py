"""The project's speed targets, and the comparison with other libraries that the README shows."""

import functools
import os
import statistics
import subprocess
import sys
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import scipy.special

import samebits as sb
from conformance.catalogue import CATALOGUE, STATISTICAL
from conformance.formats import FLOAT32, FLOAT64, Format
from samebits import _cpu

from . import rivals
from .functions import WIDE, seconds_of
from .timing import Call, best_of_each, best_seconds

# NumPy has vector loops for these with AVX-512, but for sin and cos only in float32.
VECTORISED = """exp exp2 expm1 log log2 log10 log1p sin cos tan asin acos atan atan2
    sinh cosh tanh asinh acosh atanh cbrt pow""".split()  # noqa: SIM905
ARITHMETIC = ("add", "subtract", "multiply", "divide", "sqrt")
LENGTH, LARGE_LENGTH = 10**6, 5 * 10**7
MIDDLE_POWERS = range(15, 22)  # of two: the lengths at which quick calls first take a helper
SIDE, SMALL_SIDE, STACK, BINS = 1024, 64, 10_000, 1000

_HELD_TO_AVX2 = {
    "NPY_DISABLE_CPU_FEATURES": "X86_V4 AVX512_ICL AVX512_SPR",
    "SAMEBITS_ISA": "avx2",
}


class Target(NamedTuple):
    work: str
    most: float
    ratio: float
    note: str = ""


def _ratio(ours: Call, theirs: Call) -> float:
    our_time, their_time = best_seconds([ours, theirs])
    return our_time / their_time


def _over_numpy(seconds: dict[str, float]) -> dict[str, float]:
    return {library: time / seconds["NumPy"] for library, time in seconds.items()}


def _vectorised(format: Format) -> list[str]:
    return [name for name in VECTORISED if format is FLOAT32 or name not in ("sin", "cos")]


def _means(names: Iterable[str], format: Format) -> dict[str, float]:
    """Geometric means of time over NumPy's, of those functions that each library has."""
    ratios = [_over_numpy(seconds_of(name, format)) for name in names]
    return {
        library: statistics.geometric_mean(each[library] for each in ratios if library in each)
        for library in ratios[0]
    }


def _slowest(names: Iterable[str], format: Format) -> tuple[float, str]:
    return max((_over_numpy(seconds_of(name, format))["samebits"], name) for name in names)


def _function_targets(format: Format) -> Iterator[Target]:
    names, mean = _vectorised(format), "geometric mean of the functions that NumPy vectorises"
    yield Target(mean, 0.9 if format is FLOAT64 else 1.25, _means(names, format)["samebits"])
    yield Target("the slowest of those", 2, *_slowest(names, format))
    if "avx2" in _cpu.available_isas():
        command = [sys.executable, "-m", __name__, format.name]
        printed = subprocess.check_output(command, env=os.environ | _HELD_TO_AVX2)
        yield Target("the same mean, both held to AVX2", 0.5, float(printed))

    scalar = [name for name in CATALOGUE if name not in (*names, *ARITHMETIC)]
    scalar = [name for name in scalar if "NumPy" in seconds_of(name, format)]
    mean = "geometric mean of the functions that NumPy or SciPy has as scalar code"
    yield Target(mean, 1, _means(scalar, format)["samebits"])
    yield Target("the slowest of " + ", ".join(ARITHMETIC), 1.25, *_slowest(ARITHMETIC, format))
    yield Target(
        "the slowest statistical function, over SciPy's", 1, *_slowest(STATISTICAL, format)
    )


def _normal(format: Format, *shape: int) -> Any:
    dtype: Any = format.dtype
    return np.random.default_rng(0).standard_normal(shape, dtype)


@functools.cache
def comparison(format: Format) -> dict[str, dict[str, float]]:
    """For each kind of work, each library's time over NumPy's."""
    (x, y), (a, b) = _normal(format, 2, LENGTH), _normal(format, 2, SIDE, SIDE)

    def timed(name: str, *arrays: Any, **more: Call | None) -> dict[str, float]:
        calls = {
            "samebits": partial(getattr(sb, name), *arrays),
            "NumPy": partial(getattr(np, name), *arrays),
            "PyTorch": rivals.torch_call(name, *arrays),
        }
        return _over_numpy(best_of_each(calls | more))

    fixed = "samebits, fixed"
    other_sums = {
        fixed: partial(sb.sum, x, method="fixed"),
        "xsum": rivals.xsum_sum(x),
        "just reading": rivals.reading(x),
    }
    return {
        "functions that NumPy vectorises": _means(_vectorised(format), format),
        "sum of 10⁶": timed("sum", x, **other_sums),
        "dot of 10⁶": timed("dot", x, y),
        "matmul 1024³": timed("matmul", a, b, **{fixed: partial(sb.matmul, a, b, method="fixed")}),
    }


def _reduction_targets(format: Format) -> Iterator[Target]:
    def beside(name: str, *arguments: Any, library: Any = np, **options: Any) -> float:
        ours = partial(getattr(sb, name), *arguments, **options)
        return _ratio(ours, partial(getattr(library, name), *arguments))

    x, (a, b), known = _normal(format, LENGTH), _normal(format, 2, SIDE, SIDE), comparison(format)
    yield Target("exact sum of 10⁶", 0.8, known["sum of 10⁶"]["samebits"])
    yield Target("fixed sum of 10⁶", 0.8, known["sum of 10⁶"]["samebits, fixed"])
    yield Target("exact sum of 10⁶, mean-centred", 2.2, beside("sum", x - x.mean()))
    yield Target("exact sum along the rows of 1024²", 1, beside("sum", a, 1))
    yield Target("exact sum along the columns of 1024²", 1.5, beside("sum", a, 0))
    yield Target("exact sum of 250,000 rows of 4", 1, beside("sum", x.reshape(-1, 4), 1))
    yield Target("exact dot of 10⁶", 1.25, known["dot of 10⁶"]["samebits"])
    yield Target("var of 10⁶", 1, beside("var", x))
    yield Target("cumsum of 10⁶", 1.5, beside("cumsum", x))
    bins = np.random.default_rng(0).integers(0, BINS, LENGTH)
    yield Target("bincount of 10⁶ into 1,000 bins", 3, beside("bincount", bins, x))
    for name in ("logsumexp", "softmax"):
        yield Target(f"{name} of 10⁶, over SciPy's", 1, beside(name, x, library=scipy.special))

    u, v = _normal(format, 2, LARGE_LENGTH)
    for name, arrays in (("sum", [u]), ("dot", [u, v]), ("norm", [u])):
        ratio = _ratio(partial(getattr(sb, name), *arrays), rivals.reading(*arrays))
        yield Target(f"exact {name} of 5·10⁷, over reading the memory", 1.25, ratio)

    yield Target("fixed matmul, 1024³", 1.15, known["matmul 1024³"]["samebits, fixed"])
    yield Target("exact matmul, 1024³", 2.5, known["matmul 1024³"]["samebits"])
    small = _normal(format, 2, SMALL_SIDE, SMALL_SIDE)
    yield Target("fixed matmul, 64³", 2, beside("matmul", *small, method="fixed"))
    yield Target("fixed matmul, 1024² × vector", 2, beside("matmul", a, b[0], method="fixed"))
    stacks = _normal(format, 2, STACK, 3, 3)
    yield Target("exact matmul, 10,000 of 3³", 2, beside("matmul", *stacks))


def _on_threads(count: int, function: Callable[..., object], *arguments: Any) -> None:
    with _cpu.configured(_cpu.current_isa(), count):
        function(*arguments)


def _two_threads_over_one(*call: Any) -> float:
    return _ratio(*(partial(_on_threads, count, *call) for count in (2, 1)))


def _quick_calls_on_two_threads(format: Format) -> Iterator[tuple[float, str]]:
    for power in MIDDLE_POWERS:
        x, out = _normal(format, 2, 1 << power)
        calls = {
            "add": (sb.add, x, x, out),
            "exp": (sb.exp, x, out),
            "column sums": (sb.sum, x.reshape(-1, 2 * SMALL_SIDE), 0),
            "rfft": (sb.fft.rfft, x),
        }
        for name, call in calls.items():
            yield _two_threads_over_one(*call), f"{name} of {x.size:,}"


def _thread_targets(format: Format) -> Iterator[Target]:
    x, factors = np.abs(_normal(format, 4 * LENGTH)), _normal(format, 2, SIDE, SIDE)
    calls = {"tgamma": (sb.tgamma, x, x.copy()), "exact matmul": (sb.matmul, *factors)}
    for name, call in calls.items():
        yield Target(f"{name} on two threads, over one", 0.55, _two_threads_over_one(*call))
    worst = max(_quick_calls_on_two_threads(format))
    yield Target("the worst quick call on two threads, over one", 1, *worst)


def _cell(target: Target) -> str:
    notes = filter(None, (target.note, "missed" if round(target.ratio, 2) > target.most else ""))
    return ", ".join((f"{target.ratio:.2f}", *notes))


def rows() -> Iterator[list[str]]:
    yield ["time over NumPy's", "target", "float64", "float32"]
    groups = (_function_targets, _reduction_targets, _thread_targets)
    columns = [[target for group in groups for target in group(format)] for format in WIDE]
    for double, single in zip(*columns, strict=True):
        limits = dict.fromkeys(f"{target.most:g}" for target in (double, single))
        yield [double.work, "; ".join(limits), _cell(double), _cell(single)]


def comparison_rows() -> Iterator[list[str]]:
    yield ["time over NumPy's", "library", "float64", "float32"]
    for work, double in comparison(FLOAT64).items():
        single = comparison(FLOAT32)[work]
        for library in (name for name in double if name != "NumPy"):
            narrow = f"{single[library]:.2f}" if library in single else ""
            yield [work, library, f"{double[library]:.2f}", narrow]


if __name__ == "__main__":  # for the run that is held to AVX2
    sb.set_num_threads(1)
    chosen = FLOAT64 if sys.argv[1] == FLOAT64.name else FLOAT32
    print(_means(_vectorised(chosen), chosen)["samebits"])
