"""Sorting and selecting. Equal values keep their order, and NaN counts as the largest."""

from typing import Any

import torch
from torch import Tensor

from ..context import Operation, native
from ..definitions import sequence, whole

aten = torch.ops.aten

Selection = tuple[Tensor, Tensor]


def _sorted(x: Tensor, dim: int, descending: bool = False) -> Selection:
    return native(aten.sort.stable, x, stable=True, dim=dim, descending=descending)  # type: ignore[no-any-return]


@sequence("sort", widen=False, integers=True)
def sort(x: Tensor, dim: int = -1, descending: bool = False, *, stable: Any = None) -> Selection:
    return _sorted(x, dim, descending)


@sequence("topk", widen=False, integers=True)
def topk(x: Tensor, k: int, dim: int = -1, largest: bool = True, _sort: bool = True) -> Selection:
    values, places = _sorted(torch.atleast_1d(x), dim, largest)  # type: ignore[no-untyped-call]
    k = k if x.ndim else 1
    return values.narrow(dim, 0, k).clone(), places.narrow(dim, 0, k).clone()


@sequence("kthvalue", widen=False, integers=True)
def kthvalue(x: Tensor, k: int, dim: int = -1, _keepdim: bool = False) -> Selection:
    values, places = _sorted(torch.atleast_1d(x), dim)  # type: ignore[no-untyped-call]
    return values.select(dim, k - 1), places.select(dim, k - 1)


def _middle(x: Tensor, dim: int | None, skips_nans: bool) -> Any:
    """The lower of two middle values. Unless they are skipped, the first NaN wins."""
    if not x.numel():
        return x.new_full((), torch.nan if x.is_floating_point() else 0) if dim is None else None
    line, axis = (x.flatten(), 0) if dim is None or not x.ndim else (x, dim)
    values, places = _sorted(line, axis)
    numbers = (~line.isnan()).sum(axis, keepdim=True)
    rank = (numbers - 1).clamp(min=0) // 2
    if not skips_nans:
        rank = torch.where(numbers < line.shape[axis], numbers, rank)
    value = values.gather(axis, rank)
    return value if dim is None else (value, places.gather(axis, rank))


@sequence("median", widen=False, integers=True)
def median(x: Tensor, dim: int | None = None, _keepdim: bool = False) -> Any:
    return _middle(x, dim, skips_nans=False)


@sequence("nanmedian", widen=False, integers=True)
def nanmedian(x: Tensor, dim: int | None = None, _keepdim: bool = False) -> Any:
    return _middle(x, dim, skips_nans=True)


@sequence("mode", widen=False, integers=True)
def mode(x: Tensor, dim: int = -1, _keepdim: bool = False) -> Selection | None:
    """The least of the commonest values, and the last place that has it."""
    if not x.numel():
        return None
    values, places = _sorted(torch.atleast_1d(x).movedim(dim, -1), -1)  # type: ignore[no-untyped-call]
    ranks = torch.arange(values.shape[-1], device=x.device)
    run_starts = (ranks * (values != values.roll(1, -1))).cummax(-1).values
    end = (ranks - run_starts).argmax(-1, keepdim=True)
    return values.gather(-1, end), places.gather(-1, end)


@whole("max min")
def first_extreme(operation: Operation, *args: Any, **kwargs: Any) -> Any:
    """Along a dimension, PyTorch documents that the first of equal values is taken."""
    return native(operation, *args, **kwargs)


@whole("_unique _unique2 unique_dim")
def unique(operation: Operation, x: Tensor, *args: Any, **kwargs: Any) -> Any:
    """Adding zero leaves only one kind of zero, and one of NaN, to stand for the others."""
    return native(operation, x + 0 if x.is_floating_point() else x, *args, **kwargs)
