"""Runs one of NumPy's functions in Python on CuPy's arrays, so that its steps stay on the GPU.

NumPy itself hands most calls on such arrays to CuPy. It does not if they only make or convert an
array. So the function runs among a copy of its module's names, in which those are CuPy's.
"""

import functools
import inspect
from types import FunctionType, ModuleType
from typing import Any

import cupy
import numpy as np

from ..numpy_layer.routes import MULTIARRAY, Function

_READ = (
    *(np.allclose, np.angle, np.average, np.corrcoef, np.cov, np.cross, np.gradient, np.isclose),
    *(np.nancumsum, np.outer, np.polyval, np.sinc, np.tensordot, np.trapezoid),
    *(np.fft.hfft, np.fft.ihfft, np.linalg.matrix_power),
)

_MAKERS = ("array", "asarray", "asanyarray", "empty", "zeros")


def _call_cupy(name: str, /, *args: Any, subok: bool = False, **kwargs: Any) -> Any:
    """CuPy lacks `subok`."""
    return getattr(cupy, name)(*args, **kwargs)


def _broadcast_to(x: Any, shape: Any, subok: bool = False) -> Any:
    return cupy.broadcast_to(cupy.asarray(x), shape)


def _einsum_path(*args: Any, **kwargs: Any) -> Any:
    return _for_cupy(np.einsum_path)(*args, **kwargs)


_SUBSTITUTES: dict[int, Any] = {
    **{id(getattr(np, name)): functools.partial(_call_cupy, name) for name in _MAKERS},
    id(np.broadcast_to): _broadcast_to,
    id(np.einsum_path): _einsum_path,
    id(np.ndarray): cupy.ndarray,
    id(np.broadcast): cupy.broadcast,
    id(MULTIARRAY.c_einsum): functools.partial(_call_cupy, "einsum"),
}


def _substitute(value: Any) -> Any:
    if isinstance(value, ModuleType) and value.__name__.partition(".")[0] == "numpy":
        return _Module(value)
    return _SUBSTITUTES.get(id(value), value)


class _Module:
    def __init__(self, module: ModuleType) -> None:
        self._module = module

    def __getattr__(self, name: str) -> Any:
        return _substitute(getattr(self._module, name))


def _among(names: dict[str, Any], function: Any) -> Function:
    copy = FunctionType(function.__code__, names, None, function.__defaults__, function.__closure__)
    copy.__kwdefaults__ = function.__kwdefaults__
    return copy


@functools.cache
def _for_cupy(function: Function) -> Function:
    body = inspect.unwrap(function)
    names: dict[str, Any] = {}
    for name, value in body.__globals__.items():
        is_helper = isinstance(value, FunctionType) and value.__globals__ is body.__globals__
        names[name] = _among(names, value) if is_helper else _substitute(value)
    return _among(names, body)


def take(function: Function, /, *args: Any, **kwargs: Any) -> Any:
    """Returns NotImplemented at a step that CuPy lacks."""
    try:
        result = _for_cupy(function)(*args, **kwargs)
    except (AttributeError, NotImplementedError):
        return NotImplemented
    if isinstance(result, list | tuple):
        return type(result)(cupy.asarray(item, order="C") for item in result)
    return cupy.asarray(result, order="C")


def cover_of(function: Function | None) -> Function | None:
    """If that is one of the functions whose steps are known to mean the same for CuPy's arrays."""
    if function not in _READ:
        return None
    return lambda _original, /, *args, **kwargs: take(function, *args, **kwargs)
