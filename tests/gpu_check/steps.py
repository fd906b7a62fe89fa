"""Runs commands against deadlines, and keeps a report of them. It needs nothing but Python."""

import contextlib
import os
import shlex
import signal
import subprocess
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

VERSION = 1  # of the report
PASSED = "passed"
_POLL_SECONDS = 0.05
_KEPT_CHARACTERS = 20_000  # from each end of a step's output


class Step(NamedTuple):
    name: str
    command: Sequence[object]


class Outcome(NamedTuple):
    name: str
    verdict: str
    seconds: float = 0
    output: str = ""


def _shortened(text):
    if len(text) <= 2 * _KEPT_CHARACTERS:
        return text
    return f"{text[:_KEPT_CHARACTERS]}\n[…]\n{text[-_KEPT_CHARACTERS:]}"


class Report:
    """It is written again after each step, so that it outlasts an interruption."""

    def __init__(self, path: Path):
        self.path, self.outcomes = path, []
        self._write("unfinished")

    @property
    def passed(self):
        return all(outcome.verdict == PASSED for outcome in self.outcomes)

    def add(self, outcome):
        self.outcomes.append(outcome)
        print(f"{outcome.name:24}{outcome.seconds:5.0f} s  {outcome.verdict}", flush=True)
        self._write("unfinished")

    def finish(self):
        verdict = PASSED if self.passed else "failed"
        self._write(verdict)
        print(f"gpu-check {verdict}; the report is {self.path}")

    def _write(self, verdict):
        lines = [f"# samebits gpu-check: {verdict}", "", f"Report version {VERSION}.", ""]
        lines += ["| step | verdict | seconds |", "|---|---|---|"]
        lines += [f"| {o.name} | {o.verdict} | {o.seconds:.0f} |" for o in self.outcomes]
        for outcome in self.outcomes:
            lines += [
                "",
                f"## {outcome.name}",
                "",
                "```",
                _shortened(outcome.output.strip()),
                "```",
            ]
        self.path.parent.mkdir(parents=True, exist_ok=True)
        draft = self.path.with_name(f".{self.path.name}.draft")
        draft.write_text("\n".join(lines) + "\n", encoding="utf-8")
        draft.replace(self.path)


class _Running:
    def __init__(self, step, log, **options):
        self._step, self._log, self._start = step, log, time.monotonic()
        self._process = subprocess.Popen(
            [*map(str, step.command)],
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            process_group=0,
            **options,
        )

    @property
    def ended(self):
        return self._process.poll() is not None

    def stop(self):
        """It, and whatever it started."""
        with contextlib.suppress(ProcessLookupError):
            os.killpg(self._process.pid, signal.SIGKILL)
        self._process.wait()

    def outcome(self):
        status = self._process.poll()
        verdict = {None: "ran out of time", 0: PASSED}.get(status, f"failed with status {status}")
        self.stop()
        self._log.seek(0)
        output = f"$ {shlex.join(self._process.args)}\n{self._log.read().decode(errors='replace')}"
        return Outcome(self._step.name, verdict, time.monotonic() - self._start, output)


def run_together(steps, deadline, report, **options):
    """`deadline` is by time.monotonic, and `options` are Popen's."""
    running = []
    with contextlib.ExitStack() as cleanup:
        cleanup.callback(lambda: [each.stop() for each in running])
        for step in steps:
            log = cleanup.enter_context(tempfile.TemporaryFile())
            try:
                running.append(_Running(step, log, **options))
            except OSError as error:
                report.add(Outcome(step.name, "could not start", output=str(error)))
        while running:
            time.sleep(_POLL_SECONDS)
            for each in [r for r in running if r.ended or time.monotonic() > deadline]:
                running.remove(each)
                report.add(each.outcome())
