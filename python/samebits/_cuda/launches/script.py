"""The launches of a call, recorded once and played for every call with the same layouts.

A script is recorded with placeholders for addresses. Each stands for the value in a slot, plus an
offset. Slot 0 is the script's own scratch memory, and the others are given when it is played.
"""

import functools
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from ..._core import ffi
from ..nvrtc import Source
from .grid import Launcher, divide_up, launch
from .sources import WORD
from .structs import Address, Struct, Value, by_value

_SLOT_SPAN = 1 << 58  # no array reaches half as far
_SCRATCH_SLOT = 0
_ALIGNMENT = 256  # cudaMalloc's
_WORD_BYTES = 8


def placeholder(slot: int) -> Address:
    return (slot + 1) * _SLOT_SPAN


@functools.cache
def _address_offsets(ctype: Any) -> list[int]:
    """Of the pointers in a C type, and of the addresses of its views."""
    if ctype.cname == "sb_view":
        return [ffi.offsetof(ctype, "address")]
    if ctype.kind == "struct":
        parts = [(field.offset, field.type) for _, field in ctype.fields]
    elif ctype.kind == "array":
        parts = [(i * ffi.sizeof(ctype.item), ctype.item) for i in range(ctype.length)]
    else:
        return [0] if ctype.kind == "pointer" else []
    return [start + offset for start, part in parts for offset in _address_offsets(part)]


class Script:
    """It takes the GPU's place in `launch`, where an argument may then also be a placeholder, or a
    pointer to a struct. Playing writes to it, so only one caller may hold it at a time."""

    def __init__(self, gpu: Launcher) -> None:
        self.shape, self._gpu = gpu.shape, gpu
        self._reserved = self._scratch_bytes = 0
        self._arguments: dict[bytes, Value] = {}
        self._patches: list[tuple[memoryview, int, int, int]] = []
        self._recording: list[tuple[Source, str, Any, Any, tuple[Any, ...]]] = []
        self._launches: list[tuple[Callable[..., None], Any, Any, tuple[Any, ...]]] = []

    def reserve(self, size: int) -> Address:
        """So many bytes of scratch memory."""
        start = divide_up(self._reserved, _ALIGNMENT) * _ALIGNMENT
        self._reserved = start + size
        self._scratch_bytes = max(self._scratch_bytes, self._reserved)
        return placeholder(_SCRATCH_SLOT) + start

    @contextmanager
    def releasing(self) -> Iterator[None]:
        """What is reserved inside this can be reserved again afterwards."""
        before = self._reserved
        yield
        self._reserved = before

    def scalar(self, *words: Address | float) -> Address:
        """Scratch memory that holds these words. Each is a slot's value, or a float64."""
        place = self.reserve(len(words) * _WORD_BYTES)
        for i, word in enumerate(words):
            given = word if isinstance(word, int) else np.array([word]).view(np.intp)
            launch(self, WORD, "sb_set_word", 1, place + i * _WORD_BYTES, given, block=1)
        return place

    def _patched(self, value: Value, offsets: list[int]) -> Value:
        """A copy, which launches with the same argument share."""
        content = value.tobytes()
        if content not in self._arguments:
            memory = bytearray(content)
            self._arguments[content] = np.frombuffer(memory, value.dtype)
            words = memoryview(memory).cast("q")
            for place in (offset // _WORD_BYTES for offset in offsets):
                if address := words[place]:
                    slot = round(address / _SLOT_SPAN) - 1
                    self._patches.append((words, place, slot, address - placeholder(slot)))
        return self._arguments[content]

    def _recorded(self, argument: Struct | Address | Value | None) -> Value | None:
        if isinstance(argument, int):
            return self._patched(np.array([argument], np.intp), [0])
        if isinstance(argument, ffi.CData):
            return self._patched(by_value(argument), _address_offsets(ffi.typeof(argument).item))
        return argument

    def kernel(self, source: Source, name: str) -> Callable[..., None]:
        def record(grid: tuple[int], block: tuple[int], arguments: tuple[Any, ...]) -> None:
            recorded = tuple(map(self._recorded, arguments))
            self._recording.append((source, name, grid, block, recorded))

        return record

    def load(self) -> "Script":
        """Ends the recording, and gets its kernels."""
        self._gpu.expect(source for source, *_ in self._recording)
        self._launches = [
            (self._gpu.kernel(source, name), grid, block, arguments)
            for source, name, grid, block, arguments in self._recording
        ]
        return self

    def play(self, *given: int) -> None:
        """Queues the launches, with these values in the slots from 1 on."""
        scratch = self._gpu.xp.cuda.alloc(self._scratch_bytes) if self._scratch_bytes else None
        values = (0 if scratch is None else scratch.ptr, *given)
        for words, place, slot, offset in self._patches:
            words[place] = values[slot] + offset
        for kernel, grid, block, arguments in self._launches:
            kernel(grid, block, arguments)
