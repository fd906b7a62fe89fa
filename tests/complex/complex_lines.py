"""What the tests of complex reductions and products share."""

import itertools
import math

import numpy as np
import pytest
from hypothesis import strategies as st

import samebits as sb
import strategies
from conformance.formats import FLOAT32, FLOAT64
from conformance.oracle import complex_reductions as oracle
from conformance.oracle.arrays import PAIRED, TAKES_DDOF
from support import assert_bits

COMPLEX = {FLOAT64: np.dtype(np.complex128), FLOAT32: np.dtype(np.complex64)}
PARTS = pytest.mark.parametrize("part", COMPLEX, ids=str)
NAMES = pytest.mark.parametrize("name", oracle.ALONG_LINES)
METHODS = pytest.mark.parametrize("method", ["exact", "fixed"])
SPECIAL = [0.0, -0.0, 1.0, -1.0, math.inf, -math.inf, math.nan]

# Lone outputs, short rows, rows of moderate length, and columns; each along both axes.
SHAPES = [(1, 1), (2, 2300), (37, 3), (9, 150), (1, 0)]

# Tiles with several blocks, a vector on either side, lone outputs, and no terms.
PRODUCTS = [
    (17, 131, 19),
    (33, 140, 1),
    (1, 140, 33),
    (1, 1100, 1),
    (2, 300, 3),
    (9, 1, 9),
    (2, 0, 3),
]


def joined(re, im, part=FLOAT64):
    z = np.empty(np.shape(re), COMPLEX[part])
    z.real, z.imag = re, im
    return z


def noise(shape, part, seed=0, spread=8):
    rng = np.random.default_rng(seed)
    parts = rng.normal(size=(2, *shape)) * 2.0 ** rng.integers(-spread, spread + 1, (2, *shape))
    return joined(*parts, part)


def assert_parts(obtained, expected, part):
    """`expected` is a flat list, of floats if the results must be real."""
    obtained = np.asarray(obtained).ravel()
    if expected and isinstance(expected[0], float):
        assert_bits(obtained, expected, part)
        return
    assert obtained.dtype == COMPLEX[part] or not expected
    assert_bits(obtained.real, np.real(expected), part)
    assert_bits(obtained.imag, np.imag(expected), part)


def reduce(name, *arrays, **options):
    if name.startswith("fixed-"):
        options["method"] = "fixed"
    return getattr(sb, name.removeprefix("fixed-").removesuffix("-2"))(*arrays, **options)


def result_dtype(name, part):
    return part.dtype if name in oracle.WITH_REAL_RESULTS else COMPLEX[part]


def operands(name, shape, part, nans=False):
    z = noise(shape, part)
    if nans:
        rng = np.random.default_rng(1)
        z.real[rng.random(shape) < 0.1] = z.imag[rng.random(shape) < 0.1] = math.nan
    return [z, noise(shape, part, seed=2)][: 1 + (name in PAIRED)]


def expected_along(name, arrays, axis, inputs, to=None, where=True, ddof=0):
    mask = np.broadcast_to(where, arrays[0].shape)
    return oracle.along_lines(name, arrays, mask, axis, inputs, to or inputs, ddof)


def cases(name, part):
    """The arrays, the options and the results."""
    for shape, axis, masked in itertools.product(SHAPES, (0, 1), (False, True)):
        shape = shape if axis else shape[::-1]
        arrays, options = operands(name, shape, part, nans=name.startswith("nan")), {}
        if masked:
            options["where"] = np.random.default_rng(3).random(shape) < 0.6
        if masked and name in TAKES_DDOF:
            options["ddof"] = 1
        yield arrays, options | {"axis": axis}, expected_along(name, arrays, axis, part, **options)


@st.composite
def hard_lines(draw):
    """Two lines, whose sums and sums of products may cancel or be ties."""
    part = draw(st.sampled_from(list(COMPLEX)))
    x, y = draw(strategies.term_pairs(part))
    other = draw(st.sampled_from([np.flip, np.negative, np.zeros_like, np.copy]))
    z, w = joined(x, other(x), part), joined(y, draw(st.sampled_from([y, np.zeros_like(y)])), part)
    return part, z[None], w[None]


def special_rows(part):
    """Every pair of special numbers."""
    numbers = [complex(re, im) for re, im in itertools.product(SPECIAL, repeat=2)]
    return np.array(list(itertools.product(numbers, repeat=2)), COMPLEX[part])


def special_operands(name):
    rows = special_rows(FLOAT64)
    return [rows[:, :1], rows[:, 1:]] if name in PAIRED else [rows]


def product_cases(method, part):
    for m, k, n in PRODUCTS:
        a, b = noise((m, k), part), noise((k, n), part, seed=1)
        yield a, b, oracle.product(a, b, method == "fixed", part, part)


Z = np.array([1 + 2j, 3j])
