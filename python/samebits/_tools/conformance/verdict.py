"""Runs the suite under every configuration of a device, and gives the verdict."""

import contextlib
import dataclasses
import functools
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from ... import _config, _cuda
from ..._cuda.launches.sources import all_sources
from . import configurations, diagnosis, runner, sweep, vectors
from .configurations import Configuration
from .display import Display
from .journal import Journal
from .report import ALL_GPUS, FORMAT, VERSION
from .runner import Run
from .vectors import Case, Suite

# These keep a check from finishing, and say nothing about whether results are right.
_OBSTACLES = (vectors.SuiteError, RuntimeError, ImportError, MemoryError, OSError)
_WORST_FIRST = ("mismatch", "not-run", "pass")

Outcome = dict[str, Any]


class Request(NamedTuple):
    device: str = "cpu"  # or cuda:N, or ALL_GPUS
    level: str = "quick"
    repeat: int = 1
    case: str | None = None  # the place of the only one to run

    @property
    def gpu(self) -> int | None:
        return None if self.device == "cpu" else int(self.device.removeprefix("cuda:"))


class UnknownCaseError(Exception):
    pass


def _one_case(folder: Path, place: str) -> Suite:
    for level in vectors.LEVELS:
        version, *lists = vectors.load(folder, level)
        cases, parts = ([case for case in each if case.place == place] for each in lists)
        if cases or parts:
            return Suite(version, cases, parts)
    raise UnknownCaseError(f"the vectors have no case at {place!r}")


def _load(folder: Path, request: Request) -> Suite:
    suite = _one_case(folder, request.case) if request.case else vectors.load(folder, request.level)
    if request.device == "cpu":
        return suite
    if request.case and any(case.is_blas for case in suite.cases):
        raise UnknownCaseError(f"{request.case!r} is a case of the BLAS, which a GPU does not have")
    return suite._replace(cases=[case for case in suite.cases if not case.is_blas])


class _Check:
    """Of one device. It gathers facts and runs as it goes, so that they outlast an error."""

    def __init__(self, request: Request, display: Display) -> None:
        self.facts = _config.software_facts()
        self.runs: list[Run] = []
        self.journal: Journal | None = None
        self.reason: str | None = None  # why it did not finish
        self._result: str | None = None
        self._request, self._display = request, display

    @contextlib.contextmanager
    def _run(self, name: str, steps: int) -> Iterator[Run]:
        run = Run(name)
        self._display.start(name, steps)
        try:
            yield run
        finally:
            command = f"samebits conform --device {self._request.device}"
            for failure in run.failures:
                failure["rerun"] = f"{command} --case {failure['place']}"
            if run.digest or run.failures:
                self.runs.append(run)
                self._display.finish(run)

    def _cases(self, cases: list[Case], configuration: Configuration) -> str:
        rounds = self._request.repeat
        with self._run(configuration.name, rounds * len(cases)) as run, configuration.chosen():
            runner.check(
                run,
                cases,
                functools.partial(runner.obtain, device=configuration.device),
                rounds=rounds,
                examine=functools.partial(diagnosis.examine, configuration),
                advance=self._display.advance,
            )
        return run.digest

    def _parts(self, parts: list[Case], chosen: list[Configuration], earlier_digest: str) -> str:
        digests = []
        if self._request.case:
            parts = parts * self._request.repeat
        else:
            self.journal = Journal(self.facts, self._display.note)
        for configuration in chosen:
            name = f"{configuration.name.partition(',')[0]}, every float32"
            with self._run(name, len(parts)) as run:
                sweep.check(
                    run,
                    configuration,
                    parts,
                    earlier_digest=earlier_digest,
                    journal=self.journal,
                    advance=self._display.advance,
                )
            digests.append(run.digest)
        return runner.joint_digest(digests)

    def _digest(self, suite: Suite) -> str:
        if self._request.gpu is None:
            self.facts |= _config.cpu_facts()
            swept = configurations.instruction_sets()
            chosen = swept + configurations.thread_counts()
        else:
            gpu = _cuda.open_device(self._request.gpu)
            # Going back to GPU 0 after each case would make a context there.
            gpu.xp.cuda.Device(self._request.gpu).use()
            self.facts |= gpu.facts()
            chosen = configurations.launch_shapes(gpu)
            swept = chosen[:1]
            if not self._request.case:
                self._display.note("compiling any kernels that are not in the cache")
                gpu.precompile(all_sources())

        digest = ""
        if suite.cases:
            digest = runner.joint_digest([self._cases(suite.cases, each) for each in chosen])
        return self._parts(suite.parts, swept, digest) if suite.parts else digest

    def run(self, suite: Suite) -> None:
        self._result = self._digest(suite)

    @property
    def is_finished(self) -> bool:
        return self._result is not None

    def outcome(self) -> Outcome:
        is_wrong = any(run.failures for run in self.runs)
        return {
            "device": self._request.device,
            "verdict": "mismatch" if is_wrong else "pass" if self.is_finished else "not-run",
            "reason": self.reason,
            "digest": self._result,
            "environment": self.facts,
        }


def _reason(error: BaseException) -> str:
    return (
        "it was interrupted"
        if type(error) is KeyboardInterrupt
        else str(error) or type(error).__name__
    )


def _devices(request: Request) -> list[str]:
    if request.device != ALL_GPUS:
        return [request.device]
    return [f"cuda:{number}" for number in range(_cuda.device_count())]


def _run_in_turn(checks: list[_Check], suite: Suite) -> None:
    """A card that cannot run does not stop the others. Journals are kept until the end."""
    for check in checks:
        try:
            check.run(suite)
        except _OBSTACLES as error:
            check.reason = _reason(error)
    for check in checks:
        if check.is_finished and check.journal:
            check.journal.remove()


def _of_all(cards: list[Outcome]) -> Outcome:
    reasons = [f"{card['device']}: {card['reason']}" for card in cards if card["reason"]]
    return {
        "verdict": min((card["verdict"] for card in cards), key=_WORST_FIRST.index),
        "reason": "; ".join(reasons) or None,
        "digest": None if reasons else runner.joint_digest(card["digest"] for card in cards),
        "cards": cards,
    }


def conform(folder: Path, request: Request, display: Display) -> dict[str, Any]:
    report: dict[str, Any] = {
        "format": FORMAT,
        "version": VERSION,
        "verdict": "not-run",
        "reason": None,
        "suite": None,
        "level": "case" if request.case else request.level,
        "case": request.case,
        "repeat": request.repeat,
        "device": request.device,
        "digest": None,
        "environment": _config.software_facts(),
    }
    checks: list[_Check] = []
    try:
        suite = _load(folder, request)
        report["suite"] = suite.version
        checks = [_Check(request._replace(device=name), display) for name in _devices(request)]
        _run_in_turn(checks, suite)
    except (*_OBSTACLES, KeyboardInterrupt) as error:
        report["reason"] = _reason(error)
        for check in checks:
            if not check.is_finished and not check.reason:
                check.reason = _reason(error)
    if outcomes := [check.outcome() for check in checks]:
        report |= _of_all(outcomes) if request.device == ALL_GPUS else outcomes[0]
    return report | {"runs": [dataclasses.asdict(run) for check in checks for run in check.runs]}
