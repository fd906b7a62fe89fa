"""The series for elementary/long_exp.h, and the proof of its bound."""

import itertools
import math
from fractions import Fraction

import bounds as b
import reals
from header import WORD_BITS, Header
from reals import power

WORDS = 7
BITS = WORD_BITS * WORDS
UNIT = power(-BITS)
MOST_HALVINGS = 10  # for an argument below 1024 in size
ERROR = power(-428)  # of sb_long_exp_excess, over its larger term


def _check_error(terms: int) -> None:
    # A step rounds its coefficient and truncates its product, and |x| < 1 magnifies nothing. The
    # series alternates, so the rest is below its first term, which is below a unit.
    series = (2 * terms + 1) * UNIT
    least = reals.exp(-1) / 2  # of either halved series
    truncation = 2 * UNIT  # of a number whose highest bit is set
    deficit = series / least + truncation
    exp = series / least
    for _ in range(MOST_HALVINGS):
        exp = (1 + exp) ** 2 * (1 + truncation) - 1
    # Aligning truncates one term, in the units of the other, whose words are `least` or more.
    b.require(exp + deficit + 2 * UNIT / least < ERROR, "sb_long_exp_excess is within its bound")


def derive() -> Header:
    terms = next(n for n in itertools.count() if Fraction(1, 2 * math.factorial(n)) < UNIT)
    _check_error(terms)

    # Each coefficient is at most the one before, so Horner's partial results are never negative.
    rows = [(1 << BITS) // (2 * math.factorial(n)) for n in range(terms)]
    packed = sum(row << BITS * n for n, row in enumerate(rows))

    header = Header("long_exp")
    header.integer("LONG_EXP_WORDS", WORDS, "The words of an sb_long_float.")
    header.integer("LONG_EXP_TERMS", terms, "The next coefficient is below the last place.")
    header.fraction_words(
        "long_exp_series",
        packed * UNIT**terms,
        WORDS * terms,
        "1/(2·n!) for n = 0, 1, …, each in SB_LONG_EXP_WORDS words of a fraction.",
    )
    return header
