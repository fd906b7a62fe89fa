"""Evenly spaced values. Each is worked out in float64, and then rounded to the result's dtype."""

from typing import Any

import torch
from torch import Tensor

from ..definitions import complex_sequence, sequence
from ..layouts import Layout


def _steps_from(start: float, step: float, counts: Tensor) -> Tensor:
    return torch.add(counts.new_full((), start), counts, alpha=float(step))  # it may be a bool


def _counts(result: Layout) -> Tensor:
    return torch.arange(result.shape.numel(), device=result.device).double()


@sequence("arange range", takes_layout=True)
def arange(result: Layout, *bounds: float, step: float = 1, **_: Any) -> Tensor:
    start = bounds[0] if len(bounds) > 1 else 0
    return _steps_from(start, bounds[2] if len(bounds) > 2 else step, _counts(result))


@sequence("linspace", takes_layout=True, integers=True)
def linspace(result: Layout, start: Any, end: Any, steps: int, **_: Any) -> Tensor:
    """Each half counts from its own end, so both ends are exact."""
    start, end = float(start), float(end)
    if not result.dtype.is_floating_point:
        start, end = int(start), int(end)  # as in PyTorch
    return _spaced(result, start, end, steps)


def _spaced(result: Layout, start: float, end: float, steps: int) -> Tensor:
    counts, step = _counts(result), (end - start) / max(steps - 1, 1)
    from_end = _steps_from(end, step, counts - (steps - 1))
    return torch.where(counts < max(steps // 2, 1), _steps_from(start, step, counts), from_end)


@sequence("logspace", takes_layout=True, integers=True)
def logspace(
    result: Layout, start: Any, end: Any, steps: int, base: float = 10, **_: Any
) -> Tensor:
    powers = torch.pow(base, _spaced(result, float(start), float(end), steps))
    return powers.to(result.dtype)


@complex_sequence("linspace", takes_layout=True)
def complex_linspace(result: Layout, start: Any, end: Any, steps: int, **_: Any) -> Tensor:
    start, end = complex(start), complex(end)
    real = _spaced(result, start.real, end.real, steps)
    return torch.complex(real, _spaced(result, start.imag, end.imag, steps))


@complex_sequence("logspace", takes_layout=True)
def complex_logspace(
    result: Layout, start: Any, end: Any, steps: int, base: float = 10, **_: Any
) -> Tensor:
    return torch.pow(base, complex_linspace(result, start, end, steps))
