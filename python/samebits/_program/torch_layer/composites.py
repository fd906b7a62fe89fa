"""Puts our definitions of some composite operations before PyTorch's, for threads under the mode.

PyTorch splits a composite above autograd, so a dispatch mode sees only the parts. For attention,
say, it picks them by the device and the build.
"""

import functools
from collections.abc import Callable
from typing import Any

import torch

from .context import Operation
from .definitions import DEFINITIONS, Kind
from .mode import COMPOSITE_KEY, current_mode


def _choose(operation: Operation, ours: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
    is_routed = not torch._C._dispatch_tls_is_dispatch_key_excluded(torch._C.DispatchKey.Python)
    if is_routed and current_mode():
        return ours(*args, **kwargs)
    return operation._op_dk(COMPOSITE_KEY, *args, **kwargs)


@functools.cache
def register() -> torch.library.Library:
    """The kernels last as long as the library, which the cache keeps."""
    library = torch.library.Library("aten", "IMPL")  # type: ignore[no-untyped-call]
    for name, definition in DEFINITIONS.items():
        if definition.kind is Kind.COMPOSITE:
            packet, _, overload = name.partition(".")
            operation = getattr(getattr(torch.ops.aten, packet), overload or "default")
            kernel = functools.partial(_choose, operation, definition.function)
            for key in ("AutogradCPU", "AutogradCUDA"):
                library.impl(operation, kernel, key)  # type: ignore[no-untyped-call]
    return library
