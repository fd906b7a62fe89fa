"""Means, variances and norms, which NumPy would round at each step."""

import functools
from typing import Any

import numpy as np

from ... import _numpy, _reductions, _statistics
from . import layout
from .routes import Function, route_python
from .values import (
    COMPLEX_TYPES,
    FLOAT64,
    INTEGER_KINDS,
    NO_VALUE,
    Array,
    DType,
    as_mask,
    as_terms,
    checked_axis,
    deliver,
    has_format,
    has_override,
    is_finite,
    is_reduced_in,
    reduction_dtype,
    signal_errors,
    warn,
)

_OTHER_KINDS = "cmMSUT"  # than real numbers: complex ones, times and strings
_SPREADS = ("var", "std")  # which are real, whatever the terms


def _signal_errors(name: str, result: Any, x: Array, axis: Any, where: Any, ddof: int) -> None:
    included = np.broadcast_to(where, x.shape)
    if name.startswith("nan"):
        included = included & ~np.isnan(x)
    if name == "nansum" or np.all(np.sum(included, axis) > max(ddof, 0)):
        signal_errors("reduce", result, x[included])
        return
    if name.endswith("mean"):
        warn("Mean of empty slice")
    else:  # to the letter, for those who filter it
        warn("Degrees of freedom <= 0 for slice" + "." * name.startswith("nan"))
    if not name.startswith("nan"):  # NumPy goes on to divide by zero
        _numpy.signal_error("divide" if np.ndim(result) else "scalar divide", True)


def _result_dtype(name: str, x: Array, named: Any, out: Any) -> DType | None:
    """None if NumPy's steps would mean something else. Only its sums heed a dtype that is named,
    so it looks for NaNs and deviations in x as it is."""
    is_complex, is_spread = x.dtype.char in COMPLEX_TYPES, name.endswith(_SPREADS)
    if is_complex and is_spread:
        dtype = reduction_dtype(x.real.dtype, None, out)
        return dtype if named is None and dtype.kind == "f" else None
    dtype = reduction_dtype(FLOAT64 if x.dtype.kind in INTEGER_KINDS else x.dtype, named, out)
    if not has_format(dtype):
        return None
    if dtype.kind == "c" and (is_complex or is_spread):
        return None if is_spread else dtype
    if name != "mean" and (x.dtype.kind in _OTHER_KINDS or x.dtype.names):
        return None
    return dtype if is_reduced_in(dtype, np.add, x) else None


def terms_of(name: str, x: Array, named: Any, out: Any) -> tuple[Array, DType] | None:
    """The terms and the dtype of the result, if samebits has that."""
    if x.dtype.kind in INTEGER_KINDS and name == "nansum":
        return None
    if isinstance(out, np.ndarray) and not has_format(out.dtype):
        return None
    if (dtype := _result_dtype(name, x, named, out)) is None:
        return None
    return (x if x.dtype.kind == "c" and name.endswith(_SPREADS) else as_terms(x, dtype)), dtype


def _statistic(
    name: str, a: Any, axis: Any, dtype: Any, out: Any, keepdims: Any, where: Any, **ddof: int
) -> Any:
    if type(a) is not np.ndarray:
        a = np.asanyarray(a)
    # NumPy's nan functions call the array's own `sum`, which may heed a mask.
    if (name.startswith("nan") and type(a).sum is not np.ndarray.sum) or has_override(a, out):
        return NotImplemented
    if isinstance(where, np.ndarray) and has_override(where):
        return NotImplemented
    if not (found := terms_of(name, np.asarray(a), dtype, out)):
        return NotImplemented
    x, dtype = found
    if not x.ndim and axis not in (None, ()) and where is True and not name.startswith("nan"):
        return NotImplemented  # an error
    axis = checked_axis(axis, keepdims)
    where = True if where is NO_VALUE else as_mask(where)
    result = getattr(_statistics, name)(
        x,
        axis,
        None if dtype is x.dtype else dtype,
        keepdims=keepdims is not NO_VALUE and keepdims,
        where=where,
        **ddof,
    )
    if not is_finite(result):
        _signal_errors(name, result, x, axis, where, ddof.get("ddof", 0))
    return deliver(layout.as_reduced(result, x, axis, where), a, out)


def _mean_cover(name: str) -> Function:
    def cover(
        original: Function,
        a: Any,
        axis: Any = None,
        dtype: Any = None,
        out: Any = None,
        keepdims: Any = False,
        *,
        where: Any = True,
    ) -> Any:
        return _statistic(name, a, axis, dtype, out, keepdims, where)

    return cover


def _spread_cover(name: str) -> Function:
    def cover(
        original: Function,
        a: Any,
        axis: Any = None,
        dtype: Any = None,
        out: Any = None,
        ddof: Any = 0,
        keepdims: Any = False,
        *,
        where: Any = True,
        mean: Any = None,
        correction: Any = NO_VALUE,
    ) -> Any:
        if correction is not NO_VALUE:
            if ddof != 0:
                return NotImplemented  # an error
            ddof = correction
        # The contract has no given mean and no fractional ddof. NumPy's steps are each covered.
        if not (mean is None or mean is NO_VALUE) or np.ndim(ddof) or ddof % 1:
            return NotImplemented
        return _statistic(name, a, axis, dtype, out, keepdims, where, ddof=int(ddof))

    return cover


def _nansum(
    original: Function,
    a: Any,
    axis: Any = None,
    dtype: Any = None,
    out: Any = None,
    keepdims: Any = False,
    initial: Any = NO_VALUE,
    where: Any = True,
) -> Any:
    if initial is not NO_VALUE:
        return NotImplemented
    return _statistic("nansum", a, axis, dtype, out, keepdims, where)


def _is_euclidean(ord: Any, axes: int, given: bool) -> bool:
    if ord is None:
        return axes in (1, 2) or not given
    return ord in ("f", "fro") and axes == 2 if isinstance(ord, str) else ord == 2 and axes == 1


def euclidean_norm(x: Array, ord: Any, axis: Any, keepdims: bool) -> Any:
    """Or NotImplemented. NumPy makes the norms 1 and inf from sums and maxima, so they are exact
    already."""
    axes = x.ndim if axis is None else len(axis) if isinstance(axis, tuple) else 1
    euclidean = _is_euclidean(ord, axes, given=axis is not None)
    if not euclidean or not (has_format(x.dtype) or x.dtype.kind in INTEGER_KINDS):
        return NotImplemented
    if x.dtype.kind == "c" and axis is None:
        return NotImplemented  # NumPy takes a real `dot` of each part, and programs have those bits
    dtype = None if x.dtype.kind in "fc" else FLOAT64
    return _reductions.norm(as_terms(x, x.dtype), None, axis, keepdims, dtype=dtype)


def _norm(
    original: Function, x: Any, ord: Any = None, axis: Any = None, keepdims: bool = False
) -> Any:
    x = np.asarray(x)
    if axis is not None and not isinstance(axis, tuple):
        axis = int(axis)
    if (result := euclidean_norm(x, ord, axis, keepdims)) is NotImplemented:
        return NotImplemented
    signal_errors("norm", result, x)
    return layout.as_reduced(result, x, axis)


def install() -> None:
    route = functools.partial(route_python, of_integers=True)
    methods = np._core._methods  # type: ignore[attr-defined]
    for name, make_cover in (("mean", _mean_cover), ("var", _spread_cover), ("std", _spread_cover)):
        spellings, nan_form = (
            [getattr(np, name), getattr(np.ndarray, name)],
            getattr(np, f"nan{name}"),
        )
        route(f"numpy.{name}", getattr(methods, f"_{name}"), make_cover(name), spellings)
        route(f"numpy.nan{name}", nan_form, make_cover(f"nan{name}"), [nan_form])
    route("numpy.linalg.norm", np.linalg.norm, _norm, [np.linalg.norm, np.linalg.vector_norm])
    route_python("numpy.nansum", np.nansum, _nansum, [np.nansum])
