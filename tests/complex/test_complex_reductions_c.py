"""Complex reductions and products, through the C interface."""

import numpy as np
import pytest

from c_arrays import STRIDED, strided
from complex_lines import (
    METHODS,
    PARTS,
    Z,
    assert_parts,
    expected_along,
    noise,
    operands,
    result_dtype,
)
from conformance.formats import FLOAT64
from conformance.oracle import complex_reductions as oracle
from conformance.oracle.arrays import PAIRED
from samebits._core import ffi, lib

C_DTYPES = {
    "float64": lib.SB_F64,
    "float32": lib.SB_F32,
    "complex128": lib.SB_C128,
    "complex64": lib.SB_C64,
}


def typed(array):
    return C_DTYPES[array.dtype.name], *strided(array)


@pytest.mark.parametrize(
    "name", [name for name in oracle.ALONG_LINES if name not in (*PAIRED, "cumsum")]
)
@PARTS
def test_reductions_from_c(name, part):
    reducer = getattr(lib, f"SB_REDUCE_{name.upper().replace('-', '_')}")
    (z,) = operands(name, (5, 30), part, nans=name.startswith("nan"))
    expected = expected_along(name, [z], 1, part, FLOAT64)
    for x in (layout(z) for layout in STRIDED):
        out = np.ones(5, result_dtype(name, FLOAT64))
        (dtype, items, *strides), (out_dtype, results, step) = typed(x), typed(out)
        arguments = dtype, items, strides, out_dtype, results, [step]
        assert lib.sb_reduce_axes(reducer, 0, 2, x.shape, 1, [1], *arguments) == lib.SB_OK
        assert_parts(out, expected, FLOAT64)
        assert lib.sb_reduce(reducer, 30, *typed(x[4]), out_dtype, results) == lib.SB_OK
        assert_parts(out[:2], [expected[4], expected[1]], FLOAT64)


@METHODS
@PARTS
def test_products_from_c(method, part):
    fixed, code = method == "fixed", getattr(lib, f"SB_{method.upper()}")
    a, b = noise((3, 140), part), noise((140, 4), part, seed=1)
    out, expected = np.ones((3, 4), a.dtype), oracle.product(a, b, fixed, part, part)
    assert lib.sb_matmul(code, 3, 4, 140, *typed(a), *strided(b), *typed(out)) == lib.SB_OK
    assert_parts(out, expected, part)

    vectors = code, 140, *typed(a[2]), *strided(b[:, 3]), *typed(out)[:2]
    assert lib.sb_dot(*vectors) == lib.SB_OK
    assert_parts(out[0, 0], expected[-1:], part)
    assert lib.sb_vecdot(*vectors) == lib.SB_OK
    name = "fixed-vecdot" if fixed else "vecdot"
    assert_parts(out[0, 0], expected_along(name, [a[2:], b.T[3:]], 1, part), part)


def test_cumsum_from_c():
    z = noise((1, 40), FLOAT64)
    expected = expected_along("cumsum", [z], 1, FLOAT64)
    assert lib.sb_cumsum(40, *typed(z[0]), *typed(z[0])) == lib.SB_OK
    assert_parts(z, expected, FLOAT64)


def test_what_c_refuses():
    out, accumulator = np.ones(2, complex), ffi.new("sb_acc *")
    results = strided(out)[0]
    statuses = [
        lib.sb_reduce(lib.SB_REDUCE_MAX, 2, *typed(Z), lib.SB_C128, results),
        lib.sb_reduce(lib.SB_REDUCE_NORM_1, 2, *typed(Z), lib.SB_F64, results),
        lib.sb_reduce(lib.SB_REDUCE_SUM, 2, *typed(Z), lib.SB_F64, results),
        lib.sb_reduce(lib.SB_REDUCE_VAR, 2, *typed(Z), lib.SB_C128, results),
        lib.sb_softmax(2, *typed(Z), *typed(out)),
        lib.sb_acc_add_array(accumulator, 2, *typed(Z)),
        lib.sb_acc_add_product_array(accumulator, 2, *typed(Z), *strided(Z)),
    ]
    assert statuses == [lib.SB_ERROR_ARGUMENT] * len(statuses)
    assert (out == 1).all()
    assert not any(ffi.buffer(accumulator)[:])
