"""`grid_sample` and `affine_grid`.

A sample adds up its pixels in C order, each by an fma with the product of its axes' weights.
"""

import functools
import itertools
import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import torch
from torch import Tensor

from ..definitions import sequence
from .resampling import CUBIC_OFFSETS, KEYS_A, keys_far, keys_near

# ATen's codes for `mode` and `padding_mode`
_LINEAR, _NEAREST, _CUBIC = range(3)
_ZEROS, _BORDER, _REFLECTION = range(3)

_FARTHEST = 2.0**30  # in half images; so every pixel's number fits an integer


class _Tap(NamedTuple):
    """For each point, a pixel on one axis, its weight, and the derivative of that by position."""

    pixel: Tensor
    weight: Tensor
    slope: Tensor | float


class _Axis(NamedTuple):
    length: int
    mode: int
    padding: int
    align_corners: bool

    @property
    def span(self) -> int:
        return self.length - self.align_corners

    def _padded(self, position: Tensor) -> tuple[Tensor, Tensor | int]:
        """The position that stands for this one, and its derivative."""
        if self.padding == _ZEROS:
            return position, 1
        direction = torch.ones_like(position)
        if self.padding == _REFLECTION and self.span:
            edge, period = (0 if self.align_corners else -0.5), 2 * self.span
            phase = (position - edge).abs().fmod(period)
            direction = torch.where((position < edge) != (phase > self.span), -1.0, direction)
            position = phase.minimum(period - phase) + edge
        is_inside = (position > 0) & (position < self.length - 1)
        return position.clamp(0, self.length - 1), direction * is_inside

    def _cubic_taps(self, position: Tensor) -> Iterator[_Tap]:
        left = position.floor()
        for offset in CUBIC_OFFSETS:
            d = (position - left - offset).abs()
            if offset in (0, 1):
                weight, slope = keys_near(d), (d * (3 * KEYS_A + 6) - (2 * KEYS_A + 6)) * d
            else:
                weight, slope = keys_far(d), ((d * 3 - 10) * d + 8) * KEYS_A
            pixel, _ = self._padded(left + offset)
            yield _Tap(pixel.long(), weight, slope if offset <= 0 else -slope)

    def taps(self, coordinate: Tensor) -> tuple[list[_Tap], Any]:
        """Also the derivative of the position. As PyTorch documents, a NaN counts as −1."""
        coordinate = coordinate.nan_to_num(-1).clamp(-_FARTHEST, _FARTHEST)
        position = (coordinate + 1) * (self.span / 2) - (0 if self.align_corners else 0.5)
        if self.mode == _CUBIC:
            return list(self._cubic_taps(position)), self.span / 2
        position, direction = self._padded(position)
        if self.mode == _NEAREST:
            return [_Tap(position.round().long(), torch.ones_like(position), 0)], 0
        left = position.floor()
        share, pixel = position - left, left.long()
        return [_Tap(pixel, 1 - share, -1), _Tap(pixel + 1, share, 1)], direction * (self.span / 2)


class _Sampling:
    """The images as a table with a row for each pixel, and a last row of zeros for the outside."""

    def __init__(self, x: Tensor, grid: Tensor, *options: Any) -> None:
        self._lengths, channels = x.shape[2:], x.shape[1]
        pixels = x.movedim(1, -1).flatten(0, -2)
        self.table = torch.cat([pixels, x.new_zeros(1, channels)])
        coordinates = grid.flatten(0, -2).unbind(1)[::-1]  # the grid has the last axis first
        axes = [_Axis(length, *options) for length in self._lengths]
        self._taps, self.scales = zip(*map(_Axis.taps, axes, coordinates), strict=True)
        images = torch.arange(len(x), device=x.device)
        self._images = images[:, None].expand(-1, math.prod(grid.shape[1:-1])).flatten()

    def corners(self) -> Iterator[tuple[Tensor, tuple[_Tap, ...]]]:
        """Each choice of a tap on every axis, with the rows that it reads."""
        for taps in itertools.product(*self._taps):
            rows, is_inside = self._images, torch.ones_like(self._images, dtype=torch.bool)
            for tap, length in zip(taps, self._lengths, strict=True):
                rows = rows * length + tap.pixel
                is_inside &= (tap.pixel >= 0) & (tap.pixel < length)
            yield torch.where(is_inside, rows, len(self.table) - 1), taps


def _weight(taps: tuple[_Tap, ...], differentiated: int | None = None) -> Tensor:
    factors = [tap.slope if axis == differentiated else tap.weight for axis, tap in enumerate(taps)]
    product: Any = math.prod(factors[1:], start=factors[0])
    return product[:, None]  # type: ignore[no-any-return]


@sequence("grid_sampler_2d grid_sampler_3d _grid_sampler_2d_cpu_fallback")
def grid_sample(x: Tensor, grid: Tensor, *options: Any) -> Tensor:
    sampling, total = _Sampling(x, grid, *options), x.new_full((), -0.0)
    for rows, taps in sampling.corners():
        total = torch.addcmul(total, sampling.table.index_select(0, rows), _weight(taps))
    return total.view(*grid.shape[:-1], x.shape[1]).movedim(-1, 1)


def _image_gradient(sampling: _Sampling, grad: Tensor, x: Tensor) -> Tensor:
    corners = [(rows, grad * _weight(taps)) for rows, taps in sampling.corners()]
    rows, terms = map(torch.cat, zip(*corners, strict=True))
    table = torch.zeros_like(sampling.table).index_add(0, rows, terms)
    return table[:-1].view(x.movedim(1, -1).shape).movedim(-1, 1)


def _grid_gradient(sampling: _Sampling, grad: Tensor, rank: int) -> Tensor:
    total = grad.new_zeros(len(grad), rank)
    for rows, taps in sampling.corners():
        slopes = torch.cat([_weight(taps, axis) for axis in range(rank)], 1)
        total.addcmul_((grad * sampling.table.index_select(0, rows)).sum(1, keepdim=True), slopes)
    return torch.stack(list(map(torch.mul, total.T, sampling.scales))[::-1], 1)


@sequence("grid_sampler_2d_backward grid_sampler_3d_backward")
def grid_sample_backward(
    grad: Tensor,
    x: Tensor,
    grid: Tensor,
    mode: int,
    padding: int,
    align_corners: bool,
    wanted: list[bool],
) -> tuple[Tensor | None, Tensor | None]:
    sampling = _Sampling(x, grid, mode, padding, align_corners)
    grad, moves = grad.movedim(1, -1).flatten(0, -2), wanted[1] and mode != _NEAREST
    return (
        _image_gradient(sampling, grad, x) if wanted[0] else None,
        _grid_gradient(sampling, grad, grid.shape[-1]) if moves else None,
    )


# On a GPU, PyTorch hands this one case to cuDNN.
@sequence("cudnn_grid_sampler")
def cudnn_grid_sample(x: Tensor, grid: Tensor) -> Tensor:
    return grid_sample(x, grid, _LINEAR, _ZEROS, True)


@sequence("cudnn_grid_sampler_backward")
def cudnn_grid_sample_backward(x: Tensor, grid: Tensor, grad: Tensor) -> Any:
    return grid_sample_backward(grad, x, grid, _LINEAR, _ZEROS, True, [True, True])


def _centres(like: Tensor, align_corners: bool, length: int) -> Tensor:
    doubled = torch.arange(1 - length, length, 2, device=like.device).to(like.dtype)
    return doubled / max(length - align_corners, 1)


@sequence("affine_grid_generator")
def affine_grid(theta: Tensor, shape: list[int], align_corners: bool) -> Tensor:
    """The product of each pixel's (x, y, 1), or (x, y, z, 1), with thetaᵀ."""
    lines = map(functools.partial(_centres, theta, align_corners), shape[2:])
    coordinates = torch.meshgrid(*lines, indexing="ij")[::-1]
    points = torch.stack([*coordinates, torch.ones_like(coordinates[0])], -1).flatten(0, -2)
    return points.expand(len(theta), -1, -1).bmm(theta.mT)
