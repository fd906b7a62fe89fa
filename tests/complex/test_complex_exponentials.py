"""exp, the hyperbolic and the trigonometric functions: hard inputs, the ends of the range, and
Annex G. MPC can take minutes on such inputs, so the expected values come from MPFR's functions."""

import functools
import itertools
import math
from math import inf, nan

import gmpy2
import numpy as np
import pytest

import samebits as sb
from complex_values import assert_parts, joined
from conformance.formats import FLOAT32, FLOAT64
from support import each_isa

# Each part, from MPFR's context and z = x + iy. Only the divisor of tan and tanh can cancel.
FORMULAS = {
    "exp": lambda c, x, y: (c.exp(x) * c.cos(y), c.exp(x) * c.sin(y)),
    "sinh": lambda c, x, y: (c.sinh(x) * c.cos(y), c.cosh(x) * c.sin(y)),
    "cosh": lambda c, x, y: (c.cosh(x) * c.cos(y), c.sinh(x) * c.sin(y)),
    "sin": lambda c, x, y: (c.sin(x) * c.cosh(y), c.cos(x) * c.sinh(y)),
    "cos": lambda c, x, y: (c.cos(x) * c.cosh(y), -c.sin(x) * c.sinh(y)),
    "tanh": lambda c, x, y: _over(c.cosh(2 * x) + c.cos(2 * y), c.sinh(2 * x), c.sin(2 * y)),
    "tan": lambda c, x, y: _over(c.cos(2 * x) + c.cosh(2 * y), c.sin(2 * x), c.sinh(2 * y)),
}
PERIODIC_IN_X = ("sin", "cos", "tan")
LOST_BITS = 140  # twice the 62 by which a double can approach a pole, and a few
SATURATED = 1e4

each_function = pytest.mark.parametrize("name", FORMULAS)
each_format = pytest.mark.parametrize("format", [FLOAT64, FLOAT32], ids=str)


def _over(divisor, *parts):
    return [part / divisor for part in parts]


def true_value(name, format, x, y):
    """For finite parts, but that the one in which the function grows may be infinite."""
    if name in PERIODIC_IN_X:
        y = min(max(y, -SATURATED), SATURATED)
    else:
        x = min(max(x, -SATURATED), SATURATED)
    narrow = format.context()
    for bits in (320, 5000):
        with gmpy2.context(precision=bits) as c:
            parts = FORMULAS[name](c, gmpy2.mpfr(x), gmpy2.mpfr(y))
            doubt = c.exp2(LOST_BITS - bits)
            low = [float(narrow.mul(part, 1 - doubt)) for part in parts]
            high = [float(narrow.mul(part, 1 + doubt)) for part in parts]
        if low == high:
            return low
    raise AssertionError(f"the reference cannot round {name}({x}, {y})")


def assert_results(name, format, inputs, expected):
    parts = format.array(inputs)
    z = parts.view(f"c{2 * parts.itemsize}")[:, 0]
    for _ in each_isa():
        assert_parts(getattr(sb, name)(z), joined(*np.transpose(expected)), format, z)


def oriented(name, pairs):
    """From (growth, angle) to (x, y)."""
    return [(b, a) if name in PERIODIC_IN_X else (a, b) for a, b in pairs]


def assert_right(name, format, pairs):
    """Each pair is (growth, angle), and gets signs at random."""
    inputs = format.near(oriented(name, pairs))
    inputs *= np.random.default_rng(0).choice([-1, 1], inputs.shape)
    assert_results(name, format, inputs, [true_value(name, format, *z) for z in inputs.tolist()])


def any_size(rng, lowest, highest, count):
    return np.ldexp(rng.uniform(1, 1.99, count), rng.integers(lowest, highest + 1, count))


@each_function
@each_format
def test_the_edges_of_the_range_in_each_part(name, format):
    overflow = math.log(format.largest)
    underflow = -format.lowest_exponent * math.log(2)
    smallest = 2.0**format.lowest_exponent
    small = [0, smallest, 3 * smallest, 2.0**format.min_exponent, 2.0**-121, 2.0**-120, 1e-17, 1]
    growths = [*small, 20, 64, 64.0001, format.largest, inf]
    for edge in (overflow, underflow, underflow / 2, overflow + underflow):
        growths += [edge + step for step in (-1, -0.1, 0, 0.3, 0.7, 1.5)]
    # The last is the double that is nearest to a multiple of π/2.
    angles = [*small, 2, 2.0**23 - 1, 2.0**23, 1e22, format.largest, 45.553093477052]
    angles += [turns * math.pi / 2 for turns in (1, 2, 3, 4, 1001)]
    angles.append(min(math.ldexp(6381956970095103, 797), format.largest))
    assert_right(name, format, list(itertools.product(growths, angles)) * 2)


@each_function
@each_format
def test_parts_of_any_size(name, format):
    rng, count = np.random.default_rng(1), 500
    reach = (format.max_exponent - format.lowest_exponent) * math.log(2)
    growths = [rng.uniform(0, reach, count), any_size(rng, format.lowest_exponent, 6, count)]
    growths.append(any_size(rng, -30, 6, count))
    angles = [any_size(rng, format.lowest_exponent, format.max_exponent, count)]
    angles.append(any_size(rng, -30, 24, count))
    pairs = [pair for a in growths for b in angles for pair in zip(a, b, strict=True)]
    assert_right(name, format, pairs)


def straddle(rounded, format):
    """The two small neighbours between which `rounded` first leaves its value at zero."""
    low, high = 0, int(format.encode(2.0**-6))
    start = rounded(0.0)
    while high - low > 1:
        middle = (low + high) // 2
        if rounded(float(format.decode(middle))) == start:
            low = middle
        else:
            high = middle
    return format.decode([low, high]).tolist()


@each_function
@each_format
def test_a_small_part_moves_the_result_across_a_tie(name, format):
    """That brings it to within twice the format's precision, which no fast path decides."""

    def rounded(part, place, small):
        return true_value(name, format, *place(small))[part]

    inputs = []
    for size in format.near([0.01, 0.7, 2.5, 5]).tolist():
        for place in (lambda t, s=size: (s, t), lambda t, s=size: (t, s)):
            # The other part is zero on the axis.
            part = int(true_value(name, format, *place(0.0))[0] == 0)
            inputs += map(place, straddle(functools.partial(rounded, part, place), format))
    assert_results(name, format, inputs, [true_value(name, format, *z) for z in inputs])


@each_function
@each_format
def test_tiny_parts_whose_first_terms_are_ties(name, format):
    """1 + x, 1 + x²/2 and x·y are ties here, which only later terms break."""
    half = format.precision // 2
    powers = [2.0**-e for e in (half, half + 1, format.precision, format.precision + 1)]
    pairs = list(itertools.product([0, *powers, 3 * powers[2]], repeat=2))

    # An odd product with one bit more than the format has. Equal factors cancel the next term too.
    odd = math.isqrt(1 << format.precision) + 2 | 1
    exponents = [-20, -39, -40, -41, -42, -60, format.min_exponent // 2 + 2]
    for a, b in itertools.product(exponents, repeat=2):
        for other in (odd, odd + 2, odd + 4):
            pairs.append((math.ldexp(odd, a - half), math.ldexp(other, b - half)))
    # Halfway between two subnormals.
    lower = (format.lowest_exponent - 1) // 2
    upper = format.lowest_exponent - 1 - lower
    for a, b in itertools.product([1, 3, 5, 7], repeat=2):
        pairs.append((math.ldexp(a, lower), math.ldexp(b, upper)))
    assert_right(name, format, pairs * 3)


# Annex G, for parts that are not negative: (x, y) → (real, imaginary). FINITE stands for any
# positive finite number. OPEN marks a sign that the standard leaves open. Where its result has
# cis y or sin 2y, the formulas above serve.
FINITE = "finite"
OPEN_ZERO, OPEN_INF = "0", "inf"
ANNEX_G = {
    "exp": {
        (0, 0): (1, 0),
        (0, inf): (nan, nan),
        (0, nan): (nan, nan),
        (FINITE, inf): (nan, nan),
        (FINITE, nan): (nan, nan),
        (inf, 0): (inf, 0),
        (-inf, 0): (0, 0),
        (-inf, inf): (OPEN_ZERO, OPEN_ZERO),
        (inf, inf): (OPEN_INF, nan),
        (-inf, nan): (OPEN_ZERO, OPEN_ZERO),
        (inf, nan): (OPEN_INF, nan),
        (nan, 0): (nan, 0),
    },
    "cosh": {
        (0, 0): (1, 0),
        (0, inf): (nan, OPEN_ZERO),
        (0, nan): (nan, OPEN_ZERO),
        (FINITE, inf): (nan, nan),
        (FINITE, nan): (nan, nan),
        (inf, 0): (inf, 0),
        (inf, inf): (OPEN_INF, nan),
        (inf, nan): (inf, nan),
        (nan, 0): (nan, OPEN_ZERO),
    },
    "sinh": {
        (0, 0): (0, 0),
        (0, inf): (OPEN_ZERO, nan),
        (0, nan): (OPEN_ZERO, nan),
        (FINITE, inf): (nan, nan),
        (FINITE, nan): (nan, nan),
        (inf, 0): (inf, 0),
        (inf, inf): (OPEN_INF, nan),
        (inf, nan): (OPEN_INF, nan),
        (nan, 0): (nan, 0),
    },
    "tanh": {
        (0, 0): (0, 0),
        (0, inf): (0, nan),
        (0, nan): (0, nan),
        (FINITE, inf): (nan, nan),
        (FINITE, nan): (nan, nan),
        (inf, inf): (1, OPEN_ZERO),
        (inf, nan): (1, OPEN_ZERO),
        (nan, 0): (nan, 0),
    },
}
FOR_EVERY_FUNCTION = {(nan, y): (nan, nan) for y in (FINITE, inf, nan)}


def negated(part):
    return part if isinstance(part, str) else -float(part)


def annex_g(name):
    """The rows for every sign, by the standard's symmetries and definitions."""
    if name in PERIODIC_IN_X:
        # f(z) = −i·fh(iz), or cosh(iz). The z for which iz = x + iy is y − ix.
        return [
            ((y, -x), (re, im) if name == "cos" else (im, negated(re)))
            for (x, y), (re, im) in annex_g(name + "h")
        ]
    rows = [
        ((float(a), float(b)), result)
        for (x, y), result in (ANNEX_G[name] | FOR_EVERY_FUNCTION).items()
        for a in ([1e-40, 2, 1e30] if x == FINITE else [x])
        for b in ([1e-40, 2, 1e30] if y == FINITE else [y])
    ]
    rows += [((x, -y), (re, negated(im))) for (x, y), (re, im) in rows]
    if name == "exp":
        return rows + [((-x, y), result) for (x, y), result in rows if not math.isinf(x)]
    if name == "cosh":
        return rows + [((-x, -y), result) for (x, y), result in rows]
    return rows + [((-x, -y), (negated(re), negated(im))) for (x, y), (re, im) in rows]


@each_function
@each_format
def test_annex_g(name, format):
    inputs, results = zip(*annex_g(name), strict=True)
    assert_results(name, format, inputs, [[float(part) for part in row] for row in results])
