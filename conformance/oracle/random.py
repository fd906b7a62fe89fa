"""Random numbers by the definitions of docs/random.md, in Python's integers and floats."""

import hashlib
import math
from collections.abc import Sequence
from fractions import Fraction

from ..formats import FLOAT64, Format

MULTIPLIERS = (0xD2511F53, 0xCD9E8D57)
KEY_STEPS = (0x9E3779B9, 0xBB67AE85)
ROUNDS = 10
HALF, WORD, DRAW = 2**32, 2**64, 2**128

# Python divides integers, and converts fractions, with one rounding.
PI = Fraction("3.14159265358979323846264338327950288419716939937510")
LN2 = float(Fraction("0.69314718055994530941723212145817656807550013436025"))
LOG_SERIES = [2 / n for n in range(1, 20, 2)]
SINE_SERIES = [float((-1) ** (n // 2) * PI**n / math.factorial(n)) for n in range(1, 22, 2)]


def philox(counter: Sequence[int], key: Sequence[int]) -> list[int]:
    """Philox4x32-10, on words of 32 bits."""
    (x0, x1, x2, x3), (k0, k1) = counter, key
    for _ in range(ROUNDS):
        high0, low0 = divmod(MULTIPLIERS[0] * x0, HALF)
        high1, low1 = divmod(MULTIPLIERS[1] * x2, HALF)
        x0, x1, x2, x3 = high1 ^ x1 ^ k0, low1, high0 ^ x3 ^ k1, low0
        k0, k1 = (k0 + KEY_STEPS[0]) % HALF, (k1 + KEY_STEPS[1]) % HALF
    return [x0, x1, x2, x3]


def draws(seed: int, position: int, count: int) -> list[int]:
    """An integer of 128 bits for each position."""
    s0, s1, s2, s3 = (seed // HALF**i % HALF for i in range(4))
    blocks = (
        philox([p % HALF, p // HALF, s2, s3], [s0, s1]) for p in range(position, position + count)
    )
    return [((x0 * HALF + x1) * HALF + x2) * HALF + x3 for x0, x1, x2, x3 in blocks]


def _hashed(purpose: str, *numbers: int) -> int:
    text = purpose + ":" + ",".join(format(number, "x") for number in numbers)
    return int(hashlib.sha256(text.encode()).hexdigest()[:32], 16)


def seed_of(given: int | Sequence[int]) -> int:
    if isinstance(given, int):
        return given if given < DRAW else _hashed("seed", given)
    return _hashed("seed", *given)


def child_seed(seed: int, number: int) -> int:
    return _hashed("spawn", seed, number)


def random(ws: Sequence[int], format: Format = FLOAT64) -> list[float]:
    steps = 2**format.precision
    return [(w * steps // DRAW) / steps for w in ws]


def _odd_series(x: float, coefficients: list[float]) -> float:
    square, total = x * x, coefficients[-1]
    for coefficient in reversed(coefficients[:-1]):
        total = total * square + coefficient
    return x * total


def logarithms_argument(w: int) -> float:
    return min((w // WORD | 1) / WORD, 1 - 2.0**-53)


def sines_argument(w: int) -> float:
    return ((w % WORD // 2**11 | 1) - 2**52) / 2**53


def _exponential(w: int) -> float:
    m, k = logarithms_argument(w), 0
    while m < 181 / 256:
        m, k = 2 * m, k + 1
    return k * LN2 + _odd_series((1 - m) / (1 + m), LOG_SERIES)


def standard_normal(ws: Sequence[int], format: Format = FLOAT64) -> list[float]:
    zs = [math.sqrt(2 * _exponential(w)) * _odd_series(sines_argument(w), SINE_SERIES) for w in ws]
    return zs if format is FLOAT64 else [format.round(Fraction(z)) for z in zs]


# From here on, a parameter has an item for each draw.


def uniform(ws: Sequence[int], low: Sequence[float], high: Sequence[float]) -> list[float]:
    return [a + (b - a) * u for u, a, b in zip(random(ws), low, high, strict=True)]


def normal(ws: Sequence[int], loc: Sequence[float], scale: Sequence[float]) -> list[float]:
    return [a + b * z for z, a, b in zip(standard_normal(ws), loc, scale, strict=True)]


def exponential(ws: Sequence[int], scale: Sequence[float]) -> list[float]:
    return [0.0 + b * _exponential(w) for w, b in zip(ws, scale, strict=True)]


def integers(ws: Sequence[int], least: Sequence[int], greatest: Sequence[int]) -> list[int]:
    return [a + (b - a + 1) * w // DRAW for w, a, b in zip(ws, least, greatest, strict=True)]


def permutation(ws: Sequence[int]) -> list[int]:
    return sorted(range(len(ws)), key=lambda i: (ws[i] // WORD, i))
