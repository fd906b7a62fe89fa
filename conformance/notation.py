"""How a vector file writes values: as lists of bits, or as streams."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from .formats import Format, Values

_WORD = 1 << 64


def listed(values: ArrayLike, format: Format) -> str:
    return (
        ",".join(f"{bits:0{format.width // 4}x}" for bits in format.encode(values).tolist()) or "-"
    )


def splitmix64(seed: int) -> Iterator[int]:
    """Steele, Lea and Flood's generator, with Stafford's constants."""
    state = seed
    while True:
        state = (state + 0x9E3779B97F4A7C15) % _WORD
        z = (state ^ state >> 30) * 0xBF58476D1CE4E5B9 % _WORD
        z = (z ^ z >> 27) * 0x94D049BB133111EB % _WORD
        yield z ^ z >> 31


class Stream(NamedTuple):
    """Random signs and fractions, with exponent fields from `lowest` to `highest`."""

    seed: int
    length: int
    lowest: int
    highest: int

    @classmethod
    def between(cls, seed: int, length: int, format: Format, low: int, high: int) -> "Stream":
        """From 2^low up to 2^(high + 1), as far as the format reaches."""
        bias = format.max_exponent
        return cls(seed, length, max(low + bias, 0), min(high + bias, 2 * bias))

    def __str__(self) -> str:
        return f"stream({self.seed},{self.length},{self.lowest},{self.highest})"

    def values(self, format: Format) -> Values:
        fraction_bits = format.precision - 1
        bits = []
        for _, word in zip(range(self.length), splitmix64(self.seed), strict=False):
            field = self.lowest + (word >> 52 & 0x7FF) % (self.highest - self.lowest + 1)
            sign = word >> 63 << format.width - 1
            bits.append(sign | field << fraction_bits | word % (1 << fraction_bits))
        return format.decode(np.array(bits, np.uint64))
