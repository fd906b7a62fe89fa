"""Sums and statistics of complex numbers, against exact arithmetic."""

import itertools
import math
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import samebits as sb
from complex_lines import (
    COMPLEX,
    NAMES,
    PARTS,
    Z,
    assert_parts,
    cases,
    expected_along,
    hard_lines,
    noise,
    operands,
    reduce,
    result_dtype,
    special_operands,
)
from conformance.formats import FLOAT32, FLOAT64
from conformance.oracle import complex_reductions as oracle
from conformance.oracle.arrays import PAIRED
from samebits import _cpu
from support import LAYOUTS, each_isa


@NAMES
@PARTS
def test_every_driver_layout_and_isa(name, part):
    for arrays, options, expected in cases(name, part):
        for _ in each_isa():
            assert_parts(reduce(name, *arrays, **options), expected, part)
        for layout in LAYOUTS.values():
            assert_parts(reduce(name, *map(layout, arrays), **options), expected, part)


@NAMES
@settings(max_examples=25)
@given(hard_lines(), st.sampled_from(list(COMPLEX)))
def test_hard_terms(name, lines, to):
    part, *arrays = lines
    arrays = arrays[: 1 + (name in PAIRED)]
    expected = np.array(expected_along(name, arrays, 1, part, to))
    columns = [np.repeat(line.T, 9, axis=1) for line in arrays]
    for _ in each_isa():
        dtype = result_dtype(name, to)
        assert_parts(reduce(name, *arrays, axis=1, dtype=dtype), expected.tolist(), to)
        assert_parts(reduce(name, *columns, axis=0, dtype=dtype), expected.repeat(9).tolist(), to)


@NAMES
def test_special_values(name):
    arrays = special_operands(name)
    expected = expected_along(name, arrays, 1, FLOAT64)
    for _ in each_isa():
        assert_parts(reduce(name, *arrays, axis=1), expected, FLOAT64)
    singly = [reduce(name, *rows, axis=0) for rows in zip(*arrays, strict=True)]
    assert_parts(singly, expected, FLOAT64)


def test_results_that_rounded_steps_would_miss():
    big = 2.0**60
    assert sb.sum([big + 1j, 1 + big * 1j, -big - big * 1j]) == 1 + 1j
    assert sb.dot([2**27 + 1 + 2**27 * 1j], [2**27 - 1 + 2**27 * 1j]).real == -1
    assert sb.vecdot([1j], [1]) == -1j
    assert sb.norm([3e300 + 4e300j]) == sb.hypot(3e300, 4e300)
    assert sb.var(np.array([3 + 4j, -3 - 4j]) + 1e15 * (1 - 1j)) == 25
    assert sb.nanmean([complex(math.nan, 5), complex(7, math.nan), 1 + 2j]) == 1 + 2j


@pytest.mark.parametrize("name", ["sum", "fixed-sum", "nanmean", "var", "norm-2"])
def test_several_axes_and_keepdims(name):
    z = noise((5, 4, 6), FLOAT64)
    for axes in [(0, 2), (2, 1), (0, 1), (0, 1, 2), ()]:
        kept = [axis for axis in range(3) if axis not in axes]
        shape = tuple(1 if axis in axes else length for axis, length in enumerate(z.shape))
        lines = z.transpose(*kept, *sorted(axes)).reshape(math.prod(shape), -1)
        for layout in LAYOUTS.values():
            obtained = reduce(name, layout(z), axis=axes, keepdims=True)
            assert obtained.shape == shape
            assert_parts(obtained, expected_along(name, [lines], 1, FLOAT64), FLOAT64)


@NAMES
def test_out_in_any_layout(name):
    arrays = operands(name, (11, 12), FLOAT64)
    for axis, layout in itertools.product((0, 1), LAYOUTS.values()):
        shape = (11, 12) if name == "cumsum" else ((12, 11)[axis],)
        out = layout(np.ones(shape, result_dtype(name, FLOAT32)))
        assert reduce(name, *arrays, axis=axis, out=out) is out
        expected = expected_along(name, arrays, axis, FLOAT64, FLOAT32)
        assert_parts(out.astype(result_dtype(name, FLOAT32)), expected, FLOAT32)


@pytest.mark.parametrize("axis", [0, 1])
def test_cumsum_in_place(axis):
    z = noise((40, 50), FLOAT64, spread=200)
    expected = expected_along("cumsum", [z], axis, FLOAT64)
    assert_parts(sb.cumsum(z, axis, out=z), expected, FLOAT64)


def test_cumsum_over_all_axes():
    z = np.asfortranarray(noise((7, 5), FLOAT32))
    assert_parts(sb.cumsum(z), expected_along("cumsum", [z.reshape(1, -1)], 1, FLOAT32), FLOAT32)


@pytest.mark.parametrize("name", [*oracle.PART_BY_PART, *PAIRED])
@pytest.mark.parametrize("axis", [0, 1])
def test_real_terms_with_a_complex_result(name, axis):
    arrays = [z.real.copy() for z in operands(name, (9, 10), FLOAT64, nans=True)]
    arrays[0][0], arrays[0][:, 0] = math.nan, math.nan
    where = np.arange(10) != 4
    expected = expected_along(name, arrays, axis, FLOAT64, where=where)
    assert_parts(reduce(name, *arrays, axis=axis, where=where, dtype=complex), expected, FLOAT64)


def test_wide_integers_with_a_complex_result():
    for integers in (np.array([2**62 + 1, -(2**62)]), [2**62 + 1, 0.0, -(2**62)]):
        for function in (sb.sum, sb.nansum):
            assert_parts(function(integers, dtype=complex), [1 + 0j], FLOAT64)
    with pytest.raises(ValueError, match="astype"):
        sb.dot([2**62 + 1], [1j])


def test_numbers():
    z = noise((5,), FLOAT32)
    expected = oracle.product(
        z[:, None], np.array([[np.complex64(0.1 - 0.3j)]]), False, FLOAT32, FLOAT32
    )
    assert_parts(sb.dot(z, 0.1 - 0.3j), expected, FLOAT32)
    assert_parts(sb.dot(2, z), (2 * z).tolist(), FLOAT32)
    assert_parts(sb.sum(complex(-0.0, 2)), [complex(-0.0, 2)], FLOAT64)
    assert_parts(sb.norm(3 + 4j), [5.0], FLOAT64)


@pytest.mark.parametrize("threads", [1, 3])
def test_threads_share_long_lines(threads):
    few, repeats = noise((1, 33), FLOAT64, spread=40), 1 << 15
    z = np.tile(few[0], repeats)

    def scaled(name, *arrays):
        """A power of two changes no rounding."""
        return [result * repeats for result in expected_along(name, arrays, 1, FLOAT64)]

    with _cpu.configured(_cpu.current_isa(), threads):
        assert_parts(sb.sum(z), scaled("sum", few), FLOAT64)
        assert_parts(sb.cumsum(z)[-1], scaled("sum", few), FLOAT64)
        assert_parts(sb.vecdot(z, z[::-1]), scaled("vecdot", few, few[:, ::-1]), FLOAT64)
        for name in ("mean", "nanmean", "var", "std"):
            assert_parts(reduce(name, z), expected_along(name, [few], 1, FLOAT64), FLOAT64)


def test_a_variance_that_is_a_tie_only_with_both_parts():
    re, im = 2**27 - 1, 2**14 + 2
    true = re**2 + im**2
    assert abs(Fraction(float(true)) - true) == 1
    z = np.array([complex(re, im), complex(-re, -im)] * 400) + (2**40 - 2**45 * 1j)
    assert sb.var(z) == float(true)
    assert (sb.var(np.tile(z[:, None], 9), axis=0) == float(true)).all()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        *(
            (lambda name=name: getattr(sb, name)(Z), f"complex128, which {name} does not take")
            for name in ("max", "min", "prod", "logsumexp", "softmax", "log_softmax")
        ),
        (lambda: sb.norm(Z, 1), "x has dtype complex128, so ord must be None, 2 or 'fro'"),
        (lambda: sb.norm(Z, math.inf), "ord must be None, 2 or 'fro'"),
        (lambda: sb.bincount([0, 1], Z), "complex128, which bincount does not take"),
        (lambda: sb.add_at(np.zeros(2), [0, 1], Z), "complex128, which add_at does not take"),
        (lambda: sb.Accumulator().add(Z), "x has dtype complex128"),
        (lambda: sb.Accumulator().add_products(Z.real, Z), "y has dtype complex128"),
        (lambda: sb.sum(Z, dtype=float), "x has dtype complex128, which cannot become real"),
        (lambda: sb.matmul(Z.real, Z, np.zeros(())), "x2 has dtype complex128, which cannot"),
        (lambda: sb.var(Z, dtype=complex), "var gives a real result"),
        (lambda: sb.norm(Z, out=np.zeros((), complex)), "norm gives a real result"),
        (lambda: sb.max(Z.real, dtype=complex), "max gives a real result"),
    ],
)
def test_errors(call, message):
    with pytest.raises(TypeError, match=message):
        call()


def test_norm_of_order_two():
    z = noise((3, 4), FLOAT64)
    expected = expected_along("norm-2", [z.reshape(1, -1)], 1, FLOAT64)
    for obtained in (sb.norm(z), sb.norm(z, "fro"), sb.norm(z.ravel(), 2)):
        assert_parts(obtained, expected, FLOAT64)
