"""Custom operators whose owners have declared them covered."""

from typing import Any

import torch
from torch._library.custom_ops import CustomOpDef

from .context import Arguments, Keywords, Operation, tensors_in

# By qualified name. The first are PyTorch's own. Their kernels are Python over its operations, as
# are those of its `prims`.
_declared = {
    "flex_lib::zeros_and_scatter",
    "torch_nn::_linear_cross_entropy_batch_chunked",
    "torch_nn::_linear_cross_entropy_batch_chunked_no_reduction",
}


def _qualified_name(operator: object) -> str:
    if isinstance(operator, CustomOpDef):
        operator = operator._opoverload
    if isinstance(operator, Operation):
        return str(operator._schema.name)
    if isinstance(operator, torch._ops.OpOverloadPacket):
        return str(operator._qualified_op_name)
    raise TypeError(
        "operator must come from torch.library.custom_op or from torch.ops, "
        f"but it is a {type(operator).__name__}"
    )


def declare(operator: object) -> None:
    name = _qualified_name(operator)
    if name.startswith("aten::"):
        raise ValueError(f"{name} is PyTorch's own operator. Put its calls in samebits.allow()")
    _declared.add(name)


def is_declared(operation: Operation) -> bool:
    return operation.namespace == "prims" or operation._schema.name in _declared


def run_kernel(operation: Operation, args: Arguments, kwargs: Keywords) -> Any:
    """Goes past the mode, which still gets the operations that the kernel calls."""
    devices = {tensor.device.type for tensor in tensors_in(args, *kwargs.values())}
    devices = devices or {torch.device(kwargs.get("device") or "cpu").type}
    device = next(iter(devices - {"cpu"}), "cpu")
    key = getattr(torch._C.DispatchKey, torch._C._dispatch_key_for_device(device))
    return operation.redispatch(torch._C.DispatchKeySet(key), *args, **kwargs)
