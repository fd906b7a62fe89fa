"""PyTorch tensors as NumPy or CuPy arrays and back, without a copy."""

import sys
from typing import Any

import numpy as np

from .._plans.formats import BFLOAT16, format_of
from .foreign import Kind, kind_of


def is_tensor(value: object) -> bool:
    torch = sys.modules.get("torch")
    return torch is not None and isinstance(value, torch.Tensor)


def _has_derivatives(tensor: Any) -> bool:
    torch = sys.modules["torch"]
    if tensor.requires_grad and torch.is_grad_enabled():
        return True
    forward = torch.autograd.forward_ad
    return forward._current_level >= 0 and forward.unpack_dual(tensor).tangent is not None


def is_tracked(*values: object) -> bool:
    """Whether autograd, or a transform such as vmap, must follow a call with these arguments."""
    tensors = [value for value in values if kind_of(value) is Kind.TENSOR]
    if not tensors:
        return False
    core = sys.modules["torch"]._C
    return core._are_functorch_transforms_active() or any(
        core._functorch.is_legacy_batchedtensor(tensor) or _has_derivatives(tensor)
        for tensor in tensors
    )


def _unreadable(argument: str, error: Exception) -> TypeError:
    return TypeError(f"{argument} is a tensor that samebits cannot read: {error}")


def _to_device_array(tensor: Any, argument: str) -> Any:
    from .. import _cuda
    from .._cuda import torch_streams

    _cuda.open_device(tensor.device.index)  # it says what is missing
    try:
        return torch_streams.to_array(tensor)
    except (TypeError, BufferError, NotImplementedError) as error:
        raise _unreadable(argument, error) from None


def to_array(tensor: Any, argument: str) -> Any:
    torch = sys.modules["torch"]
    if _has_derivatives(tensor):
        raise ValueError(f"{argument} requires grad, but this call has no gradient: detach it")
    if tensor.device.type not in ("cpu", "cuda"):
        raise TypeError(
            f"{argument} is a tensor on {tensor.device}; samebits takes CPU and CUDA tensors"
        )
    if any(getattr(tensor, "names", ())):  # older releases have them
        raise TypeError(f"{argument} has named dimensions: drop the names, with rename(None)")
    tensor = (tensor.detach() if tensor.requires_grad else tensor).resolve_conj().resolve_neg()
    if tensor.device.type == "cuda":
        return _to_device_array(tensor, argument)
    try:
        if tensor.dtype == torch.bfloat16:
            return tensor.view(torch.int16).numpy().view(BFLOAT16.dtype)
        return tensor.numpy()
    except (TypeError, RuntimeError) as error:
        raise _unreadable(argument, error) from None


def from_array(array: Any) -> Any:
    torch = sys.modules["torch"]
    if not isinstance(array, np.ndarray):
        from .._cuda import torch_streams

        return torch_streams.from_array(array)
    if format_of(array.dtype) is BFLOAT16:
        return torch.from_numpy(array.view(np.int16)).view(torch.bfloat16)
    return torch.from_numpy(array)


def note_write(tensor: Any) -> None:
    """Lets autograd see that a tensor which it may have saved has changed."""
    sys.modules["torch"].autograd.graph.increment_version(tensor)
