"""Convolutions in any number of dimensions. Each result is one output of a matrix product.

Its terms run over the channels, then over the kernel, in C order. For the weight's gradient they
run over the batch, then the positions. Padding takes part as zeros, and the bias is added last.
"""

import itertools
import math
from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from ..definitions import sequence
from ..rehearsal import Layout

aten = torch.ops.aten


class _Axis(NamedTuple):
    """Output o reads the inputs at o·stride + k·dilation − padding, for each tap k."""

    taps: int
    stride: int
    dilation: int
    padding: int
    outputs: int


def _axes(weight: Tensor, outputs: Sequence[int], *per_axis: Sequence[int]) -> list[_Axis]:
    """`per_axis` are the strides, dilations and paddings. A single value serves every axis."""
    full = [list(values) * (len(outputs) // len(values)) for values in per_axis]
    return [_Axis(*values) for values in zip(weight.shape[2:], *full, outputs, strict=True)]


def _patches(x: Tensor, axes: list[_Axis], groups: int) -> Tensor:
    """For each group, a matrix of (channel, taps) by (sample, outputs)."""
    spans = [(axis.taps - 1) * axis.dilation + 1 for axis in axes]
    margins: list[int] = []
    for axis, span, length in zip(axes, spans, x.shape[2:], strict=True):
        reach = (axis.outputs - 1) * axis.stride + span - axis.padding
        margins = [max(axis.padding, 0), max(reach - length, 0), *margins]
    x = aten.constant_pad_nd(x, margins) if any(margins) else x
    for dim, (axis, span) in enumerate(zip(axes, spans, strict=True), 2):
        x = x.narrow(dim, max(-axis.padding, 0), (axis.outputs - 1) * axis.stride + span)
        x = x.unfold(dim, span, axis.stride)[..., :: axis.dilation]
    rank = 2 + len(axes)
    x = x.permute(1, *range(rank, x.ndim), 0, *range(2, rank))
    rows = math.prod(x.shape[: rank - 1])
    return x.reshape(groups, rows // groups, math.prod(x.shape[rank - 1 :]))


def _grouped(x: Tensor, groups: int) -> Tensor:
    return x.reshape(groups, len(x) // groups, *x.shape[1:])


def _correlate(x: Tensor, weight: Tensor, axes: list[_Axis], groups: int) -> Tensor:
    y = _grouped(weight.flatten(1), groups).bmm(_patches(x, axes, groups))
    return y.view(len(weight), len(x), *(axis.outputs for axis in axes)).transpose(0, 1)


def _phase(axis: _Axis, residue: int, length: int) -> tuple[list[int], _Axis] | None:
    """The taps that reach the inputs `residue` modulo the stride, and the plain axis they make."""
    reaches = {k: residue + axis.padding - k * axis.dilation for k in reversed(range(axis.taps))}
    taps = [k for k, reach in reaches.items() if reach % axis.stride == 0]
    count = len(range(residue, length, axis.stride))
    if not (taps and count):
        return None
    dilation = axis.dilation // math.gcd(axis.dilation, axis.stride)
    return taps, _Axis(len(taps), 1, dilation, -(reaches[taps[0]] // axis.stride), count)


def _transposed(
    y: Tensor, weight: Tensor, axes: list[_Axis], groups: int, lengths: Sequence[int]
) -> Tensor:
    """The adjoint of `_correlate`: one with the taps reversed, for each phase of the stride."""
    weight = _grouped(weight, groups).transpose(1, 2).flatten(0, 1)
    x = y.new_zeros(len(y), len(weight), *lengths)
    for residues in itertools.product(*(range(axis.stride) for axis in axes)):
        phases = list(filter(None, map(_phase, axes, residues, lengths)))
        if len(phases) == len(axes):
            part = weight
            for dim, (taps, _) in enumerate(phases, 2):
                part = part.index_select(dim, torch.tensor(taps, device=y.device))
            places = [slice(r, None, axis.stride) for r, axis in zip(residues, axes, strict=True)]
            x[(slice(None), slice(None), *places)] = _correlate(
                y, part, [axis for _, axis in phases], groups
            )
    return x


def _weight_gradient(grad: Tensor, x: Tensor, axes: list[_Axis], groups: int) -> Tensor:
    rows = _grouped(grad.transpose(0, 1).flatten(1), groups)
    return rows.bmm(_patches(x, axes, groups).mT)


@sequence("convolution _convolution", takes_layout=True)
def convolution(
    result: Layout,
    x: Tensor,
    weight: Tensor,
    bias: Tensor | None,
    stride: list[int],
    padding: list[int],
    dilation: list[int],
    transposed: bool,
    _output_padding: list[int],
    groups: int,
    *_backend_options: bool,
) -> Tensor | None:
    if not result.shape.numel():
        return None
    lengths = result.shape[2:]
    axes = _axes(weight, x.shape[2:] if transposed else lengths, stride, dilation, padding)
    if transposed:
        y = _transposed(x, weight, axes, groups, lengths)
    else:
        y = _correlate(x, weight, axes, groups)
    return y if bias is None else y.add_(bias.view(-1, *[1] * len(axes)))


@sequence("convolution_backward")
def convolution_backward(
    grad: Tensor,
    x: Tensor,
    weight: Tensor,
    _bias_shape: list[int] | None,
    stride: list[int],
    padding: list[int],
    dilation: list[int],
    transposed: bool,
    _output_padding: list[int],
    groups: int,
    wanted: list[bool],
) -> tuple[Tensor | None, ...]:
    x_grad = weight_grad = bias_grad = None
    if not grad.numel():
        return x_grad, weight_grad, bias_grad
    outputs, inputs = (x, grad) if transposed else (grad, x)
    axes = _axes(weight, outputs.shape[2:], stride, dilation, padding)
    if wanted[0] and transposed:
        x_grad = _correlate(grad, weight, axes, groups)
    elif wanted[0]:
        x_grad = _transposed(grad, weight, axes, groups, x.shape[2:])
    if wanted[1]:
        weight_grad = _weight_gradient(outputs, inputs, axes, groups)
    if wanted[2]:
        bias_grad = grad.sum([0, *range(2, grad.ndim)])
    return x_grad, weight_grad, bias_grad
