"""What each process notes for the record of a run: its Python, and the modules that it loads.

The notes are a temporary file, with a JSON array on each line: a kind, and then texts.
"""

import atexit
import contextlib
import hashlib
import io
import platform
import sys
import sysconfig
from pathlib import Path

from . import watch
from .launch import Request
from .startup._samebits_journal import Journal

PYTHON = "python"  # its version
PACKAGE = "package"  # the folder on sys.path, and a file's path from there
SOURCE = "source"  # the name of one of the user's modules, its file, and that file's digest
ALLOWED_PACKAGE = "allowed package"
ALLOWED_GAP = "allowed gap"


def _file_of(name: str) -> str | None:
    """A look at a lazy module's attributes would load it."""
    try:
        file = object.__getattribute__(sys.modules[name], "__dict__").get("__file__")
    except (KeyError, AttributeError):
        return None
    return file if isinstance(file, str) else None


class _ModuleWatcher:
    """A finder that finds nothing. It notes each module at the next import, since a process may be
    killed before it can run an exit handler, as the workers of a pool are."""

    def __init__(self, journal: Journal) -> None:
        self._journal = journal
        self._noted: set[str] = set()
        self._latest = ""
        self._commands = Path(sysconfig.get_path("scripts"))  # these belong to packages

    def _note_source(self, name: str, path: Path) -> None:
        """Now, since the user may well edit it while the program runs."""
        if path.parent != self._commands:
            with contextlib.suppress(OSError), path.open("rb") as file:
                digest = hashlib.file_digest(file, "sha256").hexdigest()
                self._journal.note(SOURCE, name, str(path), digest)

    def _note(self, name: str) -> None:
        if name in self._noted or not (file := _file_of(name)):
            return
        self._noted.add(name)
        if not watch.is_library(file):
            self._note_source(name, Path(file).absolute())
        elif not _file_of(name.rpartition(".")[0]):  # its package, if any, is only a namespace
            folder, found, rest = file.rpartition(f"/{name.replace('.', '/')}")
            if found and name not in sys.stdlib_module_names:
                self._journal.note(PACKAGE, folder, found[1:] + rest)

    def note_all(self) -> None:
        for name in list(sys.modules):
            self._note(name)

    def find_spec(self, name: str, _path: object = None, _target: object = None) -> None:
        self._note(self._latest)
        self._note("__main__")
        self._latest = name


def start(request: Request, journal: Journal) -> None:
    journal.note(PYTHON, platform.python_version())
    for package in request.allowed:
        journal.note(ALLOWED_PACKAGE, package)
    watch.settings.note_allowed = lambda gap: journal.note(ALLOWED_GAP, str(gap))
    watcher = _ModuleWatcher(journal)
    watcher.note_all()
    sys.meta_path.insert(0, watcher)
    atexit.register(watcher.note_all)
    if isinstance(sys.stdout, io.TextIOWrapper):  # it is a pipe now, and a user may be waiting
        sys.stdout.reconfigure(line_buffering=True)
