"""Constants and Taylor series for the accurate paths."""

import itertools
import math
from collections.abc import Callable
from fractions import Fraction

from bounds import require
from header import WIDE_BITS, WORD_BITS, Header
from reals import LN2, PI, power

TURN_BITS = 384  # SB_TURN_BITS
HIGHEST_UNIT = 971  # the exponent of the largest double's last place
EXPM1_LIMIT = Fraction(36, 100)  # above ln2/2, and above |log m| in sb_wide_small_log1p
LOG1P_LIMIT = power(-40)


def series(coefficient: Callable[[int], Fraction], limit: Fraction) -> list[Fraction]:
    """Enough terms of 1 + c₀w + c₁w² + … that the rest is below 2^-256, for |w| ≤ limit."""
    require(limit < Fraction(2, 3), "w is in sb_wide_series' range")
    count = next(
        n
        for n in itertools.count()
        if coefficient(n) * limit ** (n + 1) / (1 - limit) < power(-WIDE_BITS)
    )
    coefficients = [coefficient(n) for n in range(count)]

    partial = Fraction(0)
    for c in reversed(coefficients):
        require(limit * partial <= c < 1 - limit * partial, "partial results lie in [0, 1)")
        partial = c + limit * partial
    return coefficients


def derive() -> Header:
    header = Header("wide", includes="../arith/wide.h")
    header.wide("ln2", LN2, "ln2")
    header.wide("pi", PI, "π")
    words = math.ceil((HIGHEST_UNIT + TURN_BITS) / WORD_BITS)
    header.fraction_words(
        "inverse_turn", 1 / (2 * PI), words, "The bits of 1/2π, lowest word first."
    )
    header.series(
        "expm1_series",
        series(lambda n: Fraction(1, math.factorial(n + 2)), EXPM1_LIMIT),
        f"(eʷ − 1)/w, for |w| ≤ {float(EXPM1_LIMIT)}.",
    )
    header.series(
        "log1p_series",
        series(lambda n: Fraction(1, n + 2), LOG1P_LIMIT),
        "log(1 + t)/t in powers of w = −t, for |t| ≤ 2^-40.",
    )
    header.series(
        "sine_series",
        series(lambda n: Fraction(4 ** (n + 1), math.factorial(2 * n + 3)), PI**2 / 16),
        "(sin r)/r in powers of w = −r²/4, for |r| ≤ π/2.",
    )
    return header
