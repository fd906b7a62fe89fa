"""Hands tensors to samebits' functions, which write their results to tensors that PyTorch owns."""

import ctypes
import sys
from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from torch import Tensor

from ..._elementwise import astype
from ..._plans.formats import ALL_FORMATS, FORMATS

FLOATS = {getattr(torch, name): format for name, format in FORMATS.items()}
INEXACT = {getattr(torch, name): format for name, format in ALL_FORMATS.items()}  # complex too
NARROW = (torch.float16, torch.bfloat16)

_OTHERS = "bool int8 int16 int32 int64 uint8 uint16 uint32 uint64"
NUMPY_DTYPES = {dtype: format.dtype for dtype, format in INEXACT.items()} | {
    getattr(torch, name): np.dtype(name) for name in _OTHERS.split()
}


# From address 1, since NumPy takes a null buffer for none. Nothing reads it but through a tensor.
_ALL_MEMORY = memoryview((ctypes.c_char * sys.maxsize).from_address(1))


class _Memory:
    """Tensor.numpy() would forbid resizing the tensor ever after."""

    def __init__(self, tensor: Tensor, dtype: np.dtype[Any]) -> None:
        self.tensor = tensor
        self.__array_interface__ = {
            "version": 3,
            "data": (tensor.data_ptr(), False),
            "typestr": dtype.str,
            "shape": tensor.shape,
            "strides": tuple([stride * dtype.itemsize for stride in tensor.stride()]),
        }


def resolved(x: Tensor) -> Tensor:
    """x with no conjugation or negation pending."""
    if x.is_neg() and x.is_complex():
        # PyTorch's vector code subtracts from 0, so a zero's sign would depend on its place.
        parts = torch.view_as_real(torch._neg_view(x).clone())
        return torch.view_as_complex(parts.neg_())
    return x.clone() if x.is_neg() or x.is_conj() else x


def as_operand(value: Any) -> Any:
    """A tensor as samebits takes it, in the same memory. Anything else stays as it is."""
    if not isinstance(value, Tensor):
        return value
    if value._is_zerotensor():  # it has no memory
        value = torch.zeros(value.shape, dtype=value.dtype, device=value.device)
    elif value.is_neg() or value.is_conj():
        value = resolved(value)
    if not value.is_cpu:
        return value.detach()
    dtype = NUMPY_DTYPES[value.dtype]
    if not value.numel():
        return np.empty(value.shape, dtype)
    return np.asarray(_Memory(value, dtype)).view(dtype)


def borrowed(value: Any) -> Any:
    """As `as_operand`, in a third of the time. The result does not keep the tensor alive."""
    if not isinstance(value, Tensor):
        return value
    dtype, address = NUMPY_DTYPES[value.dtype], value.data_ptr() if value.is_cpu else 0
    if not address or value._is_zerotensor() or value.is_neg() or value.is_conj():
        return as_operand(value)
    strides = None if value.is_contiguous() else [n * dtype.itemsize for n in value.stride()]
    return np.ndarray(value.shape, dtype, _ALL_MEMORY, address - 1, strides)


def compute(function: Callable[..., Any], out: Tensor, *inputs: Any, **options: Any) -> Tensor:
    target = borrowed(out)
    function(*[target if x is out else borrowed(x) for x in inputs], out=target, **options)
    return out


def convert(out: Tensor, x: Tensor) -> Tensor:
    """Writes x to a real or complex tensor, rounded once, and with its NaNs made canonical."""
    if out.is_conj() or out.is_neg():
        return out.copy_(convert(torch.empty_like(out), x))
    return compute(astype, out, x, dtype=out.dtype)


def cast(x: Tensor, dtype: torch.dtype) -> Tensor:
    """As in PyTorch, a complex number becomes real by losing its imaginary part."""
    if x.dtype == dtype:
        return x
    values = resolved(x).real if x.is_complex() and not dtype.is_complex else x
    return convert(torch.empty_like(x, dtype=dtype), values)


def working_dtype(dtype: torch.dtype) -> torch.dtype:
    """Sequences of steps on 16-bit numbers run in float32, and round once more at the end."""
    return torch.float32 if dtype in NARROW else dtype


def widest_dtype(dtype: torch.dtype) -> torch.dtype:
    return torch.complex128 if dtype.is_complex else torch.float64


def rounded(number: float, dtype: torch.dtype) -> float:
    return float(astype(number, INEXACT[dtype].part.name))
