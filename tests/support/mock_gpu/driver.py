"""The CUDA driver, as far as CuPy needs it. Names and arguments are those of CuPy's wrappers."""

# ruff: noqa: N802

from pathlib import Path

from . import machine, modules
from .errors import KernelError

_modules = {}
functions = {}  # the module and the name of each


def ctxGetCurrent():
    return 1


def ctxGetDevice():
    return machine.current.device


def moduleLoadData(image):
    handle = machine.new_handle()
    _modules[handle] = modules.Module(image.rstrip(b"\0").decode())
    return handle


def moduleLoad(path):
    handle = moduleLoadData(Path(path).read_bytes())
    _modules[handle].path = Path(path)
    return handle


def moduleUnload(module):
    del _modules[module]


def moduleGetFunction(module, name):
    if name not in _modules[module].kernels:
        raise KernelError(f"the module has no kernel {name}")
    handle = machine.new_handle()
    functions[handle] = _modules[module], name
    return handle


def launchKernel(function, gx, gy, gz, bx, by, bz, shared_bytes, stream, arguments, extra):
    module, name = functions[function]
    queue = machine.queue_for(stream)
    module.launch(name, (gx, gy, gz), (bx, by, bz), shared_bytes, queue, arguments)
    machine.launches.append(machine.Launched(name, queue.device, queue.handle, module))
