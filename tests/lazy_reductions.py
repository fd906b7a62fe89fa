"""The reductions under `_dask.lazy`, for as long as the public ones lack it."""

import numpy as np

import samebits as sb
from samebits import _cpu, _dask
from samebits._operands import Operands
from samebits._partial_sums import PartialSums, Statistic
from samebits._plan import Reduction
from samebits._reductions import _axes, _mask

total, norm, dot, vecdot = map(_dask.lazy, (sb.sum, sb.norm, sb.dot, sb.vecdot))


def _statistic(statistic, x, axis, dtype, where, ddof=0):
    operands = Operands({"x": x}, None, where, dtype)
    view = _cpu.CPU.view(operands.inputs["x"])
    axes = _axes(axis, np.ndim(x))
    kept = [a for a in range(np.ndim(x)) if a not in axes]
    view, *mask = (v.with_axes(kept + axes) for v in (view, *_mask(operands, view.shape)))
    sums, squares = (
        PartialSums.of(reduction, [view], mask[0] if mask else None, len(kept))
        for reduction in (Reduction.SUM, Reduction.NORM_2)
    )
    return sums.round(statistic, operands.format, squares, ddof)[()]


@_dask.lazy
def mean(x, axis=None, dtype=None, out=None, keepdims=False, *, where=True, method="exact"):
    return _statistic(Statistic.MEAN, x, axis, dtype, where)


@_dask.lazy
def var(x, axis=None, dtype=None, out=None, ddof=0, keepdims=False, *, where=True, method="exact"):
    return _statistic(Statistic.VAR, x, axis, dtype, where, ddof)


@_dask.lazy
def std(x, axis=None, dtype=None, out=None, ddof=0, keepdims=False, *, where=True, method="exact"):
    return _statistic(Statistic.STD, x, axis, dtype, where, ddof)
