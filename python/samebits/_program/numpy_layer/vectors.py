"""Quick calls for short, plain vectors, where a plan would cost far more than the work."""

from typing import Any

import numpy as np

from ... import _cpu
from .values import FLOAT64, Array, DType

_MOST_ITEMS = 1 << 16
_DTYPES: dict[DType, str] = {
    np.dtype("f8"): "SB_F64",
    np.dtype("f4"): "SB_F32",
    np.dtype("i8"): "SB_I64",
}


def _code(x: Any) -> int | None:
    """The sb_dtype of a vector that suits these calls."""
    if type(x) is not np.ndarray or x.ndim != 1 or not 0 < x.size <= _MOST_ITEMS:
        return None
    name = x.flags.c_contiguous and _DTYPES.get(x.dtype)
    return int(getattr(_cpu.core()[1], name)) if name else None


def cumsum(x: Array) -> Array | None:
    if not (code := _code(x)):
        return None
    (ffi, lib), out = _cpu.core(), np.empty_like(x)
    failed = lib.sb_cumsum(x.size, code, ffi.from_buffer(x), 1, code, ffi.from_buffer(out), 1)
    return None if failed else out


def add_at(a: Array, index: Any, terms: Any) -> bool:
    """If this returns False, as for a negative index, nothing has been written."""
    bins, places = _code(a), _code(index)
    if places and type(terms) in (int, float) and a.dtype == FLOAT64:
        terms = np.full(index.size, terms, FLOAT64)
    addends = _code(terms)
    if not (bins and places and addends and index.size == terms.size and a.flags.writeable):
        return False
    ffi, lib = _cpu.core()
    inputs = (places, ffi.from_buffer(index), 1, addends, ffi.from_buffer(terms), 1)
    return not lib.sb_add_at(index.size, *inputs, a.size, bins, ffi.from_buffer(a), 1)
