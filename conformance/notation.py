"""How a vector file writes values: as lists of bits, or as streams."""

import hashlib
import itertools
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .formats import Format, Values

MOST_LISTED_RESULTS = 8  # more take less room as a digest


def listed(values: ArrayLike, format: Format) -> str:
    return (
        ",".join(f"{bits:0{format.width // 4}x}" for bits in format.encode(values).tolist()) or "-"
    )


def hashed(values: ArrayLike, format: Format) -> str:
    bits = format.encode(values).astype(format.unsigned.newbyteorder("<"))
    return f"sha256:{hashlib.sha256(bits.tobytes()).hexdigest()}"


def listed_or_hashed(values: Sequence[float], format: Format) -> str:
    return (listed if len(values) <= MOST_LISTED_RESULTS else hashed)(values, format)


def splitmix64(seed: int, count: int) -> NDArray[np.uint64]:
    """Steele, Lea and Flood's generator, with Stafford's constants."""
    z = np.cumsum(np.full(count, 0x9E3779B97F4A7C15, np.uint64)) + np.uint64(seed)
    z = (z ^ z >> 30) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ z >> 27) * np.uint64(0x94D049BB133111EB)
    return np.asarray(z ^ z >> 31, np.uint64)


class Argument(NamedTuple):
    """A list as a file has it, and its values: floats, or for `where` and `at`, integers."""

    text: str
    values: NDArray[Any]


class Stream(NamedTuple):
    """Random signs and fractions, with exponent fields from `lowest` to `highest`."""

    seed: int
    length: int
    lowest: int
    highest: int
    clear: int = 0  # bits that are set to zero,
    flip: int = 0  # and bits that are then inverted

    @classmethod
    def between(cls, seed: int, length: int, format: Format, low: int, high: int) -> "Stream":
        """From 2^low up to 2^(high + 1), as far as the format reaches."""
        bias = format.max_exponent
        return cls(seed, length, max(low + bias, 0), min(high + bias, 2 * bias))

    def _keep(self, format: Format) -> int:
        return ~self.clear % (1 << format.width)

    def text(self, format: Format) -> str:
        masks = f",{self._keep(format):x},{self.flip:x}" if self.clear or self.flip else ""
        return f"stream({self.seed},{self.length},{self.lowest},{self.highest}{masks})"

    def values(self, format: Format) -> Values:
        words, fraction_bits = splitmix64(self.seed, self.length), format.precision - 1
        field = self.lowest + (words >> 52 & 0x7FF) % (self.highest - self.lowest + 1)
        sign = words >> 63 << format.width - 1
        bits = sign | field << fraction_bits | words % (1 << fraction_bits)
        return format.decode(bits & self._keep(format) ^ self.flip)

    def argument(self, format: Format) -> Argument:
        return Argument(self.text(format), self.values(format))


def explicit(values: ArrayLike, format: Format) -> Argument:
    flat = np.asarray(values, np.float64).ravel()
    return Argument(listed(flat, format), flat)


def patterns(bits: Sequence[int], format: Format) -> Argument:
    """Unlike `explicit`, this can write any NaN."""
    return Argument(
        ",".join(f"{each:x}" for each in bits), format.decode(np.array(bits, np.uint64))
    )


def consecutive(first: int, length: int, format: Format) -> Argument:
    bits = np.arange(length, dtype=np.uint64) + np.uint64(first)
    return Argument(f"range({first:x},{length})", format.decode(bits))


def altered(
    argument: Argument, first: int, step: int, keep: int, flip: int, format: Format
) -> Argument:
    """With `bits & keep ^ flip` for every so many values, such as those of a diagonal."""
    bits = format.encode(argument.values)
    bits[first::step] = bits[first::step] & keep ^ flip
    return Argument(f"{argument.text},every({first},{step},{keep:x},{flip:x})", format.decode(bits))


def pairs(argument: Argument, repeats: int, copies: int) -> Argument:
    """Every ordered pair of the values, each so many times; and then all of that so many times."""
    grid = np.array(list(itertools.product(argument.values, repeat=2)))
    values = np.tile(np.repeat(grid, repeats, 0).ravel(), copies)
    return Argument(f"{argument.text},pairs({repeats},{copies})", values)


def repeated(argument: Argument, repeats: int, copies: int) -> Argument:
    """Each value so many times; and then all of that so many times."""
    values = np.tile(np.repeat(argument.values, repeats), copies)
    return Argument(f"{argument.text},repeat({repeats},{copies})", values)


def integers(values: ArrayLike) -> Argument:
    flat = np.asarray(values, np.int64).ravel()
    return Argument(",".join(f"{value:x}" for value in flat.tolist()) or "-", flat)


def below(seed: int, length: int, bound: int) -> Argument:
    values = (splitmix64(seed, length) % bound).astype(np.int64)
    return Argument(f"below({seed},{length},{bound})", values)


def joined(*parts: Argument) -> Argument:
    texts, values = zip(*parts, strict=True)
    return Argument(",".join(texts), np.concatenate(values))


def case_line(
    options: Mapping[str, object],
    arguments: Sequence[Argument],
    results: Sequence[float],
    format: Format,
) -> str:
    """An option that is None is left out."""
    given = {key: getattr(value, "text", value) for key, value in options.items()}
    words = [f"{key}={value}" for key, value in given.items() if value is not None]
    words += [argument.text for argument in arguments]
    return f"{' '.join(words)} = {listed_or_hashed(results, format)}"
