"""Sums, statistics, norms, scans and softmax."""

import functools
import math
from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor

import samebits as sb

from .. import bridge
from ..context import unrouted
from ..definitions import also_complex, complex_sequence, primitive, sequence

Dims = Sequence[int] | int | None


def _axes(x: Tensor, dim: Dims) -> Any:
    """To PyTorch, no dimensions mean all of them, and a scalar has a dimension 0."""
    if isinstance(dim, int):
        return dim if x.ndim else None
    if not (dim and x.ndim):
        return None
    return dim[0] if len(dim) == 1 else tuple(dim)


def _reduce(
    function: Callable[..., Any],
    out: Tensor,
    x: Tensor,
    dim: Dims = None,
    keepdim: bool = False,
    *,
    dtype: torch.dtype | None = None,
) -> Tensor:
    """As in PyTorch, the terms are first converted to the result's dtype."""
    return _reduce_as_is(function, out, bridge.cast(x, out.dtype), dim, keepdim)


def _reduce_as_is(
    function: Callable[..., Any], out: Tensor, x: Tensor, dim: Dims, keepdim: bool
) -> Tensor:
    return bridge.compute(function, out, x, axis=_axes(x, dim), keepdims=keepdim)


def _measure(
    function: Callable[..., Any], out: Tensor, x: Tensor, dim: Dims, keepdim: bool
) -> Tensor:
    """For a result that is real even if the terms are complex."""
    x = bridge.cast(x, out.dtype.to_complex() if x.is_complex() else out.dtype)
    return _reduce_as_is(function, out, x, dim, keepdim)


_PLAIN: dict[str, Callable[..., Any]] = {
    "sum": sb.sum,
    "nansum": sb.nansum,
    "mean": sb.mean,
    "prod": sb.prod,
    "logsumexp": sb.logsumexp,
    "amax max.default max.unary_out": sb.max,
    "amin min.default min.unary_out": sb.min,
}
for _names, _function in _PLAIN.items():
    primitive(_names)(functools.partial(_reduce, _function))


def _spread(
    function: Callable[..., Any],
    out: Tensor,
    x: Tensor,
    dim: Dims = None,
    *,
    correction: float | None = None,
    keepdim: bool = False,
) -> Tensor:
    correction = 1 if correction is None else correction
    if correction == int(correction) >= 0:
        return _measure(functools.partial(function, ddof=int(correction)), out, x, dim, keepdim)
    count = x.numel() // max(out.numel(), 1)
    wide = _measure(sb.var, torch.empty_like(out, dtype=torch.float64), x, dim, keepdim)
    bridge.compute(sb.multiply, wide, wide, count)
    bridge.compute(sb.divide, wide, wide, max(count - correction, 0))
    return bridge.convert(out, bridge.compute(sb.sqrt, wide, wide) if function is sb.std else wide)


primitive("var")(functools.partial(_spread, sb.var))
primitive("std")(functools.partial(_spread, sb.std))


@sequence("var_mean", widen=False)
def var_mean(x: Tensor, dim: Any = None, **options: Any) -> tuple[Tensor, Tensor]:
    return x.var(dim, **options), x.mean(dim)


@sequence("std_mean", widen=False)
def std_mean(x: Tensor, dim: Any = None, **options: Any) -> tuple[Tensor, Tensor]:
    return x.std(dim, **options), x.mean(dim)


@sequence("aminmax")
def aminmax(x: Tensor, *, dim: int | None = None, keepdim: bool = False) -> tuple[Tensor, Tensor]:
    dims = () if dim is None else dim
    return x.amin(dims), x.amax(dims)


@sequence("trace", widen=False)
def trace(x: Tensor) -> Tensor:
    return x.diagonal().sum()


@sequence("linalg__powsum")
def power_sum(
    x: Tensor, order: float = 2, dim: Any = None, keepdim: bool = False, *, dtype: Any = None
) -> Tensor:
    return x.to(bridge.widest_dtype(x.dtype)).abs().pow(order).sum(dim)


@sequence("linalg_vector_norm norm", widen=False, takes_layout=True)
def vector_norm(
    result: Any,
    x: Tensor,
    order: float | None = 2,
    dim: Any = None,
    keepdim: bool = False,
    *,
    dtype: Any = None,
) -> Tensor:
    x = x.to(result.dtype.to_complex() if x.is_complex() else result.dtype)
    if order is None or order == 2:
        with unrouted():
            return _reduce_as_is(sb.norm, result.empty(), x, dim, keepdim)
    if order == 0:
        return (x != 0).sum(dim)
    if order == 1 or (order > 0 and not x.numel()):
        return x.abs().sum(dim)
    if math.isinf(order):
        return (torch.amax if order > 0 else torch.amin)(x.abs(), dim or ())
    return power_sum(x, order, dim).pow(1 / order)


@sequence("dist")
def dist(x: Tensor, y: Tensor, order: float = 2) -> Any:
    return torch.linalg.vector_norm(x - y, order)


@sequence("renorm")
def renorm(x: Tensor, order: float, dim: int, largest: float) -> Tensor:
    others = [axis for axis in range(x.ndim) if axis != dim % x.ndim]
    norms = torch.linalg.vector_norm(x, order, others, keepdim=True)
    guard = 1e-7  # PyTorch's
    return x * torch.where(norms > largest, torch.div(largest, norms + guard), 1.0)


def _along(
    function: Callable[..., Any], out: Tensor, x: Tensor, dim: int, *_: Any, **__: Any
) -> None:
    if x.numel():
        x = bridge.cast(x, out.dtype)
        bridge.compute(function, torch.atleast_1d(out), torch.atleast_1d(x), axis=dim)  # type: ignore[no-untyped-call]


primitive("cumsum")(functools.partial(_along, sb.cumsum))
primitive("_softmax softmax")(functools.partial(_along, sb.softmax))
primitive("_log_softmax log_softmax")(functools.partial(_along, sb.log_softmax))


def _scan(combine: Callable[[Tensor, Tensor], Tensor], x: Tensor, dim: int) -> Tensor:
    """Hillis and Steele's scan, in float64: each item takes in the one 1, 2, 4… places before."""
    x, distance = x.to(bridge.widest_dtype(x.dtype)), 1
    while x.ndim and distance < x.shape[dim]:
        rest = x.shape[dim] - distance
        combined = combine(x.narrow(dim, 0, rest), x.narrow(dim, distance, rest))
        x, distance = torch.cat([x.narrow(dim, 0, distance), combined], dim), 2 * distance
    return x


@sequence("cumprod")
def cumprod(x: Tensor, dim: int, *, dtype: torch.dtype | None = None) -> Tensor:
    return _scan(torch.mul, x.to(dtype or x.dtype), dim)


@sequence("logcumsumexp _logcumsumexp")
def logcumsumexp(x: Tensor, dim: int) -> Tensor:
    return _scan(torch.logaddexp, x, dim)


@complex_sequence("prod")
def complex_prod(
    x: Tensor, dim: int | None = None, keepdim: bool = False, *, dtype: torch.dtype | None = None
) -> Tensor:
    """The contract's tree, in complex128."""
    x = x.to(dtype or x.dtype).to(torch.complex128)
    x = x.flatten() if dim is None or not x.ndim else x.movedim(dim, 0)
    while (count := len(x)) > 1:
        x = torch.cat([x[: count - 1 : 2] * x[1::2], x[count - count % 2 :]])
    return x[0] if count else x.new_ones(x.shape[1:])


@complex_sequence("logsumexp")
def complex_logsumexp(x: Tensor, dim: list[int], keepdim: bool = False) -> Tensor:
    x = x.to(torch.complex128)
    shift = x.real.amax(dim, keepdim=True).nan_to_num(0, 0, 0) if x.numel() else 0
    return (x - shift).exp().sum(dim, keepdim=True).log() + shift


@sequence("_safe_softmax", widen=False)
def safe_softmax(x: Tensor, dim: int, dtype: torch.dtype | None = None) -> Tensor:
    """A row that is all masked gives zeros."""
    y = x.softmax(dim, dtype=dtype)
    return y.masked_fill_(x.amax(dim, keepdim=True).isneginf(), 0) if x.numel() else y


@sequence("_softmax_backward_data")
def softmax_backward(grad: Tensor, y: Tensor, dim: int, _dtype: torch.dtype) -> Tensor:
    return y * (grad - (grad * y).sum(dim, keepdim=True))


@sequence("_log_softmax_backward_data")
def log_softmax_backward(grad: Tensor, y: Tensor, dim: int, _dtype: torch.dtype) -> Tensor:
    return torch.addcmul(grad, y.exp(), -grad.sum(dim, keepdim=True))


also_complex("softmax log_softmax")  # with a real dtype
also_complex("sum nansum mean var std var_mean std_mean trace cumsum cumprod")
also_complex("logcumsumexp _logcumsumexp linalg__powsum linalg_vector_norm norm dist renorm")
