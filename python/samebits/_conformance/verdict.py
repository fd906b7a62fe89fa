"""Runs the suite under every configuration of a device, and gives the verdict."""

import dataclasses
import functools
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from .. import _config, _cuda, _kernel_cache
from . import configurations, diagnosis, runner, sweep, vectors
from .configurations import Configuration
from .journal import Journal
from .operations import HOST_ONLY
from .report import FORMAT, VERSION
from .runner import Run
from .vectors import Case, Suite


class Request(NamedTuple):
    gpu: int | None = None
    level: str = "quick"
    repeat: int = 1
    case: str | None = None  # the place of the only one to run

    @property
    def device(self) -> str:
        return "cpu" if self.gpu is None else f"cuda:{self.gpu}"


class Observer(Protocol):
    def start(self, configuration: str, cases: int) -> None: ...
    def advance(self, case: Case) -> None: ...
    def finish(self, run: Run) -> None: ...
    def note(self, text: str) -> None: ...


class UnknownCaseError(Exception):
    pass


def _load(folder: Path, request: Request) -> Suite:
    if request.case is None:
        return vectors.load(folder, request.level)
    for level in vectors.LEVELS:
        version, *lists = vectors.load(folder, level)
        cases, parts = ([case for case in each if case.place == request.case] for each in lists)
        if cases or parts:
            return Suite(version, cases, parts)
    raise UnknownCaseError(f"there is no case at {request.case!r}; a failure names one as FILE:LINE")


def _case_runs(
    cases: list[Case], chosen: list[Configuration], rounds: int, observer: Observer
) -> Iterator[Run]:
    for configuration in chosen:
        observer.start(configuration.name, rounds * len(cases))
        with configuration.chosen():
            run = runner.run(
                configuration.name,
                cases,
                functools.partial(runner.obtain, device=configuration.device),
                rounds=rounds,
                examine=functools.partial(diagnosis.examine, configuration),
                advance=observer.advance,
            )
        yield run


def _sweeps(
    parts: list[Case],
    chosen: list[Configuration],
    earlier_digest: str,
    journal: Journal | None,
    observer: Observer,
) -> Iterator[Run]:
    def advance(part: Case) -> None:
        nonlocal warned
        if journal and journal.error and not warned:
            observer.note(f"cannot keep progress in {journal.path}: {journal.error.strerror}")
            warned = True
        observer.advance(part)

    warned = False
    for configuration in chosen:
        name = f"{configuration.name.partition(',')[0]}, every float32"
        observer.start(name, len(parts))
        yield sweep.run(
            name,
            configuration,
            parts,
            earlier_digest=earlier_digest,
            journal=journal,
            advance=advance,
        )
    if journal:
        journal.remove()


def _check(
    suite: Suite, request: Request, facts: dict[str, str], runs: list[Run], observer: Observer
) -> str:
    """Adds to the facts and the runs as it goes, and returns the digest."""

    def collect(new_runs: Iterator[Run]) -> str:
        earlier = len(runs)
        for run in new_runs:
            for failure in run.failures:
                failure["rerun"] = (
                    f"samebits conform --device {request.device} --case {failure['place']}"
                )
            runs.append(run)
            observer.finish(run)
        return runner.joint_digest(run.digest for run in runs[earlier:])

    if request.gpu is None:
        facts |= _config.cpu_facts()
        swept = configurations.instruction_sets()
        chosen = swept + configurations.thread_counts()
    else:
        gpu = _cuda.open_device(request.gpu)
        facts |= gpu.facts()
        chosen = configurations.launch_shapes(gpu)
        swept = chosen[:1]
        if on_host := sorted({case.operation for case in suite.cases} & {*HOST_ONLY}):
            facts["on the host"] = ", ".join(on_host)
            observer.note(f"{facts['on the host']} exists only on the host, and is checked there")

    digest = ""
    if suite.cases:
        digest = collect(_case_runs(suite.cases, chosen, request.repeat, observer))
    if suite.parts and request.case:
        digest = collect(_sweeps(suite.parts * request.repeat, swept, digest, None, observer))
    elif suite.parts:
        journal = Journal(_kernel_cache.user_folder(), facts)
        observer.note(f"progress is kept in {journal.path}")
        digest = collect(_sweeps(suite.parts, swept, digest, journal, observer))
    return digest


def conform(folder: Path, request: Request, observer: Observer) -> dict[str, Any]:
    facts = _config.software_facts()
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
        "environment": facts,
    }
    runs: list[Run] = []
    try:
        suite = _load(folder, request)
        report["suite"] = suite.version
        report["digest"] = _check(suite, request, facts, runs, observer)
        report["verdict"] = "pass"
    except (vectors.SuiteError, RuntimeError, ImportError, MemoryError, OSError) as error:
        report["reason"] = str(error) or type(error).__name__
    except KeyboardInterrupt:
        report["reason"] = "it was interrupted"
    if any(run.failures for run in runs):
        report["verdict"] = "mismatch"
    return report | {"runs": [dataclasses.asdict(run) for run in runs]}
