"""Random numbers, as time over that of NumPy's default Generator."""

from collections.abc import Iterator
from functools import partial
from operator import methodcaller

import numpy as np

import samebits as sb

from .timing import best_seconds

LENGTHS = {"10⁶": 10**6, "10⁴": 10**4, "100": 100}
ROUNDS = 5


def _calls(n: int) -> dict[str, methodcaller]:
    return {
        "standard_normal": methodcaller("standard_normal", n),
        "standard_normal, float32": methodcaller("standard_normal", n, np.float32),
        "random": methodcaller("random", n),
        "random, float32": methodcaller("random", n, np.float32),
        "uniform": methodcaller("uniform", -1.0, 3.0, n),
        "normal": methodcaller("normal", 1.0, 3.0, n),
        "normal, an array of means": methodcaller("normal", np.ones(n), 3.0),
        "exponential": methodcaller("exponential", 3.0, n),
        "integers below 1000": methodcaller("integers", 0, 1000, n),
        "permutation": methodcaller("permutation", n),
    }


def _ratio(call: methodcaller) -> str:
    generators = sb.random.Generator(0), np.random.default_rng(0)
    ours, theirs = best_seconds([partial(call, generator) for generator in generators], ROUNDS)
    return f"{ours / theirs:.2f}"


def rows() -> Iterator[list[str]]:
    yield ["time over NumPy's", *LENGTHS]
    columns = [_calls(n) for n in LENGTHS.values()]
    for name in columns[0]:
        yield [name, *(_ratio(calls[name]) for calls in columns)]
