"""Runs the suite under every configuration of a device, and gives the verdict."""

import dataclasses
import functools
import hashlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from .. import _config, _cpu, _cuda
from . import runner, vectors
from .report import FORMAT, VERSION

_THREAD_COUNTS = (2, 7)


def _cpu_runs(cases: list[vectors.Case], facts: dict[str, str]) -> Iterator[runner.Run]:
    facts |= _config.cpu_facts()
    isas = _cpu.available_isas()
    compute = functools.partial(runner.obtain, device=_cpu.CPU)
    for isa, threads in [(isa, 1) for isa in isas] + [(isas[0], n) for n in _THREAD_COUNTS]:
        name = f"{isa}, {threads} thread{'s' * (threads > 1)}"
        with _cpu.configured(isa, threads):
            run = runner.run(name, cases, compute)
        yield run


def _gpu_runs(
    cases: list[vectors.Case], facts: dict[str, str], number: int
) -> Iterator[runner.Run]:
    gpu = _cuda.open_device(number)
    facts |= gpu.facts()
    yield runner.run(gpu.name, cases, functools.partial(runner.obtain, device=gpu))


def _joint_digest(runs: list[runner.Run]) -> str:
    """Runs that disagree must not show the digest of one that is right."""
    digests = sorted({run.digest for run in runs})
    return (
        digests[0] if len(digests) == 1 else hashlib.sha256("".join(digests).encode()).hexdigest()
    )


def conform(
    folder: Path, gpu: int | None, level: str, on_run: Callable[[runner.Run], None]
) -> dict[str, Any]:
    facts = _config.software_facts()
    report: dict[str, Any] = {
        "format": FORMAT,
        "version": VERSION,
        "verdict": "not-run",
        "reason": None,
        "suite": None,
        "level": level,
        "device": "cpu" if gpu is None else f"cuda:{gpu}",
        "digest": None,
        "environment": facts,
    }
    runs: list[runner.Run] = []
    try:
        report["suite"], cases, _ = vectors.load(folder)
        for run in _cpu_runs(cases, facts) if gpu is None else _gpu_runs(cases, facts, gpu):
            runs.append(run)
            on_run(run)
        report["verdict"], report["digest"] = "pass", _joint_digest(runs)
    except (vectors.SuiteError, RuntimeError, ImportError, MemoryError) as error:
        report["reason"] = str(error)
    if any(run.failures for run in runs):
        report["verdict"] = "mismatch"
    return report | {"runs": [dataclasses.asdict(run) for run in runs]}
