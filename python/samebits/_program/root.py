"""The program's first process, which hears of every gap, and decides the run's exit status."""

import atexit
import contextlib
import ctypes
import fcntl
import functools
import os
import posix
from pathlib import Path
from typing import NoReturn

from .._status import Status
from . import watch
from .launch import Request
from .startup._samebits_journal import STDERR, Journal, file_identity, say

_SPARE_DESCRIPTORS = 100  # from here on, out of the way of a program that picks its own numbers


def _exit_later(status: int) -> None:
    """Python's exit handlers cannot set the status. C's run after it has closed every file."""
    libc = ctypes.CDLL(None)
    libc["__cxa_atexit"](libc["_exit"], ctypes.c_void_p(status), None)


class Root:
    def __init__(self, request: Request, journal: Journal) -> None:
        self._request, self._journal = request, journal
        self._stops_at_gaps = request.uncovered == "error" and not request.observe
        self._failed = False
        self._stderr = STDERR
        with contextlib.suppress(OSError):  # the program may redirect its own for good
            self._stderr = fcntl.fcntl(STDERR, fcntl.F_DUPFD_CLOEXEC, _SPARE_DESCRIPTORS)
        os.register_at_fork(after_in_child=self._let_go_of_stderr)
        atexit.register(self._at_exit)  # the first to be registered is the last to run
        self._watch_sudden_exit()

    def _holds_stderr(self) -> bool:
        return self._stderr != STDERR and file_identity(self._stderr) == self._request.stderr

    def _let_go_of_stderr(self) -> None:
        if self._holds_stderr():
            os.close(self._stderr)
        self._stderr = STDERR

    def fail(self) -> None:
        if os.getpid() == self._request.root:
            self._failed = True
            _exit_later(Status.NOT_RUN)

    def _watch_sudden_exit(self) -> None:
        exit_now = os._exit

        @functools.wraps(exit_now)
        def _exit(status: int) -> NoReturn:
            exit_now(Status.NOT_RUN if self._finish() else status)

        os._exit = posix._exit = _exit  # pickle looks for it under the second name

    def _at_exit(self) -> None:
        if self._finish():
            _exit_later(Status.NOT_RUN)

    def _finish(self) -> bool:
        """Lists what the user has not seen, and ends the trace. Returns whether the run failed."""
        if os.getpid() != self._request.root:
            return False
        entries = self._journal.entries()
        shown = {entry["message"] for entry in entries if entry["shown"]}
        for message in dict.fromkeys(entry["message"] for entry in entries):
            if message not in shown:
                say(message, self._stderr if self._holds_stderr() else STDERR)
        if trace := watch.settings.trace:
            watch.settings.trace = None
            omissions = [entry["message"] for entry in entries if entry["breaks_trace"]]
            self._failed |= not trace.close(omissions)
        with contextlib.suppress(OSError):
            Path(self._request.journal).unlink()
        self._failed |= any(entry["stops"] or entry["breaks_trace"] for entry in entries)
        return self._failed or (self._stops_at_gaps and bool(watch.gaps))
