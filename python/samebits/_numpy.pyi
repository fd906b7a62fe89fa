"""The ways into NumPy that Python code does not have. The source is in native/numpy."""

from collections.abc import Callable
from types import ModuleType
from typing import Any

import numpy as np

def replace_loop(ufunc: np.ufunc, index: int, kind: str, signals: bool, fixed: bool, /) -> None:
    """Replaces the loop for `ufunc.types[index]`. native/numpy/loops.c lists the kinds."""

def guard_loop(ufunc: np.ufunc, index: int, report: Callable[[], object], /) -> None:
    """Has the loop call `report` first, and do nothing if that raises."""

def run_complex_loop(ufunc: np.ufunc, index: int, z: complex, w: complex, /) -> complex:
    """The result of the loop for `ufunc.types[index]`, such as "FF->F". It signals no error."""

def reaches_loop(function: Callable[..., object], args: tuple[Any, ...], /) -> bool:
    """Whether the call comes to a loop that was replaced or guarded. That loop does nothing."""

def hook_method(owner: type | ModuleType, name: str, make_handler: Callable[[Any], Any], /) -> None:
    """Sends the calls of a compiled method or function to `make_handler(original)`."""

def hook_function(function: Callable[..., Any], handler: Callable[..., Any], /) -> None:
    """Sends a built-in function's calls to the handler. `function.__call__` is the original."""

def hook_ufunc(ufunc: np.ufunc, handler: Callable[..., Any], /) -> None:
    """Sends the ufunc's calls to `handler(ufunc, ...)`. All ufuncs share one handler."""

def call_unhooked(ufunc: np.ufunc, /, *args: Any, **kwargs: Any) -> Any: ...
def set_attribute(owner: type, name: str, value: object, /) -> None:
    """As setattr, also on an immutable type."""

def write_jump(function: int, size: int, target: int, /) -> int:
    """Makes the function at this address jump to another. Returns the slot that holds `target`."""

def write_slot(slot: int, function: int, /) -> None:
    """Makes the calls through this slot go to the function at that address."""

def write_detours(detours: bytes, /) -> None:
    """Takes an array of patches.c's `detour`, for one library and in the order of their places."""

def keep_room_for_detours() -> None:
    """Call it before a library is loaded."""

def x86_functions() -> dict[str, int]:
    """On AArch64, the addresses of those in native/numpy/x86_functions.c."""

def set_tripwire(slot: int, report: Callable[[], object], /) -> None:
    """Has each call through the slot call `report` first. If that raises, the call still goes on,
    and the main thread gets the error when it is next in Python."""

def remove_tripwire(slot: int, /) -> None: ...
def signal_error(operation: str, invalid: bool, /) -> None:
    """Does what numpy.errstate asks for an invalid operation, or else for an overflow."""
