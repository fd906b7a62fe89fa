"""Writes a trace: a line for each operation of a program. docs/run.md describes the format."""

import json
import os
import sys
import threading
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from .. import _config
from .._bits import fingerprint, host_array
from .launch import Request

MAGIC = "samebits-trace"
VERSION = 1
END = "end"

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
    """Each line goes to the system at once, so a program that is killed leaves all but its last."""

    def __init__(self, path: Path, request: Request, complain: Callable[[str], None]) -> None:
        self._path, self._complain = path, complain
        self._lock = threading.RLock()
        self._file: int | None = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o666)
        facts = {
            "program": " ".join(sys.orig_argv[2:]),
            "mode": "observe" if request.observe else f"{request.matmul} matmul",
            **_config.software_facts(),
            "cpu": _config.cpu_facts()["cpu"],
        }
        self._write(f"{MAGIC} {VERSION}\n{json.dumps(facts)}")

    def _write(self, line: str) -> None:
        content = f"{line}\n".encode()
        with self._lock:
            try:
                while content and self._file is not None:
                    content = content[os.write(self._file, content) :]
            except OSError as error:  # the program's own work is worth more than its trace
                self._file = None
                self._complain(f"cannot write {self._path}, which ends here: {error.strerror}")

    def begin(self, operation: str, line: str, inputs: Iterable[Any]) -> Step:
        return Step(operation, line, [describe(value) for value in inputs])

    def end(self, step: Step, outputs: Iterable[Any]) -> None:
        self._write(json.dumps([*step, [describe(value) for value in outputs]]))

    def close(self) -> bool:
        """Returns whether the trace is whole."""
        self._write(END)
        with self._lock:
            file, self._file = self._file, None
        if file is not None:
            os.close(file)
        return file is not None
