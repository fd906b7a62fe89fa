"""Covers of sorts and searches. As in the NumPy layer, each sort is stable, and a partition is a
whole sort.

Floats are ordered by integer keys. So nothing rests on how Thrust or CuPy rank zeros and NaNs.
"""

from typing import Any

import cupy
import numpy as np

from ..._plans.formats import format_of
from ..numpy_layer.routes import Function
from .values import Array, cast, require_arrays

_KEYS = cupy.ElementwiseKernel(
    "T bits, T infinity, T of_nan",
    "T key",
    """
    const T size = bits & T(~(1ULL << (8 * sizeof(T) - 1)));
    key = size > infinity ? of_nan : bits < 0 ? T(-size) : size
    """,
    "samebits_keys",
)


def _keys(a: Array, nans_last: bool = True) -> Array:
    """Integers in the same order. The zeros are equal, and so are all NaNs."""
    if (format := format_of(a.dtype)) is None:
        raise TypeError(f"{a.dtype} has no keys")
    integer = np.dtype(f"i{a.itemsize}")
    ends = np.iinfo(integer)
    return _KEYS(a.view(integer), format.infinity, ends.max if nans_last else ends.min)


def argsort(
    original: Function, a: Array, axis: Any = -1, kind: Any = None, **direction: Any
) -> Any:
    """From 14.3 on, CuPy takes `descending`. NaNs come last either way."""
    return original(_keys(a, nans_last=not direction.get("descending")), axis, kind, **direction)


def sort(original: Function, a: Array, axis: Any = -1, kind: Any = None, **direction: Any) -> None:
    if not a.ndim:
        raise ValueError("a has no axis")
    a[...] = cupy.take_along_axis(a, a.argsort(axis, kind, **direction), axis)


def argsort_on_host(a: Any, axis: Any = -1, kind: Any = None, *, descending: bool = False) -> Any:
    """For complex numbers. Negation turns their order round, but for the NaNs."""
    return (-a if descending else a).argsort(axis, kind)


def sort_on_host(a: Any, axis: Any = -1, kind: Any = None, *, descending: bool = False) -> None:
    a[...] = np.take_along_axis(a, argsort_on_host(a, axis, kind, descending=descending), axis)


def _check_kth(a: Array, kth: Any, axis: Any) -> None:
    length = a.size if axis is None else a.shape[axis]
    if not all(-length <= k < length for k in np.ravel(kth)):
        raise ValueError("kth is out of bounds")


def partition(original: Function, a: Array, kth: Any, axis: Any = -1) -> None:
    _check_kth(a, kth, axis)
    a.sort(axis)


def argpartition(original: Function, a: Array, kth: Any, axis: Any = -1) -> Any:
    _check_kth(a, kth, axis)
    return a.argsort(axis)


def place_cover(is_maximum: bool) -> Function:
    """For argmax and argmin. Each finds the first NaN, which CuPy's own may not."""

    def cover(original: Function, a: Array, /, *args: Any, **kwargs: Any) -> Any:
        return original(_keys(a, nans_last=is_maximum), *args, **kwargs)

    return cover


def searchsorted(
    original: Function, a: Array, v: Any, side: str = "left", sorter: Any = None
) -> Any:
    require_arrays(a)
    v = cupy.asarray(v)
    dtype = np.promote_types(a.dtype, v.dtype)
    return original(_keys(cast(a, dtype)), _keys(cast(v, dtype)), side, sorter)
