"""A child process that acts for this one: it gets its streams and its signals, and ends with it."""

import contextlib
import ctypes
import os
import signal
import subprocess
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from .startup._samebits_journal import knows_stop_signal, parent_of, send_signal, stop_signal

_SIGNAL_AT_PARENTS_DEATH, _ADOPT_ORPHANS = 1, 36  # PR_SET_PDEATHSIG, PR_SET_CHILD_SUBREAPER
_FROM_THE_KEYBOARD = (signal.SIGINT, signal.SIGQUIT)
_FROM_USERS = (*_FROM_THE_KEYBOARD, signal.SIGHUP, signal.SIGTERM, signal.SIGUSR1, signal.SIGUSR2)
_KILLED = 128  # plus the number of the signal, as a shell reports it
_SECONDS_TO_EXIT = 10
_SECONDS_BETWEEN_LOOKS = 0.05


@contextlib.contextmanager
def signals_to(handler: Callable[[int, Any], object]) -> Iterator[None]:
    """Those that users and job schedulers send. One that is ignored, as under nohup, stays so."""
    heard = [number for number in _FROM_USERS if signal.getsignal(number) != signal.SIG_IGN]
    earlier = {number: signal.signal(number, handler) for number in heard}
    try:
        yield
    finally:
        for number in heard:
            signal.signal(number, earlier[number])


def _has_the_keyboard() -> bool:
    try:
        with Path("/dev/tty").open("rb", buffering=0) as terminal:
            return os.tcgetpgrp(terminal.fileno()) == os.getpgrp()
    except OSError:
        return False


class Child:
    def __init__(
        self,
        command: Sequence[str],
        environment: Mapping[str, str] | None = None,
        stdout: int | None = None,
    ) -> None:
        prctl = ctypes.CDLL(None).prctl
        prctl(_ADOPT_ORPHANS, ctypes.c_ulong(1))  # so `end_descendants` finds all that it starts
        self.was_interrupted = False
        self._process = subprocess.Popen(
            command,
            env=environment,
            stdout=stdout,
            close_fds=False,
            preexec_fn=lambda: prctl(_SIGNAL_AT_PARENTS_DEATH, ctypes.c_ulong(signal.SIGKILL)),
        )

    def _hand_on(self, number: int, _frame: object) -> None:
        self.was_interrupted = True
        if not (number in _FROM_THE_KEYBOARD and _has_the_keyboard()):  # or it has got it too
            send_signal(self._process.pid, number)

    def wait(self) -> int:
        """Returns its exit status. Meanwhile it clears away the orphans that end."""
        with signals_to(self._hand_on):
            process = 0
            while process != self._process.pid:
                process, ending = os.wait()
        self._process.returncode = status = os.waitstatus_to_exitcode(ending)
        return status if status >= 0 else _KILLED - status


def _descendants() -> list[int]:
    """Parents come first, so that a shell does not go on when its child ends."""
    with contextlib.suppress(ChildProcessError):
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass
    processes = [int(path.name) for path in Path("/proc").iterdir() if path.name.isdecimal()]
    parents = {process: parent_of(process) for process in processes}
    family = [os.getpid()]
    for member in family:
        family += [process for process, parent in parents.items() if parent == member]
    return family[1:]


def end_descendants() -> None:
    """Each has time to close its files."""
    deadline, asked = time.monotonic() + _SECONDS_TO_EXIT, set[int]()
    while remaining := _descendants():
        is_late = time.monotonic() > deadline
        for process in remaining:
            if is_late:
                send_signal(process, signal.SIGKILL)
            elif process not in asked:
                is_ours = knows_stop_signal(process)
                send_signal(process, stop_signal() if is_ours else signal.SIGTERM)
        if is_late:
            return
        asked.update(remaining)
        time.sleep(_SECONDS_BETWEEN_LOOKS)
