"""The vectors of the elementwise functions, as suite 1 released them."""

import itertools
import math
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction

import gmpy2
import numpy as np

from .catalogue import arity
from .edges import edges, special_values
from .formats import FLOAT64, FORMATS, Format, Values
from .notation import Stream, hashed, listed
from .oracle import functions

_PER_LINE = 8
_MOST_EDGES = 48
_STREAM_LENGTH = 4096
_SEARCHED = 1 << 16  # the hardest of so many is about 2^-17 last places from a midpoint
_USUAL_EXPONENTS = (-5, 3)


def listed_lines(
    arguments: Sequence[Values], results: Values, source: Format, target: Format
) -> Iterator[str]:
    for start in range(0, len(results), _PER_LINE):
        part = slice(start, start + _PER_LINE)
        inputs = " ".join(listed(argument[part], source) for argument in arguments)
        yield f"{inputs} = {listed(results[part], target)}"


def _stream_lines(
    count: int, evaluate: Callable[..., Values], source: Format, target: Format
) -> Iterator[str]:
    everything = (source.lowest_exponent, source.max_exponent)
    for number, exponents in enumerate((_USUAL_EXPONENTS, (-source.precision, 10), everything)):
        seeds = range(number * count + 1, (number + 1) * count + 1)
        streams = [Stream.between(seed, _STREAM_LENGTH, source, *exponents) for seed in seeds]
        results = evaluate(*(stream.values(source) for stream in streams))
        yield f"{' '.join(s.text(source) for s in streams)} = {hashed(results, target)}"


def _special_arguments(name: str, format: Format) -> list[Values]:
    if arity(name) == 1:
        found = edges(name, format)
        return [np.append(special_values(format), found[:: len(found) // _MOST_EDGES | 1])]
    sizes = [0, 1, format.largest, math.inf]
    if arity(name) == 2:
        sizes += [math.ldexp(3, format.lowest_exponent), 0.5, 2]
    values = [*sizes, *(-float(size) for size in sizes), math.nan]
    return list(np.array(list(itertools.product(values, repeat=arity(name)))).T)


def hardest_arguments(name: str) -> list[Values]:
    """Those of a long stream whose float64 results lie nearest to a midpoint."""
    seeds = range(100, 100 + arity(name))
    columns = [
        Stream.between(s, _SEARCHED, FLOAT64, *_USUAL_EXPONENTS).values(FLOAT64) for s in seeds
    ]
    wide = gmpy2.context(precision=2 * FLOAT64.precision)

    def distance(row: Sequence[float]) -> float:
        value = functions.precise(name, *row, bits=wide.precision)
        if not gmpy2.is_regular(value):
            return math.inf
        units = wide.mul_2exp(wide.abs(wide.frexp(value)[1]), FLOAT64.precision)
        return abs(float(wide.frac(units)) - 0.5)

    rows = sorted(zip(*(column.tolist() for column in columns), strict=True), key=distance)
    return list(np.array(rows[:_PER_LINE]).T)


def function_lines(name: str) -> Iterator[str]:
    for format in FORMATS:

        def evaluate(*arguments: Values, format: Format = format) -> Values:
            return functions.rounded(name, format, *arguments)

        yield f"[{name} {format.name} {format.name}]"
        chosen = [_special_arguments(name, format)]
        if format is FLOAT64:
            chosen.append(hardest_arguments(name))
        for arguments in chosen:
            yield from listed_lines(arguments, evaluate(*arguments), format, format)
        yield from _stream_lines(arity(name), evaluate, format, format)


def _around_midpoints(source: Format, target: Format) -> Values:
    tiny, step = Fraction(2) ** target.lowest_exponent, Fraction(2) ** -target.precision
    overflow = Fraction(2) ** (target.max_exponent + 1) * (1 - step / 2)
    midpoints = [
        source.round(m) for m in (tiny / 2, 3 * tiny / 2, 1 + step, 1 + 3 * step, overflow)
    ]
    sizes = source.encode([m for m in midpoints if 0 < m < math.inf]).astype(np.int64)
    values = source.decode(np.concatenate([sizes - 1, sizes, sizes + 1]))
    return np.concatenate([values, -values])


def astype_lines() -> Iterator[str]:
    for source, target in itertools.product(FORMATS, repeat=2):

        def evaluate(x: Values, target: Format = target) -> Values:
            return np.array([target.narrow(value) for value in x.tolist()])

        yield f"[astype {source.name} {target.name}]"
        x = np.append(special_values(source), _around_midpoints(source, target))
        yield from listed_lines([x], evaluate(x), source, target)
        yield from _stream_lines(1, evaluate, source, target)
