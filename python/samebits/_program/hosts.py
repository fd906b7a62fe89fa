"""A host runs the user's code a piece at a time, and outlives a piece that fails: pytest with its
tests, IPython with its cells, and Python's own prompt. A gap there fails only that piece."""

import sys
import threading
import traceback
from types import FrameType

# Each runs one piece, and shows whatever that raises.
_RUNNERS = {
    ("_pytest.runner", "CallInfo.from_call"),
    ("IPython.core.interactiveshell", "InteractiveShell.run_code"),
    ("code", "InteractiveInterpreter.runcode"),
    ("_pyrepl.console", "InteractiveColoredConsole.runcode"),
}
_PYTEST_SESSION = ("_pytest.main", "wrap_session")


def stack_of(frame: FrameType | None) -> list[FrameType]:
    return [each for each, _ in traceback.walk_stack(frame)] if frame else []


def _function_of(frame: FrameType) -> tuple[object, str]:
    return frame.f_globals.get("__name__"), frame.f_code.co_qualname


def is_interactive() -> bool:
    return bool(sys.flags.inspect) or hasattr(sys, "ps1")


def is_host() -> bool:
    main = sys._current_frames().get(threading.main_thread().ident or 0)
    return is_interactive() or _PYTEST_SESSION in map(_function_of, stack_of(main))


def piece_around(frame: FrameType | None) -> FrameType | None:
    """The frame of the test, cell or statement. Between pieces, the host's own code runs."""
    stack = stack_of(frame)
    if runner := next((each for each in stack if _function_of(each) in _RUNNERS), None):
        return runner
    if not stack or threading.current_thread() is not threading.main_thread():
        return None
    return stack[-1] if sys.flags.inspect or stack[-1].f_code.co_filename == "<stdin>" else None
