"""The CUDA back end: CuPy holds the arrays, and loads and launches our kernels."""

import copy
import functools
import importlib
import math
from collections import OrderedDict
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from types import ModuleType
from typing import Any

import numpy as np

from .._plans.call import Call
from .._plans.device import Device
from . import calls, kernel_cache, nvrtc, torch_streams
from .launches import fourier
from .launches.grid import LaunchShape
from .nvrtc import Source
from .nvrtc import UnavailableError as UnavailableError

_MOST_BLOCKS = 2**31 - 1  # CUDA's limit
_BLOCKS_PER_MULTIPROCESSOR = 8
_UUID_BYTES = 16
_NO_DEVICE = 100  # cudaErrorNoDevice
_OLDEST_CUDA = 12
_DRIVER_RELEASES = "release 580 or later for CUDA 13, and 525 or later for CUDA 12"


def _cupy() -> ModuleType:
    try:
        return importlib.import_module("cupy")
    except ImportError as error:
        state = "is missing" if error.name == "cupy" else "does not load"
        raise UnavailableError(f"CuPy {state}: {nvrtc.INSTALL}") from error


def _check_driver(runtime: ModuleType, library: str, major: int) -> None:
    """A driver serves every minor version of its own major version of CUDA, and older ones."""
    driver_major, rest = divmod(runtime.driverGetVersion(), 1000)
    if 0 < driver_major < major:
        other_way = f"; or {nvrtc.USE_CUDA_12}" * (driver_major == _OLDEST_CUDA)
        raise UnavailableError(
            f"{library} is for CUDA {major}, but the NVIDIA driver is for CUDA "
            f"{driver_major}.{rest // 10}: update it ({_DRIVER_RELEASES}){other_way}"
        )


def _target_of(runtime: ModuleType, properties: dict[str, Any]) -> str:
    """CuPy's Device.compute_capability would make a context on the current device."""
    _check_driver(runtime, "NVRTC", nvrtc.major_version())
    return nvrtc.target_for(10 * properties["major"] + properties["minor"])


def _uuid_text(raw: bytes) -> str:
    """As nvidia-smi spells it. CuPy reads it as a C string, so it may be cut short or run on."""
    digits = raw[:_UUID_BYTES].hex().ljust(2 * _UUID_BYTES, "?")
    return "-".join(["GPU", digits[:8], digits[8:12], digits[12:16], digits[16:20], digits[20:]])


def _launch_shapes(multiprocessors: int) -> dict[str, LaunchShape]:
    """No result may depend on these, so the conformance suite tries them all."""
    filling = multiprocessors * _BLOCKS_PER_MULTIPROCESSOR
    return {
        "default": LaunchShape(256, _MOST_BLOCKS, filling),
        "one warp": LaunchShape(32, 1, 1),
        "3 blocks of 64": LaunchShape(64, 3, 5),
        "7 blocks of 128": LaunchShape(128, 7, 7),
    }


class Gpu(Device):
    def __init__(self, number: int) -> None:
        self.name = f"cuda:{number}"
        self.xp = _cupy()
        self._number = number
        self._properties = self.xp.cuda.runtime.getDeviceProperties(number)
        self._target = _target_of(self.xp.cuda.runtime, self._properties)
        self._shapes = _launch_shapes(self._properties["multiProcessorCount"])
        self._chosen_shapes = [self._shapes["default"]]  # the last counts
        self._sharing: torch_streams.Sharing | None = None
        self._expected: set[Source] = set()
        self._modules: dict[Source, Any] = {}
        self._kernels: dict[tuple[Source, str], Callable[..., None]] = {}
        self._recent: calls.Recent = OrderedDict()
        self._fft_tables: fourier.Tables = {}

    def current(self) -> AbstractContextManager[object]:
        if self._sharing:
            return torch_streams.working(self._number, self._sharing)
        device: AbstractContextManager[object] = self.xp.cuda.Device(self._number)
        return device

    def sharing(self, sharing: torch_streams.Sharing) -> "Gpu":
        """This GPU, with its kernels and its launch shape, for a call that has tensors."""
        shared = copy.copy(self)
        shared._sharing = sharing
        return shared

    def to_host(self, array: Any) -> np.ndarray[Any, Any]:
        return np.asarray(array.get())

    def from_host(self, array: np.ndarray[Any, Any]) -> Any:
        """It travels as bits: CuPy would turn a lone −0 into +0."""
        if array.dtype.kind == "c":
            parts = self.from_host(np.ravel(array).view(array.real.dtype))
            return parts.view(array.dtype).reshape(array.shape)
        return self.xp.asarray(array.view(f"u{array.itemsize}")).view(array.dtype)

    def facts(self) -> dict[str, str]:
        only_ptx = self._target.startswith("compute_")
        note = " (PTX, which the driver compiles: the GPU is newer than NVRTC)" if only_ptx else ""
        return {
            "gpu": self._properties["name"].decode(),
            "uuid": _uuid_text(self._properties["uuid"]),
            "driver": str(self.xp.cuda.runtime.driverGetVersion()),
            "cupy": self.xp.__version__,
            "compiler": f"NVRTC {nvrtc.version()}",
            "flags": " ".join(nvrtc.FLAGS),
            "target": self._target + note,
        }

    @property
    def shape(self) -> LaunchShape:
        return self._chosen_shapes[-1]

    def launch_shapes(self) -> list[str]:
        return list(self._shapes)

    @contextmanager
    def launched_as(self, name: str) -> Iterator[None]:
        self._chosen_shapes.append(self._shapes[name])
        try:
            yield
        finally:
            self._chosen_shapes.pop()

    def precompile(self, sources: Iterable[Source]) -> None:
        """Fills the cache on all cores, which is quicker than compiling each at its first use."""
        kernel_cache.fill(sources, self._target)

    def expect(self, sources: Iterable[Source], later: Iterable[Source] = ()) -> None:
        """Those that a call is about to need are compiled together, with some that it may need."""
        if new := set(sources) - self._expected:
            self._expected |= new
            # No thread can start while Python exits. `kernel` meets any other error again.
            with suppress(RuntimeError):
                kernel_cache.fill(new, self._target, later)

    def kernel(self, source: Source, name: str) -> Callable[..., None]:
        kernel = self._kernels.get((source, name))
        if kernel is None:
            if source not in self._modules:
                path = kernel_cache.binary(source, self._target)
                self._modules[source] = self.xp.RawModule(path=str(path))
            kernel = self._kernels[source, name] = self._modules[source].get_function(name)
        return kernel

    def run(self, call: Call) -> Any:
        return calls.run(self, self._recent, call)

    def partial_sums(self, call: Call) -> bytes:
        return calls.partial_sum(self, self._recent, call)

    def transform(self, plan: bytes, count: int, signals: Any, spectra: Any) -> None:
        fourier.transform(self, self._fft_tables, plan, count, signals, spectra)


@functools.cache
def _gpu(number: int) -> Gpu:
    return Gpu(number)


def device_count() -> int:
    runtime = _cupy().cuda.runtime
    try:
        return int(runtime.getDeviceCount())
    except (runtime.CUDARuntimeError, RuntimeError) as error:
        if getattr(error, "status", None) == _NO_DEVICE:
            raise UnavailableError("the NVIDIA driver finds no GPU") from error
        _check_driver(runtime, "CuPy", _cupy().cuda.driver.get_build_version() // 1000)
        cause = str(error).partition(":")[0]
        raise UnavailableError(
            f"no NVIDIA driver works ({cause}): install one ({_DRIVER_RELEASES})"
        ) from error


def open_device(number: int) -> Gpu:
    if number >= (count := device_count()):
        raise UnavailableError(f"there is no cuda:{number}; this machine has {count}")
    return _gpu(number)


@functools.cache
def sharing_with_torch(gpu: Gpu, mixed: bool, to_tensor: bool) -> Gpu:
    """`mixed` says that the call has CuPy arrays too."""
    kinds = torch_streams.Sharing
    among_arrays = kinds.MIXED_TO_TENSOR if to_tensor else kinds.MIXED_TO_CUPY
    return gpu.sharing(among_arrays if mixed or not to_tensor else kinds.ONLY_TENSORS)


def device_of(array: Any, argument: str) -> Gpu:
    data, dtype = array.data, array.dtype
    if math.gcd(data.ptr, *array.strides) % dtype.alignment or not dtype.isnative:
        raise ValueError(f"{argument} is unaligned or byte-swapped, which a GPU cannot read")
    return _gpu(data.device_id)
