"""The cards, which of them is current, and a log of what they were asked to do."""

import itertools
import os
import threading
from typing import NamedTuple

from . import streams
from .errors import MisuseError

# The compute capability of each. NVRTC has one code generator for sm_90, and another for sm_120.
CARDS = tuple(map(int, os.environ.get("MOCK_GPU_CARDS", "90,90,120").split(",")))
MULTIPROCESSORS = 2


class Launched(NamedTuple):
    kernel: str
    device: int
    stream: int
    module: object


class _Thread(threading.local):
    device = 0


current = _Thread()
plugged_in = []  # CARDS, or none
contexts = []  # the devices that the runtime was told to use
launches = []
downloads = []  # the bytes of each copy to the host
stream_devices = {}
new_handle = itertools.count(0x100).__next__


def clear_logs():
    for log in (contexts, launches, downloads):
        log.clear()


def queue_for(stream):
    if stream_devices.get(stream, current.device) != current.device:
        raise MisuseError("a stream was used outside its device")
    return streams.queue(current.device, stream)
