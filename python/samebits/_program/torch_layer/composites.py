"""Puts our definitions of some composite operations before PyTorch's, for threads under the mode.

PyTorch splits a composite above autograd, so a dispatch mode sees only the parts. For attention,
say, it picks them by the device and the build.
"""

import functools
from collections.abc import Callable
from typing import Any

import torch

from .context import COMPOSITE_KEY, Operation, operation_named
from .definitions import DEFINITIONS, Kind
from .mode import current_mode, is_recording


def _choose(operation: Operation, ours: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
    is_routed = not torch._C._dispatch_tls_is_dispatch_key_excluded(torch._C.DispatchKey.Python)
    if is_routed and current_mode() and not is_recording():
        return ours(*args, **kwargs)
    return operation._op_dk(COMPOSITE_KEY, *args, **kwargs)


@functools.cache
def register() -> torch.library.Library:
    """The kernels last as long as the library, which the cache keeps."""
    library = torch.library.Library("aten", "IMPL")  # type: ignore[no-untyped-call]
    for name, definition in DEFINITIONS.items():
        if definition.kind is Kind.COMPOSITE:
            operation = operation_named(f"aten::{name}")
            kernel = functools.partial(_choose, operation, definition.function)
            for key in ("AutogradCPU", "AutogradCUDA"):
                library.impl(operation, kernel, key)  # type: ignore[no-untyped-call]
    return library
