"""A mock CUDA runtime and driver, under the real CuPy. Kernels run from NVRTC's PTX."""

import functools
import os
import subprocess
import sys
from pathlib import Path

import build_cache

from . import capsules, machine


@functools.cache
def install():
    """Before CuPy is imported, and for the rest of the process. There is no card yet."""
    assert "cupy" not in sys.modules, "CuPy has taken the real runtime already"
    import cupy_backends.cuda.api.driver
    import cupy_backends.cuda.api.runtime

    from . import driver, runtime

    os.environ["CUPY_CACHE_DIR"] = str(build_cache.FOLDER / "cupy")
    os.environ["CUPY_COMPILE_WITH_PTX"] = "1"
    os.environ["CUPY_ACCELERATORS"] = ""  # CUB comes compiled
    capsules.replace(cupy_backends.cuda.api.runtime, runtime)
    capsules.replace(cupy_backends.cuda.api.driver, driver)


def plug_in(patch=setattr):
    """Adds the cards, and returns CuPy. `patch` may be a monkeypatch's setattr."""
    install()
    import cupy

    import kernel_builds
    from samebits._cuda import kernel_cache

    from . import thrust

    patch(machine, "plugged_in", machine.CARDS)
    patch(kernel_cache, "binary", kernel_builds.ptx_file)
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
