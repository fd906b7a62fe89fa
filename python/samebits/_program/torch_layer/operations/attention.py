"""Scaled dot-product attention, by one sequence on every device."""

import dataclasses
import math
from typing import Any

import torch
from torch import Tensor
from torch.autograd import forward_ad

from ... import watch
from .. import bridge
from ..definitions import composite
from ..mode import current_method
from ..rehearsal import ArgumentCheck
from .attention_blocks import Attention

aten = torch.ops.aten

_check = ArgumentCheck(aten.scaled_dot_product_attention.default)

# Up to this many scores in a matrix, autograd keeps them: that is quicker than making them again.
_MOST_SCORES_KEPT = 1 << 20


def _formula(inputs: Attention, dropout: float = 0.0) -> Tensor:
    """dropout(softmax((query·keyᵀ)·scale + mask))·value"""
    scores, mask = (inputs.query @ inputs.key.mT) * inputs.scale, inputs.mask
    if inputs.is_causal:
        future = torch.ones(scores.shape[-2:], dtype=torch.bool, device=scores.device).triu(1)
        scores = scores.masked_fill(future, -math.inf)
    if mask is not None:
        is_flags = mask.dtype == torch.bool
        scores = torch.where(mask, scores, -math.inf) if is_flags else scores + mask
    return torch.dropout(aten._safe_softmax(scores, -1), dropout, True) @ inputs.value


def _gradients_by_formula(inputs: Attention, grad: Tensor) -> list[Any]:
    """For a backward pass whose own steps must be seen, by autograd or by vmap."""
    is_recorded = torch.is_grad_enabled()
    with torch.enable_grad():
        query, key, value = roles = [x.view_as(x) for x in (inputs.query, inputs.key, inputs.value)]
        result = _formula(dataclasses.replace(inputs, query=query, key=key, value=value))
    wanted = [x for x in roles if x.requires_grad]
    grads = iter(torch.autograd.grad(result, wanted, grad, create_graph=is_recorded))
    return [next(grads) if x.requires_grad else None for x in roles]


class _InBlocks(torch.autograd.Function):
    """Where one tensor has several roles, its gradients are added in the order of the inputs.

    So these come in the order in which the formula's gradients would, and the key is transposed.
    """

    @staticmethod
    def forward(ctx: Any, value: Tensor, query: Tensor, keys: Tensor, inputs: Attention) -> Tensor:
        ctx.save_for_backward(query, keys, value, inputs.mask)
        ctx.is_causal, ctx.scale = inputs.is_causal, inputs.scale
        return inputs.output()

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
        query, keys, value, mask = ctx.saved_tensors
        with torch.enable_grad():
            key = keys.mT
        inputs = Attention(query, key, value, mask, ctx.is_causal, ctx.scale, current_method())
        if torch.is_grad_enabled() or not _are_plain(grad):
            query_grad, key_grad, value_grad = _gradients_by_formula(inputs, grad)
        else:
            query_grad, key_grad, value_grad = inputs.gradients(grad)
        return value_grad, query_grad, None if key_grad is None else key_grad.mT, None


def _are_plain(*tensors: Tensor) -> bool:
    """Whether they have values in memory, and nothing but autograd watches their operations."""
    is_watched = (
        torch._C._len_torch_dispatch_stack() > 1
        or torch._C._are_functorch_transforms_active()
        or forward_ad._current_level >= 0
        or watch.is_tracing()
    )
    return not is_watched and all(
        type(x) in (Tensor, torch.nn.Parameter)
        and (x.is_cpu or x.is_cuda)
        and x.layout == torch.strided
        and not (x.is_nested or torch._C._functorch.is_legacy_batchedtensor(x))
        and x.numel()
        for x in tensors
    )


def _suits_blocks(inputs: Attention) -> bool:
    query, key, value, mask = inputs.query, inputs.key, inputs.value, inputs.mask
    if mask is not None and (mask.requires_grad or not _are_plain(mask)):
        return False
    return (
        _are_plain(query, key, value)
        and query.dtype in bridge.FLOATS
        and query.shape[:-2] == key.shape[:-2] == value.shape[:-2]
    )


def _keeps_scores(query: Tensor, key: Tensor) -> bool:
    """Where PyTorch keeps them, a program may take second derivatives, whose bits would change."""
    is_fused_in_pytorch = query.ndim == 4 and torch._C._get_flash_sdp_enabled()
    return not is_fused_in_pytorch or query.shape[-2] * key.shape[-2] <= _MOST_SCORES_KEPT


@composite("scaled_dot_product_attention")
def attention(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    mask: Tensor | None = None,
    dropout: float = 0.0,
    is_causal: bool = False,
    *,
    scale: float | None = None,
    enable_gqa: bool = False,
) -> Any:
    _check(query, key, value, mask, 0.0, is_causal, enable_gqa=enable_gqa)
    dtype = query.dtype
    query, key, value = (x.to(bridge.working_dtype(dtype)) for x in (query, key, value))
    if enable_gqa:
        key, value = (x.repeat_interleave(query.shape[-3] // x.shape[-3], -3) for x in (key, value))
    if scale is None:
        scale = 1 / math.sqrt(query.shape[-1] or 1)
    inputs = Attention(query, key, value, mask, is_causal, scale, current_method())
    if not dropout and _suits_blocks(inputs):
        if not (torch.is_grad_enabled() and any(x.requires_grad for x in (query, key, value))):
            return inputs.output().to(dtype)
        if not _keeps_scores(query, key):
            return _InBlocks.apply(value, query, key.mT, inputs).to(dtype)  # type: ignore[no-untyped-call]
    return _formula(inputs, dropout).to(dtype)
