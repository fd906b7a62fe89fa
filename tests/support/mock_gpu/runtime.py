"""The CUDA runtime, as far as CuPy needs it. Names and arguments are those of CuPy's wrappers."""

# ruff: noqa: N802

import ctypes
import sys
import time

from cupy_backends.cuda.api import runtime as real

from . import machine, memory, streams

_VERSION = 13000
_NO_DEVICE, _INVALID_DEVICE = 100, 101
_MAJOR, _MINOR = 75, 76  # cudaDevAttrComputeCapability…
_UUID_BYTES = 16
_MEMORY_BYTES = 1 << 33
_ATTRIBUTES = {
    real.cudaDevAttrMultiProcessorCount: machine.MULTIPROCESSORS,
    real.cudaDevAttrWarpSize: 32,
    real.cudaDevAttrMaxThreadsPerBlock: 1024,
    real.cudaDevAttrMaxThreadsPerMultiProcessor: 2048,
    real.cudaDevAttrMaxSharedMemoryPerBlock: 48 << 10,
    real.cudaDevAttrMaxGridDimX: 2**31 - 1,
}

_pinned, _events = {}, {}


def driverGetVersion():
    return _VERSION


def getDeviceCount():
    if not machine.plugged_in:
        raise real.CUDARuntimeError(_NO_DEVICE)
    return len(machine.plugged_in)


def getDevice():
    getDeviceCount()
    return machine.current.device


def setDevice(device):
    if not 0 <= device < getDeviceCount():
        raise real.CUDARuntimeError(_INVALID_DEVICE)
    machine.current.device = device
    if device not in machine.contexts:
        machine.contexts.append(device)


def _ensure_context():
    pass


def deviceGetAttribute(attribute, device):
    major, minor = divmod(machine.plugged_in[device], 10)
    capability = {
        _MAJOR: major,
        _MINOR: minor,
    }
    return (_ATTRIBUTES | capability).get(attribute, 0)


def getDeviceProperties(device):
    return {
        "name": b"mock GPU",
        "uuid": bytes(range(device + 1, device + 1 + _UUID_BYTES)),
        "multiProcessorCount": machine.MULTIPROCESSORS,
        "major": deviceGetAttribute(_MAJOR, device),
        "minor": deviceGetAttribute(_MINOR, device),
        "warpSize": _ATTRIBUTES[real.cudaDevAttrWarpSize],
    }


def deviceCanAccessPeer(device, peer):
    return 0


def deviceSynchronize():
    for queue in list(streams.queues.values()):
        if queue.device == getDevice():
            queue.synchronize()


def memGetInfo():
    return _MEMORY_BYTES, _MEMORY_BYTES


def malloc(size):
    stream = sys.modules["cupy"].cuda.get_current_stream()
    return memory.Allocation(size, machine.queue_for(stream.ptr)).start


def free(address):
    memory.allocation_at(address).free()


def hostAlloc(size, flags):
    room = ctypes.create_string_buffer(size)
    _pinned[ctypes.addressof(room)] = room
    return ctypes.addressof(room)


def freeHost(address):
    del _pinned[address]


def pointerGetMemoryType(address):
    return real.memoryTypeDevice if memory.allocation_at(address) else real.memoryTypeUnregistered


def pointerGetAttributes(address):
    allocation = memory.allocation_at(address)
    device = allocation.queue.device if allocation else -1
    return real.PointerAttributes(device, address, 0, pointerGetMemoryType(address))


def memcpyAsync(to, source, size, kind, stream):
    queue = machine.queue_for(stream)
    if kind != real.memcpyHostToDevice:
        memory.use(source, size, queue)
    if kind == real.memcpyDeviceToHost:
        machine.downloads.append(size)
    else:
        memory.use(to, size, queue)
    ctypes.memmove(to, source, size)


def memcpy(to, source, size, kind):
    memcpyAsync(to, source, size, kind, streams.LEGACY_STREAM)
    streamSynchronize(streams.LEGACY_STREAM)


def memsetAsync(address, byte, size, stream):
    memory.use(address, size, machine.queue_for(stream))
    ctypes.memset(address, byte, size)


def memset(address, byte, size):
    memsetAsync(address, byte, size, streams.LEGACY_STREAM)


def streamCreateWithPriority(flags, priority):
    stream = machine.new_handle()
    machine.stream_devices[stream] = getDevice()
    return stream


def streamDestroy(stream):
    pass


def streamIsCapturing(stream):
    return 0


def streamSynchronize(stream):
    streams.queue(machine.stream_devices.get(stream, getDevice()), stream).synchronize()


def streamWaitEvent(stream, event, flags=0):
    machine.queue_for(stream).wait(_events[event][0])


def eventCreateWithFlags(flags):
    return machine.new_handle()


def eventDestroy(event):
    _events.pop(event, None)


def eventRecord(event, stream):
    _events[event] = machine.queue_for(stream).record(), time.perf_counter()


def eventQuery(event):
    return 0


def eventSynchronize(event):
    streams.Queue.host |= _events[event][0]


def eventElapsedTime(start, end):
    return 1000 * (_events[end][1] - _events[start][1])
