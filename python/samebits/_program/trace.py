"""Writes a trace: a line for each operation of a program. docs/trace.md describes the format."""

import json
import os
import threading
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from .._bits import fingerprint, host_array
from . import trace_file
from .launch import Request
from .startup._samebits_journal import UNTRACED, Journal, file_identity

_DIGITS = 16  # of a fingerprint


class Step(NamedTuple):
    operation: str
    line: str
    inputs: list[str]


def describe(value: Any) -> str:
    """DTYPE[SHAPE] and the start of its fingerprint, or a dash for what has none."""
    try:
        array = host_array(value, "a traced value")
    except (TypeError, ValueError, RuntimeError):
        return f"{type(value).__name__} -"
    kind = f"{array.dtype.name}[{','.join(map(str, array.shape))}]"
    if array.dtype.kind == "c":
        array = np.stack([array.real, array.imag], -1)
    try:
        return f"{kind} {fingerprint(array)[:_DIGITS]}"
    except TypeError:
        return f"{kind} -"


class TraceWriter:
    """Every process of the run appends to the one file. Each line goes to the system at once and
    in one piece, so lines do not mix, and a program that is killed leaves all but its last."""

    def __init__(self, request: Request, journal: Journal) -> None:
        self._request, self._journal = request, journal
        self._lock = threading.RLock()
        self._file = -1
        self._identity: list[int] | None = None
        self._broken = False
        os.register_at_fork(after_in_child=self._start_afresh)
        if os.getpid() == request.root:
            self._open()
            trace_file.release_claim()

    def _is_open(self) -> bool:
        """The program may have closed the descriptor, and opened a file of its own under it."""
        return self._identity is not None and file_identity(self._file) == self._identity

    def _open(self) -> None:
        self._file = trace_file.join(self._request)
        self._identity = file_identity(self._file)

    def _start_afresh(self) -> None:
        self._lock = threading.RLock()
        if self._is_open():
            os.close(self._file)
        self._identity = None

    def _write(self, line: str) -> None:
        content = f"{line}\n".encode()
        with self._lock:
            if self._broken:
                return
            try:
                if not self._is_open():
                    self._open()
                while content:
                    content = content[os.write(self._file, content) :]
            except OSError as error:  # the program's own work is worth more than its trace
                self._broken = True
                message = f"cannot write {self._request.trace}, which ends here: {error.strerror}"
                self._journal.report(message, breaks_trace=True)

    def begin(self, operation: str, line: str, inputs: Iterable[Any]) -> Step:
        return Step(operation, line, [describe(value) for value in inputs])

    def end(self, step: Step, outputs: Iterable[Any]) -> None:
        child = [] if os.getpid() == self._request.root else [os.getpid()]
        self._write(json.dumps([*step, [describe(value) for value in outputs], *child]))

    def omit(self, reason: str) -> None:
        """Records that the trace lacks some of the run's work."""
        self._write(json.dumps({UNTRACED: reason}))

    def close(self, omissions: Iterable[str]) -> bool:
        """Returns whether all that this process wrote is in the file."""
        for reason in omissions:
            self.omit(reason)
        self._write(trace_file.END)
        return not self._broken
