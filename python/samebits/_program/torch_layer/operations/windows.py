"""Window functions. Each is worked out in float64, and then rounded to the result's dtype."""

import functools
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

import samebits as sb

from .. import bridge
from ..context import unrouted
from ..definitions import sequence
from ..layouts import Layout


def _window(
    shape: Callable[..., Tensor],
    result: Layout,
    length: int,
    periodic: bool = True,
    *parameters: float,
    **_: Any,
) -> Tensor:
    """`shape` takes each point's distance from the middle, which is 1 at the ends."""
    points = torch.arange(length, device=result.device).double()
    if length == 1:
        return torch.ones_like(points)
    span = length if periodic else length - 1
    return shape((2 * points - span).abs() / span, *parameters)


def _cospi(x: Tensor) -> Tensor:
    with unrouted():
        return bridge.compute(sb.cospi, torch.empty_like(x), x)


def _bartlett(distance: Tensor) -> Tensor:
    return 1 - distance


def _hamming(distance: Tensor, alpha: float = 0.54, beta: float = 0.46) -> Tensor:
    return alpha + beta * _cospi(distance)


def _hann(distance: Tensor) -> Tensor:
    """As a square, it does not cancel near the ends."""
    return _cospi(distance / 2).square()


def _blackman(distance: Tensor) -> Tensor:
    """0.42 + 0.5·cos πd + 0.08·cos 2πd, in a form that is exactly 0 at the ends."""
    hann = _hann(distance)
    return hann * (0.36 + 0.64 * hann)


def _kaiser(distance: Tensor, beta: float = 12) -> Tensor:
    return (beta * ((1 - distance) * (1 + distance)).sqrt()).i0() / distance.new_full((), beta).i0()


for _shape in (_bartlett, _hamming, _hann, _blackman, _kaiser):
    _name = f"{_shape.__name__.removeprefix('_')}_window"
    sequence(_name, takes_layout=True)(functools.partial(_window, _shape))
