"""What the operation in progress on this thread needs to know, and how it reports a gap."""

import struct
import threading
from collections.abc import Callable, Iterable, Iterator
from typing import Any, Literal

import torch
from torch import Tensor

from .. import watch

Method = Literal["exact", "fixed"]
Operation = torch._ops.OpOverload
Arguments = tuple[Any, ...]
Keywords = dict[str, Any]

COMPOSITE_KEY = torch._C.DispatchKey.CompositeImplicitAutograd

shares_memory: Callable[[Tensor, Tensor], bool] = torch._C._is_alias_of  # type: ignore[attr-defined]

# In a block under this, operations go straight to PyTorch's kernels.
unrouted = torch._C._DisableTorchDispatch

# Built from its bits, since parsing a subnormal number depends on the mode too.
(_SUBNORMAL,) = struct.unpack("<d", (1).to_bytes(8, "little"))


class _Current(threading.local):
    matmul: Method = "exact"


current = _Current()


class UnsupportedError(Exception):
    """A covered operation has arguments that its definition leaves out. The message says which."""


def operation_named(name: str) -> Operation:
    """The name is as in "aten::add.Tensor"."""
    namespace, _, rest = name.partition("::")
    packet, _, overload = rest.partition(".")
    return getattr(getattr(getattr(torch.ops, namespace), packet), overload or "default")  # type: ignore[no-any-return]


def flattened(values: Iterable[Any]) -> Iterator[Any]:
    for value in values:
        if isinstance(value, list | tuple):
            yield from flattened(value)
        else:
            yield value


def tensors_in(*values: Any) -> list[Tensor]:
    tensors = []
    for value in values:
        if isinstance(value, Tensor):
            tensors.append(value)
        elif isinstance(value, list | tuple):
            tensors += tensors_in(*value)
    return tensors


def is_inexact(tensor: Tensor) -> bool:
    return tensor.dtype.is_floating_point or tensor.dtype.is_complex or tensor.is_quantized


def report(operation: object, tensors: list[Tensor], detail: str = "") -> None:
    """Names the operation as uncovered, with the dtype that best explains why."""
    culprit = max(tensors, key=lambda t: (t.dtype.is_complex, is_inexact(t)), default=None)
    dtype = torch.get_default_dtype() if culprit is None else culprit.dtype
    name = f"{operation} {detail}".strip()
    watch.uncovered(name, str(dtype).removeprefix("torch."), module="torch")


def require_subnormals(operation: object, *values: Any) -> None:
    """PyTorch's kernels take a subnormal number for zero in those threads that flush them."""
    if not _SUBNORMAL > 0 and any(map(is_inexact, tensors := tensors_in(values))):
        report(operation, tensors, "under flush-to-zero")


def native(operation: Any, *args: Any, **kwargs: Any) -> Any:
    """PyTorch's own kernel, as a step of a sequence. The caller knows that its bits are defined."""
    require_subnormals(operation, args)
    with unrouted():
        return operation(*args, **kwargs)
