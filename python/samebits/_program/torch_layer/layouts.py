"""The form of a result in memory. No stride may depend on the machine."""

from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch._C._dynamo.guards import _empty_strided_cpu  # type: ignore[attr-defined]

from .context import Arguments

_CPU = torch.device("cpu")
_CHANNELS_LAST = {4: torch.channels_last, 5: torch.channels_last_3d}  # by rank


class Layout(NamedTuple):
    shape: torch.Size
    strides: tuple[int, ...]
    dtype: torch.dtype
    device: torch.device

    @classmethod
    def of(cls, tensor: Tensor) -> "Layout":
        return cls(tensor.shape, tensor.stride(), tensor.dtype, tensor.device)

    def empty(self) -> Tensor:
        shape, strides, dtype, device = self
        if device == _CPU:  # this goes past the dispatcher, in half the time
            return _empty_strided_cpu(tuple(shape), strides, dtype)  # type: ignore[no-any-return]
        return torch.empty_strided(shape, strides, dtype=dtype, device=device)

    def dense(self, *, channels_last: bool = False) -> "Layout":
        """The same in C order, or with axis 1 innermost."""
        order = list(range(len(self.shape)))
        if channels_last and len(order) > 2:
            order.append(order.pop(1))
        strides, step = [0] * len(order), 1
        for axis in reversed(order):
            strides[axis], step = step, step * max(self.shape[axis], 1)
        return self._replace(strides=tuple(strides))


def _has_channels_last(x: Tensor) -> Any:
    x = x.unsqueeze(2) if x.ndim == 3 else x
    return torch.ops.aten.is_strides_like_format(x, _CHANNELS_LAST[x.ndim])


def _convolves_channels_last(x: Tensor, weight: Tensor) -> bool:
    """As oneDNN does. Whether it serves a call depends on the CPU and the number of threads."""
    if weight.ndim not in (3, 4, 5) or (weight.ndim == 5 and x.dtype == torch.float64):
        return False
    return bool(_has_channels_last(weight) or (x.ndim > 3 and _has_channels_last(x)))


def portable(name: str, args: Arguments, layout: Layout) -> Layout:
    """A kernel that chooses among libraries has the chosen one's strides. These are fixed ones."""
    if name in ("convolution", "_convolution"):
        return layout.dense(channels_last=_convolves_channels_last(*args[:2]))
    if name == "convolution_backward":
        return layout.dense(channels_last=_convolves_channels_last(*args[1:3]))
    if name.startswith("_fft_"):  # MKL, pocketfft and cuFFT differ
        return layout.dense()
    return layout
