"""Complex reductions and products on a GPU."""

import math

import numpy as np
import pytest
from hypothesis import given, settings

from complex_lines import (
    COMPLEX,
    METHODS,
    NAMES,
    PARTS,
    assert_parts,
    cases,
    expected_along,
    hard_lines,
    noise,
    operands,
    product_cases,
    reduce,
    special_operands,
)
from conformance.formats import FLOAT64
from conformance.oracle import complex_reductions as oracle
from conformance.oracle.arrays import PAIRED


def uploaded(cupy, array):
    """Bits travel as integers, which CuPy does not flush."""
    if not isinstance(array, np.ndarray):
        return array
    if array.ndim > 1 and not array.flags.c_contiguous:
        return uploaded(cupy, np.ascontiguousarray(array.T)).T
    return cupy.asarray(np.ascontiguousarray(array).view(np.uint8)).view(array.dtype)


def on_gpu(cupy, name, *arrays, **options):
    sent = {key: uploaded(cupy, value) for key, value in options.items()}
    return reduce(name, *(uploaded(cupy, array) for array in arrays), **sent).get()


@NAMES
def test_reductions_on_a_gpu(cupy, name):
    for part in COMPLEX:
        for arrays, options, expected in cases(name, part):
            assert_parts(on_gpu(cupy, name, *arrays, **options), expected, part)
    arrays = special_operands(name)
    assert_parts(
        on_gpu(cupy, name, *arrays, axis=1), expected_along(name, arrays, 1, FLOAT64), FLOAT64
    )


@NAMES
@settings(max_examples=10)
@given(lines=hard_lines())
def test_hard_terms_on_a_gpu(cupy, name, lines):
    part, *arrays = lines
    arrays = arrays[: 1 + (name in PAIRED)]
    assert_parts(on_gpu(cupy, name, *arrays, axis=1), expected_along(name, arrays, 1, part), part)


@pytest.mark.parametrize("name", ["nanmean", "cumsum", "vecdot"])
def test_real_terms_with_a_complex_result_on_a_gpu(cupy, name):
    arrays = [z.real.copy() for z in operands(name, (9, 2), FLOAT64, nans=True)]
    arrays[0][0] = math.nan
    expected = expected_along(name, arrays, 1, FLOAT64)
    assert_parts(on_gpu(cupy, name, *arrays, axis=1, dtype=complex), expected, FLOAT64)


@METHODS
@PARTS
def test_products_on_a_gpu(cupy, method, part):
    rows = noise((3, 131), part)
    a, b = rows[np.arange(70) % 3], noise((131, 20), part, seed=1)  # enough for tiles
    b[:, 0] = np.flip(a[0]) * np.sign(np.arange(131) - 65)  # which cancels
    mixed = [(a, b), (a.real.copy(), b), (a, b.real.copy())]
    tiled = [(x, y, oracle.product(x, y, method == "fixed", part, part)) for x, y in mixed]
    for a, b, expected in (*product_cases(method, part), *tiled):
        for layout in (np.copy, np.asfortranarray):
            assert_parts(
                on_gpu(cupy, "matmul", layout(a), layout(b), method=method), expected, part
            )
