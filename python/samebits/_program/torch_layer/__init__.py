"""Routes PyTorch's operations to samebits. Importing this imports torch."""

import contextlib
import functools
from collections.abc import Iterator

import torch

from .. import watch
from . import composites, operations, threads  # noqa: F401 - importing operations registers them
from .context import Method
from .mode import ProgramMode, current_mode


@contextlib.contextmanager
def _without_fused_paths() -> Iterator[None]:
    """Fused transformer layers, and TorchScript's fuser, would hide operations from the mode."""
    if watch.settings.observe:
        yield
        return
    composites.register()
    attention = torch.backends.mha.get_fastpath_enabled()
    fuser = torch._C._jit_texpr_fuser_enabled()
    torch.backends.mha.set_fastpath_enabled(False)
    torch._C._jit_set_texpr_fuser_enabled(False)
    try:
        yield
    finally:
        torch.backends.mha.set_fastpath_enabled(attention)
        torch._C._jit_set_texpr_fuser_enabled(fuser)


@contextlib.contextmanager
def routing(matmul: Method | None = None) -> Iterator[None]:
    """Covers this thread, the backward passes that it starts, and the processes that it forks."""
    with _without_fused_paths(), contextlib.ExitStack() as stack:
        mode = current_mode() or stack.enter_context(ProgramMode())  # type: ignore[no-untyped-call]
        stack.callback(setattr, mode, "matmul", mode.matmul)
        mode.matmul = matmul or mode.matmul
        yield


@functools.cache
def install() -> contextlib.ExitStack:
    """Covers the whole process. The cache holds the blocks open for good."""
    stack = contextlib.ExitStack()
    stack.enter_context(routing())
    threads.cover_others()
    return stack
