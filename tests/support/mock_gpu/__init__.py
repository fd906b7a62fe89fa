"""A mock CUDA runtime and driver, under the real CuPy. Kernels run from NVRTC's PTX.

docs/gpu.md says what it checks.
"""

import functools
import importlib.util
import os
import shutil
import subprocess
import sys
from pathlib import Path

import build_cache
import kernel_builds
import samebits as sb
from samebits import _cuda

from . import capsules, host_builds, machine, simulator
from . import memory as memory


def missing():
    """What this machine lacks for it, if anything."""
    if not shutil.which(host_builds.CXX):
        return host_builds.CXX
    return next((name for name in ("cupy", "cuda") if not importlib.util.find_spec(name)), None)


@functools.cache
def install():
    """Before CuPy is imported, and for the rest of the process. There is no card yet."""
    assert "cupy" not in sys.modules, "CuPy has taken the real runtime already"
    from cupy_backends.cuda.api import driver as real_driver
    from cupy_backends.cuda.api import runtime as real_runtime

    from . import driver, runtime

    os.environ["CUPY_CACHE_DIR"] = str(build_cache.FOLDER / "cupy")
    os.environ["CUPY_COMPILE_WITH_PTX"] = "1"
    os.environ["CUPY_ACCELERATORS"] = ""  # CUB comes compiled
    capsules.replace(real_runtime, runtime)
    capsules.replace(real_driver, driver)


def plug_in(patch=setattr):
    """Adds the cards, and returns CuPy. `patch` may be a monkeypatch's setattr."""
    with sb.allow():  # for `samebits run`, the mock is hardware
        install()
        simulator.library()
    import cupy

    from . import arguments, thrust

    patch(machine, "plugged_in", machine.CARDS)
    patch(_cuda.kernel_cache, "binary", kernel_builds.ptx_file)
    patch(_cuda.Gpu, "kernel", arguments.checking(_cuda.Gpu.kernel))
    for sort in (thrust.sort, thrust.argsort, thrust.lexsort):
        patch(cupy.cuda.thrust, sort.__name__, sort)
    cupy.cuda.set_allocator(None)  # a pool would hide the ends of arrays
    return cupy


def run_program(script, *arguments, python=(sys.executable,), **environment):
    """In a process of its own. `python` takes -m, as `samebits run` does."""
    path = os.pathsep.join(filter(None, [str(Path(__file__).parents[1]), os.getenv("PYTHONPATH")]))
    command = [*python, "-m", __name__, script, *arguments]
    environment = os.environ | {"PYTHONPATH": path} | environment
    return subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
