"""An Accumulator's bytes as docs/accumulator.md describes them, and what merged sums give."""

import struct
import zlib
from collections.abc import Sequence
from fractions import Fraction

from .reductions import sum_of_products

EMPTY, MINUS_ZERO, FINITE, PLUS_INFINITY, MINUS_INFINITY, NAN = range(6)


def framed(kind: int, exponent: int = 0, significand: bytes = b"", version: int = 1) -> bytes:
    body = b"SBAC" + struct.pack("<BBhH", version, kind, exponent, len(significand)) + significand
    return body + struct.pack("<I", zlib.crc32(body))


def to_bytes(x: Sequence[float], y: Sequence[float]) -> bytes:
    """For the products x·y."""
    total = sum_of_products(x, y)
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
