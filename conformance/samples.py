"""Seeded inputs for the elementwise functions, aimed where implementations go wrong.

Each function here returns one array of values of the format for each argument.
"""

import itertools
from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from .catalogue import CATALOGUE, arity
from .edges import edges, special_values
from .formats import Format, Values


def special(name: str, format: Format) -> list[Values]:
    """Every combination of special values."""
    values = special_values(format)
    return list(np.array(list(itertools.product(values, repeat=arity(name)))).T.copy())


def ordinary(name: str, format: Format, count: int, rng: Generator) -> list[Values]:
    return [format.near(rng.uniform(*limits, count)) for limits in CATALOGUE[name].ordinary]


def nudged(values: Values, format: Format, rng: Generator, most_bits: int) -> Values:
    """Each moves by up to 2^most_bits last places, and as often by few as by many."""
    reach = 1 << rng.integers(0, most_bits + 1, len(values))
    steps = rng.integers(-reach, reach + 1)
    return format.decode(format.encode(values).astype(np.int64) + steps)


def _any_bits(format: Format, count: int, rng: Generator) -> Values:
    return format.decode(rng.integers(0, 1 << format.width, count, np.uint64))


def _moderate(format: Format, count: int, rng: Generator) -> Values:
    exponents = rng.integers(-format.precision - 8, 12, count)
    return format.near(np.ldexp(rng.uniform(1, 2, count), exponents) * rng.choice([-1, 1], count))


def _short(format: Format, count: int, rng: Generator) -> Values:
    """Few significant bits make exact results and ties."""
    whole = rng.integers(-(1 << 13), 1 << 13, count) >> rng.integers(0, 13, count)
    return format.near(np.ldexp(whole, -rng.integers(0, 5, count)))


def _near_short(format: Format, count: int, rng: Generator) -> Values:
    return nudged(_short(format, count, rng), format, rng, format.precision - 4)


def _near_special(format: Format, count: int, rng: Generator) -> Values:
    return nudged(rng.choice(special_values(format), count), format, rng, format.precision - 4)


_KINDS: list[Callable[[Format, int, Generator], Values]] = [
    _any_bits,
    _moderate,
    _short,
    _near_short,
    _near_special,
]


def _partner(name: str, format: Format, given: list[Values], rng: Generator) -> Values:
    """A last argument that makes trouble with the others."""
    x, count = given[0], len(given[0])
    if name == "pow":  # results over the whole range, and a little beyond
        binades = rng.uniform(format.lowest_exponent - 4, format.max_exponent + 4, count)
        y = binades / np.log2(np.abs(x))
        return format.near(np.where(x < 0, np.round(y), y))
    if name == "logaddexp":  # a result near zero
        return nudged(format.near(np.log(-np.expm1(x))), format, rng, format.precision)
    size = x * given[1] if name == "fma" else x
    gap = rng.integers(0, 2 * format.precision, count) * rng.integers(-1, 2, count)
    scaled = format.near(np.ldexp(size, gap) * rng.choice([-1, 1], count))
    return nudged(scaled, format, rng, format.precision)


def mixed(name: str, format: Format, count: int, rng: Generator) -> list[Values]:
    """Runs of each kind of input, and then as many again shuffled, so that lanes differ in kind."""
    share = count // (2 * len(_KINDS) + 2) + 1
    arguments = range(arity(name))
    runs = [ordinary(name, format, 2 * share, rng)]
    with np.errstate(all="ignore"):
        for kind in _KINDS:
            runs.append([kind(format, share, rng) for _ in arguments])
            if len(arguments) == 1:
                centres = rng.choice(edges(name, format), share)
                extreme = kind is _any_bits or kind is _near_special
                runs.append(
                    [nudged(centres, format, rng, format.precision - 3)]
                    if extreme
                    else [kind(format, share, rng)]
                )
            elif kind is _short:
                runs.append(
                    [_KINDS[rng.integers(len(_KINDS))](format, share, rng) for _ in arguments]
                )
            else:
                given = [kind(format, share, rng) for _ in arguments[1:]]
                runs.append([*given, _partner(name, format, given, rng)])

    columns = [np.concatenate(column) for column in zip(*runs, strict=True)]
    order = rng.permutation(len(columns[0]))[:count]
    order[: count // 2].sort()
    return [column[order] for column in columns]
