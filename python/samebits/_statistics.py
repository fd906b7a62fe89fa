"""Means, variances, extremes and products."""

from typing import Any, Literal

import numpy as np
from numpy.typing import DTypeLike

from ._call.arrays import Array
from ._call.dispatch import choose_method, perform, unwrapped
from ._call.execution import outline_of
from ._call.integers import integer
from ._call.refusals import all_left_out_error
from ._interop.pytorch import is_tracked
from ._plans.call import NO_AXIS, Axis, Call, Operation
from ._plans.codes import Family, Reduction

_DDOF_RANGE = range(-(2**63), 2**63)


def _only(name: str, reduction: Reduction, method: str = "exact") -> dict[str, Operation]:
    return {method: Operation(name, Family.REDUCE, reduction, skip_nan=name.startswith("nan"))}


_NANSUM, _PROD = _only("nansum", Reduction.SUM), _only("prod", Reduction.PROD, "fixed")
_MEAN, _NANMEAN = _only("mean", Reduction.MEAN), _only("nanmean", Reduction.MEAN)
_VAR, _NANVAR = _only("var", Reduction.VAR), _only("nanvar", Reduction.VAR)
_STD, _NANSTD = _only("std", Reduction.STD), _only("nanstd", Reduction.STD)
_MAX, _MIN = _only("max", Reduction.MAX), _only("min", Reduction.MIN)


def _integer_ddof(ddof: Any) -> int:
    whole = integer(ddof, "ddof")
    if whole not in _DDOF_RANGE:
        raise ValueError(f"ddof must fit a signed 64-bit integer, but is {whole}")
    return whole


def _require_terms(operation: Operation, x: Array, where: Array, axis: Axis) -> None:
    call, operands = unwrapped(Call(operation, (x,), where=where, axis=axis), takes_words=True)
    outline = outline_of(call)
    if not all(outline.terms_shape):
        return
    reduced = [own for own, flag in zip(outline.own_axes[1], outline.reduced, strict=True) if flag]
    with operands.device.current():
        mask = np.asarray(call.where) if type(call.where) is bool else call.where
        # One item stands for each broadcast axis.
        mask = mask[(*(slice(None if stride else 1) for stride in mask.strides), ...)]
        if not mask.any(tuple(own for own in reduced if own != NO_AXIS)).all():
            raise all_left_out_error(operation.name)


def _extreme(
    operation: Operation, x: Array, out: Any, where: Array, dtype: Any, axis: Axis, keepdims: bool
) -> Any:
    if where is not True and not is_tracked(x, where):  # whose rule makes the same check
        _require_terms(operation, x, where, axis)
    return perform(operation, (x,), out, where, dtype, axis, keepdims)


def nansum(
    x: Array,
    axis: Axis = None,
    dtype: DTypeLike | None = None,
    out: Array | None = None,
    keepdims: bool = False,
    *,
    where: Array = True,
    method: Literal["exact"] = "exact",
) -> Any:
    """`sum` of the terms that are not NaN.

    Parameters
    ----------
    x
        The terms, real or complex.
    axis, dtype, out, keepdims, where
        As for `sum`.
    method
        Only "exact".

    Examples
    --------
    >>> sb.nansum([1e100, 1.0, np.nan, -1e100])
    np.float64(1.0)
    """
    return perform(choose_method(_NANSUM, method), (x,), out, where, dtype, axis, keepdims)


def mean(
    x: Array,
    axis: Axis = None,
    dtype: DTypeLike | None = None,
    out: Array | None = None,
    keepdims: bool = False,
    *,
    where: Array = True,
    method: Literal["exact"] = "exact",
) -> Any:
    """Σx / n: the true value, rounded once. With no terms it is NaN.

    Parameters
    ----------
    x
        The terms, real or complex.
    axis, dtype, out, keepdims, where
        As for `sum`.
    method
        Only "exact".

    Examples
    --------
    >>> sb.mean([1e100, 1.0, -1e100, 2.0])
    np.float64(0.75)
    """
    return perform(choose_method(_MEAN, method), (x,), out, where, dtype, axis, keepdims)


def nanmean(
    x: Array,
    axis: Axis = None,
    dtype: DTypeLike | None = None,
    out: Array | None = None,
    keepdims: bool = False,
    *,
    where: Array = True,
    method: Literal["exact"] = "exact",
) -> Any:
    """`mean` of the terms that are not NaN.

    Parameters
    ----------
    x, axis, dtype, out, keepdims, where, method
        As for `mean`.

    Examples
    --------
    >>> sb.nanmean([[1, np.nan], [2, 5]], axis=0)
    array([1.5, 5. ])
    """
    return perform(choose_method(_NANMEAN, method), (x,), out, where, dtype, axis, keepdims)


def var(
    x: Array,
    axis: Axis = None,
    dtype: DTypeLike | None = None,
    out: Array | None = None,
    ddof: int = 0,
    keepdims: bool = False,
    *,
    where: Array = True,
    method: Literal["exact"] = "exact",
) -> Any:
    """The variance, Σ|x − mean|² / (n − ddof), about the true mean and rounded once.

    Parameters
    ----------
    x
        The terms, real or complex.
    axis, dtype, out, keepdims, where
        As for `sum`.
    ddof
        An integer: 0 for a population, 1 for a sample. If n ≤ ddof, the result is NaN.
    method
        Only "exact".

    Examples
    --------
    >>> sb.var(1e15 + np.array([1, 2, 3]), ddof=1)
    np.float64(1.0)
    """
    operation = choose_method(_VAR, method)
    return perform(operation, (x,), out, where, dtype, axis, keepdims, _integer_ddof(ddof))


def nanvar(
    x: Array,
    axis: Axis = None,
    dtype: DTypeLike | None = None,
    out: Array | None = None,
    ddof: int = 0,
    keepdims: bool = False,
    *,
    where: Array = True,
    method: Literal["exact"] = "exact",
) -> Any:
    """`var` of the terms that are not NaN.

    Parameters
    ----------
    x, axis, dtype, out, ddof, keepdims, where, method
        As for `var`.

    Examples
    --------
    >>> sb.nanvar([1, np.nan, 5])
    np.float64(4.0)
    """
    operation = choose_method(_NANVAR, method)
    return perform(operation, (x,), out, where, dtype, axis, keepdims, _integer_ddof(ddof))


def std(
    x: Array,
    axis: Axis = None,
    dtype: DTypeLike | None = None,
    out: Array | None = None,
    ddof: int = 0,
    keepdims: bool = False,
    *,
    where: Array = True,
    method: Literal["exact"] = "exact",
) -> Any:
    """The standard deviation: the square root of the true variance, rounded once.

    Parameters
    ----------
    x, axis, dtype, out, ddof, keepdims, where, method
        As for `var`.

    Examples
    --------
    >>> sb.std([-1e300, 1e300])  # the variance itself is beyond float64
    np.float64(1e+300)
    """
    operation = choose_method(_STD, method)
    return perform(operation, (x,), out, where, dtype, axis, keepdims, _integer_ddof(ddof))


def nanstd(
    x: Array,
    axis: Axis = None,
    dtype: DTypeLike | None = None,
    out: Array | None = None,
    ddof: int = 0,
    keepdims: bool = False,
    *,
    where: Array = True,
    method: Literal["exact"] = "exact",
) -> Any:
    """`std` of the terms that are not NaN.

    Parameters
    ----------
    x, axis, dtype, out, ddof, keepdims, where, method
        As for `std`.

    Examples
    --------
    >>> sb.nanstd([1, np.nan, 5])
    np.float64(2.0)
    """
    operation = choose_method(_NANSTD, method)
    return perform(operation, (x,), out, where, dtype, axis, keepdims, _integer_ddof(ddof))


def max(
    x: Array,
    axis: Axis = None,
    out: Array | None = None,
    keepdims: bool = False,
    *,
    dtype: DTypeLike | None = None,
    where: Array = True,
    method: Literal["exact"] = "exact",
) -> Any:
    """The largest term. A NaN term gives NaN, and −0 is below +0.

    Parameters
    ----------
    x
        The real terms. Each result needs at least one, or the call raises ValueError.
    axis, out, keepdims, dtype, where
        As for `sum`.
    method
        Only "exact".

    Examples
    --------
    >>> sb.max([-0.0, 0.0])
    np.float64(0.0)
    """
    return _extreme(choose_method(_MAX, method), x, out, where, dtype, axis, keepdims)


def min(
    x: Array,
    axis: Axis = None,
    out: Array | None = None,
    keepdims: bool = False,
    *,
    dtype: DTypeLike | None = None,
    where: Array = True,
    method: Literal["exact"] = "exact",
) -> Any:
    """The smallest term. A NaN term gives NaN, and −0 is below +0.

    Parameters
    ----------
    x, axis, out, keepdims, dtype, where, method
        As for `max`.

    Examples
    --------
    >>> sb.min([-0.0, 0.0])
    np.float64(-0.0)
    """
    return _extreme(choose_method(_MIN, method), x, out, where, dtype, axis, keepdims)


def prod(
    x: Array,
    axis: Axis = None,
    dtype: DTypeLike | None = None,
    out: Array | None = None,
    keepdims: bool = False,
    *,
    where: Array = True,
    method: Literal["fixed"] = "fixed",
) -> Any:
    """The product, taken in pairs in a published order. With no terms it is 1.

    Each step rounds to 53 bits, but cannot overflow or underflow.

    Parameters
    ----------
    x
        The real factors.
    axis, dtype, out, keepdims, where
        As for `sum`.
    method
        Only "fixed".

    Examples
    --------
    >>> sb.prod([2.0**1000, 2.0**1000, 2.0**-999, 2.0**-999])
    np.float64(4.0)
    """
    return perform(choose_method(_PROD, method), (x,), out, where, dtype, axis, keepdims)
