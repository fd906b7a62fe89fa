"""Writes native/include/samebits/tables/, or with --check, says whether it is current."""

import argparse
import sys
from pathlib import Path

import exp
import log
import sincos
import wide

TABLES = Path(__file__).resolve().parents[1] / "include" / "samebits" / "tables"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="compare, and write nothing")
    check = parser.parse_args().check

    stale = []
    for derive in (exp.derive, log.derive, sincos.derive, wide.derive):
        header = derive()
        path = TABLES / f"{header.name}.h"
        if not check:
            path.write_text(header.text(), encoding="utf-8")
        elif not path.exists() or path.read_text(encoding="utf-8") != header.text():
            stale.append(path.name)
    if stale:
        print(f"Out of date: {', '.join(stale)}. Run `make tables`.", file=sys.stderr)
    return 1 if stale else 0


if __name__ == "__main__":
    sys.exit(main())
