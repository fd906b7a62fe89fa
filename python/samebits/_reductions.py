"""Sums, dot products and norms."""

import math
from collections.abc import Sequence
from typing import Any, Literal, TypeAlias

from numpy.lib.array_utils import normalize_axis_index, normalize_axis_tuple
from numpy.typing import DTypeLike

from . import _cpu
from ._formats import FLOAT32, FLOAT64, widest
from ._operands import Array, Operands, broadcast_shape
from ._plan import ReducePlan, Reduction, Shape, View

Axis: TypeAlias = int | tuple[int, ...] | None
Method: TypeAlias = Literal["exact", "fixed"]

_SUMS = {"exact": Reduction.SUM, "fixed": Reduction.FIXED_SUM}
_DOTS = {"exact": Reduction.DOT, "fixed": Reduction.FIXED_DOT}
_VECTOR_NORMS = {1: Reduction.NORM_1, 2: Reduction.NORM_2, math.inf: Reduction.NORM_MAX}


def _choose(methods: dict[str, Reduction], method: object) -> Reduction:
    if not isinstance(method, str) or method not in methods:
        raise ValueError(f"method must be {' or '.join(map(repr, methods))}, not {method!r}")
    return methods[method]


def _axes(axis: Axis, rank: int) -> list[int]:
    if axis is None:
        return list(range(rank))
    try:
        return sorted(normalize_axis_tuple(axis, rank))
    except TypeError:
        raise TypeError(f"axis must be an integer or a tuple of them, not {axis!r}") from None


def _views(operands: Operands) -> list[View]:
    return [operands.device.view(array) for array in operands.inputs.values()]


def _mask(operands: Operands, shape: Shape) -> list[View]:
    if operands.where is None:
        return []
    if broadcast_shape({"where": operands.where.shape, "the terms": shape}) != shape:
        raise ValueError(f"where has shape {operands.where.shape}, but the terms have {shape}")
    return [operands.device.view(operands.where).broadcast(shape)]


def _in_memory_order(views: list[View], axes: Sequence[int]) -> tuple[list[View], list[int]]:
    """An exact result does not depend on the order of its terms, so take the fastest."""
    for axis in axes:
        if views[0].strides[axis] < 0 and views[0].shape[axis]:
            views = [view.flipped(axis) for view in views]
    return views, views[0].memory_order(axes)


def _reduce(
    reduction: Reduction,
    operands: Operands,
    inputs: list[View],
    axes: list[int],
    keepdims: bool,
    *,
    skip_nan: bool = False,
    ddof: int = 0,
) -> Any:
    """The inputs have one shape, and the axes ascend."""
    device, shape = operands.device, inputs[0].shape
    kept = [axis for axis in range(len(shape)) if axis not in axes]
    out_shape = tuple(shape[axis] for axis in kept)
    if keepdims:
        out_shape = tuple(1 if axis in axes else n for axis, n in enumerate(shape))
    out = operands.out
    if out is not None and out.shape != out_shape:
        raise ValueError(f"out has shape {out.shape}, but the result has shape {out_shape}")

    views = inputs + _mask(operands, shape)
    if not reduction.is_fixed:
        views, axes = _in_memory_order(views, axes)
    walk = views[0].memory_order(kept)  # neighbouring outputs should read neighbouring terms
    out_walk = walk if keepdims else [kept.index(axis) for axis in walk]
    views = [view.with_axes(walk + axes) for view in views]
    narrowest = FLOAT64 if reduction is Reduction.PROD else FLOAT32

    with device.current():
        result = out
        if out is None or any(map(device.view(out).may_overlap, views)):
            result = device.allocate(out_shape, operands.format)
        plan = ReducePlan(
            reduction,
            format=widest((*operands.input_formats.values(), operands.format, narrowest)),
            outputs=math.prod(out_shape),
            terms=math.prod(shape[axis] for axis in axes),
            out=device.view(result).with_axes(out_walk),
            where=None if operands.where is None else views[-1],
            x=views[0],
            y=views[1] if len(inputs) > 1 else None,
            skip_nan=skip_nan,
            ddof=ddof,
        )
        if plan.outputs:
            device.reduce(plan)
        if out is not None and result is not out:
            out[...] = result
    return operands.result(result)


def sum(
    x: Array,
    axis: Axis = None,
    dtype: DTypeLike | None = None,
    out: Array | None = None,
    keepdims: bool = False,
    *,
    where: Array = True,
    method: Method = "exact",
) -> Any:
    """The true sum, rounded once; or with method="fixed", the sum by the published tree."""
    reduction = _choose(_SUMS, method)
    if axis is dtype is out is None and where is True and not keepdims:
        result = _cpu.reduce_flat(reduction, x)
        if result is not None:
            return result
    operands = Operands({"x": x}, out, where, dtype)
    views = _views(operands)
    return _reduce(reduction, operands, views, _axes(axis, len(views[0].shape)), keepdims)


def _norm_reduction(ord: object, axis_count: int) -> Reduction:
    if ord is None or (axis_count > 1 and isinstance(ord, str) and ord == "fro"):
        return Reduction.NORM_2
    if axis_count > 1:
        raise ValueError(f"ord must be None or 'fro' over {axis_count} axes, not {ord!r}")
    try:
        return _VECTOR_NORMS[ord]  # type: ignore[index]
    except (KeyError, TypeError):
        raise ValueError(f"ord must be None, 1, 2 or inf for a vector, not {ord!r}") from None


def norm(
    x: Array,
    ord: float | Literal["fro"] | None = None,
    axis: Axis = None,
    keepdims: bool = False,
    *,
    dtype: DTypeLike | None = None,
    out: Array | None = None,
    where: Array = True,
    method: Literal["exact"] = "exact",
) -> Any:
    """√Σx², or for a vector Σ|x| (ord=1) or max|x| (ord=inf): the true value, rounded once."""
    _choose({"exact": Reduction.NORM_2}, method)
    if ord is axis is dtype is out is None and where is True and not keepdims:
        result = _cpu.reduce_flat(Reduction.NORM_2, x)
        if result is not None:
            return result
    operands = Operands({"x": x}, out, where, dtype)
    views = _views(operands)
    axes = _axes(axis, len(views[0].shape))
    return _reduce(_norm_reduction(ord, len(axes)), operands, views, axes, keepdims)


def _require_equal_lengths(operands: Operands, views: list[View], axes: Sequence[int]) -> None:
    if views[0].shape[axes[0]] != views[1].shape[axes[1]]:
        raise ValueError(
            "the lengths to sum over differ: "
            + ", and ".join(
                f"{argument} has {view.shape[axis]} in axis {axis} of {view.shape}"
                for argument, view, axis in zip(operands.inputs, views, axes, strict=True)
            )
        )


def vecdot(
    x1: Array,
    x2: Array,
    /,
    out: Array | None = None,
    *,
    axis: int = -1,
    keepdims: bool = False,
    dtype: DTypeLike | None = None,
    where: Array = True,
    method: Method = "exact",
) -> Any:
    """Σ x1·x2 along an axis, rounded once; or with method="fixed", the tree of rounded products.

    The other axes broadcast. `where` selects among the products.
    """
    reduction = _choose(_DOTS, method)
    operands = Operands({"x1": x1, "x2": x2}, out, where, dtype)
    views = _views(operands)
    named = list(zip(operands.inputs, views, strict=True))
    own = [normalize_axis_index(axis, len(view.shape), argument) for argument, view in named]
    _require_equal_lengths(operands, views, own)

    # As in NumPy, each input has its own `axis`, and what remains of the two is broadcast.
    others = [[a for a in range(len(v.shape)) if a != k] for v, k in zip(views, own, strict=True)]
    views = [v.with_axes([*rest, k]) for v, rest, k in zip(views, others, own, strict=True)]
    shape = broadcast_shape(
        {f"{name} with axis last": v.shape for name, v in zip(operands.inputs, views, strict=True)}
    )
    position = normalize_axis_index(axis, len(shape))
    order = list(range(len(shape) - 1))
    order.insert(position, len(shape) - 1)
    views = [view.broadcast(shape).with_axes(order) for view in views]
    return _reduce(reduction, operands, views, [position], keepdims)
