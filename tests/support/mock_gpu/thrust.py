"""CuPy's sorts, on the host. Thrust comes compiled, with no PTX that the mock could run."""

import ctypes
import math
import sys

import numpy as np

from . import machine, memory


def _array(address, dtype, shape):
    size = math.prod(shape) * np.dtype(dtype).itemsize
    if not size:
        return np.empty(shape, dtype)
    memory.use(address, size, machine.queue_for(sys.modules["cupy"].cuda.get_current_stream().ptr))
    return np.frombuffer((ctypes.c_char * size).from_address(address), dtype).reshape(shape)


def sort(dtype, data, keys, shape):
    _array(data, dtype, shape).sort(kind="stable")


def argsort(dtype, indices, data, keys, shape):
    _array(indices, np.int64, shape)[...] = _array(data, dtype, shape).argsort(kind="stable")


def lexsort(dtype, indices, keys, key_count, length):
    _array(indices, np.int64, [length])[...] = np.lexsort(_array(keys, dtype, [key_count, length]))
