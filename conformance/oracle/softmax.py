"""logsumexp, softmax and log_softmax, by the contract's definitions, on lists of Python floats."""

import math
from collections import Counter
from collections.abc import Sequence
from fractions import Fraction
from typing import Any

import gmpy2

from ..formats import FLOAT64, Format

_FIRST_BITS = 128
_EXACT = gmpy2.context(precision=2200)  # holds the difference of any two doubles
_FAR = -(10**6)  # the term of such a gap is nothing at any precision that is reached

# Far below the last place of any double, so it rounds to zero and breaks a tie upward.
_HAIR = Fraction(1, 2**1100)


def _fraction(x: Any) -> Fraction:
    return Fraction(*map(int, x.as_integer_ratio()))


def _logsumexp_end(counts: Counter[float], bits: int, upper: bool) -> Fraction:
    """Every step is monotonic, so rounding them all one way gives a bound."""
    context = gmpy2.context(precision=bits, round=gmpy2.RoundUp if upper else gmpy2.RoundDown)
    largest = max(counts)
    rest = gmpy2.mpfr(counts[largest] - 1)
    for x, count in counts.items():
        gap = _EXACT.sub(x, largest)
        if x < largest and (upper or gap > _FAR):
            rest = context.fma(context.exp(max(gap, _FAR)), count, rest)
    step = context.log1p(rest)
    tiny = gmpy2.mpfr(2) ** -(bits + 2000)  # keeps the fractions short
    if step < tiny:
        step = tiny if upper else 0
    return Fraction(largest) + _fraction(step)


def logsumexp(x: Sequence[float], format: Format) -> float:
    if any(map(math.isnan, x)):
        return math.nan
    largest = max(x, default=-math.inf)
    counts = Counter(term for term in x if term > -math.inf)
    if math.isinf(largest) or counts.total() == 1:
        return format.narrow(largest + 0.0)

    bits = _FIRST_BITS
    while True:
        lower = max(_logsumexp_end(counts, bits, upper=False), Fraction(largest) + _HAIR)
        upper = max(_logsumexp_end(counts, bits, upper=True), lower)
        if format.round(lower).hex() == format.round(upper).hex():
            return format.round(lower)
        bits *= 2


def _terms(x: Sequence[float]) -> list[float]:
    double, m = FLOAT64.context(), max(x)

    def term(value: float) -> float:
        d = value - m
        e = 0.0 if math.isinf(d) else float(_EXACT.sub(_EXACT.sub(value, m), d))
        u = double.exp(d)
        return float(double.fma(u, e, u))

    known = {value: term(value) for value in set(x)}
    return [known[value] for value in x]


def _is_nan_row(x: Sequence[float]) -> bool:
    return any(map(math.isnan, x)) or math.isinf(max(x, default=-math.inf))


def _narrow_all(values: Sequence[float], format: Format) -> list[float]:
    context = format.context()
    known = {v: float(context.plus(gmpy2.mpfr(v))) for v in set(values) if v}
    return [known.get(value, value) for value in values]


def softmax(x: Sequence[float], format: Format) -> list[float]:
    if _is_nan_row(x):
        return [math.nan] * len(x)
    terms = _terms(x)
    s = math.fsum(terms)
    return _narrow_all([t / s for t in terms], format)


def log_softmax(x: Sequence[float], format: Format) -> list[float]:
    if _is_nan_row(x):
        return [math.nan] * len(x)
    m, r = max(x), math.fsum([*_terms(x), -1.0])
    logarithm = float(FLOAT64.context().log1p(r))
    return _narrow_all([(value - m) - logarithm for value in x], format)
