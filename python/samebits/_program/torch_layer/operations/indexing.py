"""Writes through indices. What lands on one place is summed exactly, with what is there."""

import functools
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

import samebits as sb

from .. import admitted, bridge
from ..calls import require_support
from ..context import Operation, is_inexact, native, unrouted
from ..definitions import composite, sequence, whole
from ..layouts import Layout
from ..rehearsal import Signature, rehearse

aten = torch.ops.aten


def _add_at(target: Tensor, indices: Sequence[Tensor | None], values: Tensor) -> Tensor:
    with unrouted():
        if target.is_complex():
            values = values.to(target.dtype).resolve_conj()
            for part in (torch.real, torch.imag):
                _add_at(part(target), indices, part(values))
            return target
        subscript = tuple(
            slice(None) if index is None else bridge.as_operand(index.to(target.device))
            for index in indices
        )
        if not values.is_floating_point():
            values = bridge.cast(values, torch.float64)
        sb.add_at(bridge.as_operand(target), subscript, bridge.as_operand(values.to(target.device)))
    return target


def summed_into(shape: Sequence[int], indices: Sequence[Tensor], values: Tensor) -> Tensor:
    """Zeros, plus the values at these indices of the last axes."""
    leading = [None] * (len(shape) - len(indices))
    return _add_at(values.new_zeros(shape), [*leading, *indices], values)


def _refuse_negative(index: Tensor) -> None:
    """samebits, like NumPy, would count it from the end."""
    if index.numel() and index.min() < 0:
        raise IndexError("an index is negative")


def _line(x: Tensor) -> Tensor:
    return x if x.ndim else x.unsqueeze(0)


@sequence("index_add", widen=False)
def index_add(x: Tensor, dim: int, index: Tensor, source: Tensor, *, alpha: float = 1) -> Tensor:
    _refuse_negative(index)
    x, terms = _line(x), _line(source if alpha == 1 else source * alpha)
    return _add_at(x.clone(), [*[None] * (dim % x.ndim), _line(index)], terms)


@sequence("scatter_add", widen=False)
def scatter_add(x: Tensor, dim: int, index: Tensor, source: Tensor) -> Tensor:
    if not index.numel():
        return x
    _refuse_negative(index)
    x, index = _line(x), _line(index)
    grid = [
        torch.arange(length, device=x.device).view(-1, *[1] * (index.ndim - 1 - axis))
        for axis, length in enumerate(index.shape)
    ]
    grid[dim] = index
    return _add_at(x.clone(), grid, _line(source)[tuple(map(slice, index.shape))])


def _scatter_product(x: Tensor, dim: int, index: Tensor, source: Tensor) -> Tensor:
    """In float64. Each place's factors pair up as in the contract's tree, and x's comes last."""
    if not index.numel():
        return x
    wide, index = torch.promote_types(x.dtype, torch.float64), _line(index)
    everywhere = _line(torch.arange(x.numel(), device=x.device).view(x.shape))
    places, order = everywhere.gather(dim, index).flatten().sort(stable=True)
    factors = _line(source)[tuple(map(slice, index.shape))].flatten()[order].to(wide)
    while True:
        ranks = torch.arange(len(places), device=x.device) - torch.searchsorted(places, places)
        is_second = ranks % 2 == 1
        if not is_second.any():
            break
        factors = torch.where(is_second.roll(-1), factors * factors.roll(-1), factors)
        places, factors = places[~is_second], factors[~is_second]
    flat = x.flatten().to(wide)
    return flat.index_put((places,), factors * flat[places]).view(x.shape).to(x.dtype)


@sequence("scatter_reduce", widen=False)
def scatter_reduce(
    x: Tensor, dim: int, index: Tensor, source: Tensor, reduce: str, *, include_self: bool = True
) -> Tensor:
    if reduce in ("amax", "amin", "max", "min"):
        extremes: Tensor = native(
            aten.scatter_reduce, x, dim, index, source, reduce, include_self=include_self
        )
        return extremes + 0  # which zero or NaN wins would depend on the order
    if reduce == "prod":
        return _scatter_product(x if include_self else x.scatter(dim, index, 1), dim, index, source)
    total = (x if include_self else x.scatter(dim, index, 0)).scatter_add(dim, index, source)
    if reduce == "sum":
        return total
    counts = torch.full_like(x, include_self, dtype=torch.int64)
    return total / counts.scatter_add(dim, index, torch.ones_like(index)).clamp(min=1)


@sequence("index_reduce", widen=False)
def index_reduce(
    x: Tensor, dim: int, index: Tensor, source: Tensor, reduce: str, *, include_self: bool = True
) -> Tensor:
    x, source = _line(x), _line(source)
    index = index.long().view(-1, *[1] * (x.ndim - 1 - dim % x.ndim)).expand_as(source)
    return x.scatter_reduce(dim, index, source, reduce, include_self=include_self)


_signature = functools.cache(Signature)


def _check(operation: Operation, *args: Any, **kwargs: Any) -> None:
    """Raises what PyTorch's kernel would, for these indices and overlaps."""
    rehearse(_signature(operation), args, kwargs)


def _delivered(operation: Operation, result: Tensor, x: Tensor, out: Tensor | None) -> Tensor:
    if out is not None:
        return out.resize_(result.shape).copy_(result)
    return x.copy_(result) if operation._schema.is_mutable else result


@whole("scatter index_copy")
def overwrite(operation: Operation, *args: Any, **kwargs: Any) -> Any:
    x, reduce = args[0], kwargs.get("reduce")
    if reduce is None or not is_inexact(x):
        with unrouted():
            return admitted.in_order(operation, *admitted.with_numbers_rounded(args, {}), **kwargs)
    _, dim, index, source = args
    _check(operation, *args, **kwargs)
    source = source if isinstance(source, Tensor) else x.new_full(index.shape, source)
    if reduce == "add":
        result = x.scatter_add(dim, index, source)
    else:
        result = x.scatter_reduce(dim, index, source, "prod")
    return _delivered(operation, result, x, kwargs.get("out"))


@whole("index_put _index_put_impl _unsafe_index_put")
def index_put(
    operation: Operation,
    x: Tensor,
    indices: list[Tensor | None],
    values: Tensor,
    accumulate: bool = False,
    *unsafe: bool,
    **out: Tensor,
) -> Any:
    if not (accumulate and is_inexact(x)) or x.is_meta:
        with unrouted():
            return admitted.in_order(operation, x, indices, values, accumulate, *unsafe, **out)
    require_support([x, values])
    _check(operation, x, indices, values, **out)
    masks_as_bool = [i.bool() if i is not None and i.dtype == torch.uint8 else i for i in indices]
    extra_axes = max(values.ndim - aten.index(x, masks_as_bool).ndim, 0)
    total = _add_at(x.clone(), masks_as_bool, values.reshape(values.shape[extra_axes:]))
    return _delivered(operation, total, x, out.get("out"))


def _clamped(x: Tensor, indices: list[Tensor | None]) -> list[Tensor | None]:
    """Where a mask is false, an index may be out of range."""
    pairs = zip(indices, x.shape, strict=False)
    return [None if index is None else index.clamp(-n, n - 1) for index, n in pairs]


@sequence("_unsafe_masked_index", widen=False, takes_layout=True)
def masked_index(
    result: Layout, x: Tensor, mask: Tensor, indices: list[Tensor | None], fill: float
) -> Tensor:
    if not x.numel():
        return x.new_full(result.shape, fill)
    values: Tensor = aten.index(x, _clamped(x, indices))
    return values.masked_fill(~mask, fill)


@sequence("_unsafe_masked_index_put_accumulate", widen=False)
def masked_accumulate(
    x: Tensor, mask: Tensor, indices: list[Tensor | None], values: Tensor
) -> Tensor:
    if not x.numel():
        return x
    total: Tensor = aten.index_put(x, _clamped(x, indices), values.masked_fill(~mask, 0), True)
    return total


@whole("put")
def put(
    operation: Operation,
    x: Tensor,
    index: Tensor,
    source: Tensor,
    accumulate: bool = False,
    **out: Tensor,
) -> Any:
    _check(operation, x, index, source, **out)
    result = x.clone()
    if index.numel():
        flat = x.flatten().index_put((index.flatten(),), source.flatten(), accumulate)
        result.copy_(flat.view(x.shape))
    return _delivered(operation, result, x, out.get("out"))


@whole("bincount")
def bincount(
    operation: Operation, index: Tensor, weights: Tensor | None = None, *args: Any, **kwargs: Any
) -> Any:
    with unrouted():
        counts = operation(index, weights, *args, **kwargs)
    if weights is None or not index.numel():
        return counts
    require_support([weights])
    return _add_at(counts.zero_(), [index], weights)


@sequence("embedding_dense_backward")
def embedding_backward(
    grad: Tensor, index: Tensor, rows: int, padding_row: int, by_frequency: bool
) -> Tensor:
    index, width = index.flatten(), grad.shape[-1]
    table = _add_at(grad.new_zeros(rows, width), [index], grad.reshape(len(index), width))
    if by_frequency:
        table /= index.bincount(minlength=rows).clamp(min=1).unsqueeze(1)
    if padding_row >= 0:
        table[padding_row] = 0
    return table


@whole("embedding_renorm_")
def embedding_renorm(
    _: Operation, table: Tensor, index: Tensor, largest: float, order: float
) -> Tensor:
    rows = index.flatten().long()
    return table.index_put_((rows,), table[rows].renorm(order, 0, largest))


@composite("embedding_bag.padding_idx")
def embedding_bag(
    table: Tensor,
    index: Tensor,
    offsets: Tensor,
    by_frequency: bool,
    mode: int,
    sparse: bool,
    weights: Tensor | None,
    includes_end: bool,
    padding_row: int | None,
) -> tuple[Tensor, ...]:
    """Only the first result has a meaning outside PyTorch's own backward pass."""
    if len(offsets) and (offsets[0] != 0 or offsets[-1] > len(index) or (offsets.diff() < 0).any()):
        raise RuntimeError("offsets must ascend from 0, and not pass the number of indices")
    count = len(offsets) - includes_end
    bags = (
        torch.searchsorted(offsets, torch.arange(len(index), device=index.device), right=True) - 1
    )
    kept = bags < count
    if padding_row is not None:
        kept &= index != padding_row % len(table)
    rows = torch.embedding(table, index[kept], -1, by_frequency, sparse)
    rows = rows if weights is None else rows * weights[kept].unsqueeze(1)
    places, reduce = bags[kept].unsqueeze(1).expand_as(rows), ("sum", "mean", "amax")[mode]
    start = table.new_zeros(count, table.shape[1])
    result = start.scatter_reduce(0, places, rows, reduce, include_self=False)
    return result, *(index.new_empty(0) for _ in range(3))


@sequence("unfold_backward")
def unfold_backward(grad: Tensor, shape: list[int], dim: int, size: int, step: int) -> Tensor:
    shape = shape or [1]
    dim %= len(shape)
    places = torch.arange(shape[dim], device=grad.device).unfold(0, size, step)
    if grad.ndim <= len(shape):  # that of a scalar
        return grad.sum()
    return _add_at(grad.new_zeros(shape), [*[None] * dim, places], grad.movedim(-1, dim + 1))
