"""The distances between all pairs of rows of one matrix, which are those that `cdist` gives."""

import torch
from torch import Tensor

from ..definitions import sequence

aten = torch.ops.aten


def _pairs(x: Tensor) -> tuple[Tensor, ...]:
    return torch.ones(len(x), len(x), dtype=torch.bool, device=x.device).triu(1).nonzero().unbind(1)


def _symmetric(x: Tensor, values: Tensor) -> Tensor:
    first, second = _pairs(x)
    matrix = values.new_zeros(len(x), len(x))
    matrix[first, second] = matrix[second, first] = values
    return matrix


@sequence("_pdist_forward")
def pdist(x: Tensor, order: float = 2) -> Tensor:
    distances: Tensor = aten._cdist_forward(x, x, order, None)
    return distances[_pairs(x)]


@sequence("_pdist_backward")
def pdist_backward(grad: Tensor, x: Tensor, order: float, distances: Tensor) -> Tensor:
    slopes: Tensor = aten._cdist_backward(
        _symmetric(x, grad), x, x, order, _symmetric(x, distances)
    )
    return slopes
