"""Special functions. Those that samebits lacks are formulas in float64, whatever the dtype."""

import functools
import itertools
import math
from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import Any

import torch
from torch import Tensor

import samebits as sb

from .. import bridge
from ..context import native
from ..definitions import primitive, sequence
from .formulas import operand_pair

aten = torch.ops.aten

_LN_PI = float.fromhex("0x1.250d048e7a1bdp+0")

# From here on, these asymptotic series reach float64's precision; below it, the power series do.
_FAR = 25
_BESSEL_POWER_TERMS = 42
_BESSEL_ASYMPTOTIC_TERMS = 21
_ERFCX_TERMS = 8
_ERFCX_OVERFLOW = -27

_ZETA_TERMS = 10  # of the sum itself, and again of Euler and Maclaurin's correction


def _correctly_rounded(function: Callable[..., Any], out: Tensor, x: Tensor) -> Tensor:
    return bridge.compute(function, out, bridge.cast(x, out.dtype))


primitive("digamma")(functools.partial(_correctly_rounded, sb.digamma))
primitive("special_ndtri")(functools.partial(_correctly_rounded, sb.ndtri))
primitive("special_log_ndtr")(functools.partial(_correctly_rounded, sb.log_ndtr))


def power_series(x: Tensor, coefficients: Sequence[Fraction]) -> Tensor:
    """Horner's rule with fused steps. The constant term comes first."""
    rounded = torch.tensor([float(c) for c in coefficients], dtype=x.dtype, device=x.device)
    *lower, total = rounded.unbind()
    for coefficient in reversed(lower):
        total = torch.addcmul(coefficient, total, x)
    return total


def _from_ratios(ratio: Callable[[int], Fraction], count: int) -> list[Fraction]:
    """It starts at 1, and item k is `ratio(k)` times the one before."""
    ratios = map(ratio, range(1, count))
    return list(itertools.accumulate(ratios, Fraction.__mul__, initial=Fraction(1)))


@functools.cache
def bernoulli_number(n: int) -> Fraction:
    earlier = sum(math.comb(n + 1, k) * bernoulli_number(k) for k in range(n))
    return Fraction(-earlier if n else 1, n + 1)


def _positive_zeta(s: Tensor, q: Tensor) -> Tensor:
    """Σ (q + k)⁻ˢ, for q > 0."""
    steps, end = torch.arange(_ZETA_TERMS, device=q.device), q + _ZETA_TERMS
    first_terms = (q[..., None] + steps).pow(-s[..., None]).sum(-1)
    last = end.pow(-s)
    rest, derivative = last / 2, last * s / end
    for order in range(2, 2 * _ZETA_TERMS + 1, 2):
        rest = rest.add(derivative, alpha=float(bernoulli_number(order) / math.factorial(order)))
        derivative = derivative * ((s + (order - 1)) / end) * ((s + order) / end)
    return first_terms + (end.pow(1 - s) / (s - 1) + torch.where(last == 0, 0.0, rest))


def _zeta(s: Tensor, q: Tensor) -> Tensor:
    """For a negative q, the terms below zero are a difference of two such sums."""
    start = torch.where(q < 0, q - q.floor(), q)
    total = _positive_zeta(s, start)
    if (q < 0).any():
        nearest = (q.floor() + 1) - q
        below = (_positive_zeta(s, nearest) - _positive_zeta(s, 1 - q)) * torch.pow(-1, s)
        total = torch.where(q < 0, total + below, total)
    total = torch.where((q <= 0) & (q == q.floor()), math.inf, total)
    return torch.where(s > 1, total, torch.where(s == 1, math.inf, math.nan))


@sequence("special_zeta")
def zeta(s: Any, q: Any) -> Tensor:
    s, q = operand_pair(s, q)
    return _zeta(s.double(), q.double())


@sequence("polygamma", takes_layout=True)
def polygamma(result: Any, order: int, x: Tensor) -> Tensor:
    """(−1)ⁿ⁺¹·n!·ζ(n + 1, x)."""
    if order == 0:
        return x.to(result.dtype).digamma()
    s = x.new_full((), order + 1, dtype=torch.float64)
    return _zeta(s, x.double()) * (float(sb.tgamma(order + 1)) * (1 if order % 2 else -1))


@sequence("polygamma_", widen=False)
def polygamma_in_place(x: Tensor, order: int) -> Tensor:
    return x.polygamma(order)


@sequence("mvlgamma")
def multivariate_lgamma(x: Tensor, dimension: int) -> Tensor:
    halves = torch.arange(dimension, dtype=torch.float64, device=x.device) / 2
    terms = (x.double()[..., None] - halves).lgamma()
    return terms.sum(-1) + dimension * (dimension - 1) / 4 * _LN_PI


@sequence("special_erfcx")
def erfcx(x: Tensor) -> Tensor:
    """exp(x²)·erfc(x), with a correction for the rounding of x²."""
    x = x.double().clamp(min=_ERFCX_OVERFLOW)
    square = x * x
    near = square.exp() * torch.addcmul(x.erfc(), x.erfc(), torch.addcmul(-square, x, x))
    series = _from_ratios(lambda k: Fraction(1 - 2 * k, 2), _ERFCX_TERMS)
    return torch.where(x < _FAR, near, power_series(1 / square, series) / math.sqrt(math.pi) / x)


def _bessel_i(order: int, is_scaled: bool, x: Tensor) -> Tensor:
    """I₀ or I₁. Scaled, it is multiplied by exp(−|x|)."""
    size = x.double().abs()
    power = _from_ratios(lambda k: Fraction(1, 4 * k * (k + order)), _BESSEL_POWER_TERMS)
    asymptotic = _from_ratios(
        lambda k: Fraction((2 * k - 1) ** 2 - 4 * order, 8 * k), _BESSEL_ASYMPTOTIC_TERMS
    )
    near = power_series(size * size, power) * (size / 2 if order else 1)
    far = power_series(1 / size, asymptotic) * size.rsqrt() / math.sqrt(2 * math.pi)
    if is_scaled:
        near = near * (-size).exp()
    else:
        root = (size / 2).exp()  # its square alone might overflow
        far = torch.where(size.isinf(), size, far * root * root)
    y = torch.where(size < _FAR, near, far)
    return y.copysign(x.double()) if order else y


sequence("i0 special_modified_bessel_i0")(functools.partial(_bessel_i, 0, False))
sequence("special_i1 special_modified_bessel_i1")(functools.partial(_bessel_i, 1, False))
sequence("special_i0e")(functools.partial(_bessel_i, 0, True))
sequence("special_i1e")(functools.partial(_bessel_i, 1, True))


@sequence("special_spherical_bessel_j0")
def spherical_bessel_j0(x: Tensor) -> Tensor:
    x = x.double()
    return torch.where(x == 0, 1.0, torch.where(x.isinf(), 0.0, x.sin() / x))


@sequence("frexp")
def frexp(x: Tensor) -> tuple[Tensor, Tensor]:
    """It is exact, but C leaves open which NaN it gives, and an infinity's exponent."""
    mantissa, exponent = native(aten.frexp, x)
    return mantissa * 1, exponent * x.isfinite()
