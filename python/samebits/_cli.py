"""The `samebits` command."""

import argparse
import enum
import json
import os
import re
import sys
from collections.abc import Sequence
from pathlib import Path

from ._config import show_config
from ._conformance.report import conform
from ._conformance.runner import Run
from ._files import write_atomically
from ._resources import installed
from ._version import __version__

_FAILURES_SHOWN = 5


class Status(enum.IntEnum):
    PASS = 0
    MISMATCH = 1
    BAD_USAGE = 2
    NOT_RUN = 3


_VERDICTS = {"pass": Status.PASS, "mismatch": Status.MISMATCH, "not-run": Status.NOT_RUN}


def _gpu_number(text: str) -> int | None:
    match = re.fullmatch(r"cpu|cuda(?::([0-9]+))?", text)
    if not match:
        raise argparse.ArgumentTypeError(f"{text!r} is not cpu, cuda or cuda:N")
    return None if text == "cpu" else int(match[1] or 0)


def _report_path(text: str) -> Path:
    path = Path(text)
    if path.exists() and not path.is_file():
        raise argparse.ArgumentTypeError(f"{text!r} is not a regular file")
    path = path.resolve()
    if not path.parent.is_dir() or not os.access(path.parent, os.W_OK):
        raise argparse.ArgumentTypeError(f"{path.parent} is not a folder that can be written to")
    return path


def _print_run(run: Run) -> None:
    outcome = f"{len(run.failures)} cases differ" if run.failures else "all right"
    print(f"{run.configuration:20}{run.results:,} results, {outcome}", flush=True)
    for failure in run.failures[:_FAILURES_SHOWN]:
        print(f"  {failure['place']}: {failure['operation']}")
        for key in ("inputs", "expected", "obtained"):
            print(f"    {key:10}{failure[key]}")


def _conform(options: argparse.Namespace) -> Status:
    report = conform(installed("vectors"), options.device, options.level, _print_run)
    if report["reason"]:
        print(f"samebits: could not run: {report['reason']}", file=sys.stderr)
    for key in ("suite", "verdict", "digest"):
        if report[key]:
            print(f"{key:20}{report[key]}")
    if options.json:
        try:
            write_atomically(options.json, f"{json.dumps(report, indent=1)}\n".encode())
        except OSError as error:
            print(f"samebits: cannot write {options.json}: {error.strerror}", file=sys.stderr)
            return Status.BAD_USAGE
    return _VERDICTS[report["verdict"]]


def _info(_: argparse.Namespace) -> Status:
    try:
        show_config()
    except (RuntimeError, ImportError) as error:
        print(f"samebits: {error}", file=sys.stderr)
        return Status.NOT_RUN
    return Status.PASS


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="samebits",
        description="The right answer, with the same bits on every machine.",
        epilog="Exit status: 0 pass, 1 mismatch, 2 bad usage or input, 3 could not run.",
    )
    parser.add_argument("--version", action="version", version=f"samebits {__version__}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    command = commands.add_parser("conform", help="check that this machine gives the right bits")
    command.add_argument("--device", type=_gpu_number, metavar="cpu|cuda[:N]", help="default: cpu")
    command.add_argument("--level", choices=["quick"], default="quick")
    command.add_argument("--json", type=_report_path, metavar="FILE", help="also write a report")
    command.set_defaults(run=_conform)

    command = commands.add_parser("info", help="show the versions, hardware and settings")
    command.set_defaults(run=_info)
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    options = _parser().parse_args(arguments)
    return int(options.run(options))
