"""Reductions, as time over NumPy's."""

from collections.abc import Iterator
from functools import partial

import numpy as np

import samebits as sb

from .timing import best_seconds

LENGTH = 10**6
LARGE_SHAPE = (100, 5_000_000)  # 2 GB


def _ratios(dtype: type[np.floating]) -> dict[str, float]:
    x, y = np.random.default_rng(0).standard_normal((2, LENGTH)).astype(dtype)
    centred = x - x.mean()
    pairs = {
        "exact sum of 10⁶": (partial(sb.sum, x), x.sum),
        "the same, mean-centred": (partial(sb.sum, centred), centred.sum),
        "fixed sum of 10⁶": (partial(sb.sum, x, method="fixed"), x.sum),
        "exact dot of 10⁶": (partial(sb.dot, x, y), partial(np.dot, x, y)),
        "fixed vecdot of 10⁶": (partial(sb.vecdot, x, y, method="fixed"), partial(np.vecdot, x, y)),
        "norm of 10⁶": (partial(sb.norm, x), partial(np.linalg.norm, x)),
    }
    square = x.reshape(1000, -1)
    for axis, name in enumerate(("columns", "rows")):
        pairs[f"exact sums of 1000 {name} of 1000"] = (
            partial(sb.sum, square, axis),
            partial(square.sum, axis),
        )
    times = {name: best_seconds(pair) for name, pair in pairs.items()}
    return {name: ours / theirs for name, (ours, theirs) in times.items()}


def rows() -> Iterator[list[str]]:
    yield ["time over NumPy's", "float64", "float32"]
    double, single = _ratios(np.float64), _ratios(np.float32)
    for name in double:
        yield [name, f"{double[name]:.2f}", f"{single[name]:.2f}"]

    w = np.random.default_rng(0).standard_normal(LARGE_SHAPE, np.float32)
    for name, pair in (("norm", (sb.norm, np.linalg.norm)), ("exact sum", (sb.sum, np.sum))):
        ours, theirs = best_seconds([partial(function, w) for function in pair], rounds=5)
        yield [f"{name} of {LARGE_SHAPE}", "", f"{ours / theirs:.2f}"]
