"""What the layers share: the settings of a run, its gaps, and its trace."""

import collections
import contextlib
import contextvars
import dataclasses
import functools
import linecache
import site
import sys
import sysconfig
import threading
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from types import FrameType
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, NoReturn

from .._status import Status

if TYPE_CHECKING:
    from .trace import Step, TraceWriter

__tracebackhide__ = True  # for pytest


@dataclasses.dataclass
class Settings:
    matmul: Literal["exact", "fixed"] = "exact"
    uncovered: Literal["error", "warn"] = "error"
    observe: bool = False  # replace nothing, and only trace
    trace: "TraceWriter | None" = None
    allowed: tuple[str, ...] = ()  # packages
    # In a run, this tells the user a message, and takes note of whether the program must stop.
    report: Callable[[str, bool], None] | None = None
    # Where a test or a cell can fail by itself, this raises an error with the message.
    raise_in_host: Callable[[str], None] = lambda _message: None
    note_allowed: "Callable[[Gap], None] | None" = None  # for a record
    covered: bool = False


settings = Settings()


def is_covered() -> bool:
    """Whether this process runs under `samebits run`, so that a script can insist on it.

    It is false under `--observe`, which replaces nothing. What the user has accepted with `--allow`
    or `--uncovered warn` does not change it.

    Examples
    --------
    >>> if not sb.is_covered():
    ...     print("Start this script with `samebits run`.")
    Start this script with `samebits run`.
    """
    return settings.covered


class Gap(NamedTuple):
    operation: str
    dtype: str
    line: str
    remark: str = ""  # the cause, or the remedy

    def __str__(self) -> str:
        remark = f" ({self.remark})" if self.remark else ""
        return f"{self.line}: {self.operation} on {self.dtype} is not covered{remark}"


gaps: collections.Counter[Gap] = collections.Counter()


class UncoveredError(BaseException):
    """It is no Exception, so that a library's `except Exception` cannot hide it."""


class UncoveredExit(UncoveredError, SystemExit):  # noqa: N818
    """The user has been told the cause, so it ends a thread or a process without a traceback."""

    code = int(Status.NOT_RUN)


_allowed_by = contextvars.ContextVar("allowed by", default="")  # the module with the block
_noted: set[Gap] = set()


@contextlib.contextmanager
def allow() -> Iterator[None]:
    """Under `samebits run`, lets a block use operations whose bits may depend on the machine.

    It applies to this thread. Covered operations in the block still give the right bits, and
    nothing in it is traced.

    Examples
    --------
    >>> with sb.allow():
    ...     third = np.longdouble(1) / 3
    """
    token = _allowed_by.set(_module_of(sys._getframe(2)))  # above contextlib's frame
    try:
        yield
    finally:
        _allowed_by.reset(token)


@functools.cache
def _library_folders() -> tuple[str, ...]:
    paths = sysconfig.get_paths()
    folders = (paths["stdlib"], paths["platstdlib"], *site.getsitepackages())
    own = Path(__file__).parents[1]
    return tuple(f"{folder}/" for folder in (*folders, site.getusersitepackages(), own))


@functools.cache
def is_library(file: str) -> bool:
    installed = "/site-packages/" in file or "/dist-packages/" in file
    generated = file.startswith("<") and file not in ("<string>", "<stdin>")
    return installed or generated or file.startswith(_library_folders())


def _frames() -> Iterator[FrameType]:
    """From the caller outwards. The last is the user's, unless the thread is a library's."""
    frame: FrameType | None = sys._getframe(1)
    while frame:
        yield frame
        frame = None if _is_users(frame) else frame.f_back


def _module_of(frame: FrameType) -> str:
    return str(frame.f_globals.get("__name__"))


def _is_users(frame: FrameType) -> bool:
    return _module_of(frame) == "__main__" or not is_library(frame.f_code.co_filename)


def user_line() -> str:
    """The innermost line outside the installed libraries, or else that of the main module."""
    *_, last = _frames()
    if _is_users(last):
        return f"{last.f_code.co_filename}:{last.f_lineno}"
    is_main = threading.current_thread() is threading.main_thread()
    return "at the start or the exit" if is_main else "a library's thread"


def is_allowed_package(module: str) -> bool:
    """Whether `--allow` names this module, or a package that holds it."""
    return any(f"{module}.".startswith(f"{package}.") for package in settings.allowed)


def _is_exempt() -> bool:
    """A function of the user's that a package calls is not that package's. Nor are our hooks."""
    if _allowed_by.get() or not settings.allowed:
        return bool(_allowed_by.get())
    modules = (name for name in map(_module_of, _frames()) if not name.startswith("samebits."))
    return any(map(is_allowed_package, modules))


def _package_to_allow(module: str) -> str:
    """The one that exempts the least: that which is being imported, or which the user calls."""
    package = module.partition(".")[0]
    for frame in _frames():
        name = _module_of(frame).partition(".")[0]
        if _is_users(frame) or (package and name == "importlib"):
            break
        if name != "samebits" and name not in sys.stdlib_module_names:
            package = name
    return package


def _stop_message(gap: Gap, package: str) -> str:
    *_, last = _frames()
    source = linecache.getline(last.f_code.co_filename, last.f_lineno) if _is_users(last) else ""
    option = f"run with `--allow {package}`, or " if package else ""
    lines = (
        str(gap),
        source.strip() and f"    {source.strip()}",
        "Its bits may depend on the machine, so the program stops.",
        f"To accept that, {option}put the line in `with samebits.allow():`.",
        "To list every such line, run with `--uncovered warn`.",
    )
    return "\n".join(filter(None, lines))


def _note_allowed(operation: str, dtype: object, remark: str) -> None:
    if settings.note_allowed and not _allowed_by.get().startswith("samebits."):
        gap = Gap(operation, str(dtype), user_line(), remark)
        if gap not in _noted:
            _noted.add(gap)
            settings.note_allowed(gap)


def uncovered(
    operation: str, dtype: object, remark: str = "", *, module: str = "", is_load: bool = False
) -> None:
    """Comes before an operation whose bits may depend on the machine, and may forbid it.

    `module` is the module or package whose code it is: compiled code has no frame to show that.
    If the gap is the load of that code, the remedy names it, and not whoever loads it.
    """
    if settings.observe:
        return
    if is_allowed_package(module) or _is_exempt():
        _note_allowed(operation, dtype, remark)
        return
    gap = Gap(operation, str(dtype), user_line(), remark)
    gaps[gap] += 1
    stops = settings.uncovered == "error"
    error = f"{gap}, so its bits may depend on the machine. Put it in `with samebits.allow():`"
    if stops:
        settings.raise_in_host(error)
    if settings.report and gaps[gap] == 1:
        package = module.partition(".")[0] if is_load else _package_to_allow(module)
        settings.report(_stop_message(gap, package) if stops else str(gap), stops)
    if stops and settings.report:
        raise UncoveredExit(str(gap))
    if stops:
        raise UncoveredError(error)


def refuse(message: str) -> NoReturn:
    """Stops the program, whatever has been allowed."""
    settings.raise_in_host(message)
    if not settings.report:
        raise UncoveredError(message)
    settings.report(message, True)
    raise UncoveredExit(message)


def is_tracing() -> bool:
    return settings.trace is not None and not _is_exempt()


def begin(operation: str, inputs: Iterable[Any]) -> "Step | None":
    """Comes before an operation, which may change its inputs: arrays, tensors or numbers."""
    if settings.trace is None or _is_exempt():
        return None
    with allow():
        return settings.trace.begin(operation, user_line(), inputs)


def end(step: "Step | None", outputs: Iterable[Any]) -> None:
    if step and settings.trace:
        with allow():
            settings.trace.end(step, outputs)
