"""Prefix sums."""

from typing import Any, Literal

from numpy.typing import DTypeLike

from ._call.arrays import Array
from ._call.dispatch import choose_method, perform
from ._plans.call import Operation
from ._plans.codes import Family, Reduction

_CUMSUM = {"exact": Operation("cumsum", Family.SCAN, Reduction.SUM)}


def cumsum(
    x: Array,
    axis: int | None = None,
    dtype: DTypeLike | None = None,
    out: Array | None = None,
    *,
    where: Array = True,
    method: Literal["exact"] = "exact",
) -> Any:
    """Each true prefix sum, rounded once.

    Parameters
    ----------
    x
        The terms, real or complex.
    axis
        One axis. None takes all the terms in C order, and gives a vector.
    dtype, out
        As for `sum`. `out` may be `x`.
    where
        A term adds nothing where this is false, but its place still gets a sum.
    method
        Only "exact".

    Examples
    --------
    >>> sb.cumsum([1e100, 1.0, -1e100]).tolist()
    [1e+100, 1e+100, 1.0]
    """
    return perform(choose_method(_CUMSUM, method), (x,), out, where, dtype, axis)
