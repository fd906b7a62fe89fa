"""Ordinary inputs that the fast paths cannot decide, as time over our own on plain data."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np

import samebits as sb

from .functions import LENGTH
from .timing import best_seconds

MOST = 15
SUM_LENGTH, SIDE, ROUNDS = 10**6, 512, 3
REDUCTIONS = ("sum", "var", "norm")
AXES = {  # the length of a row, and the axis
    "rows of 4": (4, 1),
    "rows of 100": (100, 1),
    "rows of 250": (250, 1),
    "rows of 1,000": (1000, 1),
    "columns of 1,000": (1000, 0),
}


class Cliff(NamedTuple):
    label: str
    function: Callable[..., object]
    plain: tuple[Any, ...]
    hard: tuple[Any, ...]
    most: int = MOST


def _functions(rng: np.random.Generator) -> Iterator[Cliff]:
    p, multiples = rng.random(LENGTH), rng.integers(1, 1000, LENGTH)
    for name in ("exp", "expm1", "sigmoid", "log1p"):
        label = f"{name} of small multiples of 2⁻⁵³"
        yield Cliff(label, getattr(sb, name), (p,), (np.ldexp(multiples, -53),))
    near_one = 1 + np.ldexp(multiples, -52)
    yield Cliff("log, a few ULP from 1", sb.log, (p,), (near_one,))
    yield Cliff("pow to 0.5, a few ULP from 1", sb.pow, (p, 0.5), (near_one, 0.5))
    logs = (np.log(p), np.log1p(-p))
    yield Cliff("logaddexp(log p, log1p(−p))", sb.logaddexp, (p, p[::-1].copy()), logs, 60)
    for length in (LENGTH, 128, 8):
        x = rng.standard_normal((LENGTH // length, length))
        label = f"logsumexp(log_softmax(x)), rows of {length:,}"
        yield Cliff(label, partial(sb.logsumexp, axis=1), (x,), (sb.log_softmax(x, axis=1),))


def _products(rng: np.random.Generator) -> Iterator[Cliff]:
    a, b = plain = tuple(rng.standard_normal((2, SIDE, SIDE)))
    points = np.linspace(0, 1, SIDE)
    kernel = np.exp(-1000 * np.subtract.outer(points, points) ** 2)
    yield Cliff("matmul of Gaussian kernel matrices", sb.matmul, plain, (kernel, kernel))
    yield Cliff("matmul of values near 1e-150", sb.matmul, plain, (a * 1e-150, b * 1e-150))
    with_inf = np.where(np.arange(SIDE) == SIDE // 2, np.inf, a)
    yield Cliff("matmul with a column of inf", sb.matmul, plain, (with_inf, b))


def _ranges(x: Any, rng: np.random.Generator) -> dict[str, Any]:
    return {
        "near 1e306": x * 1e306,
        "near 1e-160": x * 1e-160,
        "near 1e-310": x * 1e-310,
        "from 1e-320 to 1e306": x * 10 ** rng.uniform(-320, 306, SUM_LENGTH),
    }


def _sums(rng: np.random.Generator) -> Iterator[Cliff]:
    x = rng.standard_normal(SUM_LENGTH)
    kinds = _ranges(x, rng)
    for name in REDUCTIONS:
        for kind, values in kinds.items():
            yield Cliff(f"{name} of values {kind}", getattr(sb, name), (x,), (values,))


def _along_axes(rng: np.random.Generator) -> Iterator[list[str]]:
    """Each row has the worst of the reductions, on the worst of the ranges."""
    x = rng.standard_normal(SUM_LENGTH)
    for label, (length, axis) in AXES.items():
        slowdowns = [
            _slowdown(
                partial(getattr(sb, name), axis=axis),
                *((a.reshape(-1, length),) for a in (x, values)),
            )
            for name in REDUCTIONS
            for values in _ranges(x, rng).values()
        ]
        yield [f"the worst of those twelve, along {label}", str(MOST), f"{max(slowdowns):.1f}"]


def _slowdown(
    function: Callable[..., object], plain: tuple[Any, ...], hard: tuple[Any, ...]
) -> float:
    slow, quick = best_seconds([partial(function, *hard), partial(function, *plain)], ROUNDS)
    return slow / quick


def rows() -> Iterator[list[str]]:
    yield ["time over our own on plain data", "at most", "float64"]
    for group in (_functions, _products, _sums):
        for cliff in group(np.random.default_rng(0)):
            slowdown = _slowdown(cliff.function, cliff.plain, cliff.hard)
            yield [cliff.label, str(cliff.most), f"{slowdown:.1f}"]
    yield from _along_axes(np.random.default_rng(0))
