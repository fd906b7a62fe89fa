"""Writes the conformance vectors, or with --check, says whether they are current.

    python -m conformance.generate [--check] [PATTERN …]

A pattern is an operation, or names files, as 'hard/*' does. docs/conformance.md describes them.
Inputs come from integer arithmetic and from the oracle, so every machine writes the same bytes.
"""

import argparse
import fnmatch
import hashlib
import json
import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from . import (
    array_vectors,
    blas_vectors,
    complex_array_vectors,
    complex_vectors,
    elementwise_vectors,
    fft_vectors,
    float32_digests,
    function_vectors,
    random_vectors,
    reduction_vectors,
    slot_vectors,
)
from .catalogue import CATALOGUE, STATISTICAL

FOLDER = Path(__file__).with_name("vectors")
FILE_VERSION = 3
SUITE = "3"

Writers = dict[str, Callable[[], Iterator[str]]]

_RELEASED = [name for name in CATALOGUE if name not in STATISTICAL]

SUITE_1: Writers = {
    **{f"{name}.txt": partial(elementwise_vectors.function_lines, name) for name in _RELEASED},
    "astype.txt": elementwise_vectors.astype_lines,
    **{f"{name}.txt": partial(reduction_vectors.lines, name) for name in reduction_vectors.ORACLES},
}
SUITE_2: Writers = {
    **{f"hard/{name}.txt": partial(function_vectors.hard_lines, name) for name in _RELEASED},
    **{f"arrays/{n}.txt": partial(array_vectors.lines, n) for n in array_vectors.OPERATIONS},
    "random.txt": random_vectors.lines,
    **{f"long/{name}.txt": partial(function_vectors.long_lines, name) for name in _RELEASED},
    "long/astype.txt": function_vectors.long_astype_lines,
    **{f"long/{n}.txt": partial(array_vectors.lines, n, True) for n in array_vectors.OPERATIONS},
    "long/random.txt": random_vectors.long_lines,
}
SUITE_3: Writers = {
    **{f"{name}.txt": partial(elementwise_vectors.function_lines, name) for name in STATISTICAL},
    **{f"hard/{name}.txt": partial(function_vectors.hard_lines, name) for name in STATISTICAL},
    **{f"long/{name}.txt": partial(function_vectors.long_lines, name) for name in STATISTICAL},
    **{f"blas/{name}.txt": lines for name, lines in blas_vectors.QUICK.items()},
    "long/blas.txt": blas_vectors.long_lines,
    **{
        f"{folder}/{name}.txt": partial(write, name)
        for module in (complex_vectors, complex_array_vectors)
        for folder, write in (("complex", module.lines), ("long/complex", module.long_lines))
        for name in module.OPERATIONS
    },
    **{f"fft/{n}.txt": partial(fft_vectors.lines, n) for n in fft_vectors.OPERATIONS},
    **{f"long/fft/{n}.txt": partial(fft_vectors.long_lines, n) for n in fft_vectors.OPERATIONS},
    "complex/astype.txt": complex_vectors.astype_lines,
    "long/complex/astype.txt": complex_vectors.long_astype_lines,
    "slots/functions.txt": slot_vectors.function_lines,
    "slots/products.txt": slot_vectors.product_lines,
}
WRITERS = SUITE_1 | SUITE_2 | SUITE_3
FULL = [name for name in WRITERS if name.startswith("long/")]
QUICK = [name for name in WRITERS if name not in FULL]


def text_of(name: str) -> str:
    version = 1 if name in SUITE_1 else 2 if name in SUITE_2 else FILE_VERSION
    lines = [f"samebits-vectors {version}", *WRITERS[name]()]
    return "".join(f"{line}\n" for line in lines)


def manifest() -> str:
    digests = [path.name for path in float32_digests.PATHS]
    levels = {"files": QUICK, "full": FULL, "exhaustive": digests}
    listing = {
        key: {
            name: hashlib.sha256((FOLDER / name).read_bytes()).hexdigest()
            for name in sorted(names)
            if (FOLDER / name).exists()
        }
        for key, names in levels.items()
    }
    return json.dumps({"version": FILE_VERSION, "suite": SUITE, **listing}, indent=1) + "\n"


def _is_current(path: Path, text: str, check: bool) -> bool:
    if not check:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode("ascii"))
    return path.exists() and path.read_bytes() == text.encode("ascii")


def _matching(pattern: str) -> list[str]:
    return [n for n in WRITERS if Path(n).stem == pattern or fnmatch.fnmatchcase(n, pattern)]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="compare, and write nothing")
    parser.add_argument("patterns", nargs="*", default=["*"])
    options = parser.parse_args()
    if unknown := [pattern for pattern in options.patterns if not _matching(pattern)]:
        parser.error(f"no file matches {', '.join(unknown)}")

    names = dict.fromkeys(name for pattern in options.patterns for name in _matching(pattern))
    stale = [name for name in names if not _is_current(FOLDER / name, text_of(name), options.check)]
    if not _is_current(FOLDER / "suite.json", manifest(), options.check):
        stale.append("suite.json")
    if stale:
        print(f"Out of date: {', '.join(stale)}. Run `make vectors`.", file=sys.stderr)
    return 1 if stale else 0


if __name__ == "__main__":
    sys.exit(main())
