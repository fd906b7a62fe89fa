"""The complex functions that samebits lacks. Each is a formula in complex128, rounded at the end.

The inverse functions are from W. Kahan, "Branch Cuts for Complex Elementary Functions" (1987).
"""

import functools
import math
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

from ..definitions import complex_sequence
from ..layouts import Layout
from .formulas import LN_2

Formula = Callable[..., Tensor]

LN_10 = float.fromhex("0x1.26bb1bbb55516p+1")

_WHOLE_LIMIT = 100  # as for NumPy, a whole exponent below this in size is multiplied out
_FAR = float.fromhex("0x1p1000")  # it stands in for infinity, where only the direction matters


def _formula(name: str) -> Callable[[Formula], Formula]:
    """As in PyTorch, the operands are first converted to the result's dtype."""

    def register(function: Formula) -> Formula:
        @complex_sequence(name, takes_layout=True)
        def widened(result: Layout, *operands: Any) -> Tensor:
            convert = functools.partial(torch.as_tensor, dtype=result.dtype, device=result.device)
            return function(*(convert(x).to(torch.complex128) for x in operands))

        return function

    return register


def on_parts(function: Callable[[Tensor], Tensor], z: Tensor) -> Tensor:
    z = z.resolve_conj()
    return torch.complex(function(z.real), function(z.imag))


def _whole_power(z: Tensor, n: int) -> Tensor:
    if n < 2:
        return z if n == 1 else _whole_power(z, -n).reciprocal() if n else torch.ones_like(z)
    root = _whole_power(z, n // 2)
    return root * root * z if n % 2 else root * root


@_formula("pow")
def power(z: Tensor, w: Tensor) -> Tensor:
    is_whole = (w.imag == 0) & (w.real.abs() < _WHOLE_LIMIT) & (w.real.trunc() == w.real)
    if not w.ndim and is_whole:
        return _whole_power(z, int(w.real))
    result = z
    if not is_whole.all():
        result = torch.where((z == 0) & (w.real > 0), 0, (w * z.log()).exp())
    if (w == 0.5).any():
        result = torch.where(w == 0.5, z.sqrt(), result)
    for n in w.real[is_whole].long().unique().tolist():  # type: ignore[no-untyped-call]
        result = torch.where(w == n, _whole_power(z, n), result)
    return result


@_formula("rsqrt")
def rsqrt(z: Tensor) -> Tensor:
    return z.sqrt().reciprocal()


@_formula("sgn")
def sgn(z: Tensor) -> Tensor:
    size = z.abs()
    return torch.where(size == 0, 0, on_parts(lambda part: part / size, z))


@_formula("exp2")
def exp2(z: Tensor) -> Tensor:
    return torch.polar(z.real.exp2(), z.imag * LN_2)


@_formula("expm1")
def expm1(z: Tensor) -> Tensor:
    """eˣ·cos y − 1 would cancel near zero."""
    x, y = z.real, z.imag
    return torch.complex(x.expm1() * y.cos() - 2 * (y / 2).sin().square(), z.exp().imag)


@_formula("log2")
def log2(z: Tensor) -> Tensor:
    return on_parts(lambda part: part / LN_2, z.log())


@_formula("log10")
def log10(z: Tensor) -> Tensor:
    return on_parts(lambda part: part / LN_10, z.log())


def _plus(z: Tensor, x: float) -> Tensor:
    """It keeps the sign of a zero imaginary part, which chooses the side of a cut."""
    return torch.complex(z.real + x, z.imag)


@_formula("log1p")
def log1p(z: Tensor) -> Tensor:
    x, y, plain = z.real, z.imag, _plus(z, 1).log()
    near_zero = torch.addcmul(x * (2 + x), y, y).log1p() / 2
    return torch.complex(torch.where(z.abs() < 0.5, near_zero, plain.real), plain.imag)


@_formula("logaddexp")
def logaddexp(z: Tensor, w: Tensor) -> Tensor:
    is_first_larger = z.real >= w.real
    larger, smaller = torch.where(is_first_larger, z, w), torch.where(is_first_larger, w, z)
    return torch.where(smaller.real.isneginf(), larger, larger + log1p((smaller - larger).exp()))


@_formula("sigmoid")
def sigmoid(z: Tensor) -> Tensor:
    is_left = z.real < 0
    small = torch.where(is_left, z, -z).exp()
    return torch.where(is_left, small, 1) / _plus(small, 1)


@_formula("silu")
def silu(z: Tensor) -> Tensor:
    return z * sigmoid(z)


@_formula("sinc")
def sinc(z: Tensor) -> Tensor:
    angle = on_parts(lambda part: part * math.pi, z)
    return torch.where(z == 0, 1, angle.sin() / angle)


def _brought_near(z: Tensor) -> Tensor:
    """For an infinity, a finite number in the same direction."""
    direction = on_parts(lambda part: (part.isinf() * part.new_full((), _FAR)).copysign(part), z)
    return torch.where(z.isinf() & ~z.isnan(), direction, z)


def _unbounded(part: Tensor, z: Tensor) -> Tensor:
    """The part of an inverse function that grows as log |z|."""
    return torch.where(z.isinf(), part * math.inf, part).asinh()


def _roots(z: Tensor) -> tuple[Tensor, Tensor]:
    """Of 1 − z and 1 + z."""
    return _plus(-z, 1).sqrt(), _plus(z, 1).sqrt()


@_formula("asin")
def asin(z: Tensor) -> Tensor:
    below, above = _roots(near := _brought_near(z))
    real = near.real.atan2((below * above).real)
    return torch.complex(real, _unbounded((below.conj_physical() * above).imag, z))


@_formula("acos")
def acos(z: Tensor) -> Tensor:
    below, above = _roots(_brought_near(z))
    real = 2 * below.real.atan2(above.real)
    return torch.complex(real, _unbounded((above.conj_physical() * below).imag, z))


@_formula("acosh")
def acosh(z: Tensor) -> Tensor:
    angle = acos(z)
    return torch.complex(angle.imag.abs(), angle.real.copysign(z.imag))


@_formula("atanh")
def atanh(z: Tensor) -> Tensor:
    x, y = z.real.abs(), z.imag
    distance = torch.hypot(1 - x, y)
    real = torch.where(z.isinf(), 0, (x / distance / distance * 4).log1p() / 4)
    imaginary = (2 * y.clamp(-_FAR, _FAR)).atan2((1 - x) * (1 + x) - y * y) / 2
    return torch.complex(real.copysign(z.real), imaginary)


def _mirrored(function: Formula, z: Tensor) -> Tensor:
    """In the diagonal, which turns asin into asinh, and atanh into atan."""
    result = function(torch.complex(z.imag, z.real))
    return torch.complex(result.imag, result.real)


_formula("asinh")(functools.partial(_mirrored, asin))
_formula("atan")(functools.partial(_mirrored, atanh))
