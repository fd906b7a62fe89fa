"""Matrix products."""

from typing import Any

from numpy.typing import DTypeLike

from ._call.arrays import Array
from ._call.dispatch import Method, choose_method, perform
from ._plans.call import Operation
from ._plans.codes import Family, Reduction

_METHODS = {"exact": Reduction.DOT, "fixed": Reduction.FIXED_DOT}
_MATMULS = {m: Operation("matmul", Family.MATMUL, r, ("x1", "x2")) for m, r in _METHODS.items()}
_DOTS = {m: Operation("dot", Family.DOT, r, ("a", "b")) for m, r in _METHODS.items()}


def matmul(
    x1: Array,
    x2: Array,
    /,
    out: Array | None = None,
    *,
    dtype: DTypeLike | None = None,
    method: Method = "exact",
) -> Any:
    """The matrix product. Each output is its true sum of products, rounded once.

    So a row of the result does not depend on the other rows, nor on the size of the batch.

    Parameters
    ----------
    x1, x2
        Real or complex matrices, stacks of them, or vectors, shaped as for `numpy.matmul`.
    out
        An array of exactly the result's shape, which receives it. It may overlap an input.
    dtype
        The format of the result; by default the wider input's. The inputs are not narrowed
        first.
    method
        "exact", or the faster "fixed": fused multiply-adds in blocks of 256, in a published
        order.

    Examples
    --------
    >>> sb.matmul([[1e100, 1, -1e100], [1, 2, 3]], np.ones((3, 1)))
    array([[1.],
           [6.]])
    """
    return perform(choose_method(_MATMULS, method), (x1, x2), out, dtype=dtype)


def dot(
    a: Array,
    b: Array,
    out: Array | None = None,
    *,
    dtype: DTypeLike | None = None,
    method: Method = "exact",
) -> Any:
    """As `numpy.dot`, with each output as `matmul` gives it.

    Parameters
    ----------
    a, b
        Arrays of any rank, or numbers. The sum runs along the last axis of `a`, and along the
        last but one of `b` unless that is a vector.
    out, dtype, method
        As for `matmul`.

    Examples
    --------
    >>> sb.dot([1e100, 3, -1e100], [1, 2, 1])
    np.float64(6.0)
    """
    return perform(choose_method(_DOTS, method), (a, b), out, dtype=dtype)
