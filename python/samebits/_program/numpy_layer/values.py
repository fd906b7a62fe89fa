"""NumPy's rules for the arguments and results of an operation."""

import cmath
import warnings
from typing import Any, TypeAlias

import numpy as np

from ... import _numpy
from ..._elementwise import astype
from ..._plans.formats import ALL_FORMATS, format_of
from .gaps import library_frames, report

Array: TypeAlias = np.ndarray[Any, Any]
DType: TypeAlias = np.dtype[Any]

NO_VALUE: Any = np._NoValue
FLOAT64 = np.dtype(np.float64)
INTEGER_KINDS = "iub"
COMPLEX_TYPES = "FD"
UNCOVERED_TYPES = "gG"  # long double, real and complex

_REAL_KINDS = f"f{INTEGER_KINDS}"
_PLAIN = frozenset({np.ndarray, type(None), bool, int, float, list, tuple})
_NUMPYS_OWN = np.ndarray.__array_ufunc__


def has_override(*values: object) -> bool:
    """Whether one, such as a pandas Series, takes the ufuncs. It then calls them on its arrays."""
    for value in values:
        kind = type(value)
        if kind not in _PLAIN and getattr(kind, "__array_ufunc__", _NUMPYS_OWN) is not _NUMPYS_OWN:
            return True
    return False


def is_inexact(dtype: DType) -> bool:
    return dtype.kind in "fc" or format_of(dtype) is not None


def has_format(dtype: DType) -> bool:
    """Whether samebits computes in this dtype, which may be complex."""
    return format_of(dtype, ALL_FORMATS) is not None


def is_covered(operation: str, dtype: DType) -> bool:
    """As `has_format`, but it reports a dtype in which NumPy would round instead."""
    if dtype.char in UNCOVERED_TYPES:
        report(operation, dtype)
    return has_format(dtype)


def is_reduced_in(dtype: DType, ufunc: np.ufunc, x: Array) -> bool:
    """Whether NumPy heeds this dtype. It adds timedeltas as they are, and may refuse strings."""
    if x.dtype.kind in _REAL_KINDS:
        return True
    options: Any = {"signature": (dtype, None, None), "casting": "unsafe", "reduction": True}
    return bool(ufunc.resolve_dtypes((None, x.dtype, None), **options)[0] == dtype)


def as_terms(x: Array, dtype: DType = FLOAT64) -> Array:
    """What samebits is to read. NumPy's casts stand: an integer counts as the nearest float64,
    and what samebits does not read, such as an object, is cast to `dtype`."""
    if dtype.kind == "c":
        is_real = x.dtype.kind in INTEGER_KINDS or format_of(x.dtype)
        return x if x.dtype.char in COMPLEX_TYPES else x.astype(complex if is_real else dtype)
    if x.dtype.kind not in INTEGER_KINDS:
        return x if format_of(x.dtype) else x.astype(dtype)
    if x.itemsize < FLOAT64.itemsize:
        return x
    distinct = x[(*(slice(None if stride else 1) for stride in x.strides), ...)]  # if broadcast
    terms: Array = astype(distinct, FLOAT64, out=np.empty_like(distinct, FLOAT64))
    return terms if terms.shape == x.shape else np.broadcast_to(terms, x.shape)


def as_array(result: Any) -> Any:
    """As numpy.asarray of a result, but one of CuPy's stays where it is."""
    return np.asarray(result) if isinstance(result, np.generic) else result


def as_mask(where: Any) -> Any:
    if where is True:
        return where
    return np.asarray(where, None if isinstance(where, np.ndarray) else bool)


def checked_axis(axis: Any, keepdims: Any) -> Any:
    """Refuses what NumPy does, but samebits would take."""
    if type(axis) in (bool, list) or keepdims is None:
        raise TypeError("axis and keepdims must be integers")
    return int(axis) if isinstance(axis, np.integer) else axis


def one_out(out: Any) -> Any:
    if isinstance(out, tuple):
        (out,) = out
    return out


def reduction_dtype(default: DType, dtype: Any, out: Any) -> DType:
    """The dtype of the final rounding, if NumPy reduces in floating point."""
    if dtype is not None:
        named: DType = np.dtype(dtype)
        return np.dtype(named.type)
    if isinstance(out, np.ndarray):
        common = np.result_type(default, out.dtype)
        is_alike = (common.kind == "c") == (out.dtype.kind == "c")
        fits = is_alike and has_format(common) and has_format(out.dtype)
        return np.dtype(out.dtype.type) if fits else common
    return default if default.isnative else default.newbyteorder()


def _wrapped(like: Any, result: Array, as_scalar: bool) -> Any:
    """NumPy still calls an `__array_wrap__` that was written for NumPy 1."""
    try:
        return like.__array_wrap__(result, None, as_scalar)
    except TypeError:
        try:
            wrapped = like.__array_wrap__(result, None)
        except TypeError:
            wrapped = like.__array_wrap__(result)
    warn(
        "__array_wrap__ must accept context and return_scalar arguments (positionally) in the "
        "future. (Deprecated NumPy 2.0)",
        DeprecationWarning,
    )
    return wrapped


def deliver(result: Any, like: Any, out: Any) -> Any:
    """Writes it to `out`, or else gives it the class of `like`."""
    if out is None and type(like) in _PLAIN:
        return result
    result = np.asarray(result)
    if out is None or out is ...:
        as_scalar = out is None and not result.ndim
        if isinstance(like, np.generic) or not hasattr(like, "__array_wrap__"):
            return result[()] if as_scalar else result
        return _wrapped(like, result, as_scalar)
    if not isinstance(out, np.ndarray) or out.shape != result.shape:
        raise ValueError(f"out must be an array of shape {result.shape}")
    np.copyto(np.asarray(out), result, casting="unsafe")
    return out


def is_finite(result: Any) -> bool:
    if type(result) is np.ndarray:
        return bool(np.count_nonzero(np.isfinite(result)) == result.size)
    return cmath.isfinite(result)


def signal_errors(operation: str, result: Any, *inputs: Any) -> None:
    """Tells numpy.errstate of a NaN or an infinity that came from no input."""
    if is_finite(result):
        return
    if np.isnan(result).any():
        if not any(np.isnan(x).any() for x in inputs):
            _numpy.signal_error(operation, True)
    elif all(np.isfinite(x).all() for x in inputs):
        _numpy.signal_error(operation, False)


def warn(message: str, category: type[Warning] = RuntimeWarning) -> None:
    warnings.warn(message, category, stacklevel=len(list(library_frames())) + 1)
