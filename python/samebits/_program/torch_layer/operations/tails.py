"""Integrals over a tail of the gamma or the beta distribution, in float64.

They give the incomplete gamma functions, and the gradients of samples. If a sample x keeps its
probability F(x) as a parameter a moves, then dx/da = −(∂F/∂a)/f(x) (Figurnov, Mohamed and Mnih,
2018), and ∂F/∂a is the integral of f·∂(log f)/∂a. The tail is the one on x's side of the mean.
"""

import functools
import math
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

from ..definitions import sequence
from .formulas import operand_pair
from .special import bernoulli_number, power_series

_DEPTH = 40  # an integral ends where the logarithm of the density has fallen by this much
_FIRST_NODE = -3.6  # what lies before it is about exp(−_DEPTH) of the whole
_PROBABILITY_NODES = 96
_GRADIENT_NODES = 56
_ITEMS_AT_ONCE = 1 << 11

_STIRLING_FROM = 15
_STIRLING_ORDERS = range(2, 14, 2)


def log_poisson(k: Tensor, rate: Tensor) -> Tensor:
    """log(rateᵏ·exp(−rate)/k!). For a large k, in Loader's form (2000), which cancels less."""
    excess = rate - k
    log_ratio = torch.where(excess < -rate, (rate / k).log(), (excess / k).log1p())
    series = [bernoulli_number(n) / (n * (n - 1)) for n in _STIRLING_ORDERS]
    stirling = (k * (2 * math.pi)).log() / 2 + power_series(1 / (k * k), series) / k
    plain = k.xlogy(rate) - rate - (k + 1).lgamma()
    return torch.where(k < _STIRLING_FROM, plain, k * log_ratio - excess - stirling)


def _in_columns(function: Callable[..., Tensor], *arguments: Tensor) -> Tensor:
    """Calls it on blocks of the items, as columns, beside which it can lay out a row of nodes."""
    arguments = torch.broadcast_tensors(*arguments)  # type: ignore[no-untyped-call]
    columns = [torch.split(x.double().reshape(-1, 1), _ITEMS_AT_ONCE) for x in arguments]
    return torch.cat(list(map(function, *columns))).view(arguments[0].shape)


def _nodes(finest: Tensor, reach: Tensor, count: int) -> tuple[Tensor, Tensor]:
    """Nodes and weights from 0 to `reach`, for a function with no feature below `finest` in size.

    It is the trapezoidal rule in v, where s = scale·exp(v − exp(−v)) (Takahasi and Mori, 1974).
    """
    scale = finest.minimum(reach / _DEPTH)
    step = (reach.log() - scale.log() - _FIRST_NODE) / (count - 1)
    v = torch.arange(count, device=step.device) * step + _FIRST_NODE
    crowding = (-v).exp()
    nodes = (v - crowding).exp() * scale
    return nodes, nodes * (crowding + 1) * step


def _reach_below(a: Tensor, x: Tensor) -> Tensor:
    """An s at which a·s + x·expm1(−s) has passed _DEPTH, for x ≤ a."""
    return (_DEPTH / a + (2 * _DEPTH / a).sqrt()).minimum(_DEPTH / (a - x).abs())


def _gamma_tail(a: Tensor, x: Tensor, count: int) -> tuple[Tensor, Tensor]:
    """log(t/x) at each node t, and the probability that the node stands for, over x·f(x).

    The nodes are distances in t above x, and in log t below it.
    """
    is_upper = x > a
    reach_above = (2 * _DEPTH + (2 * _DEPTH * x).sqrt()).minimum(_DEPTH * (x / (x - a)))
    reach = torch.where(is_upper, reach_above, _reach_below(a, x))
    nodes, weights = _nodes(torch.where(is_upper, x, 1.0), reach, count)
    shifts = torch.where(is_upper, (nodes / x).log1p(), -nodes)
    weights = torch.where(is_upper, weights / (x + nodes), weights)
    return shifts, weights * (a * shifts - x * shifts.expm1()).exp()


def _gamma_probability(wants_upper: bool, a: Tensor, x: Tensor) -> Tensor:
    """Below x, the tail of a small a is too long: so P(a, x) = xᵃ·exp(−x)/a! + P(a + 1, x)."""
    is_upper = x > a
    _, masses = _gamma_tail(torch.where(is_upper, a, a + 1), x, _PROBABILITY_NODES)
    total = masses.sum(1, keepdim=True)
    tail = log_poisson(a, x).exp() * torch.where(is_upper, a * total, x * total + 1)
    tail = torch.where((x == 0) | x.isinf() | a.isinf() | (a == 0), 0.0, tail.clamp(max=1))
    is_defined = (a >= 0) & (x >= 0) & (a + x > 0) & (a.isfinite() | x.isfinite())
    return torch.where(is_defined, torch.where(is_upper == wants_upper, tail, 1 - tail), math.nan)


def _incomplete_gamma(wants_upper: bool, a: Any, x: Any) -> Tensor:
    return _in_columns(functools.partial(_gamma_probability, wants_upper), *operand_pair(a, x))


sequence("igamma")(functools.partial(_incomplete_gamma, False))
sequence("igammac")(functools.partial(_incomplete_gamma, True))


def _gamma_slope(a: Tensor, x: Tensor) -> Tensor:
    shifts, masses = _gamma_tail(a, x, _GRADIENT_NODES)
    integral = (masses * (x.log() - a.digamma() + shifts)).sum(1, keepdim=True)
    return torch.where((x == 0) | (a == 0), 0.0, torch.where(x > a, x, -x) * integral)


def _beta_slope(x: Tensor, a: Tensor, total: Tensor) -> Tensor:
    """dx/da over 1 − x, where b = total − a. An upper tail is a lower one of Beta(b, a)."""
    is_upper, b = x * total > a, total - a
    y, rest = torch.where(is_upper, 1 - x, x), torch.where(is_upper, x, 1 - x)
    p, q, odds = torch.where(is_upper, b, a), torch.where(is_upper, a, b), y / rest
    reach = _reach_below(p, (q - 1).relu() * odds)
    nodes, weights = _nodes(rest * (q * y + 1).rsqrt(), reach, _GRADIENT_NODES)  # t = y·exp(−node)
    growth = (-odds * (-nodes).expm1()).log1p()  # of log(1 − t)
    masses = weights * ((q - 1) * growth - p * nodes).exp()
    scores = x.log() - (a.digamma() - total.digamma()) + torch.where(is_upper, growth, -nodes)
    integral = (masses * scores).sum(1, keepdim=True)
    return torch.where((y == 0) & ~is_upper, 0.0, torch.where(is_upper, 1.0, -odds) * integral)


sequence("_standard_gamma_grad")(functools.partial(_in_columns, _gamma_slope))
sequence("_dirichlet_grad")(functools.partial(_in_columns, _beta_slope))
