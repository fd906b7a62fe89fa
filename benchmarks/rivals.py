"""The same work, done by others. Each function gives None if a library is absent or lacks it."""

import ctypes
import ctypes.util
import functools
import importlib
import os
import subprocess
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import scipy.special

from conformance.catalogue import arity
from conformance.formats import Format, Values
from samebits import _cpu

from .timing import Call

_SCIPY_NAMES = {"sigmoid": "expit", "lgamma": "gammaln", "tgamma": "gamma"}
_PAGE_BYTES = 4096
# Of the result and the arguments. As most of NumPy's arrays do, each starts inside a cache line.
_OPERAND_PLACES = (16, 1056, 2096, 3088)
_SLEEF_TARGETS = {"avx512": ("avx512f", 64), "avx2": ("avx2", 32), "neon": ("advsimd", 16)}
_SLEEF_ACCURACIES = ("u10", "u05", "u15")  # 1 ULP, or else the best that it has


@functools.cache
def _optional(module: str) -> Any:
    try:
        return importlib.import_module(module)
    except ImportError:
        return None


def torch() -> Any:
    if module := _optional("torch"):
        module.set_num_threads(1)
    return module


@functools.cache
def _compiled(file: str, *options: str) -> ctypes.CDLL:
    command = [os.environ.get("CC", "cc"), "-O2", "-fno-builtin", "-shared", "-fPIC"]
    with tempfile.TemporaryDirectory() as folder:
        library, source = Path(folder) / "loop.so", Path(__file__).with_name(file)
        subprocess.run([*command, source, "-o", library, *options], check=True)
        return ctypes.CDLL(str(library))


@functools.cache
def _has(library: str, symbol: str) -> bool:
    path = ctypes.util.find_library(library)
    return path is not None and hasattr(ctypes.CDLL(path), symbol)


def placed(array: Any, place: int) -> Any:
    """A copy at that place in a page. Left to chance, the place can double a quick loop's time."""
    room = np.empty(array.nbytes + _PAGE_BYTES, np.uint8)
    start = (place - room.ctypes.data) % _PAGE_BYTES
    copy = room[start : start + array.nbytes].view(array.dtype)
    copy[:] = array
    return copy


def _operands(format: Format, arguments: Sequence[Values]) -> list[Any]:
    """The result, and then the arguments."""
    return [*map(placed, map(format.array, [arguments[0], *arguments]), _OPERAND_PLACES)]


def with_out(function: Callable[..., Any], format: Format, arguments: Sequence[Values]) -> Call:
    out, *arrays = _operands(format, arguments)
    return functools.partial(function, *arrays, out=out)


def _loop_call(loops: ctypes.CDLL, format: Format, arguments: Sequence[Values]) -> Call:
    inputs, out = format.array(arguments), np.empty(len(arguments[0]), format.dtype)
    count = ctypes.c_size_t(out.size)
    return functools.partial(loops[format.name], count, inputs.ctypes, out.ctypes)


def numpy_function(name: str, format: Format, arguments: Sequence[Values]) -> Call | None:
    """NumPy's, or else SciPy's."""
    found = getattr(np, name, None) or getattr(scipy.special, _SCIPY_NAMES.get(name, name), None)
    return with_out(found, format, arguments) if isinstance(found, np.ufunc) else None


def torch_function(name: str, format: Format, arguments: Sequence[Values]) -> Call | None:
    if not (function := getattr(torch(), name, getattr(_optional("torch.special"), name, None))):
        return None
    out, *tensors = map(torch().from_numpy, _operands(format, arguments))
    return functools.partial(function, *tensors, out=out)


def sleef_function(name: str, format: Format, arguments: Sequence[Values]) -> Call | None:
    target, size = _SLEEF_TARGETS.get(_cpu.current_isa(), ("none", 0))
    for accuracy in _SLEEF_ACCURACIES:
        double = f"Sleef_{name}d{size // 8}_{accuracy}{target}"
        single = f"Sleef_{name}f{size // 4}_{accuracy}{target}"
        if _has("sleef", double):
            macros = f"-DSLEEF_DOUBLE={double}", f"-DSLEEF_FLOAT={single}", f"-DVECTOR_BYTES={size}"
            options = f"-DARITY={arity(name)}", "-march=native", "-lsleef"
            return _loop_call(_compiled("sleef_loop.c", *macros, *options), format, arguments)
    return None


def libm_function(name: str, format: Format, arguments: Sequence[Values]) -> Call | None:
    if not _has("m", name):
        return None
    macros = f"-DFUNCTION={name}", f"-DFLOAT_FUNCTION={name}f", f"-DARITY={arity(name)}"
    return _loop_call(_compiled("libm_loop.c", *macros, "-lm"), format, arguments)


def torch_call(name: str, *arrays: Any) -> Call | None:
    if not torch():
        return None
    return functools.partial(getattr(torch(), name), *map(torch().from_numpy, arrays))


def xsum_sum(x: Any) -> Call | None:
    """It has only float64."""
    xsum = _optional("xsum")
    if not xsum or x.dtype != np.float64:
        return None

    def call() -> object:
        total = xsum.xsum_large()
        total.add(x)
        return total.round()

    return call


def reading(x: Any, y: Any = None) -> Call:
    loop = _compiled("read_loop.c", "-march=native").read_all
    seen = np.empty(64, np.uint8)
    second = None if y is None else y.ctypes
    return functools.partial(loop, ctypes.c_size_t(x.nbytes), x.ctypes, second, seen.ctypes)
