"""Lets every device draw from a CPU generator, so that a seed gives the same values on each."""

import contextlib
from collections.abc import Iterator

import torch
from torch import Generator, Tensor

_OFFSET_STEP = 4  # a CUDA generator's offset is a multiple of this; here each step is one draw
_LANDMARK = 4  # this many draws in a row identify a place in the stream
_DRAWS_AT_ONCE = 1 << 20
_MOST_MIRRORS = 64

# CPU generators that need no winding forward, by their seed and the number of draws so far.
_mirrors: dict[tuple[int, int], Generator] = {}


def _resolved(generator: Generator | None, device: torch.device) -> Generator:
    """After torch.manual_seed, all devices share the CPU's default generator.

    So values do not depend on which of a program's tensors lie on a GPU.
    """
    if generator is not None or device.type != "cuda":
        return generator or torch.default_generator
    torch.cuda.init()  # type: ignore[no-untyped-call]
    index = torch.cuda.current_device() if device.index is None else device.index
    own, shared = torch.cuda.default_generators[index], torch.default_generator
    return shared if own.initial_seed() == shared.initial_seed() else own


def _draw(generator: Generator, count: int) -> Tensor:
    return torch.empty(count, dtype=torch.int32, device="cpu").random_(generator=generator)


def _distance(start: Generator, end: Generator) -> int:
    """The number of draws from one state to a later one, which PyTorch's kernels do not tell."""
    landmark, count = _draw(end.clone_state(), _LANDMARK), 2 * _LANDMARK
    while True:
        windows = _draw(start.clone_state(), count).unfold(0, _LANDMARK, 1)
        if len(places := (windows == landmark).all(1).nonzero()):
            return int(places[0])
        count *= 2


@contextlib.contextmanager
def on_host(generator: Generator | None, device: torch.device) -> Iterator[Generator]:
    """A CUDA generator is mirrored by a CPU one with its seed, and its offset counts the draws."""
    generator = _resolved(generator, device)
    if generator.device.type == "cpu":
        yield generator
        return
    seed, draws = generator.initial_seed(), generator.get_offset() // _OFFSET_STEP
    mirror = _mirrors.pop((seed, draws), None)
    if mirror is None:
        mirror = Generator().manual_seed(seed)
        for done in range(0, draws, _DRAWS_AT_ONCE):
            _draw(mirror, min(_DRAWS_AT_ONCE, draws - done))
    start = mirror.clone_state()
    yield mirror
    draws += _distance(start, mirror)
    generator.set_offset(draws * _OFFSET_STEP)
    if len(_mirrors) >= _MOST_MIRRORS:
        _mirrors.clear()
    _mirrors[seed, draws] = mirror
