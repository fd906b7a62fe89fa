"""Check that this machine gives the right bits."""

import argparse
import json
import sys

from .._conformance.runner import Run
from .._conformance.verdict import conform
from .._resources import installed
from . import Status, gpu_number, output_path, write_output

_FAILURES_SHOWN = 5
_VERDICTS = {"pass": Status.PASS, "mismatch": Status.MISMATCH, "not-run": Status.NOT_RUN}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--device", type=gpu_number, metavar="cpu|cuda[:N]", help="default: cpu")
    parser.add_argument("--level", choices=["quick"], default="quick")
    parser.add_argument("--json", type=output_path, metavar="FILE", help="also write a report")


def _print_run(run: Run) -> None:
    outcome = f"{len(run.failures)} cases differ" if run.failures else "all right"
    print(f"{run.configuration:20}{run.results:,} results, {outcome}", flush=True)
    for failure in run.failures[:_FAILURES_SHOWN]:
        print(f"  {failure['place']}: {failure['operation']}")
        for key in ("inputs", "expected", "obtained"):
            print(f"    {key:10}{failure[key]}")


def run(options: argparse.Namespace) -> Status:
    report = conform(installed("vectors"), options.device, options.level, _print_run)
    if report["reason"]:
        print(f"samebits: could not run: {report['reason']}", file=sys.stderr)
    for key in ("suite", "verdict", "digest"):
        if report[key]:
            print(f"{key:20}{report[key]}")
    if options.json:
        write_output(options.json, f"{json.dumps(report, indent=1)}\n")
    return _VERDICTS[report["verdict"]]
