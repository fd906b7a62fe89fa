"""Complex forms of the operations that other modules define for real numbers."""

import functools
import math
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

import samebits as sb

from .. import bridge
from ..context import unrouted
from ..definitions import also_complex, complex_sequence, sequence
from ..layouts import Layout
from . import formulas, indexing, products  # noqa: F401 - their definitions come first
from .complex_functions import on_parts

aten = torch.ops.aten

also_complex("div lerp")
also_complex("mm bmm mv dot addmm baddbmm addmv addbmm addr linear.out _trilinear linalg_cross")
also_complex("index_add scatter_add unfold_backward")
also_complex("_unsafe_masked_index _unsafe_masked_index_put_accumulate")


def _polar_part(function: Callable[..., Any], result: Layout, z: Tensor) -> Tensor:
    with unrouted():
        return bridge.compute(function, torch.empty_like(z, dtype=z.dtype.to_real()), z)


complex_sequence("abs", takes_layout=True)(functools.partial(_polar_part, sb.abs))
complex_sequence("angle", takes_layout=True)(functools.partial(_polar_part, sb.angle))


@sequence("polar")
def polar(size: Tensor, angle: Tensor) -> Tensor:
    size, angle = size.double(), angle.double()
    return torch.complex(size * angle.cos(), size * angle.sin())


also_complex("polar")


@complex_sequence("vdot")
def vdot(a: Tensor, b: Tensor) -> Tensor:
    return a.conj_physical().dot(b)


@complex_sequence("ldexp")
def ldexp(z: Tensor, exponent: Tensor) -> Tensor:
    if exponent.is_complex():
        return z * exponent.exp2()
    return on_parts(lambda part: part.ldexp(exponent), z)


@complex_sequence("tanh_backward")
def tanh_backward(grad: Tensor, y: Tensor) -> Tensor:
    return grad * (1 - y * y).conj_physical()


@complex_sequence("sigmoid_backward")
def sigmoid_backward(grad: Tensor, y: Tensor) -> Tensor:
    return grad * ((1 - y) * y).conj_physical()


def _drawn(result: Layout, fill: Callable[..., Tensor], *args: Any, generator: Any) -> Tensor:
    parts = torch.empty(*result.shape, 2, dtype=result.dtype.to_real(), device=result.device)
    return torch.view_as_complex(fill(parts, *args, generator=generator))


@complex_sequence("uniform", takes_layout=True)
def uniform(result: Layout, _: Tensor, *ends: float, generator: Any = None) -> Tensor:
    return _drawn(result, Tensor.uniform_, *ends, generator=generator)


@complex_sequence("normal_ normal_functional", takes_layout=True)
def fill_normal(
    result: Layout, _: Any, mean: float = 0, std: float = 1, *, generator: Any = None
) -> Tensor:
    """As in PyTorch, each part has the mean, and half of the variance."""
    return _drawn(result, Tensor.normal_, mean, std * math.sqrt(0.5), generator=generator)


@complex_sequence("normal", takes_layout=True)
def normal(
    result: Layout, mean: Any, std: Any = 1, _size: Any = None, *, generator: Any = None, **_: Any
) -> Tensor:
    if isinstance(mean, Tensor):
        return fill_normal(result, None, generator=generator).mul(std).add(mean)
    return fill_normal(result, None, mean, std, generator=generator)


def _part_by_part(operation: Any, z: Tensor, *args: Any, **kwargs: Any) -> Tensor:
    """Only the first argument's values matter."""
    others = [a.resolve_conj().real if isinstance(a, Tensor) else a for a in args]
    return on_parts(lambda part: operation(part, *others, **kwargs), z)


_PADDINGS = [
    f"{kind}_pad{n}d_backward" for kind in ("reflection", "replication") for n in (1, 2, 3)
]
for _name in ("neg", "nan_to_num", "col2im", *_PADDINGS):
    complex_sequence(_name)(functools.partial(_part_by_part, getattr(aten, _name)))
