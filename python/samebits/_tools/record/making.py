"""Runs a job, and makes its record."""

import concurrent.futures
import contextlib
import datetime
import hashlib
import os
import platform
import sys
import tempfile
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path
from typing import BinaryIO, NamedTuple

from ... import _config
from ..._compare import count_of, printable
from ..._program.child import Child, end_descendants
from ..._program.launch import NOTES
from . import files
from .software import Notes
from .stored import Job, Record, RecordError

_PIECE_BYTES = 1 << 16
_OWN_STREAMS = ("/dev/stdout", "/dev/stderr")


class Outcome(NamedTuple):
    status: int
    was_interrupted: bool
    record: Record


def require_usable(job: Job) -> None:
    """`verify` moves each output out of the way, so the program must be able to run without it."""
    for output in job.outputs:
        place = files.real(output)
        if Path.cwd().is_relative_to(place):
            fault = "it holds the folder that the program runs in"
        elif place.exists() and not (place.is_file() or place.is_dir()):
            fault = "it is neither a file nor a folder"
        elif not job.command[0].startswith("-") and files.is_within(job.command[0], [place]):
            fault = "it is the script, or holds it"
        else:
            continue
        raise RecordError(printable(f"{output} cannot be an output: {fault}"))


def _copy(pipe: int, copy: BinaryIO) -> str:
    """Returns the digest of all that came. After an error the program finds its pipe closed."""
    digest = hashlib.sha256()
    with open(pipe, "rb", buffering=0) as source:
        while piece := source.read(_PIECE_BYTES):
            digest.update(piece)
            copy.write(piece)
            copy.flush()
    return digest.hexdigest()


def _run(command: list[str], notes: str, stdout: BinaryIO) -> tuple[int, bool, str]:
    reading, writing = os.pipe()
    try:
        child = Child(command, os.environ | {NOTES: notes}, writing)
    finally:
        os.close(writing)
    with concurrent.futures.ThreadPoolExecutor(1) as pool:
        digest = pool.submit(_copy, reading, stdout)
        with contextlib.ExitStack() as unless_it_succeeds:
            unless_it_succeeds.callback(end_descendants)  # they may hold the pipe, or write on
            status = child.wait()
            if not status:
                digest.result()
                unless_it_succeeds.pop_all()
    return status, child.was_interrupted, "" if status else digest.result()


def _hardware(packages: Iterable[str]) -> dict[str, str]:
    cpu = _config.cpu_facts()
    facts = {"system": platform.platform(), "cpu": cpu["cpu"], "isa": cpu["isa"]}
    if any(name.startswith("cupy") for name in packages):  # samebits uses a GPU only through it
        facts["gpus"] = _config.gpu_summary()
    return facts


def _files_named_in(command: list[str]) -> list[str]:
    """Also those in options like --data=FILE. One with an absolute path is likely a program."""
    names = (files.name_of(word.rpartition("=")[2]) for word in command)
    return [name for name in names if not Path(name).is_absolute()]


def perform(
    job: Job, stdout: BinaryIO, options: Sequence[str] = (), ours: Collection[Path] = ()
) -> Outcome:
    """`ours` are files that samebits writes meanwhile. Only a run that succeeds has results."""
    named = list(dict.fromkeys(map(files.name_of, job.outputs)))
    arguments, folders = _files_named_in(job.command), files.folders_for(named)
    before = files.stamps_of([*files.files_in(named), *arguments, *files.files_nearby()])
    created = datetime.datetime.now(datetime.UTC).isoformat(timespec="seconds")
    with tempfile.NamedTemporaryFile(prefix="samebits-notes-") as file:
        status, was_interrupted, digest = _run(job.command_line(*options), file.name, stdout)
        notes = Notes(file)

    def written(paths: Iterable[str]) -> list[str]:
        after = files.stamps_of(() if status else paths)
        changed = (path for path in after if after[path] != before.get(path))
        return sorted(path for path in changed if files.real(path) not in ours)

    outputs, packages = written(files.files_in(named)), notes.packages()
    read = (path for path, stamp in files.stamps_of(arguments).items() if stamp == before.get(path))
    inputs = {path: files.digest_of(path) for path in read if os.access(path, os.R_OK)}
    others = written([*arguments, *files.files_nearby()])
    record = Record(
        created=created,
        command=job.command,
        method=job.coverage.matmul,
        uncovered=job.coverage.uncovered,
        allow=job.coverage.allow,
        python=notes.python(),
        packages=packages,
        hardware=_hardware(packages),
        allowed=notes.allowed(),
        warnings=notes.warnings(),
        inputs=dict(sorted((inputs | notes.sources()).items())),
        stdout=digest,
        outputs={path: files.digest_of(path) for path in outputs},
        named_outputs=named,
        folders=folders,
        also_written=[path for path in others if not files.is_within(path, named)],
    )
    return Outcome(status, was_interrupted, record)


def own_streams() -> set[Path]:
    """The shell may have sent them to a file among the outputs."""
    return set(map(files.real, _OWN_STREAMS))


def record(job: Job, place: Path, trace: Path | None) -> Outcome:
    """For a record that will be written to `place`."""
    require_usable(job)
    ours = {place, *filter(None, [trace])}
    if clash := next((output for output in job.outputs if files.real(output) in ours), None):
        raise RecordError(f"{clash} cannot be an output: samebits writes it")
    ours |= own_streams()
    with contextlib.ExitStack() as stack:
        stdout = getattr(sys.stdout, "buffer", None) or stack.enter_context(
            tempfile.TemporaryFile()
        )
        outcome = perform(job, stdout, ["--trace", str(trace)] * bool(trace), ours)
    for folder in filter(os.path.isdir, () if outcome.status else outcome.record.named_outputs):
        older = files.stamps_of(files.files_in([folder])).keys() - outcome.record.outputs.keys()
        if count := sum(files.real(path) not in ours for path in older):
            remark = f"the record leaves out {count_of(count, 'file')} in {folder}"
            print(f"samebits: {remark} that this run did not write", file=sys.stderr)
    return outcome


def unwritten_outputs(record: Record) -> list[str]:
    written = [Path(path) for path in record.outputs]
    return [
        output
        for output in record.named_outputs
        if not any(path.is_relative_to(output) for path in written)
    ]
