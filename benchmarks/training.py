"""PyTorch's work under samebits.torch.reproducible(), as time over plain PyTorch's."""

import importlib.util
from collections.abc import Iterator
from functools import partial
from typing import Any

import samebits as sb

from .timing import Call, best_seconds

WIDTH = 1024
CLASSES = 10
ROUNDS = 5
RATE = 1e-6  # so small that the gradients do not die away into subnormals, which are slow

# SmolLM2-135M, with a fifth of its layers and of its vocabulary.
LANGUAGE_MODEL = {
    "hidden_size": 576,
    "intermediate_size": 1536,
    "num_attention_heads": 9,
    "num_key_value_heads": 3,
    "num_hidden_layers": 6,
    "vocab_size": 9830,
    "tie_word_embeddings": True,
}
PROMPT, NEW_TOKENS, TRAINING_TOKENS = 4, 16, 128


def _training(model: Any, kind: Any, x: Any) -> Call:
    import torch

    optimizer, labels = kind(model.parameters(), lr=RATE), torch.arange(len(x)) % CLASSES

    def step() -> None:
        optimizer.zero_grad()
        torch.nn.functional.cross_entropy(model(x), labels).backward()  # type: ignore[no-untyped-call]
        optimizer.step()

    return step


def _float32_cases() -> Iterator[tuple[str, Call]]:
    import torch
    from torch import nn, optim

    def mlp(width: int, depth: int) -> nn.Module:
        hidden = [layer for _ in range(depth) for layer in (nn.Linear(width, width), nn.ReLU())]
        return nn.Sequential(*hidden, nn.Linear(width, CLASSES))

    for width, depth, batch in ((32, 2, 16), (WIDTH, 3, 64), (WIDTH, 3, 1024)):
        for kind in (optim.SGD, optim.Adam):
            name = f"train an MLP of width {width}, batch {batch}, {kind.__name__}"
            yield name, _training(mlp(width, depth), kind, torch.randn(batch, width))

    blocks = [
        layer
        for inputs, outputs in ((3, 32), (32, 64))
        for layer in (nn.Conv2d(inputs, outputs, 3, padding=1), nn.BatchNorm2d(outputs), nn.ReLU())
    ]
    cnn = nn.Sequential(*blocks, nn.MaxPool2d(8), nn.Flatten(), nn.Linear(64 * 4 * 4, CLASSES))
    images = torch.randn(16, 3, 32, 32)
    yield "train a CNN, 16 images of 32², Adam", _training(cnn, optim.Adam, images)

    layer = nn.TransformerEncoderLayer(256, 4, WIDTH, activation="gelu", batch_first=True)
    encoder = nn.Sequential(layer, nn.Flatten(), nn.Linear(64 * 256, CLASSES))
    step = _training(encoder, optim.AdamW, torch.randn(8, 64, 256))
    yield "train a transformer layer, 8 × 64 × 256, AdamW", step

    attend = partial(nn.functional.scaled_dot_product_attention, is_causal=True)
    name = "causal attention, 4 heads of 64, 4,096 tokens"
    yield name, partial(attend, *torch.randn(3, 1, 4, 4096, 64))


def _bfloat16_cases() -> Iterator[tuple[str, Call]]:
    import torch

    width = LANGUAGE_MODEL["hidden_size"]
    layer = torch.nn.Linear(width, width).bfloat16().requires_grad_(False)
    token = torch.randn(1, 1, width).bfloat16()
    yield f"one token through a bfloat16 linear layer of width {width}", partial(layer, token)
    if not importlib.util.find_spec("transformers"):
        return
    transformers = importlib.import_module("transformers")
    model = transformers.LlamaForCausalLM(transformers.LlamaConfig(**LANGUAGE_MODEL)).bfloat16()
    text = torch.randint(LANGUAGE_MODEL["vocab_size"], (1, TRAINING_TOKENS))
    optimizer = torch.optim.AdamW(model.parameters(), lr=RATE)
    lengths = dict.fromkeys(("min_new_tokens", "max_new_tokens"), NEW_TOKENS)
    decode = partial(model.generate, text[:, :PROMPT], pad_token_id=0, **lengths)

    def fine_tune() -> None:
        optimizer.zero_grad()
        model(text, labels=text).loss.backward()
        optimizer.step()

    yield f"decode {NEW_TOKENS} tokens with a bfloat16 language model", decode
    yield f"fine-tune it on {TRAINING_TOKENS} tokens, AdamW", fine_tune


def _seconds(call: Call, matmul: Any) -> float:
    with sb.torch.reproducible(matmul=matmul):
        return best_seconds([call], ROUNDS)[0]


def rows() -> Iterator[list[str]]:
    import torch

    torch.set_num_threads(1)
    torch.manual_seed(0)
    cases = dict([*_float32_cases(), *_bfloat16_cases()])
    # These come first, since a block leaves kernels behind that slow plain PyTorch a little.
    theirs = {name: best_seconds([call], ROUNDS)[0] for name, call in cases.items()}
    yield ["PyTorch, as time over its own", "fixed matmul", "exact matmul"]
    for name, call in cases.items():
        ratios = (_seconds(call, matmul) / theirs[name] for matmul in ("fixed", "exact"))
        yield [name, *(f"{ratio:.1f}" for ratio in ratios)]
