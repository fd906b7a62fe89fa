"""Turns a function's statements into the simulator's instructions."""

import collections
import re
from typing import NamedTuple

from ..errors import KernelError
from ..simulator import MOST_OPERANDS, WARP_LANES, opcodes
from . import ptx
from .layout import SINK
from .modifiers import Opcode, decoded

_OFFSET = -MOST_OPERANDS - 1  # its place in an instruction
_ADDRESS = re.compile(r"\[\s*([^+\s\]]+)\s*(?:\+\s*(\S+?))?\s*\]")
_WITH_CARRY = re.compile(r"(add|sub|mad)c\.|.*\.cc\.")


class Callee(NamedTuple):
    entry: int
    return_row: int
    results: list[int]  # the addresses of the variables
    parameters: list[int]


class Lowering:
    """`code` grows by the function. `statics` has addresses, and `callees` earlier functions."""

    def __init__(self, function, layout, code, statics, callees):
        self._is_kernel, self._layout, self._code = function.is_kernel, layout, code
        self._callees, self._addresses = callees, collections.ChainMap({}, statics)
        self._rows, self._shadowed = {"_": SINK, "WARP_SZ": layout.constant(WARP_LANES)}, []
        self._labels, self._branches, self._arguments = {}, [], {}
        space = "param" if function.is_kernel else "local"
        results, parameters = (
            [self._name(each, layout.place(each, space)) for each in listed]
            for listed in (function.results, function.parameters)
        )
        self.callee = Callee(len(code), layout.new_register(), results, parameters)
        for self._statement in function.body:
            self._lower(self._statement)
        for instruction, label in self._branches:
            instruction[_OFFSET] = self._labels[label]

    def _name(self, variable, address):
        self._addresses[variable.name] = address
        self._rows[variable.name] = self._layout.constant(address)
        return address

    def _row(self, operand):
        if (row := self._rows.get(operand)) is not None:
            return row
        if operand[0] == "!":
            return self._computed("not.pred", self._row(operand[1:]))
        if operand in opcodes():  # a special register
            return self._computed(operand)
        name, _, offset = operand.partition("+")
        if name in self._addresses:
            return self._layout.constant(self._addresses[name] + int(offset or 0))
        if (value := ptx.number(operand)) is not None:
            row = self._layout.constant(value)
        elif re.fullmatch(r"%(p|rs?|rd|fd?|hh?)\d+|%SPL?|%carry", operand):
            row = self._layout.new_register()
        else:
            raise self._unknown(f"operand {operand}")
        self._rows[operand] = row
        return row

    def _computed(self, name, *rows):
        result = self._layout.new_register()
        self._emit(Opcode(name), [result, *rows])
        return result

    def _unknown(self, what):
        return KernelError(f"the mock does not know the {what}, at line {self._statement.line}")

    def _emit(self, opcode, rows, width=1, offset=0):
        line, text, _, guard = self._statement
        if opcode.name not in opcodes():
            raise self._unknown(f"opcode {text}")
        guarding = (self._row(guard.lstrip("!")), guard[0] != "!") if guard else (0, 0)
        instruction = [opcodes()[opcode.name], line, *guarding, *opcode[1:], width, offset, *rows]
        self._code.append(instruction + [SINK] * (MOST_OPERANDS - len(rows)))
        return self._code[-1]

    def _lower(self, statement):
        _, text, operands, _ = statement
        if text[0] in ".:{}":
            self._direct(text, operands)
        else:
            opcode = decoded(text)
            special = _SPECIAL_FORMS.get(opcode.name.partition(".")[0], Lowering._plain)
            special(self, opcode, *operands)

    def _direct(self, directive, operands):
        if directive == ":":
            self._labels[operands[0]] = len(self._code)
        elif directive == "{":
            self._shadowed.append({})
        elif directive == "}":
            self._rows.update(self._shadowed.pop())
        elif directive.startswith(".reg"):
            for name in (operand.split()[-1] for operand in operands if "<" not in operand):
                if self._shadowed:
                    self._shadowed[-1][name] = self._rows.get(name)
                self._rows[name] = self._layout.new_register()
        elif directive in (".local", ".param"):
            variable = ptx.variable(f"{directive} {operands[0]}")
            if variable not in self._arguments:  # one serves for all calls
                self._arguments[variable] = self._layout.place(variable, "local")
            self._name(variable, self._arguments[variable])
        elif directive != ".pragma":
            raise self._unknown(f"directive {directive}")

    def _plain(self, opcode, *operands):
        carry = ["%carry"] if _WITH_CARRY.match(opcode.name) else []
        self._emit(opcode, [*map(self._row, (*operands, *carry))])

    def _access(self, opcode, address, *operands, width=1):
        base, offset = _ADDRESS.fullmatch(address).groups("0")
        if base in self._addresses:  # a function's parameters are local
            opcode = opcode._replace(space=self._layout.space_of(self._addresses[base]))
        self._emit(opcode, [*map(self._row, (base, *operands))], width, int(offset, 0))

    def _store(self, opcode, address, values):
        self._access(opcode, address, *ptx.items(values), width=len(ptx.items(values)))

    def _load(self, opcode, results, address):
        self._store(opcode, address, results)

    def _atomic(self, opcode, result, address, *operands):
        self._access(opcode, address, result, *operands)

    def _reduction(self, opcode, address, value):
        self._atomic(opcode._replace(name=opcode.name.replace("red", "atom")), "_", address, value)

    def _move(self, opcode, to, source):
        if "{" not in to + source:
            self._plain(opcode, to, source)
            return
        name, whole, parts = ("unpack", source, to) if "{" in to else ("pack", to, source)
        rows = [*map(self._row, (whole, *ptx.items(parts)))]
        self._emit(Opcode(opcode.name.replace("mov", name)), rows, width=len(rows) - 1)

    def _convert_address(self, _, to, source):
        """An address is the same in its own space and as a generic one."""
        self._plain(Opcode("mov.u64"), to, source)

    def _shuffle(self, opcode, results, *operands):
        result, _, in_range = results.partition("|")
        self._plain(opcode, result, in_range or "_", *operands)

    def _barrier(self, opcode, *operands):
        if opcode.name.startswith("bar.red."):
            self._plain(Opcode("bar.vote"), operands[-1])
            self._plain(opcode, operands[0])
        else:
            self._plain(opcode, *operands)

    def _branch(self, opcode, label):
        self._branches.append((self._emit(opcode, []), label))

    def _call(self, _, *operands):
        results = ptx.items(operands[0]) if operands[0][0] == "(" else []
        name, *listed = operands[bool(results) :]
        if name not in self._callees:  # such as __assertfail
            self._emit(Opcode("trap"), [])
            return
        callee, constant = self._callees[name], self._layout.constant
        for to, source in zip(callee.parameters, ptx.items(*listed or ["()"]), strict=True):
            self._emit(Opcode("copy"), [constant(to), self._row(source)])
        self._emit(Opcode("mov.u32"), [callee.return_row, constant(len(self._code) + 2)])
        self._emit(Opcode("bra"), [], offset=callee.entry)
        for to, source in zip(results, callee.results, strict=True):
            self._emit(Opcode("copy"), [self._row(to), constant(source)])

    def _return(self, _):
        self._emit(Opcode("exit" if self._is_kernel else "jump"), [self.callee.return_row])


_SPECIAL_FORMS = {
    "ld": Lowering._load,
    "st": Lowering._store,
    "prefetch": Lowering._access,
    "atom": Lowering._atomic,
    "red": Lowering._reduction,
    "mov": Lowering._move,
    "cvta": Lowering._convert_address,
    "shfl": Lowering._shuffle,
    "bar": Lowering._barrier,
    "bra": Lowering._branch,
    "call": Lowering._call,
    "ret": Lowering._return,
}
