"""Histograms. A bin's count, or the sum of its weights, is exact."""

import math
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from .. import bridge
from ..calls import require_support
from ..context import Operation, unrouted
from ..definitions import sequence, whole
from .indexing import summed_into


def _extremes(x: Tensor) -> tuple[float, float]:
    low, high = (extreme.item() for extreme in x.aminmax())
    if not (math.isfinite(low) and math.isfinite(high)):
        raise RuntimeError("the range of a histogram is not finite")
    return low, high


@sequence("histc", widen=False, integers=True)
def histc(x: Tensor, bins: int = 100, low: float = 0, high: float = 0) -> Tensor:
    """As in PyTorch, the bin is ⌊(x − low)·bins/(high − low)⌋, with each step rounded."""
    if low == high and x.numel():
        low, high = _extremes(x)
    if low == high:
        low, high = low - 1, high + 1
    dtype = x.dtype if x.is_floating_point() else torch.float64
    start, end = (bridge.rounded(bound, dtype) for bound in (low, high))
    x = x.to(bridge.working_dtype(dtype))
    places = (x[(x >= start) & (x <= end)] - start) * bins / (x.new_full((), end) - start)
    return places.nan_to_num().clamp(max=bins).long().clamp(max=bins - 1).bincount(minlength=bins)


def _rows(points: Tensor) -> Tensor:
    return points.reshape(-1, points.shape[-1])


def _even_edges(points: Tensor, bins: list[int], bounds: Sequence[float] | None) -> list[Tensor]:
    edges = []
    for axis, (x, count) in enumerate(zip(_rows(points).T, bins, strict=True)):
        if bounds:
            low, high = bounds[2 * axis : 2 * axis + 2]
        else:
            low, high = _extremes(x) if len(x) else (0, 1)
        if low == high:
            low, high = low - 0.5, high + 0.5
        edges.append(torch.linspace(low, high, count + 1, dtype=x.dtype, device=x.device))
    return edges


@sequence("_histogramdd_from_bin_tensors", widen=False)
def from_edges(
    points: Tensor, edges: list[Tensor], *, weight: Tensor | None = None, density: bool = False
) -> Tensor:
    """A bin holds its lower edge, and the last one its upper edge too."""
    points, shape = _rows(points), [len(line) - 1 for line in edges]
    low, high = (torch.stack([line[end] for line in edges]) for end in (0, -1))
    inside = ((points >= low) & (points <= high)).all(1)
    places = [
        torch.searchsorted(line[1:-1].contiguous(), x.contiguous(), right=True)
        for line, x in zip(edges, points[inside].T, strict=True)
    ]
    weights = points.new_ones(len(points)) if weight is None else weight.flatten()
    if not density:
        return summed_into(shape, places, weights[inside])
    totals = summed_into(shape, places, weights[inside].double())
    totals = totals / totals.sum()
    for axis, line in enumerate(edges):
        totals = totals / line.double().diff().view(-1, *[1] * (len(edges) - 1 - axis))
    return totals


@sequence("_histogramdd_from_bin_cts", widen=False)
def from_counts(points: Tensor, bins: list[int], *, range: Any = None, **options: Any) -> Tensor:
    return from_edges(points, _even_edges(points, bins, range), **options)


@sequence("histogram", widen=False)
def histogram(
    x: Tensor, bins: Tensor | int = 100, *, range: Any = None, **options: Any
) -> tuple[Tensor, Tensor]:
    points = x.reshape(-1, 1)
    edges = [bins] if isinstance(bins, Tensor) else _even_edges(points, [bins], range)
    return from_edges(points, edges, **options), edges[0]


@whole("_histogramdd_bin_edges.default")
def bin_edges(operation: Operation, points: Tensor, bins: list[int], **options: Any) -> Any:
    with unrouted():
        operation(points, bins, **options)  # for its errors
    require_support([points])
    return _even_edges(points, bins, options.get("range"))
