"""Operations on lists of tensors. They take the plain optimisers' steps, for the same bits."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

import samebits as sb

from ..context import Operation, tensors_in, unrouted
from ..definitions import whole
from ..rehearsal import base_name, name_of

aten = torch.ops.aten

_FOREACH = """
    abs acos add addcdiv addcmul asin atan ceil clamp_max clamp_min clone copy cos cosh div erf erfc
    exp expm1 floor frac lerp lgamma log log10 log1p log2 max maximum minimum mm mul neg norm pow
    powsum reciprocal round rsqrt sigmoid sign sin sinh sqrt sub tan tanh trunc zero
"""
_RENAMED = {"maximum": "clamp_min", "minimum": "clamp_max"}
_NOT_METHODS: dict[str, Callable[..., Any]] = {
    "norm": lambda x, order=2, dtype=None: torch.linalg.vector_norm(x, order, dtype=dtype),
    "powsum": lambda x, order=2, dtype=None: aten.linalg__powsum(x, order, dtype=dtype),
    "pow": torch.pow,
    "copy": aten.copy,
    "zero": torch.zeros_like,
}


def _note_writes(*tensors: Any) -> None:
    """Autograd counts no write by an operation that returns nothing."""
    torch.autograd.graph.increment_version(tensors_in(tensors))


@whole(" ".join(f"_foreach_{name}" for name in _FOREACH.split()))
def foreach(operation: Operation, *args: Any, out: Any = None, **kwargs: Any) -> Any:
    name = base_name(operation).removeprefix("_foreach_")
    in_place = name_of(operation) != base_name(operation)
    method = _RENAMED.get(name, name) + "_" * in_place
    function = _NOT_METHODS.get(method) or getattr(Tensor, method)
    has_value = name in ("addcmul", "addcdiv") and len(args) > 3
    if has_value and isinstance(args[3], Tensor):
        args = (*args[:3], args[3].tolist())
    lengths = {len(value) for value in args if isinstance(value, list)}
    if len(lengths) > 1 or 0 in lengths:
        raise RuntimeError(f"{operation} needs lists of one length, not empty, but got {lengths}")

    results = []
    for i in range(lengths.pop()):
        own = [value[i] if isinstance(value, list) else value for value in args]
        results.append(function(*own[:3], value=own[3]) if has_value else function(*own, **kwargs))
    if out is not None:
        results = [t.resize_(r.shape).copy_(r) for t, r in zip(out, results, strict=True)]
    if operation._schema.returns:
        return results
    _note_writes(results)
    return None


def _gradient(grad: Tensor, scale: Tensor | None, maximize: bool) -> Tensor:
    """The fused kernels leave the unscaled gradient behind."""
    grad = grad if scale is None else grad.div_(scale.reshape(()))
    return -grad if maximize else grad


@whole("_fused_adam_ _fused_adamw_")
def adam(
    operation: Operation,
    parameters: list[Tensor],
    grads: list[Tensor],
    means: list[Tensor],
    squares: list[Tensor],
    peaks: list[Tensor],
    steps: list[Tensor],
    *,
    lr: Tensor | float,
    beta1: float,
    beta2: float,
    weight_decay: float,
    eps: float,
    amsgrad: bool,
    maximize: bool,
    grad_scale: Tensor | None = None,
    found_inf: Tensor | None = None,
) -> None:
    if found_inf is not None and found_inf.item():
        return
    rate = float(lr)
    for i, parameter in enumerate(parameters):
        grad = _gradient(grads[i], grad_scale, maximize)
        if weight_decay and name_of(operation) == "_fused_adamw_":
            parameter.mul_(1 - rate * weight_decay)
        elif weight_decay:
            grad = grad.add(parameter, alpha=weight_decay)
        means[i].lerp_(grad, 1 - beta1)
        square = squares[i].mul_(beta2).addcmul_(grad, grad, value=1 - beta2)
        if amsgrad:
            square = peaks[i].clamp_min_(square)
        first, second = (1 - float(sb.pow(beta, steps[i].item())) for beta in (beta1, beta2))
        denominator = square.sqrt().div_(float(sb.sqrt(second))).add_(eps)
        parameter.addcdiv_(means[i], denominator, value=-(rate / first))
    _note_writes(parameters, means, squares, peaks)


@whole("_fused_sgd_")
def sgd(
    _: Operation,
    parameters: list[Tensor],
    grads: list[Tensor],
    velocities: list[Tensor],
    *,
    weight_decay: float,
    momentum: float,
    lr: Tensor | float,
    dampening: float,
    nesterov: bool,
    maximize: bool,
    is_first_step: bool,
    grad_scale: Tensor | None = None,
    found_inf: Tensor | None = None,
) -> None:
    if found_inf is not None and found_inf.item():
        return
    for i, parameter in enumerate(parameters):
        grad = _gradient(grads[i], grad_scale, maximize)
        if weight_decay:
            grad = grad.add(parameter, alpha=weight_decay)
        if momentum:
            if is_first_step:
                velocities[i].copy_(grad)
            else:
                velocities[i].mul_(momentum).add_(grad, alpha=1 - dampening)
            grad = grad.add(velocities[i], alpha=momentum) if nesterov else velocities[i]
        parameter.add_(grad, alpha=-float(lr))
    _note_writes(parameters, velocities)


@whole("_fused_adagrad_")
def adagrad(
    _: Operation,
    parameters: list[Tensor],
    grads: list[Tensor],
    squares: list[Tensor],
    steps: list[Tensor],
    *,
    lr: Tensor | float,
    lr_decay: float,
    weight_decay: float,
    eps: float,
    maximize: bool,
    grad_scale: Tensor | None = None,
    found_inf: Tensor | None = None,
) -> None:
    if found_inf is not None and found_inf.item():
        return
    for parameter, grad, square, step in zip(parameters, grads, squares, steps, strict=True):
        grad = _gradient(grad, grad_scale, maximize)
        if weight_decay:
            grad = grad.add(parameter, alpha=weight_decay)
        denominator = square.addcmul_(grad, grad).sqrt().add_(eps)
        rate = float(lr) / (1 + (step.item() - 1) * lr_decay)
        parameter.addcdiv_(grad, denominator, value=-rate)
    _note_writes(parameters, squares)


@whole("_amp_foreach_non_finite_check_and_unscale_")
def unscale(_: Operation, grads: list[Tensor], found_inf: Tensor, inverse_scale: Tensor) -> None:
    for grad in grads:
        found_inf.masked_fill_(~grad.isfinite().all(), 1)
        grad.mul_(inverse_scale.reshape(()))
    _note_writes(grads, found_inf)


@whole("_amp_update_scale_")
def update_scale(operation: Operation, *args: Any) -> Any:
    """The kernel multiplies one positive number by another, with no sum for it to fuse with."""
    with unrouted():
        return operation(*args)
