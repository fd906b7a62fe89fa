"""Gives each register and constant of a module a row, and each variable storage and an address."""

from typing import NamedTuple

from ..simulator import SPACES, VARIABLE_BITS

SINK = 0  # the row of results that are dropped


class _Placed(NamedTuple):
    """A Variable of program.hpp."""

    space: int
    address: int
    start: int
    size: int


class Layout:
    def __init__(self):
        self.registers = SINK + 1
        self.constants = {}
        self.variables = []
        self.sizes = dict.fromkeys(SPACES, 0)
        self.statics = b""  # the global and constant variables

    def new_register(self):
        self.registers += 1
        return self.registers - 1

    def constant(self, value):
        return ~self.constants.setdefault(value, len(self.constants))

    def place(self, variable, space):
        """Returns its address."""
        storage = "global" if space == "const" else space
        start = -(-self.sizes[storage] // variable.alignment) * variable.alignment
        self.sizes[storage] = start + variable.size
        # It is no better aligned than it asks. But CuPy's reductions keep doubles in a char array.
        skew = variable.alignment if variable.alignment > 1 else 0
        address = (len(self.variables) + 1 << VARIABLE_BITS) + skew
        size = variable.size or 1 << VARIABLE_BITS
        self.variables.append(_Placed(SPACES.index(space), address, start, size))
        return address

    def _at(self, address):
        return self.variables[(address >> VARIABLE_BITS) - 1]

    def space_of(self, address):
        return self._at(address).space

    def start_of(self, address):
        return self._at(address).start

    def initialise(self, address, item_bytes, values):
        """The variable is the last that was placed."""
        content = b"".join(value.to_bytes(8, "little")[:item_bytes] for value in values)
        self.statics = self.statics.ljust(self.start_of(address), b"\0") + content
