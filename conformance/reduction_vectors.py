"""The vectors of the first reductions, as suite 1 released them."""

import math
from collections.abc import Callable, Iterator

from .formats import FLOAT32, FLOAT64, FORMATS, Format
from .notation import Stream, listed
from .oracle import reductions

ORACLES: dict[str, Callable[..., float]] = {
    "sum": reductions.exact_sum,
    "dot": reductions.exact_dot,
    "norm-1": reductions.norm_1,
    "norm-2": reductions.norm_2,
    "norm-inf": reductions.norm_max,
    "fixed-sum": reductions.fixed_sum,
    "fixed-vecdot": reductions.fixed_dot,
}
PAIRED = ("dot", "fixed-vecdot")

_LENGTHS = (1, 2, 3, 7, 16, 100, 129, 513, 2047, 2049, 10_000)
_THREADED = ("sum", "dot", "fixed-sum")
_THREADED_LENGTH = 1_100_003


def hard_terms(format: Format) -> list[list[float]]:
    tiny, huge, half = math.ldexp(1, format.lowest_exponent), format.largest, 2.0**-format.precision
    half_of_last = math.ldexp(half, format.max_exponent)
    return [
        [],
        [-0.0],
        [-0.0, -0.0, -0.0],
        [-0.0, 0.0],
        [2.5, -2.5],
        [1, math.nan, math.inf],
        [1, -math.inf],
        [math.inf, -math.inf],
        [math.inf, 0],
        [1, half],  # ties, and a hair to each side
        [1 + 2 * half, half],
        [1, half, tiny],
        [1 + 2 * half, half, -tiny],
        [1, half, half, half, half],  # each order of addition gives another result
        [huge, huge, -huge],  # overflow on the way, and at the end
        [huge, half_of_last],
        [huge, half_of_last, -tiny],
        [huge, tiny, -huge],
        [tiny, tiny, tiny],
        [3 * tiny, -4 * tiny],
        [-tiny, tiny],
        [3, 4, 12],
    ]


def _streams(name: str, format: Format) -> Iterator[Stream]:
    usual = (-12, -3)
    wide = (format.lowest_exponent // 2, format.max_exponent // 2 - 8)
    subnormal = (format.lowest_exponent, format.min_exponent)
    for seed, length in enumerate(_LENGTHS):
        for exponents in (usual, wide, subnormal):
            yield Stream.between(2 * seed, length, format, *exponents)
    if name in _THREADED and format in (FLOAT64, FLOAT32):
        yield Stream.between(0, _THREADED_LENGTH, format, *usual)


def lines(name: str) -> Iterator[str]:
    oracle = ORACLES[name]
    for format in FORMATS:
        yield f"[{name} {format.name} {format.name}]"
        for terms in hard_terms(format):
            x = [float(term) for term in terms]
            for arguments in ([x, [1.0] * len(x)], [x, x[::-1]]) if name in PAIRED else ([x],):
                inputs = " ".join(listed(argument, format) for argument in arguments)
                yield f"{inputs} = {listed([oracle(*arguments, format)], format)}"
        for stream in _streams(name, format):
            streams = [stream]
            if name in PAIRED:
                streams.append(Stream.between(stream.seed + 1, stream.length, format, -2, 2))
            result = oracle(*(s.values(format).tolist() for s in streams), format)
            yield f"{' '.join(s.text(format) for s in streams)} = {listed([result], format)}"
