"""Reads arrays that a library has mapped from a file, without touching the mapping. Each page that
is touched would stay in this process's memory."""

import contextlib
import os
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .errors import blamed_on
from .stored_array import Layout

_MAPS = Path("/proc/self/maps")  # on Linux
_FIELDS_BEFORE_NAME = 5
_LEAST_BYTES = 1 << 12


class _Tiled:
    def __init__(self, array: NDArray[Any], path: Path, origin: int) -> None:
        self._array, self._path, self._origin = array, path, origin
        self.shape, self.strides, self.dtype = array.shape, array.strides, array.dtype

    def __getitem__(self, tile: Any) -> NDArray[Any]:
        view: NDArray[Any] = self._array[tile]
        if not view.flags.forc:
            return view
        with blamed_on(self._path):
            offset = view.ctypes.data - self._origin
            content = np.fromfile(self._path, np.uint8, view.nbytes, offset=offset)
        return Layout(view.shape, not view.flags.c_contiguous, view.dtype).view(content)


class FileMapping:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._origins: dict[range, int] = {}  # where the file's first byte is, or would be
        name = os.fsencode(path.resolve())
        with contextlib.suppress(OSError):
            for line in _MAPS.read_bytes().splitlines():
                addresses, _, offset, *rest = line.split(maxsplit=_FIELDS_BEFORE_NAME)
                if rest[-1] == name:
                    start, end = (int(address, 16) for address in addresses.split(b"-"))
                    self._origins[range(start, end)] = start - int(offset, 16)

    def tiled(self, array: NDArray[Any]) -> NDArray[Any] | _Tiled:
        """The array must not have been changed since it was mapped."""
        for addresses, origin in self._origins.items():
            if array.nbytes >= _LEAST_BYTES and array.ctypes.data in addresses:
                return _Tiled(array, self._path, origin)
        return array
