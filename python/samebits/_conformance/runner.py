"""Runs cases, and compares the bits on the host."""

import hashlib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from .lists import Bits, in_hex, little_endian
from .operations import OPERATIONS as OPERATIONS
from .operations import obtain as obtain
from .vectors import Case, SuiteError

Failure = dict[str, Any]

HASHED = "sha256:"


@dataclass
class Run:
    """The outcome under one configuration."""

    configuration: str
    digest: str = ""
    results: int = 0
    failures: list[Failure] = field(default_factory=list)
    resumed: int = 0  # how many of the results an earlier, interrupted command obtained


def as_written(bits: Bits, case: Case) -> str:
    """Results, in the notation of the case's expected ones."""
    if case.expected.startswith(HASHED):
        return HASHED + hashlib.sha256(little_endian(bits)).hexdigest()
    return in_hex(bits)


def failure(case: Case, obtained: str) -> Failure:
    sources = ",".join(dict.fromkeys(source.name for source in case.sources))
    return {
        "place": case.place,
        "operation": f"{case.operation} {sources} {case.target.name}",
        "inputs": " ".join([*map("=".join, case.options.items()), *case.arguments]),
        "expected": case.expected,
        "obtained": obtained,
    }


def joint_digest(digests: Iterable[str]) -> str:
    """Digests that disagree must not show one that is right."""
    first, *others = sorted(set(digests))
    return hashlib.sha256("".join([first, *others]).encode()).hexdigest() if others else first


def run(
    configuration: str,
    cases: Sequence[Case],
    compute: Callable[[Case], Bits],
    *,
    rounds: int = 1,
    examine: Callable[[Case, Bits], Failure] = lambda case, bits: {},
    advance: Callable[[Case], None] = lambda case: None,
) -> Run:
    """A case that fails in several rounds is listed once, with what `examine` adds."""
    outcome, digests = Run(configuration), set()
    failures: dict[str, Failure] = {}
    for _ in range(rounds):
        digest = hashlib.sha256()
        for case in cases:
            try:
                bits = compute(case)
            except (ValueError, TypeError, LookupError, ArithmeticError) as error:
                cause = f"{type(error).__name__}: {error}"
                raise SuiteError(f"{case.place} ({case.operation}) raised {cause}") from error
            digest.update(little_endian(bits))
            outcome.results += len(bits)
            obtained = as_written(bits, case)
            if obtained != case.expected and case.place not in failures:
                failures[case.place] = failure(case, obtained) | examine(case, bits)
            advance(case)
        digests.add(digest.hexdigest())
    outcome.digest, outcome.failures = joint_digest(digests), list(failures.values())
    return outcome
