"""Turns the hard cases in a clone of CORE-MATH into the .npy files that the tests read."""

import argparse
import math
from pathlib import Path

import numpy as np

from conformance.catalogue import CATALOGUE, arity

SOURCES = {"float64": "src/binary64/{0}/{0}.wc", "float32": "src/binary32/{0}/{0}f.wc"}


def finite_rows(text, columns):
    """A line holds one case, and perhaps a comment. Special values have tests of their own."""
    for line in text.splitlines():
        words = line.partition("#")[0].replace(",", " ").lower().split()[:columns]
        if len(words) == columns and not any("nan" in word for word in words):
            row = [float.fromhex(word) if "0x" in word else float(word) for word in words]
            if all(map(math.isfinite, row)):
                yield row


def convert(clone, folder):
    """Returns the files that it wrote."""
    written = []
    for name in CATALOGUE:
        for dtype, pattern in SOURCES.items():
            source = clone / pattern.format(name)
            if source.exists():
                rows = list(finite_rows(source.read_text(encoding="utf-8"), arity(name)))
                folder.mkdir(parents=True, exist_ok=True)
                written.append(folder / f"{name}.{dtype}.npy")
                np.save(written[-1], np.array(rows, dtype))
    return written


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clone", type=Path)
    parser.add_argument("folder", type=Path)
    options = parser.parse_args()
    if not (written := convert(options.clone, options.folder)):
        parser.error(f"{options.clone} has none of CORE-MATH's .wc files")
    print(f"Wrote {len(written)} files to {options.folder}.")


if __name__ == "__main__":
    main()
