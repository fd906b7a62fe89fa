"""Resizing with a filter that widens as the image shrinks: along the rows, and then the columns.

Along each, an output is the exact sum of its pixels times their weights, rounded once.
"""

import functools
import math
from collections.abc import Callable
from typing import Any, NamedTuple

import torch
from torch import Tensor

import samebits as sb

from .. import bridge
from ..context import unrouted
from ..definitions import sequence
from .byte_images import resized_bytes
from .resampling import keys_far, keys_near

_KEYS_A = -0.5  # as in Pillow
_LANCZOS_LOBES = 3
_ROWS, _COLUMNS = 2, 3


class _Filter(NamedTuple):
    radius: int
    weight: Callable[[Tensor], Tensor]  # at a distance within the radius


_FILTERS = {
    "bilinear": _Filter(1, lambda d: 1 - d),
    "bicubic": _Filter(
        2, lambda d: torch.where(d < 1, keys_near(d, _KEYS_A), keys_far(d, _KEYS_A))
    ),
    "lanczos": _Filter(_LANCZOS_LOBES, lambda d: d.sinc() * (d / _LANCZOS_LOBES).sinc()),
}


def _windows(
    filter: _Filter, inputs: int, outputs: int, align_corners: bool, factor: float | None
) -> tuple[Tensor, Tensor]:
    """For each output, a row of places and one of weights, in float64, whose sum is 1.

    A short window's last places lie just past the end of the input.
    """
    if align_corners:
        step = (inputs - 1) / (outputs - 1) if outputs > 1 else 0
    else:
        step = 1 / factor if factor else inputs / outputs
    stretch = max(step, 1)
    radius = filter.radius * stretch
    centres = (torch.arange(outputs, device="cpu").double()[:, None] + 0.5) * step
    starts, ends = ((centres + side + 0.5).long().clamp(0, inputs) for side in (-radius, radius))
    places = starts + torch.arange(min(math.ceil(2 * radius) + 1, inputs), device="cpu")
    distances = ((places - centres + 0.5) * (1 / stretch)).abs()
    counts = (places < ends) & (distances < filter.radius)
    weights = torch.where(counts, filter.weight(distances), 0.0)
    totals = weights.sum(1, keepdim=True)
    return torch.where(places < ends, places, inputs), weights / totals.masked_fill(totals == 0, 1)


def _resized(x: Tensor, dim: int, places: Tensor, weights: Tensor) -> Tensor:
    if not x.is_floating_point():
        return resized_bytes(x, dim, places.clamp(max=x.shape[dim] - 1), weights)
    lines = x.movedim(dim, 0)
    padded = torch.cat([lines, torch.zeros_like(lines[:1])]).flatten(1)
    pixels = padded.index_select(0, places.flatten().to(x.device)).view(
        *places.shape, padded.shape[1]
    )
    factors, out = weights.to(x)[..., None], x.new_empty(len(places), padded.shape[1])
    with unrouted():
        bridge.compute(sb.vecdot, out, pixels, factors, axis=1)
    return out.view(len(places), *lines.shape[1:]).movedim(0, dim)


def _factor(dim: int, factors: tuple[float | None, ...]) -> float | None:
    return (*factors, None, None)[dim - _ROWS]


def _resize(
    filter: _Filter, x: Tensor, lengths: list[int], align_corners: bool, *factors: Any
) -> Tensor:
    for dim in (_COLUMNS, _ROWS):
        inputs, outputs = x.shape[dim], lengths[dim - _ROWS]
        if inputs != outputs:
            windows = _windows(filter, inputs, outputs, align_corners, _factor(dim, factors))
            x = _resized(x, dim, *windows)
    return x


def _resize_backward(
    filter: _Filter,
    grad: Tensor,
    _: list[int],
    shape: list[int],
    align_corners: bool,
    *factors: Any,
) -> Tensor:
    for dim in (_ROWS, _COLUMNS):
        inputs, outputs = shape[dim], grad.shape[dim]
        if inputs != outputs:
            places, weights = _windows(
                filter, inputs, outputs, align_corners, _factor(dim, factors)
            )
            lines = grad.movedim(dim, 0)
            terms = (lines[:, None] * weights.to(grad)[..., None, None, None]).flatten(0, 1)
            padded = lines.new_zeros(inputs + 1, *lines.shape[1:])
            grad = padded.index_add(0, places.flatten().to(grad.device), terms)[:-1].movedim(0, dim)
    return grad


for _name, _filter in _FILTERS.items():
    sequence(f"_upsample_{_name}2d_aa", integers=True)(functools.partial(_resize, _filter))
    sequence(f"_upsample_{_name}2d_aa_backward")(functools.partial(_resize_backward, _filter))
