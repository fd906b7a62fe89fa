"""NumPy's .npz files. Nothing in them is unpickled, and every CRC is checked."""

import contextlib
import functools
import struct
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

from numpy.typing import NDArray

from . import limits, npy
from .errors import BadFileError, blamed_on
from .members import Container, Finding, Members
from .stored_array import StoredArray

_STARTS = (b"PK\x03\x04", b"PK\x05\x06")  # with members, and without
_ENTRY = struct.Struct("<26xHH")  # it ends with the lengths of the name and the extra field
_ENCRYPTED = 1
_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError)


class _Member(StoredArray):
    signs_of_damage = _ERRORS

    def __init__(self, path: Path, entry: zipfile.ZipInfo, stream: IO[bytes], name: str) -> None:
        super().__init__(stream, npy.read_header(stream, entry.file_size, name), name)
        self._path, self._entry = path, entry
        self.data_bytes = entry.file_size - self._start

    def rest(self) -> Iterator[bytes]:
        return self.pieces_up_to(self._entry.file_size)

    def mapped(self) -> NDArray[Any]:
        """One that is compressed takes a temporary file."""
        with blamed_on(self._name, *_ERRORS):
            if self._entry.compress_type == zipfile.ZIP_STORED:
                self.skip_to(self._entry.file_size)
                with self._path.open("rb") as file:
                    file.seek(self._entry.header_offset)
                    lengths = _ENTRY.unpack(file.read(_ENTRY.size))
                    return self._layout.view_of_file(file, file.tell() + sum(lengths) + self._start)
            with tempfile.TemporaryFile() as file:
                file.writelines(self.rest())
                file.flush()
                return self._layout.view_of_file(file, 0)


@contextlib.contextmanager
def _member(archive: zipfile.ZipFile, path: Path, entry: zipfile.ZipInfo) -> Iterator[_Member]:
    name = f"{path}, array {entry.filename.removesuffix('.npy')!r}"
    with contextlib.ExitStack() as stack:
        with blamed_on(name, *_ERRORS):
            member = _Member(path, entry, stack.enter_context(archive.open(entry)), name)
        yield member
        member.skip_to(entry.file_size)  # where zipfile checks the CRC


def _key_of(entry: zipfile.ZipInfo, path: Path, earlier: Members) -> str:
    key = entry.filename.removesuffix(".npy")
    if entry.filename.endswith(".pkl"):
        raise BadFileError.about(path, f"it holds the pickle {key!r}, which is never loaded")
    if key == entry.filename:
        cause = f"it is a zip file, but not a .npz: {key!r} is not a .npy array"
        raise BadFileError.about(path, cause)
    if key in earlier:
        raise BadFileError.about(path, f"it holds two arrays named {key!r}")
    if entry.flag_bits & _ENCRYPTED:
        raise BadFileError.about(path, "it is encrypted")
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        cause = f"{key!r} is compressed by a method that NumPy does not write"
        raise BadFileError.about(path, cause)
    return key


@contextlib.contextmanager
def _opened(path: Path) -> Iterator[Members]:
    with blamed_on(path, *_ERRORS):
        try:
            archive = zipfile.ZipFile(path)
        except zipfile.BadZipFile:
            raise BadFileError.about(path, "it is a truncated or damaged .npz file") from None
    with archive:
        limits.require_few_members(len(archive.infolist()), path)
        limits.require_plausible_size(sum(entry.file_size for entry in archive.infolist()), path)
        members: Members = {}
        for entry in archive.infolist():
            members[_key_of(entry, path, members)] = functools.partial(
                _member, archive, path, entry
            )
        yield members


def _compare(a: _Member, b: _Member) -> Finding:
    if not (a.dtype.hasobject or b.dtype.hasobject):
        return npy.compare(a, b)
    same = (a.dtype, a.data_bytes) == (b.dtype, b.data_bytes) and all(
        x == y for x, y in zip(a.rest(), b.rest(), strict=True)
    )
    remark = "It holds pickled Python objects, which samebits never loads."
    return Finding(same, [remark, f"Its bytes {'are the same' if same else 'differ'}."], True)


def recognises(head: bytes) -> bool:
    return head.startswith(_STARTS)


FILES = Container(_opened, "array", _compare)
