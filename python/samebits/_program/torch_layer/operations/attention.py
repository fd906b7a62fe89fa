"""Scaled dot-product attention, by one sequence on every device."""

import math

import torch
from torch import Tensor

from .. import bridge
from ..definitions import composite
from ..rehearsal import ArgumentCheck

aten = torch.ops.aten

_check = ArgumentCheck(aten.scaled_dot_product_attention.default)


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
) -> Tensor:
    """dropout(softmax((query·keyᵀ)·scale + mask))·value"""
    _check(query, key, value, mask, 0.0, is_causal, enable_gqa=enable_gqa)
    dtype = query.dtype
    query, key, value = (x.to(bridge.working_dtype(dtype)) for x in (query, key, value))
    if enable_gqa:
        key, value = (x.repeat_interleave(query.shape[-3] // x.shape[-3], -3) for x in (key, value))
    if scale is None:
        scale = 1 / math.sqrt(query.shape[-1] or 1)
    scores = (query @ key.mT) * scale
    if is_causal:
        future = torch.ones(scores.shape[-2:], dtype=torch.bool, device=scores.device).triu(1)
        scores = scores.masked_fill(future, -math.inf)
    if mask is not None:
        is_flags = mask.dtype == torch.bool
        scores = torch.where(mask, scores, -math.inf) if is_flags else scores + mask
    weights = torch.dropout(aten._safe_softmax(scores, -1), dropout, True)
    return (weights @ value).to(dtype)
