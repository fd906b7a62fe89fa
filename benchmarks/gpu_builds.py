"""python -m benchmarks.gpu_builds [TARGET]: what NVRTC makes of the kernels. It needs no GPU.

The count of instructions needs nvdisasm, from the package nvidia-cuda-nvdisasm.
"""

import argparse
import importlib.metadata
import os
import re
import subprocess
import tempfile
import time
from collections import deque
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any
from unittest import mock

import numpy as np

import samebits as sb
from samebits import _cuda
from samebits._cuda import nvrtc
from samebits._cuda.launches import fourier
from samebits._cuda.nvrtc import Source

from .gpu_host import hollow_cupy

ROUNDS = 2
SIDE = 2048
DISASSEMBLER = "nvidia-cuda-nvdisasm"
RUN_ITEMS = 4  # that a thread of a function's kernel takes

_Call = Callable[[Any], object]


def _with_itself(function: Callable[[Any, Any], object]) -> _Call:
    return lambda x: function(x, x)


FIRST_CALLS: dict[str, tuple[_Call, str]] = {
    "exp": (sb.exp, "float32"),
    "digamma": (sb.digamma, "float64"),
    "sum": (sb.sum, "float32"),
    "var": (sb.var, "float32"),
    "cumsum": (sb.cumsum, "float32"),
    "logsumexp": (sb.logsumexp, "float32"),
    "softmax": (sb.softmax, "float32"),
    "matmul": (_with_itself(sb.matmul), "float32"),
    "complex log": (sb.log, "complex128"),
    "complex var": (sb.var, "complex128"),
    "complex matmul": (_with_itself(sb.matmul), "complex128"),
}
FFT_TIERS = {
    "fft of noise": (2,),
    "fft of a smooth signal": (2, 3),
    "fft that needs four doubles": (2, 3, 4),
    "the same in float32": (1, 2, 3, 4),
}
COUNTED = ("exp", "log", "sin")


def builds_of(call: _Call, dtype: str) -> list[Source]:
    with (
        hollow_cupy() as cupy,
        mock.patch.object(_cuda.Gpu, "expect"),
        mock.patch.object(_cuda.Gpu, "kernel") as kernel,
    ):
        call(cupy.empty((SIDE, SIDE), np.dtype(dtype)))
    return list(dict.fromkeys(each.args[0] for each in kernel.call_args_list))


def _call_on_new_array(call: _Call, dtype: str, gpu: _cuda.Gpu) -> None:
    call(gpu.xp.empty((SIDE, SIDE), np.dtype(dtype)))


def _expect_tiers(tiers: tuple[int, ...], gpu: _cuda.Gpu) -> None:
    """What a transform does between its launches. Hollow arrays could not tell it to go on."""
    for words in tiers:
        fourier.expect_tier(gpu, words)


def _first_time(work: Callable[[_cuda.Gpu], None], target: str) -> tuple[float, float]:
    """The seconds that pass, and those of all the cores, with an empty kernel cache."""
    with (
        tempfile.TemporaryDirectory() as cache,
        mock.patch.dict(os.environ, XDG_CACHE_HOME=cache),
        hollow_cupy(),
        mock.patch.object(_cuda, "_target_of", return_value=target),
        mock.patch.object(_cuda.Gpu, "kernel"),
    ):
        gpu = _cuda._gpu(0)
        start, cpu_start = time.perf_counter(), time.process_time()
        work(gpu)
        return time.perf_counter() - start, time.process_time() - cpu_start


def compile_times(target: str) -> Iterator[str]:
    yield f"| first call | wait with {len(os.sched_getaffinity(0))} cores, seconds | CPU seconds |"
    yield "|---|--:|--:|"
    works = {name: partial(_call_on_new_array, *call) for name, call in FIRST_CALLS.items()}
    works |= {name: partial(_expect_tiers, tiers) for name, tiers in FFT_TIERS.items()}
    for name, work in works.items():
        wait, cpu_seconds = min(_first_time(work, target) for _ in range(ROUNDS))
        yield f"| {name} | {wait:.1f} | {cpu_seconds:.1f} |"


def _disassembled(source: Source, target: str) -> str:
    files = importlib.metadata.files(DISASSEMBLER) or []
    program = next(file.locate() for file in files if file.name == "nvdisasm")
    with tempfile.NamedTemporaryFile() as cubin:
        cubin.write(nvrtc.compile_source(source, target).cubin)
        cubin.flush()
        return subprocess.check_output([str(program), "--print-code", cubin.name], text=True)


def _shortest_way(code: str, stops: list[str]) -> int:
    """The fewest instructions from a kernel's start to an exit, with these among them in turn."""
    instructions: list[str] = []
    labels = {}
    for label, instruction in re.findall(r"^(\S+):|^\s*/\*\w+\*/\s+(.*);", code, re.M):
        if label:
            labels[label] = len(instructions)
        else:
            instructions.append(instruction)

    lengths = {(0, 0): 1}  # by the place, and by the number of stops that were passed
    waiting = deque(lengths)
    while True:
        place, passed = state = waiting.popleft()
        instruction = instructions[place]
        passed += passed < len(stops) and stops[passed] in instruction
        if "EXIT" in instruction and passed == len(stops):
            return lengths[state]
        jump = re.search(r"BRA.*`\((.*)\)", instruction)
        may_go_on = re.search(r"^@|BRA\S* !?U?P", instruction) or not (
            jump or "EXIT" in instruction
        )
        for following in [place + 1] * bool(may_go_on) + ([labels[jump[1]]] if jump else []):
            if (following, passed) not in lengths:
                lengths[following, passed] = lengths[state] + 1
                waiting.append((following, passed))


def instructions_an_item(function: str, target: str) -> float:
    """On the way that loads a run of float32 items, rounds each result, and stores the run."""
    code = _disassembled(builds_of(getattr(sb, function), "float32")[0], target)
    return _shortest_way(code, ["LDG.E.128", *["F2F.F32.F64"] * RUN_ITEMS, "STG.E.128"]) / RUN_ITEMS


def instruction_counts(target: str) -> Iterator[str]:
    yield "| function | instructions an item |"
    yield "|---|--:|"
    for name in COUNTED:
        yield f"| {name} | {instructions_an_item(name, target):.0f} |"


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("target", nargs="?", default="sm_90")
    target = parser.parse_args().target
    print(f"NVRTC {nvrtc.version()}, for {target}", end="\n\n")
    print(*compile_times(target), sep="\n", end="\n\n")
    print(*instruction_counts(target), sep="\n")


if __name__ == "__main__":
    main()
