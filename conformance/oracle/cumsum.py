"""Prefix sums and sums in bins, by the contract's definitions, on lists of Python floats."""

import math
from collections import defaultdict
from collections.abc import Sequence
from fractions import Fraction

from ..formats import Format
from .reductions import exact_sum


def cumsum(x: Sequence[float], format: Format, where: Sequence[bool] | None = None) -> list[float]:
    sums: list[float] = []
    total, special = Fraction(0), 0.0
    zero = None  # what an exactly zero sum is, once there are terms
    for term, included in zip(x, [True] * len(x) if where is None else where, strict=True):
        if included:
            if math.isfinite(term):
                total += Fraction(term)
            else:
                special += term
            own = 0.0 if term else term
            zero = own if zero is None else zero + own
        sums.append(special or (format.round(total) if total else 0.0 if zero is None else zero))
    return sums


def add_at(
    a: Sequence[float], i: Sequence[int], values: Sequence[float], format: Format
) -> list[float]:
    terms = defaultdict(list)
    for index, value in zip(i, values, strict=True):
        terms[index].append(value)
    return [exact_sum([old, *terms[k]], format) if k in terms else old for k, old in enumerate(a)]


def bincount(i: Sequence[int], weights: Sequence[float], bins: int, format: Format) -> list[float]:
    return add_at([0.0] * bins, i, weights, format)
