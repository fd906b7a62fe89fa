"""Sums, dot products and norms."""

import math
from typing import Any, Literal

import numpy as np
from numpy.typing import DTypeLike

from ._call.arrays import Array, as_array
from ._call.dispatch import Method, choose_method, perform
from ._plans.call import Axis, Operation
from ._plans.codes import Family, Reduction

_SUMS = {
    "exact": Operation("sum", Family.REDUCE, Reduction.SUM),
    "fixed": Operation("sum", Family.REDUCE, Reduction.FIXED_SUM),
}
_VECDOTS = {
    "exact": Operation("vecdot", Family.VECDOT, Reduction.DOT, ("x1", "x2")),
    "fixed": Operation("vecdot", Family.VECDOT, Reduction.FIXED_DOT, ("x1", "x2")),
}
_VECTOR_NORMS = {
    1: Operation("norm", Family.REDUCE, Reduction.NORM_1),
    2: Operation("norm", Family.REDUCE, Reduction.NORM_2),
    math.inf: Operation("norm", Family.REDUCE, Reduction.NORM_MAX),
}
_NORMS = {"exact": _VECTOR_NORMS[2]}


def sum(
    x: Array,
    axis: Axis = None,
    dtype: DTypeLike | None = None,
    out: Array | None = None,
    keepdims: bool = False,
    *,
    where: Array = True,
    method: Method = "exact",
) -> Any:
    """The true sum, rounded once. With no terms it is +0.

    Parameters
    ----------
    x
        The terms, real or complex. Integers are taken exactly, and give float64.
    axis
        An axis, a tuple of axes, or None for all.
    dtype
        The format of the result; by default that of `x`. The terms are not narrowed first.
    out
        An array that receives the result, and is returned. Its dtype acts as `dtype`.
    keepdims
        Whether the reduced axes stay, with length 1.
    where
        Booleans that broadcast to `x`. A term counts only where this is true.
    method
        "exact", or "fixed" to add in pairs, in a published order, and round at each step.

    Examples
    --------
    >>> x = [1e100, 1.0, -1e100, 2.0]
    >>> sb.sum(x), sb.sum(x, method="fixed")
    (np.float64(3.0), np.float64(0.0))
    >>> sb.sum([[1, 2], [3, 4]], axis=0, where=[True, False], dtype="float32")
    array([4., 0.], dtype=float32)
    """
    return perform(choose_method(_SUMS, method), (x,), out, where, dtype, axis, keepdims)


def _norm_of_order(ord: object, x: Array, axis: Axis) -> Operation:
    if axis is not None:
        axis_count = np.size(axis)
    else:
        axis_count = x.ndim if hasattr(x, "ndim") else as_array(x, "x")[0].ndim
    if axis_count > 1:
        if isinstance(ord, str) and ord == "fro":
            return _NORMS["exact"]
        raise ValueError(f"ord must be None or 'fro' over {axis_count} axes, not {ord!r}")
    try:
        return _VECTOR_NORMS[ord]  # type: ignore[index]
    except (KeyError, TypeError):
        raise ValueError(f"ord must be None, 1, 2 or inf for a vector, not {ord!r}") from None


def norm(
    x: Array,
    ord: float | Literal["fro"] | None = None,
    axis: Axis = None,
    keepdims: bool = False,
    *,
    dtype: DTypeLike | None = None,
    out: Array | None = None,
    where: Array = True,
    method: Literal["exact"] = "exact",
) -> Any:
    """The true norm, rounded once. Nothing overflows on the way.

    Parameters
    ----------
    x
        A real or complex array.
    ord
        None gives √Σ|x|², as do 2 along one axis and "fro" over several. Along one axis of real
        values, 1 gives Σ|x| and inf gives max|x|.
    axis, keepdims, dtype, out, where
        As for `sum`.
    method
        Only "exact".

    Examples
    --------
    >>> float(sb.norm(np.float16([3072, 4096])))  # the squares are far beyond float16
    5120.0
    >>> sb.norm([[3, -4], [1, 1]], ord=1, axis=1)
    array([7., 2.])
    """
    operation = choose_method(_NORMS, method)
    if ord is not None:
        operation = _norm_of_order(ord, x, axis)
    return perform(operation, (x,), out, where, dtype, axis, keepdims)


def vecdot(
    x1: Array,
    x2: Array,
    /,
    out: Array | None = None,
    *,
    axis: int = -1,
    keepdims: bool = False,
    dtype: DTypeLike | None = None,
    where: Array = True,
    method: Method = "exact",
) -> Any:
    """Σ x1·x2 along an axis: the true value, rounded once.

    Parameters
    ----------
    x1, x2
        Stacks of vectors, whose other axes broadcast. A complex `x1` is conjugated.
    out, keepdims, dtype
        As for `sum`.
    axis
        The one axis to sum along.
    where
        Booleans that select among the products.
    method
        "exact", or "fixed" for the fixed `sum` of the rounded products.

    Examples
    --------
    >>> sb.vecdot([[1e100, 1, -1e100], [1, 2, 3]], [1, 5, 1])
    array([ 5., 14.])
    """
    return perform(choose_method(_VECDOTS, method), (x1, x2), out, where, dtype, axis, keepdims)
