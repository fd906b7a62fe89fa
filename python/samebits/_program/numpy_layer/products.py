"""dot, inner, vdot and correlate, made from matmul."""

import math
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ... import _matmul
from ..watch import settings
from . import layout
from .routes import MULTIARRAY, Function, route_compiled
from .values import Array, as_array, is_covered, signal_errors

_MODES = ("valid", "same", "full")
_BLAS_TYPES = "fdFD"


def multiply(a: Array, b: Array) -> Any:
    """matmul of two arrays of one dtype. It signals no error."""
    return _matmul.matmul(a, b, method=settings.matmul)


def multiply_items(a: Array, b: Array, order: Any = "K") -> Any:
    """numpy.multiply, but it signals no error."""
    with np.errstate(all="ignore"):
        return np.multiply(a, b, order=order)


def conjugated(x: Array) -> Array:
    return as_array(x.conj()) if x.dtype.kind == "c" else x


def _factors(operation: str, a: Any, b: Any) -> tuple[Array, Array] | None:
    """Both in the result's dtype, if samebits has that."""
    x, y = np.asarray(a), np.asarray(b)
    try:
        dtype = np.promote_types(x.dtype, y.dtype)
    except np.exceptions.DTypePromotionError:
        return None  # NumPy takes them as objects
    if not is_covered(operation, dtype):
        return None
    return np.asarray(x, dtype), np.asarray(y, dtype)


def _is_scaling(x: Array, y: Array) -> bool:
    """Whether NumPy hands the product to `multiply`, which is covered, and not to BLAS."""
    return not (x.ndim and y.ndim) and (x.ndim + y.ndim > 2 or x.dtype.char not in _BLAS_TYPES)


def contract(x: Array, y: Array, y_axis: int) -> Any:
    """Over the last axis of x, and one of y."""
    if not (x.ndim and y.ndim):
        return multiply_items(x, y, "C")
    if y.ndim > 1 and y_axis % y.ndim:
        y = y.T if y.ndim == 2 else np.moveaxis(y, y_axis, 0)
    if x.ndim <= 2 and y.ndim <= 2:
        return layout.in_c_order(multiply(x, y))
    rows, columns = x.shape[:-1], y.shape[1:]
    x, y = x.reshape(math.prod(rows), x.shape[-1]), y.reshape(len(y), math.prod(columns))
    return layout.in_c_order(multiply(x, y).reshape(rows + columns))


def _with_class(result: Any, a: Any, b: Any) -> Any:
    """That of the factor with the higher priority, or else of the first that is no scalar."""
    if type(a) is type(b) is np.ndarray or not result.ndim:
        return result
    a, b = np.asanyarray(a), np.asanyarray(b)
    if not a.ndim:
        a, b = b, a
    first = b if b.__array_priority__ > a.__array_priority__ else a
    return np.ndarray.__array_wrap__(first, result)


def _dot(original: Function, a: Any, b: Any, out: Any = None) -> Any:
    if not (factors := _factors("numpy.dot", a, b)) or _is_scaling(*factors):
        return NotImplemented
    result = contract(*factors, y_axis=-2)
    signal_errors("dot", result, *factors)
    if out is None:
        return _with_class(result, a, b)
    alike = isinstance(out, np.ndarray) and (out.dtype, out.shape) == (result.dtype, result.shape)
    if not (alike and (out.flags.carray or not all(factor.ndim for factor in factors))):
        raise ValueError("out must be a C array with the result's dtype and shape")
    np.copyto(np.asarray(out), result)
    return out if out.ndim else result


def _inner(original: Function, a: Any, b: Any, /) -> Any:
    if not (factors := _factors("numpy.inner", a, b)) or _is_scaling(*factors):
        return NotImplemented
    result = contract(*factors, y_axis=-1)
    signal_errors("dot", result, *factors)  # so NumPy names it
    return _with_class(result, a, b)


def multiply_flat(x: Array, y: Array) -> Any:
    """vdot of two arrays of one dtype."""
    return multiply(conjugated(x).reshape(-1), y.reshape(-1))


def _vdot(original: Function, a: Any, b: Any, /) -> Any:
    if not (factors := _factors("numpy.vdot", a, b)):
        return NotImplemented
    return multiply_flat(*factors)


def _slide(long: Array, short: Array, mode: Any) -> Array:
    """The ends are shorter sums. Padding would change signed zeros, infinities and fixed blocks."""
    if mode not in (*_MODES, *range(len(_MODES))):
        raise ValueError(f"mode must be one of {', '.join(_MODES)}")
    terms = len(short)
    overhangs = ((0, 0), (terms // 2, (terms - 1) // 2), (terms - 1, terms - 1))
    before, after = overhangs[_MODES.index(mode) if isinstance(mode, str) else mode]
    head = [multiply(long[:n], short[terms - n :]) for n in range(terms - before, terms)]
    tail = [multiply(long[-n:], short[:n]) for n in range(terms - 1, terms - 1 - after, -1)]
    middle = multiply(sliding_window_view(long, terms), short)
    return np.concatenate([*(x[None] for x in head), middle, *(x[None] for x in tail)])


def correlate(x: Array, y: Array, mode: Any) -> Array:
    """Of two vectors of one dtype. The shorter slides, and the result makes up for it."""
    y = conjugated(y)
    return _slide(x, y, mode) if len(x) >= len(y) else _slide(y, x, mode)[::-1].copy()


def convolve_reversed(x: Array, y: Array, mode: Any) -> Array:
    """What numpy.convolve calls, once it has reversed the shorter vector."""
    return _slide(x, y, mode) if len(x) >= len(y) else _slide(y, x, mode)


def _correlate_cover(operation: str, slide: Function) -> Function:
    def cover(original: Function, a: Any, v: Any, mode: Any = "valid") -> Any:
        factors = _factors(operation, a, v)
        if not factors or not all(factor.ndim == 1 and factor.size for factor in factors):
            return NotImplemented
        x, y = factors
        return _with_class(slide(x, y, mode), *((a, v) if len(x) >= len(y) else (v, a)))

    return cover


def install() -> None:
    def route(function: Function, name: str, cover: Function) -> None:
        operation = f"numpy.{function.__name__}"
        route_compiled(operation, MULTIARRAY, name, cover, [lambda x: function(x, x)])

    route(np.dot, "dot", _dot)
    route(np.inner, "inner", _inner)
    route(np.vdot, "vdot", _vdot)
    route(np.convolve, "correlate", _correlate_cover("numpy.convolve", convolve_reversed))
    route(np.correlate, "correlate2", _correlate_cover("numpy.correlate", correlate))
    dots: list[Function] = [lambda x: x.dot(x), lambda x: np.tensordot(x, x, 1)]
    route_compiled("numpy.dot", np.ndarray, "dot", _dot, dots)
