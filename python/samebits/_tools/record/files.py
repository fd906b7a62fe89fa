"""Finds out which files a run has written. Its folder is the current one."""

import hashlib
import itertools
import os
import stat
from collections.abc import Iterable, Iterator
from pathlib import Path

_MOST_FILES_SURVEYED = 100_000


def real(path: str | Path) -> Path:
    return Path(os.path.realpath(path))


def name_of(path: str | Path) -> str:
    """As a record has it. A link keeps its own name, since its target may vary by machine."""
    path = Path(path)
    return str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)


def is_within(path: str | Path, places: Iterable[str | Path]) -> bool:
    return any(map(real(path).is_relative_to, map(real, places)))


def digest_of(path: str | Path) -> str:
    with Path(path).open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def files_in(outputs: Iterable[str]) -> Iterator[str]:
    for output in outputs:
        yield output
        for folder, _, names in os.walk(output):
            yield from (str(Path(folder, name)) for name in names)


def folders_for(outputs: Iterable[str]) -> list[str]:
    """Those around and in the outputs that exist now. A program may count on them."""
    found = set()
    for output in outputs:
        found |= {Path(output).parent, *(Path(folder) for folder, _, _ in os.walk(output))}
    return sorted(str(folder) for folder in found if folder.is_dir() and folder != Path())


def _is_the_users(folder: Path) -> bool:
    is_environment = any(os.path.lexists(folder / mark) for mark in ("pyvenv.cfg", "conda-meta"))
    return not (folder.name.startswith(".") or folder.name == "__pycache__" or is_environment)


def files_nearby() -> list[str]:
    """Those of the user's in the run's folder, from the top down."""

    def walk() -> Iterator[str]:
        for folder, inner, names in os.walk(os.curdir):
            inner[:] = [name for name in inner if _is_the_users(Path(folder, name))]
            yield from (str(Path(folder, name)) for name in names)

    return list(itertools.islice(walk(), _MOST_FILES_SURVEYED))


Stamp = tuple[int, ...]


def stamps_of(paths: Iterable[str]) -> dict[str, Stamp]:
    """Of those that are regular files. Any write changes a stamp."""
    stamps: dict[str, Stamp] = {}
    for path in paths:
        try:
            status = Path(path).stat()
        except OSError:
            continue
        if stat.S_ISREG(status.st_mode):
            stamps[path] = (status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
    return stamps
