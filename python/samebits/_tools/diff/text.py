"""Turns a file's bytes into text."""

import json
from pathlib import Path
from typing import TextIO

from .errors import blamed_on

_MARK_BYTES = 4
_HEAD_CHARACTERS = 4096


def open_text(path: Path, errors: str = "replace") -> TextIO:
    """UTF-8, UTF-16 or UTF-32, with or without a byte order mark, and with any kind of newline."""
    with blamed_on(path):
        with path.open("rb") as file:
            encoding = json.detect_encoding(file.read(_MARK_BYTES))
        return path.open(encoding=encoding, errors=errors)


def start_of(path: Path) -> str:
    with open_text(path) as file, blamed_on(path):
        return file.read(_HEAD_CHARACTERS)
