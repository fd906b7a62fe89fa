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


def _order(items, descending):
    if descending:  # ties keep their order, and NaNs stay last
        items = ~items if items.dtype.kind in "biu" else -items
    return items.argsort(kind="stable")


def sort(dtype, data, keys, shape, descending=False):
    items = _array(data, dtype, shape)
    items[...] = np.take_along_axis(items, _order(items, descending), -1)


def argsort(dtype, indices, data, keys, shape, descending=False):
    _array(indices, np.int64, shape)[...] = _order(_array(data, dtype, shape), descending)


def lexsort(dtype, indices, keys, key_count, length):
    _array(indices, np.int64, [length])[...] = np.lexsort(_array(keys, dtype, [key_count, length]))
