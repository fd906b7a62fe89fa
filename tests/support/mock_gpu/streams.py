"""Work runs at once, and is checked as if it had been queued on a stream."""

import collections

LEGACY_STREAM = 1


class Queue:
    """A stream. `seen` counts, for each stream, the steps that precede this one's next step."""

    host = collections.Counter()  # noqa: RUF012 - the steps that the host has waited for

    def __init__(self, device, handle):
        self.device, self.handle, self.seen = device, handle, collections.Counter()

    def __repr__(self):
        return f"stream {self.handle} of device {self.device}"

    def step(self):
        self.seen[self] += 1
        return self, self.seen[self]

    def follows(self, other, step):
        return max(self.seen[other], Queue.host[other]) >= step

    def record(self):
        return self.seen.copy()

    def wait(self, event):
        self.seen |= event

    def synchronize(self):
        Queue.host |= self.seen


queues = {}


def queue(device, handle):
    """No stream waits for another unless it is told to, as with PyTorch's."""
    place = (device, handle or LEGACY_STREAM)
    if place not in queues:
        queues[place] = Queue(*place)
    return queues[place]
