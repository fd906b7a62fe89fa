"""As much of CuPy as the back end uses. It refuses what would go wrong silently on a device."""

import operator
import types

import numpy as np

from . import launch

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
        getDeviceProperties=lambda number: {
            "name": b"stand-in",
            "uuid": bytes(16),
            "multiProcessorCount": 2,
        },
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
            assert kinds <= set("biu"), "CuPy's own arithmetic flushes subnormals"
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

    def __int__(self):
        return int(_contents(self))

    def fill(self, value):
        _contents(self).fill(value)

    min, max = _lifted(np.min, True), _lifted(np.max, True)
    any = _lifted(np.any, True)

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


def full(shape, fill_value, dtype):
    return ndarray(np.full(shape, fill_value, dtype))


broadcast_to = _lifted(np.broadcast_to)


def arange(*bounds, dtype):
    return ndarray(np.arange(*bounds, dtype=dtype))


_sources = {}


def host_binary(source, target):
    """Takes the place of the kernel cache."""
    path = repr(source)
    _sources[path] = source
    return path


class RawModule:
    def __init__(self, *, path):
        self._source = _sources[path]

    def get_function(self, name):
        kernel = launch.Kernel(self._source, name)

        def call(grid, block, arguments):
            (blocks,), (threads,) = grid, block
            values = [
                launch.Pointer(_contents(a).ctypes.data) if isinstance(a, ndarray) else a
                for a in arguments
            ]
            kernel(blocks, threads, values)
            launches.append((name, _current[-1]))

        return call
