"""Elementwise operations that are short formulas in the primitives."""

import functools
import math
from typing import Any

import torch
from torch import Tensor

import samebits as sb

from .. import bridge
from ..context import Operation, UnsupportedError, native, unrouted
from ..definitions import primitive, sequence, whole

aten = torch.ops.aten

LN_2 = float.fromhex("0x1.62e42fefa39efp-1")
HALF_ROOT_PI = float.fromhex("0x1.c5bf891b4ef6bp-1")

# SLEEF's fmod, which PyTorch's vector code calls, is defined only for quotients up to this.
_LARGEST_QUOTIENT = 1e300
_WINITZKI_A = 0.147  # his approximation of erfinv is then within 0.2%
_HALLEY_STEPS = 3  # each triples the correct digits


def _exact(operation: Any, out: Tensor, *operands: Any) -> Tensor:
    """IEEE 754 defines the result, except for which NaN it is."""
    return bridge.convert(out, native(operation, *operands))


for _name in ("abs", "ceil", "copysign", "floor", "nextafter", "round", "sgn", "trunc"):
    primitive(_name)(functools.partial(_exact, getattr(aten, _name)))


def constant(value: Tensor | float, like: Tensor) -> Tensor:
    return value if isinstance(value, Tensor) else like.new_full((), value)


def operand_pair(x: Any, y: Any) -> tuple[Tensor, Tensor]:
    """Either may be a number."""
    like = x if isinstance(x, Tensor) else y
    first, second = torch.broadcast_tensors(constant(x, like), constant(y, like))  # type: ignore[no-untyped-call]
    return first, second


@sequence("round.decimals round.decimals_out round_.decimals")
def round_to_decimals(x: Tensor, *, decimals: int) -> Tensor:
    scale = float(f"1e{abs(decimals)}")
    return (x * scale).round() / scale if decimals >= 0 else (x / scale).round() * scale


@sequence("frac")
def frac(x: Tensor) -> Tensor:
    return x - x.trunc()


@sequence("fmod")
def fmod(x: Any, y: Any) -> Tensor:
    x, y = operand_pair(x, y)
    dividend, divisor = x.double(), y.double()
    if (((dividend / divisor).abs() > _LARGEST_QUOTIENT) & (y != 0) & x.isfinite()).any():
        raise UnsupportedError(f"with a quotient above {_LARGEST_QUOTIENT}")
    exact: Tensor = native(aten.fmod, dividend, divisor)
    return exact.to(x.dtype) * 1  # the product makes a NaN canonical


def _wraps(rest: Tensor, divisor: Tensor) -> Tensor:
    return (rest != 0) & ((rest < 0) != (divisor < 0))


@sequence("remainder")
def remainder(x: Any, y: Any) -> Tensor:
    x, y = operand_pair(x, y)
    rest = x.fmod(y)
    return torch.where(_wraps(rest, y), rest + y, rest)


@sequence("div")
def rounded_quotient(x: Any, y: Any, *, rounding_mode: str | None) -> Tensor:
    x, y = operand_pair(x, y)
    quotient: Tensor = x / y
    if rounding_mode != "floor":
        return quotient.trunc() if rounding_mode else quotient
    rest = x.fmod(y)
    whole = ((x - rest) / y).round()
    whole = torch.where(_wraps(rest, y), whole - 1, whole).copysign(quotient)
    return torch.where(y == 0, quotient, whole)


@sequence("floor_divide", widen=False)
def floor_divide(x: Any, y: Any) -> Tensor:
    return torch.div(x, y, rounding_mode="floor")


@sequence("lerp")
def lerp(start: Tensor, end: Tensor, weight: Tensor) -> Tensor:
    near = weight.abs() < 0.5
    base, share = torch.where(near, start, end), torch.where(near, weight, weight - 1)
    return torch.addcmul(base, share, end - start)


@sequence("maximum")
def maximum(x: Any, y: Any) -> Tensor:
    """A NaN wins, and −0 is below +0."""
    return torch.stack(operand_pair(x, y)).amax(0)


@sequence("minimum")
def minimum(x: Any, y: Any) -> Tensor:
    return torch.stack(operand_pair(x, y)).amin(0)


@sequence("fmax")
def fmax(x: Tensor, y: Tensor) -> Tensor:
    return maximum(torch.where(x.isnan(), y, x), torch.where(y.isnan(), x, y))


@sequence("fmin")
def fmin(x: Tensor, y: Tensor) -> Tensor:
    return minimum(torch.where(x.isnan(), y, x), torch.where(y.isnan(), x, y))


@sequence("clamp clamp_min")
def clamp(x: Tensor, low: Any = None, high: Any = None) -> Tensor:
    x = x if low is None else maximum(x, low)
    return x if high is None else minimum(x, high)


sequence("clamp_max")(minimum)


@sequence("nan_to_num", takes_layout=True)
def nan_to_num(
    result: Any,
    x: Tensor,
    nan: float | None = None,
    posinf: float | None = None,
    neginf: float | None = None,
) -> Tensor:
    largest = torch.finfo(result.dtype).max
    y = torch.where(x.isnan(), 0.0 if nan is None else nan, x)
    y = torch.where(x.isposinf(), largest if posinf is None else posinf, y)
    return torch.where(x.isneginf(), -largest if neginf is None else neginf, y)


@sequence("deg2rad")
def deg2rad(x: Tensor) -> Tensor:
    return x * (math.pi / 180)


@sequence("rad2deg")
def rad2deg(x: Tensor) -> Tensor:
    return x * (180 / math.pi)


@sequence("angle")
def angle(x: Tensor) -> Tensor:
    return torch.where(x < 0, math.pi, x.abs().clamp(max=0))


@sequence("ldexp", takes_layout=True)
def ldexp(result: Any, x: Tensor, exponent: Tensor) -> Tensor:
    half = (exponent.double() / 2).trunc()  # 2^exponent alone might overflow
    return (x.double() * half.exp2() * (exponent - half).exp2()).to(result.dtype)


@sequence("logaddexp2")
def logaddexp2(x: Tensor, y: Tensor) -> Tensor:
    tail = (-(x - y).abs()).exp2().log1p() / LN_2
    return torch.where(x.isinf() & (x == y), x, maximum(x, y) + tail)


@sequence("sinc")
def sinc(x: Tensor) -> Tensor:
    with unrouted():
        sine = bridge.compute(sb.sinpi, torch.empty_like(x), x)
    return torch.where(x == 0, 1.0, sine / (x * math.pi))


@sequence("xlogy")
def xlogy(x: Any, y: Any) -> Tensor:
    x, y = operand_pair(x, y)
    return torch.where((x == 0) & ~y.isnan(), 0.0, x * y.log())


@sequence("special_xlog1py")
def xlog1py(x: Any, y: Any) -> Tensor:
    x, y = operand_pair(x, y)
    return torch.where((x == 0) & ~y.isnan(), 0.0, x * y.log1p())


@sequence("special_entr")
def entr(x: Tensor) -> Tensor:
    return torch.where(x < 0, -math.inf, -xlogy(x, x))


@sequence("logit")
def logit(x: Tensor, eps: float | None = None) -> Tensor:
    if eps is not None:
        x = torch.where(x < eps, eps, torch.where(x > 1 - eps, 1 - eps, x))
    return (x / (1 - x)).log()


@sequence("logit_backward")
def logit_backward(grad: Tensor, x: Tensor, eps: float | None = None) -> Tensor:
    low, outside = (0.0, math.nan) if eps is None else (eps, 0.0)
    return torch.where((x < low) | (x > 1 - low), outside, grad / (x * (1 - x)))


@sequence("erfinv")
def erfinv(x: Tensor) -> Tensor:
    """Halley's method in float64, from Winitzki's approximation. It is not correctly rounded."""
    size = x.double().abs()
    logarithm = (-size).log1p() + size.log1p()
    middle = logarithm / 2 + 2 / (math.pi * _WINITZKI_A)
    y = ((middle * middle - logarithm / _WINITZKI_A).sqrt() - middle).sqrt()
    y = torch.where(size < 0.5, size * HALF_ROOT_PI, y)  # where the approximation cancels
    for _ in range(_HALLEY_STEPS):
        excess = torch.where(size < 0.5, y.erf() - size, (1 - size) - y.erfc())
        newton = excess * (y * y).exp() * HALF_ROOT_PI
        y = y - newton / (1 + y * newton)
    return torch.where(size == 1, math.inf, y).copysign(x.double())


@whole("allclose")
def allclose(_: Operation, x: Tensor, y: Tensor, *args: Any, **kwargs: Any) -> bool:
    return bool(torch.isclose(x, y, *args, **kwargs).all())
