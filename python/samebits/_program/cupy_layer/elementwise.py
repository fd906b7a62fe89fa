"""Does the work of one of NumPy's or SciPy's ufuncs on the GPU, as the NumPy layer's loops do."""

import functools
from typing import Any

import cupy
import numpy as np

from ..._call.dispatch import perform
from ..._plans.functions import COMPLEX_TWO_PATH_FUNCTIONS, FUNCTIONS, POLAR_FUNCTIONS
from ..numpy_layer import special_functions, ufuncs
from ..numpy_layer.routes import Function
from ..numpy_layer.values import DType
from . import items
from .values import Array

_WHOLE_LIMIT = 100  # as in native/numpy/formulas.c

_OWN_NAMES = {name: name for name in ("add", "subtract", "multiply", "divide", "sqrt")}
_REAL = _OWN_NAMES | special_functions.REPLACED | ufuncs.REPLACED
_COMPLEX = ("add", "subtract", *COMPLEX_TWO_PATH_FUNCTIONS)

# CuPy's own kernels for these do not round. Its order of complex numbers differs at a NaN.
_TESTS = ("equal", "not_equal", "isnan", "isinf", "isfinite")
_REAL_TESTS = (
    *("less", "less_equal", "greater", "greater_equal", "signbit"),
    *("logical_and", "logical_or", "logical_xor", "logical_not"),
)


def _by_samebits(name: str, *operands: Any, out: Array | None = None) -> Any:
    return perform(POLAR_FUNCTIONS.get(name) or FUNCTIONS[name], operands, out)


def _square(x: Any, out: Array | None) -> Any:
    return _by_samebits("multiply", x, x, out=out)


def _real_reciprocal(x: Any, out: Array | None) -> Any:
    return _by_samebits("divide", x.dtype.type(1), x, out=out)


def _positive_power(z: Array, n: int) -> Array:
    if n == 1:
        return z
    square = _square(_positive_power(z, n // 2), None)
    return _by_samebits("multiply", square, z) if n % 2 else square


def _complex_power(z: Any, w: Any, out: Array | None) -> Any:
    """The formula of docs/run-numpy.md, for an array to the power of a scalar."""
    if not isinstance(z, cupy.ndarray) or isinstance(w, cupy.ndarray) or w in (0, 1):
        return NotImplemented
    if w.imag == 0 and abs(w.real) < _WHOLE_LIMIT and w.real % 1 == 0:
        power = _positive_power(z, abs(int(w.real)))
        if w.real < 0:
            power = _by_samebits("divide", z.dtype.type(1), power)
    else:
        power = _by_samebits("exp", _by_samebits("multiply", w, _by_samebits("log", z)))
    part = 0 if w.real > 0 else np.nan
    return cupy.where(z == 0, z.dtype.type(complex(part, part)), power)


def _complex_reciprocal(z: Any, out: Array | None) -> Any:
    return _complex_power(z, z.dtype.type(-1), out)


_REAL_FORMULAS: dict[str, Function] = {"square": _square, "reciprocal": _real_reciprocal}
_COMPLEX_FORMULAS: dict[str, Function] = {
    "square": _square,
    "reciprocal": _complex_reciprocal,
    "power": _complex_power,
    "absolute": functools.partial(_by_samebits, "abs"),
}


def is_test(twin: np.ufunc, dtype: DType) -> bool:
    """Whether CuPy's own kernel serves."""
    name = twin.__name__
    if dtype.char in items.COMPLEX_TYPES:
        return name in _TESTS
    return dtype.char in items.REAL_TYPES and name in _TESTS + _REAL_TESTS


def loop_of(twin: np.ufunc, dtype: DType) -> Function | None:
    """It takes arrays and NumPy's scalars of this dtype, and an `out` that it need not use.

    SciPy's complex functions are its own code, even where they have NumPy's names.
    """
    name = twin.__name__
    is_real, is_complex = dtype.char in items.REAL_TYPES, dtype.char in items.COMPLEX_TYPES
    if is_real and _REAL.get(name) in FUNCTIONS:
        return functools.partial(_by_samebits, _REAL[name])
    if getattr(np, name, None) is not twin or not (is_real or is_complex):
        return None
    if items.has(name, dtype):
        return functools.partial(items.apply, name)
    if is_complex and name in _COMPLEX:
        return functools.partial(_by_samebits, name)
    return (_REAL_FORMULAS if is_real else _COMPLEX_FORMULAS).get(name)
