"""The options that say how a program is covered. A kernel and a record keep them for later runs."""

import argparse
import sys
from typing import NamedTuple, Self

METHODS = ("exact", "fixed")
AT_A_GAP = ("error", "warn")


def is_package_name(name: str) -> bool:
    return all(part.isidentifier() for part in name.split("."))


def _package(name: str) -> str:
    if not is_package_name(name):
        raise argparse.ArgumentTypeError(
            f"{name!r} is not a name that `import` takes, such as sklearn or scipy.fft"
        )
    return name


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--matmul",
        choices=METHODS,
        default="exact",
        help="fixed is faster, and as repeatable, but not correctly rounded",
    )
    parser.add_argument(
        "--uncovered",
        choices=AT_A_GAP,
        default="error",
        help="stop at an operation whose bits may depend on the machine, or list them all",
    )
    parser.add_argument(
        "--allow",
        action="append",
        default=[],
        type=_package,
        metavar="PACKAGE",
        help="accept that this package's bits may depend on the machine; may be repeated",
    )


class Coverage(NamedTuple):
    matmul: str
    uncovered: str
    allow: list[str]

    @classmethod
    def of(cls, options: argparse.Namespace) -> Self:
        return cls(options.matmul, options.uncovered, options.allow)

    def arguments(self) -> list[str]:
        """Without those that are the default."""
        return [
            *["--matmul", self.matmul] * (self.matmul != "exact"),
            *["--uncovered", self.uncovered] * (self.uncovered != "error"),
            *(word for package in self.allow for word in ("--allow", package)),
        ]

    def command(self, *rest: str) -> list[str]:
        """Under -P, a random.py in the user's folder cannot take the place of Python's."""
        return [sys.executable, "-P", "-m", "samebits", "run", *self.arguments(), *rest]
