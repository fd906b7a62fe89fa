"""Resizes an axis of bytes in fixed point, with the 16-bit weights that Pillow-SIMD introduced."""

import torch
from torch import Tensor

_WEIGHT_LIMIT = 1 << 15
_MOST_FRACTION_BITS = 22  # 32 bits hold a sign, a byte, these, and an overshoot


def _fraction_bits(largest: float) -> int:
    counts = range(_MOST_FRACTION_BITS + 1)
    return max(bits for bits in counts if int(largest * (1 << bits) + 0.5) < _WEIGHT_LIMIT)


def resized_bytes(x: Tensor, dim: int, places: Tensor, weights: Tensor) -> Tensor:
    """Output i is the sum over row i of `places` and `weights`, rounded half up, and saturated."""
    bits = _fraction_bits(weights.max().item())
    scaled = weights * (1 << bits)
    integers = (scaled + scaled.sign() / 2).to(x.device, torch.int32)
    lines = x.movedim(dim, 0).contiguous()
    total = lines.new_full((len(places), *lines.shape[1:]), 1 << bits >> 1, dtype=torch.int32)
    for place, weight in zip(places.T.to(x.device), integers.T, strict=True):
        total.addcmul_(lines.index_select(0, place).int(), weight.view(-1, *[1] * (x.ndim - 1)))
    return (total >> bits).clamp(0, torch.iinfo(x.dtype).max).to(x.dtype).movedim(0, dim)
