"""The file that holds a record. docs/record.md describes each key."""

import json
import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from ..coverage import AT_A_GAP, METHODS, Coverage, is_package_name
from ..outputs import Kind, has_json_format

FORMAT = "samebits-record"
VERSION = 1
KIND = Kind("a record", has_json_format(FORMAT))

_MOST_BYTES = 1 << 28  # about two million outputs


class RecordError(Exception):
    pass


class Job(NamedTuple):
    """What the user asked for."""

    command: list[str]  # the words after the options of `samebits run`
    coverage: Coverage
    outputs: list[str]

    def command_line(self, *options: str) -> list[str]:
        first, *rest = self.command
        end_of_options = ["--"] * (first in ("-m", "-c"))
        return self.coverage.command(*options, first, *end_of_options, *rest)


class Record(NamedTuple):
    """Its fields are the file's keys. Each path is relative to the run's folder, if it is in it."""

    created: str
    command: list[str]
    method: str
    uncovered: str
    allow: list[str]
    python: str
    packages: dict[str, str]
    hardware: dict[str, str]
    allowed: list[str]
    warnings: list[str]
    inputs: dict[str, str]
    stdout: str
    outputs: dict[str, str]
    named_outputs: list[str]
    folders: list[str]
    also_written: list[str]

    @property
    def job(self) -> Job:
        coverage = Coverage(self.method, self.uncovered, self.allow)
        return Job(self.command, coverage, self.named_outputs)


def text_of(record: Record) -> str:
    return json.dumps({"format": FORMAT, "version": VERSION, **record._asdict()}, indent=1) + "\n"


def _is_text(value: Any) -> bool:
    """Such as the system can take, in a command or a path."""
    try:
        return isinstance(value, str) and b"\0" not in os.fsencode(value)
    except UnicodeError:
        return False


def _is_digest(value: Any) -> bool:
    return isinstance(value, str) and bool(re.fullmatch("[0-9a-f]{64}", value))


_Test = Callable[[Any], bool]


def _list_of(test: _Test) -> _Test:
    return lambda value: isinstance(value, list) and all(map(test, value))


def _dict_of(test: _Test) -> _Test:
    return lambda value: (
        isinstance(value, dict) and all(_is_text(key) and test(value[key]) for key in value)
    )


def _is_command(value: Any) -> bool:
    """No word of it may pass for an option of `samebits run`."""
    match value if _list_of(_is_text)(value) else None:
        case ["--" | "-m" | "-c", _, *_]:
            return True
        case [script, *_]:
            return not script.startswith("-")
    return False


_TESTS: dict[str, _Test] = {
    **dict.fromkeys(("created", "python"), _is_text),
    **dict.fromkeys(("packages", "hardware"), _dict_of(_is_text)),
    **dict.fromkeys(("inputs", "outputs"), _dict_of(_is_digest)),
    **dict.fromkeys(
        ("allowed", "warnings", "named_outputs", "folders", "also_written"), _list_of(_is_text)
    ),
    "command": _is_command,
    "method": METHODS.__contains__,
    "uncovered": AT_A_GAP.__contains__,
    "allow": _list_of(lambda name: isinstance(name, str) and is_package_name(name)),
    "stdout": _is_digest,
}


def _parse(path: Path) -> Record:
    if path.stat().st_size > _MOST_BYTES or not path.is_file():
        raise ValueError(f"it is not a record, which is a file of at most {_MOST_BYTES >> 20} MiB")
    try:
        keys = json.loads(path.read_bytes())
    except (ValueError, RecursionError) as error:
        raise ValueError(f"it is not a record, or its JSON is damaged ({error})") from None
    if not isinstance(keys, dict) or keys.get("format") != FORMAT:
        raise ValueError("it is not a record from `samebits run --record`")
    version = keys.get("version")
    if type(version) is not int or version < 1:
        raise ValueError("it is damaged: it has no valid 'version'")
    if version > VERSION:
        raise ValueError(f"it has version {version}, which needs a newer samebits")
    for key in Record._fields:
        if not _TESTS[key](keys.get(key)):
            raise ValueError(f"it is damaged: it has no valid {key!r}")
    return Record(**{key: keys[key] for key in Record._fields})


def read(path: Path) -> Record:
    try:
        return _parse(path)
    except OSError as error:
        raise RecordError(f"cannot read {path}: {error.strerror}") from None
    except ValueError as error:
        raise RecordError(f"cannot use {path}: {error}") from None
