"""Covers of sums, statistics and extremes, by the NumPy layer's rules."""

from typing import Any

import cupy
import numpy as np

from ... import _cumsum, _softmax, _statistics
from ..numpy_layer import statistics, sums
from ..numpy_layer.routes import Function
from . import steps
from .values import Array, deliver, host_likeness, inexact_dtype, require_arrays

_SCATTERS = {"add": np.add, "sub": np.subtract, "max": np.maximum, "min": np.minimum}


def _is_integer(a: Array, dtype: Any, out: Array | None) -> bool:
    return inexact_dtype((a, None if dtype is None else np.dtype(dtype), out)) is None


def reduce_cover(ufunc: np.ufunc) -> Function:
    def cover(
        original: Function,
        a: Array,
        axis: Any = None,
        dtype: Any = None,
        out: Array | None = None,
        keepdims: Any = False,
    ) -> Any:
        if _is_integer(a, dtype, out):
            return original(a, axis, dtype, out, keepdims)
        found = sums.terms_of(ufunc, a, dtype, host_likeness(out))
        if not found or sums.is_complex_product(ufunc, found[1]):
            return NotImplemented
        terms, dtype = found
        return deliver(sums.REDUCERS[ufunc](terms, axis, dtype, None, bool(keepdims)), out)

    return cover


def cumsum(
    original: Function, a: Array, axis: Any = None, dtype: Any = None, out: Array | None = None
) -> Any:
    require_arrays(a)
    if _is_integer(a, dtype, out):
        return original(a, axis, dtype, out)
    if not (found := sums.terms_of(np.add, a, dtype, host_likeness(out))):
        return NotImplemented
    terms, dtype = found
    return deliver(_cumsum.cumsum(terms, axis, dtype), out)


def cumprod(
    original: Function, a: Array, axis: Any = None, dtype: Any = None, out: Array | None = None
) -> Any:
    """NumPy rounds each product in turn, which no GPU does any quicker than the host."""
    return original(a, axis, dtype, out) if _is_integer(a, dtype, out) else NotImplemented


def _statistic(
    name: str, a: Array, axis: Any, dtype: Any, out: Array | None, keepdims: Any, **ddof: int
) -> Any:
    require_arrays(a)
    if not (found := statistics.terms_of(name, a, dtype, host_likeness(out))):
        return NotImplemented
    terms, dtype = found
    return deliver(getattr(_statistics, name)(terms, axis, dtype, keepdims=keepdims, **ddof), out)


def nansum(
    original: Function,
    a: Array,
    axis: Any = None,
    dtype: Any = None,
    out: Array | None = None,
    keepdims: Any = False,
) -> Any:
    if _is_integer(a, dtype, out):
        return original(a, axis, dtype, out, keepdims)
    return _statistic("nansum", a, axis, dtype, out, keepdims)


def mean_cover(name: str) -> Function:
    def cover(
        original: Function,
        a: Array,
        axis: Any = None,
        dtype: Any = None,
        out: Array | None = None,
        keepdims: Any = False,
    ) -> Any:
        return _statistic(name, a, axis, dtype, out, keepdims)

    return cover


def spread_cover(name: str) -> Function:
    def cover(
        original: Function,
        a: Array,
        axis: Any = None,
        dtype: Any = None,
        out: Array | None = None,
        ddof: Any = 0,
        keepdims: Any = False,
    ) -> Any:
        if ddof % 1:
            return NotImplemented
        return _statistic(name, a, axis, dtype, out, keepdims, ddof=int(ddof))

    return cover


def extreme_cover(name: str) -> Function:
    """For max and min."""
    extreme, of_two = getattr(_statistics, name), getattr(cupy, f"{name}imum")

    def cover(
        original: Function,
        a: Array,
        axis: Any = None,
        out: Array | None = None,
        keepdims: Any = False,
        initial: Any = None,  # numpy.linalg.norm passes it
    ) -> Any:
        if a.dtype.kind != "f":
            return NotImplemented
        result = extreme(a, axis, keepdims=keepdims)
        return deliver(result if initial is None else of_two(result, initial), out)

    return cover


def nan_extreme_cover(name: str, loser: float) -> Function:
    """For nanmax and nanmin, by the name of the method."""

    def cover(
        original: Function,
        a: Array,
        axis: Any = None,
        out: Array | None = None,
        keepdims: Any = False,
    ) -> Any:
        require_arrays(a)
        if a.dtype.kind != "f":
            return NotImplemented
        nans = cupy.isnan(a)
        result = getattr(cupy.where(nans, loser, a), name)(axis, keepdims=keepdims)
        return deliver(cupy.where(nans.all(axis, keepdims=keepdims), np.nan, result), out)

    return cover


def ptp(
    original: Function, a: Array, axis: Any = None, out: Array | None = None, keepdims: Any = False
) -> Any:
    return cupy.subtract(a.max(axis, None, keepdims), a.min(axis, None, keepdims), out)


def norm(
    original: Function, x: Array, ord: Any = None, axis: Any = None, keepdims: bool = False
) -> Any:
    require_arrays(x)
    if (result := statistics.euclidean_norm(x, ord, axis, keepdims)) is not NotImplemented:
        return deliver(result)
    return steps.take(np.linalg.norm, x, ord, axis, keepdims)


def bincount(original: Function, x: Array, weights: Any = None, minlength: Any = None) -> Any:
    if weights is None:
        return original(x, weights, minlength)
    require_arrays(x, weights)
    return sums.weigh_bins(x, weights, minlength or 0)


def scatter(original: Function, a: Array, index: Any, values: Any, kind: str) -> Any:
    """Where ufunc.at and cupyx.scatter_add end."""
    if inexact_dtype((a, values)) is None or kind not in _SCATTERS:
        return original(a, index, values, kind)
    subscript = index if isinstance(index, tuple) else (index,)
    return None if sums.add_to_items(_SCATTERS[kind], a, subscript, values) else NotImplemented


def scatter_on_host(a: Any, index: Any, values: Any, kind: str) -> None:
    _SCATTERS[kind].at(a, index, values)


def logsumexp(
    original: Function, a: Array, axis: Any = None, b: Any = None, keepdims: bool = False
) -> Any:
    require_arrays(a)
    if b is not None or a.dtype.kind != "f" or not a.size:
        return NotImplemented
    return deliver(_softmax.logsumexp(cupy.atleast_1d(a), axis, keepdims=keepdims))


def normaliser_cover(name: str) -> Function:
    """For softmax and log_softmax."""

    def cover(original: Function, x: Array, axis: Any = None) -> Any:
        require_arrays(x)
        if x.dtype.kind != "f" or not x.size:
            return NotImplemented
        return deliver(getattr(_softmax, name)(x, axis))

    return cover
