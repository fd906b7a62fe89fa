"""Recurrent layers, by the formulas in PyTorch's documentation, a time step at a time."""

import functools
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import linear

from ..definitions import composite

State = tuple[Tensor, ...]
# Takes the input's and the hidden state's share of the gates, and the state.
Cell = Callable[[Tensor, Tensor, State], State]


def _lstm(from_input: Tensor, from_hidden: Tensor, state: State) -> State:
    entry, forget, candidate, output = (from_input + from_hidden).chunk(4, -1)
    memory = forget.sigmoid() * state[1] + entry.sigmoid() * candidate.tanh()
    return output.sigmoid() * memory.tanh(), memory


def _gru(from_input: Tensor, from_hidden: Tensor, state: State) -> State:
    inputs, hiddens = from_input.chunk(3, -1), from_hidden.chunk(3, -1)
    reset, update = (inputs[0] + hiddens[0]).sigmoid(), (inputs[1] + hiddens[1]).sigmoid()
    candidate = (inputs[2] + reset * hiddens[2]).tanh()
    return (candidate + update * (state[0] - candidate),)


_CELLS: dict[str, Cell] = {
    "lstm": _lstm,
    "gru": _gru,
    "rnn_tanh": lambda from_input, from_hidden, _: ((from_input + from_hidden).tanh(),),
    "rnn_relu": lambda from_input, from_hidden, _: ((from_input + from_hidden).relu(),),
}


def _as_state(hidden: Any) -> State:
    return (hidden,) if isinstance(hidden, Tensor) else tuple(hidden)


def _single_step(
    cell: Cell,
    x: Tensor,
    hidden: Any,
    input_weight: Tensor,
    hidden_weight: Tensor,
    input_bias: Tensor | None = None,
    hidden_bias: Tensor | None = None,
) -> Any:
    state = _as_state(hidden)
    if any(part.shape != (len(x), hidden_weight.shape[1]) for part in state):
        shapes = ", ".join(str(tuple(part.shape)) for part in state)
        raise RuntimeError(f"the hidden state is {shapes}, not {len(x), hidden_weight.shape[1]}")
    from_hidden = linear(state[0], hidden_weight, hidden_bias)
    state = cell(linear(x, input_weight, input_bias), from_hidden, state)
    return state if len(state) > 1 else state[0]


def _sweep(
    cell: Cell,
    x: Tensor,
    batches: list[int],
    state: State,
    parameters: list[Tensor],
    has_biases: bool,
    backwards: bool,
) -> tuple[Tensor, State]:
    """One layer in one direction. At each time, only the first `batch` sequences are running."""
    input_bias, hidden_bias = parameters[2:4] if has_biases else (None, None)
    projection = parameters[-1] if len(parameters) % 2 else None
    steps, outputs = linear(x, parameters[0], input_bias).split_with_sizes(batches), []
    for step in reversed(steps) if backwards else steps:
        running = tuple(part[: len(step)] for part in state)
        running = cell(step, linear(running[0], parameters[1], hidden_bias), running)
        if projection is not None:
            running = (linear(running[0], projection), *running[1:])
        outputs.append(running[0])
        state = tuple(
            new if len(new) == len(old) else torch.cat([new, old[len(new) :]])
            for new, old in zip(running, state, strict=True)
        )
    return torch.cat(outputs[::-1] if backwards else outputs), state


def _layers(
    cell: Cell,
    x: Tensor,
    batches: Any,
    hidden: Any,
    parameters: list[Tensor],
    has_biases: bool,
    layers: int,
    dropout: float,
    training: bool,
    bidirectional: bool,
) -> State:
    """x is packed: the rows of each time step in turn."""
    batches = batches.tolist() if isinstance(batches, Tensor) else batches
    directions, finals = 1 + bidirectional, []
    each = len(parameters) // (layers * directions)
    for layer in range(layers):
        x, outputs = torch.dropout(x, dropout, training) if layer else x, []
        for direction in range(directions):
            i = layer * directions + direction
            start = tuple(part[i] for part in _as_state(hidden))
            own = parameters[i * each : (i + 1) * each]
            output, final = _sweep(cell, x, batches, start, own, has_biases, direction == 1)
            outputs.append(output)
            finals.append(final)
        x = torch.cat(outputs, 1)
    return x, *map(torch.stack, zip(*finals, strict=True))


def _padded_layers(cell: Cell, x: Tensor, *arguments: Any) -> State:
    *options, batch_first = arguments
    x = x.transpose(0, 1) if batch_first else x
    if not len(x):
        raise RuntimeError("Expected sequence length to be larger than 0 in RNN")
    y, *finals = _layers(cell, x.flatten(0, 1), [x.shape[1]] * len(x), *options)
    y = y.view(*x.shape[:2], y.shape[1])
    return y.transpose(0, 1) if batch_first else y, *finals


for _name, _cell in _CELLS.items():
    composite(f"{_name}_cell")(functools.partial(_single_step, _cell))
    composite(f"{_name}.data")(functools.partial(_layers, _cell))
    composite(f"{_name}.input")(functools.partial(_padded_layers, _cell))
