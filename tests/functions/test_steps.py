"""Wide numbers and the accumulator's carries, against fractions."""

import ctypes
import math
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import probe
import strategies
from conformance.formats import FLOAT64, FORMATS

BITS = 256
EXPONENTS = st.integers(-350, 350) | st.integers(-2, 2)


@pytest.fixture(scope="module")
def steps(tmp_path_factory):
    path = probe.shared_library("steps", tmp_path_factory.mktemp("steps"), "-O2")
    library = ctypes.CDLL(str(path))
    library.wide_round.restype = ctypes.c_double
    return library


@st.composite
def wides(draw, exponents=EXPONENTS):
    word = st.integers(0, 2**64 - 1) | st.sampled_from([0, 0, 1, 2**63, 2**64 - 1])
    words = [draw(word) for _ in range(4)]
    words[3] |= 2**63
    return probe.Wide(tuple(words), draw(exponents), draw(st.booleans()))


def exact(wide):
    whole = sum(word << 64 * i for i, word in enumerate(wide.words))
    return (-whole if wide.negative else whole) * Fraction(2) ** (wide.exponent - BITS)


def rounded_to_odd(value):
    if not value:
        return value
    exponent = value.numerator.bit_length() - value.denominator.bit_length()
    unit = Fraction(2) ** (exponent + (abs(value) >= Fraction(2) ** exponent) - BITS)
    units, rest = divmod(abs(value), unit)
    return (units | bool(rest)) * (unit if value > 0 else -unit)


def call(function, *arguments):
    result = probe.Wide()
    function((probe.Wide * len(arguments))(*arguments), ctypes.byref(result))
    return exact(result)


@settings(max_examples=1000)
@given(wides(), wides())
def test_arithmetic_rounds_to_odd(steps, a, b):
    assert call(steps.wide_add, a, b) == rounded_to_odd(exact(a) + exact(b))
    assert call(steps.wide_multiply, a, b) == rounded_to_odd(exact(a) * exact(b))
    assert call(steps.wide_divide, a, b) == rounded_to_odd(exact(a) / exact(b))


@given(wides())
def test_square_root(steps, a):
    a.negative = False
    assert abs(call(steps.wide_sqrt, a) ** 2 / exact(a) - 1) < Fraction(2) ** -251


@settings(max_examples=500)
@given(data=st.data())
def test_final_rounding(steps, format, data):
    a = data.draw(wides(st.integers(format.lowest_exponent - 3, format.max_exponent + 3)))
    result = steps.wide_round(ctypes.byref(a), FORMATS.index(format))
    assert result == format.round(exact(a))
    assert (math.copysign(1, result) < 0) == a.negative


@settings(max_examples=500)
@given(*[strategies.values(FLOAT64, finite=True)] * 2, st.integers(0, 63))
def test_the_accumulator_holds_2_to_the_63_products(steps, x, y, doublings):
    result = probe.Wide()
    steps.doubled_product(ctypes.c_double(x), ctypes.c_double(y), doublings, ctypes.byref(result))
    assert exact(result) == Fraction(x) * Fraction(y) * 2**doublings
