"""Compares two files that each hold named things, such as arrays."""

import contextlib
import functools
import hashlib
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..._compare import Comparison, compare_tiled, count_of, printable
from ..._compare.distances import named

_MOST_AGREEMENTS_SHOWN = 20
_LONGEST_TEXT = 120  # characters

TEXT = named(np.dtype(f"U{_LONGEST_TEXT}"), "text")  # for values that are only equal or not


class Finding(NamedTuple):
    same: bool
    lines: list[str]
    is_remarkable: bool = False  # so it is shown even among many

    @classmethod
    def of(cls, comparison: Comparison) -> "Finding":
        return cls(comparison.same, str(comparison).split("\n"))


Member = Callable[[], AbstractContextManager[Any]]  # opens it
Members = dict[str, Member]


def ready(value: Any) -> Member:
    return functools.partial(contextlib.nullcontext, value)


def texts_of(descriptions: Iterable[str]) -> NDArray[Any]:
    """The end of a long one gives way to its digest, so each takes little room."""

    def shortened(text: str) -> str:
        if len(text) < _LONGEST_TEXT:
            return text
        digest = hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()
        return f"{text[: _LONGEST_TEXT - len(digest) - len('... ')]}... {digest}"

    return np.array([shortened(text) for text in descriptions], TEXT)


def text_member(description: str) -> Member:
    return ready(texts_of([description]).reshape(()))


def compare_arrays(a: Any, b: Any) -> Finding:
    return Finding.of(compare_tiled(a, b))


def report(findings: Iterable[tuple[str, Finding]], noun: str) -> Finding:
    """Among many, those that agree are only counted."""
    found = list(findings)
    lines = []
    for name, finding in found:
        if not finding.same or finding.is_remarkable or len(found) <= _MOST_AGREEMENTS_SHOWN:
            lines += [printable(f"{name}:"), *(f"  {line}" for line in finding.lines)]
    differing, total = sum(not finding.same for _, finding in found), count_of(len(found), noun)
    verdict = f"{differing:,} of {total} differ{'s' * (differing == 1)}."
    is_remarkable = any(finding.is_remarkable for _, finding in found)
    return Finding(
        not differing, [*lines, verdict if differing else f"The same: {total}."], is_remarkable
    )


def only_in(place: Path) -> Finding:
    return Finding(False, [printable(f"It is only in {place}.")])


class Container(NamedTuple):
    """A kind of file."""

    open: Callable[[Path], AbstractContextManager[Members]]
    noun: str  # for a member
    compare: Callable[[Any, Any], Finding] = compare_arrays

    def check(self, path: Path) -> None:
        with self.open(path):
            pass

    def diff(self, a: Path, b: Path) -> Finding:
        with self.open(a) as first, self.open(b) as second:

            def finding_for(name: str) -> Finding:
                if name in first and name in second:
                    with first[name]() as x, second[name]() as y:
                        return self.compare(x, y)
                with (first.get(name) or second[name])():  # damage counts even so
                    return only_in(a if name in first else b)

            return report(((name, finding_for(name)) for name in first | second), self.noun)
