"""Activation functions and their gradients."""

import torch
from torch import Tensor

import samebits as sb

from .. import bridge
from ..context import native, unrouted
from ..definitions import sequence

aten = torch.ops.aten

ROOT_HALF = float.fromhex("0x1.6a09e667f3bcdp-1")
NORMAL_PEAK = float.fromhex("0x1.9884533d43651p-2")  # 1/√(2π)
_GELU_CUBIC = 0.044715


@sequence("threshold")
def threshold(x: Tensor, limit: float, value: float) -> Tensor:
    """The kernel only selects: value where x ≤ limit, else x."""
    return native(aten.threshold.default, x, limit, value)  # type: ignore[no-any-return]


@sequence("threshold_backward")
def threshold_backward(grad: Tensor, x: Tensor, limit: float) -> Tensor:
    return native(aten.threshold_backward.default, grad, x, limit)  # type: ignore[no-any-return]


@sequence("relu")
def relu(x: Tensor) -> Tensor:
    return threshold(x, 0, 0)


@sequence("leaky_relu _prelu_kernel")
def leaky_relu(x: Tensor, slope: Tensor | float = 0.01) -> Tensor:
    return torch.where(x > 0, x, x * slope)


@sequence("leaky_relu_backward")
def leaky_relu_backward(grad: Tensor, x: Tensor, slope: float, _is_result: bool) -> Tensor:
    return torch.where(x > 0, grad, grad * slope)


@sequence("_prelu_kernel_backward")
def prelu_backward(grad: Tensor, x: Tensor, slope: Tensor) -> tuple[Tensor, Tensor]:
    return torch.where(x > 0, grad, grad * slope), torch.where(x > 0, 0.0, grad * x)


@sequence("hardtanh")
def hardtanh(x: Tensor, low: float = -1, high: float = 1) -> Tensor:
    return x.clamp(low, high)


@sequence("hardtanh_backward")
def hardtanh_backward(grad: Tensor, x: Tensor, low: float, high: float) -> Tensor:
    return torch.where((x <= low) | (x >= high), 0.0, grad)


@sequence("hardsigmoid")
def hardsigmoid(x: Tensor) -> Tensor:
    return (x + 3).clamp(0, 6) / 6


@sequence("hardsigmoid_backward")
def hardsigmoid_backward(grad: Tensor, x: Tensor) -> Tensor:
    return torch.where(x.abs() < 3, grad / 6, 0.0)


@sequence("hardswish")
def hardswish(x: Tensor) -> Tensor:
    return x * hardsigmoid(x)


@sequence("hardswish_backward")
def hardswish_backward(grad: Tensor, x: Tensor) -> Tensor:
    return torch.where(x <= -3, 0.0, torch.where(x < 3, grad * (x / 3 + 0.5), grad))


@sequence("hardshrink")
def hardshrink(x: Tensor, width: float = 0.5) -> Tensor:
    return torch.where(x.abs() <= width, 0.0, x)


@sequence("softshrink")
def softshrink(x: Tensor, width: float = 0.5) -> Tensor:
    return x - x.clamp(-width, width)


@sequence("hardshrink_backward softshrink_backward")
def shrink_backward(grad: Tensor, x: Tensor, width: float) -> Tensor:
    return torch.where(x.abs() <= width, 0.0, grad)


@sequence("sigmoid_backward")
def sigmoid_backward(grad: Tensor, y: Tensor) -> Tensor:
    return grad * (1 - y) * y


@sequence("tanh_backward")
def tanh_backward(grad: Tensor, y: Tensor) -> Tensor:
    return grad * torch.addcmul(y.new_ones(()), y, -y)


@sequence("elu")
def elu(x: Tensor, alpha: float = 1, scale: float = 1, input_scale: float = 1) -> Tensor:
    return torch.where(x > 0, x * scale, (x * input_scale).expm1() * (alpha * scale))


@sequence("celu")
def celu(x: Tensor, alpha: float = 1) -> Tensor:
    return elu(x, alpha, 1, 1 / alpha)


@sequence("elu_backward")
def elu_backward(
    grad: Tensor, alpha: float, scale: float, input_scale: float, is_result: bool, x: Tensor
) -> Tensor:
    slope = x + alpha * scale if is_result else (x * input_scale).exp() * (alpha * scale)
    return grad * torch.where(x <= 0, slope * input_scale, scale)


def _gelu_gate(x: Tensor, approximate: str) -> Tensor:
    """Φ(x), or its approximation (1 + tanh u)/2, in forms that do not cancel for a negative x."""
    if approximate == "none":
        return (x * -ROOT_HALF).erfc() * 0.5
    return ((x * x * _GELU_CUBIC + 1) * x * (4 * NORMAL_PEAK)).sigmoid()


@sequence("gelu")
def gelu(x: Tensor, *, approximate: str = "none") -> Tensor:
    return x * _gelu_gate(x, approximate)


@sequence("gelu_backward")
def gelu_backward(grad: Tensor, x: Tensor, *, approximate: str = "none") -> Tensor:
    gate = _gelu_gate(x, approximate)
    if approximate == "none":
        slope = (x * x * -0.5).exp() * NORMAL_PEAK
    else:
        slope = gate * (1 - gate) * (x * x * (3 * _GELU_CUBIC) + 1) * (4 * NORMAL_PEAK)
    return grad * torch.addcmul(gate, x, slope)


@sequence("silu")
def silu(x: Tensor) -> Tensor:
    return x * x.sigmoid()


@sequence("silu_backward")
def silu_backward(grad: Tensor, x: Tensor) -> Tensor:
    gate = x.sigmoid()
    return grad * torch.addcmul(gate, x, gate * (1 - gate))


def log1p_exp(x: Tensor) -> Tensor:
    with unrouted():
        return bridge.compute(sb.softplus, torch.empty_like(x), x)


@sequence("softplus")
def softplus(x: Tensor, beta: float = 1, limit: float = 20) -> Tensor:
    scaled = x * beta
    return torch.where(scaled > limit, x, log1p_exp(scaled) / beta)


@sequence("softplus_backward")
def softplus_backward(grad: Tensor, x: Tensor, beta: float, limit: float) -> Tensor:
    scaled = x * beta
    return torch.where(scaled > limit, grad, grad * scaled.sigmoid())


@sequence("mish")
def mish(x: Tensor) -> Tensor:
    return x * log1p_exp(x).tanh()


@sequence("mish_backward")
def mish_backward(grad: Tensor, x: Tensor) -> Tensor:
    gate = log1p_exp(x).tanh()
    return grad * torch.addcmul(gate, x, tanh_backward(x.sigmoid(), gate))


@sequence("log_sigmoid_forward")
def log_sigmoid(x: Tensor) -> Tensor:
    return -log1p_exp(-x)


@sequence("log_sigmoid_backward")
def log_sigmoid_backward(grad: Tensor, x: Tensor, _buffer: Tensor) -> Tensor:
    return grad * (-x).sigmoid()


@sequence("glu")
def glu(x: Tensor, dim: int = -1) -> Tensor:
    value, gate = x.chunk(2, dim)
    return value * gate.sigmoid()


@sequence("glu_backward")
def glu_backward(grad: Tensor, x: Tensor, dim: int) -> Tensor:
    value, gate = x.chunk(2, dim)
    gate = gate.sigmoid()
    return torch.cat([grad * gate, sigmoid_backward(grad * value, gate)], dim)
