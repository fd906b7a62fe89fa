"""A module that is loaded on a card, and the launch of its kernels in the simulator."""

import contextlib
import ctypes
import itertools
import math
import re

import numpy as np

from . import assembler, machine, memory, simulator
from .errors import KernelError, MisuseError

_MOST_BLOCKS = (2**31 - 1, 65535, 65535)
_MOST_ARGUMENT_BYTES = 4096
_MOST_SHARED_BYTES = 48 << 10
_TARGET = re.compile(r"^\.target sm_(\d+)", re.M)

_fixed_orders = []
_launch_numbers = itertools.count()


@contextlib.contextmanager
def ordered(name):
    """Fixes the order in which blocks and warps run, which otherwise changes at each launch."""
    _fixed_orders.append(name)
    try:
        yield
    finally:
        _fixed_orders.pop()


def _gathered(parameters, arguments):
    """The driver gets an array of pointers, and takes the sizes from the kernel."""
    pointers = (ctypes.c_void_p * len(parameters)).from_address(arguments) if parameters else ()
    content = b""
    for (start, parameter), pointer in zip(parameters.items(), pointers, strict=True):
        content = content.ljust(start, b"\0") + ctypes.string_at(pointer, parameter.size)
    return content


class Module:
    path = None  # unless it came from a file

    def __init__(self, ptx):
        self.ptx, self._device = ptx, machine.current.device
        if int(_TARGET.search(ptx)[1]) > machine.plugged_in[self._device]:
            raise KernelError("the module is for a newer card")
        self._program = assembler.assembled(ptx)
        self._constants = np.repeat(self._program.constants, simulator.WARP_LANES)
        self._statics = ctypes.create_string_buffer(self._program.statics)
        self.kernels = self._program.kernels

    def _check(self, name, grid, block, shared_bytes, parameters):
        if not all(0 < blocks <= most for blocks, most in zip(grid, _MOST_BLOCKS, strict=True)):
            raise KernelError(f"{name} cannot have a grid of {grid}")
        if not 0 < math.prod(block) <= self.kernels[name].most_threads:
            raise KernelError(f"{name} cannot have {math.prod(block)} threads in a block")
        if shared_bytes > _MOST_SHARED_BYTES or len(parameters) > _MOST_ARGUMENT_BYTES:
            raise KernelError(f"{name} has too many bytes of shared memory or of arguments")

    def launch(self, name, grid, block, shared_bytes, queue, arguments):
        if queue.device != self._device:
            raise MisuseError("a kernel was launched outside its device")
        program, kernel, number = self._program, self.kernels[name], next(_launch_numbers)
        parameters = _gathered(kernel.parameters, arguments)
        self._check(name, grid, block, shared_bytes, parameters)
        order = (_fixed_orders or [simulator.ORDERS[number % len(simulator.ORDERS)]])[-1]
        launch = simulator.Launch(
            code=program.code.ctypes.data,
            constants=self._constants.ctypes.data,
            variables=program.variables.ctypes.data,
            statics=ctypes.addressof(self._statics),
            parameters=ctypes.cast(parameters, ctypes.c_void_p),
            variable_count=len(program.variables),
            registers=program.registers,
            shared_bytes=program.shared_bytes + shared_bytes,
            local_bytes=program.local_bytes,
            entry=kernel.entry,
            grid=grid,
            block=block,
            order=simulator.ORDERS.index(order),
            seed=number,
        )
        fault, touched = simulator.run(launch)
        if fault:
            instruction = " ".join(self.ptx.splitlines()[fault.line - 1].split())
            place = f"warp {fault.warp} of block {fault.block}, line {fault.line}"
            raise KernelError(f"{name}: {fault.reason} ({place}, run {order}): {instruction}")
        for start in touched:
            memory.allocation_at(start).use(queue)
