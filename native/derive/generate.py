"""Writes the generated source files, or with --check, says whether they are current."""

import argparse
import sys
from collections.abc import Iterator
from pathlib import Path

import exp
import log
import python_names
import sincos
import wide

ROOT = Path(__file__).resolve().parents[2]
TABLES = ROOT / "native" / "include" / "samebits" / "tables"


def _files() -> Iterator[tuple[Path, str]]:
    yield ROOT / "python" / "samebits" / "_functions.py", python_names.text()
    for derive in (exp.derive, log.derive, sincos.derive, wide.derive):
        header = derive()
        yield TABLES / f"{header.name}.h", header.text()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="compare, and write nothing")
    check = parser.parse_args().check

    stale = []
    for path, text in _files():
        if not path.exists() or path.read_text(encoding="utf-8") != text:
            stale.append(path.name)
            if not check:
                path.write_text(text, encoding="utf-8")
    if stale and check:
        print(f"Out of date: {', '.join(stale)}. Run `make tables`.", file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
