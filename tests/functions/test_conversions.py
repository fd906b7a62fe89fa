"""astype, fma and the promotion rules, on constructed ties, against fractions."""

import itertools
import math
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import samebits as sb
import strategies
from conformance import samples
from conformance.formats import BFLOAT16, FLOAT16, FLOAT32, FLOAT64, FORMATS
from conformance.oracle import functions
from support import assert_bits, assert_function


def midpoints(format, count, rng):
    """Above random positive values, and at both ends of the range."""
    infinity = int(format.encode([math.inf])[0])
    bits = [0, 1, infinity - 1, *rng.integers(0, infinity, count).tolist()]
    for low, high in zip(format.decode(bits), format.decode(np.add(bits, 1)), strict=True):
        above = Fraction(high) if high < math.inf else Fraction(2) ** (format.max_exponent + 1)
        yield (Fraction(low) + above) / 2


@pytest.mark.parametrize(("source", "target"), [*itertools.product(FORMATS, repeat=2)], ids=str)
def test_astype_rounds_once(source, target, isa):
    rng = np.random.default_rng(0)
    near = source.encode([source.round(m) for m in midpoints(target, 300, rng)]).astype(np.int64)
    x = source.decode(np.concatenate([near - 1, near, near + 1]))
    x = np.concatenate([x, -x, *samples.mixed("sqrt", source, 2000, rng)])
    assert_bits(sb.astype(source.array(x), target.dtype), [*map(target.narrow, x.tolist())], target)


@pytest.mark.parametrize("dtype", [*"bBhHiIqQ", ">i8", ">u2"])
def test_astype_rounds_integers_once(dtype, format):
    limits = np.iinfo(dtype)
    ties = [(2**format.precision + odd) << shift for odd in (1, 3) for shift in range(64)]
    near = [sign * tie + step for tie in ties for sign in (1, -1) for step in (-1, 0, 1)]
    x = [n for n in (0, 1, -1, limits.min, limits.max, *near) if limits.min <= n <= limits.max]
    expected = [format.round(Fraction(n)) for n in x]
    assert_bits(sb.astype(np.array(x, dtype), format.name), expected, format)


@given(
    st.one_of(st.floats(), st.integers(), st.integers(-int(FLOAT64.largest), int(FLOAT64.largest))),
    strategies.formats,
)
def test_a_python_scalar_is_rounded_once_to_the_result_format(scalar, format):
    expected = format.round(Fraction(scalar)) if isinstance(scalar, int) else format.narrow(scalar)
    assert_bits(sb.multiply(format.array([1]), scalar), [expected], format)
    assert_bits(sb.astype(scalar, format.dtype), expected, format)


def test_python_scalars_at_ties(format):
    for midpoint in midpoints(format, 200, np.random.default_rng(0)):
        centre = int(midpoint) if midpoint > 2**60 else float(midpoint)
        steps = (-1, 0, 1) if isinstance(centre, int) else (-math.ulp(centre), 0, math.ulp(centre))
        for scalar in (centre + step for step in steps):
            if math.isinf(FLOAT64.round(Fraction(scalar))):
                with pytest.raises(OverflowError):
                    sb.astype(scalar, format.dtype)
            else:
                assert_bits(sb.astype(scalar, format.dtype), format.round(Fraction(scalar)), format)


def test_fma_at_ties(format, isa):
    """x·y is a tie, or cancels against z; z is nothing, a hair, or the rounded product."""
    rng = np.random.default_rng(0)
    half = format.precision // 2 + 1
    odd = rng.integers(1 << half - 1, 1 << half, (2, 600)) | 1
    x = np.ldexp(odd[0], rng.integers(format.lowest_exponent, format.max_exponent - 2 * half, 600))
    y = np.ldexp(odd[1], -rng.integers(0, half, 600))
    assert sum(int(p).bit_length() == format.precision + 1 for p in odd[0] * odd[1]) > 100

    tiny = math.ldexp(1, format.lowest_exponent)
    for z in (0 * x, 0 * x + tiny, 0 * x - tiny, -format.near(x * y)):
        rows = zip(x.tolist(), y.tolist(), z.tolist(), strict=True)
        expected = [format.round(Fraction(a) * Fraction(b) + Fraction(c)) for a, b, c in rows]
        assert_bits(sb.fma(*map(format.array, (x, y, z))), expected, format)


@pytest.mark.parametrize(
    ("a", "b", "result"),
    [
        (FLOAT16.dtype, BFLOAT16.dtype, FLOAT32),
        (FLOAT16.dtype, FLOAT32.dtype, FLOAT32),
        (BFLOAT16.dtype, FLOAT64.dtype, FLOAT64),
        (FLOAT32.dtype, np.int8, FLOAT64),
        (bool, np.uint64, FLOAT64),
    ],
)
def test_the_widest_input_names_the_format(a, b, result):
    x, y = np.array([1, 0, 1], a), np.array([3, 7, 11], b)
    expected = [result.round(Fraction(n, d)) for n, d in ((1, 3), (0, 7), (1, 11))]
    assert_bits(sb.divide(x, y), expected, result)
    assert_bits(sb.divide(x[0], y[0]), expected[0], result)
    assert_bits(sb.dot(x, y), 14.0, result)


def test_inputs_are_widened_before_the_function():
    x = np.array([0.1, 2.5], np.float16)
    expected = functions.rounded("exp", FLOAT64, x.astype(float))
    assert_bits(sb.exp(x, dtype=np.float64), expected, FLOAT64)
    assert_bits(sb.exp(x, out=np.empty(2)), expected, FLOAT64)
    assert_bits(sb.add(np.float16(0), 0.1, dtype=float), 0.1, FLOAT64)


def test_lists_count_as_arrays_and_scalars_give_scalars():
    assert sb.add(np.ones(2, np.float32), [1.0, 2.0]).dtype == np.float64
    assert type(sb.exp(0)) is np.float64
    assert type(sb.exp(np.array(0, np.float32))) is np.float32
    assert type(sb.sum(np.ones(3, np.float16))) is np.float16


@pytest.mark.parametrize("short", [FLOAT16, BFLOAT16], ids=str)
@pytest.mark.parametrize("name", ["add", "multiply", "divide", "hypot", "pow"])
def test_results_that_are_rounded_to_float32_on_their_way(name, short):
    """Few bits make ties common, among subnormal results too."""
    rng, count = np.random.default_rng(0), 6000
    ends = rng.choice([short.lowest_exponent, short.min_exponent, 0], count)
    x = np.ldexp(rng.integers(1, 2**short.precision, count), ends + rng.integers(-3, 3, count))
    y = np.ldexp(
        rng.integers(1, 2 ** rng.integers(1, short.precision + 1, count)),
        -rng.integers(0, 12, count),
    )
    x, y = short.near(x), short.near(y)
    assert_function(name, short, [x, y], functions.rounded(name, short, x, y))
