"""Run a recorded command again, and say whether its results are the same."""

import argparse
import sys
from pathlib import Path

from ..._status import Status
from . import CommandError


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("record", type=Path, metavar="FILE", help="from `samebits run --record`")


def run(options: argparse.Namespace) -> Status:
    from ..record import stored, verifying

    if sys.platform != "linux":
        raise CommandError("verify needs Linux, as run does", Status.NOT_RUN)
    try:
        return Status.PASS if verifying.verify(options.record) else Status.MISMATCH
    except stored.RecordError as error:
        raise CommandError(str(error)) from None
