"""Brings the mode, which belongs to one thread, to all the others."""

import _thread
import functools
import sys
import threading
from collections.abc import Callable
from typing import Any

import torch

from . import admitted
from .context import Operation, operation_named
from .mode import current_mode, new_mode, parts_of

# Every operation passes this key, just after the mode would have seen it.
_NET_KEY = torch._C.DispatchKey.BackendSelect
_BELOW_NET = torch._C._dispatch_keyset_full_after(_NET_KEY)
_CAUGHT = ("aten", "c10d", "_c10d_functional")
_has_kernel = torch._C._dispatch_has_kernel_for_dispatch_key

_libraries: dict[str, torch.library.Library] = {}


class _Thread(threading.local):
    is_covered = False


_this_thread = _Thread()


def _under_mode(function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
    _this_thread.is_covered = True
    try:
        with new_mode():
            return function(*args, **kwargs)
    finally:
        _this_thread.is_covered = False


def _cover_later_threads() -> None:
    bootstrap, start = threading.Thread._bootstrap_inner, _thread.start_new_thread  # type: ignore[attr-defined]

    def start_under_mode(function: Callable[..., Any], /, *arguments: Any) -> int:
        return start(functools.partial(_under_mode, function), *arguments)

    threading.Thread._bootstrap_inner = lambda thread: _under_mode(bootstrap, thread)  # type: ignore[attr-defined]
    _thread.start_new_thread = start_under_mode


def _catch(earlier: set[int], operation: Operation, keys: Any, /, *args: Any, **kwargs: Any) -> Any:
    if threading.get_ident() in earlier and not (_this_thread.is_covered or current_mode()):
        return _under_mode(operation, *args, **kwargs)
    return operation.redispatch(keys & _BELOW_NET, *args, **kwargs)


def _cover_earlier_threads(earlier: set[int]) -> None:
    """No mode can be pushed on a running thread, so a kernel catches each operation instead."""
    for namespace in _CAUGHT:
        _libraries[namespace] = torch.library.Library(namespace, "IMPL")  # type: ignore[no-untyped-call]
    for name in torch._C._dispatch_get_all_op_names():
        # A factory has a kernel there already, and fills its tensor with another operation.
        if (library := _libraries.get(name.partition("::")[0])) and not _has_kernel(name, _NET_KEY):
            operation = operation_named(name)
            if not (parts_of(operation) or admitted.route(operation)):
                kernel = functools.partial(_catch, earlier, operation)
                library.impl(operation, kernel, _NET_KEY.name, with_keyset=True)  # type: ignore[no-untyped-call]


def cover_others() -> None:
    _cover_later_threads()
    if earlier := set(sys._current_frames()) - {threading.get_ident()}:
        _cover_earlier_threads(earlier)
