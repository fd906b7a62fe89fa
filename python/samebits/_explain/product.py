"""A float64 product to about 100 bits. `prod` rounds each step, so it is no judge of others."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._elementwise import astype
from .._functions import fma

_PIECE = 1 << 18


class _Long(NamedTuple):
    """(high + low)·2^exponent, with high between ½ and 1 in size."""

    high: NDArray[Any]
    low: NDArray[Any]
    exponent: NDArray[Any]

    def columns(self, part: slice) -> "_Long":
        return _Long(*(array[:, part] for array in self))


def _times(a: _Long, b: _Long) -> _Long:
    rough = a.high * b.high
    rest = fma(a.high, b.high, -rough) + (a.high * b.low + a.low * b.high)
    total = rough + rest
    high, shift = np.frexp(total)
    return _Long(high, np.ldexp(rest - (total - rough), -shift), a.exponent + b.exponent + shift)


def _joined(*parts: _Long) -> _Long:
    return _Long(*(np.hstack(arrays) for arrays in zip(*parts, strict=True)))


def _of_rows(x: _Long) -> _Long:
    while (count := x.high.shape[1]) > 1:
        pairs = _times(x.columns(slice(0, -1, 2)), x.columns(slice(1, None, 2)))
        x = _joined(pairs, x.columns(slice(count - count % 2, None)))
    return x


def _long(x: NDArray[Any]) -> _Long:
    high, exponent = np.frexp(astype(x, "float64"))
    return _Long(high, np.zeros_like(high), exponent.astype(np.int64))


def refine_product(
    fixed: NDArray[Any], x: NDArray[Any], axes: list[int], where: NDArray[Any] | None
) -> NDArray[Any]:
    """`fixed` is what `prod` gives. It stands wherever it is not a normal number."""
    if not x.size:
        return fixed
    if where is not None:
        x = np.where(where, x, x.dtype.type(1))
    kept = [axis for axis in range(x.ndim) if axis not in axes]
    rows = x.transpose(kept + axes).reshape(fixed.size, -1)
    step = math.ceil(_PIECE / len(rows))
    with np.errstate(all="ignore"):
        total = _long(np.ones((len(rows), 1)))
        for start in range(0, rows.shape[1], step):
            total = _times(total, _of_rows(_long(rows[:, start : start + step])))
        refined = np.ldexp(total.high, total.exponent).reshape(fixed.shape)
        is_normal = np.isfinite(fixed) & (np.abs(fixed) >= np.finfo(float).smallest_normal)
    return np.where(is_normal, refined, fixed)
