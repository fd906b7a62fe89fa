"""Covers one process of a program, before its first line runs."""

import ctypes
import importlib
import json
import os
import sys
from pathlib import Path

from . import notes, watch
from .imports import when_imported
from .launch import Request
from .root import Root
from .startup._samebits_journal import Journal
from .stops import Stops
from .trace import TraceWriter


def _require_libraries(request: Request) -> None:
    for library in request.libraries:
        try:
            ctypes.CDLL(library, os.RTLD_NOLOAD)
        except OSError:
            raise RuntimeError(f"{Path(library).name} is not preloaded") from None


def _require_our_libm(libm: str) -> None:
    in_use, ours = (
        ctypes.cast(ctypes.CDLL(library).exp, ctypes.c_void_p).value for library in (None, libm)
    )
    if in_use != ours:
        raise RuntimeError(f"another library in LD_PRELOAD hides {Path(libm).name}")


def _has_random_hashes() -> bool:
    """libsamebits-run sets the seed under -E or -I, but cannot together with -X dev."""
    if not sys.flags.ignore_environment or os.environ.get("PYTHONHASHSEED") == "random":
        return False
    return ctypes.c_uint64.in_dll(ctypes.pythonapi, "_Py_HashSecret").value != 0


def _install(layer: str) -> None:
    importlib.import_module(f"{__package__}.{layer}").install()


def start(text_of_request: str) -> None:
    request, journal = Request(**json.loads(text_of_request)), Journal(text_of_request)
    settings = watch.settings
    settings.matmul, settings.uncovered = request.matmul, request.uncovered
    settings.observe, settings.allowed = request.observe, tuple(request.allowed)
    stops = Stops(journal, Root(request, journal) if os.getpid() == request.root else None)
    settings.report, settings.raise_in_host = stops.report, stops.raise_in_host
    _require_libraries(request)
    if not request.observe:
        _require_our_libm(request.libraries[0])
        if _has_random_hashes():
            message = f"{sys.executable} orders sets of strings at random under -E or -I"
            journal.report(message, stops=request.uncovered == "error")
    if request.notes:
        notes.start(request, journal)
    if request.trace:
        settings.trace = TraceWriter(request, journal)
    with watch.allow():
        _install("numpy_layer")
    if not request.observe:
        try:
            _install("compiled_layer")
        except watch.UncoveredExit:  # Python would take it for a fault in its own start
            os._exit(watch.UncoveredExit.code)
    when_imported("torch", lambda _: _install("torch_layer"))
    settings.covered = not request.observe
