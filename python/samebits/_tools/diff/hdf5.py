"""HDF5 files, and so those of netCDF-4: their datasets, attributes and links."""

import contextlib
import functools
import math
import posixpath
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._compare import compare_tiled
from ..._compare.distances import DType, require_supported
from ..._plans.call import Shape
from . import limits
from .errors import blamed_on, library_for
from .members import TEXT, Container, Finding, Members, text_member, texts_of

_SIGNATURE = b"\x89HDF\r\n\x1a\n"
_SIGNATURE_PLACES = (0, 512, 1024, 2048)  # a program's own block may come first, as MATLAB's does
_ERRORS = (KeyError, RuntimeError, TypeError, ValueError)
_MOST_TILE_BYTES = 1 << 22
_CACHE_BYTES = 1 << 25  # for chunks that tiles must cut

# These tell which library wrote the file, and in which order. DIMENSION_LIST has the same links.
_BOOKKEEPING = {"_NCProperties", "_Netcdf4Dimid", "_Netcdf4Coordinates", "REFERENCE_LIST"}


def _h5py() -> Any:
    return library_for("HDF5 files", "h5py")


def _has_plain_values(dtype: DType) -> bool:
    try:
        require_supported(dtype, "it")
    except TypeError:
        return False
    return not dtype.subdtype


def _plain(value: Any, file: Any) -> Any:
    """Something whose repr has all of the value, and nothing of its place in the file."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, list | tuple):
        return [_plain(item, file) for item in value]
    if isinstance(value, bytes):
        return value.decode(errors="surrogateescape")
    if isinstance(value, _h5py().RegionReference) and value:
        return file[value].name, _plain(file[value][value], file)
    if isinstance(value, _h5py().Reference):
        return file[value].name if value else None
    return value


class _Array:
    """A dataset, or the value of an attribute. Strings, references and ragged rows become text."""

    def __init__(self, values: Any, file: Any, name: str) -> None:
        self._values, self._file, self._name = values, file, name
        self.shape: Shape = values.shape
        self.strides = tuple(math.prod(self.shape[axis + 1 :]) for axis in range(len(self.shape)))
        self.chunks: Shape = getattr(values, "chunks", None) or (1,) * len(self.shape)
        self._is_text = not _has_plain_values(values.dtype)
        self.dtype: DType = TEXT if self._is_text else values.dtype

    def __getitem__(self, tile: tuple[Any, ...]) -> NDArray[Any]:
        with blamed_on(self._name, *_ERRORS):
            values: NDArray[Any] = self._values[tile]
            if not self._is_text:
                return values
            shape = values.shape[: len(self.shape)]
            items = values.reshape(math.prod(shape), *values.shape[len(shape) :])
            return texts_of(repr(_plain(item, self._file)) for item in items).reshape(shape)


def _array_of(values: Any, file: Any, name: str) -> _Array:
    if isinstance(values, str | bytes) or getattr(values, "shape", None) is None:
        is_empty = hasattr(values, "dtype") and values.shape is None
        values = np.array(None if is_empty else values, object)
    return _Array(np.asarray(values) if isinstance(values, np.generic) else values, file, name)


@contextlib.contextmanager
def _member(file: Any, path: Path, place: str, attribute: str | None = None) -> Iterator[_Array]:
    name = f"{path}, {place}"
    with blamed_on(name, *_ERRORS):
        values = file[place] if attribute is None else file[place].attrs[attribute]
        array = _array_of(values, file, name)
    yield array


def _links_in(file: Any, path: Path) -> dict[str, Any]:
    """HDF5 enters each group once, so it follows no loop."""
    links: dict[str, Any] = {}

    def goes_too_far(place: str, link: Any) -> bool | None:
        links[f"/{place}"] = link
        return place.count("/") >= limits.MOST_LEVELS or len(links) > limits.MOST_MEMBERS or None

    file.visititems_links(goes_too_far)
    limits.require_few_members(len(links), path)
    limits.require_few_levels(max((place.count("/") for place in links), default=0), path)
    return links


def _members_of(file: Any, path: Path) -> Members:
    h5py, claimed = _h5py(), 0
    members: Members = {}
    links = _links_in(file, path)
    parents = {posixpath.dirname(place) for place in links}
    for place, link in {"/": h5py.HardLink(), **links}.items():
        if not isinstance(link, h5py.HardLink):
            target = f"{getattr(link, 'filename', '')}:{link.path}".removeprefix(":")
            members[place] = text_member(f"a link to {target}")
            continue
        thing = file[place]
        if isinstance(thing, h5py.Dataset):
            claimed += math.prod(thing.shape or ()) * thing.dtype.itemsize
            members[place] = functools.partial(_member, file, path, place)
        elif place not in parents and place != "/":
            members[place] = text_member(f"a {type(thing).__name__.lower()}")
        for key in sorted(thing.attrs.keys() - _BOOKKEEPING, key=str):
            name = f"{place}, attribute {key!r}"
            members[name] = functools.partial(_member, file, path, place, key)
    limits.require_plausible_size(claimed, path)
    return members


@contextlib.contextmanager
def _opened(path: Path) -> Iterator[Members]:
    with contextlib.ExitStack() as stack:
        with blamed_on(path, *_ERRORS):
            file = stack.enter_context(_h5py().File(path, "r", rdcc_nbytes=_CACHE_BYTES))
            members = _members_of(file, path)
        yield members


def _grain(a: _Array, b: _Array) -> Shape | None:
    """To read part of a compressed chunk takes as long as to read all of it."""
    if a.shape != b.shape or not a.shape:
        return None
    grain = [min(max(x, y), whole) for x, y, whole in zip(a.chunks, b.chunks, a.shape, strict=True)]
    most = max(_MOST_TILE_BYTES // max(a.dtype.itemsize, b.dtype.itemsize), 1)
    while math.prod(grain) > most:
        axis = grain.index(max(grain))
        grain[axis] = -(-grain[axis] // 2)
    return tuple(grain)


def _compare(a: _Array, b: _Array) -> Finding:
    return Finding.of(compare_tiled(a, b, grain=_grain(a, b)))


def recognises(head: bytes) -> bool:
    return any(head.startswith(_SIGNATURE, place) for place in _SIGNATURE_PLACES)


FILES = Container(_opened, "item", _compare)
