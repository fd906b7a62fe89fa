"""Statistics, and reductions along an axis, as time over NumPy's."""

from collections.abc import Iterator
from functools import partial

import numpy as np

import samebits as sb

from .timing import best_seconds

LENGTH = 10**6
SIDE = 1024
FAR_MEAN = 10**6  # in standard deviations


def _ratios(dtype: type[np.floating]) -> dict[str, float]:
    rng = np.random.default_rng(0)
    x = rng.standard_normal(LENGTH, dtype)
    square = rng.standard_normal((SIDE, SIDE), dtype)
    holed = np.where(rng.random(LENGTH) < 0.1, np.nan, x)
    cases: dict[str, tuple[str, object, int | None]] = {
        f"{name} of 10⁶": (name, x, None) for name in ("mean", "var", "max")
    }
    cases["var of 10⁶, mean far from zero"] = ("var", x + FAR_MEAN, None)
    cases["nanmean of 10⁶"] = ("nanmean", holed, None)
    cases["prod of 10⁶"] = ("prod", np.exp(x / SIDE), None)
    for name in ("sum", "mean", "var", "max"):
        cases[f"{name} along the rows of 1024²"] = (name, square, 1)
        cases[f"{name} along the columns of 1024²"] = (name, square, 0)
        cases[f"{name} of 250,000 rows of 4"] = (name, x.reshape(-1, 4), 1)

    ratios = {}
    for label, (name, array, axis) in cases.items():
        calls = [partial(getattr(module, name), array, axis) for module in (sb, np)]
        ours, theirs = best_seconds(calls)
        ratios[label] = ours / theirs

    large = np.tile(x, 10)
    for label, shape, axis in (("var", (-1,), None), ("column sums", (-1, 1000), 0)):
        function = sb.var if axis is None else sb.sum
        long, short = best_seconds([partial(function, a.reshape(shape), axis) for a in (large, x)])
        ratios[f"{label} of 10⁷, over our own of 10⁶"] = long / short
    return ratios


def rows() -> Iterator[list[str]]:
    yield ["time over NumPy's", "float64", "float32"]
    double, single = _ratios(np.float64), _ratios(np.float32)
    for name in double:
        yield [name, f"{double[name]:.2f}", f"{single[name]:.2f}"]
