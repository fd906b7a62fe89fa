"""Add a Jupyter kernel whose cells run as under `samebits run`."""

import argparse
import json
import re
import sys
import tempfile
from pathlib import Path

from ..._status import Status
from .. import coverage
from . import CommandError

_DEFAULT_NAME = "samebits"


def _name(text: str) -> str:
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9._-]*", text):
        raise argparse.ArgumentTypeError(f"{text!r} must be letters and digits, with . _ or -")
    return text.lower()


def configure(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(required=True, metavar="ACTION")
    install = actions.add_parser("install", help=__doc__, description=__doc__)
    install.add_argument("--name", type=_name, default=_DEFAULT_NAME, help="default: %(default)s")
    places = install.add_mutually_exclusive_group()
    places.add_argument(
        "--sys-prefix",
        dest="prefix",
        action="store_const",
        const=sys.prefix,
        help="install it in this Python's environment, and not for the user",
    )
    places.add_argument("--prefix", metavar="FOLDER", help="install it in that environment")
    coverage.configure(install)


def _is_ours(folder: Path) -> bool:
    try:
        return "samebits" in json.loads((folder / "kernel.json").read_bytes())["argv"]
    except (OSError, ValueError, LookupError, TypeError):
        return False


def run(options: argparse.Namespace) -> Status:
    if sys.platform != "linux":
        raise CommandError("the kernel needs Linux, as run does", Status.NOT_RUN)
    try:
        from ipykernel.kernelspec import make_ipkernel_cmd, write_kernel_spec
        from jupyter_client.kernelspec import KernelSpecManager
    except ImportError:
        message = "a kernel needs ipykernel: pip install ipykernel"
        raise CommandError(message, Status.NOT_RUN) from None

    manager, name, prefix = KernelSpecManager(), options.name, options.prefix
    kernels = Path(prefix, "share/jupyter/kernels") if prefix else Path(manager.user_kernel_dir)
    if (kernels / name).exists() and not _is_ours(kernels / name):
        raise CommandError(f"{kernels / name} is another kernel, so it is kept: choose a --name")
    title = "Python (samebits)" if name == _DEFAULT_NAME else f"Python (samebits, {name})"
    _python, *arguments = make_ipkernel_cmd()
    spec = {"argv": coverage.Coverage.of(options).command(*arguments), "display_name": title}
    with tempfile.TemporaryDirectory() as folder:
        draft = write_kernel_spec(Path(folder, name), spec)
        place = manager.install_kernel_spec(draft, name, user=not prefix, prefix=prefix)
    print(f'Installed the kernel "{title}" in {place}')
    return Status.PASS
