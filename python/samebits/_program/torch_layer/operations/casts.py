"""Conversions between dtypes. PyTorch's own round twice from float64 or int64 to 16 bits."""

from typing import Any

import torch
from torch import Tensor

from .. import bridge
from ..calls import require_support
from ..context import Operation, UnsupportedError, is_inexact, require_subnormals, unrouted
from ..definitions import whole

_WIDE_COMPLEX = (torch.complex64, torch.complex128)


def _require_in_range(x: Tensor, dtype: torch.dtype) -> None:
    """What becomes of a NaN, or of a number that does not fit, depends on the processor."""
    limits = torch.iinfo(torch.int64 if dtype == torch.uint8 else dtype)  # uint8 goes by int64
    low, high = (extreme.item() for extreme in x.aminmax()) if x.numel() else (0, 0)
    if not (limits.min - 1 < low and high < limits.max + 1):
        raise UnsupportedError(f"to {dtype}, of a NaN or a number out of range,")


def _converted(operation: Operation, x: Tensor, dtype: torch.dtype) -> Tensor:
    """x in the dtype, or x itself where PyTorch's conversion is defined."""
    if x.dtype == dtype or x.is_meta:
        return x
    if not (is_inexact(x) or dtype.is_floating_point or dtype.is_complex):
        return x
    if dtype == torch.bool or dtype in _WIDE_COMPLEX:
        require_subnormals(operation, x)
        return x
    require_support([x])
    if dtype in bridge.FLOATS:
        return bridge.cast(x, dtype)
    if dtype.is_floating_point or dtype.is_complex:
        raise UnsupportedError(f"to {dtype}")
    _require_in_range(x, dtype)
    return x


@whole("_to_copy")
def to_copy(operation: Operation, x: Tensor, **options: Any) -> Any:
    with unrouted():
        converted = _converted(operation, x, options.get("dtype") or x.dtype)
        if converted is not x and options.keys() == {"dtype"}:
            return converted
        return operation(converted, **options)


@whole("copy")
def copy(operation: Operation, target: Tensor, x: Tensor, *args: Any, **kwargs: Any) -> Any:
    with unrouted():
        x = _converted(operation, x, target.dtype) if isinstance(x, Tensor) else x
        return operation(target, x, *args, **kwargs)
