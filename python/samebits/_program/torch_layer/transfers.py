"""Keeps track of collectives that are under way.

What follows the arrival of the bytes runs on the program's thread, when it waits. The back end's
own threads are outside the mode, so no arithmetic may be left to them.
"""

import collections
import contextlib
import datetime
import threading
import weakref
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor
from torch._C._distributed_c10d import ProcessGroup, Work

from .context import unrouted

_NO_TIMEOUT = datetime.timedelta(0)


class Transfer:
    """Bytes on their way, and what remains to be done once they are here."""

    def __init__(self, work: Work, finish: Callable[[], Any] = lambda: None) -> None:
        self.rest: tuple[Work, Callable[[], Any]] | None = (work, finish)
        self._lock = threading.Lock()

    def has_arrived(self) -> bool:
        rest = self.rest
        return rest is None or rest[0].is_completed()

    def complete(self, timeout: datetime.timedelta = _NO_TIMEOUT) -> None:
        with self._lock, unrouted():
            if self.rest:
                work, finish = self.rest
                work.wait(timeout)
                finish()
                self.rest = None


_under_way = weakref.WeakKeyDictionary[ProcessGroup, list[Transfer]]()


class Collective:
    """The transfers of one call, after the group's earlier ones: a barrier may serve as a wait."""

    def __init__(self, group: ProcessGroup, transfers: list[Transfer]) -> None:
        earlier = [transfer for transfer in _under_way.get(group, []) if transfer.rest]
        self._transfers = _under_way[group] = earlier + transfers

    def has_arrived(self) -> bool:
        return all(transfer.has_arrived() for transfer in self._transfers)

    def wait(self, timeout: datetime.timedelta = _NO_TIMEOUT) -> bool:
        for transfer in self._transfers:
            transfer.complete(timeout)
        return True


# PyTorch's own callers, such as DDP, hold only the C++ half of a Handle, and soon call it. This
# keeps the Python half until then. It has a limit, since a program may drop a handle unused.
_unclaimed = collections.deque["Handle"](maxlen=64)


class Handle(Work):
    """What the program gets for a collective, in place of the back end's own `Work`."""

    def __init__(self, collective: Collective, results: list[Tensor]) -> None:
        super().__init__()
        self._collective, self._results = collective, results
        _unclaimed.append(self)

    def wait(self, timeout: datetime.timedelta = _NO_TIMEOUT) -> bool:
        with contextlib.suppress(ValueError):
            _unclaimed.remove(self)
        return self._collective.wait(timeout)

    def is_completed(self) -> bool:
        return self._collective.has_arrived() and self.wait()

    def result(self) -> list[Tensor]:
        self.wait()
        return self._results

    def get_future(self) -> Any:
        """It is complete, so that callbacks run at once, on the program's thread."""
        results = self.result()
        devices = {tensor.device for tensor in results if not tensor.is_cpu}
        if results and not devices:
            return torch._C.fork(lambda: results)  # its value is a C++ list, as a C++ hook needs
        future = torch.futures.Future[list[Tensor]](devices=list(devices))
        future.set_result(results)
        return future
