"""Scaled dot-product attention, by one sequence on every device."""

import math
from typing import Any

import torch
from torch import Tensor
from torch.autograd import forward_ad

from ... import watch
from .. import bridge
from ..context import unrouted
from ..definitions import composite
from ..mode import current_method
from ..rehearsal import ArgumentCheck
from .attention_blocks import Attention

aten = torch.ops.aten

_check = ArgumentCheck(aten.scaled_dot_product_attention.default)

# Up to this many scores in a matrix, autograd keeps them: that is quicker than making them again.
_MOST_SCORES_KEPT = 1 << 20


def _formula(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    mask: Tensor | None,
    is_causal: bool,
    scale: float,
    dropout: float = 0.0,
) -> Tensor:
    """dropout(softmax((query·keyᵀ)·scale + mask))·value"""
    scores = (query @ key.mT) * scale
    if is_causal:
        future = torch.ones(scores.shape[-2:], dtype=torch.bool, device=scores.device).triu(1)
        scores = scores.masked_fill(future, -math.inf)
    if mask is not None:
        is_flags = mask.dtype == torch.bool
        scores = torch.where(mask, scores, -math.inf) if is_flags else scores + mask
    return torch.dropout(aten._safe_softmax(scores, -1), dropout, True) @ value


def _in_blocks(*arguments: Any) -> Tensor:
    method = current_method()
    with unrouted():
        return Attention(*arguments, method).output()  # type: ignore[call-arg]


class _InBlocks(torch.autograd.Function):
    """Where one tensor has several roles, its gradients are added in the order of the inputs.

    So these come in the order in which the formula's gradients would, and the key is transposed.
    """

    @staticmethod
    def forward(ctx: Any, value: Tensor, query: Tensor, keys: Tensor, *rest: Any) -> Tensor:
        mask, *ctx.options = rest
        ctx.save_for_backward(query, keys, value, mask)
        return _in_blocks(query, keys.mT, value, *rest)

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
        query, keys, value, mask = ctx.saved_tensors
        if torch.is_grad_enabled() or not _are_plain(grad):  # autograd or vmap must see the steps
            _, pull_back = torch.func.vjp(
                lambda *inputs: _formula(*inputs, mask, *ctx.options), query, keys.mT, value
            )[:2]
            grads = pull_back(grad)
        else:
            attention = Attention(query, keys.mT, value, mask, *ctx.options, current_method())  # type: ignore[call-arg]
            with unrouted():
                grads = attention.gradients(grad)
        return grads[2], grads[0], grads[1].mT, None, None, None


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


def _suits_blocks(query: Tensor, key: Tensor, value: Tensor, mask: Tensor | None) -> bool:
    if mask is not None and (mask.requires_grad or not _are_plain(mask)):
        return False
    return (
        _are_plain(query, key, value)
        and query.dtype in bridge.FLOATS
        and query.shape[:-2] == key.shape[:-2] == value.shape[:-2]
    )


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
    options = mask, is_causal, 1 / math.sqrt(query.shape[-1] or 1) if scale is None else scale
    if not dropout and _suits_blocks(query, key, value, mask):
        if not (torch.is_grad_enabled() and any(x.requires_grad for x in (query, key, value))):
            return _in_blocks(query, key, value, *options).to(dtype)
        if query.shape[-2] * key.shape[-2] > _MOST_SCORES_KEPT:
            return _InBlocks.apply(value, query, key.mT, *options).to(dtype)  # type: ignore[no-untyped-call]
    return _formula(query, key, value, *options, dropout).to(dtype)
