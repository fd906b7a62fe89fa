"""safetensors files. Their library checks the header. It would map all of a tensor to read any of
it, and cannot give every dtype to NumPy, so the bytes are read here."""

import contextlib
import functools
import math
from collections.abc import Iterator
from pathlib import Path

import ml_dtypes
import numpy as np

from ..._compare.distances import DType, named
from . import limits
from .errors import BadFileError, blamed_on, library_for
from .members import Container, Members, text_member
from .stored_array import Layout, StoredArray

_DTYPES: dict[str, DType] = {
    **{f"{kind.upper()}{8 * n}": np.dtype(f"<{kind}{n}") for kind in "iu" for n in (1, 2, 4, 8)},
    **{f"F{8 * size}": np.dtype(f"<f{size}") for size in (2, 4, 8)},
    "BF16": np.dtype(ml_dtypes.bfloat16),
    "F8_E5M2": np.dtype(ml_dtypes.float8_e5m2),
    "C64": np.dtype("<c8"),
    "BOOL": np.dtype(bool),
}


def _layout(code: str, shape: list[int], path: Path) -> Layout:
    if code in _DTYPES:
        return Layout(tuple(shape), False, _DTYPES[code])
    if code.startswith("F8"):
        return Layout(tuple(shape), False, named(np.dtype("V1"), code))
    raise BadFileError.about(path, f"it has dtype {code}, which samebits cannot compare")


@contextlib.contextmanager
def _tensor(path: Path, offset: int, layout: Layout) -> Iterator[StoredArray]:
    with path.open("rb") as file:
        file.seek(offset)
        yield StoredArray(file, layout, str(path))


@contextlib.contextmanager
def _opened(path: Path) -> Iterator[Members]:
    library = library_for("safetensors files", "safetensors")
    with blamed_on(path, library.SafetensorError), library.safe_open(path, "numpy") as file:
        names, metadata = file.offset_keys(), file.metadata() or {}
        limits.require_few_members(len(names) + len(metadata), path)
        slices = map(file.get_slice, names)
        layouts = [_layout(part.get_dtype(), part.get_shape(), path) for part in slices]
    # The library has made sure that the tensors fill the end of the file, without a gap.
    sizes = [math.prod(layout.shape) * layout.dtype.itemsize for layout in layouts]
    offset = path.stat().st_size - sum(sizes)
    members: Members = {}
    for name, layout, size in zip(names, layouts, sizes, strict=True):
        members[name] = functools.partial(_tensor, path, offset, layout)
        offset += size
    for key in sorted(metadata):
        members[f"__metadata__[{key!r}]"] = text_member(repr(metadata[key]))
    yield members


FILES = Container(_opened, "item")
