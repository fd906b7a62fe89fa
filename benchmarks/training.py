"""A training step under samebits.torch.reproducible(), as time over plain PyTorch's."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import samebits as sb

from .timing import best_seconds

WIDTH = 1024
CLASSES = 10
ROUNDS = 5


def _cases() -> Iterator[tuple[str, Any, Any, Any]]:
    import torch
    from torch import nn, optim

    def mlp() -> nn.Module:
        hidden = [layer for _ in range(3) for layer in (nn.Linear(WIDTH, WIDTH), nn.ReLU())]
        return nn.Sequential(*hidden, nn.Linear(WIDTH, CLASSES))

    for batch in (64, 256, 1024):
        for optimizer in (optim.SGD, optim.Adam):
            name = f"MLP of width {WIDTH}, batch {batch}, {optimizer.__name__}"
            yield name, mlp(), optimizer, torch.randn(batch, WIDTH)

    blocks = [
        layer
        for inputs, outputs in ((3, 32), (32, 64))
        for layer in (nn.Conv2d(inputs, outputs, 3, padding=1), nn.BatchNorm2d(outputs), nn.ReLU())
    ]
    cnn = nn.Sequential(*blocks, nn.MaxPool2d(8), nn.Flatten(), nn.Linear(64 * 4 * 4, CLASSES))
    yield "CNN, 16 images of 32², Adam", cnn, optim.Adam, torch.randn(16, 3, 32, 32)

    layer = nn.TransformerEncoderLayer(256, 4, WIDTH, activation="gelu", batch_first=True)
    encoder = nn.Sequential(layer, nn.Flatten(), nn.Linear(64 * 256, CLASSES))
    yield "transformer layer, 8 × 64 × 256, AdamW", encoder, optim.AdamW, torch.randn(8, 64, 256)


def _step(model: Any, optimizer: Any, x: Any) -> None:
    import torch

    optimizer.zero_grad()
    labels = torch.arange(len(x)) % CLASSES
    torch.nn.functional.cross_entropy(model(x), labels).backward()  # type: ignore[no-untyped-call]
    optimizer.step()


def _reproducibly(step: Callable[[], None], matmul: Any) -> None:
    with sb.torch.reproducible(matmul=matmul):
        step()


def rows() -> Iterator[list[str]]:
    import torch

    torch.set_num_threads(1)
    torch.manual_seed(0)
    yield ["a float32 training step, as time over PyTorch's", "fixed matmul", "exact matmul"]
    for name, model, optimizer, x in _cases():
        # So small a rate keeps the gradients from dying away into subnormals, which are slow.
        step = partial(_step, model, optimizer(model.parameters(), lr=1e-6), x)
        ours = [partial(_reproducibly, step, matmul) for matmul in ("fixed", "exact")]
        *times, theirs = best_seconds([*ours, step], ROUNDS)
        yield [name, *(f"{time / theirs:.1f}" for time in times)]
