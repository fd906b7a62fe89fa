"""Runs the suite under every configuration of one device."""

import contextlib
import functools
from collections.abc import Iterator
from typing import Any, NamedTuple

from ... import _config, _cuda
from ..._cuda.launches.sources import all_sources
from . import configurations, diagnosis, runner, sweep
from .configurations import Configuration
from .display import Display
from .journal import Journal
from .runner import Run
from .vectors import Case, Suite

Outcome = dict[str, Any]


class Request(NamedTuple):
    device: str = "cpu"  # or cuda:N, or ALL_GPUS
    level: str = "quick"
    repeat: int = 1
    case: str | None = None  # the place of the only one to run

    @property
    def gpu(self) -> int | None:
        return None if self.device == "cpu" else int(self.device.removeprefix("cuda:"))


class DeviceCheck:
    """Gathers facts and runs as it goes, so that they outlast an error or an interruption."""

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
