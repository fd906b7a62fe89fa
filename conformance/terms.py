"""Terms for the operations on arrays: short lists that are hard, and kinds of stream."""

import enum
import math

import gmpy2

from .formats import Format
from .notation import Argument, Stream, consecutive, joined
from .oracle.arrays import SKIPS_NAN
from .reduction_vectors import hard_terms

EXPONENTIAL = ("logsumexp", "softmax", "log_softmax")

_CANCELLING_TERMS = (2, 3, 7)
_CANCELLING_BITS = 1000  # more than so many terms can cancel
_SHORT_BITS = 2
_NANS = 5


def _cancelling_logarithms(count: int, format: Format) -> list[float]:
    """Σeˣ comes nearer to 1 with each term, so each cancels more bits of logsumexp."""
    wide = gmpy2.context(precision=_CANCELLING_BITS)
    down = gmpy2.context(precision=format.precision, round=gmpy2.RoundDown)
    terms, rest = [-0.5], wide.minus(wide.expm1(-0.5))
    while len(terms) < count:
        terms.append(float(down.log(rest)))
        rest = wide.sub(rest, wide.exp(terms[-1]))
    return terms


def hard_lists(name: str, source: Format, target: Format) -> list[list[float]]:
    """Values of `source`, with the ties and the limits of the less precise format."""
    format = min(source, target, key=lambda format: format.precision)
    tiny, huge = math.ldexp(1, format.lowest_exponent), format.largest
    step = 2.0 ** (1 - format.precision)
    lists = [
        *hard_terms(format),
        [math.nan, math.nan],
        [2, math.nan, -7, 0.5],
        [1, 1 + step],  # the mean is a tie
        [1 + step, 1 + 2 * step],
        [tiny, 0],
        [-step / 2, 2, 1 + step],
        [-step, 2],  # so is the standard deviation
        [huge, huge, huge],
        [huge, -huge],
        [huge, huge, tiny, tiny],  # a product that overflows on the way
    ]
    if name in EXPONENTIAL:
        underflow = format.lowest_exponent * 7 // 10  # ln 2 is nearly 0.7
        lists += [[-math.inf] * 2, [0, underflow], [0, underflow // 2, underflow + 5], [0, 0]]
        lists += [_cancelling_logarithms(count, source) for count in _CANCELLING_TERMS]
    return [[source.narrow(float(term)) for term in terms] for terms in lists]


class Kind(enum.Enum):
    USUAL = enum.auto()
    WIDE = enum.auto()
    SUBNORMAL = enum.auto()
    SHORT = enum.auto()  # few bits each, so that sums are often ties
    CANCELLING = enum.auto()  # the last third undoes the first, which is far larger than the rest
    OFFSET = enum.auto()  # far from zero, and close together


def _exponents(name: str, kind: Kind, format: Format) -> tuple[int, int]:
    if kind is Kind.SUBNORMAL:
        return format.lowest_exponent, format.min_exponent
    if name in EXPONENTIAL:
        return (-format.precision, 9) if kind is Kind.WIDE else (-3, 2)
    if kind is Kind.WIDE:
        return format.lowest_exponent // 2, format.max_exponent // 2 - 8
    return (1 - format.precision, 1) if kind is Kind.SHORT else (-12, -3)


def _near_one(seed: int, length: int, format: Format) -> Argument:
    """Factors above 1 and then below, near enough that their product stays in range."""
    fraction = (1 << format.precision - 1) - 1
    varied = max(format.precision - length.bit_length(), 2)
    fixed = fraction >> varied << varied
    above = Stream.between(seed, length // 3, format, 0, 0)._replace(clear=fixed)
    under = Stream.between(seed + 1, length - above.length, format, -1, -1)
    return joined(above.argument(format), under._replace(clear=fixed, flip=fixed).argument(format))


def _numbers(name: str, kind: Kind, seed: int, length: int, format: Format) -> Argument:
    if name == "prod" and kind is not Kind.SUBNORMAL:
        if kind in (Kind.WIDE, Kind.SHORT):
            return Stream.between(seed, length, format, -1, 0).argument(format)
        return _near_one(seed, length, format)
    stream = Stream.between(seed, length, format, *_exponents(name, kind, format))
    fraction = (1 << format.precision - 1) - 1
    if kind is Kind.SHORT:
        stream = stream._replace(clear=fraction >> _SHORT_BITS)
    elif kind is Kind.OFFSET:
        upper_half = fraction ^ fraction >> format.precision // 2
        stream = Stream.between(seed, length, format, 2, 2)
        stream = stream._replace(clear=format.sign_bit | upper_half)
    elif kind is Kind.CANCELLING:
        large = Stream.between(seed + 1, length // 3, format, 0, format.max_exponent // 3)
        rest = stream._replace(length=length - 2 * large.length)
        parts = (large, rest, large._replace(flip=format.sign_bit))
        return joined(*(part.argument(format) for part in parts))
    return stream.argument(format)


def streamed(name: str, kind: Kind, seed: int, length: int, format: Format) -> Argument:
    """It takes up to four seeds, from `seed` on."""
    if name not in SKIPS_NAN or kind is Kind.CANCELLING:
        return _numbers(name, kind, seed, length, format)
    signalling = int(format.encode([math.inf])[0]) + 1
    before = length // 3
    return joined(
        _numbers(name, kind, seed, before, format),
        consecutive(signalling, _NANS, format),
        _numbers(name, kind, seed + 2, length - before - _NANS, format),
    )


def factors(kind: Kind, seed: int, length: int, format: Format) -> Argument:
    """What `streamed` terms are multiplied by. Their ties and their cancellation survive."""
    stream = Stream.between(seed, length, format, -2, 2)
    if kind is Kind.SHORT:
        return stream._replace(clear=(1 << format.precision - 1) - 1).argument(format)
    if kind is Kind.CANCELLING:
        end = stream._replace(length=length // 3)
        parts = (end, stream._replace(length=length - 2 * end.length), end)
        return joined(*(part.argument(format) for part in parts))
    return stream.argument(format)
