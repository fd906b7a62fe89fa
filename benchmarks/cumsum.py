"""cumsum, bincount and add_at: time over NumPy's, growth with size, and memory."""

import multiprocessing
import re
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

import samebits as sb

from .timing import best_seconds

LENGTH = 10**6
FEW_BINS, MANY_BINS = 1000, 10**7
DTYPES = (np.float64, np.float32)
ROUNDS = 5

Pair = tuple[Callable[[], object], Callable[[], object]]


def _whole_range(length: int, dtype: Any) -> Any:
    rng, info = np.random.default_rng(0), np.finfo(dtype)
    exponents = rng.integers(info.minexp, info.maxexp - 24, length)  # the sums stay finite
    return np.ldexp(rng.standard_normal(length), exponents).astype(dtype)


def _hard_terms(x: Any) -> dict[str, Any]:
    wide, info = _whole_range(x.size, x.dtype), np.finfo(x.dtype)
    ties = np.concatenate([[1], np.full(x.size - 1, info.eps / 2)]).astype(x.dtype)
    return {
        "ties": ties,
        "ties and one tiny term": np.append(info.tiny, ties[:-1]),
        "cancelling": np.stack([x[::2], -x[::2]], 1).ravel(),
        "the whole range": wide,
        "the whole range, cancelling": np.stack([wide[::2], -wide[::2]], 1).ravel(),
    }


def _pairs(dtype: Any) -> Iterator[tuple[str, Pair]]:
    def both(name: str, *arguments: Any) -> Pair:
        return partial(getattr(sb, name), *arguments), partial(getattr(np, name), *arguments)

    def both_at(*arguments: Any) -> Pair:
        return partial(sb.add_at, *arguments), partial(np.add.at, *arguments)

    rng = np.random.default_rng(0)
    x = rng.standard_normal(LENGTH).astype(dtype)
    hard = _hard_terms(x)
    yield "cumsum of 10⁶", both("cumsum", x)
    for name, terms in hard.items():
        yield f"  {name}", both("cumsum", terms)
    for shape, axis in np.ndindex(3, 2):
        matrix = x.reshape((1000, 4, LENGTH // 4)[shape], -1)
        yield f"cumsum of {matrix.shape} along axis {axis}", both("cumsum", matrix, axis)
    for axis in range(2):
        matrix = hard["the whole range"].reshape(1000, -1)
        yield f"  {matrix.shape}, the whole range, axis {axis}", both("cumsum", matrix, axis)

    i = rng.integers(0, FEW_BINS, LENGTH)
    yield "bincount of 10⁶ into 1,000 bins", both("bincount", i, x)
    for name, terms in hard.items():
        yield f"  {name} ", both("bincount", np.repeat(i[::2], 2), terms)
    for power in (5, 7):
        spread = rng.integers(0, 10**power, LENGTH)
        yield f"bincount of 10⁶ into {10**power:,} bins", both("bincount", spread, x)
    yield "add_at of 10⁶ into 1,000 bins", both_at(np.zeros(FEW_BINS, dtype), i, x)
    table = np.zeros((FEW_BINS, 100), dtype)
    yield "add_at of 10⁴ rows of 100", both_at(table, i[: LENGTH // 100], x.reshape(-1, 100))


def _growth(dtype: Any) -> Iterator[tuple[str, Pair]]:
    """Both sizes are beyond the cache."""
    rng = np.random.default_rng(0)
    x = rng.standard_normal(50 * LENGTH, dtype)
    i, out = rng.integers(0, FEW_BINS, x.size), np.empty_like(x)
    sizes = (slice(None), slice(x.size // 10))
    large, small = (partial(sb.cumsum, x[size], out=out[size]) for size in sizes)
    yield "cumsum of 5·10⁷, over 5·10⁶", (large, small)
    large, small = (partial(sb.bincount, i[size], x[size]) for size in sizes)
    yield "bincount of 5·10⁷, over 5·10⁶", (large, small)


def _resident_bytes(field: str) -> int:
    found = re.search(rf"{field}:\s*(\d+) kB", Path("/proc/self/status").read_text())
    assert found
    return 1024 * int(found[1])


def _memory(dtype: Any, length: int, wide: bool) -> float:
    """The peak, arguments and result included, over their own size."""
    i = np.random.default_rng(0).integers(0, MANY_BINS, length, np.int32)
    weights = np.resize(_whole_range(LENGTH, dtype) if wide else dtype(1), length)
    inputs = i.nbytes + weights.nbytes
    Path("/proc/self/clear_refs").write_text("5")  # resets the peak
    before = _resident_bytes("VmRSS")
    bins = sb.bincount(i, weights, MANY_BINS)
    return float((_resident_bytes("VmHWM") - before + inputs) / (inputs + bins.nbytes))


def _ratio_rows(cases: Callable[[Any], Iterator[tuple[str, Pair]]]) -> Iterator[list[str]]:
    columns = [{name: best_seconds(pair, ROUNDS) for name, pair in cases(t)} for t in DTYPES]
    for name in columns[0]:
        yield [name, *(f"{times[name][0] / times[name][1]:.2f}" for times in columns)]


def rows() -> Iterator[list[str]]:
    yield ["time over NumPy's", "float64", "float32"]
    yield from _ratio_rows(_pairs)
    yield from _ratio_rows(_growth)
    if not Path("/proc/self/clear_refs").exists():
        return
    with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as fresh:
        for length, wide in ((LENGTH, True), (2 * MANY_BINS, True), (2 * MANY_BINS, False)):
            name = f"memory over inputs and output: 10⁷ bins, {length:,} terms"
            peaks = (fresh.apply(_memory, (dtype, length, wide)) for dtype in DTYPES)
            yield [name + (", the whole range" if wide else ""), *(f"{p:.2f}" for p in peaks)]
