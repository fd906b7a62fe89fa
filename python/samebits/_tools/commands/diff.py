"""Say how two files of results, or two folders of them, differ."""

import argparse
from pathlib import Path

from ..._status import Status
from . import CommandError


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "a",
        type=Path,
        metavar="A",
        help="arrays, a table, a checkpoint, a report, a trace, or a folder",
    )
    parser.add_argument("b", type=Path, metavar="B", help="another of the same kind")


def run(options: argparse.Namespace) -> Status:
    from ..diff import diff
    from ..diff.errors import BadFileError

    try:
        finding = diff(options.a, options.b)
    except BadFileError as error:
        raise CommandError(str(error)) from None
    print("\n".join(finding.lines))
    return Status.PASS if finding.same else Status.MISMATCH
