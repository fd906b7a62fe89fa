"""Reads a trace, a line at a time."""

import contextlib
import hashlib
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from ..._program.startup._samebits_journal import UNTRACED
from ..._program.trace_file import END, MAGIC, VERSION
from .errors import BadFileError, blamed_on
from .limits import LONGEST_LINE
from .text import open_text

_FIRST_LINES = [f"{MAGIC} {version}" for version in range(1, VERSION + 1)]


class Operation(NamedTuple):
    name: str
    line: str
    inputs: list[str]
    outputs: list[str]
    child: int | None  # None in the first process
    position: int  # in the file

    @property
    def digest(self) -> bytes:
        """Of what must agree. The line need not, since the program may lie in another folder."""
        return hashlib.sha256(ascii((self.name, self.inputs, self.outputs)).encode()).digest()


def is_trace(start: str) -> bool:
    return MAGIC.startswith(start[: len(MAGIC)])


def _are_texts(values: Any) -> bool:
    return isinstance(values, list) and all(isinstance(value, str) for value in values)


class Trace(contextlib.AbstractContextManager["Trace"]):
    """`finished`, `omissions` and `children` say what it has read so far."""

    def __init__(self, path: Path) -> None:
        self._path, self._number = path, 0
        self.finished = False
        self.omissions: set[str] = set()
        self.children: set[int] = set()
        self._file = open_text(path)
        try:
            self.facts = self._read_head()
        except BadFileError:
            self._file.close()
            raise

    def __exit__(self, *_: object) -> None:
        self._file.close()

    def _damaged(self) -> BadFileError:
        return BadFileError.about(self._path, f"line {self._number} is damaged")

    def _next_line(self) -> str | None:
        """None at the end, where a killed program may have left part of a line."""
        self._number += 1
        with blamed_on(self._path):
            line = self._file.readline(LONGEST_LINE)
        if len(line) == LONGEST_LINE:
            raise self._damaged()
        return line.strip() if line.endswith("\n") or line == END else None

    def _parsed(self, line: str) -> Any:
        try:
            return json.loads(line)
        except (ValueError, RecursionError):
            raise self._damaged() from None

    def _read_head(self) -> dict[str, str]:
        first = self._next_line()
        if first is not None and first not in _FIRST_LINES:
            version = first.removeprefix(MAGIC).strip()
            if not version.isdecimal():
                raise self._damaged()
            fault = f"it is a trace of version {version}, and this samebits reads up to {VERSION}"
            raise BadFileError.about(self._path, fault)
        if (second := self._next_line()) is None:
            raise BadFileError.about(self._path, "it is truncated before its first operation")
        facts = self._parsed(second)
        if not isinstance(facts, dict) or not _are_texts(list(facts.values())):
            raise self._damaged()
        return facts

    def _operation(self, entry: Any) -> Operation:
        match entry:
            case [str(name), str(line), ins, outs]:
                child = None
            case [str(name), str(line), ins, outs, int(child)]:
                self.children.add(child)
            case _:
                raise self._damaged()
        if not (_are_texts(ins) and _are_texts(outs)):
            raise self._damaged()
        return Operation(name, line, ins, outs, child, self._number)

    def operations(self, *, of_children: bool) -> Iterator[Operation]:
        """A child that outlives the first process writes after its last line."""
        while (line := self._next_line()) is not None:
            if line == END or (self.finished and not line):
                self.finished = True
                continue
            entry = self._parsed(line)
            if isinstance(entry, dict) and isinstance(entry.get(UNTRACED), str):
                self.omissions.add(entry[UNTRACED])
                continue
            operation = self._operation(entry)
            if of_children == (operation.child is not None):
                yield operation


def check_trace(path: Path) -> None:
    with Trace(path):
        pass
