"""The CUDA back end: CuPy holds the arrays, and loads and launches our kernels."""

import functools
import importlib
from contextlib import AbstractContextManager
from types import ModuleType
from typing import Any

import numpy as np

from . import _kernel_cache, _nvrtc
from ._device import Device
from ._formats import Format
from ._nvrtc import Source
from ._nvrtc import UnavailableError as UnavailableError
from ._plan import CONVERT, Function, MapPlan, ReducePlan

BLOCK_THREADS = 128
MOST_BLOCKS = 1 << 13  # every kernel strides over what is left

# Threads share an output only if there are too few outputs to fill the device.
MANY_OUTPUTS = 1 << 12
LEAST_PART_TERMS = 1 << 8
MOST_PARTS = 1 << 16  # over all outputs
SHARED_TOTAL_BYTES = 1280  # room for an sb_shared_total

REDUCE_SOURCE = Source.of("reduce.cu", {"SB_SHARED_TOTAL_BYTES": SHARED_TOTAL_BYTES})


def map_source(function: Function, format: Format) -> Source:
    macros: dict[str, object] = {"SB_KERNEL_FORMAT": format.code}
    if function is not CONVERT:
        macros["SB_KERNEL_LANES"] = f"sb_{function.name}_lanes"
        macros["SB_KERNEL_FIRST"] = f"SB_FIRST_{len(function.arguments)}"
    return Source.of("map.cu", macros)


def _cupy() -> ModuleType:
    try:
        return importlib.import_module("cupy")
    except ImportError as error:
        raise UnavailableError("CuPy is missing: pip install 'samebits[cuda]'") from error


def _by_value(plan: MapPlan | ReducePlan) -> np.ndarray[Any, Any]:
    """CuPy passes a structured array of one item as a struct."""
    packed = plan.pack()
    return np.frombuffer(packed, [("words", np.uint64, (len(packed) // 8,))]).copy()


def _part_terms(plan: ReducePlan) -> int:
    """A power of two, so that a part of a fixed sum is a subtree."""
    needed = max(-(-plan.terms // (MOST_PARTS // plan.outputs)), LEAST_PART_TERMS)
    return 1 << (needed - 1).bit_length()


class Gpu(Device):
    def __init__(self, number: int) -> None:
        self.name = f"cuda:{number}"
        self.xp = _cupy()
        self._number = number
        self._target = _nvrtc.target_for(int(self.xp.cuda.Device(number).compute_capability))
        self._modules: dict[Source, Any] = {}

    def current(self) -> AbstractContextManager[object]:
        device: AbstractContextManager[object] = self.xp.cuda.Device(self._number)
        return device

    def address(self, array: Any) -> int:
        return int(array.data.ptr)

    def to_host(self, array: Any) -> np.ndarray[Any, Any]:
        return np.asarray(array.get())

    def facts(self) -> dict[str, str]:
        runtime = self.xp.cuda.runtime
        return {
            "gpu": runtime.getDeviceProperties(self._number)["name"].decode(),
            "driver": str(runtime.driverGetVersion()),
            "cupy": self.xp.__version__,
            "compiler": f"NVRTC {_nvrtc.version()}",
            "target": self._target,
        }

    def _launch(self, source: Source, kernel: str, threads: int, *arguments: object) -> None:
        if source not in self._modules:
            path = _kernel_cache.binary(source, self._target)
            self._modules[source] = self.xp.RawModule(path=str(path))
        blocks = min(-(-threads // BLOCK_THREADS), MOST_BLOCKS)
        self._modules[source].get_function(kernel)((blocks,), (BLOCK_THREADS,), arguments)

    def map(self, plan: MapPlan) -> None:
        self._launch(map_source(plan.function, plan.format), "sb_map", plan.size, _by_value(plan))

    def reduce(self, plan: ReducePlan) -> None:
        packed = _by_value(plan)
        if plan.outputs >= MANY_OUTPUTS or plan.terms <= LEAST_PART_TERMS:
            self._launch(REDUCE_SOURCE, "sb_reduce_whole", plan.outputs, packed)
            return

        part_terms = _part_terms(plan)
        parts = plan.outputs * -(-plan.terms // part_terms)
        totals = self.xp.zeros(plan.outputs * SHARED_TOTAL_BYTES, np.uint8)
        subtrees = self.xp.empty(parts, np.float64)
        arguments = (packed, np.int64(part_terms), totals, subtrees)
        # The second pass skips every output that the first decided, so the host need not wait.
        for _ in range(1 if plan.reduction.is_fixed else 2):
            self._launch(REDUCE_SOURCE, "sb_reduce_parts", parts, *arguments)
            self._launch(REDUCE_SOURCE, "sb_reduce_finish", plan.outputs, *arguments)


@functools.cache
def _gpu(number: int) -> Gpu:
    return Gpu(number)


def device_count() -> int:
    runtime = _cupy().cuda.runtime
    try:
        return int(runtime.getDeviceCount())
    except (runtime.CUDARuntimeError, RuntimeError) as error:
        raise UnavailableError(f"no NVIDIA GPU with a working driver: {error}") from error


def open_device(number: int) -> Gpu:
    if number >= (count := device_count()):
        raise UnavailableError(f"there is no cuda:{number}; this machine has {count}")
    return _gpu(number)


def device_of(array: Any, argument: str) -> Gpu:
    misaligned = any(offset % array.dtype.itemsize for offset in (array.data.ptr, *array.strides))
    if misaligned or not array.dtype.isnative:
        raise ValueError(f"{argument} is unaligned or byte-swapped, which a GPU cannot read")
    return _gpu(array.device.id)
