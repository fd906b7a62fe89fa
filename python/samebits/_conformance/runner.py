"""Runs cases on a device, and compares the bits on the host."""

import functools
import hashlib
import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any

from .. import _functions
from .._device import Device
from .._elementwise import astype
from .._matmul import dot
from .._reductions import norm, sum, vecdot
from .vectors import Bits, Case, bits_of

OPERATIONS: dict[str, Callable[..., Any]] = {
    **{name: getattr(_functions, name) for name in _functions.FUNCTIONS},
    "astype": astype,
    "sum": sum,
    "dot": dot,
    "norm-1": functools.partial(norm, ord=1),
    "norm-2": norm,
    "norm-inf": functools.partial(norm, ord=math.inf),
    "fixed-sum": functools.partial(sum, method="fixed"),
    "fixed-vecdot": functools.partial(vecdot, method="fixed"),
}


@dataclass
class Run:
    """The outcome under one configuration."""

    configuration: str
    digest: str = ""
    results: int = 0
    failures: list[dict[str, str]] = field(default_factory=list)


def obtain(case: Case, device: Device) -> Bits:
    with device.current():
        arrays = [device.xp.asarray(bits_of(a, case.source)) for a in case.arguments]
        arrays = [array.view(case.source.dtype) for array in arrays]
        result = OPERATIONS[case.operation](*arrays, dtype=case.target.name)
        bits: Bits = device.to_host(result).reshape(-1).view(case.target.unsigned)
        return bits


def run(configuration: str, cases: Iterable[Case], compute: Callable[[Case], Bits]) -> Run:
    outcome, digest = Run(configuration), hashlib.sha256()
    for case in cases:
        bits = compute(case)
        content = bits.astype(bits.dtype.newbyteorder("<")).tobytes()
        digest.update(content)
        outcome.results += len(bits)
        if case.expected.startswith("sha256:"):
            obtained = f"sha256:{hashlib.sha256(content).hexdigest()}"
        else:
            obtained = ",".join(f"{word:0{case.target.bits // 4}x}" for word in bits.tolist())
        if obtained != case.expected:
            outcome.failures.append(
                {
                    "place": case.place,
                    "operation": f"{case.operation} {case.source.name} {case.target.name}",
                    "inputs": " ".join(case.arguments),
                    "expected": case.expected,
                    "obtained": obtained,
                }
            )
    outcome.digest = digest.hexdigest()
    return outcome
