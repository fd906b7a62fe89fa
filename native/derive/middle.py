"""Constants and error bounds for the middle path: middle/series.h and middle/excess.h."""

import math
from collections.abc import Sequence
from fractions import Fraction

import fft
import reals
from bounds import HALF, U, require
from header import TABLE_ROWS, Header, bits_of, hex_double
from reals import DOUBLE, LN2, above, nearest, power

REACH = power(-13)  # of a series' variable
LEAST = power(-240)  # from which on no step of a series underflows
POWER_TERMS = 6
SLACK = 1 + power(-6)

WORDS = 3
STEPS = TABLE_ROWS**2  # in a binade
FAR = 560  # a term below e^−this is taken for that
LONG_TERMS, TAIL_TERMS = 8, 5
SCALE = 8  # a power is the product of three halves


def _tail(
    header: Header, name: str, meaning: str, terms: list[Fraction], reach: Fraction
) -> Fraction:
    """Keeps all the terms but the last, and returns the share of that one."""
    header.polynomial(f"series_of_{name}", [*map(nearest, terms[:-1])], f"{meaning}.")
    first = 1 if name == "exp" else 0  # expm1 starts at its second coefficient
    return abs(terms[-1] / terms[first]) * reach ** (len(terms) - 1 - first)


def _series(header: Header) -> Fraction:
    """Returns the error of a tail, relative to it and to what is added to it."""
    exp = [Fraction(1, math.factorial(n)) for n in range(2, 8)]
    log1p = [Fraction((-1) ** (n + 1), n) for n in range(3, 8)]
    sigmoid = [Fraction(-1, 48), Fraction(1, 480), Fraction(-17, 80640)]
    cosh = [Fraction(2**n, math.factorial(2 * n)) for n in range(2, 5)]
    truncations = [
        _tail(header, "exp", "(eᵘ − 1 − u)/u²", exp, REACH),
        _tail(header, "log1p", "(log(1 + u) − u + u²/2)/u³", log1p, REACH),
        _tail(header, "sigmoid", "(sigmoid u − 1/2 − u/4)/u³, in u²", sigmoid, REACH**2),
        _tail(header, "cosh", "(cosh u − 1 − v)/v², in v = u²/2", cosh, REACH**2 / 2),
        REACH ** (POWER_TERMS - 1),
    ]
    header.integer(
        "SERIES_OF_POWER_TERMS", POWER_TERMS, "The last that is kept is in u to this power."
    )

    # A tail is a product of at most eight roundings: those of a power's ratio, of its second term,
    # and their product. Only the first step of a polynomial counts in full. Three more roundings
    # give the sum with the low part, the error, and an end.
    return SLACK * (max(truncations) + (8 + 3) * U)


def _in_words(x: Fraction) -> list[Fraction]:
    grid, words = power(-fft.grid_bits(WORDS)), []
    for _ in range(WORDS - 1):
        words.append(reals.to_multiple(x, grid))
        x = (x - words[-1]) / grid
    return [*words, nearest(x)]


def _add_rows(header: Header, name: str, rows: Sequence[Sequence[Fraction]], comment: str) -> None:
    header.add(comment, header.array(name, "double", [[*map(hex_double, row)] for row in rows]))


def _reduction(header: Header) -> tuple[Fraction, Fraction]:
    """Returns bounds on r, and on its error before it is in words."""
    step = LN2 / STEPS
    most_steps = math.ceil(FAR / step) + 1
    short = DOUBLE - most_steps.bit_length()
    parts = reals.split(step, short, short, short, DOUBLE)
    header.double("EXCESS_STEPS_PER_UNIT", nearest(1 / step), "256/ln2.")
    header.polynomial("excess_step", parts, "ln2/256, in parts. All but the last are short.")

    # Unless k is zero, x is at least half a step, and x − k·parts[0] has no finer last place.
    largest = step * (HALF + 2 * most_steps * U)
    unit = min(reals.last_place(step / 2 / SLACK), reals.last_place(parts[0], short))
    require(
        largest + most_steps * abs(step - parts[0]) < unit * power(DOUBLE), "a difference is exact"
    )
    require(step / 2 / SLACK > REACH, "k is never positive")
    return largest, most_steps * (abs(step - sum(parts)) + U * abs(parts[-1]))


def _excess(header: Header) -> Fraction:
    """Returns the relative error of a term, or of its distance from 1."""
    r, r_error = _reduction(header)
    coefficients = [HALF / math.factorial(n + 1) for n in range(LONG_TERMS + TAIL_TERMS + 1)]
    header.integer("EXCESS_LONG_TERMS", LONG_TERMS, "Of (eʳ − 1)/(2r), so many are in words,")
    _add_rows(header, "excess_series", [*map(_in_words, coefficients[:LONG_TERMS])], "a row each,")
    header.polynomial(
        "excess_tail", [*map(nearest, coefficients[LONG_TERMS:-1])], "and these follow."
    )
    for name, steps in (("coarse", TABLE_ROWS), ("fine", STEPS)):
        rows = [_in_words(reals.exp2(Fraction(i, steps)) / 2) for i in range(TABLE_ROWS)]
        in_fours = [
            word[i : i + 4] for word in zip(*rows, strict=True) for i in range(0, TABLE_ROWS, 4)
        ]
        _add_rows(
            header, f"excess_{name}", in_fours, f"2^(i/{steps})/2: all first words, and so on."
        )

    # As in native/cpu/fft/bounds.h: a product, a sum with a constant, and a tidying. The constant
    # or the factor was itself rounded.
    rounding = U * power(-fft.grid_bits(WORDS) * (WORDS - 1))
    tidy, growth = fft.tidy_size(WORDS), fft.product_growth(WORDS)
    product = fft.product_loss_by_unit(WORDS) + fft.product_loss_by_last_word(WORDS) * tidy
    step = rounding * (product + (2 * tidy + growth) + tidy + 1)
    r_error += rounding * (3 * 4 * tidy + tidy)  # three sums of up to four tidy words

    tail = SLACK * (3 * U * coefficients[LONG_TERMS] + coefficients[-1] * r**TAIL_TERMS)
    slope = SLACK * (tail * r**LONG_TERMS + step + r_error / 2)
    power_error = SLACK * (slope * r + r_error + 3 * step)

    # The third double of a term has two roundings, at the size of a last word or less.
    return SLACK * max(2 * (slope + 4 * rounding), SCALE * (power_error + 4 * rounding))


def derive() -> Header:
    header = Header("middle")
    header.double("SERIES_REACH", REACH, "A series serves for a variable below this,")
    header.double("SERIES_LEAST", LEAST, "and above this.")
    error = above(_series(header), 8)
    header.double("SERIES_ERROR", error, f"The relative error of a tail: {bits_of(error)}.")

    error = above(_excess(header), 8)
    floor = above(2 * reals.exp(-FAR), 8)
    require(
        floor * power(-2 * fft.grid_bits(WORDS) - DOUBLE) > power(-1022),
        "a term's words are normal",
    )
    header.double("EXCESS_ERROR", error, f"The relative error of a term: {bits_of(error)}.")
    header.double("EXCESS_FAR", Fraction(FAR), "A term below e^−this is taken for that,")
    header.double("EXCESS_FLOOR", floor, "and this covers it, and any underflow.")
    header.double("EXCESS_SCALE", Fraction(SCALE), "A power in words is this much too small.")
    header.double("EXCESS_SLACK", 2 * SLACK, "For the sums of the losses, and the slope of log1p.")
    return header
