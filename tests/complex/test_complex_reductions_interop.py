"""Complex reductions of Dask's arrays and PyTorch's tensors."""

import itertools

import pytest

import samebits as sb
from complex_lines import (
    PARTS,
    assert_parts,
    expected_along,
    noise,
    operands,
    reduce,
    result_dtype,
)
from conformance.formats import FLOAT32, FLOAT64
from conformance.oracle import complex_reductions as oracle


@pytest.mark.parametrize("name", ["sum", "mean", "var", "std", "norm-2", "vecdot"])
@PARTS
def test_dask(name, part):
    da = pytest.importorskip("dask.array")
    arrays = operands(name, (7, 9), part)
    for axis, chunks in itertools.product((0, 1), [(3, 4), (7, 9)]):
        lazy = reduce(name, *(da.from_array(array, chunks) for array in arrays), axis=axis)
        assert lazy.dtype == result_dtype(name, part)
        assert_parts(lazy.compute(), expected_along(name, arrays, axis, part), part)


def test_dot_of_dask_arrays():
    da = pytest.importorskip("dask.array")
    a, b = noise((4, 9), FLOAT64), noise((9, 3), FLOAT64, seed=1)
    for x, y in [(a, b), (a.real, b)]:
        lazy = sb.dot(da.from_array(x, 2), da.from_array(y, 2))
        assert_parts(lazy.compute(), oracle.product(x, y, False, FLOAT64, FLOAT64), FLOAT64)


def test_tensors():
    torch = pytest.importorskip("torch")
    a, b = noise((4, 9), FLOAT32), noise((9, 3), FLOAT32, seed=1)
    product = sb.matmul(torch.from_numpy(a.conj()).conj(), torch.from_numpy(b))
    assert_parts(product.numpy(), oracle.product(a, b, False, FLOAT32, FLOAT32), FLOAT32)
    mean = sb.mean(torch.from_numpy(a), 1, torch.complex128)
    assert_parts(mean.numpy(), expected_along("mean", [a], 1, FLOAT32, FLOAT64), FLOAT64)
    assert_parts(
        sb.std(torch.from_numpy(a), 0).numpy(), expected_along("std", [a], 0, FLOAT32), FLOAT32
    )
