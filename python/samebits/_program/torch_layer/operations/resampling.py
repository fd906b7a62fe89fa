"""Nearest, linear and cubic interpolation, one axis at a time, from the last to the first."""

import functools
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

from ..definitions import sequence
from .byte_images import resized_bytes

# For each output, an input that it reads, and with what weight. The weights are in float64.
Taps = list[tuple[Tensor, Tensor | None]]

KEYS_A = -0.75  # PyTorch's parameter of Keys' cubic kernel
CUBIC_OFFSETS = (-1, 0, 1, 2)


def keys_near(d: Tensor, a: float = KEYS_A) -> Tensor:
    """The weight at a distance of up to 1."""
    return (d * (a + 2) - (a + 3)) * d * d + 1


def keys_far(d: Tensor, a: float = KEYS_A) -> Tensor:
    """The weight at a distance from 1 to 2."""
    return (((d - 5) * d + 8) * d - 4) * a


def _counts(outputs: int) -> Tensor:
    return torch.arange(outputs, device="cpu").double()


def _nearest(offset: float, inputs: int, outputs: int, factor: float | None, _: bool) -> Taps:
    """The position is a product in float32, as in PyTorch, since a rounding may cross a pixel."""
    step = 1 / factor if factor else inputs / outputs
    places = ((_counts(outputs) + offset).float() * step).long()
    return [(places.clamp(max=inputs - 1), None)]


def _positions(inputs: int, outputs: int, factor: float | None, align_corners: bool) -> Tensor:
    if align_corners:
        return _counts(outputs) * ((inputs - 1) / max(outputs - 1, 1))
    return (_counts(outputs) + 0.5) * (1 / factor if factor else inputs / outputs) - 0.5


def _linear(inputs: int, outputs: int, factor: float | None, align_corners: bool) -> Taps:
    if inputs == outputs:
        return [(_counts(outputs).long(), None)]
    positions = _positions(inputs, outputs, factor, align_corners).clamp(0, inputs - 1)
    left, share = positions.long(), positions.frac()
    return [(left, 1 - share), ((left + 1).clamp(max=inputs - 1), share)]


def _cubic(inputs: int, outputs: int, factor: float | None, align_corners: bool) -> Taps:
    positions, taps = _positions(inputs, outputs, factor, align_corners), Taps()
    for offset in CUBIC_OFFSETS:
        place = positions.floor() + offset
        d = (positions - place).abs()
        weights = keys_near(d) if offset in (0, 1) else keys_far(d)
        taps.append((place.long().clamp(0, inputs - 1), weights))
    return taps


def _weighted(x: Tensor, weights: Tensor | None, dim: int) -> Tensor:
    return x if weights is None else x * weights.to(x).view(-1, *[1] * (x.ndim - 1 - dim))


def _merged(taps: list[Any], inputs: int) -> tuple[Tensor, Tensor]:
    """A row of places and one of weights for each output. At an edge, equal places become one."""
    places, weights = (torch.stack(part, 1) for part in zip(*taps, strict=True))
    first = places[:, :1]
    merged = torch.zeros_like(weights).scatter_add(1, places - first, weights)
    return (first + torch.arange(len(taps), device="cpu")).clamp(max=inputs - 1), merged


def _options(rank: int, options: tuple[Any, ...]) -> tuple[bool, list[float | None]]:
    """align_corners, where there is one, and then the scale factors."""
    aligned = bool(options) and isinstance(options[0], bool)
    factors = options[1:] if aligned else options
    return aligned and options[0], [*factors, *[None] * (rank - len(factors))]


def _resample(rule: Callable[..., Taps], x: Tensor, lengths: list[int], *options: Any) -> Tensor:
    align_corners, factors = _options(len(lengths), options)
    for dim in reversed(range(2, x.ndim)):
        taps = rule(x.shape[dim], lengths[dim - 2], factors[dim - 2], align_corners)
        if x.is_floating_point() or rule not in (_linear, _cubic):
            terms = (_weighted(x.index_select(dim, i.to(x.device)), w, dim) for i, w in taps)
            x = functools.reduce(torch.add, list(terms))
        elif x.shape[dim] != lengths[dim - 2]:
            x = resized_bytes(x, dim, *_merged(taps, x.shape[dim]))
    return x


def _resample_backward(
    rule: Callable[..., Taps], grad: Tensor, lengths: list[int], shape: list[int], *options: Any
) -> Tensor:
    align_corners, factors = _options(len(lengths), options)
    for dim in range(2, grad.ndim):
        taps = rule(shape[dim], lengths[dim - 2], factors[dim - 2], align_corners)
        places = torch.cat([index for index, _ in taps]).to(grad.device)
        terms = torch.cat([_weighted(grad, weights, dim) for _, weights in taps], dim)
        zeros = grad.new_zeros(*shape[: dim + 1], *grad.shape[dim + 1 :])
        grad = zeros.index_add(dim, places, terms)
    return grad


_RULES: dict[str, Callable[..., Taps]] = {
    "upsample_linear1d": _linear,
    "upsample_bilinear2d": _linear,
    "upsample_trilinear3d": _linear,
    "upsample_bicubic2d": _cubic,
}
for _rank in (1, 2, 3):
    _RULES[f"upsample_nearest{_rank}d"] = functools.partial(_nearest, 0)
    _RULES[f"_upsample_nearest_exact{_rank}d"] = functools.partial(_nearest, 0.5)
for _name, _rule in _RULES.items():
    sequence(_name, integers=True)(functools.partial(_resample, _rule))
    sequence(f"{_name}_backward")(functools.partial(_resample_backward, _rule))
