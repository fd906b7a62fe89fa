"""The elementwise primitives: samebits' functions, and the four operations."""

import functools
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

import samebits as sb

from ...._plans.formats import FLOAT64
from .. import bridge
from ..definitions import also_complex, primitive

Operand = Tensor | float

_SAME_NAME = """
    acos acosh asin asinh atan atan2 atanh cos cosh erf erfc exp exp2 expm1 hypot lgamma log log10
    log1p log2 logaddexp pow rsqrt sigmoid sin sinh sqrt tan tanh
"""
_TRUE_DIVISIONS = "div.Tensor div.Scalar div.out div.Scalar_out div_.Tensor div_.Scalar"
_SCALAR_LERPS = "lerp.Scalar lerp.Scalar_out lerp_.Scalar"


def _operand(value: Operand, out: Tensor) -> Any:
    if isinstance(value, Tensor):
        if (value.is_cpu and out.is_cpu) or value.device == out.device:
            dtype = out.dtype
            is_exact = value.dtype is dtype or (
                dtype is torch.float32 and value.dtype in bridge.NARROW
            )
            return value if is_exact else bridge.cast(value, dtype)  # samebits widens as it reads
        value = value.item()
    if isinstance(value, int) and value.bit_length() > FLOAT64.precision:
        return bridge.rounded(value, out.dtype)
    return value


def _apply(function: Callable[..., Any], out: Tensor, *operands: Operand) -> Tensor:
    """As in PyTorch, the operands are first converted to the result's dtype."""
    return bridge.compute(function, out, *[_operand(value, out) for value in operands])


def _is_scalar(value: Operand, dtype: torch.dtype) -> bool:
    return not isinstance(value, Tensor) or (not value.ndim and value.dtype != dtype)


def _step(function: Callable[..., Any], out: Tensor, *operands: Operand) -> Tensor:
    """PyTorch keeps a scalar in float32 beside a 16-bit tensor, where it might overflow."""
    if out.dtype in bridge.NARROW and any(_is_scalar(value, out.dtype) for value in operands):
        return bridge.convert(out, _apply(function, _scratch(out), *operands))
    return _apply(function, out, *operands)


def _scratch(out: Tensor) -> Tensor:
    return torch.empty_like(out, dtype=bridge.working_dtype(out.dtype))


def _fma(out: Tensor, x: Operand, y: Operand, z: Operand) -> Tensor:
    """x·y + z, where a factor may be scratch that is wider than `out`."""
    if out.is_complex():  # the product is rounded first
        return _apply(sb.add, out, _apply(sb.multiply, _scratch(out), x, y), z)
    if out.dtype in bridge.NARROW:
        return bridge.convert(out, _apply(sb.fma, _scratch(out), x, y, z))
    return _apply(sb.fma, out, x, y, z)


for _name in _SAME_NAME.split():
    primitive(_name)(functools.partial(_apply, getattr(sb, _name)))


@primitive("add")
def add(out: Tensor, x: Operand, y: Operand, alpha: float = 1) -> Tensor:
    return _step(sb.add, out, x, y) if alpha == 1 else _fma(out, y, alpha, x)


@primitive("sub")
def sub(out: Tensor, x: Operand, y: Operand, alpha: float = 1) -> Tensor:
    return _step(sb.subtract, out, x, y) if alpha == 1 else _fma(out, y, -alpha, x)


@primitive("rsub")
def rsub(out: Tensor, x: Operand, y: Operand, alpha: float = 1) -> Tensor:
    return sub(out, y, x, alpha)


@primitive("mul")
def mul(out: Tensor, x: Operand, y: Operand) -> Tensor:
    return _step(sb.multiply, out, x, y)


@primitive(_TRUE_DIVISIONS)
def div(out: Tensor, x: Operand, y: Operand) -> Tensor:
    return _step(sb.divide, out, x, y)


@primitive("reciprocal")
def reciprocal(out: Tensor, x: Tensor) -> Tensor:
    return _apply(sb.divide, out, 1, x)


@primitive("neg")
def neg(out: Tensor, x: Tensor) -> Tensor:
    """Flipping the sign bit would leave a NaN that is not the canonical one."""
    return _apply(sb.multiply, out, x, -1)


@primitive("addcmul")
def addcmul(out: Tensor, x: Tensor, a: Tensor, b: Tensor, *, value: float = 1) -> Tensor:
    return _fma(out, a if value == 1 else _apply(sb.multiply, _scratch(out), a, value), b, x)


@primitive("addcdiv")
def addcdiv(out: Tensor, x: Tensor, a: Tensor, b: Tensor, *, value: float = 1) -> Tensor:
    return _fma(out, _apply(sb.divide, _scratch(out), a, b), value, x)


@primitive(_SCALAR_LERPS)
def lerp(out: Tensor, start: Tensor, end: Tensor, weight: float) -> Tensor:
    """It starts from the nearer end, so that both ends are exact."""
    difference = _apply(sb.subtract, _scratch(out), end, start)
    if abs(weight) < 0.5:
        return _fma(out, difference, weight, start)
    return _fma(out, difference, weight - 1, end)


also_complex(f"add sub rsub mul {_TRUE_DIVISIONS} reciprocal addcmul addcdiv {_SCALAR_LERPS}")
also_complex("sqrt exp log sin cos tan sinh cosh tanh")
