"""Mends what PyTorch does with Python's values before any mode sees a tensor."""

import functools
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

from ... import _numpy
from . import bridge
from .mode import current_mode, is_routing

_Function = Callable[..., Any]


def _rounding_once(original: _Function, position: int) -> _Function:
    """PyTorch takes Python's numbers to 16 bits by way of float32. The data are at `position`."""

    def construct(*args: Any, **kwargs: Any) -> Any:
        result = original(*args, **kwargs)
        if type(result) is not Tensor or result.dtype not in bridge.NARROW or not is_routing():
            return result
        data = args[position] if position < len(args) else kwargs.get("data", kwargs.get("obj"))
        if result.is_meta or not isinstance(data, float | int | list | tuple | range):
            return result  # the mode has seen the cast of a tensor or an array
        # By way of the mode, since under torch.func these tensors have no memory of their own.
        result.detach().copy_(torch.tensor(data, dtype=torch.float64, device="cpu"))
        return result

    return construct


@functools.wraps(torch._C.TensorBase.__setitem__)
def _set_item(tensor: Tensor, index: Any, value: Any) -> Any:
    """A `__torch_function__` gets this function, and must see only an ordinary assignment."""
    if isinstance(value, float | int):
        with torch._C.DisableTorchFunction():
            dtype = tensor.dtype
        if dtype in bridge.NARROW and is_routing():
            value = bridge.rounded(value, dtype)
    return torch._C.TensorBase.__setitem__(tensor, index, value)


def _new(*args: Any, **kwargs: Any) -> Any:
    """A tensor that has passed through a mode is a plain one, and cannot change its class.

    Dynamo requires the signature of the original.
    """
    kind = args[0]
    if kind is Tensor or current_mode() is None:
        return torch._C.TensorBase.__new__(*args, **kwargs)
    plain: Any = torch._C.TensorBase.__new__(Tensor, *args[1:], **kwargs)
    return plain.as_subclass(kind) if plain.requires_grad else Tensor._make_subclass(kind, plain)


@functools.cache
def register() -> None:
    """The function objects stay, since PyTorch's compilers and its default device know them."""
    functions: list[Any] = [torch.tensor, torch.as_tensor, torch.asarray]
    for function in functions:
        _numpy.hook_function(function, _rounding_once(function.__call__, 0))
    hook = functools.partial(_rounding_once, position=1)
    _numpy.hook_method(torch._C.TensorBase, "new_tensor", hook)
    Tensor.__setitem__ = _set_item  # type: ignore[method-assign, assignment]
    Tensor.__new__ = staticmethod(_new)  # type: ignore[method-assign]
