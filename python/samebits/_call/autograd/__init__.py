"""Calls on tensors that autograd tracks, or a transform such as vmap. Importing this imports torch.

The arguments are first given one rank, by views, and then go to the rule of the call's family.
"""

import math
from typing import Any

import torch
from torch import Tensor

from ..._plans.call import NO_AXIS, Call, Outline, Shape
from ..._plans.codes import Family
from ..execution import outline_of
from .arguments import as_tensor, blank_array, device_among, refuse_out, rounded, with_rank
from .linear import Multiplying, Scanning
from .steps import Elementwise, Normalising, Reducing, masked


def _aligned(x: Tensor, own_axes: Shape) -> Tensor:
    """With an axis for each axis of the terms."""
    if own_axes == tuple(range(x.ndim)):
        return x
    shape = [1 if axis == NO_AXIS else x.shape[axis] for axis in own_axes]
    return x.permute([axis for axis in own_axes if axis != NO_AXIS]).reshape(shape)


def _product(call: Call, a: Tensor, b: Tensor) -> Tensor:
    if call.operation.family is Family.MATMUL:
        b = b.unsqueeze(-1) if b.ndim == 1 else b
        a, b = (with_rank(x, max(a.ndim, b.ndim)) for x in (a, b))
    elif a.ndim and b.ndim:
        b = b.movedim(max(b.ndim - 2, 0), 0)
        a = a.reshape(math.prod(a.shape[:-1]), a.shape[-1])
        b = b.reshape(b.shape[0], math.prod(b.shape[1:]))
    else:
        a, b = a.reshape(a.numel(), 1), b.reshape(1, b.numel())
    return Multiplying(call._replace(operation=call.operation._replace(family=Family.MATMUL)))(a, b)


def _over_terms(call: Call, outline: Outline, inputs: list[Tensor], mask: Tensor | None) -> Tensor:
    family, rank = call.operation.family, len(outline.terms_shape)
    axes = tuple(axis - rank for axis, flag in enumerate(outline.reduced) if flag)
    if call.operation.skip_nan:
        mask = ~inputs[0].isnan() if mask is None else mask & ~inputs[0].isnan()
    inputs = [masked(mask, x) for x in inputs]
    if family is Family.MAP:
        return masked(mask, Elementwise(call)(*inputs))

    inputs += [] if mask is None else [mask]
    if family is Family.SCAN and call.axis is None:
        flat = (x.expand(outline.terms_shape).reshape(-1) for x in inputs)
        return Scanning(call._replace(axis=-1))(*flat)
    if family is Family.SCAN:
        return Scanning(call._replace(axis=axes[0]))(*inputs)
    if family is Family.NORMALISE:
        return Normalising(call._replace(axis=axes))(*inputs)
    if family is Family.VECDOT:
        return Reducing(call._replace(axis=axes[0], keepdims=True))(inputs[0].conj(), *inputs[1:])
    return Reducing(call._replace(axis=axes, keepdims=True))(*inputs)


def perform_tracked(call: Call) -> Any:
    refuse_out(call.out)
    device = device_among(*call.arguments.values())
    values = {name: as_tensor(value, name, device) for name, value in call.arguments.items()}
    outline = outline_of(call.with_arguments({n: blank_array(x, n) for n, x in values.items()}))
    call = call._replace(format=outline.format)
    if values.get("where") is False:
        values["where"] = torch.tensor(False, device=device)
    tensors = [
        x if isinstance(x, Tensor) else rounded(x, outline.number_format, device)
        for x in values.values()
    ]
    if call.operation.family in (Family.MATMUL, Family.DOT):
        result = _product(call, *tensors)
    else:
        tensors = list(map(_aligned, tensors, outline.own_axes))
        mask = tensors.pop() if "where" in values else None
        result = _over_terms(call, outline, tensors, mask)
    return result if result.shape == outline.shape else result.reshape(outline.shape)
