"""CuPy's rules for the arguments and results of an operation."""

from collections.abc import Iterable
from typing import Any, TypeAlias

import cupy
import numpy as np

from ..numpy_layer.values import DType, is_inexact

Array: TypeAlias = Any  # a cupy.ndarray


def inexact_dtype(values: Iterable[Any]) -> DType | None:
    """The first floating-point dtype among these arrays, numbers and dtypes, or lists of them."""
    for value in values:
        if isinstance(value, list | tuple):
            dtype = inexact_dtype(value)
        elif isinstance(value, float | complex):
            dtype = np.result_type(value)
        else:
            dtype = value if isinstance(value, np.dtype) else getattr(value, "dtype", None)
        if isinstance(dtype, np.dtype) and is_inexact(dtype):
            return dtype
    return None


def require_arrays(*values: object) -> None:
    if not all(isinstance(value, cupy.ndarray) for value in values):
        raise TypeError("an argument is not one of CuPy's arrays")


def is_negative_zero(value: Any) -> bool:
    """Or a complex zero with such a part. CuPy takes it for +0 where it fills an array."""
    return np.isscalar(value) and value == 0 and any(np.asarray(value).tobytes())


def cast(x: Array, dtype: DType) -> Array:
    return x if x.dtype == dtype else x.astype(dtype)


def host_likeness(out: Array | None) -> Any:
    """As much of `out` as the NumPy layer's rules for dtypes read."""
    return None if out is None else np.empty(0, out.dtype)


def deliver(result: Any, out: Array | None = None, casting: Any = "unsafe") -> Array:
    """Writes it to `out`, or else gives it C order. Programs hand CuPy's results to kernels of
    their own, which count on that."""
    if out is None:
        is_ready = isinstance(result, cupy.ndarray) and result.flags.c_contiguous
        return result if is_ready else cupy.asarray(result, order="C")
    if out.shape != result.shape:
        raise ValueError(f"out must be an array of shape {result.shape}")
    cupy.copyto(out, result, casting)
    return out
