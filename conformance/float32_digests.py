"""Writes the digests of the right results for all 2³² float32 inputs.

    python -m conformance.float32_digests [NAME …]

It works out only the lines that the file lacks, so it can be stopped and run again.
"""

import hashlib
import sys
from pathlib import Path

from .catalogue import CATALOGUE, arity
from .oracle.every_float32 import Reference

PATH = Path(__file__).with_name("vectors") / "every-float32.digests"
HEADING = "samebits-float32-digests 1"
PART = 1 << 28  # inputs to a digest
PIECE = 1 << 20  # inputs in memory at once
NAMES = [name for name in CATALOGUE if arity(name) == 1]


def read() -> dict[tuple[str, int], str]:
    """By function and first bit pattern."""
    heading, *lines = PATH.read_text(encoding="ascii").splitlines() if PATH.exists() else [HEADING]
    if heading != HEADING:
        raise ValueError(f"{PATH} does not start with {HEADING!r}")
    return {(name, int(first, 16)): digest for name, first, digest in map(str.split, lines)}


def _write(digests: dict[tuple[str, int], str]) -> None:
    lines = [f"{name} {first:08x} {digest}\n" for (name, first), digest in sorted(digests.items())]
    draft = PATH.with_suffix(".draft")
    draft.write_text(f"{HEADING}\n{''.join(lines)}", encoding="ascii")
    draft.replace(PATH)


def main(names: list[str]) -> None:
    digests = read()
    for name in names or NAMES:
        reference = Reference(name)
        for first in range(0, 1 << 32, PART):
            if (name, first) not in digests:
                digest = hashlib.sha256()
                for start in range(first, first + PART, PIECE):
                    digest.update(reference.results(start, PIECE).astype("<u4", copy=False).data)
                digests[name, first] = digest.hexdigest()
                _write(digests)
        print(name, "done", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
