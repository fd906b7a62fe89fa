"""Routes PyTorch's operations to samebits. Importing this imports torch."""

import contextlib
import functools
from collections.abc import Iterator

import torch

from .. import watch
from . import compilers, composites, constructors, ddp, operations, threads  # noqa: F401 - see operations
from .context import Method
from .mode import ProgramMode, current_mode, new_mode


def _set_fused_paths(attention: bool, scripts: bool) -> None:
    """Fused transformer layers, and TorchScript's fuser, would hide operations from the mode."""
    torch.backends.mha.set_fastpath_enabled(attention)
    torch._C._jit_set_texpr_fuser_enabled(scripts)


def _prepare() -> None:
    compilers.register()
    ddp.keep_groups_past_reducers()
    if not watch.settings.observe:
        composites.register()
        constructors.register()
        _set_fused_paths(False, False)


@contextlib.contextmanager
def routing(matmul: Method | None) -> Iterator[None]:
    """Covers this thread, the backward passes that it starts, and the processes that it forks."""
    fused = torch.backends.mha.get_fastpath_enabled(), torch._C._jit_texpr_fuser_enabled()
    with contextlib.ExitStack() as stack:
        stack.callback(_set_fused_paths, *fused)
        _prepare()
        mode = current_mode() or stack.enter_context(new_mode())
        stack.callback(setattr, mode, "matmul", mode.matmul)
        mode.matmul = matmul or mode.matmul
        yield


@functools.cache
def install() -> None:
    """Covers the whole process, for good."""
    _prepare()
    ProgramMode().__enter__()  # type: ignore[no-untyped-call]
    torch.autograd.set_multithreading_enabled(False)  # as in `new_mode`
    threads.cover_others()
