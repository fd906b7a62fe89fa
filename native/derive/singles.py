"""Constants and tables for singles/. Its bounds are checked on every input, and not derived."""

import functools
import itertools
from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import NamedTuple

import gmpy2

import reals
from bounds import HALF, ZERO
from chebyshev import interpolate, value_at
from header import Header, hex_double
from reals import LN2, PI, power

Function = Callable[[Fraction], Fraction]
Row = list[Fraction]

SINGLE = 24
ROWS = 32
SATURATING_DEGREE, ASIN_DEGREE, ATAN_DEGREE = 5, 4, 5
EXP_TERMS = 3
LOG_TERMS = 4
CBRT_TERMS = 4
BINADE_CELL_BITS = 3
BINADE_CELLS = 1 << BINADE_CELL_BITS
CENTRE_UNIT = power(-10)
SHORT_LOG_UNIT = power(-16)  # a float holds any sum of these below 2^8
OVERLAP = Fraction(65, 64)  # of a cell over its neighbours, since rounding picks it
FIRST_KEY = 2 + Fraction(1, BINADE_CELLS)  # its low bits are zero, and it is mid-cell
STEP = power(-200)  # in place of zero, as a divisor
# A cell's bound is put together from these. Only the check of every input shows that it holds.
ERROR_POINTS = 16
BEND_ROUNDINGS = 4 * power(-SINGLE)
OTHER_ERRORS = power(-35)
ONE_BITS = 127 << (SINGLE - 1)
# Twice the bits of 1, less x's, is up to 12.5% above 1/x. This offset balances that, at ±5.1%.
RECIPROCAL_BITS = 2 * ONE_BITS - round((5 - 2 * reals.evaluate(gmpy2.sqrt, 6)) * power(SINGLE - 1))


def _single(x: Fraction) -> Fraction:
    return reals.nearest(x, SINGLE)


def _pair(x: Fraction) -> Row:
    return reals.split(x, SINGLE, SINGLE)


def _short_pair(x: Fraction) -> Row:
    hi = reals.to_multiple(x, SHORT_LOG_UNIT)
    return [hi, _single(x - hi)]


def _real(function: Callable[..., object]) -> Function:
    return functools.partial(reals.evaluate, function)


class _Header(Header):
    def single(self, name: str, value: Fraction, comment: str) -> None:
        self.add(comment, f"#define SB_{name} ({hex_double(_single(value))}f)")

    def singles(self, name: str, parts: Row, comment: str) -> None:
        self.single(f"{name}_HI", parts[0], comment)
        self.single(f"{name}_LO", parts[1], "The rest of it.")

    def floats(self, name: str, values: Sequence[Fraction], comment: str) -> None:
        per_line = 4
        texts = [f"{hex_double(_single(value))}f" for value in values]
        lines = [texts[i : i + per_line] for i in range(0, len(texts), per_line)]
        self.add(comment, self.array(name, "float", lines))

    def columns(self, name: str, rows: Sequence[Row], comment: str) -> None:
        if len(rows) != ROWS:
            raise ValueError(f"{name} has {len(rows)} rows, and sb_lookup_32 needs {ROWS}")
        self.floats(name, [*itertools.chain(*zip(*rows, strict=True))], comment)


def _exponentials(header: _Header) -> None:
    exponents = [Fraction(row, ROWS) for row in range(ROWS)]
    powers = [_single(reals.exp2(n)) for n in exponents]
    deltas = [n * LN2 - reals.log(t) for n, t in zip(exponents, powers, strict=True)]
    header.floats("exp_32_powers", powers, "t, which is near 2^(row/32).")
    header.floats("exp_32_deltas", deltas, "δ, where t·e^δ = 2^(row/32).")

    def bend(s: Fraction) -> Fraction:
        return (reals.exp(s) - 1 - s) / s**2 if s else HALF

    radius = LN2 / (2 * ROWS)
    poly = interpolate(bend, -radius, radius, EXP_TERMS)
    header.integer("EXP_32_POLY_TERMS", EXP_TERMS, "Of the next.")
    header.floats("exp_32_poly", poly, "eˢ = 1 + s + s²·P(s)")

    ln10 = reals.log(10)
    binade = _single(LN2 / ln10)
    header.singles("EXP2_32_LOG", _pair(LN2), "ln2")
    header.singles("EXP10_32_LOG", _pair(ln10), "ln10")
    header.single("EXP10_32_BINADE", binade, "log₁₀2")
    header.single("EXP10_32_EXCESS", binade * ln10 - LN2, "Its error, times ln10.")


def _log_factor(row: int) -> Fraction:
    """The c with the most bits for which a float holds m·c − 1 all over the cell."""
    if row in (0, ROWS - 1):
        return HALF if row else Fraction(1)
    start, end = 1 + Fraction(row, ROWS), 1 + Fraction(row + 1, ROWS)
    for bits in itertools.count(SINGLE, -1):
        c = reals.to_multiple(2 / (start + end), power(-bits))
        if max(1 - start * c, end * c - 1) <= power(1 - bits):
            break
    return c


def _logarithms(header: _Header) -> None:
    factors = [_log_factor(row) for row in range(ROWS)]
    header.floats(
        "log_32_factors", factors, "c, which is near the reciprocal of the cell's middle."
    )
    lowest = min((1 + Fraction(row, ROWS)) * c - 1 for row, c in enumerate(factors))
    poly = interpolate(
        lambda r: (reals.log(1 + r) - r) / r**2, lowest, Fraction(1, ROWS), LOG_TERMS
    )
    header.integer("LOG_32_POLY_TERMS", LOG_TERMS, "In every base.")
    for name, log in (("log", Fraction(1)), ("log2", LN2), ("log10", reals.log(10))):
        logs = [_short_pair(reals.log(1 / c) / log) for c in factors]
        header.columns(f"{name}_32_logs", logs, f"−{name} c: the high parts, and then the low.")
        header.floats(f"{name}_32_poly", [c / log for c in poly], f"{name}(1 + r) = f·r + r²·P(r)")
        header.singles(f"{name.upper()}_32_FACTOR", _pair(1 / log), f"f, which is {name} e.")
        header.singles(f"{name.upper()}_32_TWO", _short_pair(LN2 / log), f"{name} 2")


class _Cell(NamedTuple):
    start: Fraction
    centre: Fraction
    end: Fraction


def _cells(borders: Sequence[Fraction]) -> list[_Cell]:
    """The first starts from zero, and has its centre there."""
    return [
        _Cell(start, reals.to_multiple((start + end) / 2, CENTRE_UNIT) if start else ZERO, end)
        for start, end in itertools.pairwise([ZERO, *borders])
    ]


def _piece(f: Function, cell: _Cell, degree: int) -> Row:
    """Where f is zero at the centre, so is the polynomial, and its error is relative."""
    start, end = ((edge - cell.centre) * OVERLAP for edge in (cell.start, cell.end))
    if f(cell.centre):
        poly = interpolate(lambda t: f(cell.centre + t), start, end, degree + 1)
    else:
        poly = [ZERO, *interpolate(lambda t: f(t or STEP) / (t or STEP), start, end, degree)]
    negligible = power(-100)
    c0, c1, *others = (reals.to_multiple(c, negligible) for c in poly)
    others = [*map(_single, others)]

    def error_at(t: Fraction) -> Fraction:
        true, bend = f(cell.centre + t), t**2 * value_at(others, t)
        return (abs(c0 + c1 * t + bend - true) + BEND_ROUNDINGS * abs(bend)) / abs(true)

    points = (start + (end - start) * i / ERROR_POINTS for i in range(ERROR_POINTS + 1))
    error = max(error_at(t or STEP) for t in points) + OTHER_ERRORS
    return [cell.centre, reals.above(error, bits=4), *_pair(c0), *_pair(c1), *others]


def _saturating(header: _Header, name: str, f: Function, limit: Fraction) -> None:
    places = (divmod(row, BINADE_CELLS) for row in range(1, ROWS + 1))
    keys = [power(e + 1) * (1 + Fraction(i, BINADE_CELLS)) for e, i in places]
    scale = reals.below((keys[-1] - FIRST_KEY) / limit / OVERLAP, SINGLE)
    cells = _cells([(key - FIRST_KEY) / scale for key in keys])
    rows = [_piece(f, cell, SATURATING_DEGREE) for cell in cells]
    header.single(f"{name.upper()}_32_LIMIT", limit, f"From here on, {name} rounds to 1.")
    header.single(f"{name.upper()}_32_SCALE", scale, "It spreads the cells up to there.")
    header.columns(f"{name}_32_cells", rows, name)


def _halves(first: Function, second: Function, end: Fraction, degree: int) -> list[Row]:
    last = ROWS // 2 - 1
    cells = _cells([*((row + HALF) * end / last for row in range(last)), end])
    return [_piece(f, cell, degree) for f in (first, second) for cell in cells]


def _angles(header: _Header) -> None:
    asin, acos, atan = map(_real, (gmpy2.asin, gmpy2.acos, gmpy2.atan))
    header.integer("ASIN_32_DEGREE", ASIN_DEGREE, "Of the cells of asin and acos.")
    rows = _halves(asin, lambda z: PI / 2 - 2 * asin(z), HALF, ASIN_DEGREE)
    header.columns("asin_32_cells", rows, "asin z, and then π/2 − 2·asin z.")
    rows = _halves(acos, lambda z: 2 * asin(z), HALF, ASIN_DEGREE)
    header.columns("acos_32_cells", rows, "acos z, and then 2·asin z.")
    header.integer("ATAN_32_DEGREE", ATAN_DEGREE, "Of the cells of atan.")
    rows = _halves(atan, lambda z: PI / 2 - atan(z), Fraction(1), ATAN_DEGREE)
    header.columns("atan_32_cells", rows, "atan z, and then π/2 − atan z.")
    header.singles("PI_32", _pair(PI), "π")


def _cube_root(header: _Header) -> None:
    cbrt = _real(gmpy2.cbrt)
    rows = []
    for exponent in (1, 2, -1, 0):  # in the order of their fields' low bits
        edges = (power(exponent) * (1 + Fraction(i, BINADE_CELLS)) for i in range(BINADE_CELLS + 1))
        for start, end in itertools.pairwise(edges):
            rows.append(interpolate(lambda m: cbrt(m) / m, start, end, CBRT_TERMS))
    header.integer("CBRT_32_TERMS", CBRT_TERMS, "The next table's columns.")
    header.columns("cbrt_32_cells", rows, "m^(−2/3), in powers of m.")


@functools.cache
def derive() -> Header:
    header = _Header("singles")
    header.add(
        "Less a float's bits, it gives about the reciprocal's.",
        f"#define SB_RECIPROCAL_32_BITS {RECIPROCAL_BITS:#x}U",
    )
    header.integer("BINADE_32_CELL_BITS", BINADE_CELL_BITS, "Where cells widen, by the binade.")
    header.single("FIRST_32_KEY", FIRST_KEY, "The key of zero, halfway through row 0.")
    _exponentials(header)
    _logarithms(header)
    header.integer("SATURATING_32_DEGREE", SATURATING_DEGREE, "Of the cells of tanh and erf.")
    _saturating(header, "tanh", _real(gmpy2.tanh), Fraction(145, 16))
    _saturating(header, "erf", _real(gmpy2.erf), Fraction(63, 16))
    _angles(header)
    _cube_root(header)
    return header
