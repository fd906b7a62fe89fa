"""From NumPy's arguments to a Transform."""

import math
from collections.abc import Sequence
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.lib.array_utils import normalize_axis_index

from .._call.arrays import Array
from .._call.integers import integer
from .._interop.pytorch import is_tracked
from .._plans.call import Shape
from .._plans.codes import FftKind
from .transform import Signal, Transform, on_device

Norm: TypeAlias = Literal["backward", "ortho", "forward"] | None
Integers: TypeAlias = Sequence[int] | None

# The kind of each, and whether it goes backward.
WAYS = {
    "fft": (FftKind.COMPLEX, False),
    "ifft": (FftKind.COMPLEX, True),
    "rfft": (FftKind.REAL_TO_HALF, False),
    "irfft": (FftKind.HALF_TO_REAL, True),
}
_WHOLE_AXIS = -1  # as a length in `s`


def _listed(values: Any, argument: str) -> list[Any]:
    try:
        return list(values)
    except TypeError:
        raise TypeError(f"{argument} must be a sequence of integers, not {values!r}") from None


def _usual_length(kind: FftKind, given: int) -> int:
    return 2 * (given - 1) if kind == FftKind.HALF_TO_REAL else given


def divides(backward: bool, norm: Norm) -> bool:
    """Whether the sums are divided by their number of terms, or under "ortho" by its root."""
    if norm not in (None, "backward", "ortho", "forward"):
        raise ValueError(f"norm must be 'backward', 'ortho' or 'forward', not {norm!r}")
    return norm == "ortho" or backward != (norm == "forward")


def with_norm(kind: FftKind, backward: bool, axes: Shape, lengths: Shape, norm: Norm) -> Transform:
    for length in lengths:
        if length < 1:
            raise ValueError(f"Invalid number of FFT data points ({length}): it must be positive")
    divisor = math.prod(lengths) if divides(backward, norm) else 1
    return Transform(kind, backward, axes, lengths, divisor, norm == "ortho")


def _signal(a: Array, out: Array | None) -> Any:
    if type(a) is np.ndarray or not is_tracked(a):
        return Signal(a, out)
    from .gradients import TrackedSignal

    return TrackedSignal(a, out)


def along_axis(
    kind: FftKind, backward: bool, a: Array, n: Any, axis: Any, norm: Norm, out: Array | None
) -> Any:
    signal = _signal(a, out)
    shape = signal.array.shape
    axis = normalize_axis_index(integer(axis, "axis"), len(shape))
    n = _usual_length(kind, shape[axis]) if n is None else integer(n, "n")
    return signal.transformed(with_norm(kind, backward, (axis,), (n,), norm), on_device)


def axes_and_lengths(kind: FftKind, shape: Shape, s: Any, axes: Any) -> tuple[Shape, Shape]:
    s = None if s is None else _listed(s, "s")
    axes = range(-len(shape if s is None else s), 0) if axes is None else _listed(axes, "axes")
    axes = tuple(normalize_axis_index(integer(axis, "an axis"), len(shape)) for axis in axes)
    if len(set(axes)) < len(axes):
        raise ValueError(f"axes must name each axis once, but they are {axes}")
    if not axes and kind != FftKind.COMPLEX:
        raise ValueError("a transform to or from real numbers needs an axis")
    if s is not None and len(s) != len(axes):
        raise ValueError(f"s has {len(s)} lengths, but there are {len(axes)} axes")

    def length_of(axis: int, given: Any) -> int:
        if given is None:
            return _usual_length(kind, shape[axis]) if axis == axes[-1] else shape[axis]
        length = integer(given, "a length in s")
        return shape[axis] if length == _WHOLE_AXIS else length

    return axes, tuple(map(length_of, axes, s or [None] * len(axes)))


def over_axes(
    kind: FftKind, backward: bool, a: Array, s: Any, axes: Any, norm: Norm, out: Array | None
) -> Any:
    signal = _signal(a, out)
    axes, lengths = axes_and_lengths(kind, signal.array.shape, s, axes)
    return signal.transformed(with_norm(kind, backward, axes, lengths, norm), on_device)
