"""Random numbers. Each operation draws a Philox key from PyTorch's generator, and starts a stream.

That generator only ever makes integers here, so seeds and saved states work as they always do.
"""

import functools
import math
from typing import Any

import torch
from torch import Generator, Tensor

from ...._locks import no_fork
from ...._plans.codes import Distribution
from ...._random.fill import WORDS, fill
from .. import bridge
from ..context import Operation, UnsupportedError, unrouted
from ..definitions import composite, sequence, whole
from ..generators import on_host
from ..layouts import Layout
from ..rehearsal import base_name


class Stream:
    """That of one operation. Making it is all that moves the generator."""

    def __init__(self, generator: Generator | None, device: torch.device) -> None:
        with unrouted(), on_host(generator, device) as source:
            words = torch.empty(2, dtype=torch.int64, device="cpu")
            with no_fork:  # PyTorch locks its generator as it draws
                low, high = words.random_(-WORDS // 2, None, generator=source).tolist()
        self._key, self._position = low % WORDS + high % WORDS * WORDS, 0

    def fill(self, out: Tensor, distribution: Distribution, *parameters: float) -> Tensor:
        with unrouted():
            fill(bridge.as_operand(out), distribution, self._key, self._position, *parameters)
        self._position += out.numel()
        return out


def _drawn(
    out: Tensor, distribution: Distribution, generator: Generator | None, *parameters: float
) -> Tensor:
    return Stream(generator, out.device).fill(out, distribution, *parameters)


def _doubles(
    like: Tensor | Layout, distribution: Distribution, generator: Generator | None
) -> Tensor:
    """With the standard parameters, 0 and 1."""
    out = torch.empty(like.shape, dtype=torch.float64, device=like.device)
    return _drawn(out, distribution, generator)


sampler = functools.partial(sequence, widen=False, integers=True, takes_layout=True)


@sampler("uniform")
def uniform(
    result: Layout, _: Tensor, low: float = 0, high: float = 1, *, generator: Any = None
) -> Tensor:
    """As in PyTorch, a value that rounds to the upper end becomes the lower end."""
    values = _drawn(result.empty(), Distribution.UNIFORM, generator, low, high)
    return values.masked_fill_(values >= high, low)


@sampler("normal_ normal_functional")
def fill_normal(
    result: Layout, _: Tensor, mean: float = 0, std: float = 1, *, generator: Any = None
) -> Tensor:
    return _drawn(result.empty(), Distribution.NORMAL, generator, mean, std)


@sampler("normal")
def normal(
    result: Layout, mean: Any, std: Any = 1, _size: Any = None, *, generator: Any = None, **_: Any
) -> Tensor:
    if not (isinstance(mean, Tensor) or isinstance(std, Tensor)):
        return _drawn(result.empty(), Distribution.NORMAL, generator, mean, std)
    if isinstance(std, Tensor) and not (std >= 0).all():
        raise RuntimeError("a standard deviation is negative")
    return _doubles(result, Distribution.NORMAL, generator).mul_(std).add_(mean)


@sampler("log_normal")
def log_normal(
    result: Layout, _: Tensor, mean: float = 1, std: float = 2, *, generator: Any = None
) -> Tensor:
    return _doubles(result, Distribution.NORMAL, generator).mul_(std).add_(mean).exp_()


@sampler("exponential")
def exponential(result: Layout, _: Tensor, rate: float = 1, *, generator: Any = None) -> Tensor:
    return _doubles(result, Distribution.EXPONENTIAL, generator).div_(rate)


@sampler("cauchy")
def cauchy(
    result: Layout, _: Tensor, median: float = 0, width: float = 1, *, generator: Any = None
) -> Tensor:
    angles = (_doubles(result, Distribution.UNIFORM, generator) - 0.5) * math.pi
    return angles.tan() * width + median


@sampler("geometric")
def geometric(result: Layout, _: Tensor, p: float, *, generator: Any = None) -> Tensor:
    waits = _doubles(result, Distribution.EXPONENTIAL, generator)
    return (waits / -waits.new_full((), -p).log1p()).floor() + 1


def _flags(like: Tensor | Layout, p: Tensor | float, generator: Generator | None) -> Tensor:
    if isinstance(p, Tensor):
        if not ((p >= 0) & (p <= 1)).all():
            raise RuntimeError("probabilities must lie between 0 and 1")
        p = p.to(like.device, torch.float64)
    return _doubles(like, Distribution.UNIFORM, generator) < p


@sampler("bernoulli_")
def fill_bernoulli(result: Layout, _: Tensor, p: Any = 0.5, *, generator: Any = None) -> Tensor:
    return _flags(result, p, generator)


@sampler("bernoulli")
def bernoulli(result: Layout, x: Tensor, p: Any = None, *, generator: Any = None) -> Tensor:
    return _flags(result, x if p is None else p, generator)


@sampler("multinomial")
def multinomial(
    result: Layout, weights: Tensor, count: int, replace: bool = False, *, generator: Any = None
) -> Tensor:
    weights = weights.double()
    if not ((weights >= 0).all() and weights.isfinite().all() and weights.any(-1).all()):
        raise RuntimeError("the weights must be finite, not negative, and not all zero")
    if replace:
        totals = weights.cumsum(-1).contiguous()
        points = _doubles(result, Distribution.UNIFORM, generator) * totals[..., -1:]
        return torch.searchsorted(totals, points, right=True)
    # The first to arrive win a race with exponential times.
    times = _doubles(weights, Distribution.EXPONENTIAL, generator) / weights
    return times.topk(count, largest=False).indices


@whole("rand randn rand_like randn_like")
def new_random(
    operation: Operation, model: Any, *, generator: Any = None, out: Any = None, **options: Any
) -> Any:
    name = base_name(operation)
    is_like = isinstance(model, Tensor)
    if out is None:
        out = (torch.empty_like if is_like else torch.empty)(model, **options)
    else:
        out.resize_(model.shape if is_like else model)
    return (out.normal_ if name.startswith("randn") else out.uniform_)(generator=generator)


@whole("randint randint_like randperm random")
def integers(operation: Operation, *args: Any, **kwargs: Any) -> Any:
    """PyTorch's CPU kernels do only integer work, so they serve every device."""
    model = kwargs.get("out", args[0])
    device = kwargs.get("device") or (model.device if isinstance(model, Tensor) else "cpu")
    device, generator = torch.device(device), kwargs.get("generator")
    with unrouted(), no_fork:
        if device.type in ("cpu", "meta"):
            return operation(*args, **kwargs)
        if device.type != "cuda":
            raise UnsupportedError(f"({device.type})")
        with on_host(generator, device) as source:
            values = _integers_from(source, operation, args, kwargs)
        if operation._schema.is_mutable:
            return model.resize_(values.shape).copy_(values)
        return values.to(device)


def _integers_from(source: Generator, operation: Operation, args: Any, kwargs: Any) -> Any:
    """Some overloads take no generator, and their packet finds the one that does."""
    args = [value.cpu() if isinstance(value, Tensor) else value for value in args]
    kwargs = kwargs | {"generator": source}
    if "out" in kwargs:
        kwargs["out"] = kwargs["out"].cpu()
    if "device" in kwargs:
        kwargs["device"] = torch.device("cpu")
    return operation.overloadpacket(*args, **kwargs)


def _kept(x: Tensor, p: float) -> Tensor:
    if not 0 <= p <= 1:
        raise RuntimeError(f"dropout probability has to be between 0 and 1, but got {p}")
    return torch.empty_like(x, dtype=torch.bool).bernoulli_(1 - p)


def _noise(x: Tensor, kept: Tensor, p: float) -> Tensor:
    return kept.to(x.dtype).div_(1 - p if p < 1 else 1)


@composite("dropout")
def dropout(x: Tensor, p: float, training: bool) -> Tensor:
    """x·(kept/(1 − p)), which is also what PyTorch makes of its other kinds of dropout."""
    if 0 <= p <= 1 and not (training and p and x.numel()):
        return x
    return x * _noise(x, _kept(x, p), p)


@whole("native_dropout.default")
def native_dropout(_: Operation, x: Tensor, p: float, training: bool | None) -> tuple[Tensor, ...]:
    if training is False:
        return x.clone(), torch.ones_like(x, dtype=torch.bool)
    kept = _kept(x, p)
    return x * _noise(x, kept, p), kept


@sequence("native_dropout_backward")
def dropout_backward(grad: Tensor, kept: Tensor, scale: float) -> Tensor:
    return grad * kept * scale


@sampler("rrelu_with_noise")
def rrelu(
    result: Layout,
    x: Tensor,
    noise: Tensor,
    low: float = 1 / 8,
    high: float = 1 / 3,
    training: bool = False,
    generator: Any = None,
) -> Tensor:
    """In training, it leaves each item's slope in `noise`."""
    if not training:
        return torch.nn.functional.leaky_relu(x, (low + high) / 2)
    slopes = _drawn(result.empty(), Distribution.UNIFORM, generator, low, high)
    return x * noise.copy_(slopes.masked_fill_(x > 0, 1))


@sequence("rrelu_with_noise_backward")
def rrelu_backward(
    grad: Tensor, x: Tensor, noise: Tensor, low: float, high: float, training: bool, _: bool
) -> Tensor:
    return grad * noise if training else torch.where(x > 0, grad, grad * ((low + high) / 2))
