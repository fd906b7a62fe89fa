"""Check that this machine gives the right bits."""

import argparse
import contextlib
import json
import re

from ..._resources import installed
from ..._status import Status
from ..conformance.report import ALL_GPUS, FORMAT
from ..conformance.vectors import LEVELS
from ..outputs import Kind, has_json_format, printing_clear_of
from . import CommandError, gpu_number, output_path, write_output

_REPORT = Kind("a conformance report", has_json_format(FORMAT))
_VERDICTS = {"pass": Status.PASS, "mismatch": Status.MISMATCH, "not-run": Status.NOT_RUN}


def _count(text: str) -> int:
    if not re.fullmatch(r"[0-9]{1,9}", text) or not int(text):
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number from 1 to 999999999")
    return int(text)


def _device(text: str) -> str:
    if text == ALL_GPUS:
        return text
    try:
        number = gpu_number(text)
    except argparse.ArgumentTypeError:
        raise argparse.ArgumentTypeError(f"{text!r} is not cpu, cuda, cuda:N or cuda:all") from None
    return "cpu" if number is None else f"cuda:{number}"


def _place(text: str) -> str:
    if not re.fullmatch(r".+:[0-9]+", text):
        raise argparse.ArgumentTypeError(f"{text!r} is not FILE:LINE")
    return text


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--device",
        type=_device,
        default="cpu",
        metavar="cpu|cuda[:N]|cuda:all",
        help="default: cpu; cuda:all checks each GPU in turn",
    )
    scope = parser.add_mutually_exclusive_group()
    scope.add_argument(
        "--level",
        choices=LEVELS,
        help="quick (the default) takes seconds; full adds long streams; exhaustive adds every "
        "float32 input, and goes on from where it was stopped",
    )
    scope.add_argument(
        "--case", type=_place, metavar="FILE:LINE", help="run only the case that a failure names"
    )
    parser.add_argument(
        "--repeat", type=_count, default=1, metavar="N", help="soak for intermittent faults"
    )
    parser.add_argument(
        "--json", type=output_path(_REPORT), metavar="FILE", help="also write a report"
    )


def run(options: argparse.Namespace) -> Status:
    with printing_clear_of(options.json):
        return _check(options)


def _check(options: argparse.Namespace) -> Status:
    from ..conformance import verdict
    from ..conformance.device_check import Request
    from ..conformance.display import Display, print_fact

    request = Request(options.device, options.level or "quick", options.repeat, options.case)
    with contextlib.closing(Display()) as display:
        try:
            report = verdict.conform(installed("vectors"), request, display)
        except verdict.UnknownCaseError as error:
            raise CommandError(str(error)) from None

    # The file comes first, in case whatever reads the lines has stopped.
    try:
        if options.json:
            write_output(options.json, _REPORT, f"{json.dumps(report, indent=1)}\n")
    finally:
        if report["reason"]:
            display.note(f"could not run: {report['reason']}")
        for card in report.get("cards", ()):
            print_fact(card["device"], card["verdict"])
        for key in ("suite", "level", "verdict", "digest"):
            if report[key]:
                print_fact(key, report[key])
    return _VERDICTS[report["verdict"]]
