"""Compares two files, or two folders. A file's content says what kind it is, and not its name."""

import stat
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from ..foreign_files import foreign_cause, is_safetensors
from . import checkpoints, folders, hdf5, npy, npz, parquet, safetensors, tables, text
from .errors import BadFileError, blamed_on
from .members import Container, Finding
from .reports import diff_reports, open_report
from .table_reader import is_text
from .trace_reader import check_trace, is_trace
from .traces import diff_traces

_HEAD_BYTES = 4096


class _Kind(NamedTuple):
    name: str
    check: Callable[[Path], object]  # raises BadFileError, without reading much
    diff: Callable[[Path, Path], Finding]


def _kind_with(name: str, container: Container) -> _Kind:
    return _Kind(name, container.check, container.diff)


# With a test of a file's first bytes, or its first characters. The first that passes decides.
_BINARY_KINDS: dict[_Kind, Callable[[bytes], bool]] = {
    _Kind("a .npy file", npy.check, npy.diff): npy.recognises,
    _kind_with("a PyTorch checkpoint", checkpoints.FILES): checkpoints.recognises,
    _kind_with("a .npz file", npz.FILES): npz.recognises,
    _kind_with("a safetensors file", safetensors.FILES): is_safetensors,
    _kind_with("an HDF5 file", hdf5.FILES): hdf5.recognises,
    _kind_with("a Parquet file", parquet.FILES): parquet.recognises,
}
_TEXT_KINDS: dict[_Kind, Callable[[str], bool]] = {
    _Kind("a conformance report", open_report, lambda a, b: Finding(*diff_reports(a, b))): (
        lambda start: start.lstrip().startswith("{")
    ),
    _Kind("a trace", check_trace, lambda a, b: Finding(*diff_traces(a, b))): is_trace,
    _Kind("a table of text", tables.check, tables.diff): is_text,
}
_FOLDER = _Kind("a folder", Path.stat, lambda a, b: folders.diff(a, b, diff))


def _kind_of(path: Path) -> _Kind:
    with blamed_on(path):
        mode = path.stat().st_mode
        if stat.S_ISDIR(mode):
            return _FOLDER
        if not stat.S_ISREG(mode):  # a pipe cannot be mapped, and opening one could wait for ever
            raise BadFileError.about(path, "it is not a regular file")
        with path.open("rb") as file:
            head = file.read(_HEAD_BYTES)
    if not head:
        raise BadFileError.about(path, "it is empty")
    for kind, recognises in _BINARY_KINDS.items():
        if recognises(head):
            return kind
    if cause := foreign_cause(head):
        raise BadFileError.about(path, cause)
    if not (start := text.start_of(path)):
        raise BadFileError.about(path, "it is empty")
    for kind, recognises_text in _TEXT_KINDS.items():
        if recognises_text(start):
            return kind
    *others, last = (kind.name for kind in (*_BINARY_KINDS, *_TEXT_KINDS))
    raise BadFileError.about(path, f"it is not {', '.join(others)} or {last}")


def diff(a: Path, b: Path) -> Finding:
    """Raises BadFileError, or ImportError if a format's library is missing."""
    kinds = _kind_of(a), _kind_of(b)
    if kinds[0] is not kinds[1]:
        for path, kind in zip((a, b), kinds, strict=True):
            kind.check(path)  # a fault in one file says more than a difference in kind
        raise BadFileError(f"cannot compare {a}, {kinds[0].name}, with {b}, {kinds[1].name}")
    return kinds[0].diff(a, b)
