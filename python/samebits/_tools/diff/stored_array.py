"""An array whose bytes follow one another in a file. It is read a piece at a time."""

import math
import mmap
from collections.abc import Iterator
from typing import IO, Any, NamedTuple

from numpy import ndarray
from numpy.typing import NDArray

from ..._compare.distances import DType
from ..._compare.wide_items import Reader
from ..._plans.call import Shape
from .errors import BadFileError, blamed_on

_PIECE_BYTES = 1 << 20


class Layout(NamedTuple):
    shape: Shape
    fortran: bool
    dtype: DType

    def view(self, buffer: Any, offset: int = 0) -> NDArray[Any]:
        order: Any = "F" if self.fortran else "C"
        return ndarray(self.shape, self.dtype, buffer, offset, order=order)

    def view_of_file(self, file: IO[bytes], offset: int) -> NDArray[Any]:
        return self.view(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ), offset)


class StoredArray:
    """As a `Tiled`, it gives its items in their stored order, from where the stream now is."""

    signs_of_damage: tuple[type[Exception], ...] = (ValueError,)

    def __init__(self, stream: IO[bytes], layout: Layout, name: str) -> None:
        self._stream, self._layout, self._name = stream, layout, name
        self._start = stream.tell()
        self.shape, self.fortran, self.dtype = layout
        self.strides = tuple(
            self.dtype.itemsize
            * math.prod(self.shape[:axis] if self.fortran else self.shape[axis + 1 :])
            for axis in range(len(self.shape))
        )

    def _read(self, size: int) -> bytes:
        with blamed_on(self._name, *self.signs_of_damage):
            content = self._stream.read(size)
        if len(content) < size:
            raise BadFileError.about(self._name, "it is truncated")
        return content

    def pieces_up_to(self, place: int) -> Iterator[bytes]:
        while (gap := place - self._stream.tell()) > 0:
            yield self._read(min(gap, _PIECE_BYTES))

    def skip_to(self, place: int) -> None:
        """By reading, since zipfile checks no CRC after a seek."""
        for _ in self.pieces_up_to(place):
            pass

    def __getitem__(self, tile: tuple[Any, ...]) -> NDArray[Any]:
        shape = tuple(part.stop - part.start for part in tile if part is not ...)
        content = self._read(math.prod(shape) * self.dtype.itemsize)
        return self._layout._replace(shape=shape).view(content)

    def item_reader(self, tile: tuple[slice, ...]) -> Reader:
        start = sum(part.start * stride for part, stride in zip(tile, self.strides, strict=True))

        def read(offset: int, size: int) -> bytes:
            self.skip_to(self._start + start + offset)
            return self._read(size)

        return read

    def mapped(self) -> NDArray[Any]:
        """For reading in another order."""
        with blamed_on(self._name, *self.signs_of_damage):
            return self._layout.view_of_file(self._stream, self._start)
