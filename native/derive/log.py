"""Constants, tables and error bounds for elementary/log.h.

The error is bounded cell by cell, for each range of exponents, and divided by the least |log x|
there. In the cell around x = 1 that least value is zero. There every term of the error has a
factor r, so the ratio grows with |r|, and the cell's edge gives the bound. If the argument is a
pair, some terms lack that factor. They are the error at r = 0, and are counted apart.
"""

import functools
import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction

import bounds as b
import reals
import sollya
from bounds import HALF, ZERO, Bound, U
from header import TABLE_ROWS, Header, bits_of
from reals import LN2, nearest, power

FIRST = Fraction(45, 64)  # near 1/√2, and puts 1 in the middle of a cell's bit patterns
FINE_STEPS = 224  # the most for which the steps from −7 to 7 cover every cell
FACTOR_BITS = 26  # two such factors have an exact product
HI_UNIT = power(-42)  # of the high parts of logarithms
MAX_EXPONENT = 1074
SLACK = power(-40)  # covers the rounding of m·FINE_STEPS when the fine step is chosen
ONE = Fraction(1)


@dataclass(frozen=True)
class Cell:
    """The m in [start, end] are multiplied by these factors."""

    start: Fraction
    end: Fraction
    factors: tuple[Fraction, ...]

    @property
    def radius(self) -> Fraction:
        """The largest |m·c − 1|."""
        c = ONE
        for factor in self.factors:
            c *= factor
        return max(1 - self.start * c, self.end * c - 1)

    @property
    def has_one(self) -> bool:
        return self.start <= 1 <= self.end

    def exponent_ranges(self) -> Iterator[tuple[Fraction, Fraction, Fraction]]:
        """The largest |e|, and the least and the largest |log x|, for each range of e."""
        near, far = sorted(abs(reals.log(m)) for m in (self.start, self.end))
        if self.has_one:
            b.require(set(self.factors) == {1}, "the factors are 1 around m = 1")
            near = reals.log(1 + self.radius)
        yield ZERO, near, far
        for bits in range(MAX_EXPONENT.bit_length()):
            least, most = Fraction(1 << bits), Fraction((2 << bits) - 1)
            yield most, least * LN2 - far, most * LN2 + far


def coarse_cells() -> list[Cell]:
    """Cells have equally many doubles, so those above 1 are twice as wide."""
    edges = [FIRST + Fraction(row, 2 * TABLE_ROWS) for row in range(TABLE_ROWS + 1)]
    edges = [edge if edge <= 1 else 2 * edge - 1 for edge in edges]
    return [
        Cell(start, end, (ONE if start < 1 < end else nearest(2 / (start + end), FACTOR_BITS),))
        for start, end in itertools.pairwise(edges)
    ]


def _fine_factor(step: int) -> Fraction:
    return nearest(1 / (1 + Fraction(step, FINE_STEPS)), FACTOR_BITS)


def _fine_cells(coarse: Cell) -> Iterator[Cell]:
    (c1,) = coarse.factors
    b.require(coarse.radius * FINE_STEPS + SLACK < TABLE_ROWS / 2 - HALF, "the steps fit the table")
    for step in range(-TABLE_ROWS // 2, TABLE_ROWS // 2):
        start = max(coarse.start, (1 + (step - HALF) / FINE_STEPS - SLACK) / c1)
        end = min(coarse.end, (1 + (step + HALF) / FINE_STEPS + SLACK) / c1)
        if start <= end:
            yield Cell(start, end, (c1, _fine_factor(step)))


def split_log(x: Fraction) -> tuple[Fraction, Fraction]:
    """log x as a short high part, and the rest, not yet rounded."""
    hi = reals.to_multiple(reals.log(x), HI_UNIT)
    return hi, reals.log(x) - hi


def pair_lows(cell: Cell, poly: sollya.Fit, tail: Fraction) -> Iterator[tuple[Bound, Fraction]]:
    """The low part from sb_log_from_reduction, and the least |hi|, for each range of e."""
    t = Bound(ZERO if cell.has_one else U)
    r = Bound(cell.radius + t.size)
    if tail:
        t = b.fma(Bound(tail), Bound(1 + cell.radius), t)
    coarse_lo, fine_lo, ln2_lo = (
        b.constant(split_log(x)[1]) for x in (*(1 / c for c in cell.factors), Fraction(2))
    )
    _, quadratic_lo = b.fma_pair(r.size + r.size**2 / 2)
    square = b.rounded(r * r)
    correction = b.fma(t, b.rounded(square + r), t)
    cubic = b.rounded(square * r) * b.horner(r, poly.coefficients)
    # log(1 + r + t) − log(1 + r) = t·(1 − r + r²) − t·r³/(1 + r) − (less than t²)
    dropped = t.size * r.size**3 / (1 - r.size) + t.size**2
    dropped += poly.error * -reals.log(1 - r.size)

    for e, least, most in cell.exponent_ranges():
        base_lo = b.rounded(b.fma(Bound(e), ln2_lo, coarse_lo) + fine_lo)
        small = b.rounded(b.rounded(base_lo + correction) + quadratic_lo)
        # base_hi is a multiple of HI_UNIT, and so of quadratic.hi's last place.
        _, sum_lo = b.two_sum(2 * (most + small.size + cubic.size))
        lo = b.rounded(cubic + b.rounded(small + sum_lo)).off_by(dropped)
        yield lo, least - 2 * tail - lo.size - lo.error


def _single_error(cell: Cell, poly: sollya.Fit) -> Fraction:
    """The relative error of sb_log_single and sb_log1p_single."""
    # 1 + u may lie just below the cell of its rounded value, but then the cell is not 1's own.
    radius = cell.radius + (ZERO if cell.has_one else 2 * U)
    b.require(radius <= single_radius(), "r is in the polynomial's range")
    table = b.constant(reals.log(cell.factors[0]))
    ratios = []
    for e, least, _ in cell.exponent_ranges():
        # In sb_log1p_single, c − 1 is exact until c's last place falls below that of 1/2.
        drift = ZERO if e + FACTOR_BITS <= reals.DOUBLE else U
        r = b.rounded(Bound(radius + drift, drift))
        quadratic = b.rounded(r * r) * b.horner(r, poly.coefficients)
        base = b.fma(Bound(e), b.constant(LN2), table)
        y = b.rounded(quadratic + b.rounded(r + base))
        ratios.append(y.off_by(poly.error * -reals.log(1 - r.size)).error / (least - 2 * U))
    return max(ratios)


def all_fine_cells() -> list[Cell]:
    return [cell for parent in coarse_cells() for cell in _fine_cells(parent)]


@functools.cache
def pair_poly() -> sollya.Fit:
    radius = max(cell.radius for cell in all_fine_cells()) + U
    return sollya.fit(
        "log1p(x)", known="x - x^2/2", powers=range(3, 8), radius=radius, error="relative"
    )


def single_radius() -> Fraction:
    return max(cell.radius for cell in coarse_cells())


@functools.cache
def single_poly() -> sollya.Fit:
    radius = single_radius()
    return sollya.fit("log1p(x)", known="x", powers=range(2, 8), radius=radius, error="relative")


@dataclass(frozen=True)
class PairError:
    """The low part of a logarithm, which carries all its error, is `relative`·|hi| + `absolute`."""

    relative: Bound
    absolute: Bound

    def over_hi(self, least: Fraction) -> Bound:
        """All of it over |hi|, where the true logarithm is at least `least` in size."""
        least_hi = (least - self.absolute.size - self.absolute.error) / (
            1 + self.relative.size + self.relative.error
        )
        return self.relative + self.absolute * Bound(1 / least_hi)


@functools.cache
def pair_error(tail: Fraction = ZERO) -> PairError:
    """Of sb_log_of_scaled_pair for |x.lo| ≤ tail·x.hi, or with no tail, of sb_log_pair."""
    lows = [low for cell in all_fine_cells() for low in pair_lows(cell, pair_poly(), tail)]
    relative = [Bound(reals.above(lo.size / hi), reals.above(lo.error / hi)) for lo, hi in lows]
    at_one, _ = next(pair_lows(Cell(ONE, ONE, (ONE, ONE)), pair_poly(), tail))
    return PairError(b.worst(relative), at_one)


@functools.cache
def single_error() -> Fraction:
    """The relative error of sb_log_single and sb_log1p_single."""
    return reals.above(max(_single_error(cell, single_poly()) for cell in coarse_cells()))


def _pair(header: Header, coarse: list[Cell]) -> None:
    poly = pair_poly()
    b.require(FINE_STEPS % TABLE_ROWS == 0, "m·c₁ and m·c₁ − 1 give the same row")
    b.require_exact((MAX_EXPONENT + 1) * LN2, HI_UNIT, "base_hi")
    lo = pair_error().relative
    error = b.published(b.pair_test_error(lo.error, lo.size))

    half = TABLE_ROWS // 2
    fine = [_fine_factor((row + half) % TABLE_ROWS - half) for row in range(TABLE_ROWS)]
    header.double("LOG_FINE_STEPS", Fraction(FINE_STEPS), "m·c₁ is rounded to 1 + step/this.")
    header.table("log_fine_factors", [[c] for c in fine], "c₂ ≈ 1/(m·c₁), by step mod 16.")
    for name, factors in (("coarse", [cell.factors[0] for cell in coarse]), ("fine", fine)):
        rows = [(hi, nearest(lo)) for hi, lo in (split_log(1 / c) for c in factors)]
        header.table(f"log_{name}_logs", rows, f"−log of each {name} factor, in two parts.")
    ln2_hi, ln2_lo = split_log(Fraction(2))
    header.double("LOG_LN2_HI", ln2_hi, "ln2, short enough to multiply by any exponent exactly.")
    header.double("LOG_LN2_LO", nearest(ln2_lo), "The rest of ln2.")
    header.polynomial(
        "log_poly",
        poly.coefficients,
        f"log(1 + r) = r − r²/2 + r³·P(r), within a relative {bits_of(poly.error)}.",
    )
    header.double("LOG_ERROR", error, f"The relative error of sb_log_pair: {bits_of(error)}.")


def _single(header: Header, coarse: list[Cell]) -> None:
    poly, error = single_poly(), single_error()
    b.require(error < power(-40), "sb_wide_small_log1p's guess is good to 40 bits")

    logs = [[nearest(-reals.log(cell.factors[0]))] for cell in coarse]
    header.double("LOG_LN2", nearest(LN2), "ln2")
    header.table("log_narrow_logs", logs, "−log of each coarse factor.")
    header.polynomial(
        "log_narrow_poly",
        poly.coefficients,
        f"log(1 + r) = r + r²·P(r), within a relative {bits_of(poly.error)}.",
    )
    header.integer(
        "LOG_NARROW_MARGIN",
        b.narrow_margin(error),
        f"Covers the relative error of sb_log_single, {bits_of(error)}.",
    )


@functools.cache
def derive() -> Header:
    header = Header("log")
    coarse = coarse_cells()
    header.double("LOG_FIRST", FIRST, "Where the first cell starts.")
    header.table("log_coarse_factors", [cell.factors for cell in coarse], "c₁ ≈ 1/m, by cell.")
    _pair(header, coarse)
    _single(header, coarse)
    return header
