"""logsumexp, softmax and log_softmax, as time over SciPy's."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from scipy import special

import samebits as sb

from .timing import best_seconds

LENGTH = 10**6
ROUNDS = 5


def _cases() -> dict[str, tuple[np.ndarray, int | None]]:
    rng = np.random.default_rng(0)
    x = rng.standard_normal(LENGTH)
    square = x.reshape(1000, -1)
    return {
        "10⁶": (x, None),
        "rows of 10": (x.reshape(-1, 10), 1),
        "rows of 1000": (square, 1),
        "rows of 1000, half -inf": (np.where(rng.random(square.shape) < 0.5, square, -np.inf), 1),
        "columns of 1000": (square, 0),
    }


def _ratios(name: str, x: np.ndarray, axis: int | None) -> Iterator[str]:
    for values in (x, x.astype(np.float32)):
        calls = [partial(getattr(module, name), values, axis) for module in (sb, special)]
        ours, theirs = best_seconds(calls, ROUNDS)
        yield f"{ours / theirs:.2f}"


def rows() -> Iterator[list[str]]:
    yield ["time over SciPy's", "float64", "float32"]
    cases = _cases()
    for name in ("logsumexp", "softmax", "log_softmax"):
        for label, (x, axis) in cases.items():
            yield [f"{name} of {label}", *_ratios(name, x, axis)]

    x = np.tile(cases["10⁶"][0], 10)
    for name in ("logsumexp", "softmax"):
        growth = []
        for values in (x, x.astype(np.float32)):
            calls = [partial(getattr(sb, name), part) for part in (values, values[:LENGTH])]
            large, small = best_seconds(calls, ROUNDS)
            growth.append(f"{large / small:.1f}")
        yield [f"{name} of 10⁷, over our own time for 10⁶", *growth]
