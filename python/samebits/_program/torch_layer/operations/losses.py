"""Loss functions and their gradients. A sum or a mean of the losses is exact."""

import torch
from torch import Tensor

from ..context import unrouted
from ..definitions import sequence
from .activations import log1p_exp

_NONE, _MEAN, _SUM = range(3)  # ATen's codes for `reduction`

# The guards that PyTorch documents, and uses, for a probability of 0 or 1.
_LOWEST_LOG = -100
_LOWEST_VARIANCE = 1e-12


def _reduced(losses: Tensor, reduction: int, weight: Tensor | None = None) -> Tensor:
    losses = losses if weight is None else losses * weight
    return losses.mean() if reduction == _MEAN else losses.sum() if reduction == _SUM else losses


def _chained(grad: Tensor, slopes: Tensor, reduction: int) -> Tensor:
    return slopes * (grad / slopes.numel() if reduction == _MEAN else grad)


@sequence("mse_loss")
def mse(x: Tensor, target: Tensor, reduction: int = _MEAN) -> Tensor:
    error = x - target
    return _reduced(error * error, reduction)


@sequence("mse_loss_backward")
def mse_backward(grad: Tensor, x: Tensor, target: Tensor, reduction: int) -> Tensor:
    return _chained(grad * 2, x - target, reduction)


@sequence("huber_loss")
def huber(x: Tensor, target: Tensor, reduction: int = _MEAN, delta: float = 1) -> Tensor:
    size = (x - target).abs()
    losses = torch.where(size < delta, size * size / 2, (size - delta / 2) * delta)
    return _reduced(losses, reduction)


@sequence("huber_loss_backward")
def huber_backward(grad: Tensor, x: Tensor, target: Tensor, reduction: int, delta: float) -> Tensor:
    return _chained(grad, (x - target).clamp(-delta, delta), reduction)


@sequence("smooth_l1_loss")
def smooth_l1(x: Tensor, target: Tensor, reduction: int = _MEAN, beta: float = 1) -> Tensor:
    size = (x - target).abs()
    return _reduced(torch.where(size < beta, size * size / (2 * beta), size - beta / 2), reduction)


@sequence("smooth_l1_loss_backward")
def smooth_l1_backward(
    grad: Tensor, x: Tensor, target: Tensor, reduction: int, beta: float
) -> Tensor:
    error = x - target
    return _chained(grad, (error / beta).clamp(-1, 1) if beta else error.sign(), reduction)


@sequence("soft_margin_loss")
def soft_margin(x: Tensor, target: Tensor, reduction: int = _MEAN) -> Tensor:
    return _reduced(log1p_exp(-x * target), reduction)


@sequence("soft_margin_loss_backward")
def soft_margin_backward(grad: Tensor, x: Tensor, target: Tensor, reduction: int) -> Tensor:
    return _chained(grad, -target * (-x * target).sigmoid(), reduction)


@sequence("binary_cross_entropy")
def binary_cross_entropy(
    p: Tensor, target: Tensor, weight: Tensor | None = None, reduction: int = _MEAN
) -> Tensor:
    if not ((p >= 0) & (p <= 1) & (target >= 0) & (target <= 1)).all():
        raise RuntimeError("probabilities must lie between 0 and 1")
    yes, no = p.log().clamp(min=_LOWEST_LOG), (-p).log1p().clamp(min=_LOWEST_LOG)
    return _reduced((target - 1) * no - target * yes, reduction, weight)


@sequence("binary_cross_entropy_backward")
def binary_cross_entropy_backward(
    grad: Tensor, p: Tensor, target: Tensor, weight: Tensor | None = None, reduction: int = _MEAN
) -> Tensor:
    slopes = (p - target) / ((1 - p) * p).clamp(min=_LOWEST_VARIANCE)
    return _chained(grad, slopes if weight is None else slopes * weight, reduction)


@sequence("binary_cross_entropy_with_logits")
def binary_cross_entropy_with_logits(
    x: Tensor,
    target: Tensor,
    weight: Tensor | None = None,
    positive_weight: Tensor | None = None,
    reduction: int = _MEAN,
) -> Tensor:
    positive = target if positive_weight is None else target * positive_weight
    return _reduced(positive * log1p_exp(-x) + (1 - target) * log1p_exp(x), reduction, weight)


def _counted(values: Tensor, counts: Tensor) -> Tensor:
    with unrouted():
        return values.masked_fill_(~counts, 0)


def _targets(
    x: Tensor, target: Tensor, weight: Tensor | None, ignored: int
) -> tuple[int, Tensor, Tensor, Tensor]:
    """The axis of classes; and along it each target's class, whether it counts, and its weight."""
    dim = min(x.ndim - 1, 1)
    with unrouted():  # for speed: these steps only select
        target = target.long().reshape(*x.shape[:dim], 1, *x.shape[dim + 1 :])
        counts = target != ignored
        classes = target * counts
        weights = counts.to(x.dtype) if weight is None else _counted(weight[classes], counts)
    return dim, classes, counts, weights


@sequence("nll_loss_forward nll_loss2d_forward")
def nll(
    x: Tensor, target: Tensor, weight: Tensor | None, reduction: int, ignored: int
) -> tuple[Tensor, Tensor | None]:
    dim, classes, counts, weights = _targets(x, target, weight, ignored)
    losses = _counted(-x.gather(dim, classes) * weights, counts)
    if reduction == _NONE and dim:
        return losses, None
    total = weights.sum()
    return losses.sum() / total if reduction == _MEAN else losses.sum(), total


@sequence("nll_loss_backward nll_loss2d_backward")
def nll_backward(
    grad: Tensor,
    x: Tensor,
    target: Tensor,
    weight: Tensor | None,
    reduction: int,
    ignored: int,
    total: Tensor,
) -> Tensor:
    dim, classes, counts, weights = _targets(x, target, weight, ignored)
    if reduction == _NONE:
        grad = grad.reshape(classes.shape)
    slopes = -(grad / total if reduction == _MEAN else grad) * weights
    with unrouted():  # no place is written twice
        return x.new_zeros(x.shape).scatter_(dim, classes, _counted(slopes, counts))


def _margins(
    x: Tensor, target: Tensor, margin: float, weight: Tensor | None
) -> tuple[Tensor, Tensor, Tensor]:
    """The class of each row, by how much each other class violates the margin, and the weights."""
    x, classes = x.reshape(-1, x.shape[-1] if x.ndim else 1), target.reshape(-1, 1)
    excess = (margin - x.gather(1, classes) + x).relu().scatter_(1, classes, 0)
    weights = x.new_ones(()) if weight is None else weight.flatten()[classes]
    return classes, excess, weights / x.shape[1]


@sequence("multi_margin_loss")
def multi_margin(
    x: Tensor,
    target: Tensor,
    power: int = 1,
    margin: float = 1,
    weight: Tensor | None = None,
    reduction: int = _MEAN,
) -> Tensor:
    _, excess, weights = _margins(x, target, margin, weight)
    return _reduced(excess.pow(power).sum(1, keepdim=True), reduction, weights)


@sequence("multi_margin_loss_backward")
def multi_margin_backward(
    grad: Tensor,
    x: Tensor,
    target: Tensor,
    power: int,
    margin: float,
    weight: Tensor | None = None,
    reduction: int = _MEAN,
) -> Tensor:
    classes, excess, weights = _margins(x, target, margin, weight)
    slopes = (excess.sign() if power == 1 else excess * 2) * weights
    slopes = slopes.scatter(1, classes, -slopes.sum(1, keepdim=True))
    return slopes * (grad / len(slopes) if reduction == _MEAN else grad).reshape(-1, 1)


def _label_margins(x: Tensor, target: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """Each row's labels, which classes those are, and how far each other class is in their margins.

    A row's labels end before its first −1. Those that follow count as class 0, with no margins.
    """
    x, target = (torch.atleast_2d(t) for t in (x, target))  # type: ignore[no-untyped-call]
    if not ((target >= -1) & (target < x.shape[1])).all():
        raise RuntimeError("a label is out of range")
    counts = (target < 0).cumsum(1) == 0
    most = int(counts.any(0).sum())
    counts = counts[:, :most]
    labels = target[:, :most] * counts
    is_label = torch.zeros_like(target).scatter_add(1, labels, counts.long()) > 0
    excess = ((1 - x.gather(1, labels))[..., None] + x[:, None]).relu()
    return labels, is_label, torch.where(counts[..., None] & ~is_label[:, None], excess, 0.0)


@sequence("multilabel_margin_loss_forward")
def multilabel_margin(x: Tensor, target: Tensor, reduction: int) -> tuple[Tensor, Tensor]:
    _, is_label, excess = _label_margins(x, target)
    return _reduced(excess.sum((1, 2)) / excess.shape[2], reduction), is_label


@sequence("multilabel_margin_loss_backward")
def multilabel_margin_backward(
    grad: Tensor, x: Tensor, target: Tensor, reduction: int, _is_label: Tensor
) -> Tensor:
    labels, _, excess = _label_margins(x, target)
    violations = (excess > 0).sum(1).scatter_add(1, labels, -(excess > 0).sum(2))
    rows, classes = violations.shape
    return violations * (grad / (classes * rows if reduction == _MEAN else classes)).reshape(-1, 1)
