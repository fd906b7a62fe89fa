"""Constants and error bounds for elementary/hypot.h."""

import functools

import bounds as b
from bounds import PAIR_ERROR, PAIR_TIGHT, U
from header import Header, bits_of
from reals import power

GAP = 64
MIN_EXPONENT = -1022


@functools.cache
def derive() -> Header:
    # The squares are exact. The low part of their sum adds two terms of U, and rounds twice.
    sum_lo = 2 * U * (1 + U) ** 4
    root_lo = sum_lo + power(-51)
    b.require(root_lo <= PAIR_TIGHT, "the pairs are tight")
    b.require((power(-GAP) * U**2) ** 2 > power(MIN_EXPONENT), "no step leaves the normal range")

    # The root halves the error of the sum, which leaves room for the terms of second order.
    # Lengthening the shorter side to t times the other adds less than t²/2.
    error = b.published(b.pair_test_error(2 * PAIR_ERROR + power(-2 * GAP) / 2, root_lo))

    # The squares of narrow values are exact, so the sum and the root each round once.
    narrow_error = (1 + U) ** 2 - 1

    header = Header("hypot")
    header.integer("HYPOT_GAP", GAP, "A side that is so many binades shorter does not count.")
    header.double("HYPOT_ERROR", error, f"The relative error of sb_hypot_pair: {bits_of(error)}.")
    header.integer(
        "HYPOT_NARROW_MARGIN",
        b.narrow_margin(narrow_error),
        f"Covers the relative error of a single double, {bits_of(narrow_error)}.",
    )
    return header
