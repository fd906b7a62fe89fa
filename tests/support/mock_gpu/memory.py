"""The devices' memory. An allocation has exactly its size, and remembers who used it last."""

import collections
import ctypes

from . import simulator
from .errors import MisuseError

_ALIGNMENT = 256  # cudaMalloc's
_MOST_BYTES = 1 << 32
_QUARANTINED = 64

hazards = []  # what went wrong where no exception could be raised
_allocations = {}
_quarantine = collections.deque(maxlen=_QUARANTINED)  # so that a stale pointer finds nothing new


class Allocation:
    def __init__(self, size, queue):
        if size > _MOST_BYTES:
            raise MemoryError(f"the device cannot allocate {size} bytes")
        self._room = ctypes.create_string_buffer(size + 2 * _ALIGNMENT)
        self.start = -(-ctypes.addressof(self._room) // _ALIGNMENT) * _ALIGNMENT
        self.size, self.queue, self._last_use = size, queue, (queue, 0)
        simulator.library().add_allocation(self.start, size)
        _allocations[self.start] = self

    def use(self, queue):
        if queue.device != self.queue.device:
            raise MisuseError("an array was used outside its device")
        if not queue.follows(*self._last_use):
            raise MisuseError(f"{queue} used an array without waiting for {self._last_use[0]}")
        self._last_use = queue.step()

    def free(self):
        """A pool would hand it out again at once, on the stream that it was allocated for."""
        if not self.queue.follows(*self._last_use):
            hazards.append(f"{self.queue} may reuse memory that {self._last_use[0]} is using")
        simulator.library().remove_allocation(self.start)
        _quarantine.append(_allocations.pop(self.start))


def allocation_at(address):
    return _allocations.get(simulator.library().allocation_at(address))


def use(address, size, queue):
    allocation = allocation_at(address)
    if not allocation or address + size > allocation.start + allocation.size:
        raise MisuseError("a copy is out of bounds, or to freed memory")
    allocation.use(queue)
