"""Writes the conformance vectors, or with --check, says whether they are current.

    python -m conformance.generate [--check] [OPERATION …]

docs/conformance.md describes the files. Inputs come from integer arithmetic and from the oracle, so
every machine writes the same bytes.
"""

import argparse
import functools
import hashlib
import json
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

from . import elementwise_vectors, reduction_vectors
from .catalogue import CATALOGUE

FOLDER = Path(__file__).with_name("vectors")
FILE_VERSION = 1
SUITE = "1"

WRITERS: dict[str, Callable[[], Iterator[str]]] = {
    **{name: functools.partial(elementwise_vectors.function_lines, name) for name in CATALOGUE},
    "astype": elementwise_vectors.astype_lines,
    **{
        name: functools.partial(reduction_vectors.lines, name) for name in reduction_vectors.ORACLES
    },
}


def text_of(operation: str) -> str:
    lines = [f"samebits-vectors {FILE_VERSION}", *WRITERS[operation]()]
    return "".join(f"{line}\n" for line in lines)


def manifest() -> str:
    paths = [FOLDER / f"{operation}.txt" for operation in sorted(WRITERS)]
    files = {p.name: hashlib.sha256(p.read_bytes()).hexdigest() for p in paths if p.exists()}
    return json.dumps({"version": FILE_VERSION, "suite": SUITE, "files": files}, indent=1) + "\n"


def _is_current(path: Path, text: str, check: bool) -> bool:
    if not check:
        path.write_bytes(text.encode("ascii"))
    return path.exists() and path.read_bytes() == text.encode("ascii")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="compare, and write nothing")
    parser.add_argument("operations", nargs="*")
    options = parser.parse_args()

    stale = [
        operation
        for operation in options.operations or WRITERS
        if not _is_current(FOLDER / f"{operation}.txt", text_of(operation), options.check)
    ]
    if not _is_current(FOLDER / "suite.json", manifest(), options.check):
        stale.append("suite.json")
    if stale:
        print(f"Out of date: {', '.join(stale)}. Run `make vectors`.", file=sys.stderr)
    return 1 if stale else 0


if __name__ == "__main__":
    sys.exit(main())
