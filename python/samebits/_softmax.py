"""logsumexp, softmax and log_softmax."""

from typing import Any, Literal

from numpy.typing import DTypeLike

from ._call.arrays import Array
from ._call.dispatch import choose_method, perform
from ._plans.call import Axis, Operation
from ._plans.codes import Family, Reduction

_LOGSUMEXP = {"exact": Operation("logsumexp", Family.REDUCE, Reduction.LOGSUMEXP)}
_SOFTMAX = {"fixed": Operation("softmax", Family.NORMALISE, Reduction.SOFTMAX)}
_LOG_SOFTMAX = {"fixed": Operation("log_softmax", Family.NORMALISE, Reduction.LOG_SOFTMAX)}


def logsumexp(
    x: Array,
    axis: Axis = None,
    dtype: DTypeLike | None = None,
    out: Array | None = None,
    keepdims: bool = False,
    *,
    where: Array = True,
    method: Literal["exact"] = "exact",
) -> Any:
    """log Σeˣ: the true value, rounded once. With no terms it is −inf.

    Parameters
    ----------
    x
        The real terms.
    axis, dtype, out, keepdims, where
        As for `sum`.
    method
        Only "exact".

    Examples
    --------
    >>> sb.logsumexp([0.0, 0.0]) == sb.log(2)
    np.True_
    """
    return perform(choose_method(_LOGSUMEXP, method), (x,), out, where, dtype, axis, keepdims)


def softmax(
    x: Array,
    axis: Axis = None,
    dtype: DTypeLike | None = None,
    out: Array | None = None,
    *,
    where: Array = True,
    method: Literal["fixed"] = "fixed",
) -> Any:
    """eˣ / Σeˣ, by a published sequence of float64 steps.

    Parameters
    ----------
    x
        Real values. The result has the same shape.
    axis
        The axis or axes over which the results add up to 1. None means all, not the last.
    dtype, out
        As for `sum`. `out` may be `x`.
    where
        An item counts as −inf where this is false.
    method
        Only "fixed".

    Examples
    --------
    >>> sb.softmax([[1000, 1000], [0, -np.inf]], axis=1)
    array([[0.5, 0.5],
           [1. , 0. ]])
    """
    return perform(choose_method(_SOFTMAX, method), (x,), out, where, dtype, axis)


def log_softmax(
    x: Array,
    axis: Axis = None,
    dtype: DTypeLike | None = None,
    out: Array | None = None,
    *,
    where: Array = True,
    method: Literal["fixed"] = "fixed",
) -> Any:
    """x − log Σeˣ, by a published sequence of float64 steps.

    Parameters
    ----------
    x, axis, dtype, out, where, method
        As for `softmax`.

    Examples
    --------
    >>> sb.log_softmax([0.0, -1000.0])
    array([    0., -1000.])
    """
    return perform(choose_method(_LOG_SOFTMAX, method), (x,), out, where, dtype, axis)
