"""Gamma, Dirichlet, Poisson and binomial samples, which are worked out in float64.

Each draw from the stream is as long as the result, and item i takes its value i. So what an item
gets does not depend on the parameters of the others.
"""

import functools
import itertools
import math
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

from ...._plans.codes import Distribution
from ..layouts import Layout
from .random import Stream, sampler
from .tails import log_poisson

Draw = Callable[[Distribution], Tensor]

_SMALL_MEAN = 10
_SHORTEST_ROUND = 256

# Stadlober's rectangle (1989) is _WIDTH_SLOPE·√(variance + ½) + _WIDTH_OFFSET wide.
_WIDTH_SLOPE = 2 * math.sqrt(2 / math.e)
_WIDTH_OFFSET = 3 - 2 * math.sqrt(3 / math.e)


def _source(result: Layout, generator: Any) -> Draw:
    stream, count = Stream(generator, result.device), result.shape.numel()
    empty = functools.partial(torch.empty, count, dtype=torch.float64, device=result.device)
    return lambda distribution: stream.fill(empty(), distribution)


def _by_rejection(
    draw: Draw, propose: Callable[..., tuple[Tensor, Tensor]], wanted: Tensor, *parameters: Tensor
) -> Tensor:
    """`propose(draw, *parameters)` gives candidates, and says which are rejected."""
    values, pending = torch.zeros_like(parameters[0]), wanted.nonzero().flatten()
    while len(pending):
        # Repeats fill it up to one of a few lengths, since each new one costs rehearsals.
        length = max(1 << (len(pending) - 1).bit_length(), _SHORTEST_ROUND)
        items = torch.cat([pending, pending[:1].expand(length - len(pending))])
        own_draw = functools.partial(lambda items, kind: draw(kind)[items], items)
        values[items], rejected = propose(own_draw, *(p[items] for p in parameters))
        pending = pending[rejected[: len(pending)]]
    return values


def _propose_gamma(draw: Draw, d: Tensor) -> tuple[Tensor, Tensor]:
    """Marsaglia and Tsang's d·(1 + w)³ (2000), for the shape d + ⅓."""
    z = draw(Distribution.NORMAL)
    w = z * d.rsqrt() / 3
    log_chance = z * z / 2 + d * (3 * (w.log1p() - w) - w * w * (w + 3))
    return d * (w + 1).pow(3), (w <= -1) | (log_chance < -draw(Distribution.EXPONENTIAL))


def _gamma_factors(draw: Draw, shape: Tensor) -> tuple[Tensor, Tensor]:
    """g and e, for the sample g·exp(e). Below 1, g has the shape plus 1, and exp(e) is ᵃ√U."""
    shape = shape.double().flatten()
    exponents = torch.where(shape < 1, -draw(Distribution.EXPONENTIAL) / shape, 0.0)
    d = torch.where(shape < 1, shape + 1, shape) - 1 / 3
    values = _by_rejection(draw, _propose_gamma, shape >= 0, d)
    return torch.where(shape >= 0, values, math.nan), exponents


@sampler("_standard_gamma")
def gamma(result: Layout, shape: Tensor, generator: Any = None) -> Tensor:
    """As in PyTorch, no sample is below the least normal number."""
    values, exponents = _gamma_factors(_source(result, generator), shape)
    return (values * exponents.exp()).clamp(min=torch.finfo(result.dtype).tiny)


@sampler("_sample_dirichlet")
def dirichlet(result: Layout, shape: Tensor, generator: Any = None) -> Tensor:
    """The gamma samples stay logarithms, since all of a row's might underflow."""
    values, exponents = _gamma_factors(_source(result, generator), shape)
    logarithms = values.log() + exponents.clamp(min=torch.finfo(torch.float64).min)
    limits = torch.finfo(result.dtype)
    return logarithms.view(result.shape).softmax(-1).clamp(limits.tiny, 1 - limits.eps / 2)


def _by_inversion(draw: Draw, mass: Tensor, ratio: Callable[[int], Tensor]) -> Tensor:
    """`mass` is the probability of 0, and that of k + 1 is ratio(k)/(k + 1) times that of k."""
    rest, counts = draw(Distribution.UNIFORM), torch.zeros_like(mass, dtype=torch.int64)
    for k in itertools.count():
        rest, mass = rest - mass, mass * ratio(k) / (k + 1)
        goes_on = (rest >= 0) & (mass > 0)
        if not goes_on.any():
            break
        counts += goes_on
    return counts.double()


def _by_ratio_of_uniforms(
    draw: Draw,
    log_mass: Callable[..., Tensor],
    wanted: Tensor,
    moments: tuple[Tensor, Tensor, Tensor],
    *parameters: Tensor,
) -> Tensor:
    """`moments` are the mean, the variance and the mode. `log_mass` may lack a constant."""

    def propose(
        draw: Draw, centre: Tensor, width: Tensor, peak: Tensor, *parameters: Tensor
    ) -> tuple[Tensor, Tensor]:
        u = 1 - draw(Distribution.UNIFORM)
        k = (centre + width * (draw(Distribution.UNIFORM) - 0.5) / u).floor()
        return k, (k < 0) | (log_mass(k, *parameters) - peak < 2 * u.log())

    mean, variance, mode = moments
    width = (variance + 0.5).sqrt() * _WIDTH_SLOPE + _WIDTH_OFFSET
    peak = log_mass(mode, *parameters)
    return _by_rejection(draw, propose, wanted, mean + 0.5, width, peak, *parameters)


@sampler("poisson")
def poisson(result: Layout, rate: Tensor, generator: Any = None) -> Tensor:
    if not (rate >= 0).all():
        raise RuntimeError("a Poisson rate is negative")
    draw, rate = _source(result, generator), rate.double().flatten()
    is_large = rate >= _SMALL_MEAN
    counts = _by_inversion(draw, torch.where(is_large, 0.0, (-rate).exp()), lambda _: rate)
    if is_large.any():
        moments = rate, rate, rate.floor()
        counts += _by_ratio_of_uniforms(draw, log_poisson, is_large, moments, rate)
    return counts


def _log_binomial(k: Tensor, trials: Tensor, mean: Tensor) -> Tensor:
    """Given their sum, two Poisson counts are binomial."""
    both = log_poisson(k, mean) + log_poisson(trials - k, trials - mean)
    return torch.where(k > trials, -math.inf, both)


@sampler("binomial")
def binomial(result: Layout, trials: Tensor, chance: Tensor, generator: Any = None) -> Tensor:
    """It counts the rarer of the two outcomes."""
    draw = _source(result, generator)
    trials = trials.double().expand(result.shape).flatten().floor().relu()
    chance = chance.double().expand(result.shape).flatten().clamp(0, 1)
    p = chance.minimum(1 - chance)
    mean, odds = trials * p, p / (1 - p)
    is_large = mean >= _SMALL_MEAN
    none = torch.where(is_large, 0.0, (trials * (-p).log1p()).exp())
    counts = _by_inversion(draw, none, lambda k: (trials - k) * odds)
    if is_large.any():
        moments = mean, mean * (1 - p), (mean + p).floor()
        counts += _by_ratio_of_uniforms(draw, _log_binomial, is_large, moments, trials, mean)
    return torch.where(mean.isnan(), mean, torch.where(chance > 0.5, trials - counts, counts))
