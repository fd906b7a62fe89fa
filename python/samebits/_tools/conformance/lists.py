"""The lists of a vector file: bit patterns, and the integer generators that stand for many."""

import re
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._plans.formats import Format

Bits = NDArray[np.unsignedinteger[Any]]

# SplitMix64
_GAMMA = np.uint64(0x9E3779B97F4A7C15)
_MIXERS = ((30, np.uint64(0xBF58476D1CE4E5B9)), (27, np.uint64(0x94D049BB133111EB)))
_LAST_SHIFT = 31

_ITEM = re.compile(r"(\w+)\(([^()]*)\)|([^,]+)")
_LONGEST = 1 << 28  # a longer list is damage
_LONGEST_KEPT = 1 << 14  # every run needs these again, and together they take a few megabytes


def _require_length(length: int) -> None:
    if not 0 <= length <= _LONGEST:
        raise ValueError(f"a list cannot have {length} items")


def _counting(length: str) -> NDArray[np.uint64]:
    _require_length(int(length))
    return np.arange(int(length), dtype=np.uint64)


def _words(seed: str, length: str) -> NDArray[np.uint64]:
    words = (_counting(length) + 1) * _GAMMA + np.uint64(int(seed))
    for shift, multiplier in _MIXERS:
        words = (words ^ words >> shift) * multiplier
    return np.asarray(words ^ words >> _LAST_SHIFT, np.uint64)


def _stream(format: Format, seed: str, length: str, low: str, high: str, *masks: str) -> Bits:
    words = _words(seed, length)
    sign = words >> 63 << format.bits - 1
    field = int(low) + (words >> 52 & 0x7FF) % (int(high) - int(low) + 1)
    bits: Bits = sign | field << format.fraction_bits | words & (1 << format.fraction_bits) - 1
    if masks:
        keep, flip = masks
        bits = bits & np.uint64(int(keep, 16)) ^ np.uint64(int(flip, 16))
    return bits


def _altered(bits: Bits, first: str, step: str, keep: str, flip: str) -> Bits:
    chosen = bits[int(first) :: int(step)]
    chosen &= int(keep, 16)
    chosen ^= int(flip, 16)
    return bits


def _repeated(items: Bits, repeats: str, copies: str) -> Bits:
    _require_length(items.size * int(repeats) * int(copies))
    return np.tile(np.repeat(items, int(repeats), 0).ravel(), int(copies))


def _pairs(bits: Bits, repeats: str, copies: str) -> Bits:
    _require_length(2 * len(bits) ** 2)
    grid = np.stack(np.meshgrid(bits, bits, indexing="ij"), -1).reshape(-1, 2)
    return _repeated(grid, repeats, copies)


# These take the values before them, and give new ones in their place.
_REWRITERS: dict[str, Callable[..., Bits]] = {
    "every": _altered,
    "repeat": _repeated,
    "pairs": _pairs,
}


def _generated(generator: str, parameters: str, format: Format | None) -> Bits:
    match generator, parameters.split(","):
        case "stream", [seed, length, low, high, *masks] if format:
            return _stream(format, seed, length, low, high, *masks).astype(format.unsigned)
        case "range", [first, length] if format:
            return (_counting(length) + int(first, 16)).astype(format.unsigned)
        case "below", [seed, length, bound] if not format:
            return _words(seed, length) % int(bound)
    raise ValueError(f"{generator}({parameters}) is not an item of such a list")


def _parse(text: str, format: Format | None) -> Bits:
    dtype = format.unsigned if format else np.dtype(np.uint64)
    if "(" not in text:
        return np.array([int(word, 16) for word in text.split(",") if text != "-"], dtype)
    pieces: list[Bits] = []
    for generator, parameters, pattern in _ITEM.findall(text):
        if rewrite := _REWRITERS.get(generator):
            pieces = [rewrite(np.concatenate(pieces), *parameters.split(","))]
        elif generator:
            pieces.append(_generated(generator, parameters, format))
        else:
            pieces.append(_parse(pattern, format))
    return np.concatenate(pieces)


_short_lists: dict[tuple[str, Format | None], Bits] = {}


def bits_of(text: str, format: Format | None) -> Bits:
    """A new array: of integers if there is no format, and of parts in turn for a complex one."""
    bits = _short_lists.get((text, format))
    if bits is None:
        bits = _parse(text, format)
        if len(bits) > _LONGEST_KEPT:
            return bits
        _short_lists[text, format] = bits
    return bits.copy()


def in_hex(bits: Bits) -> str:
    digits = 2 * bits.itemsize
    return ",".join(f"{word:0{digits}x}" for word in bits.tolist()) or "-"


def little_endian(bits: Bits) -> memoryview:
    return np.ascontiguousarray(bits, bits.dtype.newbyteorder("<")).data
