"""logsumexp, softmax and log_softmax."""

import math
from typing import Any, Literal

from numpy.typing import DTypeLike

from ._formats import FLOAT64
from ._operands import Array, Operands
from ._plan import ReducePlan, Reduction, Shape, View, in_memory_order
from ._reducing import Axis, choose_method, input_views, mask_views, reduced_axes


def _require_out_shape(operands: Operands, shape: Shape) -> None:
    if operands.out is not None and operands.out.shape != shape:
        raise ValueError(f"out has shape {operands.out.shape}, but the result has shape {shape}")


def _plan(
    reduction: Reduction, rows: int, length: int, out: View, inputs: list[View]
) -> ReducePlan:
    """`inputs` is x, and then any mask."""
    where = inputs[1] if len(inputs) > 1 else None
    return ReducePlan(reduction, FLOAT64, rows, length, out, where, inputs[0], None)


def _deliver(operands: Operands, result: Any) -> Any:
    if operands.out is not None and result is not operands.out:
        operands.out[...] = result
    return operands.result(result)


def logsumexp(
    x: Array,
    axis: Axis = None,
    dtype: DTypeLike | None = None,
    out: Array | None = None,
    keepdims: bool = False,
    *,
    where: Array = True,
    method: Literal["exact"] = "exact",
) -> Any:
    """log Σeˣ: the true value, rounded once. With no terms it is -inf."""
    reduction = choose_method({"exact": Reduction.LOGSUMEXP}, method)
    operands = Operands({"x": x}, out, where, dtype)
    device, views = operands.device, input_views(operands)
    shape = views[0].shape
    axes = reduced_axes(axis, len(shape))
    kept = [a for a in range(len(shape)) if a not in axes]
    out_shape = tuple(n if a in kept else 1 for a, n in enumerate(shape) if keepdims or a in kept)
    _require_out_shape(operands, out_shape)
    views += mask_views(operands, shape)

    with device.current():
        result = operands.out
        if result is None or any(map(device.view(result).may_overlap, views)):
            result = device.allocate(out_shape, operands.format)
        if result.size:
            views, axes = in_memory_order(views, axes)
            views = [view.with_axes(kept + axes) for view in views]
            length = math.prod(shape[a] for a in axes)
            device.softmax(_plan(reduction, result.size, length, device.view(result), views))
        return _deliver(operands, result)


def _can_write(out: View, x: View, *masks: View) -> bool:
    """Each item of x is read for the last time before the same item of out is written."""
    return (out == x or not out.may_overlap(x)) and not any(map(out.may_overlap, masks))


def _normalise(reduction: Reduction, operands: Operands, axis: Axis) -> Any:
    device, views = operands.device, input_views(operands)
    shape = views[0].shape
    axes = reduced_axes(axis, len(shape))
    _require_out_shape(operands, shape)
    views += mask_views(operands, shape)

    order = views[0].memory_order(range(len(shape)))
    with device.current():
        result = operands.out
        if result is None or not _can_write(device.view(result), *views):
            result = device.allocate(shape, operands.format, order)
        if result.size:
            kept = [a for a in order if a not in axes]
            views, axes = in_memory_order([*views, device.view(result)], axes)
            *views, out = [view.with_axes(kept + axes) for view in views]
            length = math.prod(shape[a] for a in axes)
            device.softmax(_plan(reduction, result.size // length, length, out, views))
        return _deliver(operands, result)


def softmax(
    x: Array,
    axis: Axis = None,
    dtype: DTypeLike | None = None,
    out: Array | None = None,
    *,
    where: Array = True,
    method: Literal["fixed"] = "fixed",
) -> Any:
    """eˣ / Σeˣ, by the published sequence. An item that `where` leaves out counts as -inf."""
    reduction = choose_method({"fixed": Reduction.SOFTMAX}, method)
    return _normalise(reduction, Operands({"x": x}, out, where, dtype), axis)


def log_softmax(
    x: Array,
    axis: Axis = None,
    dtype: DTypeLike | None = None,
    out: Array | None = None,
    *,
    where: Array = True,
    method: Literal["fixed"] = "fixed",
) -> Any:
    """x − log Σeˣ, by the published sequence. An item that `where` leaves out counts as -inf."""
    reduction = choose_method({"fixed": Reduction.LOG_SOFTMAX}, method)
    return _normalise(reduction, Operands({"x": x}, out, where, dtype), axis)
