"""The environment in which a program runs on samebits.

libsamebits-run, in native/run, hands it on to every child process.
"""

import json
import os
import secrets
import sys
import tempfile
from pathlib import Path
from typing import Literal, NamedTuple

from .._resources import installed
from .startup._samebits_journal import STDERR, file_identity, start_time

_VARIABLE = "SAMEBITS_RUN"  # startup/ and native/run know it too
NOTES = "SAMEBITS_NOTES"  # the file of notes, from a recorder to the runs below it
OPENMP_LIMIT = "OMP_THREAD_LIMIT"  # and native/run knows this one


def _temporary_folder() -> str:
    try:
        return tempfile.gettempdir()
    except FileNotFoundError:  # a container with a read-only file system still has this one
        return "/dev/shm"


def _notes_of_recorder() -> str | None:
    """A run within a recorded run belongs to that record, even with an environment of its own."""
    *_, outer = os.environ.get(_VARIABLE, "").split(":", 2)
    return os.environ.get(NOTES) or json.loads(outer or "{}").get("notes")


class Request(NamedTuple):
    matmul: Literal["exact", "fixed"]
    uncovered: Literal["error", "warn"]
    allowed: list[str]  # packages
    observe: bool
    trace: str | None
    name: str  # no other run has it
    root: int  # the program's first process
    root_started: str | None
    stderr: list[int] | None  # the file that was standard error at the start
    journal: str
    notes: str | None  # for a record
    prefix: str  # of the run's own Python
    libraries: list[str]  # to preload

    @classmethod
    def for_this_process(
        cls,
        matmul: Literal["exact", "fixed"],
        uncovered: Literal["error", "warn"],
        allowed: list[str],
        observe: bool,
        trace: Path | None,
    ) -> "Request":
        name = secrets.token_hex(8)
        libraries = [] if observe else ["libsamebits-libm.so"]
        libraries += ["libsamebits-run.so"] if sys.platform == "linux" else []
        return cls(
            matmul,
            uncovered,
            allowed,
            observe,
            trace=str(trace) if trace else None,
            name=name,
            root=os.getpid(),
            root_started=start_time(os.getpid()),
            stderr=file_identity(STDERR),
            journal=str(Path(_temporary_folder(), f"samebits-run-{name}")),
            notes=_notes_of_recorder(),
            prefix=sys.prefix,
            libraries=[str(installed("lib").resolve() / library) for library in libraries],
        )


def environment_for(request: Request) -> dict[str, str]:
    startup = Path(__file__).parent / "startup"
    # The first two fields are for libsamebits-run, which reads no JSON.
    fields = (str(request.root), str(startup), json.dumps(request._asdict()))
    environment = {**os.environ, _VARIABLE: ":".join(fields)}

    def prepend(variable: str, value: object) -> None:
        earlier = environment.get(variable)
        environment[variable] = f"{value}{os.pathsep}{earlier}" if earlier else str(value)

    prepend("PYTHONPATH", startup)
    if not request.observe:
        environment.setdefault("PYTHONHASHSEED", "0")  # it sets the order of a set of strings
        environment[OPENMP_LIMIT] = "1"
    libraries = [Path(library) for library in request.libraries]
    by_name = any(" " in str(library) for library in libraries)  # it would split LD_PRELOAD
    if by_name:
        prepend("LD_LIBRARY_PATH", libraries[0].parent)
    for library in reversed(libraries):
        prepend("LD_PRELOAD", library.name if by_name else library)
    return environment
