"""The loss of connectionist temporal classification (Graves and others, 2006), and its gradient.

A target's states are its labels, with a blank before, between and after them. A state's logarithm
of probability is the logsumexp of those that lead to it, plus that of its label at the frame.
"""

import math
from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import pad

from ..context import Operation
from ..definitions import sequence, whole

_LONGEST_MOVE = 2  # from a label to the next, over a blank


class _Lattice(NamedTuple):
    """`labels` is by sample and state, `scores` by frame too, and the counts are columns."""

    labels: Tensor
    scores: Tensor
    frame_counts: Tensor
    state_counts: Tensor

    @classmethod
    def of(
        cls, log_probs: Tensor, targets: Tensor, frames: list[int], lengths: list[int], blank: int
    ) -> "_Lattice":
        device = log_probs.device
        frame_counts, label_counts = torch.tensor([frames, lengths], device=device)[..., None]
        is_label = torch.arange(max(lengths), device=device) < label_counts
        targets = targets.to(device, torch.int64)
        labels = targets.new_full((len(lengths), 2 * max(lengths) + 1), blank)
        labels[:, 1::2][is_label] = (
            targets if targets.ndim == 1 else targets[:, : max(lengths)][is_label]
        )
        state_counts = 2 * label_counts + 1
        is_state = torch.arange(labels.shape[1], device=device) < state_counts
        is_frame = torch.arange(len(log_probs), device=device).view(-1, 1, 1) < frame_counts
        scores = log_probs.gather(2, labels.expand(len(log_probs), -1, -1))
        scores = torch.where(is_frame & is_state, scores, -math.inf)
        return cls(labels, scores, frame_counts, state_counts)

    def mirrored(self, x: Tensor) -> Tensor:
        """Reverses each sample's own states, and its frames if x has that axis."""
        x = x.gather(-1, _reversal(self.state_counts, x.shape[-1]).expand_as(x))
        if x.ndim == self.labels.ndim:
            return x
        return x.gather(0, _reversal(self.frame_counts, len(x)).T[..., None].expand_as(x))


def _reversal(counts: Tensor, length: int) -> Tensor:
    places = torch.arange(length, device=counts.device)
    return torch.where(places < counts, counts - 1 - places, places)


def _start(scores: Tensor) -> Tensor:
    """Before the first frame, every path is at the first blank."""
    return pad(scores.new_zeros(scores.shape[1], 1), (0, scores.shape[2] - 1), value=-math.inf)


def _arrivals(labels: Tensor, scores: Tensor) -> Tensor:
    """The logarithm of the probability to arrive at each state, before the frame's own score."""
    barriers = scores.new_zeros(*labels.shape, _LONGEST_MOVE + 1)
    barriers[..., 0].masked_fill_(labels == labels.roll(_LONGEST_MOVE, 1), -math.inf)
    padded = pad(_start(scores), (_LONGEST_MOVE, 0), value=-math.inf)
    current, sources = padded[:, _LONGEST_MOVE:], padded.unfold(1, _LONGEST_MOVE + 1, 1)
    arrivals = []
    for frame in scores:
        arrivals.append((sources + barriers).logsumexp(2))
        current.copy_(arrivals[-1] + frame)
    return torch.stack(arrivals)


@sequence("_ctc_loss")
def ctc_loss(
    log_probs: Tensor,
    targets: Tensor,
    frames: list[int],
    lengths: list[int],
    blank: int = 0,
    _zero_infinity: bool = False,
) -> tuple[Tensor, Tensor]:
    lattice = _Lattice.of(log_probs, targets, frames, lengths, blank)
    forward = _arrivals(lattice.labels, lattice.scores) + lattice.scores
    samples = torch.arange(len(frames), device=forward.device)
    last = torch.cat([_start(forward)[None], forward])[lattice.frame_counts[:, 0], samples]
    endings = lattice.mirrored(last)[:, :2]  # at the last blank, or the last label
    return 0 - endings.logsumexp(1), forward.transpose(0, 1)


@sequence("_ctc_loss_backward")
def ctc_loss_backward(
    grad: Tensor,
    log_probs: Tensor,
    targets: Tensor,
    frames: list[int],
    lengths: list[int],
    losses: Tensor,
    forward: Tensor,
    blank: int,
    zero_infinity: bool = False,
) -> Tensor:
    """As in PyTorch, it is the gradient for the inputs of a log_softmax that gave `log_probs`."""
    lattice, losses = _Lattice.of(log_probs, targets, frames, lengths, blank), losses[:, None]
    mirrored = lattice.mirrored
    backward = mirrored(_arrivals(mirrored(lattice.labels), mirrored(lattice.scores)))
    shares = (forward.transpose(0, 1) + backward + losses).exp()
    slopes = log_probs.exp().scatter_add(2, lattice.labels.expand_as(shares), -shares)
    slopes = torch.where(
        losses.isposinf(), 0.0 if zero_infinity else math.nan, slopes * grad[:, None]
    )
    is_frame = torch.arange(len(slopes), device=slopes.device).view(-1, 1, 1) < lattice.frame_counts
    return torch.where(is_frame, slopes, 0.0)


@whole("_ctc_loss.Tensor _ctc_loss_backward.Tensor")
def with_lengths_as_lists(operation: Operation, *args: Any) -> Any:
    """The shape of a result depends on their values."""
    names = (argument.name for argument in operation._schema.arguments)
    pairs = zip(names, args, strict=False)
    listed = [x.flatten().tolist() if name.endswith("_lengths") else x for name, x in pairs]
    return operation.overloadpacket.default(*listed)


@whole("_use_cudnn_ctc_loss _use_miopen_ctc_loss")
def use_vendors_kernel(*_: Any) -> bool:
    return False
