"""Layer, group, batch, RMS and weight normalisation.

The mean and the variance are each exact, and rounded once. Then r = rsqrt(variance + eps), and
y = fma((x − mean)·r, weight, bias).
"""

import math
from typing import Any

import torch
from torch import Tensor

from .. import bridge
from ..definitions import composite, sequence
from ..rehearsal import ArgumentCheck

aten = torch.ops.aten

_check_rms_norm = ArgumentCheck(aten.rms_norm.default)

Results = tuple[Tensor | None, ...]


def _moments(x: Tensor, dims: list[int], eps: float) -> tuple[Tensor, Tensor]:
    variance = x.var(dims, correction=0, keepdim=True)
    return x.mean(dims, keepdim=True), (variance + eps).rsqrt()


def _affine(x: Tensor, weight: Tensor | None, bias: Tensor | None) -> Tensor:
    if weight is None:
        return x if bias is None else x + bias
    return x * weight if bias is None else torch.addcmul(bias, x, weight)


def _input_gradient(grad: Tensor, normal: Tensor, scale: Tensor, dims: list[int]) -> Tensor:
    """`grad` is that of `normal`, which is (x − mean)·scale."""
    along = (grad * normal).mean(dims, keepdim=True)
    return (grad - grad.mean(dims, keepdim=True)).addcmul_(normal, -along).mul_(scale)


def _affine_gradients(grad: Tensor, normal: Tensor, dims: list[int], wanted: list[bool]) -> Results:
    return (
        (grad * normal).sum(dims) if wanted[1] else None,
        grad.sum(dims) if wanted[2] else None,
    )


def _shaped(x: Tensor | None, *shape: int) -> Any:
    return None if x is None else x.to(bridge.working_dtype(x.dtype)).reshape(shape)


def _rows(x: Tensor, shape: list[int]) -> Tensor:
    return x.reshape(math.prod(x.shape[: -len(shape)]), math.prod(shape))


@sequence("native_layer_norm")
def layer_norm(
    x: Tensor, shape: list[int], weight: Tensor | None, bias: Tensor | None, eps: float
) -> Results:
    rows = _rows(x, shape)
    mean, scale = _moments(rows, [1], eps)
    return _affine((rows - mean).mul_(scale).view(x.shape), weight, bias), mean, scale


@sequence("native_layer_norm_backward")
def layer_norm_backward(
    grad: Tensor,
    x: Tensor,
    shape: list[int],
    mean: Tensor,
    scale: Tensor,
    weight: Tensor | None,
    _bias: Tensor | None,
    wanted: list[bool],
) -> Results:
    scale, inner = scale.reshape(-1, 1), _rows(_affine(grad, weight, None), shape)
    normal = (_rows(x, shape) - mean.reshape(-1, 1)).mul_(scale)
    x_grad = _input_gradient(inner, normal, scale, [1]).view(x.shape) if wanted[0] else None
    return x_grad, *_affine_gradients(_rows(grad, shape), normal, [0], wanted)


@sequence("native_group_norm")
def group_norm(
    x: Tensor,
    weight: Tensor | None,
    bias: Tensor | None,
    samples: int,
    channels: int,
    area: int,
    groups: int,
    eps: float,
) -> Results:
    x = x.reshape(samples, groups, channels // groups, area)
    mean, scale = _moments(x, [2, 3], eps)
    weight, bias = (_shaped(t, groups, -1, 1) for t in (weight, bias))
    return _affine((x - mean).mul_(scale), weight, bias), mean, scale


@sequence("native_group_norm_backward")
def group_norm_backward(
    grad: Tensor,
    x: Tensor,
    mean: Tensor,
    scale: Tensor,
    weight: Tensor | None,
    samples: int,
    channels: int,
    area: int,
    groups: int,
    wanted: list[bool],
) -> Results:
    grad, x = (t.reshape(samples, groups, channels // groups, area) for t in (grad, x))
    mean, scale = (t.reshape(samples, groups, 1, 1) for t in (mean, scale))
    normal, inner = (x - mean).mul_(scale), _affine(grad, _shaped(weight, groups, -1, 1), None)
    x_grad = _input_gradient(inner, normal, scale, [2, 3]) if wanted[0] else None
    return x_grad, *_affine_gradients(grad, normal, [0, 3], wanted)


def _by_channel(x: Tensor, *vectors: Tensor | None) -> list[Any]:
    return [_shaped(vector, -1, *[1] * (x.ndim - 2)) for vector in vectors]


def _update(running: Tensor | None, value: Tensor, momentum: float) -> None:
    if running is not None:
        running.copy_(_shaped(running, -1).lerp(value.flatten(), momentum))


@sequence("native_batch_norm _native_batch_norm_legit cudnn_batch_norm")
def batch_norm(
    x: Tensor,
    weight: Tensor | None,
    bias: Tensor | None,
    running_mean: Tensor | None,
    running_variance: Tensor | None,
    training: bool,
    momentum: float,
    eps: float,
) -> Results:
    if training:
        dims, count = [0, *range(2, x.ndim)], x.numel() // x.shape[1]
        mean, variance = x.mean(dims, keepdim=True), x.var(dims, correction=0, keepdim=True)
        _update(running_mean, mean, momentum)
        _update(running_variance, variance * count / (count - 1), momentum)
    else:
        mean, variance = _by_channel(x, running_mean, running_variance)
    scale = (variance + eps).rsqrt()
    y = _affine((x - mean).mul_(scale), *_by_channel(x, weight, bias))
    return (y, mean, scale) if training else (y,)


@sequence("_native_batch_norm_legit.no_stats _native_batch_norm_legit.no_stats_out")
def batch_norm_without_statistics(x: Tensor, weight: Any, bias: Any, *options: Any) -> Results:
    return batch_norm(x, weight, bias, None, None, *options)


@sequence("_native_batch_norm_legit_no_training _batch_norm_no_update")
def batch_norm_in_evaluation(*arguments: Any) -> Results:
    x, weight, bias, mean, variance, momentum, eps = arguments
    return batch_norm(x, weight, bias, mean, variance, False, momentum, eps)


@sequence("_batch_norm_with_update")
def batch_norm_in_training(*arguments: Any) -> Results:
    x, weight, bias, mean, variance, momentum, eps = arguments
    return batch_norm(x, weight, bias, mean, variance, True, momentum, eps)


@sequence("native_batch_norm_backward batch_norm_backward")
def batch_norm_backward(
    grad: Tensor,
    x: Tensor,
    weight: Tensor | None,
    running_mean: Tensor | None,
    running_variance: Tensor | None,
    saved_mean: Tensor | None,
    saved_scale: Tensor | None,
    training: bool,
    eps: float,
    wanted: list[bool],
    _reserve: Tensor | None = None,
) -> Results:
    if training:
        mean, scale = _by_channel(x, saved_mean, saved_scale)
    else:
        mean, variance = _by_channel(x, running_mean, running_variance)
        scale = (variance + eps).rsqrt()
    dims, normal = [0, *range(2, x.ndim)], (x - mean).mul_(scale)
    gain, x_grad = _affine(scale, *_by_channel(x, weight, None)), None
    if wanted[0]:
        x_grad = _input_gradient(grad, normal, gain, dims) if training else grad * gain
    return x_grad, *_affine_gradients(grad, normal, dims, wanted)


@sequence("cudnn_batch_norm_backward")
def cudnn_batch_norm_backward(x: Tensor, grad: Tensor, *arguments: Any) -> Results:
    weight, running_mean, running_variance, mean, scale, eps, _reserve = arguments
    return batch_norm_backward(
        grad, x, weight, running_mean, running_variance, mean, scale, True, eps, [True] * 3
    )


@composite("rms_norm")
def rms_norm(
    x: Tensor, shape: list[int], weight: Tensor | None = None, eps: float | None = None
) -> Tensor:
    _check_rms_norm(x, shape, weight, eps)
    wide = x.to(bridge.working_dtype(x.dtype))
    power = (wide * wide).mean(list(range(-len(shape), 0)), keepdim=True)
    scale = (power + (torch.finfo(wide.dtype).eps if eps is None else eps)).rsqrt()
    return _affine(wide * scale, weight, None).to(x.dtype)


@composite("_weight_norm")
def weight_norm(direction: Tensor, length: Tensor, dim: int = 0) -> Tensor:
    return direction * (length / torch.norm_except_dim(direction, 2, dim))
