"""Where an output option may write. It replaces only a file of its kind, and adds to a stream."""

import contextlib
import fcntl
import json
import os
import re
import stat
import sys
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from .._files import write_atomically

_MOST_MATCHED_BYTES = 1 << 24
_MOST_JSON_BYTES = 1 << 28
_MOST_LINKS = 40  # as on Linux
_STDOUT, _STDERR = 1, 2
_DESCRIPTOR = re.compile(r"(?:/dev|/proc/(?P<process>[0-9]+)(?:/task/[0-9]+)?)/fd/[0-9]{1,9}")


class Kind(NamedTuple):
    name: str
    recognises: Callable[[Path], bool]  # a regular file that is not empty


def starts_like(pattern: bytes) -> Callable[[Path], bool]:
    def recognises(path: Path) -> bool:
        with path.open("rb") as file:
            return bool(re.match(pattern, file.read(_MOST_MATCHED_BYTES)))

    return recognises


def has_json_format(name: str) -> Callable[[Path], bool]:
    """All of the file counts, since a log may well start with a report."""

    def recognises(path: Path) -> bool:
        if path.stat().st_size > _MOST_JSON_BYTES:
            return False
        try:
            return bool(json.loads(path.read_bytes())["format"] == name)
        except (ValueError, RecursionError, TypeError, KeyError):
            return False

    return recognises


def _resolved(path: Path) -> Path:
    """Follows links as far as a descriptor, like /dev/fd/1, and not on to the file behind that."""
    for _ in range(_MOST_LINKS):
        path = Path(os.path.realpath(path.parent), path.name)
        if _DESCRIPTOR.fullmatch(str(path)) or not path.is_symlink():
            return path
        path = path.parent / path.readlink()
    raise OSError("its links form a loop")


def _is_open_as(path: Path, descriptor: int) -> bool:
    try:
        return os.path.samestat(path.stat(), os.fstat(descriptor))
    except OSError:
        return False


def _own_descriptor(path: Path) -> int | None:
    """The one that the path names, or the standard stream that already goes to that file."""
    named = _DESCRIPTOR.fullmatch(str(path))
    if named and named["process"] in (None, Path(os.path.realpath("/proc/self")).name):
        return int(path.name)
    if path.is_char_device():  # /dev/null need not be open for writing
        return None
    return next((number for number in (_STDOUT, _STDERR) if _is_open_as(path, number)), None)


def _is_stream(path: Path) -> bool:
    is_descriptor = _DESCRIPTOR.fullmatch(str(path)) and path.is_file()
    return bool(is_descriptor) or path.is_fifo() or path.is_char_device()


def _require_permission(path: Path) -> None:
    if not os.access(path, os.W_OK):
        raise OSError("it is read-only")


def _require_replaceable(path: Path, kind: Kind) -> None:
    if path.exists():
        found = path.stat()
        if not stat.S_ISREG(found.st_mode):
            raise OSError("it is not a regular file")
        if found.st_size and not kind.recognises(path):
            raise OSError(f"it is not {kind.name}, so it is kept: remove it, or name another file")
        _require_permission(path)
    if not path.parent.is_dir() or not os.access(path.parent, os.W_OK):
        raise OSError(f"{str(path.parent)!r} is not a folder that can be written to")


def destination(text: str, kind: Kind) -> Path:
    """The absolute path to write to. Raises OSError, with the cause, if that would be refused."""
    if text.endswith(os.sep):
        raise OSError("it names a folder")
    path = _resolved(Path(text))
    if (descriptor := _own_descriptor(path)) is not None:
        if fcntl.fcntl(descriptor, fcntl.F_GETFL) & os.O_ACCMODE == os.O_RDONLY:
            raise OSError("it is open only for reading")
    elif _is_stream(path):
        _require_permission(path)
    else:
        _require_replaceable(path, kind)
    return path


def write(path: Path, kind: Kind, content: bytes) -> None:
    if (descriptor := _own_descriptor(path)) is not None:
        # Opened anew, it would not share its place in the file with those who write next.
        with open(descriptor, "wb", closefd=False) as stream:
            stream.write(content)
    elif _is_stream(path):
        with path.open("ab") as stream:
            stream.write(content)
    else:
        _require_replaceable(path, kind)  # again, since the work may have taken hours
        write_atomically(path, content)


def are_one_file(a: Path, b: Path) -> bool:
    """For two destinations. A device, such as /dev/null, can take both."""
    if a.exists() and b.exists():
        return a.samefile(b) and not a.is_char_device()
    return a == b


def printing_clear_of(*paths: Path | None) -> contextlib.AbstractContextManager[object]:
    """If one of the paths is standard output, what is printed goes to standard error instead."""
    if any(_is_open_as(path, _STDOUT) for path in paths if path and not path.is_char_device()):
        return contextlib.redirect_stdout(sys.stderr)
    return contextlib.nullcontext()
