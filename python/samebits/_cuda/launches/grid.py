"""What launches need of a GPU, and the sums that size them."""

from collections.abc import Callable, Iterable
from types import ModuleType
from typing import Any, NamedTuple, Protocol

import numpy as np

from ..nvrtc import Source

WARP_LANES = 32


class LaunchShape(NamedTuple):
    block_threads: int  # a power of two, from 32 to 256
    most_blocks: int  # every kernel strides over what is left
    resident_blocks: int  # about how many fill the device

    @property
    def resident_threads(self) -> int:
        return self.resident_blocks * self.block_threads


class Queue(Protocol):
    """A GPU, or a script that is being recorded."""

    @property
    def shape(self) -> LaunchShape: ...
    def kernel(self, source: Source, name: str) -> Callable[..., None]: ...


class Launcher(Queue, Protocol):
    xp: ModuleType

    def expect(self, sources: Iterable[Source], later: Iterable[Source] = ()) -> None: ...
    def to_host(self, array: Any) -> np.ndarray[Any, Any]: ...
    def from_host(self, array: np.ndarray[Any, Any]) -> Any: ...


def divide_up(a: int, b: int) -> int:
    return -(-a // b)


def power_of_two_from(n: int) -> int:
    return 1 << (max(n, 1) - 1).bit_length()


def launch(
    queue: Queue, source: Source, kernel: str, threads: int, *arguments: object, block: int = 0
) -> None:
    """Queues the kernel on the current stream, perhaps with fewer threads than were asked for.

    An argument is a device array, None for a null pointer, a NumPy scalar, or a struct by value.
    """
    block_threads, most_blocks, _ = queue.shape
    block = block or block_threads
    if threads:  # CuPy would run one block
        grid = (min(divide_up(threads, block), most_blocks),)
        queue.kernel(source, kernel)(grid, (block,), arguments)
