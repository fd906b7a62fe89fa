"""Makes tensors of the other arguments of a call that PyTorch tracks."""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from ..._cpu import CPU
from ..._interop import pytorch
from ..._interop.foreign import NUMBERS, Kind, kind_of, type_name
from ..._plans.call import CONVERT, Call
from ..._plans.formats import ALL_FORMATS
from ..arrays import as_array
from ..execution import execute

_CANNOT_MIX = (Kind.CUPY, Kind.PANDAS, Kind.XARRAY, Kind.DASK)


def refuse_out(out: object) -> None:
    if out is not None:
        raise ValueError(
            "out cannot be used with a tensor that requires grad, nor under a transform such as "
            "vmap: take the result instead"
        )


def device_among(*values: object) -> torch.device:
    return next(value.device for value in values if isinstance(value, Tensor))


def as_tensor(value: Any, argument: str, device: torch.device) -> Any:
    """A Python number stays as it is, since its format depends on the call."""
    kind = kind_of(value)
    if kind in (Kind.TENSOR, Kind.NUMBER):
        return value
    if kind in _CANNOT_MIX:
        raise TypeError(
            f"{argument} is a {type_name(value)}, which cannot meet a tensor that requires grad, "
            "or one under a transform such as vmap: convert it to a tensor"
        )
    array, home = as_array(value, argument)
    try:
        tensor: Tensor = pytorch.from_array(array.astype(array.dtype.newbyteorder("="), order="C"))
    except TypeError:
        raise TypeError(f"{argument} has dtype {array.dtype}, which no tensor has") from None
    return tensor if home else tensor.to(device)


def rounded(number: complex, format: int, device: torch.device) -> Tensor:
    scalar = execute(Call(CONVERT, (number,), format=format), CPU)
    return pytorch.from_array(np.asarray(scalar)).to(device)  # type: ignore[no-any-return]


def blank_array(value: Any, argument: str) -> Any:
    """It has the tensor's shape and dtype, so the planner can check the call."""
    if type(value) in NUMBERS:
        return value
    name = str(value.dtype).removeprefix("torch.")
    if name not in ALL_FORMATS and (value.is_floating_point() or value.is_complex()):
        raise TypeError(f"{argument} is a tensor that samebits cannot read: its dtype is {name}")
    dtype = ALL_FORMATS[name].dtype if name in ALL_FORMATS else np.dtype(name)
    return np.broadcast_to(np.zeros((), dtype), value.shape)


def with_rank(x: Tensor, rank: int) -> Tensor:
    return x if x.ndim == rank else x.reshape((1,) * (rank - x.ndim) + x.shape)
