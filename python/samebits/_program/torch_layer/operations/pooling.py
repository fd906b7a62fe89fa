"""Pooling, and the gradients of other operations on windows. Each sum is exact."""

import functools
import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor

from ..definitions import sequence
from ..layouts import Layout
from .indexing import summed_into

aten = torch.ops.aten


class _Windows(NamedTuple):
    """Those of one axis: where each starts and ends in the input, and the divisor of its sum."""

    starts: list[int]
    ends: list[int]
    counts: list[int]


def _sliding(
    inputs: Sequence[int],
    outputs: Sequence[int],
    kernel: list[int],
    stride: Sequence[int] = (),
    padding: Sequence[int] = (0,),
    _ceil_mode: bool = False,
    count_padding: bool = True,
    divisor: int | None = None,
) -> list[_Windows]:
    axes = []
    for axis, (length, count) in enumerate(zip(inputs, outputs, strict=True)):
        size, step, margin = (v[axis % len(v)] for v in (kernel, stride or kernel, padding))
        padded = [
            (i * step - margin, min(i * step + size, length + 2 * margin) - margin)
            for i in range(count)
        ]
        inside = [(max(start, 0), min(end, length)) for start, end in padded]
        counts = [end - start for start, end in (padded if count_padding else inside)]
        if divisor:
            counts = [1 if axis else divisor] * count
        axes.append(_Windows([s for s, _ in inside], [e for _, e in inside], counts))
    return axes


def _adaptive(inputs: Sequence[int], outputs: Sequence[int], *_: Any) -> list[_Windows]:
    axes = []
    for length, count in zip(inputs, outputs, strict=True):
        starts = [i * length // count for i in range(count)]
        ends = [-(-(i + 1) * length // count) for i in range(count)]
        axes.append(_Windows(starts, ends, [e - s for s, e in zip(starts, ends, strict=True)]))
    return axes


def _on_axes(values: Tensor, axis: int, rank: int) -> Tensor:
    """Spreads the axes of `values` to positions `axis`, `axis + rank`…, so that they broadcast."""
    shape = [1] * (rank * values.ndim)
    shape[axis::rank] = values.shape
    return values.view(shape)


def _cropped(x: Tensor, starts: Sequence[int], lengths: Sequence[int]) -> Tensor:
    for dim, (start, length) in enumerate(zip(starts, lengths, strict=True), -len(lengths)):
        x = x.narrow(dim, start, length)
    return x


def _places(axes: list[_Windows], x: Tensor) -> tuple[list[Tensor], Tensor]:
    """Indices of shape (*outputs, *window), and the divisors. Short windows point past the end."""
    indices, divisors = [], torch.ones((), dtype=torch.int64, device=x.device)
    for axis, windows in enumerate(axes):
        starts, ends, counts = torch.tensor(windows, device=x.device)
        width = max(e - s for s, e in zip(windows.starts, windows.ends, strict=True))
        places = starts[:, None] + torch.arange(width, device=x.device)
        places = torch.where(places < ends[:, None], places, x.shape[axis - len(axes)])
        indices.append(_on_axes(places, axis, len(axes)))
        divisors = divisors * _on_axes(counts, axis, len(axes))
    return indices, divisors


def _average(rank: int, windows: Any, result: Layout, x: Tensor, *options: Any) -> Tensor | None:
    if not result.shape.numel():
        return None
    indices, divisors = _places(windows(x.shape[-rank:], result.shape[-rank:], *options), x)
    terms: Tensor = aten.constant_pad_nd(x, [0, 1] * rank)[(..., *indices)]
    return terms.sum(list(range(-rank, 0))) / divisors


def _average_backward(
    rank: int, windows: Any, grad: Tensor, x: Tensor, *options: Any
) -> Tensor | None:
    if not grad.numel():
        return None
    lengths = x.shape[-rank:]
    indices, divisors = _places(windows(lengths, grad.shape[-rank:], *options), x)
    shares = (grad / divisors).reshape(*grad.shape, *[1] * rank)
    padded = summed_into([*x.shape[:-rank], *(n + 1 for n in lengths)], indices, shares)
    return _cropped(padded, [0] * rank, lengths)


def _maximum_backward(rank: int, grad: Tensor, x: Tensor, *options: Any) -> Tensor:
    planes, winners = x.new_zeros(x.shape).flatten(-rank), options[-1]
    return planes.scatter_add(-1, winners.flatten(-rank), grad.flatten(-rank))


def _fractional_places(samples: Tensor, length: int, size: int, count: int) -> Tensor:
    """Graham's windows (2014), of shape (planes, count, size). The last one ends with the axis."""
    step = samples.new_full((), length - size) / max(count - 1, 1)
    shifted = torch.arange(count, device=samples.device) + samples[:, None]
    starts = (shifted * step).long() - (samples[:, None] * step).long()
    starts[:, -1] = length - size
    return starts[..., None] + torch.arange(size, device=samples.device)


@sequence("fractional_max_pool2d fractional_max_pool3d")
def fractional_maximum(
    x: Tensor, kernel: list[int], counts: list[int], samples: Tensor
) -> tuple[Tensor, Tensor] | None:
    if not x.numel():
        return None
    rank, lengths = len(kernel), x.shape[-len(kernel) :]
    planes = x.reshape(-1, math.prod(lengths))
    samples = samples.reshape(-1, rank)[: len(planes)]
    samples = samples.flip(1) if rank == 2 else samples  # PyTorch's order
    places = torch.zeros((), dtype=torch.int64, device=x.device)
    for axis, length in enumerate(lengths):
        windows = _fractional_places(samples[:, axis], length, kernel[axis], counts[axis])
        places = places * length + windows.view(-1, *_on_axes(windows[0], axis, rank).shape)
    places = places.reshape(len(planes), -1, math.prod(kernel))
    values, winners = planes.gather(1, places.flatten(1)).view(places.shape).max(2, keepdim=True)
    return values, places.gather(2, winners)


def _padding_backward(reflects: bool, grad: Tensor, x: Tensor, padding: list[int]) -> Tensor:
    rank, indices = len(padding) // 2, []
    for axis, length in enumerate(x.shape[-rank:]):
        before, last = padding[2 * (rank - 1 - axis)], length - 1
        places = torch.arange(grad.shape[axis - rank], device=x.device) - before
        places = last - (last - places.abs()).abs() if reflects else places.clamp(0, last)
        indices.append(_on_axes(places, axis, rank))
    return summed_into(x.shape, indices, grad)


for _rank in (2, 3):
    for _name, _windows in {"avg_pool": _sliding, "_adaptive_avg_pool": _adaptive}.items():
        _forward = functools.partial(_average, _rank, _windows)
        sequence(f"{_name}{_rank}d", takes_layout=True)(_forward)
        _backward = functools.partial(_average_backward, _rank, _windows)
        sequence(f"{_name}{_rank}d_backward")(_backward)
    _names = f"max_pool{_rank}d_with_indices_backward adaptive_max_pool{_rank}d_backward"
    _names += f" fractional_max_pool{_rank}d_backward"
    sequence(_names)(functools.partial(_maximum_backward, _rank))

for _rank in (1, 2, 3):
    sequence(f"reflection_pad{_rank}d_backward")(functools.partial(_padding_backward, True))
    sequence(f"replication_pad{_rank}d_backward")(functools.partial(_padding_backward, False))


@sequence("col2im")
def fold(
    columns: Tensor,
    lengths: list[int],
    kernel: list[int],
    dilation: list[int],
    padding: list[int],
    stride: list[int],
) -> Tensor:
    padded = [length + 2 * margin for length, margin in zip(lengths, padding, strict=True)]
    indices, counts = [], []
    for axis, length in enumerate(padded):
        span = (kernel[axis] - 1) * dilation[axis] + 1
        windows = torch.arange(length, device=columns.device).unfold(0, span, stride[axis])
        indices.append(_on_axes(windows[:, :: dilation[axis]].T.contiguous(), axis, 2))
        counts.append(len(windows))
    planes = (*columns.shape[:-2], columns.shape[-2] // math.prod(kernel))
    image = summed_into([*planes, *padded], indices, columns.reshape(*planes, *kernel, *counts))
    return _cropped(image, padding, lengths)


@sequence("max_unpool2d max_unpool3d")
def unpool(x: Tensor, places: Tensor, lengths: list[int], *_: Any) -> Tensor:
    rank = len(lengths)
    planes = x.new_zeros(*x.shape[:-rank], math.prod(lengths))
    return planes.scatter_(-1, places.flatten(-rank), x.flatten(-rank))
