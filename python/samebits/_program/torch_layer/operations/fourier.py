"""The three transforms from which PyTorch builds torch.fft, stft and istft, and their gradients."""

from typing import Any

import torch
from torch import Tensor

from ...._fourier.arguments import Norm, over_axes
from ...._plans.codes import FftKind
from .. import bridge
from ..definitions import also_complex, primitive, sequence
from ..layouts import Layout

# By PyTorch's code for the divisor: 1, the root of the size, or the size.
_FORWARD_NORMS: tuple[Norm, ...] = ("backward", "ortho", "forward")


def _transform(
    kind: FftKind, backward: bool, out: Tensor, x: Tensor, dims: list[int], code: int
) -> Tensor:
    signal = out if kind == FftKind.HALF_TO_REAL else x
    lengths = [signal.shape[dim] for dim in dims]
    norm = (_FORWARD_NORMS[::-1] if backward else _FORWARD_NORMS)[code]
    over_axes(kind, backward, bridge.as_operand(x), lengths, dims, norm, bridge.as_operand(out))
    return out


@primitive("_fft_c2c")
def complex_to_complex(out: Tensor, x: Tensor, dims: list[int], code: int, forward: bool) -> Tensor:
    return _transform(FftKind.COMPLEX, not forward, out, x, dims, code)


@primitive("_fft_r2c")
def real_to_complex(out: Tensor, x: Tensor, dims: list[int], code: int, onesided: bool) -> Tensor:
    kind = FftKind.REAL_TO_HALF if onesided else FftKind.COMPLEX
    return _transform(kind, False, out, x, dims, code)


@primitive("_fft_c2r")
def complex_to_real(out: Tensor, x: Tensor, dims: list[int], code: int, _length: int) -> Tensor:
    return _transform(FftKind.HALF_TO_REAL, True, out, x, dims, code)


also_complex("_fft_c2c _fft_r2c _fft_c2r")


@sequence("fft_rfftfreq", takes_layout=True)
def half_frequencies(result: Layout, count: int, spacing: float = 1, **_: Any) -> Tensor:
    return torch.arange(result.shape[0], device=result.device).double() / (count * spacing)


@sequence("fft_fftfreq", takes_layout=True)
def frequencies(result: Layout, count: int, spacing: float = 1, **_: Any) -> Tensor:
    cycles = torch.arange(count, device=result.device)
    return torch.where(2 * cycles < count, cycles, cycles - count).double() / (count * spacing)
