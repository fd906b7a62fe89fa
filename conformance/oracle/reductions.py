"""Reductions, by the contract's definitions, on lists of Python floats."""

import math
from collections.abc import Sequence
from fractions import Fraction

from ..formats import FLOAT32, FLOAT64, Format

# Every double is a multiple of 2^-UNIT_BITS.
UNIT_BITS = -FLOAT64.lowest_exponent


def to_units(x: float) -> int:
    numerator, denominator = x.as_integer_ratio()
    return numerator << UNIT_BITS + 1 - denominator.bit_length()


def is_negative(x: float) -> bool:
    return math.copysign(1, x) < 0


def sum_of_products(x: Sequence[float], y: Sequence[float]) -> Fraction | float:
    """A fraction, unless the result is a zero, an infinity or NaN."""
    pairs = list(zip(x, y, strict=True))
    special = [a * b for a, b in pairs if not (math.isfinite(a) and math.isfinite(b))]
    if special:
        return sum(special)
    total = sum(to_units(a) * to_units(b) for a, b in pairs)
    if total:
        return Fraction(total, 1 << 2 * UNIT_BITS)
    return -0.0 if pairs and all(is_negative(a) != is_negative(b) for a, b in pairs) else 0.0


def exact_dot(x: Sequence[float], y: Sequence[float], format: Format) -> float:
    total = sum_of_products(x, y)
    return format.round(total) if isinstance(total, Fraction) else total


def exact_sum(x: Sequence[float], format: Format) -> float:
    return exact_dot(x, [1.0] * len(x), format)


def norm_1(x: Sequence[float], format: Format) -> float:
    return exact_sum([abs(term) for term in x], format)


def round_root(total: Fraction, format: Format) -> float:
    # The unit is finer than any midpoint's, so an inexact root may stand half a unit up.
    scale = 1 << UNIT_BITS + 2
    square = total * scale**2
    root = math.isqrt(int(square))
    return format.round(Fraction(2 * root + (root * root != square), 2 * scale))


def norm_2(x: Sequence[float], format: Format) -> float:
    total = sum_of_products(x, x)
    return round_root(total, format) if isinstance(total, Fraction) else total


def norm_max(x: Sequence[float], format: Format) -> float:
    if any(map(math.isnan, x)):
        return math.nan
    return format.narrow(max(map(abs, x), default=0.0))


def _tree(terms: Sequence[float], working: Format) -> float:
    add = working.context().add

    def tree(start: int, count: int) -> float:
        if count == 1:
            return terms[start]
        left = 1 << (count - 1).bit_length() - 1
        return float(add(tree(start, left), tree(start + left, count - left)))

    return tree(0, len(terms)) if terms else 0.0


def working_format(inputs: Format, result: Format) -> Format:
    return FLOAT64 if FLOAT64 in (inputs, result) else FLOAT32


def fixed_sum(x: Sequence[float], format: Format, inputs: Format | None = None) -> float:
    return format.narrow(_tree(x, working_format(inputs or format, format)))


def fixed_dot(
    x: Sequence[float], y: Sequence[float], format: Format, inputs: Format | None = None
) -> float:
    multiply = working_format(inputs or format, format).context().mul
    return fixed_sum([float(multiply(a, b)) for a, b in zip(x, y, strict=True)], format, inputs)
