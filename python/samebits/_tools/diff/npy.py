"""NumPy's .npy files. NumPy parses the header, once the types of ml_dtypes in it are marked."""

import contextlib
import io
import math
import re
import sys
import tokenize
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

import ml_dtypes
import numpy as np
from numpy.lib.format import MAGIC_PREFIX, read_array_header_2_0, read_magic

from ..._compare import compare_tiled
from ..._compare.distances import DType, named, require_supported
from ..._plans.formats import BFLOAT16
from .errors import BadFileError, blamed_on
from .members import Finding
from .stored_array import Layout, StoredArray

_MOST_HEADER_BYTES, _MOST_AXES = 10_000, 64  # NumPy's own limits
_LENGTH_BYTES = {(1, 0): 2, (2, 0): 4, (3, 0): 4}  # by version
_HEADER_ERRORS = (ValueError, TypeError, LookupError, SyntaxError, tokenize.TokenError)

# NumPy saves a type of ml_dtypes under a code that it then refuses, or reads as raw bytes.
_FOREIGN_CODE = re.compile(r"(?<=[:,] )'([<>](?:V[0-9]+|f1|c4))'")
_MARK = "samebits code "
_FLOAT8: DType = np.dtype(ml_dtypes.float8_e5m2)


def _marked(code: re.Match[str]) -> str:
    """A record of one field, whose name has the code."""
    return repr([(_MARK + code[1], f"V{code[1][2:]}")])


def _foreign_dtype(code: str) -> DType:
    order: Any = code[0]
    match code[1:]:
        case "V2":
            return BFLOAT16.dtype.newbyteorder(order)
        case "f1":
            return _FLOAT8
        case "c4":
            return named(np.dtype([("real", f"{order}f2"), ("imag", f"{order}f2")]), "complex32")
        case "V1":
            return named(np.dtype(code), "bytes of an unnamed type (such as float8 or int4)")
    return named(np.dtype(code), f"bytes of an unnamed type ({code})")


def _unmarked(dtype: DType) -> DType:
    if dtype.subdtype:
        return np.dtype((_unmarked(dtype.base), dtype.shape))
    if not dtype.names or not dtype.fields:
        return dtype
    if dtype.names[0].startswith(_MARK):
        return _foreign_dtype(dtype.names[0].removeprefix(_MARK))
    layout: Any = {
        "names": dtype.names,
        "formats": [_unmarked(dtype[name]) for name in dtype.names],
        "offsets": [dtype.fields[name][1] for name in dtype.names],
        "itemsize": dtype.itemsize,
    }
    record: DType = np.dtype(layout)
    return record


def _parse(header: str) -> Layout:
    text = _FOREIGN_CODE.sub(_marked, header).encode("latin-1", "backslashreplace")
    file = io.BytesIO(len(text).to_bytes(_LENGTH_BYTES[2, 0], "little") + text)
    with warnings.catch_warnings(action="ignore"):  # about old spellings
        shape, fortran, dtype = read_array_header_2_0(file, max_header_size=len(text))
    if dtype.subdtype or not all(type(length) is int and length >= 0 for length in shape):
        raise ValueError(shape)
    return Layout(shape, fortran, _unmarked(dtype))


def _fault(layout: Layout, present: int) -> str | None:
    """Why the array cannot be used, when so many bytes follow its header."""
    try:
        require_supported(layout.dtype, "it")
    except TypeError as error:
        return str(error)
    if not layout.dtype.itemsize:
        return f"its items, of dtype {layout.dtype}, have no bytes"
    extent = math.prod(filter(None, layout.shape)) * layout.dtype.itemsize
    if extent > sys.maxsize or len(layout.shape) > _MOST_AXES:
        return f"its header claims the impossible shape {layout.shape}"
    claimed = math.prod(layout.shape) * layout.dtype.itemsize
    if claimed != present:
        fault = "it is truncated" if claimed > present else "it has more than one array's bytes"
        return f"{fault}: its header claims {claimed:,} bytes of data, and there are {present:,}"
    return None


def read_header(file: IO[bytes], size: int, name: str) -> Layout:
    """Checks it against the size of the file, unless a pickle follows."""
    try:
        major, minor = version = read_magic(file)
    except ValueError:
        cause = "it is not a .npy array" if size > file.tell() else "it is truncated"
        raise BadFileError.about(name, cause) from None
    if version not in _LENGTH_BYTES:
        raise BadFileError.about(name, f"it has .npy version {major}.{minor}, which is not known")
    length = int.from_bytes(file.read(_LENGTH_BYTES[version]), "little")
    if length > _MOST_HEADER_BYTES:
        limit = f"and the limit is {_MOST_HEADER_BYTES:,}, as in np.load"
        raise BadFileError.about(name, f"its header claims to be {length:,} bytes long, {limit}")
    if len(header := file.read(length)) < length or not header:
        raise BadFileError.about(name, "it is truncated")
    try:
        layout = _parse(header.decode("utf-8" if major == 3 else "latin-1"))
    except (*_HEADER_ERRORS, RecursionError, OverflowError):
        raise BadFileError.about(name, "its .npy header is damaged") from None
    if not layout.dtype.hasobject and (fault := _fault(layout, size - file.tell())):
        raise BadFileError.about(name, fault)
    return layout


def recognises(head: bytes) -> bool:
    return MAGIC_PREFIX.startswith(head[: len(MAGIC_PREFIX)])


@contextlib.contextmanager
def _opened(path: Path) -> Iterator[StoredArray]:
    with contextlib.ExitStack() as stack:
        with blamed_on(path):
            file = stack.enter_context(path.open("rb"))
            layout = read_header(file, path.stat().st_size, str(path))
        if layout.dtype.hasobject:
            cause = "it holds pickled Python objects, which samebits never loads"
            raise BadFileError.about(path, cause)
        yield StoredArray(file, layout, str(path))


def check(path: Path) -> None:
    with _opened(path):
        pass


def compare(a: StoredArray, b: StoredArray) -> Finding:
    if a.fortran == b.fortran or a.shape != b.shape or 0 in a.shape:
        return Finding.of(compare_tiled(a, b))
    return Finding.of(compare_tiled(a.mapped(), b.mapped()))


def diff(a: Path, b: Path) -> Finding:
    with _opened(a) as x, _opened(b) as y:
        return compare(x, y)
