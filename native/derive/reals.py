"""Real numbers as fractions, far finer than anything that is derived from them."""

import math
from collections.abc import Callable
from fractions import Fraction
from typing import Any

import gmpy2

PRECISION = 2048
DOUBLE = 53


def power(exponent: int) -> Fraction:
    return Fraction(2) ** exponent


def evaluate(function: Callable[..., Any], *arguments: Fraction | int) -> Fraction:
    """Any gmpy2 function."""
    with gmpy2.context(precision=PRECISION):
        value = function(*(gmpy2.mpfr(gmpy2.mpq(a.numerator, a.denominator)) for a in arguments))
        numerator, denominator = value.as_integer_ratio()
    return Fraction(int(numerator), int(denominator))


def exp(x: Fraction | int) -> Fraction:
    return evaluate(gmpy2.exp, x)


def exp2(x: Fraction | int) -> Fraction:
    return evaluate(gmpy2.exp2, x)


def log(x: Fraction | int) -> Fraction:
    return evaluate(gmpy2.log, x)


def sin(x: Fraction | int) -> Fraction:
    return evaluate(gmpy2.sin, x)


PI = evaluate(gmpy2.const_pi)
LN2 = log(2)


def sinpi(x: Fraction) -> Fraction:
    """sin(πx), exact where that is 0 or ±1."""
    return to_multiple(sin(PI * x), power(-PRECISION // 2))


def exponent_of(x: Fraction) -> int:
    """⌊log₂|x|⌋"""
    guess = abs(x.numerator).bit_length() - x.denominator.bit_length()
    return guess if abs(x) >= power(guess) else guess - 1


def last_place(x: Fraction, bits: int = DOUBLE) -> Fraction:
    return power(exponent_of(x) + 1 - bits)


def to_multiple(x: Fraction, unit: Fraction) -> Fraction:
    return round(x / unit) * unit


def nearest(x: Fraction, bits: int = DOUBLE) -> Fraction:
    return to_multiple(x, last_place(x, bits)) if x else x


def above(x: Fraction, bits: int = DOUBLE) -> Fraction:
    return math.ceil(x / last_place(x, bits)) * last_place(x, bits)


def below(x: Fraction, bits: int = DOUBLE) -> Fraction:
    return -above(-x, bits)


def split(x: Fraction, *widths: int) -> list[Fraction]:
    """Parts of the given widths in bits, each nearest to what the earlier ones left of x."""
    parts: list[Fraction] = []
    for bits in widths:
        parts.append(nearest(x - sum(parts), bits))
    return parts


def closest_to_integer(alpha: Fraction, limit: int) -> Fraction:
    """The least distance from m·alpha to an integer, over 0 < m < limit.

    It is reached at the last denominator below the limit in alpha's continued fraction.
    """
    previous, denominator = 0, 1
    rest = alpha % 1
    while rest:
        quotient, rest = divmod(1 / rest, 1)
        if quotient * denominator + previous >= limit:
            break
        previous, denominator = denominator, quotient * denominator + previous
    return abs(denominator * alpha - round(denominator * alpha))
