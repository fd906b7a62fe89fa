"""Runs a record's job again, and compares the two records."""

import contextlib
import hashlib
import shlex
from collections.abc import Iterable, Iterator
from pathlib import Path

from ..._compare import count_of, printable
from . import making, stored
from .safekeeping import FOLDER, safekeeping
from .stored import Record

_MOST_LINES = 30  # under a heading
_NO_OUTPUT = hashlib.sha256().hexdigest()


def _say(line: str) -> None:
    print(printable(line), flush=True)


def _list(heading: str, items: Iterable[str]) -> None:
    if lines := list(items):
        _say(heading)
        for line in lines[:_MOST_LINES]:
            _say(f"  {line}")
        if len(lines) > _MOST_LINES:
            _say(f"  and {len(lines) - _MOST_LINES:,} more")


def _unlike(then: dict[str, str], now: dict[str, str]) -> list[str]:
    return [name for name in then | now if then.get(name) != now.get(name)]


def _facts(then: dict[str, str], now: dict[str, str]) -> Iterator[str]:
    for name in _unlike(then, now):
        yield f"{name}: {then.get(name, 'none')} in the record, {now.get(name, 'none')} here"


def _files(then: dict[str, str], now: dict[str, str], missing: str) -> Iterator[str]:
    for name in _unlike(then, now):
        if name not in then:
            yield f"{name} is not in the record"
        else:
            yield f"{name} {'differs' if name in now else missing}"


def _versions(record: Record) -> dict[str, str]:
    return {"Python": record.python} | record.packages


def _results(then: Record, now: Record) -> list[str]:
    stdout = ["the standard output differs"] * (then.stdout != now.stdout)
    return [*stdout, *_files(then.outputs, now.outputs, "was not written")]


def _folder_for(record: Record, path: Path) -> Path:
    """The current one, unless the program's files lie beside the record instead."""
    return max(
        (Path.cwd(), path.absolute().parent),
        key=lambda folder: sum((folder / name).exists() for name in record.inputs),
    )


def _compare(then: Record, outcome: making.Outcome) -> bool:
    now, failed = outcome.record, outcome.status != 0
    versions = _versions(then)
    if failed:  # it may not have come as far as loading the others
        versions = {name: versions[name] for name in versions if name in _versions(now)}
    _list("Versions that differ:", _facts(versions, _versions(now)))
    _list("Code and inputs that differ:", _files(then.inputs, now.inputs, "was not used"))
    if failed:
        _say(f"The rerun failed, with exit status {outcome.status}.")
        return False
    results = _results(then, now)
    _list("Results that differ:", results)
    if results:
        _list("What may depend on the machine:", dict.fromkeys(then.allowed + then.warnings))
    _list("For information, the machines:", _facts(then.hardware, now.hardware))
    return not results


def _agreement(record: Record) -> str:
    if record.outputs:
        return f"The same: the standard output, and {count_of(len(record.outputs), 'file')}."
    if record.stdout == _NO_OUTPUT:
        return "The same, but that shows little: it prints nothing, and no output is recorded."
    return "The same: the standard output."


def verify(path: Path) -> bool:
    record = stored.read(path)
    job = record.job
    with contextlib.chdir(_folder_for(record, path)):
        making.require_usable(job)
        _say(f"Running this again, in {Path.cwd()}:")
        _say(f"  samebits run {shlex.join([*job.coverage.arguments(), *job.command])}")
        if any(Path(output).exists() for output in job.outputs):
            _say(f"Meanwhile your outputs are in {FOLDER}.")
        with safekeeping(record, _say) as rerun:
            with rerun.stdout.open("wb") as stdout:
                outcome = making.perform(job, stdout, ours=making.own_streams())
            if outcome.status and outcome.was_interrupted:
                raise KeyboardInterrupt
            same = _compare(record, outcome)
            rerun.is_worth_keeping = not same
    _say(_agreement(record) if same else "Not the same.")
    return same
