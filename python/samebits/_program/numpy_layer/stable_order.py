"""A stable argsort, by way of NumPy's vector sort, which is several times as quick as its own.

Each item's leading bits and its index make one integer. No two of those are equal, so they have one
order on every machine.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from .values import Array

_LEAST_ITEMS, _LEAST_LENGTH = 4096, 32  # of an array and of its axis, for this to pay
_WORD_BITS = 64


def is_quicker_packed(a: Array, axis: int) -> bool:
    """NumPy sorts narrower integers by radix, which is quicker still."""
    is_number = a.dtype.kind in "fiu" and a.dtype.isnative and a.dtype.itemsize in (4, 8)
    is_long = -a.ndim <= axis < a.ndim and a.shape[axis] >= _LEAST_LENGTH and a.size >= _LEAST_ITEMS
    return type(a) is np.ndarray and is_number and is_long


def _ranks(a: Array) -> Any:
    """A new array of integers that are ordered as the items are, from 0 up."""
    if a.dtype.kind == "f":
        bits = a.view(f"i{a.itemsize}")
        sizes = bits & np.iinfo(bits.dtype).max
        first_nan = np.array(np.inf, a.dtype).view(bits.dtype) + 1
        is_negative = (bits < 0) & (sizes < first_nan)
        a = np.minimum(sizes, first_nan, out=sizes) * (1 - 2 * is_negative.view(np.int8))
    return np.subtract(a, a.min(), dtype=np.uint64, casting="unsafe", order="C")


def stable_order(a: Array, axis: int, slow_way: Callable[[Array], Array]) -> Any:
    """`slow_way` is a stable argsort along the last axis."""
    a = a.swapaxes(axis, -1)
    length = a.shape[-1]
    keys, index_bits = _ranks(a), (length - 1).bit_length()
    dropped_bits = max(int(keys.max()).bit_length() + index_bits - _WORD_BITS, 0)
    keys >>= dropped_bits
    keys <<= index_bits
    keys |= np.arange(length, dtype=np.uint64)
    keys.sort()
    keys &= (1 << index_bits) - 1
    order = keys.view(np.int64)
    if dropped_bits:
        # Only items that differ in no other bits are out of order, so the slow way is now quick.
        order = np.take_along_axis(order, slow_way(np.take_along_axis(a, order, -1)), -1)
    return np.ascontiguousarray(order.swapaxes(axis, -1), np.intp)
