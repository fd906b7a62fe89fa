"""Checks the devices that were asked for, and gives the verdict and the report."""

import dataclasses
from pathlib import Path
from typing import Any

from ... import _config, _cuda
from . import runner, vectors
from .device_check import DeviceCheck, Outcome, Request
from .display import Display
from .report import ALL_GPUS, FORMAT, VERSION
from .vectors import Suite

# These keep a check from finishing, and say nothing about whether results are right.
_OBSTACLES = (vectors.SuiteError, RuntimeError, ImportError, MemoryError, OSError)
_WORST_FIRST = ("mismatch", "not-run", "pass")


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


def _reason(error: BaseException) -> str:
    if isinstance(error, KeyboardInterrupt):
        return "it was interrupted"
    return str(error) or type(error).__name__


def _devices(request: Request) -> list[str]:
    if request.device != ALL_GPUS:
        return [request.device]
    return [f"cuda:{number}" for number in range(_cuda.device_count())]


def _run_in_turn(checks: list[DeviceCheck], suite: Suite) -> None:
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
    checks: list[DeviceCheck] = []
    try:
        suite = _load(folder, request)
        report["suite"] = suite.version
        checks = [DeviceCheck(request._replace(device=name), display) for name in _devices(request)]
        _run_in_turn(checks, suite)
    except (*_OBSTACLES, KeyboardInterrupt) as error:
        report["reason"] = _reason(error)
        for check in checks:
            if not check.is_finished and not check.reason:
                check.reason = _reason(error)
    if outcomes := [check.outcome() for check in checks]:
        report |= _of_all(outcomes) if request.device == ALL_GPUS else outcomes[0]
    return report | {"runs": [dataclasses.asdict(run) for check in checks for run in check.runs]}
