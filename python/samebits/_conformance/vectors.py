"""Reads the vector files."""

import functools
import hashlib
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._formats import FORMATS, Format

VERSION = 1

Bits = NDArray[np.unsignedinteger[Any]]

# SplitMix64
_GAMMA = np.uint64(0x9E3779B97F4A7C15)
_MIXERS = ((30, np.uint64(0xBF58476D1CE4E5B9)), (27, np.uint64(0x94D049BB133111EB)))
_LAST_SHIFT = 31


class SuiteError(Exception):
    """The vectors are missing, damaged, or of a version that this release cannot read."""


class Case(NamedTuple):
    place: str  # file and line
    operation: str
    source: Format
    target: Format
    arguments: list[str]
    expected: str


class Suite(NamedTuple):
    version: str
    cases: list[Case]


@functools.lru_cache(maxsize=16)
def _stream(format: Format, seed: int, length: int, lowest: int, highest: int) -> Bits:
    words = np.arange(1, length + 1, dtype=np.uint64) * _GAMMA + np.uint64(seed)
    for shift, multiplier in _MIXERS:
        words = (words ^ words >> shift) * multiplier
    words ^= words >> _LAST_SHIFT

    sign = words >> 63 << format.bits - 1
    field = lowest + (words >> 52 & 0x7FF) % (highest - lowest + 1)
    fraction = words & (1 << format.fraction_bits) - 1
    return np.asarray(sign | field << format.fraction_bits | fraction).astype(format.unsigned)


def bits_of(text: str, format: Format) -> Bits:
    if stream := re.fullmatch(r"stream\((\d+),(\d+),(\d+),(\d+)\)", text):
        return _stream(format, *map(int, stream.groups()))
    words = [] if text == "-" else text.split(",")
    return np.array([int(word, 16) for word in words], format.unsigned)


def _cases(name: str, text: str) -> Iterator[Case]:
    heading, *lines = text.splitlines()
    if heading != f"samebits-vectors {VERSION}":
        raise ValueError(f"it starts with {heading!r}")
    section: list[str] = []
    for number, line in enumerate(lines, start=2):
        if line.startswith("["):
            section = line.strip("[]").split()
            continue
        operation, source, target = section
        inputs, expected = line.split(" = ")
        place = f"{name}:{number}"
        yield Case(place, operation, FORMATS[source], FORMATS[target], inputs.split(), expected)


def load(folder: Path) -> Suite:
    path = folder / "suite.json"
    try:
        manifest = json.loads(path.read_bytes())
        if manifest["version"] != VERSION:
            raise ValueError(f"it has version {manifest['version']}, and {VERSION} is needed")
        suite = Suite(str(manifest["suite"]), [])
        for name, digest in sorted(manifest["files"].items()):
            path = folder / name
            content = path.read_bytes()
            if hashlib.sha256(content).hexdigest() != digest:
                raise ValueError("it does not match its checksum")
            suite.cases.extend(_cases(name, content.decode("ascii")))
        if not suite.cases:
            raise ValueError("it lists no vectors")
    except OSError as error:
        raise SuiteError(f"cannot read {path}: {error.strerror}") from error
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise SuiteError(f"cannot use {path}: {error}") from error
    return suite
