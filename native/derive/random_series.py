"""Constants for random/distributions.h. They define the published sequences, and never change."""

import math
from fractions import Fraction

import bounds as b
from bounds import U
from header import Header
from reals import LN2, PI, nearest

FIRST = Fraction(181, 256)  # near 1/√2
LOG_TERMS = 10
SINE_TERMS = 11


def _log_coefficient(j: int) -> Fraction:
    return Fraction(2, 2 * j + 1)


def _sine_coefficient(j: int) -> Fraction:
    return Fraction(-1) ** j * PI ** (2 * j + 1) / math.factorial(2 * j + 1)


def derive() -> Header:
    s = max(abs((1 - m) / (1 + m)) for m in (FIRST, 2 * FIRST))
    log_rest = _log_coefficient(LOG_TERMS) * s ** (2 * LOG_TERMS) / (1 - s**2)
    b.require(log_rest / _log_coefficient(0) < U / 2, "the logarithm has enough terms")
    sine_rest = abs(_sine_coefficient(SINE_TERMS)) / 2 ** (2 * SINE_TERMS + 1)
    b.require(sine_rest < U / 2, "the sine has enough terms")

    header = Header("random_series")
    header.double("RANDOM_LOG_FIRST", FIRST, "A significand is brought between this and twice it.")
    header.double("RANDOM_LN2", nearest(LN2), "log 2")
    header.polynomial(
        "random_log_series",
        [nearest(_log_coefficient(j)) for j in range(LOG_TERMS)],
        "Taylor's series for 2·atanh(s)/s, in s².",
    )
    header.polynomial(
        "random_sine_series",
        [nearest(_sine_coefficient(j)) for j in range(SINE_TERMS)],
        "Taylor's series for sin(πv)/v, in v².",
    )
    return header
