"""The rules of prefix sums and of matrix products."""

import math

import torch
from torch import Tensor

from ..._plans.call import Shape
from .rule import Tangents, Tensors
from .steps import Planned, Value, fitted, format_code, given, tangent_from


class Scanning(Planned):
    is_linear = True

    def pull_back(self, position: int, grad: Tensor, inputs: Tensors) -> Tensor:
        (x,), _ = self.split(inputs)
        grad = grad if x.is_complex() else grad.real
        rule = Scanning(self.call._replace(format=format_code(x.dtype)))
        return rule(grad.flip(self.call.axis)).flip(self.call.axis)  # type: ignore[arg-type]

    def push_forward(self, tangents: Tangents, inputs: Tensors, result: Tensor) -> Tensor:
        return self(given(tangents)[0][1])


def _folded(x: Tensor, axes: Shape) -> Tensor:
    """These axes of the stack become part of the last one, and are left with a length of 1."""
    *stack, rows, columns = x.shape
    length = math.prod(stack[axis] for axis in axes) * columns
    shape = [1 if axis in axes else n for axis, n in enumerate(stack)]
    order = [*(axis for axis in range(x.ndim - 1) if axis not in axes), *axes, x.ndim - 1]
    return x.permute(order).reshape(*shape, rows, length)


class Multiplying(Planned):
    """Each item of a gradient is one output of a product, by the same method."""

    def _contracted(self, left: Tensor, right: Tensor, like: Tensor) -> Tensor:
        """left·rightᵀ, summed over the axes along which `like` was broadcast."""
        stack = range(like.ndim - 2)
        axes = tuple(axis for axis in stack if like.shape[axis] == 1 != left.shape[axis])
        dtype = like.dtype
        if left.is_complex() or right.is_complex():
            dtype = torch.promote_types(dtype, torch.complex64)
        rule = Multiplying(self.call._replace(format=format_code(dtype)))
        return fitted(rule(_folded(left, axes), _folded(right, axes).transpose(-2, -1)), like)

    def pull_back(self, position: int, grad: Tensor, inputs: Tensors) -> Tensor:
        a, b = inputs
        if position == 0:
            return self._contracted(grad, b.conj(), a)
        return self._contracted(a.conj().transpose(-2, -1), grad.transpose(-2, -1), b)

    def push_forward(self, tangents: Tangents, inputs: Tensors, result: Tensor) -> Tensor:
        a, b = inputs
        parts = (self(a, t) if position else self(t, b) for position, t in given(tangents))
        return tangent_from(map(Value, parts), result)
