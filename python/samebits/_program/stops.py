"""What a gap does to a process. It stops, and has the process above it stop too, and so on up to
the first process of the run, or to a host."""

import atexit
import os
import signal
import sys
import threading
from types import FrameType

from . import hosts, mpi_job, watch
from .root import Root
from .startup._samebits_journal import Journal, say, stop_signal

__tracebackhide__ = True  # for pytest


class UncoveredInHostError(watch.UncoveredError, RuntimeError):
    """A host's own code, such as that which shows a figure, survives only an Exception."""


def _in_main_thread() -> bool:
    return threading.current_thread() is threading.main_thread()


def _end_threads_quietly() -> None:
    """Python does so for SystemExit itself, but not for its subclasses."""
    show = threading.excepthook
    threading.excepthook = lambda end: None if end.exc_type is watch.UncoveredExit else show(end)


def _would_lose_an_error(frame: FrameType | None) -> bool:
    """Python ignores one in a finalizer. An earlier signal's handler may have run one."""
    codes = [each.f_code for each in hosts.stack_of(frame)]
    return Stops._on_signal.__code__ in codes or any(code.co_name == "__del__" for code in codes)


class Stops:
    def __init__(self, journal: Journal, root: Root | None) -> None:
        self._journal, self._root = journal, root
        self._process = os.getpid()  # a fork of it is no host, and no rank of MPI
        self._stopping = 0  # the process that has begun to
        self._failed_piece: FrameType | None = None
        self._gaps_heard = 0
        _end_threads_quietly()
        os.register_at_fork(after_in_child=watch.gaps.clear)  # a fork must report its own
        if stop_signal() and _in_main_thread():
            signal.signal(stop_signal(), self._on_signal)
            # Python is about to drop its handlers then, and the signal would kill.
            atexit.register(signal.signal, stop_signal(), signal.SIG_IGN)

    def _is_host(self) -> bool:
        return os.getpid() == self._process and hosts.is_host()

    def _end_mpi_job(self) -> None:
        if os.getpid() == self._process and not hosts.is_interactive():
            mpi_job.abort_soon()

    def _wake_main_thread(self) -> None:
        """The error ends only its own thread, and a pool would wait for that for ever."""
        if not _in_main_thread():
            self._journal.stop(os.getpid())

    def raise_in_host(self, message: str) -> None:
        """Does nothing, unless this process is a host."""
        if not self._is_host():
            return
        self._journal.add(message, shown=False, stops=True)
        self._end_mpi_job()
        if piece := hosts.piece_around(sys._getframe()):
            self._failed_piece = piece
            raise watch.UncoveredError(message)
        say(message)  # since the error may well be caught
        self._wake_main_thread()
        raise UncoveredInHostError(message)

    def report(self, message: str, stops: bool) -> None:
        """If it stops, the caller raises UncoveredExit."""
        if stops and _in_main_thread() and os.getpid() != self._journal.request["root"]:
            self._stopping = os.getpid()
        self._journal.report(message, stops=stops)
        if stops:
            self._end_mpi_job()
            self._wake_main_thread()

    def _fail_piece(self, frame: FrameType | None) -> None:
        """Only once, though each worker of a pool may meet the gap, and repeat its signal."""
        causes = [entry["message"] for entry in self._journal.entries() if entry["stops"]]
        is_repeat, self._gaps_heard = 0 < len(causes) == self._gaps_heard, len(causes)
        piece = hosts.piece_around(frame)
        if piece and piece is not self._failed_piece and not is_repeat:
            self._failed_piece = piece
            self._end_mpi_job()
            raise watch.UncoveredError("".join(causes[-1:]))

    def _on_signal(self, _number: int, frame: FrameType | None) -> None:
        if _would_lose_an_error(frame):
            return  # without an answer, so the signal comes again
        self._journal.answer_signal()
        if self._is_host():
            self._fail_piece(frame)
            return
        if self._stopping == os.getpid():
            return
        self._stopping = os.getpid()
        if self._root:
            self._root.fail()
        self._journal.stop_parent()
        self._end_mpi_job()
        if threading.main_thread().is_alive():  # and else Python is exiting already
            raise watch.UncoveredExit("another thread or process met something that is not covered")
