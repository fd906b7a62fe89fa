"""Covers of products, which the NumPy layer's routes work out."""

from typing import Any

import cupy
import numpy as np

from ..numpy_layer import einsum as einsum_route
from ..numpy_layer import products
from ..numpy_layer.routes import MULTIARRAY, Function
from ..numpy_layer.values import has_format
from . import steps
from .values import Array, cast, deliver, require_arrays


def _factors(*arrays: Array, dtype: Any = None) -> list[Array]:
    """In the result's dtype."""
    require_arrays(*arrays)
    common = cupy.result_type(*arrays) if dtype is None else np.dtype(dtype)
    if not has_format(common) or not all(np.can_cast(x.dtype, common) for x in arrays):
        raise TypeError(f"samebits has no such product in {common}")
    return [cast(x, common) for x in arrays]


def matmul(original: Function, a: Array, b: Array, /, out: Array | None = None) -> Any:
    require_arrays(a, b)
    dtype = np.matmul.resolve_dtypes((a.dtype, b.dtype, None))[-1]
    return deliver(products.multiply(*_factors(a, b, dtype=dtype)), out, "same_kind")


def matmul_operator(original: Function, a: Array, b: Any) -> Any:
    """With another kind of factor, CuPy's gives that one its turn, or calls cupy.matmul."""
    return cupy.matmul(a, b) if isinstance(b, cupy.ndarray) else original(a, b)


def dot(original: Function, a: Array, b: Array, out: Array | None = None) -> Any:
    x, y = _factors(a, b)
    return deliver(products.contract(x, y, y_axis=-2), out, "no")


def inner(original: Function, a: Array, b: Array) -> Any:
    x, y = _factors(a, b)
    return deliver(products.contract(x, y, y_axis=-1))


def vdot(original: Function, a: Array, b: Array) -> Any:
    return products.multiply_flat(*_factors(a, b))


def _vectors(a: Array, v: Array) -> list[Array]:
    vectors = _factors(a, v)
    if not all(vector.ndim == 1 and vector.size for vector in vectors):
        raise ValueError("the arguments must be vectors with items")
    return vectors


def correlate(original: Function, a: Array, v: Array, mode: Any = "valid") -> Any:
    x, y = _vectors(a, v)
    return products.correlate(x, y, mode)


def convolve(original: Function, a: Array, v: Array, mode: Any = "full") -> Any:
    long, short = sorted(_vectors(a, v), key=len, reverse=True)
    return products.convolve_reversed(long, short[::-1], mode)


def einsum(
    original: Function,
    *arguments: Any,
    optimize: Any = False,
    dtype: Any = None,
    order: Any = "K",
) -> Any:
    if optimize is not False:
        options = {} if dtype is None else {"dtype": dtype}
        return steps.take(np.einsum, *arguments, optimize=optimize, **options)
    subscripts, operands = einsum_route.subscripts_and_operands(arguments)
    arrays = _factors(*map(cupy.asarray, operands), dtype=dtype)
    ranks = tuple(array.ndim for array in arrays)
    *inputs, output = einsum_route.parse(MULTIARRAY.c_einsum, subscripts, ranks)
    if einsum_route.is_rearrangement(inputs, output):
        return original(subscripts, *arrays)
    return deliver(einsum_route.evaluate(arrays, inputs, output))
