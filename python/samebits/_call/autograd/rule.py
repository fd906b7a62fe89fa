"""How an operation meets PyTorch's autograd and its transforms."""

import abc
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from ..._interop.pytorch import is_tracked

Tensors = Sequence[Tensor]
Tangents = Sequence[Tensor | None]


class Rule(abc.ABC):
    """An operation on tensors that all have one rank.

    It counts axes from the end, and broadcasts those in front, so vmap need only add one there.
    Its derivatives are made of rules too, so they have derivatives in turn, and all their bits
    are samebits'.
    """

    is_linear = False  # its derivatives then get blanks in place of its real and complex inputs

    @abc.abstractmethod
    def compute(self, *inputs: Tensor) -> Tensor: ...

    @abc.abstractmethod
    def pull_back(self, position: int, grad: Tensor, inputs: Tensors) -> Tensor:
        """The gradient of one input, with its shape and dtype."""

    @abc.abstractmethod
    def push_forward(self, tangents: Tangents, inputs: Tensors, result: Tensor) -> Tensor:
        """The tangent of the result, of which it gets a blank."""

    def __call__(self, *inputs: Tensor) -> Tensor:
        if not is_tracked(*inputs):
            return self.compute(*inputs)
        if any(map(_is_in_a_batch_of_gradients, inputs)):
            return _on_a_batch_of_gradients(self, inputs)
        return Samebits.apply(self, *inputs)  # type: ignore[no-untyped-call, no-any-return]


def is_inexact(x: Tensor) -> bool:
    return x.is_floating_point() or x.is_complex()


def _blank(shape: torch.Size, dtype: torch.dtype, device: torch.device) -> Tensor:
    return torch.zeros((), dtype=dtype, device=device).expand(shape)


def _on_a_batch(rule: Rule, axes: Sequence[int | None], inputs: Tensors) -> Tensor:
    pairs = zip(inputs, axes, strict=True)
    return rule(*(x.unsqueeze(0) if axis is None else x.movedim(axis, 0) for x, axis in pairs))


_is_in_a_batch_of_gradients = torch._C._functorch.is_legacy_batchedtensor


def _on_a_batch_of_gradients(rule: Rule, inputs: Tensors) -> Tensor:
    """`is_grads_batched` and `vectorize` use an older vmap, which asks no function for its rule."""
    torch._C._vmapmode_increment_nesting()
    level = torch._C._vmapmode_decrement_nesting()
    stacks = [torch._remove_batch_dim(x, level, 1, 0) for x in inputs]
    return torch._add_batch_dim(rule(*stacks), 0, level)


class Samebits(torch.autograd.Function):
    """It serves every rule. Users see its name, in a tensor's `grad_fn`."""

    @staticmethod
    def forward(rule: Rule, *inputs: Tensor) -> Tensor:
        return rule.compute(*inputs)

    @staticmethod
    def setup_context(ctx: Any, inputs: tuple[Any, ...], output: Tensor) -> None:
        """The result is never kept, so the program may overwrite it."""
        ctx.rule, *tensors = inputs
        ctx.set_materialize_grads(False)  # a zero times an infinite slope would be NaN
        ctx.forms = [(x.shape, x.dtype, x.device) for x in (*tensors, output)]
        kept = [None if ctx.rule.is_linear and is_inexact(x) else x for x in tensors]
        ctx.save_for_backward(*kept)
        ctx.save_for_forward(*kept)

    @staticmethod
    def _inputs(ctx: Any) -> list[Tensor]:
        pairs = zip(ctx.saved_tensors, ctx.forms, strict=False)
        return [_blank(*form) if x is None else x for x, form in pairs]

    @staticmethod
    def backward(ctx: Any, grad: Tensor | None) -> tuple[Tensor | None, ...]:
        inputs = Samebits._inputs(ctx)
        return None, *(
            ctx.rule.pull_back(position, grad, inputs) if is_needed and grad is not None else None
            for position, is_needed in enumerate(ctx.needs_input_grad[1:])
        )

    @staticmethod
    def jvp(ctx: Any, _: None, *tangents: Tensor | None) -> Any:
        return ctx.rule.push_forward(tangents, Samebits._inputs(ctx), _blank(*ctx.forms[-1]))

    @staticmethod
    def vmap(_: Any, axes: tuple[Any, ...], rule: Rule, *inputs: Tensor) -> tuple[Tensor, int]:
        return _on_a_batch(rule, axes[1:], inputs), 0
