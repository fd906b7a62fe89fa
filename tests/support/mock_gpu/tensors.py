"""CUDA tensors for a PyTorch that has none: real tensors, in the mock's memory.

Views, negation, storage and the whole of Tensor.__dlpack__ are PyTorch's own.
"""

import contextlib
import ctypes
import dataclasses
import math
import types
import weakref

import torch

from samebits._interop import foreign

from . import machine, memory, streams

_real_empty = torch.empty
_DLPACK_CUDA = 2
_DEVICE_OFFSETS = {"dltensor": 8, "dltensor_versioned": 40}  # in a capsule's struct
_capsule_pointer = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)
_streams = {}  # the current one, by device


class CudaTensor(torch.Tensor):
    @property
    def device(self):
        return torch.device("cuda", self._number)

    @classmethod
    def __torch_function__(cls, function, types, args=(), kwargs=None):
        result = super().__torch_function__(function, types, args, kwargs)
        if isinstance(result, cls):
            result._number = next(a._number for a in args if isinstance(a, cls))
        return result

    def __dlpack__(self, **options):
        capsule = super().__dlpack__(**options)
        name = repr(capsule).split('"')[1]
        device = _capsule_pointer(capsule, name.encode()) + _DEVICE_OFFSETS[name]
        (ctypes.c_int32 * 2).from_address(device)[:] = _DLPACK_CUDA, self._number
        return capsule

    def use(self):
        """Its contents, for work on PyTorch's current stream."""
        plain = self.as_subclass(torch.Tensor)
        if plain.numel():
            memory.allocation_at(plain.data_ptr()).use(_current_stream(self._number).queue)
        return plain

    def resolve_neg(self):
        return upload(self.use().resolve_neg(), self._number) if self.is_neg() else self

    def cpu(self):
        copy = self.use().clone()
        _current_stream(self._number).queue.synchronize()
        return copy


@dataclasses.dataclass
class Stream:
    """Like those of older releases, it lacks __cuda_stream__."""

    cuda_stream: int = dataclasses.field(default_factory=machine.new_handle)
    number: int = dataclasses.field(default_factory=lambda: machine.current.device)

    @property
    def queue(self):
        return streams.queue(self.number, self.cuda_stream)

    def wait_event(self, event):
        self.queue.wait(event.seen)


class _Event:
    def record(self, stream):
        self.seen = stream.queue.record()


def _current_stream(device=None):
    number = machine.current.device if device is None else device
    return _streams.get(number, Stream(0, number))


@contextlib.contextmanager
def _on_device(number):
    """Unlike CuPy's, it makes no context on the device that it goes back to."""
    previous, machine.current.device = machine.current.device, number
    try:
        yield
    finally:
        machine.current.device = previous


@contextlib.contextmanager
def _on_stream(stream):
    previous, _streams[stream.number] = _current_stream(stream.number), stream
    try:
        yield
    finally:
        _streams[stream.number] = previous


def _empty(size, *, dtype=None, device="cpu"):
    place = torch.device(device)
    if place.type != "cuda":
        return _real_empty(size, dtype=dtype, device=device)
    count = size if isinstance(size, int) else math.prod(size)
    if count:
        held = memory.Allocation(count * dtype.itemsize, _current_stream(place.index).queue)
        buffer = (ctypes.c_char * held.size).from_address(held.start)
        weakref.finalize(buffer, held.free)
        plain = torch.frombuffer(buffer, dtype=dtype).reshape(size)
    else:
        plain = _real_empty(size, dtype=dtype)
    tensor = plain.as_subclass(CudaTensor)
    tensor._number = place.index
    return tensor


def upload(tensor, number=0):
    fresh = _empty(tensor.shape, dtype=tensor.dtype, device=f"cuda:{number}")
    fresh.use().copy_(tensor)
    return fresh


def install(monkeypatch):
    replacements = types.SimpleNamespace(
        current_device=lambda: machine.current.device,
        current_stream=_current_stream,
        default_stream=lambda: Stream(0),
        device=_on_device,
        stream=_on_stream,
        Event=_Event,
        ExternalStream=Stream,
        Stream=Stream,
    )
    for name, replacement in vars(replacements).items():
        monkeypatch.setattr(torch.cuda, name, replacement)
    monkeypatch.setattr(torch, "empty", _empty)
    # A real one is a plain Tensor. This subclass would be refused for its __torch_function__.
    as_plain = (__name__, CudaTensor.__name__, foreign.Kind.TENSOR)
    monkeypatch.setattr(foreign, "_BARE", (as_plain, *foreign._BARE))
