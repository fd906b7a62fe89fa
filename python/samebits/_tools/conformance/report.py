"""Reads a report that `samebits conform --json` wrote."""

import json
import os
from pathlib import Path
from types import NoneType
from typing import Any

from ..foreign_files import foreign_cause

FORMAT = "samebits-conformance-report"
VERSION = 1
ALL_GPUS = "cuda:all"  # as the device

_HEAD_BYTES = 256
_MOST_BYTES = 1 << 28  # several times a report in which every case fails

# What every report of this version has. Later releases add keys, which a reader may find absent.
_Keys = dict[str, type | tuple[type, ...]]
_OPTIONAL_TEXT = (str, NoneType)
_REPORT: _Keys = {
    **dict.fromkeys(("verdict", "level", "device"), str),
    **dict.fromkeys(("reason", "suite", "digest"), _OPTIONAL_TEXT),
    "environment": dict,
    "runs": list,
}
_RUN: _Keys = {"configuration": str, "digest": str, "results": int, "failures": list}
_FAILURE: _Keys = dict.fromkeys(("place", "operation", "inputs", "expected", "obtained"), str)
_VERDICTS = ("pass", "mismatch", "not-run")


def _parse(path: Path) -> Any:
    with path.open("rb") as file:
        head = file.read(_HEAD_BYTES)
        if not head:
            raise ValueError("it is empty")
        if cause := foreign_cause(head):
            raise ValueError(cause)
        if os.fstat(file.fileno()).st_size > _MOST_BYTES:
            raise ValueError("it is too large to be a conformance report")
        content = head + file.read(_MOST_BYTES)
    if b"{" not in head:
        raise ValueError("it is not a conformance report")
    try:
        return json.loads(content)
    except (ValueError, RecursionError) as error:
        if getattr(error, "msg", "") == "Extra data":
            cause = "it is not one conformance report: more text follows its first object"
        elif 0 in (getattr(error, "pos", None), getattr(error, "start", None)):  # from its start
            cause = "it is not a conformance report"
        else:
            cause = f"its JSON is truncated or damaged ({error})"
        raise ValueError(cause) from None


def _require_keys(part: Any, keys: _Keys, name: str) -> None:
    for key, kind in keys.items():
        if not isinstance(part, dict) or key not in part or not isinstance(part[key], kind):
            raise ValueError(f"it is damaged: {name} has no valid {key!r}")


def _validate(report: Any) -> None:
    if not isinstance(report, dict) or report.get("format") != FORMAT:
        raise ValueError("it is not a conformance report")
    version = report.get("version")
    if type(version) is not int or version < 1:
        raise ValueError("it is damaged: the report has no valid 'version'")
    if version > VERSION:
        raise ValueError(f"it has version {version}, which needs a newer samebits")
    _require_keys(report, _REPORT, "the report")
    if report["verdict"] not in _VERDICTS:
        raise ValueError("it is damaged: the report has no valid 'verdict'")
    for run in report["runs"]:
        _require_keys(run, _RUN, "a run")
        for failure in run["failures"]:
            _require_keys(failure, _FAILURE, "a failure")


def read_report(path: str | os.PathLike[str]) -> dict[str, Any]:
    """Takes UTF-8 or UTF-16, with or without a BOM. Raises ValueError, with one line that names the
    file and the cause, for whatever is not a whole report of a version that this release knows."""
    try:
        report: dict[str, Any] = _parse(Path(path))
        _validate(report)
    except OSError as error:
        raise ValueError(f"cannot read {path}: {error.strerror}") from None
    except ValueError as error:
        raise ValueError(f"cannot use {path}: {error}") from None
    return report
