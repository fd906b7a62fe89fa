"""Grade another library against the right answers."""

import argparse
import importlib
import json

from ..._status import Status
from ..audit.libraries import LIBRARIES, UnavailableError, one_line
from ..audit.report import FORMAT, audit
from ..outputs import Kind, are_one_file, has_json_format, printing_clear_of, starts_like
from . import CommandError, gpu_number, output_path, write_output

_REPORT = Kind("an audit's report", has_json_format(FORMAT))
_WHOLE_PAGE = rb"(?s)<!doctype html>(?>.*?<title>)samebits audit: (?>.*?</html>)\s*\Z"
_PAGE = Kind("an audit's page", starts_like(_WHOLE_PAGE))


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("library", choices=LIBRARIES)
    parser.add_argument(
        "--device",
        type=gpu_number,
        default=argparse.SUPPRESS,
        metavar="cpu|cuda[:N]",
        help="default: cpu, or cuda for cupy",
    )
    parser.add_argument(
        "--json", type=output_path(_REPORT), metavar="FILE", help="also write a report"
    )
    parser.add_argument(
        "--html", type=output_path(_PAGE), metavar="FILE", help="also write a page with plots"
    )


def _require_matplotlib() -> None:
    try:
        importlib.import_module("matplotlib.figure")
    except ImportError:
        message = "--html needs Matplotlib: pip install matplotlib"
        raise CommandError(message, Status.NOT_RUN) from None


def run(options: argparse.Namespace) -> Status:
    if options.html and options.json and are_one_file(options.html, options.json):
        raise CommandError(f"--json and --html both name {str(options.html)!r}")
    if options.html:
        _require_matplotlib()
    with printing_clear_of(options.json, options.html):
        return _grade(options)


def _grade(options: argparse.Namespace) -> Status:
    from ..audit import terminal

    kind = LIBRARIES[options.library]
    try:
        library = kind(getattr(options, "device", kind.default_gpu))
        with terminal.progress() as on_step:
            report, profiles = audit(library, on_step)
    except (UnavailableError, RuntimeError, ImportError, MemoryError) as error:
        raise CommandError(one_line(error), Status.NOT_RUN) from None

    # The files come first, in case whatever reads the tables stops early.
    try:
        if options.json:
            write_output(
                options.json, _REPORT, f"{json.dumps(report, indent=1, allow_nan=False)}\n"
            )
        if options.html:
            from ..audit.page import render

            write_output(options.html, _PAGE, render(library.title, report, profiles))
    finally:
        terminal.show(library.title, report)
    return Status.PASS
