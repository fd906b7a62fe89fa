"""Hears of each shared library that comes into the process: by an import, by ctypes or by cffi."""

import _imp
import atexit
import contextlib
import ctypes
import functools
import os
import sys
from collections.abc import Callable
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

from ..._locks import ProcessLock
from ..imports import when_imported
from ..numpy_layer import stand_ins
from ..numpy_layer.libraries import EXECUTABLE
from ..watch import UncoveredError


class Arrival(NamedTuple):
    path: Path
    module: str | None  # the extension module that it is, or that links to it
    asked_for: Path  # the same, for any kind of load


before_load: list[Callable[[], object]] = []
after_load: list[Callable[[Arrival], object]] = []

_dlopen = ctypes._dlopen  # type: ignore[attr-defined]
_last_listing = b""
_refused: dict[object, list[Arrival]] = {}  # by the package or the file that was asked for
_lock = ProcessLock(reentrant=True)


@functools.cache
def _lister() -> Callable[[Any, int], int]:
    """libsamebits-run has it."""
    prototype = ctypes.PYFUNCTYPE(ctypes.c_size_t, ctypes.c_char_p, ctypes.c_size_t)
    return prototype(("sb_run_list_libraries", ctypes.PyDLL(None)))


def _listing() -> bytes:
    text = ctypes.create_string_buffer(len(_last_listing))
    while (size := _lister()(text, len(text))) > len(text):
        text = ctypes.create_string_buffer(size)
    return text.raw[:size]


def _new_paths() -> list[Path]:
    """Since the last call. The executable and the kernel's own library have no path."""
    global _last_listing
    earlier, _last_listing = _last_listing, _listing()
    if _last_listing.startswith(earlier):  # unless one has been unloaded
        new = _last_listing[len(earlier) :].split(b"\0")
    else:
        known = set(earlier.split(b"\0"))
        new = [name for name in _last_listing.split(b"\0") if name not in known]
    return [Path(os.fsdecode(name)).absolute() for name in new if b"/" in name]


def _strays() -> list[Arrival]:
    """Those that came in some other way."""
    return [Arrival(path, None, path) for path in _new_paths()]


def _announce(arrivals: list[Arrival]) -> None:
    for listener in after_load:
        for arrival in arrivals:
            listener(arrival)


def _load(module: str | None, load: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
    """What compiled code has loaded for itself since the last time is announced too."""
    for listener in before_load:
        listener()
    # A library that was refused is still loaded, and in a notebook the user can ask for it again.
    files = [str(argument) for argument in args if isinstance(argument, str | os.PathLike)]
    asked_for = module.partition(".")[0] if module else tuple(files)
    strays, arrivals = [], _refused.pop(asked_for, [])
    try:
        with _lock.held():
            strays += _strays()
            library = load(*args, **kwargs)
            paths = _new_paths()
            arrivals += [Arrival(path, module, paths[0]) for path in paths]
    finally:
        _refused[asked_for] = arrivals
        _announce(strays + arrivals)
        _refused.pop(asked_for, None)
    return library


def _create_module(original: Callable[..., Any], spec: ModuleSpec, /, *args: Any) -> Any:
    """The file is loaded first, so that it is announced before the module's code runs."""
    with contextlib.suppress(OSError):  # the import has its own words for that
        _load(spec.name, _dlopen, str(Path(str(spec.origin)).absolute()), sys.getdlopenflags())
    return original(spec, *args)


def _announce_the_rest() -> None:
    with _lock.held():
        arrivals = _strays()
    with contextlib.suppress(UncoveredError):  # it has been reported, which fails the run
        _announce(arrivals)


def _announce_first(original: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
    _announce_the_rest()
    return original(*args, **kwargs)


def _watch_results(connection: ModuleType) -> None:
    """A pool kills its workers, so they run no exit handler after they have sent their results."""
    stand_ins.replace(connection.Connection, "_send_bytes", _announce_first)


def _watch_cffi(backend: ModuleType) -> None:
    stand_ins.replace(backend, "load_library", functools.partial(_load, None))
    stand_ins.replace(backend.FFI, "dlopen", functools.partial(_load, None))


def install() -> list[Arrival]:
    """Returns the executable, and the libraries that were there already."""
    present = [Arrival(EXECUTABLE, None, EXECUTABLE), *_strays()]
    stand_ins.replace(_imp, "create_dynamic", _create_module)
    stand_ins.replace(ctypes, "_dlopen", functools.partial(_load, None))
    when_imported("_cffi_backend", _watch_cffi)
    when_imported("multiprocessing.connection", _watch_results)
    stand_ins.replace(os, "_exit", _announce_first)
    atexit.register(_announce_the_rest)
    return present
