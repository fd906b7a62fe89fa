"""Constants and error bounds for elementary/roots.h.

Here n is 2 for rsqrt and 3 for cbrt, g ≈ x^(−1/n), and ε = 1 − x·gⁿ. Errors are relative, so each
product of x and g is taken in proportion to its ideal value.
"""

import functools
import itertools
from fractions import Fraction

import bounds as b
import sollya
from bounds import Bound, U
from header import Header, bits_of
from reals import DOUBLE, nearest, power

ONE = Fraction(1)
FRACTION_BITS = DOUBLE - 1
BIAS = 1023
HALF_WORD = 32
PIECES = 256  # of each binade
SLACK = power(-19)  # two units of the high half of a double, in binades
CANDIDATE_BITS = 56


def _from_bits(binades: Fraction) -> Fraction:
    """The double whose bits, less those of 1, are binades·2^52."""
    whole, fraction = divmod(binades, 1)
    return power(whole) * (1 + fraction)


def _guess_range(n: int, offset: Fraction) -> tuple[Fraction, Fraction]:
    """The least and the largest ε, if g has the bits offset − x/n, give or take SLACK.

    It repeats every n binades, and g falls as x rises.
    """
    edges = [Fraction(i, PIECES) for i in range(n * PIECES + 1)]
    pieces = list(itertools.pairwise(edges))
    most = max(_from_bits(end) * _from_bits(offset - at / n + SLACK) ** n for at, end in pieces)
    least = min(_from_bits(at) * _from_bits(offset - end / n - SLACK) ** n for at, end in pieces)
    return 1 - most, 1 - least


def _guess(n: int) -> tuple[Fraction, Fraction]:
    """The offset that centres ε on zero, by bisection, and the largest |ε|."""
    offset = Fraction(0)
    for bits in range(3, 13):
        offset += power(-bits) if sum(_guess_range(n, offset)) > 0 else -power(-bits)
    return offset, max(map(abs, _guess_range(n, offset)))


def _epsilon(radius: Fraction, roundings: int) -> Bound:
    """1 − x·gⁿ by a last fma, after so many rounded products."""
    error = (1 + radius) * ((1 + U) ** roundings - 1)
    return b.rounded(Bound(radius + error, error))


def _correction(
    epsilon: Bound, exponent: Fraction, terms: int, roundings: int
) -> tuple[sollya.Fit, Fraction]:
    """P(ε) ≈ (1 − ε)^−exponent, and the relative error of P(ε) times a factor."""
    radius = epsilon.size + epsilon.error
    function = f"(1 - x)^(-{exponent})"
    poly = sollya.fit(function, known="0", powers=range(terms), radius=radius, error="relative")
    rounding = b.horner(epsilon, poly.coefficients).error * (1 + radius)
    return poly, (1 + poly.error + rounding) * (1 + U) ** roundings - 1


def _refinement(
    epsilon: Bound, exponent: Fraction, terms: int, factor_lo: Fraction
) -> tuple[sollya.Fit, Fraction]:
    """(1 − ε)^−exponent ≈ 1 + ε·P(ε), and the error of the pair (hi, hi·ε·P(ε) + lo), over hi."""
    radius = epsilon.size + epsilon.error
    function = f"(1 - x)^(-{exponent})"
    powers = range(1, terms + 1)
    poly = sollya.fit(function, known="1", powers=powers, radius=radius, error="absolute")
    change = b.rounded(Bound(ONE) * epsilon) * b.horner(epsilon, poly.coefficients)
    lo = b.rounded(change + Bound(factor_lo))
    lo = lo.off_by(poly.error + factor_lo * (change.size + change.error + poly.error))
    return poly, b.published(b.pair_test_error(lo.error, lo.size))


def _exact_epsilon(radius: Fraction) -> Bound:
    """1 − p·g by two fma, where p is an exact pair."""
    lo = U * (1 + radius)
    return b.rounded(b.rounded(Bound(radius + lo)) + Bound(lo))


def _publish(header: Header, name: str, error: Fraction, narrow_error: Fraction) -> None:
    b.require(error < power(-CANDIDATE_BITS - 2), "the candidate is next to the root")
    header.double(
        f"{name.upper()}_ERROR", error, f"The relative error of sb_{name}_pair: {bits_of(error)}."
    )
    header.integer(
        f"{name.upper()}_NARROW_MARGIN",
        b.narrow_margin(narrow_error),
        f"Covers the relative error of sb_{name}_single, {bits_of(narrow_error)}.",
    )


def _rsqrt(header: Header) -> None:
    exponent = Fraction(1, 2)
    offset, radius = _guess(2)
    rough, rough_error = _correction(_epsilon(radius, 1), exponent, terms=5, roundings=1)
    radius = (1 + rough_error) ** 2 - 1
    poly, error = _refinement(_exact_epsilon(radius), exponent, terms=2, factor_lo=b.ZERO)

    # Newton's step drops 3ε²/8 + 5ε³/16 + …, less than ε²/2.
    step = _epsilon(radius, 1) * b.exact(exponent)
    single = b.rounded(b.rounded(step) + Bound(ONE)).off_by(radius**2 / 2)

    header.double(
        "RSQRT_GUESS",
        _from_bits(offset + Fraction(BIAS, 2)),
        "Its bits, less half those of x, are a guess at 1/√x.",
    )
    header.polynomial(
        "rsqrt_rough_poly", rough.coefficients, f"1/√(1 − ε), within {bits_of(rough.error)}."
    )
    header.polynomial(
        "rsqrt_poly", poly.coefficients, f"1/√(1 − ε) = 1 + ε·P(ε), within {bits_of(poly.error)}."
    )
    _publish(header, "rsqrt", error, single.error * (1 + rough_error))


def _cbrt(header: Header) -> None:
    offset, radius = _guess(3)
    first = _epsilon(radius, 2)
    narrow, narrow_error = _correction(first, Fraction(2, 3), terms=10, roundings=3)
    rough, rough_error = _correction(first, Fraction(1, 3), terms=6, roundings=1)

    # Cutting g to 26 bits takes off less than 2^-25.
    radius = max((1 + rough_error) ** 3 - 1, 1 - ((1 - rough_error) * (1 - power(-25))) ** 3)
    poly, error = _refinement(_exact_epsilon(radius), Fraction(2, 3), terms=2, factor_lo=U)

    # The fma takes 2^52 + high to 2^52 + (guess − high/3). The halves that are dropped, the
    # rounding of this constant and that of the fma move the bits by less than SLACK.
    third = nearest(Fraction(1, 3))
    guess = (offset + BIAS * Fraction(4, 3)) * power(FRACTION_BITS - HALF_WORD)
    start = nearest(power(FRACTION_BITS) * (1 + third) + guess)
    drift = Fraction(1, 3) + 1 + abs(third - Fraction(1, 3)) * power(HALF_WORD)
    b.require(drift * power(HALF_WORD - FRACTION_BITS) < SLACK, "the guess is as modelled")

    header.double("CBRT_THIRD", third, "1/3")
    header.double("CBRT_GUESS", start, "Less a third of the high half of x, a guess at 1/∛x.")
    header.polynomial(
        "cbrt_rough_poly", rough.coefficients, f"1/∛(1 − ε), within {bits_of(rough.error)}."
    )
    header.polynomial(
        "cbrt_poly", poly.coefficients, f"1/∛(1 − ε)² = 1 + ε·P(ε), within {bits_of(poly.error)}."
    )
    header.polynomial(
        "cbrt_narrow_poly", narrow.coefficients, f"1/∛(1 − ε)², within {bits_of(narrow.error)}."
    )
    _publish(header, "cbrt", error, narrow_error)


@functools.cache
def derive() -> Header:
    header = Header("roots")
    header.integer(
        "ROOT_CANDIDATE_BITS",
        CANDIDATE_BITS,
        "A pair, rounded to this many bits, is less than one last place from the root.",
    )
    _rsqrt(header)
    _cbrt(header)
    return header
