"""Orthogonal polynomials, by their three-term recurrences in float64."""

import functools
from collections.abc import Callable
from typing import Any, NamedTuple

import torch
from torch import Tensor

from ..definitions import sequence
from .formulas import operand_pair


class _Family(NamedTuple):
    """P₀ is 1."""

    first: Callable[[Tensor], Tensor]
    following: Callable[[Tensor, int, Tensor, Tensor], Tensor]  # Pₖ₊₁, from x, k, Pₖ and Pₖ₋₁


def _chebyshev(first: Callable[[Tensor], Tensor]) -> _Family:
    return _Family(first, lambda x, _, p, q: 2 * x * p - q)


_FAMILIES = {
    "chebyshev_polynomial_t": _chebyshev(lambda x: x),
    "chebyshev_polynomial_u": _chebyshev(lambda x: 2 * x),
    "chebyshev_polynomial_v": _chebyshev(lambda x: 2 * x - 1),
    "chebyshev_polynomial_w": _chebyshev(lambda x: 2 * x + 1),
    "hermite_polynomial_h": _Family(lambda x: 2 * x, lambda x, k, p, q: 2 * x * p - 2 * k * q),
    "hermite_polynomial_he": _Family(lambda x: x, lambda x, k, p, q: x * p - k * q),
    "laguerre_polynomial_l": _Family(
        lambda x: 1 - x, lambda x, k, p, q: ((2 * k + 1 - x) * p - k * q) / (k + 1)
    ),
    "legendre_polynomial_p": _Family(
        lambda x: x, lambda x, k, p, q: ((2 * k + 1) * x * p - k * q) / (k + 1)
    ),
}


def _evaluate(family: _Family, is_shifted: bool, x: Any, degree: Any) -> Tensor:
    """As in PyTorch, a degree loses its fraction, and a negative one gives 0."""
    x, degree = operand_pair(x, degree)
    x, degree = 2 * x.double() - 1 if is_shifted else x.double(), degree.long()
    previous, current = torch.ones_like(x), family.first(x)
    y: Tensor = (degree == 0).double()
    for k in range(1, int(degree.max()) + 1 if degree.numel() else 0):
        y = torch.where(degree == k, current, y)
        previous, current = current, family.following(x, k, current, previous)
    return y


for _name, _family in _FAMILIES.items():
    sequence(f"special_{_name}")(functools.partial(_evaluate, _family, False))
    if _name.startswith("chebyshev"):
        sequence(f"special_shifted_{_name}")(functools.partial(_evaluate, _family, True))
