"""Keeps compiled kernels on disk, from where CuPy loads them without adding flags of its own."""

import atexit
import functools
import hashlib
import os
import shutil
import tempfile
from pathlib import Path

from . import _nvrtc
from ._files import write_atomically
from ._resources import installed

_NAME_DIGITS = 32


@functools.cache
def _source_digest() -> str:
    digest = hashlib.sha256()
    for folder in ("include", "kernels"):
        for path in sorted(installed(folder).rglob("*.*")):
            digest.update(f"{path.name} {_digest(path.read_bytes())}\n".encode())
    return digest.hexdigest()


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:_NAME_DIGITS]


@functools.cache
def _scratch_folder() -> Path:
    folder = tempfile.mkdtemp(prefix="samebits-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return Path(folder)


def _user_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "samebits"


def _find(key: str) -> Path | None:
    """An entry is named KEY-DIGEST, so a damaged one shows."""
    try:
        entries = _user_folder().glob(f"{key}-*")
        return next((p for p in entries if p.stem == f"{key}-{_digest(p.read_bytes())}"), None)
    except (OSError, RuntimeError):
        return None


def _store(name: str, content: bytes) -> Path:
    try:
        path = _user_folder() / name
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, content)
    except (OSError, RuntimeError):  # a home that is read-only, or that cannot be found
        path = _scratch_folder() / name
        write_atomically(path, content)
    return path


def binary(source: _nvrtc.Source, target: str) -> Path:
    key = _digest(repr((_source_digest(), tuple(source), target, _nvrtc.version())).encode())
    if found := _find(key):
        return found
    compiled = _nvrtc.compile_source(source, target)
    content, suffix = (compiled.cubin, "cubin") if compiled.cubin else (compiled.ptx, "ptx")
    return _store(f"{key}-{_digest(content)}.{suffix}", content)
