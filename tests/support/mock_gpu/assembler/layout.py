"""Gives each register and constant of a module a row, and each variable storage and an address."""

from ..simulator import SPACES, VARIABLE_BITS

SINK = 0  # the row of results that are dropped


class Layout:
    def __init__(self):
        self.registers = SINK + 1
        self.constants = {}
        self.variables = []  # as program.hpp has them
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
        self.variables.append((SPACES.index(space), start, variable.size or 1 << VARIABLE_BITS))
        return len(self.variables) << VARIABLE_BITS

    def _at(self, address):
        return self.variables[(address >> VARIABLE_BITS) - 1]

    def space_of(self, address):
        return self._at(address)[0]

    def start_of(self, address):
        return self._at(address)[1]

    def initialise(self, address, item_bytes, values):
        """The variable is the last that was placed."""
        content = b"".join(value.to_bytes(8, "little")[:item_bytes] for value in values)
        self.statics = self.statics.ljust(self.start_of(address), b"\0") + content
