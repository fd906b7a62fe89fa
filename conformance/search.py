"""Searches for hard cases: inputs whose true results lie very near a midpoint of the format.

It asks the oracle alone, so it finds the same cases whatever the library's fast paths do.
"""

import itertools
import math
from collections.abc import Iterable, Iterator
from fractions import Fraction
from typing import Any

import gmpy2
import numpy as np

from .catalogue import arity
from .formats import FLOAT32, FLOAT64, Format, Values
from .notation import Stream
from .oracle import functions
from .oracle.every_float32 import Reference

Row = tuple[float, ...]  # a function's arguments

_KEPT = 8  # of each family of candidates
_WIDE = gmpy2.context(precision=192)

# In last places. The float32 search meets every case that is this near, with any sound libm.
_NEAR = 2.0**-18

_RUN = 1 << 16  # over so many float64 inputs, a parabola is within about 2^-30 last places
_RUNS = 192
_STARTS_TRIED = 2048
_FLOAT64_EXPONENTS = ((-5, 3), (-30, -6), (4, 9), (FLOAT64.lowest_exponent, FLOAT64.max_exponent))

_FLOAT32_RUN = 1 << 19
_FLOAT32_RUNS = 32
_FLOAT32_EXPONENTS = ((-3, 2), (-12, 6))

_BASIC = ("add", "subtract", "multiply", "divide", "fma", "sqrt")
_PERIODIC = ("sin", "cos", "tan")


def _in_last_places(name: str, rows: Iterable[Row], format: Format) -> list[Any] | None:
    """True results, in last places of the first; or None unless all are in the format's range."""
    values = [functions.precise(name, *row, bits=_WIDE.precision) for row in rows]
    if not all(gmpy2.is_regular(value) and abs(value) <= format.largest for value in values):
        return None
    unit = max(gmpy2.get_exp(values[0]) - format.precision, format.lowest_exponent)
    return [_WIDE.mul(value, _WIDE.exp2(-unit)) for value in values]


def distance(name: str, row: Row, format: Format) -> float:
    """From the true result to the nearest midpoint, in last places."""
    places = _in_last_places(name, [row], format)
    return abs(float(_WIDE.sub(_WIDE.frac(_WIDE.abs(places[0])), 0.5))) if places else math.inf


def _hardest(name: str, rows: Iterable[Row], format: Format) -> list[Row]:
    ranked = sorted((distance(name, row, format), row) for row in set(rows))
    return [row for gap, row in ranked[:_KEPT] if gap < _NEAR]


def _starts(name: str, format: Format, exponents: tuple[int, int], run: int) -> Iterator[Row]:
    """Random arguments. The first starts a run of inputs that stays in one binade."""
    first = Stream.between(200, _STARTS_TRIED, format, *exponents)._replace(clear=run - 1)
    later = [Stream.between(200 + i, _STARTS_TRIED, format, -3, 3) for i in range(1, arity(name))]
    return zip(*(stream.values(format).tolist() for stream in (first, *later)), strict=True)


def _result_size(name: str, row: Row, format: Format) -> float:
    return abs(float(functions.rounded(name, format, *np.array([row]).T)[0]))


def _is_lively(name: str, row: Row, format: Format) -> bool:
    """Whether the result is neither special nor saturated."""
    size = _result_size(name, row, format)
    return 0 < size < math.inf and size not in (1, 2, *map(abs, row))


_STEPS = np.arange(_RUN, dtype=np.float64)


def _best_of_run(name: str, start: Row) -> Row:
    """A parabola through three true results predicts the others, modulo one last place."""
    x, *later = start
    step, half = math.copysign(math.ulp(x), x), _RUN // 2
    rows = [(x + i * half * step, *later) for i in range(3)]
    places = _in_last_places(name, rows, FLOAT64) if math.isfinite(rows[-1][0]) else None
    if not places:
        return start
    y0, y1, y2 = places
    with gmpy2.context(_WIDE):
        curvature = (y2 - 2 * y1 + y0) / (2 * half * half)
        slope = (y1 - y0) / half - curvature * half
        a, b, c = (float(gmpy2.frac(term)) for term in (y0 - 0.5, slope, curvature))
    predicted = (c * _STEPS + b) * _STEPS + a
    predicted -= np.rint(predicted)
    return (x + int(np.abs(predicted).argmin()) * step, *later)


def _float64_families(name: str) -> Iterator[Iterable[Row]]:
    smallest_normal = math.ldexp(1, FLOAT64.min_exponent)
    underflowing: list[Row] = []
    for exponents in _FLOAT64_EXPONENTS:
        starts = [
            r for r in _starts(name, FLOAT64, exponents, _RUN) if _is_lively(name, r, FLOAT64)
        ]
        underflowing += [r for r in starts if _result_size(name, r, FLOAT64) < smallest_normal]
        yield (_best_of_run(name, start) for start in starts[:_RUNS])
    yield (_best_of_run(name, start) for start in underflowing[:_RUNS])


def _float32_families(name: str) -> Iterator[Iterable[Row]]:
    reference = Reference(name)
    for exponents in _FLOAT32_EXPONENTS:
        starts = _starts(name, FLOAT32, exponents, _FLOAT32_RUN)
        if name == "logaddexp":  # libm's estimate is sound only where nothing cancels
            starts = ((x, abs(y)) for x, y in starts)
        lively = (row for row in starts if _is_lively(name, row, FLOAT32))
        rows: list[Row] = []
        for x, *later in itertools.islice(lively, _FLOAT32_RUNS):
            bits = reference.doubtful(int(FLOAT32.encode([x])[0]), _FLOAT32_RUN, *later)
            rows += [(value, *later) for value in FLOAT32.decode(bits).tolist()]
        yield rows


def _simple_rows(name: str, format: Format) -> Iterator[Row]:
    """Arguments of few bits, or a few steps from 1, whose results are ties or all but ties."""
    p, tiny = format.precision, math.ldexp(1, format.lowest_exponent)
    odd = range(1, 16, 2)
    if name == "pow":
        for power in (2, 3, 5):
            least = int(gmpy2.iroot(1 << p, power)[0]) | 1
            yield from ((least + 2 * i, power) for i in range(1, 4))
        yield from ((2, format.lowest_exponent - 1), (-2, format.lowest_exponent - 1))
    elif name == "hypot":  # Euclid's triples, with one bit too many in the hypotenuse
        m = math.isqrt(7 << p - 3)
        for n in range(m // 2, m // 2 + 32):
            yield m * m - n * n, 2 * m * n
    elif name == "atan2":
        yield from ((m * tiny, 2) for m in odd)
    elif name == "fma":  # the product is a tie, which the addend breaks
        for addend in (-tiny, 0, tiny):
            yield from ((1 + m * 2.0 ** -(p // 2), 1 + 2.0 ** (p // 2 - p), addend) for m in (1, 3))
    elif arity(name) == 2:
        yield from ((1 + m * 2.0 ** (1 - p), y) for m in odd for y in (1.5, 2.0**-p, -(2.0**-p)))
    else:
        for m, sign in itertools.product(odd, (1, -1)):
            yield from ((1 + sign * m * 2.0**-e,) for e in range(p - 2, p + 1))
            yield from ((sign * m * 2.0**-e,) for e in range(p // 3, p + 3))


def _near_multiples_of_half_pi(format: Format) -> list[Row]:
    """Continued fractions give the inputs whose reduction cancels most."""
    context = gmpy2.context(precision=format.max_exponent + 4 * format.precision)
    turns = Fraction(*map(int, context.div(2, context.const_pi()).as_integer_ratio()))
    found = []
    for exponent in range(1 - format.precision, format.max_exponent + 1 - format.precision):
        ratio = turns * Fraction(2) ** exponent % 1
        best = ratio.limit_denominator((1 << format.precision) - 1)
        gap = abs(ratio - best) * best.denominator
        found.append((gap, math.ldexp(best.denominator, exponent)))
    nearest = list(dict.fromkeys(x for _, x in sorted(found)))
    return [(x,) for x in nearest[:_KEPT]]


def hard_arguments(name: str, format: Format) -> list[Values]:
    """One array for each argument, which in a 16-bit format may be empty."""
    simple = (tuple(format.narrow(float(x)) for x in row) for row in _simple_rows(name, format))
    families: list[Iterable[Row]] = [simple]
    if format is FLOAT64:
        families += _float64_families(name)
    elif format is FLOAT32 and name not in _BASIC:
        families += _float32_families(name)
    rows = [row for family in families for row in _hardest(name, family, format)]
    if name in _PERIODIC:
        rows += _near_multiples_of_half_pi(format)
    return list(np.array(list(dict.fromkeys(rows))).reshape(-1, arity(name)).T)
