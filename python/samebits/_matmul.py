"""Matrix products."""

import math
import struct
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from . import _cpu, _dask
from ._cpu import CPU
from ._formats import FLOAT32, widest
from ._operands import Array, Operands, broadcast_shape
from ._plan import Reduction, View, pack_view
from ._reducing import (
    DOTS,
    Method,
    choose_method,
    input_views,
    require_equal_lengths,
    run_reduction,
)

# From this many terms on, an exact output is faster as a dot product of its own, if a tile would
# have no more than this many outputs to fill it.
_MANY_TERMS = 512
_FEW_OUTPUTS = 8


class _Axis(NamedTuple):
    """An axis of the result, with each array's stride along it."""

    length: int
    out: int
    x: int
    y: int


def _merged_axes(out: View, x: View, y: View) -> list[_Axis]:
    axes: list[_Axis] = []
    for axis in map(_Axis, out.shape, out.strides, x.strides, y.strides):
        if axis.length == 1:
            continue
        if axes and axes[-1][1:] == tuple(axis.length * stride for stride in axis[1:]):
            axes[-1] = axis._replace(length=axes[-1].length * axis.length)
        else:
            axes.append(axis)
    return axes


def _take_longest(axes: list[_Axis], candidates: list[_Axis]) -> _Axis:
    if not candidates:
        return _Axis(1, 0, 0, 0)
    return axes.pop(axes.index(max(candidates)))


class _Product(NamedTuple):
    """Stacks of matrices. Only x varies along the rows, and only y along the columns."""

    out: View
    x: View
    y: View
    stack: list[_Axis]
    rows: _Axis
    columns: _Axis

    @classmethod
    def of(cls, out: View, x: View, y: View) -> "_Product":
        axes = _merged_axes(out, x, y)
        rows = _take_longest(axes, [axis for axis in axes if not axis.y])
        columns = _take_longest(axes, [axis for axis in axes if not axis.x])
        return cls(out, x, y, axes, rows, columns)

    def suits_dot_products(self) -> bool:
        x, y, lengths = self.x, self.y, (self.rows.length, self.columns.length)
        contiguous = x.strides[-1] == x.item_bytes and y.strides[-1] == y.item_bytes
        narrow = math.prod(lengths) <= _FEW_OUTPUTS or (contiguous and 1 in lengths)
        return narrow and x.shape[-1] >= _MANY_TERMS

    def pack(self, fixed: bool, format: int) -> bytes:
        """As an sb_matmul_plan."""
        out, x, y, stack, rows, columns = self
        shape = tuple(axis.length for axis in stack)
        head = (fixed, format, math.prod(shape), rows.length, columns.length, x.shape[-1])
        stacks = (
            (out, tuple(axis.out for axis in stack), rows.out, columns.out),
            (x, tuple(axis.x for axis in stack), rows.x, x.strides[-1]),
            (y, tuple(axis.y for axis in stack), columns.y, y.strides[-1]),
        )
        return struct.pack("6q", *head) + b"".join(
            pack_view(View(*view[:4], shape, strides)) + struct.pack("2q", *steps)
            for view, strides, *steps in stacks
        )


def _call(function: str, work: int, *arguments: object) -> None:
    if not _cpu.call(function, work, *arguments):
        raise MemoryError("there is no memory for the workspace of a matrix product")


def _multiply_flat(fixed: bool, a: Any, b: Any) -> Any:
    """Plain matrices and vectors, without a plan. Returns None, having done nothing, for others."""
    if not fixed and getattr(a, "ndim", 0) == getattr(b, "ndim", 0) == 1:
        return _cpu.reduce_flat(Reduction.DOT, a, b)
    format = _cpu.flat_format((a,))
    if format is None or format != _cpu.flat_format((b,)):
        return None
    terms = b.shape[0]
    if a.ndim > 2 or b.ndim > 2 or a.shape[-1] != terms:
        return None
    rows, columns = math.prod(a.shape[:-1]), math.prod(b.shape[1:])
    if not fixed and terms >= _MANY_TERMS and (columns == 1 or rows * columns <= _FEW_OUTPUTS):
        return None
    out = np.empty(a.shape[:-1] + b.shape[1:], a.dtype)
    pointers = map(_cpu.core()[0].from_buffer, (out, a, b))
    work = rows * columns * (terms + 1)
    _call("sb_private_matmul_flat", work, fixed, format, rows, columns, terms, *pointers)
    return out if out.ndim else out[()]


def _multiply(fixed: bool, operands: Operands, x: View, y: View) -> Any:
    """x and y have the result's axes, and then the one to sum over."""
    shape, out = x.shape[:-1], operands.out
    if operands.device is not CPU:
        if fixed:
            raise NotImplementedError("a matrix product with method='fixed' runs only on the CPU")
        return run_reduction(Reduction.DOT, operands, [x, y], [len(shape)], keepdims=False)
    if out is not None and out.shape != shape:
        raise ValueError(f"out has shape {out.shape}, but the result has shape {shape}")

    result = out
    if out is None or any(map(CPU.view(out).may_overlap, (x, y))):
        result = CPU.allocate(shape, operands.format)
    if math.prod(shape):
        product = _Product.of(CPU.view(result), x, y)
        if not fixed and product.suits_dot_products():
            return run_reduction(Reduction.DOT, operands, [x, y], [len(shape)], keepdims=False)
        format = widest((*operands.input_formats.values(), operands.format, FLOAT32))
        work = math.prod(shape) * (x.shape[-1] + 1)
        _call("sb_private_matmul", work, product.pack(fixed, format.code))
    if out is not None and result is not out:
        out[...] = result
    return operands.result(result)


def _summed_axes(operands: Operands, x: View, y: View) -> tuple[int, int]:
    axes = (len(x.shape) - 1, max(len(y.shape) - 2, 0))
    require_equal_lengths(operands, [x, y], axes)
    return axes


def matmul(
    x1: Array,
    x2: Array,
    /,
    out: Array | None = None,
    *,
    dtype: DTypeLike | None = None,
    method: Method = "exact",
) -> Any:
    """As numpy.matmul, with each result the true sum of products, rounded once; or with
    method="fixed", the sum of blocks of 256 fused multiply-adds."""
    fixed = choose_method(DOTS, method).is_fixed
    if out is dtype is None and (result := _multiply_flat(fixed, x1, x2)) is not None:
        return result
    operands = Operands({"x1": x1, "x2": x2}, out, dtype=dtype)
    x, y = views = input_views(operands)
    for argument, view in zip(operands.inputs, views, strict=True):
        if not view.shape:
            raise ValueError(f"{argument} is a scalar, but matmul needs at least one axis")
    x_summed, y_summed = _summed_axes(operands, x, y)

    # The axes are the stack's, the rows, the columns and the one to sum over. A vector has neither
    # rows nor columns.
    x_stack, y_stack = x.shape[:-2], y.shape[:-2]
    stack = broadcast_shape({"x1's stack": x_stack, "x2's stack": y_stack})
    rows, columns = x.shape[-2:-1], y.shape[y_summed + 1 :]
    shape = (*stack, *rows, *columns, x.shape[-1])
    x = x.with_axes([*range(x_summed), *[None] * len(columns), x_summed])
    y_columns = range(y_summed + 1, len(y.shape))
    y = y.with_axes([*range(y_summed), *[None] * len(rows), *y_columns, y_summed])
    return _multiply(fixed, operands, x.broadcast(shape), y.broadcast(shape))


@_dask.lazy
def dot(
    a: Array,
    b: Array,
    out: Array | None = None,
    *,
    dtype: DTypeLike | None = None,
    method: Method = "exact",
) -> Any:
    """As numpy.dot, with each result as matmul gives it."""
    fixed = choose_method(DOTS, method).is_fixed
    if out is dtype is None and (result := _multiply_flat(fixed, a, b)) is not None:
        return result
    operands = Operands({"a": a, "b": b}, out, dtype=dtype)
    x, y = input_views(operands)

    # The axes are a's own, b's own, and the one to sum over, which a scalar does not have.
    x_axes: list[int | None] = [*range(len(x.shape))]
    y_axes: list[int | None] = [*range(len(y.shape))]
    x_summed = y_summed = None
    if x.shape and y.shape:
        x_summed, y_summed = _summed_axes(operands, x, y)
        del x_axes[x_summed], y_axes[y_summed]
    x = x.with_axes([*x_axes, *[None] * len(y_axes), x_summed])
    y = y.with_axes([*[None] * len(x_axes), *y_axes, y_summed])
    shape = tuple(m if n == 1 else n for n, m in zip(x.shape, y.shape, strict=True))
    return _multiply(fixed, operands, x.broadcast(shape), y.broadcast(shape))
