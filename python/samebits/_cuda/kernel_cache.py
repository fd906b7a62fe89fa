"""Keeps compiled kernels on disk, from where CuPy loads them without adding flags of its own.

An entry is named KEY-DIGEST and appears whole, so processes need no lock, and damage shows.
"""

import atexit
import contextlib
import functools
import hashlib
import os
import shutil
import tempfile
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from .._files import write_atomically
from .._locks import ProcessLock
from .._resources import installed, user_folder
from . import nvrtc

_VERSION = 1  # of the entries' format
_NAME_DIGITS = 32

_scratch: list[Path] = []  # the folder that serves this process when the user's cannot be written
_scratch_lock = ProcessLock()


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:_NAME_DIGITS]


@functools.cache
def source_digest() -> str:
    entries = [
        (path.relative_to(folder).as_posix(), _digest(path.read_bytes()))
        for folder in map(installed, ("include", "kernels"))
        for path in sorted(folder.rglob("*"))
        if path.is_file()
    ]
    return _digest(repr(entries).encode())


def _key(source: nvrtc.Source, target: str) -> str:
    compiler = (nvrtc.version(), nvrtc.FLAGS, target)
    parts = (_VERSION, source_digest(), _digest(source.text), source.macros, compiler)
    return _digest(repr(parts).encode())


def _remove_scratch(folder: Path, owner: int) -> None:
    if os.getpid() == owner:  # and not a forked child
        shutil.rmtree(folder, ignore_errors=True)


def scratch_folder() -> Path:
    with _scratch_lock.held():
        if not _scratch:
            _scratch.append(Path(tempfile.mkdtemp(prefix="samebits-")))
            atexit.register(_remove_scratch, _scratch[0], os.getpid())
    return _scratch[0]


def _find(key: str) -> Path | None:
    for folder in filter(None, (user_folder(), *_scratch)):
        with contextlib.suppress(OSError):
            for path in folder.glob(f"{key}-*"):
                with contextlib.suppress(OSError):
                    if path.stem == f"{key}-{_digest(path.read_bytes())}":
                        return path
    return None


def _write(folder: Path, name: str, content: bytes) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    write_atomically(folder / name, content)
    return folder / name


def _store(name: str, content: bytes) -> Path:
    if folder := user_folder():
        with contextlib.suppress(OSError):  # it is read-only, or full
            return _write(folder, name, content)
    return _write(scratch_folder(), name, content)


def binary(source: nvrtc.Source, target: str) -> Path:
    key = _key(source, target)
    if found := _find(key):
        return found
    compiled = nvrtc.compile_source(source, target)
    content, suffix = (compiled.cubin, "cubin") if compiled.cubin else (compiled.ptx, "ptx")
    return _store(f"{key}-{_digest(content)}.{suffix}", content)


def _missing(sources: Iterable[nvrtc.Source], target: str) -> list[nvrtc.Source]:
    return [source for source in dict.fromkeys(sources) if not _find(_key(source, target))]


def fill(sources: Iterable[nvrtc.Source], target: str, later: Iterable[nvrtc.Source] = ()) -> None:
    """Compiles in threads, since NVRTC runs without the GIL. If there is anything to wait for, the
    cores that would be idle take the first of those that may be needed `later`."""
    if missing := _missing(sources, target):
        cores = len(os.sched_getaffinity(0))
        missing += _missing(later, target)[: max(cores - len(missing), 0)]
        with ThreadPoolExecutor(cores) as pool:
            list(pool.map(lambda source: binary(source, target), missing))
