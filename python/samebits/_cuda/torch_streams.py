"""CUDA tensors as CuPy arrays and back, and CuPy's work on PyTorch's stream and in its memory."""

import enum
import functools
import sys
import weakref
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import Any, NamedTuple

from .._plans.formats import BFLOAT16

_LEGACY_STREAM = 1  # cudaStreamLegacy. PyTorch calls it 0, which CuPy may take for a thread's own.
_NO_ORDERING = -1  # DLPack's, in a stream's place

# The tensors of bytes that CuPy arrays lie in, by address.
_blocks: weakref.WeakValueDictionary[int, Any] = weakref.WeakValueDictionary()


class Sharing(enum.Enum):
    """Which kinds of array a call has. The kind of its result decides whose stream it runs on."""

    ONLY_TENSORS = enum.auto()
    MIXED_TO_TENSOR = enum.auto()
    MIXED_TO_CUPY = enum.auto()


class _Stream(NamedTuple):
    """The stream protocol, which older PyTorch streams lack."""

    handle: int

    def __cuda_stream__(self) -> tuple[int, int]:
        return 0, self.handle


class _Unordered(NamedTuple):
    """A tensor that DLPack hands over with no event, since `working` orders the streams."""

    tensor: Any

    def __dlpack_device__(self) -> Any:
        return self.tensor.__dlpack_device__()

    def __dlpack__(self, **options: Any) -> Any:
        return self.tensor.__dlpack__(**options | {"stream": _NO_ORDERING})


def _torch_stream(number: int) -> Any:
    handle = sys.modules["torch"].cuda.current_stream(number).cuda_stream
    return sys.modules["cupy"].cuda.Stream.from_external(_Stream(handle or _LEGACY_STREAM))


def _allocate(number: int, size: int) -> Any:
    torch, cuda = sys.modules["torch"], sys.modules["cupy"].cuda
    block = torch.empty(size, dtype=torch.uint8, device=f"cuda:{number}")
    _blocks[block.data_ptr()] = block
    return cuda.MemoryPointer(cuda.UnownedMemory(block.data_ptr(), size, block, number), 0)


@contextmanager
def _as_torch_would(number: int, stream: Any) -> Iterator[None]:
    """One allocator then holds inputs, temporaries and results, and reuses them in stream order."""
    cuda = sys.modules["cupy"].cuda
    previous = cuda.get_current_stream()
    try:
        with stream, cuda.using_allocator(functools.partial(_allocate, number)):
            yield
    finally:
        previous.use()  # leaving a stream's block forgets one that use() had made current


@contextmanager
def _taking_a_turn(working: Any, other: Any) -> Iterator[None]:
    """The work follows what `other` has queued, and precedes what it queues later."""
    working.wait_event(other.record())
    try:
        yield
    finally:
        other.wait_event(working.record())


@contextmanager
def working(number: int, sharing: Sharing) -> Iterator[None]:
    """CuPy follows the device that PyTorch makes current. Its own way to go back would make a
    context on the device that was current before, even on a GPU 0 that the program never uses."""
    cuda = sys.modules["cupy"].cuda
    with sys.modules["torch"].cuda.device(number):
        torchs, cupys = _torch_stream(number), cuda.get_current_stream()
        ordered = sharing is Sharing.ONLY_TENSORS or torchs.ptr == cupys.ptr
        if sharing is Sharing.MIXED_TO_CUPY:
            with nullcontext() if ordered else _taking_a_turn(cupys, torchs):
                yield
        else:
            turn = nullcontext() if ordered else _taking_a_turn(torchs, cupys)
            with turn, _as_torch_would(number, torchs):
                yield


def to_array(tensor: Any) -> Any:
    """It keeps the tensor alive. DLPack would drop a pending negation, so there must be none."""
    torch, cupy = sys.modules["torch"], sys.modules["cupy"]
    with torch.cuda.device(tensor.device.index):
        if tensor.dtype == torch.bfloat16:
            return cupy.from_dlpack(_Unordered(tensor.view(torch.int16))).view(BFLOAT16.dtype)
        return cupy.from_dlpack(_Unordered(tensor))


def from_array(array: Any) -> Any:
    """The array was made while `working` for a tensor.

    DLPack would give a tensor that PyTorch does not own, on which record_stream does nothing.
    """
    torch, item_bytes = sys.modules["torch"], array.dtype.itemsize
    kind = {"dtype": getattr(torch, array.dtype.name), "device": f"cuda:{array.device.id}"}
    if not array.size:
        return torch.empty(array.shape, **kind)
    block = _blocks[array.data.mem.ptr]
    offset = (array.data.ptr - block.data_ptr()) // item_bytes
    strides = [stride // item_bytes for stride in array.strides]
    return torch.empty(0, **kind).set_(block.untyped_storage(), offset, array.shape, strides)
