"""An Accumulator's bytes as docs/accumulator.md describes them, and what merged sums give."""

import math
import struct
import zlib
from collections.abc import Sequence
from fractions import Fraction

from ..formats import FLOAT64, Format
from .reductions import _sum_of_products

EMPTY, MINUS_ZERO, FINITE, PLUS_INFINITY, MINUS_INFINITY, NAN = range(6)


def framed(kind: int, exponent: int = 0, significand: bytes = b"", version: int = 1) -> bytes:
    body = b"SBAC" + struct.pack("<BBhH", version, kind, exponent, len(significand)) + significand
    return body + struct.pack("<I", zlib.crc32(body))


def to_bytes(x: Sequence[float], y: Sequence[float]) -> bytes:
    """For the products x·y."""
    total = _sum_of_products(x, y)
    if not x:
        return framed(EMPTY)
    if not isinstance(total, Fraction):
        kinds = {"-0.0": MINUS_ZERO, "0.0": FINITE, "inf": PLUS_INFINITY, "-inf": MINUS_INFINITY}
        return framed(kinds.get(str(total), NAN))
    odd, exponent = total.numerator, 1 - total.denominator.bit_length()
    while odd % 2 == 0:
        odd, exponent = odd // 2, exponent + 1
    length = 1
    while not -(256**length) <= 2 * odd < 256**length:
        length += 1
    return framed(FINITE, exponent, odd.to_bytes(length, "little", signed=True))


def mean(x: Sequence[float], format: Format) -> float:
    if not x:
        return math.nan
    total = _sum_of_products(x, [1.0] * len(x))
    return format.round(total / len(x)) if isinstance(total, Fraction) else total


def _variance(x: Sequence[float], ddof: int) -> Fraction | None:
    if len(x) <= max(ddof, 0) or not all(map(math.isfinite, x)):
        return None
    scale = 1 << -FLOAT64.lowest_exponent
    units = [int(Fraction(term) * scale) for term in x]
    n, total = len(x), sum(units)
    return Fraction(sum((n * unit - total) ** 2 for unit in units), (n * scale) ** 2 * (n - ddof))


def var(x: Sequence[float], format: Format, ddof: int = 0) -> float:
    exact = _variance(x, ddof)
    return math.nan if exact is None else format.round(exact)


def std(x: Sequence[float], format: Format, ddof: int = 0) -> float:
    exact = _variance(x, ddof)
    if exact is None:
        return math.nan
    # The unit is finer than any midpoint's, so an inexact root may stand half a unit up.
    scale = 1 << 2 - FLOAT64.lowest_exponent
    root = math.isqrt(int(exact * scale**2))
    return format.round(Fraction(2 * root + (root * root != exact * scale**2), 2 * scale))
