"""A Fourier transform of a tensor that PyTorch tracks. Importing this imports torch."""

from typing import Any

import torch
from torch import Tensor

from .._call.arrays import Array
from .._call.autograd.arguments import refuse_out
from .._call.autograd.rule import Rule, Tangents, Tensors
from .._call.autograd.steps import Value, converted, given
from .._plans.codes import FftKind
from .transform import Signal, Transform, on_device


class _Transforming(Rule):
    """Its transform counts axes from the end."""

    is_linear = True

    def __init__(self, transform: Transform) -> None:
        self._transform = transform

    def compute(self, *inputs: Tensor) -> Tensor:
        (x,), t = inputs, self._transform
        t = t._replace(axes=tuple(axis + x.ndim for axis in t.axes))
        return Signal(x).transformed(t, on_device)  # type: ignore[no-any-return]

    def pull_back(self, position: int, grad: Tensor, inputs: Tensors) -> Tensor:
        """The adjoint goes the other way, with the same factor."""
        (x,), t = inputs, self._transform
        from_half = t.kind == FftKind.HALF_TO_REAL
        kind = FftKind.REAL_TO_HALF if from_half else FftKind.COMPLEX
        gradient = _Transforming(t._replace(kind=kind, backward=not t.backward))(grad)
        if from_half:
            gradient = (Value(gradient) * Value(_uses(t, gradient))).tensor
        margins = [0, 0] * x.ndim
        for axis in t.axes:  # what was cut is padded, and what was padded is cut
            margins[-2 * axis - 1] = x.shape[axis] - gradient.shape[axis]
        return converted(torch.constant_pad_nd(gradient, margins), x.dtype)

    def push_forward(self, tangents: Tangents, inputs: Tensors, result: Tensor) -> Tensor:
        return self(given(tangents)[0][1])


def _uses(t: Transform, half: Tensor) -> Tensor:
    """How often each item of a half stands in the whole spectrum."""
    axis = t.axes[-1]
    frequencies = torch.arange(half.shape[axis], device=half.device)
    shape = [-1 if other == axis else 1 for other in range(-half.ndim, 0)]
    return (1 + (2 * frequencies % t.lengths[-1] != 0)).view(shape)


class TrackedSignal:
    """It stands in for a Signal."""

    def __init__(self, a: Tensor, out: Array | None) -> None:
        refuse_out(out)
        self.array = a

    def transformed(self, t: Transform, _work: Any) -> Tensor:
        axes = tuple(axis - self.array.ndim for axis in t.axes)
        return _Transforming(t._replace(axes=axes))(self.array)
