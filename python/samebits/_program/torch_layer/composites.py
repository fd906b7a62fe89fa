"""Puts our definitions of some composite operations before PyTorch's, for threads under the mode.

PyTorch splits a composite above autograd, so a dispatch mode sees only the parts. For attention,
say, it picks them by the device and the build.
"""

import functools
from collections.abc import Callable
from typing import Any

import torch
from torch._C import _functorch
from torch.amp.autocast_mode import _cast

from .context import COMPOSITE_KEY, Operation, operation_named
from .definitions import DEFINITIONS, Kind
from .mode import is_routing

_TRANSFORMS_KEY = "FuncTorchDynamicLayerFrontMode"  # where every transform of torch.func starts


def _choose(operation: Operation, ours: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
    if is_routing():
        return ours(*args, **kwargs)
    return operation._op_dk(COMPOSITE_KEY, *args, **kwargs)


def _choose_under_vmap(
    pytorchs: Any, ours: Callable[..., Any], keys: Any, /, *args: Any, **kwargs: Any
) -> Any:
    is_vmap = _functorch.peek_interpreter_stack().key() == _functorch.TransformType.Vmap
    if not (is_vmap and is_routing()):
        return pytorchs.call_boxed(keys, *args, **kwargs)
    device = args[0].device.type
    if not (torch.amp.is_autocast_available(device) and torch.is_autocast_enabled(device)):
        return ours(*args, **kwargs)
    # Autocast would come after this key, and must see the operation and not its steps.
    args = _cast(args, device, torch.get_autocast_dtype(device))
    with torch.autocast(device, enabled=False):
        return ours(*args, **kwargs)


def _register_under_vmap(library: torch.library.Library, name: str) -> None:
    """vmap splits the operation itself, before autograd could, and by the device."""
    operation = operation_named(f"aten::{name}")
    pytorchs = torch.library.get_kernel(operation, _TRANSFORMS_KEY)
    kernel = functools.partial(_choose_under_vmap, pytorchs, DEFINITIONS[name].function)
    library.impl(operation, kernel, _TRANSFORMS_KEY, with_keyset=True)  # type: ignore[no-untyped-call]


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
    _register_under_vmap(library, "scaled_dot_product_attention")
    return library
