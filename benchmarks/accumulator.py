"""The Accumulator, as time over NumPy's."""

from collections.abc import Iterator
from functools import partial

import numpy as np

import samebits as sb

from .timing import best_seconds

LENGTH = 10**6


def _ratios(dtype: type[np.floating]) -> dict[str, float]:
    x, y = np.random.default_rng(0).standard_normal((2, LENGTH)).astype(dtype)
    longer = np.tile(x, 10)
    total = sb.Accumulator()
    pairs = {
        "Accumulator.add of 10⁶": (partial(total.add, x), x.sum),
        "the same of 10⁷": (partial(total.add, longer), longer.sum),
        "Accumulator.add_products of 10⁶": (partial(total.add_products, x, y), partial(x.dot, y)),
    }
    times = {name: best_seconds(pair) for name, pair in pairs.items()}
    return {name: ours / theirs for name, (ours, theirs) in times.items()}


def rows() -> Iterator[list[str]]:
    yield ["time over NumPy's", "float64", "float32"]
    double, single = _ratios(np.float64), _ratios(np.float32)
    for name in double:
        yield [name, f"{double[name]:.2f}", f"{single[name]:.2f}"]
