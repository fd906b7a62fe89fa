"""The exponential of a matrix, by scaling and squaring, in float64."""

import math

import torch
from torch import Tensor

from ...bridge import widest_dtype
from .common import identity_like, on_matrices, set_aside_non_finite, spoil

# Where the norm is at most 1, so many terms of Taylor's series leave out less than 2⁻⁶¹.
_TERMS = 20
_GROUP_SIZE = 4


def _taylor(a: Tensor) -> Tensor:
    """Paterson and Stockmeyer's scheme: Horner's rule in A⁴, over cubics in A."""
    powers = [identity_like(a), a]
    while len(powers) <= _GROUP_SIZE:
        powers.append(powers[-1] @ a)
    total = torch.zeros_like(a)
    for n in reversed(range(_TERMS)):
        total = total + powers[n % _GROUP_SIZE] / math.factorial(n)
        if n and n % _GROUP_SIZE == 0:
            total = total @ powers[_GROUP_SIZE]
    return total


@on_matrices("linalg_matrix_exp")
def matrix_exp(a: Tensor) -> Tensor:
    """Each matrix has its own number of squarings, so its bits do not depend on the batch."""
    a = a.to(widest_dtype(a.dtype), copy=True)
    if a.shape[-1] <= 1 or not a.numel():
        return a.exp()
    flags = set_aside_non_finite(a)
    norms = a.abs().sum(-2, keepdim=True).amax(-1, keepdim=True)
    squarings = norms.clamp(1, torch.finfo(norms.dtype).max).log2().ceil()
    result = _taylor(a * (-squarings).exp2())
    for done in range(int(squarings.max())):
        result = torch.where(squarings > done, result @ result, result)
    spoil(flags, result)
    return result
