"""The vectors of the random numbers."""

import functools
import hashlib
import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from .formats import FLOAT64, FORMATS, Format
from .notation import MOST_LISTED_RESULTS, Argument, Stream, explicit, integers, listed_or_hashed
from .oracle import random as oracle
from .oracle.random import DRAW, HALF, WORD

_LONG = 140_001  # two threads' worth


class Stretch(NamedTuple):
    seed: int
    position: int
    length: int

    def draws(self) -> list[int]:
        return oracle.draws(*self)

    def options(self) -> str:
        stream, key = divmod(self.seed, WORD)
        return f"key={key} stream={stream} position={self.position} count={self.length}"


def place_of(w: int, key: int = 1) -> Stretch:
    """Where the draw is `w`. Philox permutes the counters, and this runs it backwards."""
    x0, x1, x2, x3 = (w // HALF**i % HALF for i in (3, 2, 1, 0))
    (m0, m1), (step0, step1) = oracle.MULTIPLIERS, oracle.KEY_STEPS
    for turn in reversed(range(oracle.ROUNDS)):
        k0, k1 = (key + turn * step0) % HALF, (key // HALF + turn * step1) % HALF
        y0, y2 = x3 * pow(m0, -1, HALF) % HALF, x1 * pow(m1, -1, HALF) % HALF
        x0, x1, x2, x3 = y0, x0 ^ k0 ^ m1 * y2 // HALF, y2, x2 ^ k1 ^ m0 * y0 // HALF
    return Stretch((x3 * HALF + x2) * WORD + key, x1 * HALF + x0, 1)


# The first three are the known answers that Philox's authors publish.
STRETCHES = [
    Stretch(0, 0, 1),
    Stretch(DRAW - 1, WORD - 1, 1),
    Stretch(0x03707344_13198A2E_299F31D0_A4093822, 0x85A308D3_243F6A88, 1),
    Stretch(1, 0, 7),
    Stretch(2, HALF - 13, 37),
    Stretch(3 * WORD + 4, WORD - 301, 301),
]

# The ends of the tails, the sine's zero, and where u is rounded, doubled or kept below 1.
_EDGE_WORDS = [
    *(0, 2**11, 2**53 + 1, 2**63 - 1, 2**63),
    *(181 * 2**56 - 2**11, 181 * 2**56),
    *(WORD - 2**11, WORD - 2**10 - 2, WORD - 1),
]
EDGE_DRAWS = [
    *(word * WORD + word for word in _EDGE_WORDS),
    *(WORD - 1, 2**63, DRAW - WORD, DRAW - 2**63),
]


def _written_integers(values: Sequence[int]) -> str:
    if len(values) <= MOST_LISTED_RESULTS:
        return ",".join(f"{value:016x}" for value in values)
    return f"sha256:{hashlib.sha256(np.array(values, '<u8').tobytes()).hexdigest()}"


def _line(
    stretch: Stretch, values: Callable[..., Any], format: Format | None, *arguments: Argument
) -> str:
    """No format stands for integers. An argument of one item serves every draw."""
    lists = [np.broadcast_to(argument.values, stretch.length).tolist() for argument in arguments]
    results = values(stretch.draws(), *lists)
    written = listed_or_hashed(results, format) if format else _written_integers(results)
    return " ".join([stretch.options(), *(argument.text for argument in arguments), "=", written])


def _standard_lines(name: str) -> Iterator[str]:
    stretches = [*STRETCHES, *map(place_of, EDGE_DRAWS)]
    for format in FORMATS:
        yield f"[{name} {format} {format}]"
        values = functools.partial(getattr(oracle, name), format=format)
        yield from (_line(stretch, values, format) for stretch in stretches)


def _real_lines(name: str, *parameters: Sequence[float]) -> Iterator[str]:
    yield f"[{name} float64 float64]"
    values, varied = getattr(oracle, name), STRETCHES[-1]
    for row in parameters:
        for stretch in (*STRETCHES[3:5], place_of(0), place_of(DRAW - 1)):
            yield _line(stretch, values, FLOAT64, *(explicit(x, FLOAT64) for x in row))
    small = Stream.between(1, varied.length, FLOAT64, -9, 0)
    large = Stream.between(2, varied.length, FLOAT64, 1, 9)._replace(clear=FLOAT64.sign_bit)
    streams = (small, large)[-len(parameters[0]) :]
    yield _line(varied, values, FLOAT64, *(stream.argument(FLOAT64) for stream in streams))


def _word(value: int) -> Argument:
    return Argument(f"{value:x}", np.array([value], np.uint64))


def _integer_lines() -> Iterator[str]:
    yield "[integers uint64 uint64]"
    for stretch in STRETCHES:
        for ends in ((0, WORD - 1), (1, 6), (7, 3 * 2**62)):
            yield _line(stretch, oracle.integers, None, *map(_word, ends))
    for n in (1, 3, HALF + 1, WORD - 1):
        step = -(-DRAW // n)  # the first draw that gives 1: the low word decides
        for w in sorted({0, step - 1, step % DRAW, DRAW - 1}):
            yield _line(place_of(w), oracle.integers, None, _word(0), _word(n - 1))
    counting = np.arange(STRETCHES[4].length)
    yield _line(STRETCHES[4], oracle.integers, None, integers(counting), integers(counting**2))


def lines() -> Iterator[str]:
    tiny, large = math.ulp(0), FLOAT64.largest
    yield from _standard_lines("random")
    yield from _standard_lines("standard_normal")
    yield from _real_lines("uniform", (-0.1, 0.7), (1, 1 + 2**-52), (-3 * tiny, tiny), (0, large))
    yield from _real_lines("normal", (0.1, 0.3), (-0.0, 0), (0, tiny), (1, large), (math.nan, 1))
    yield from _real_lines("exponential", (1,), (0.3,), (0,), (tiny,), (large,))
    yield from _integer_lines()
    yield "[permutation uint64 uint64]"
    yield from (_line(stretch, oracle.permutation, None) for stretch in STRETCHES[2:])


def long_lines() -> Iterator[str]:
    stretch = Stretch(6, HALF - _LONG // 2, _LONG)
    yield "[standard_normal float64 float64]"
    yield _line(stretch, oracle.standard_normal, FLOAT64)
    yield "[integers uint64 uint64]"
    yield _line(stretch, oracle.integers, None, _word(0), _word(10**19))
