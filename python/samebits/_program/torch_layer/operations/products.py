"""Matrix products, and what is built on one."""

import math
from typing import Any

import torch
from torch import Tensor

import samebits as sb

from .. import bridge
from ..context import COMPOSITE_KEY, current
from ..definitions import composite, primitive, sequence
from . import arithmetic

aten = torch.ops.aten


@primitive("mm bmm mv dot vdot")
def product(out: Tensor, a: Tensor, b: Tensor, _dtype: torch.dtype | None = None) -> Tensor:
    return bridge.compute(sb.matmul, out, a, b, method=current.matmul)


def _plus(x: Tensor, term: Tensor, beta: float, alpha: float) -> Tensor:
    """fma(beta, x, alpha·term), in the memory of `term`. With no beta, x is not read."""
    term = term if alpha == 1 else term.mul_(alpha)
    return term.add_(x, alpha=beta) if beta else term


@primitive("addmm baddbmm addmv")
def add_product(
    out: Tensor,
    x: Tensor,
    a: Tensor,
    b: Tensor,
    _dtype: Any = None,
    *,
    beta: float = 1,
    alpha: float = 1,
) -> Tensor:
    """As `_plus`, in float32 for 16-bit factors, which are read where they lie."""
    needs_scratch = out.dtype in bridge.NARROW or out is x
    term = torch.empty_like(out, dtype=bridge.working_dtype(out.dtype)) if needs_scratch else out
    product(term, a, b)
    if alpha != 1:
        arithmetic.mul(term, term, alpha)
    if beta:
        arithmetic.add(term, term, x, beta)
    return bridge.convert(out, term) if needs_scratch else out


@composite("linear")
@sequence("linear.out", widen=False)
def linear(x: Tensor, weight: Tensor, bias: Tensor | None = None) -> Any:
    """One `addmm`. PyTorch takes that only if x is contiguous, and else rounds before the bias."""
    if bias is not None and x.dtype in bridge.NARROW and x.ndim != 2 and _fits(x, weight, bias):
        shape, rows = (*x.shape[:-1], len(weight)), math.prod(x.shape[:-1])
        bias = bias if bias.ndim < 2 else bias.expand(shape).reshape(rows, len(weight))
        return torch.addmm(bias, x.reshape(rows, x.shape[-1]), weight.t()).view(shape)
    return aten.linear.default._op_dk(COMPOSITE_KEY, x, weight, bias)


def _fits(x: Tensor, weight: Tensor, bias: Tensor) -> bool:
    is_dense = x.layout == weight.layout == torch.strided and not x.is_nested
    return is_dense and weight.ndim == 2 and 0 < x.ndim >= bias.ndim and bias.dtype == x.dtype


@sequence("_int_mm", widen=False, integers=True)
def integer_product(a: Tensor, b: Tensor) -> Tensor:
    """Sums of products of bytes are exact in float64. oneDNN's saturate on some CPUs."""
    return a.double().mm(b.double()).long()


@sequence("addbmm")
def addbmm(x: Tensor, a: Tensor, b: Tensor, *, beta: float = 1, alpha: float = 1) -> Tensor:
    return _plus(x, a.transpose(0, 1).flatten(1).mm(b.flatten(0, 1)), beta, alpha)


@sequence("addr", takes_layout=True)
def addr(
    result: Any, x: Tensor, a: Tensor, b: Tensor, *, beta: float = 1, alpha: float = 1
) -> Tensor:
    return _plus(x, a[:, None].to(bridge.working_dtype(result.dtype)) * b, beta, alpha)


@sequence("_trilinear")
def trilinear(*arguments: Any) -> Tensor:
    factors, new_axes, summed = list(arguments[:3]), arguments[3:6], arguments[6]
    for i, axes in enumerate(new_axes):
        rank = factors[i].ndim + len(axes)
        for axis in sorted(axis % rank for axis in axes):
            factors[i] = factors[i].unsqueeze(axis)
    terms: Tensor = factors[0] * factors[1] * factors[2]
    return terms.sum(summed) if summed else terms


@sequence("_euclidean_dist")
def euclidean_distances(x: Tensor, y: Tensor) -> Tensor:
    squares = (x * x).sum(-1, keepdim=True) + (y * y).sum(-1).unsqueeze(-2)
    return squares.sub(x @ y.mT, alpha=2).clamp(min=0).sqrt()


@sequence("_cdist_forward")
def distances(x: Tensor, y: Tensor, order: float, _mode: int | None) -> Any:
    return torch.linalg.vector_norm(x.unsqueeze(-2) - y.unsqueeze(-3), order, -1)


@sequence("_cdist_backward")
def distances_backward(
    grad: Tensor, x: Tensor, y: Tensor, order: float, lengths: Tensor
) -> Tensor | None:
    if order == 0 or not grad.numel():
        return None
    differences, lengths = x.unsqueeze(-2) - y.unsqueeze(-3), lengths.unsqueeze(-1)
    sizes = differences.abs()
    slopes = sizes == lengths if math.isinf(order) else (sizes / lengths).pow(order - 1)
    terms = grad.unsqueeze(-1) * differences.sign() * slopes
    return torch.where(sizes == 0, 0.0, terms).sum(-2)


@sequence("linalg_cross")
def cross(a: Tensor, b: Tensor, *, dim: int = -1) -> Tensor:
    return a.roll(-1, dim) * b.roll(1, dim) - a.roll(1, dim) * b.roll(-1, dim)
