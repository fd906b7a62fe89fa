"""Conversions between formats, and from a complex number to its polar form."""

from typing import Any

from numpy.typing import DTypeLike

from ._call.arrays import Array
from ._call.dispatch import perform
from ._plans.call import CONVERT
from ._plans.functions import POLAR_FUNCTIONS


def astype(x: Array, /, dtype: DTypeLike, out: Array | None = None, *, where: Array = True) -> Any:
    """x in another format, rounded once. This is the only elementwise function that narrows.

    Parameters
    ----------
    x
        Real or complex values. An integer goes straight to the new format, however large it is.
    dtype
        The new format. It must be complex if `x` is.
    out, where
        As for a NumPy ufunc.

    Examples
    --------
    >>> float(sb.astype(1 + 2**-8 + 2**-40, "bfloat16"))  # just above a tie
    1.0078125
    """
    return perform(CONVERT, (x,), out, where, "float64" if dtype is None else dtype)


def abs(
    x: Array, /, out: Array | None = None, *, where: Array = True, dtype: DTypeLike | None = None
) -> Any:
    """The absolute value, correctly rounded.

    Also named `absolute`.

    Parameters
    ----------
    x
        Real or complex values. The result is real.
    out, where, dtype
        As for a NumPy ufunc, except that the format can only widen.

    Examples
    --------
    >>> sb.abs(np.complex64(3e30 + 4e30j))
    np.float32(5e+30)
    """
    return perform(POLAR_FUNCTIONS["abs"], (x,), out, where, dtype)


def angle(
    x: Array, /, out: Array | None = None, *, where: Array = True, dtype: DTypeLike | None = None
) -> Any:
    """The angle of a complex number, from −π to π, correctly rounded.

    Parameters
    ----------
    x
        Real or complex values. The result is real.
    out, where, dtype
        As for a NumPy ufunc, except that the format can only widen.

    Examples
    --------
    >>> sb.angle(-1.0)
    np.float64(3.141592653589793)
    """
    return perform(POLAR_FUNCTIONS["angle"], (x,), out, where, dtype)


absolute = abs
