"""Finds the inputs at which a function's result changes kind, by bisection on the oracle."""

import functools
import math

import numpy as np
from numpy.typing import NDArray

from .formats import Format, Values
from .oracle import functions

_LAST_WHOLE = 200  # past every zero and every finite nonzero value of the gamma functions
_GRID_POINTS = 128
_CHANGES_PER_CELL = 3


def special_values(format: Format) -> Values:
    """With both signs, but for NaN."""
    tiny, normal = math.ldexp(1, format.lowest_exponent), math.ldexp(1, format.min_exponent)
    step, whole = 2.0**-format.precision, 2.0**format.precision
    sizes = [0, tiny, 3 * tiny, normal - tiny, normal, step, 0.25, 0.5, 1 - step, 1, 1 + 2 * step]
    sizes += [
        1.5,
        2,
        2.5,
        3,
        4,
        10,
        27,
        whole / 2 - 0.5,
        whole - 1,
        whole,
        format.largest,
        math.inf,
    ]
    return np.array([*sizes, *(-float(size) for size in sizes), math.nan])


def _kinds(name: str, format: Format, bits: NDArray[np.uint64]) -> NDArray[np.int64]:
    x = format.decode(bits)
    y = functions.rounded(name, format, x)
    size = np.abs(y)
    facts = [np.isnan(y), np.isinf(y), y == 0, y < 0, size == 0.5, size == 1, size == 2, y == x]
    facts.append(size < math.ldexp(1, format.min_exponent))
    return np.asarray(np.array(facts).T @ (1 << np.arange(len(facts))), np.int64)


@functools.cache
def edges(name: str, format: Format) -> Values:
    """Pairs of neighbours, across which a function of one argument overflows, turns subnormal,
    saturates, changes sign, leaves its domain or stops rounding to its argument."""
    infinity = int(format.encode([math.inf])[0])
    halves = format.encode(np.arange(1, 2 * _LAST_WHOLE) / 2).astype(np.uint64)
    spread = np.array([infinity * i // _GRID_POINTS for i in range(_GRID_POINTS + 1)], np.uint64)
    sizes = np.unique(np.concatenate([spread, halves - 1, halves + 1]))

    found = []
    for sign in (0, 1 << format.width - 1):
        grid = sizes + np.uint64(sign)
        low, high = grid[:-1], grid[1:]
        for _ in range(_CHANGES_PER_CELL):
            kind = _kinds(name, format, low)
            differ = kind != _kinds(name, format, high)
            low, end, kind = low[differ], high[differ], kind[differ]
            high = end
            while (high - low > 1).any():
                middle = low + (high - low) // 2
                same = _kinds(name, format, middle) == kind
                low, high = np.where(same, middle, low), np.where(same, high, middle)
            found += [low, high]
            low, high = high, end  # there may be another change further on
    return format.decode(np.unique(np.concatenate(found)))
