"""Turns a module of PTX into the program that simulator/program.hpp describes.

No function may call itself. So each has registers and local memory of its own, and a call is a
branch.
"""

import functools
import graphlib
import hashlib
import pickle
import re
from pathlib import Path
from typing import NamedTuple

import numpy as np

from build_cache import kept

from ..errors import KernelError
from ..simulator import opcodes
from . import ptx
from .functions import Lowering
from .layout import Layout

_MOST_THREADS = 1024  # in a block
_POINTER = re.compile(r"(?:generic\()?([\w$]+)\)?(?:\+(\d+))?")


class Kernel(NamedTuple):
    entry: int
    parameters: dict[int, ptx.Variable]  # by where each starts
    most_threads: int


class Program(NamedTuple):
    code: np.ndarray
    constants: np.ndarray
    variables: np.ndarray
    statics: bytes
    registers: int
    shared_bytes: int
    local_bytes: int
    kernels: dict[str, Kernel]


def _place_statics(variables, layout):
    """Returns their addresses. Shared memory whose size the launch gives comes last."""
    addresses = {}

    def value(text):
        if (number := ptx.number(text)) is not None:
            return number
        name, offset = _POINTER.fullmatch(text).groups("0")
        return addresses[name] + int(offset)

    for variable in sorted(variables, key=lambda variable: variable.length == 0):
        address = addresses[variable.name] = layout.place(variable, variable.space)
        if variable.values:
            layout.initialise(address, variable.item_bytes, map(value, variable.values))
    return addresses


def _callees_first(functions):
    by_name = {function.name: function for function in functions}
    calls = {
        function.name: [
            operand
            for statement in function.body
            if statement.opcode.startswith("call")
            for operand in statement.operands
            if operand in by_name
        ]
        for function in functions
    }
    try:
        return [by_name[name] for name in graphlib.TopologicalSorter(calls).static_order()]
    except graphlib.CycleError as error:
        raise KernelError(f"the mock cannot run a recursion: {error.args[1]}") from None


def _assemble(text):
    variables, functions = ptx.parse(text)
    layout, code, callees, kernels = Layout(), [], {}, {}
    statics = _place_statics(variables, layout)
    for function in _callees_first(functions):
        layout.sizes["param"] = 0
        callee = callees[function.name] = Lowering(function, layout, code, statics, callees).callee
        if function.is_kernel:
            starts = map(layout.start_of, callee.parameters)
            parameters = dict(zip(starts, function.parameters, strict=True))
            most_threads = function.most_threads or _MOST_THREADS
            kernels[function.name] = Kernel(callee.entry, parameters, most_threads)
    return Program(
        np.array(code, np.int32),
        np.array(list(layout.constants), np.uint64),
        np.array(layout.variables, np.uint32),
        layout.statics.ljust(layout.sizes["global"], b"\0"),
        layout.registers,
        layout.sizes["shared"],
        layout.sizes["local"],
        kernels,
    )


@functools.cache
def _own_digest():
    sources = b"".join(map(Path.read_bytes, sorted(Path(__file__).parent.glob("*.py"))))
    return hashlib.sha256(sources + repr(opcodes()).encode()).hexdigest()


def assembled(text):
    def make(path):
        path.write_bytes(pickle.dumps(_assemble(text)))

    return pickle.loads(kept((text, _own_digest()), ".program", make).read_bytes())
