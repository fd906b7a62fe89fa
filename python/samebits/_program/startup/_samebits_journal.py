"""How any process of a run tells the first one of a gap, or of a fault. Python 2.7 can run it.

The journal is a temporary file with a line of JSON for each report. The first report creates it.
"""

import json
import os
import signal
import time

MYPY = False
if MYPY:
    from typing import Any

STDERR = 2
UNTRACED = "untraced"  # the key of a line in a trace
WARNING = "warning"  # a kind of note

_HEARD_BY = "heard by"  # the key of a line in the journal that is no report
_MOST_SIGNALS, _SECONDS_BETWEEN_SIGNALS = 40, 0.05

# Fields of /proc/PID/stat, counted after the program's name.
_PARENT_FIELD, _STARTED_FIELD = 1, 19


def stop_signal():
    # type: () -> int
    """A real-time signal: the system sends none, and those in use lie at the ends of the range.
    Where there are none it is 0, which does nothing."""
    if not hasattr(signal, "SIGRTMIN"):
        return 0
    return (signal.SIGRTMIN + signal.SIGRTMAX) // 2 + 1


def _about(process, topic):
    # type: (int, str) -> bytes
    try:
        with open("/proc/%d/%s" % (process, topic), "rb") as file:
            return file.read()
    except EnvironmentError:
        return b""


def _field(process, number):
    # type: (int, int) -> str | None
    fields = _about(process, "stat").rpartition(b")")[2].split()
    return fields[number].decode() if fields else None


def start_time(process):
    # type: (int) -> str | None
    """It tells a process from a later one with the same number."""
    return _field(process, _STARTED_FIELD)


def parent_of(process):
    # type: (int) -> int
    """0 if it has none, or has ended."""
    return int(_field(process, _PARENT_FIELD) or 0)


def knows_stop_signal(process):
    # type: (int) -> bool
    """As a covered Python does. Some programs take every signal, and so the next one too."""
    taken = 0
    for line in _about(process, "status").splitlines():
        if line.startswith((b"SigCgt:", b"SigIgn:")):
            taken |= int(line.split()[1], 16) << 1  # bit n is now signal n
    return taken >> stop_signal() & 0b11 == 0b01


def send_signal(process, number):
    # type: (int, int) -> None
    try:
        os.kill(process, number)
    except EnvironmentError:
        return


def file_identity(descriptor):
    # type: (int) -> list[int] | None
    try:
        status = os.fstat(descriptor)
    except EnvironmentError:
        return None
    return [status.st_dev, status.st_ino]


def say(message, descriptor=STDERR):
    # type: (str, int) -> None
    line = "samebits: %s\n" % message  # type: Any
    if not isinstance(line, bytes):
        line = line.encode("utf-8", "backslashreplace")
    try:
        os.write(descriptor, line)
    except EnvironmentError:
        return


def _append(path, entry):
    # type: (str, Any) -> None
    try:
        file = os.open(path, os.O_WRONLY | os.O_APPEND | os.O_CREAT | os.O_NOFOLLOW, 0o600)
        try:
            os.write(file, (json.dumps(entry) + "\n").encode())
        finally:
            os.close(file)
    except EnvironmentError as error:
        say("cannot write %s: %s" % (path, error.strerror))


class Journal(object):
    def __init__(self, request):
        # type: (str) -> None
        self.request = json.loads(request)

    def _lines(self):
        # type: () -> list[dict[str, Any]]
        try:
            with open(self.request["journal"]) as file:
                return [json.loads(line) for line in file if line.endswith("}\n")]
        except (EnvironmentError, ValueError):
            return []

    def entries(self):
        # type: () -> list[dict[str, Any]]
        return [line for line in self._lines() if _HEARD_BY not in line]

    def _has_outlived_run(self):
        # type: () -> bool
        return bool(start_time(self.request["root"]) != self.request["root_started"])

    def add(self, message, shown, stops, breaks_trace=False):
        # type: (str, bool, bool, bool) -> None
        if not self._has_outlived_run():
            entry = {
                "message": message,
                "shown": shown,
                "stops": stops,
                "breaks_trace": breaks_trace,
            }
            _append(self.request["journal"], entry)

    def report(self, message, stops=False, breaks_trace=False):
        # type: (str, bool, bool) -> None
        """Either option makes the run's status 3, and the first also ends it now."""
        if not any(entry["shown"] and entry["message"] == message for entry in self.entries()):
            say(message)
        self.add(message, file_identity(STDERR) == self.request["stderr"], stops, breaks_trace)
        self.note(WARNING, message)
        if stops:
            self.stop_parent()

    def note(self, *kind_and_texts):
        # type: (str) -> None
        """For the record, if one is being made."""
        if self.request["notes"] and os.path.exists(self.request["notes"]):
            _append(self.request["notes"], kind_and_texts)

    def omit_from_trace(self, reason):
        # type: (str) -> None
        """Records in the trace, if there is one, that it lacks some of the run's work."""
        try:
            with open(self.request["trace"] or os.devnull, "rb") as file:
                is_ours = self.request["name"].encode() in file.readline() + file.readline()
        except EnvironmentError:
            return
        if is_ours:
            _append(self.request["trace"], {UNTRACED: reason})

    def stop_parent(self):
        # type: () -> None
        """Signals the nearest covered Python above this process, or else the first process."""
        root, listener = self.request["root"], 0
        if os.getpid() == root or self._has_outlived_run():
            return
        process = os.getppid()
        while process not in (root, 0):
            if not listener and knows_stop_signal(process):
                listener = process
            process = parent_of(process)
        self.stop(listener if listener and process == root else root)

    def stop(self, process):
        # type: (int) -> None
        """Python sleeps through a signal that comes just before it begins to wait, so this one is
        repeated until the process answers."""
        answer = {_HEARD_BY: process}
        answers = self._lines().count(answer)
        for _ in range(_MOST_SIGNALS):
            send_signal(process, stop_signal())
            time.sleep(_SECONDS_BETWEEN_SIGNALS)
            if self._lines().count(answer) != answers or not knows_stop_signal(process):
                return

    def answer_signal(self):
        # type: () -> None
        if os.path.exists(self.request["journal"]):  # and else the run is over
            _append(self.request["journal"], {_HEARD_BY: os.getpid()})
