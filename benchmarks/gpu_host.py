"""python -m benchmarks.gpu_host: the host's time for a call on GPU arrays, with no launches.

No kernel runs, so this leaves out what CuPy and the driver spend on each launch. Without a GPU the
arrays are hollow, which also leaves out the cost of CuPy's allocations.
"""

import contextlib
import functools
import itertools
import math
import sys
from collections.abc import Iterator
from functools import partial
from types import SimpleNamespace
from typing import Any
from unittest import mock

import numpy as np

import samebits as sb
from samebits import _cuda

from .timing import Call, best_seconds

SIDE = 2048
ROUNDS = 200
MOST_MICROSECONDS = 25
MULTIPROCESSORS = 132  # an H100's

_addresses = itertools.count(1 << 40, 1 << 32)


class _HollowArray:
    def __init__(self, shape: tuple[int, ...], dtype: np.dtype[Any]) -> None:
        self.shape, self.dtype, self.data = shape, dtype, _hollow_memory(0)

    @functools.cached_property
    def strides(self) -> tuple[int, ...]:
        ends = range(1, len(self.shape) + 1)
        return tuple(math.prod(self.shape[end:]) * self.dtype.itemsize for end in ends)


def _hollow_memory(size: int) -> SimpleNamespace:
    return SimpleNamespace(ptr=next(_addresses), device_id=0)


@contextlib.contextmanager
def hollow_cupy() -> Iterator[Any]:
    """Its arrays have a shape and an address, but no memory."""
    properties = {"multiProcessorCount": MULTIPROCESSORS}
    runtime = SimpleNamespace(getDeviceProperties=lambda _: properties)
    cuda = SimpleNamespace(Device=contextlib.nullcontext, alloc=_hollow_memory, runtime=runtime)
    cupy = SimpleNamespace(ndarray=_HollowArray, empty=_HollowArray, cuda=cuda)
    with (
        mock.patch.dict(sys.modules, cupy=cupy),
        mock.patch.object(_cuda, "_cupy", return_value=cupy),
        mock.patch.object(_cuda, "_gpu", functools.cache(_cuda.Gpu)),
        mock.patch.object(_cuda, "_target_of", return_value="sm_90"),
    ):
        yield cupy


def _calls(xp: Any) -> dict[str, Call]:
    dtype = np.dtype(np.float32)
    x, y = (xp.empty((SIDE * SIDE,), dtype) for _ in range(2))
    matrix = xp.empty((SIDE, SIDE), dtype)
    return {
        "exp": partial(sb.exp, x),
        "exp with out=": partial(sb.exp, x, out=y),
        "add": partial(sb.add, x, y),
        "add of a Python float": partial(sb.add, x, 1.5),
        "sum": partial(sb.sum, x),
        "sum along an axis": partial(sb.sum, matrix, axis=0),
        "mean": partial(sb.mean, x),
        "var": partial(sb.var, x),
        "dot": partial(sb.dot, x, y),
        "matmul": partial(sb.matmul, matrix, matrix),
        "cumsum": partial(sb.cumsum, x),
        "softmax of rows": partial(sb.softmax, matrix, axis=1),
    }


def _launch_nothing(grid: object, block: object, arguments: object) -> None:
    pass


def lines(xp: Any) -> Iterator[str]:
    """A Markdown table. The GPU then remembers launches that do nothing, and is of no more use."""
    yield f"| float32, {SIDE * SIDE:,} items | µs |"
    yield "|---|--:|"
    with (
        mock.patch.object(_cuda.Gpu, "expect"),
        mock.patch.object(_cuda.Gpu, "kernel", return_value=_launch_nothing),
    ):
        calls = _calls(xp)
        for name, seconds in zip(calls, best_seconds(list(calls.values()), ROUNDS), strict=True):
            missed = ", missed" * (seconds * 1e6 >= MOST_MICROSECONDS)
            yield f"| {name} | {seconds * 1e6:.1f}{missed} |"


def main() -> None:
    with contextlib.ExitStack() as stack:
        try:
            xp = _cuda.open_device(0).xp
        except _cuda.UnavailableError:
            print("There is no GPU, so the arrays are hollow.\n")
            xp = stack.enter_context(hollow_cupy())
        print(*lines(xp), sep="\n")


if __name__ == "__main__":
    main()
