"""The kernels that items.cuh makes up: NumPy's simple ufuncs, and its casts."""

import functools
from pathlib import Path
from typing import Any

import cupy
import numpy as np

from ..numpy_layer.values import DType, warn
from .values import Array

REAL_TYPES = "efd"
COMPLEX_TYPES = "FD"

call_unhooked = cupy.ufunc.__call__  # before it is replaced

# Of x, y and z, as they are.
_BITWISE = {
    "positive": "x",
    "negative": "sb_negative(x)",
    "conjugate": "sb_conjugate(x)",
    "absolute": "sb_copysign(x, T(0))",
    "fabs": "sb_copysign(x, T(0))",
    "copysign": "sb_copysign(x, y)",
    # With bounds that are scalars, and no NaNs.
    "clip": "(x < y ? y : x) > z ? z : x < y ? y : x",
}
_OF_COMPLEX_TOO = ("positive", "negative", "conjugate")

# Of x and y in the type R that NumPy computes in. The result is rounded, and its NaN settled.
_ARITHMETIC = {
    **{name: f"{name}(x)" for name in ("floor", "ceil", "trunc", "rint")},
    **{name: f"sb_{name}(x, y)" for name in ("fmod", "remainder", "floor_divide")},
    "maximum": "sb_larger(x, y)",
    "minimum": "sb_smaller(x, y)",
    "fmax": "x != x ? y : y != y ? x : sb_larger(x, y)",
    "fmin": "x != x ? y : y != y ? x : sb_smaller(x, y)",
    "sign": "x != x ? x : R((x > 0) - (x < 0))",
    "heaviside": "x != x ? x : x == 0 ? y : R(x > 0)",
    **dict.fromkeys(("deg2rad", "radians"), "x * (R(M_PI) / 180)"),
    **dict.fromkeys(("rad2deg", "degrees"), "x * (180 / R(M_PI))"),
    "settle": "x",
}


def _ufunc(name: str, types: str, code: str) -> Any:
    header = Path(__file__).with_suffix(".cuh").read_text()
    return cupy._core.create_ufunc(f"samebits_{name}", [types], code, header)


def has(name: str, dtype: DType) -> bool:
    if dtype.char in COMPLEX_TYPES:
        return name in _OF_COMPLEX_TOO
    return dtype.char in REAL_TYPES and (name in _BITWISE or name in _ARITHMETIC)


@functools.cache
def _function(name: str, count: int, dtype: DType) -> Any:
    inputs = ", ".join(f"{letter} = in{place}" for place, letter in enumerate("xyz"[:count]))
    if name in _BITWISE:
        code = f"const T {inputs}; out0 = {_BITWISE[name]}"
    else:
        code = f"typedef sb_real<T> R; const R {inputs}; out0 = sb_settled<T>({_ARITHMETIC[name]})"
    return _ufunc(name, f"{dtype.char * count}->{dtype.char}", f"typedef out0_type T; {code}")


def apply(name: str, *operands: Any, out: Array | None = None) -> Array:
    """The operands are arrays and NumPy's scalars, of one dtype."""
    return call_unhooked(_function(name, len(operands), operands[0].dtype), *operands, out=out)


def settle_nans(x: Array) -> None:
    for part in (x.real, x.imag) if x.dtype.char in COMPLEX_TYPES else (x,):
        if has("settle", part.dtype):
            apply("settle", part, out=part)


@functools.cache
def _cast(source: DType, target: DType) -> Any:
    real, imaginary = ("in0.real()", "in0.imag()") if source.kind == "c" else ("in0", "0.0")
    if target.kind == "c":
        parts = (f"sb_to_float<out0_type::value_type>({part})" for part in (real, imaginary))
        code = f"out0_type({', '.join(parts)})"
    else:
        code = f"sb_to_{'float' if target.kind == 'f' else 'integer'}<out0_type>({real})"
    return _ufunc("cast", f"{source.char}->{target.char}", f"out0 = {code}")


def convert(x: Array, out: Array, where: Any = None) -> Array:
    """From one of the real or complex types to another, or to an integer."""
    if x.dtype.kind == "c" and out.dtype.kind != "c":
        warn(
            "Casting complex values to real discards the imaginary part",
            np.exceptions.ComplexWarning,
        )
    return call_unhooked(_cast(x.dtype, out.dtype), x, out=out, _where=where)
