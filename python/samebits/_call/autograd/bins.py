"""The rules of bincount and add_at. Their adjoint reads each term's bin."""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from torch import Tensor

from .arguments import as_tensor, device_among, rounded, with_rank
from .rule import Rule, Tangents, Tensors
from .steps import Value, broadcast, fitted, format_code, given, tangent_from

AddAt = Callable[[Tensor, Tensor, Tensor], None]  # samebits.add_at, which lies in a higher layer


def _row_by_row(function: Callable[..., Tensor], *inputs: Tensor) -> Tensor:
    """Over the axes that vmap has put in front."""
    if inputs[0].ndim == 1:
        return function(*inputs)
    (count,) = np.broadcast_shapes(*(x.shape[:1] for x in inputs))
    rows = zip(*(x.expand(count, *x.shape[1:]) for x in inputs), strict=True)
    return torch.stack([_row_by_row(function, *row) for row in rows])


class _Binning(Rule):
    """Its inputs are the indices and the terms, and then any values that the bins start from."""

    is_linear = True

    def __init__(self, function: Callable[..., Tensor], add_at: AddAt) -> None:
        self._function, self._add_at = function, add_at

    def compute(self, *inputs: Tensor) -> Tensor:
        return _row_by_row(self._function, *inputs)

    def pull_back(self, position: int, grad: Tensor, inputs: Tensors) -> Tensor:
        gradient = _Reading(self._add_at)(inputs[0], grad) if position == 1 else grad
        return fitted(gradient, inputs[position])

    def push_forward(self, tangents: Tangents, inputs: Tensors, result: Tensor) -> Tensor:
        parts = (
            _adding(self._add_at)(inputs[0], t, result) if position == 1 else t
            for position, t in given(tangents)
        )
        return tangent_from(map(Value, parts), result)


def _adding(add_at: AddAt) -> _Binning:
    def total(index: Tensor, terms: Tensor, start: Tensor) -> Tensor:
        add_at(bins := start.clone(memory_format=torch.contiguous_format), index, terms)
        return bins

    return _Binning(total, add_at)


class _Reading(Rule):
    """Its inputs are the indices and the bins."""

    is_linear = True

    def __init__(self, add_at: AddAt) -> None:
        self._add_at = add_at

    def compute(self, *inputs: Tensor) -> Tensor:
        return _row_by_row(lambda index, bins: bins[index.long()], *inputs)

    def pull_back(self, position: int, grad: Tensor, inputs: Tensors) -> Tensor:
        index, zeros = inputs
        return fitted(_adding(self._add_at)(index, grad, zeros), zeros)

    def push_forward(self, tangents: Tangents, inputs: Tensors, result: Tensor) -> Tensor:
        return self(inputs[0], given(tangents)[0][1])


def tracked_bincount(
    bincount: Callable[..., Tensor], add_at: AddAt, i: Any, weights: Any
) -> Tensor:
    """`bincount` takes only the indices and the weights."""
    device = device_among(i, weights)
    index = torch.as_tensor(as_tensor(i, "i", device), device=device)
    weights = torch.as_tensor(as_tensor(weights, "weights", device))
    if index.ndim != 1 or weights.shape != index.shape:
        raise ValueError(
            f"i and weights must have one axis and one length, but have the shapes "
            f"{tuple(index.shape)} and {tuple(weights.shape)}"
        )
    if index.dtype == torch.bool or not len(index):  # [] has become floats
        index = index.long()
    return _Binning(bincount, add_at)(index, weights)


def tracked_add_at(add_at: AddAt, a: Any, i: Any, values: Any) -> None:
    if not isinstance(a, Tensor):
        raise TypeError("a must be a tensor, since PyTorch tracks another argument")
    places = torch.arange(a.numel(), device=a.device).view(a.shape)[i]
    terms = as_tensor(values, "values", a.device)
    terms = terms if isinstance(terms, Tensor) else rounded(terms, format_code(a.dtype), a.device)
    if np.broadcast_shapes(terms.shape, places.shape) != places.shape:
        raise ValueError(
            f"values has shape {tuple(terms.shape)}, but a[i] has {tuple(places.shape)}"
        )
    terms = broadcast(with_rank(terms, places.ndim), places.shape)
    a.copy_(_adding(add_at)(places.reshape(-1), terms.reshape(-1), a.reshape(-1)).view(a.shape))
