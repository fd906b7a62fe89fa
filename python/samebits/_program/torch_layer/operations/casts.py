"""Conversions between dtypes. PyTorch's own round twice from float64 or int64 to 16 bits."""

from typing import Any

import torch
from torch import Tensor

from .. import bridge
from ..calls import require_support
from ..context import Operation, UnsupportedError, is_inexact, require_subnormals, unrouted
from ..definitions import whole


def _require_in_range(x: Tensor, dtype: torch.dtype) -> None:
    """What becomes of a NaN, or of a number that does not fit, depends on the processor."""
    limits = torch.iinfo(torch.int64 if dtype == torch.uint8 else dtype)  # uint8 goes by int64
    low, high = (extreme.item() for extreme in x.aminmax()) if x.numel() else (0, 0)
    if not (limits.min - 1 < low and high < limits.max + 1):
        raise UnsupportedError(f"to {dtype}, of a NaN or a number out of range,")


def _by_way_of_parts(operation: Operation, x: Tensor, dtype: torch.dtype) -> Tensor:
    """To or from complex32, which samebits knows only as pairs of float16."""
    if x.dtype == torch.complex32:
        parts = bridge.cast(torch.view_as_real(bridge.resolved(x)), torch.float32)
        return _converted(operation, torch.view_as_complex(parts), dtype)
    result, x = torch.zeros_like(x, dtype=dtype), bridge.resolved(x)
    result.real.copy_(_converted(operation, x.real, torch.float16))
    if x.is_complex():
        result.imag.copy_(_converted(operation, x.imag, torch.float16))
    return result


def _converted(operation: Operation, x: Tensor, dtype: torch.dtype) -> Tensor:
    """x in the dtype, or x itself where PyTorch's conversion is defined."""
    if x.is_neg() and x.is_complex():
        x = bridge.resolved(x)
    if x.dtype == dtype or x.is_meta:
        return x
    if not (is_inexact(x) or dtype.is_floating_point or dtype.is_complex):
        return x
    if dtype == torch.bool:
        require_subnormals(operation, x)
        return x
    if torch.complex32 in (x.dtype, dtype):
        return _by_way_of_parts(operation, x, dtype)
    require_support([x])
    if x.is_complex() and not dtype.is_complex:
        return _converted(operation, x.to(x.dtype.to_real()), dtype)  # exact, and PyTorch warns
    if dtype in bridge.INEXACT:
        return bridge.cast(x, dtype)
    if dtype.is_floating_point or dtype.is_complex:
        raise UnsupportedError(f"to {dtype}")
    _require_in_range(x, dtype)
    return x


@whole("_to_copy")
def to_copy(operation: Operation, x: Tensor, **options: Any) -> Any:
    with unrouted():
        converted = _converted(operation, x, options.get("dtype") or x.dtype)
        if converted is not x and options == {"dtype": converted.dtype}:
            return converted
        return operation(converted, **options)


@whole("clone")
def clone(operation: Operation, x: Tensor, **options: Any) -> Any:
    with unrouted():
        result = operation(x, **options)
        return result.copy_(bridge.resolved(x)) if x.is_neg() and x.is_complex() else result


@whole("copy")
def copy(operation: Operation, target: Tensor, x: Tensor, *args: Any, **kwargs: Any) -> Any:
    with unrouted():
        x = _converted(operation, x, target.dtype) if isinstance(x, Tensor) else x
        return operation(target, x, *args, **kwargs)
