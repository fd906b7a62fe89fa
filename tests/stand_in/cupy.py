"""As much of CuPy as the back end uses. It refuses what would go wrong silently on a device."""

import ctypes
import functools
import operator
import re
import subprocess
import types

import numpy as np

import probe
from samebits._resources import installed

__version__ = "stand-in"

_current = [0]
launches = []


class Device:
    compute_capability = "90"

    def __init__(self, number):
        self.id = number

    def __enter__(self):
        _current.append(self.id)

    def __exit__(self, *_):
        _current.pop()


cuda = types.SimpleNamespace(
    Device=Device,
    runtime=types.SimpleNamespace(
        CUDARuntimeError=RuntimeError,
        getDeviceCount=lambda: 2,
        getDeviceProperties=lambda number: {"name": b"stand-in"},
        driverGetVersion=lambda: 0,
    ),
)


def _contents(value):
    assert not isinstance(value, np.ndarray), "a host array was used on the device"
    if not isinstance(value, ndarray):
        return value
    assert value.device.id == _current[-1], "an array was used outside its device"
    return value._array


def _lifted(function, integers_only=False):
    def call(*arguments):
        plain = [_contents(argument) for argument in arguments]
        if integers_only:
            kinds = {a.dtype.kind for a in plain if isinstance(a, np.ndarray)}
            assert kinds <= set("bu"), "CuPy's own arithmetic flushes subnormals"
        return ndarray(np.asarray(function(*plain)))

    return call


class ndarray:  # noqa: N801 - CuPy's name
    __array_ufunc__ = None

    def __init__(self, array):
        self._array = array
        self.device = Device(_current[-1])
        self.data = types.SimpleNamespace(ptr=array.ctypes.data)
        self.shape, self.strides, self.dtype = array.shape, array.strides, array.dtype
        self.size, self.ndim = array.size, array.ndim

    def get(self):
        return self._array.copy()

    def __setitem__(self, index, value):
        assert value.dtype == self.dtype, "CuPy's casts flush subnormals"
        _contents(self)[index] = _contents(value)

    copy, view = _lifted(np.ndarray.copy), _lifted(np.ndarray.view)
    reshape, transpose = _lifted(np.ndarray.reshape), _lifted(np.ndarray.transpose)
    __getitem__, astype = _lifted(operator.getitem), _lifted(np.ndarray.astype, True)
    __and__, __or__ = _lifted(operator.and_, True), _lifted(operator.or_, True)
    __gt__, __ge__ = _lifted(operator.gt, True), _lifted(operator.ge, True)
    __ne__, __sub__ = _lifted(operator.ne, True), _lifted(operator.sub, True)
    __invert__ = _lifted(operator.invert, True)


zeros, atleast_1d, where = _lifted(np.zeros), _lifted(np.atleast_1d), _lifted(np.where, True)
maximum, minimum = _lifted(np.maximum, True), _lifted(np.minimum, True)


def empty(shape, dtype):
    array = np.empty(shape, dtype)
    array.reshape(-1).view(np.uint8)[:] = 0xA5
    return ndarray(array)


def asarray(value):
    return ndarray(_contents(value)) if isinstance(value, ndarray) else ndarray(np.array(value))


@functools.cache
def _library(folder, file, macros):
    kernels = installed("kernels")
    names = re.findall(r"__global__ void (\w+)", (kernels / file).read_text(encoding="utf-8"))
    text = f'#include "cuda.hpp"\n#include "{file}"\n' + "".join(f"LAUNCHER({n})\n" for n in names)
    path = folder / f"{hash((file, macros))}.so"
    includes = [
        f"-I{f}" for f in (kernels, installed("include"), probe.ROOT / "tests" / "stand_in")
    ]
    options = ["-std=c++17", "-shared", "-fPIC", "-ffp-contract=off", "-fno-math-errno"]
    defines = [f"-D{name}={value}" for name, value in macros]
    command = ["c++", *options, *includes, *defines, "-x", "c++", "-", "-o", path]
    subprocess.run(command, input=text, text=True, check=True)
    return path


def host_binary(folder, source, target):
    """Takes the place of the kernel cache."""
    macros = dict(source.macros)
    format = macros.get("SB_KERNEL_FORMAT", 0)
    macros["SB_KERNEL_FORMAT"] = "stand_in_format"
    return f"{_library(folder, source.file, tuple(macros.items()))}#{format}"


class _Launch(ctypes.Structure):
    _fields_ = (
        *((name, ctypes.c_uint) for name in ("blocks", "threads", "format", "count")),
        ("arguments", ctypes.c_void_p),
        ("sizes", ctypes.c_void_p),
    )


def _by_value(argument):
    if isinstance(argument, ndarray):
        return np.array(_contents(argument).ctypes.data, np.uint64)
    if isinstance(argument, np.ndarray):
        assert argument.size == 1
        assert argument.dtype.names
        return argument
    assert isinstance(argument, np.generic), "CuPy would guess the type of a Python scalar"
    return np.array(argument)


class RawModule:
    def __init__(self, *, path):
        file, _, self._format = path.rpartition("#")
        self._library = ctypes.CDLL(file)

    def get_function(self, name):
        launcher = self._library[f"launch_{name}"]
        launcher.restype = ctypes.c_bool

        def launch(grid, block, arguments):
            (blocks,), (threads,) = grid, block
            assert blocks > 0, "CuPy would run one block"
            assert 0 < threads <= 1024
            values = [_by_value(argument) for argument in arguments]
            pointers = np.array([value.ctypes.data for value in values], np.uintp)
            sizes = np.array([value.nbytes for value in values], np.uintp)
            request = _Launch(
                blocks,
                threads,
                int(self._format),
                len(values),
                pointers.ctypes.data,
                sizes.ctypes.data,
            )
            assert launcher(ctypes.byref(request)), f"the arguments do not fit {name}"
            launches.append((name, _current[-1]))

        return launch
