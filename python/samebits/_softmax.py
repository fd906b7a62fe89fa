"""logsumexp, softmax and log_softmax."""

import enum
import math
import struct
from typing import Any, Literal

from numpy.typing import DTypeLike

from . import _cpu
from ._operands import Array, Operands, require_cpu
from ._plan import Shape, View, pack_view
from ._reducing import Axis, in_memory_order, input_views, mask_views, reduced_axes

_HARD_TERM_WORK = 64  # a term of logsumexp can take this many times as long as others' hard cases


class _Operation(enum.IntEnum):
    LOGSUMEXP = 0
    SOFTMAX = 1
    LOG_SOFTMAX = 2


def _operands(
    operation: _Operation, x: Array, out: Any, where: Array, dtype: Any, method: object
) -> Operands:
    only = "exact" if operation is _Operation.LOGSUMEXP else "fixed"
    if not isinstance(method, str) or method != only:
        raise ValueError(f"method must be {only!r}, not {method!r}")
    operands = Operands({"x": x}, out, where, dtype)
    require_cpu(operands.device, operation.name.lower())
    return operands


def _require_out_shape(operands: Operands, shape: Shape) -> None:
    if operands.out is not None and operands.out.shape != shape:
        raise ValueError(f"out has shape {operands.out.shape}, but the result has shape {shape}")


def _run(operation: _Operation, rows: int, length: int, out: View, inputs: list[View]) -> None:
    """`inputs` is x, and then any mask. The bytes are those of an sb_softmax_plan."""
    x, where = (*inputs, None)[:2]
    plan = struct.pack("3q", operation, rows, length) + b"".join(map(pack_view, (out, where, x)))
    _cpu.call("sb_private_softmax", rows * (length + 1) * _HARD_TERM_WORK, plan)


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
    operands = _operands(_Operation.LOGSUMEXP, x, out, where, dtype, method)
    device, views = operands.device, input_views(operands)
    shape = views[0].shape
    axes = reduced_axes(axis, len(shape))
    kept = [a for a in range(len(shape)) if a not in axes]
    out_shape = tuple(n if a in kept else 1 for a, n in enumerate(shape) if keepdims or a in kept)
    _require_out_shape(operands, out_shape)
    views += mask_views(operands, shape)

    result = operands.out
    if result is None or any(map(device.view(result).may_overlap, views)):
        result = device.allocate(out_shape, operands.format)
    if result.size:
        views, axes = in_memory_order(views, axes)
        views = [view.with_axes(kept + axes) for view in views]
        length = math.prod(shape[a] for a in axes)
        _run(_Operation.LOGSUMEXP, result.size, length, device.view(result), views)
    return _deliver(operands, result)


def _can_write(out: View, x: View, *masks: View) -> bool:
    """Each item of x is read for the last time before the same item of out is written."""
    return (out == x or not out.may_overlap(x)) and not any(map(out.may_overlap, masks))


def _normalise(operation: _Operation, operands: Operands, axis: Axis) -> Any:
    device, views = operands.device, input_views(operands)
    shape = views[0].shape
    axes = reduced_axes(axis, len(shape))
    _require_out_shape(operands, shape)
    views += mask_views(operands, shape)

    order = views[0].memory_order(range(len(shape)))
    result = operands.out
    if result is None or not _can_write(device.view(result), *views):
        result = device.allocate(shape, operands.format, order)
    if result.size:
        kept = [a for a in order if a not in axes]
        views, axes = in_memory_order([*views, device.view(result)], axes)
        *views, out = [view.with_axes(kept + axes) for view in views]
        length = math.prod(shape[a] for a in axes)
        _run(operation, result.size // length, length, out, views)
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
    operation = _Operation.SOFTMAX
    return _normalise(operation, _operands(operation, x, out, where, dtype, method), axis)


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
    operation = _Operation.LOG_SOFTMAX
    return _normalise(operation, _operands(operation, x, out, where, dtype, method), axis)
