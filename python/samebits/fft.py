"""Fourier transforms with NumPy's signatures. Each part of each output is the true sum, times the
true factor of `norm`, rounded once.

This module is also a back end for SciPy: `scipy.fft.set_backend(samebits.fft)`.
"""

from collections.abc import Callable
from typing import Any

from ._call.arrays import Array
from ._fourier.arguments import Integers, Norm, along_axis, over_axes
from ._plans.codes import FftKind

__all__ = [
    "fft",
    "fft2",
    "fftn",
    "ifft",
    "ifft2",
    "ifftn",
    "irfft",
    "irfft2",
    "irfftn",
    "rfft",
    "rfft2",
    "rfftn",
]


def fft(
    a: Array, n: int | None = None, axis: int = -1, norm: Norm = None, out: Array | None = None
) -> Any:
    """The Fourier transform, `y[k] = Σ a[j]·exp(−2πi·jk/n)`, with each part rounded once.

    Parameters
    ----------
    a
        Real or complex signals.
    n
        The axis is first cut to this length, or padded with zeros. By default it stays as it
        is.
    axis
        The axis to transform.
    norm
        None or "backward" divides the inverse transform by n, "forward" divides the forward
        one, and "ortho" divides each by √n.
    out
        An array that receives the result. Its precision is that of the one rounding.

    Examples
    --------
    >>> sb.fft.fft([1, 2, 3, 4])
    array([10.+0.j, -2.+2.j, -2.+0.j, -2.-2.j])
    """
    return along_axis(FftKind.COMPLEX, False, a, n, axis, norm, out)


def ifft(
    a: Array, n: int | None = None, axis: int = -1, norm: Norm = None, out: Array | None = None
) -> Any:
    """The inverse of `fft`: `y[k] = Σ a[j]·exp(2πi·jk/n) / n`.

    Parameters
    ----------
    a, n, axis, norm, out
        As for `fft`.

    Examples
    --------
    >>> sb.fft.ifft([10, -2 + 2j, -2, -2 - 2j])
    array([1.+0.j, 2.+0.j, 3.+0.j, 4.+0.j])
    """
    return along_axis(FftKind.COMPLEX, True, a, n, axis, norm, out)


def rfft(
    a: Array, n: int | None = None, axis: int = -1, norm: Norm = None, out: Array | None = None
) -> Any:
    """The first n//2 + 1 outputs of `fft`, for real inputs.

    Parameters
    ----------
    a, n, axis, norm, out
        As for `fft`.

    Examples
    --------
    >>> sb.fft.rfft([1, 2, 3, 4])
    array([10.+0.j, -2.+2.j, -2.+0.j])
    """
    return along_axis(FftKind.REAL_TO_HALF, False, a, n, axis, norm, out)


def irfft(
    a: Array, n: int | None = None, axis: int = -1, norm: Norm = None, out: Array | None = None
) -> Any:
    """The inverse of `rfft`.

    Parameters
    ----------
    a, axis, norm, out
        As for `fft`.
    n
        The number of real outputs. For m inputs it is 2·(m − 1) by default.

    Examples
    --------
    >>> sb.fft.irfft([10, -2 + 2j, -2])
    array([1., 2., 3., 4.])
    """
    return along_axis(FftKind.HALF_TO_REAL, True, a, n, axis, norm, out)


def fftn(
    a: Array, s: Integers = None, axes: Integers = None, norm: Norm = None, out: Array | None = None
) -> Any:
    """`fft` over several axes together, with one rounding.

    Parameters
    ----------
    a, norm, out
        As for `fft`.
    s
        For each of the axes, the length to which it is first cut or padded.
    axes
        The axes to transform, each named once. None means the last `len(s)`, or all.

    Examples
    --------
    >>> sb.fft.fftn([[1, 2], [3, 4]])
    array([[10.+0.j, -2.+0.j],
           [-4.+0.j,  0.+0.j]])
    """
    return over_axes(FftKind.COMPLEX, False, a, s, axes, norm, out)


def ifftn(
    a: Array, s: Integers = None, axes: Integers = None, norm: Norm = None, out: Array | None = None
) -> Any:
    """The inverse of `fftn`.

    Parameters
    ----------
    a, s, axes, norm, out
        As for `fftn`.

    Examples
    --------
    >>> sb.fft.ifftn([[10, -2], [-4, 0]])
    array([[1.+0.j, 2.+0.j],
           [3.+0.j, 4.+0.j]])
    """
    return over_axes(FftKind.COMPLEX, True, a, s, axes, norm, out)


def rfftn(
    a: Array, s: Integers = None, axes: Integers = None, norm: Norm = None, out: Array | None = None
) -> Any:
    """`fftn` for real inputs, with n//2 + 1 outputs along the last of the axes.

    Parameters
    ----------
    a, s, axes, norm, out
        As for `fftn`.

    Examples
    --------
    >>> sb.fft.rfftn(np.ones((3, 4, 10))).shape
    (3, 4, 6)
    """
    return over_axes(FftKind.REAL_TO_HALF, False, a, s, axes, norm, out)


def irfftn(
    a: Array, s: Integers = None, axes: Integers = None, norm: Norm = None, out: Array | None = None
) -> Any:
    """The inverse of `rfftn`.

    Parameters
    ----------
    a, axes, norm, out
        As for `fftn`.
    s
        The lengths of the real result along those axes.

    Examples
    --------
    >>> sb.fft.irfftn([[10, -2], [-4, 0]])
    array([[1., 2.],
           [3., 4.]])
    """
    return over_axes(FftKind.HALF_TO_REAL, True, a, s, axes, norm, out)


def fft2(
    a: Array,
    s: Integers = None,
    axes: Integers = (-2, -1),
    norm: Norm = None,
    out: Array | None = None,
) -> Any:
    """`fftn`, over the last two axes by default.

    Parameters
    ----------
    a, s, axes, norm, out
        As for `fftn`.

    Examples
    --------
    >>> sb.fft.fft2([[1, 2], [3, 4]])
    array([[10.+0.j, -2.+0.j],
           [-4.+0.j,  0.+0.j]])
    """
    return fftn(a, s, axes, norm, out)


def ifft2(
    a: Array,
    s: Integers = None,
    axes: Integers = (-2, -1),
    norm: Norm = None,
    out: Array | None = None,
) -> Any:
    """`ifftn`, over the last two axes by default.

    Parameters
    ----------
    a, s, axes, norm, out
        As for `fftn`.

    Examples
    --------
    >>> sb.fft.ifft2([[10, -2], [-4, 0]])
    array([[1.+0.j, 2.+0.j],
           [3.+0.j, 4.+0.j]])
    """
    return ifftn(a, s, axes, norm, out)


def rfft2(
    a: Array,
    s: Integers = None,
    axes: Integers = (-2, -1),
    norm: Norm = None,
    out: Array | None = None,
) -> Any:
    """`rfftn`, over the last two axes by default.

    Parameters
    ----------
    a, s, axes, norm, out
        As for `fftn`.

    Examples
    --------
    >>> sb.fft.rfft2(np.ones((5, 4, 10))).shape
    (5, 4, 6)
    """
    return rfftn(a, s, axes, norm, out)


def irfft2(
    a: Array,
    s: Integers = None,
    axes: Integers = (-2, -1),
    norm: Norm = None,
    out: Array | None = None,
) -> Any:
    """`irfftn`, over the last two axes by default.

    Parameters
    ----------
    a, s, axes, norm, out
        As for `irfftn`.

    Examples
    --------
    >>> sb.fft.irfft2([[10, -2], [-4, 0]])
    array([[1., 2.],
           [3., 4.]])
    """
    return irfftn(a, s, axes, norm, out)


__ua_domain__ = "numpy.scipy.fft"


def __ua_function__(  # noqa: N807 (SciPy's name)
    method: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]
) -> Any:
    from ._fourier.scipy_back_end import FUNCTIONS

    function = FUNCTIONS.get(method.__name__)
    return NotImplemented if function is None else function(*args, **kwargs)
