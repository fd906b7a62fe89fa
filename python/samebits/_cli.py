"""The `samebits` command."""

import argparse
import importlib
import pkgutil
import sys
from collections.abc import Sequence

from . import _commands
from ._version import __version__


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="samebits",
        description="The right answer, with the same bits on every machine.",
        epilog="Exit status: 0 pass or same, 1 mismatch, 2 bad usage or input, 3 could not run.",
    )
    parser.add_argument("--version", action="version", version=f"samebits {__version__}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name in sorted({module.name for module in pkgutil.iter_modules(_commands.__path__)}):
        module = importlib.import_module(f"{_commands.__name__}.{name}")
        command = commands.add_parser(name, help=module.__doc__, description=module.__doc__)
        module.configure(command)
        command.set_defaults(run=module.run)
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    options = _parser().parse_args(arguments)
    try:
        return int(options.run(options))
    except _commands.CommandError as error:
        print(f"samebits: {error}", file=sys.stderr)
        return error.status
