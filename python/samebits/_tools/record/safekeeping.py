"""Keeps the user's files safe from a rerun.

The named outputs are moved out of its way, so that an old one cannot pass for a new one, and are
put back after it. Other files that it will write are copied, since it may read them too.
"""

import contextlib
import dataclasses
import errno
import fcntl
import filecmp
import json
import os
import shutil
import signal
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from ..._files import write_atomically
from ..._program.child import end_descendants, signals_to
from . import files
from .stored import Record, RecordError

FOLDER = Path(".samebits-verify")  # hidden, so that the program does not take its files for inputs
_SET_ASIDE, _EARLIER, _RERUN = "set-aside", "earlier", "rerun"
_PLACES = FOLDER / "places.json"  # where the outputs that are set aside belong


def _slot(part: str, place: Path) -> Path:
    name = Path(files.name_of(place))
    return FOLDER / part / name.relative_to(name.anchor)


def _move(source: Path, target: Path) -> None:
    """Between file systems it makes a copy, which gets its name only when it is whole."""
    target.parent.mkdir(parents=True, exist_ok=True)
    try:
        source.rename(target)
    except OSError as error:
        if error.errno != errno.EXDEV:
            raise
        with tempfile.TemporaryDirectory(prefix=".samebits-", dir=target.parent) as drafts:
            draft = Path(drafts, target.name)
            if source.is_dir():
                shutil.copytree(source, draft, symlinks=True)
            else:
                shutil.copy2(source, draft)
            draft.rename(target)
        (shutil.rmtree if source.is_dir() else os.unlink)(source)


def _set_aside(record: Record) -> None:
    places = {files.real(output) for output in record.named_outputs}
    outermost = [p for p in places if p.exists() and not files.is_within(p, places - {p})]
    write_atomically(_PLACES, json.dumps([files.name_of(place) for place in outermost]).encode())
    for place in outermost:
        _move(place, _slot(_SET_ASIDE, place))
    for place in map(files.real, files.stamps_of(record.also_written)):
        _slot(_EARLIER, place).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy2(place, _slot(_EARLIER, place))
    for folder in record.folders:
        files.real(folder).mkdir(parents=True, exist_ok=True)


def _put_back() -> None:
    """It deletes nothing, and can take up its own work after a crash."""
    for name in json.loads(_PLACES.read_bytes()) if _PLACES.exists() else ():
        place = Path(name).absolute()
        if _slot(_SET_ASIDE, place).exists():
            if os.path.lexists(place):
                _move(place, _slot(_RERUN, place))
            _move(_slot(_SET_ASIDE, place), place)
    _PLACES.unlink(missing_ok=True)


def _drop_needless_copies(record: Record) -> None:
    for place in map(files.real, files.stamps_of(record.also_written)):
        copy = _slot(_EARLIER, place)
        if copy.is_file() and filecmp.cmp(place, copy, shallow=False):
            copy.unlink()


def _hand_over(say: Callable[[str], None]) -> None:
    """What is left in the hidden folder goes to one that the user sees, and owns from now on."""
    for folder, _, _ in os.walk(FOLDER, topdown=False):
        with contextlib.suppress(OSError):
            Path(folder).rmdir()
    if not FOLDER.exists():
        return
    kept = FOLDER.replace(tempfile.mkdtemp(prefix="samebits-verify-", dir=os.curdir)).absolute()
    if (kept / _RERUN).exists():
        say(f"Your own outputs are in place. What the rerun wrote is in {kept / _RERUN}")
    if (kept / _EARLIER).exists():
        say(f"The rerun changed other files. Copies from before it are in {kept / _EARLIER}")


@contextlib.contextmanager
def _only_one_at_a_time() -> Iterator[None]:
    descriptor = os.open(os.curdir, os.O_RDONLY)
    try:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise RecordError("another verify is at work in this folder") from None
        except OSError:  # a network's file system may have no such locks
            if FOLDER.exists():
                raise RecordError(
                    f"another verify is at work here, or was killed with your outputs in {FOLDER}"
                ) from None
        yield
    finally:
        os.close(descriptor)


@dataclasses.dataclass
class Rerun:
    stdout: Path = FOLDER / _RERUN / "samebits-stdout.txt"
    is_worth_keeping: bool = True


def _drop_needless_results(rerun: Rerun) -> None:
    if not rerun.is_worth_keeping:
        shutil.rmtree(FOLDER / _RERUN, ignore_errors=True)
    elif rerun.stdout.is_file() and not rerun.stdout.stat().st_size:
        rerun.stdout.unlink()


@contextlib.contextmanager
def safekeeping(record: Record, say: Callable[[str], None]) -> Iterator[Rerun]:
    rerun = Rerun()
    with _only_one_at_a_time(), signals_to(signal.default_int_handler):
        if FOLDER.exists():
            say("An earlier verify was killed before it could put your outputs back.")
            _put_back()
            _hand_over(say)
        try:
            rerun.stdout.parent.mkdir(parents=True)
            _set_aside(record)
            yield rerun
        finally:
            with signals_to(lambda *_: None):
                end_descendants()
                _put_back()
                _drop_needless_copies(record)
                _drop_needless_results(rerun)
                _hand_over(say)
