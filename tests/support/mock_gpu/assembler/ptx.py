"""Parses a module of PTX into its variables and functions."""

import re
from typing import NamedTuple

_IGNORED = re.compile(r"//.*|^[ \t]*\.(?:version|target|address_size|file|loc)\b.*", re.M)
_HEAD = re.compile(r"\s*([^;{=]+)(?:=([^;]*))?([;{])")
_FUNCTION = re.compile(r"\.(entry|func)\s*(?:\((.*?)\))?\s*([\w$]+)\s*(?:\((.*?)\))?(.*)", re.S)
_VARIABLE = re.compile(
    r"\.(global|const|shared|local|param)\s+(?:\.align (\d+)\s+)?\.([a-z])(\d+)\s+"
    r"(?:\.ptr[\s.\w]*?\.align \d+\s+)?([\w$]+)\s*(?:\[(\d*)\])?"
)
_STATEMENT = re.compile(r"\s*(?:([{}])|([\w$]+):(?!:)|(?:@(\S+)\s+)?([^\s;]+)([^;]*);)")
_OPERAND = re.compile(r"\{[^}]*\}|\([^)]*\)|[^,\s][^,]*")
_MOST_THREADS = re.compile(r"\.maxntid (\d+)")


class Variable(NamedTuple):
    name: str
    space: str
    kind: str  # of its items: b, u, s or f
    item_bytes: int
    length: int | None  # None for a scalar, and 0 if the launch gives it
    alignment: int
    values: tuple[str, ...] = ()

    @property
    def size(self):
        return self.item_bytes * (1 if self.length is None else self.length)


class Statement(NamedTuple):
    """An instruction; a directive; a brace; or with the opcode ":", a label."""

    line: int
    opcode: str
    operands: list[str]
    guard: str | None = None


class Function(NamedTuple):
    name: str
    is_kernel: bool
    results: list[Variable]
    parameters: list[Variable]
    most_threads: int | None
    body: list[Statement]


def split(operands):
    return [operand.strip() for operand in _OPERAND.findall(operands)]


def items(operand):
    """Of a vector or a list. Any other operand is its own one item."""
    return split(operand[1:-1]) if operand[0] in "{(" else [operand]


def number(text):
    """The bits of a literal, or None if it is not one."""
    if text[:2] in ("0f", "0F", "0d", "0D"):
        return int(text[2:], 16)
    if text.lstrip("-")[0].isdigit():
        return int(text.rstrip("U"), 0) % 2**64
    return None


def variable(declaration, values=None):
    space, alignment, kind, bits, name, length = _VARIABLE.search(declaration).groups()
    item_bytes, length = int(bits) // 8, None if length is None else int(length or 0)
    listed = tuple(re.findall(r"[^\s{},]+", values or ""))
    return Variable(name, space, kind, item_bytes, length, int(alignment or item_bytes), listed)


def _body(text, at, module_variables):
    """The statements up to the brace that closes a function, and where that ends."""
    body, depth, line, counted = [], 1, 1, 0
    while depth:
        found = _STATEMENT.match(text, at)
        brace, label, guard, opcode, operands = found.groups()
        at = found.end()
        line, counted = line + text.count("\n", counted, at), at
        if brace:
            depth += 1 if brace == "{" else -1
            body.append(Statement(line, brace, []))
        elif label:
            body.append(Statement(line, ":", [label]))
        elif opcode == ".shared":
            module_variables.append(variable(opcode + operands))
        else:
            body.append(Statement(line, opcode, split(operands), guard))
    return body[:-1], at


def parse(text):
    """Its variables, and the functions that it defines."""
    text, at = _IGNORED.sub("", text), 0
    variables, functions = [], []
    while head := _HEAD.match(text, at):
        (declaration, values, ending), at = head.groups(), head.end()
        if not (found := _FUNCTION.search(declaration)):
            variables.append(variable(declaration, values))
        elif ending == "{":
            kind, results, name, parameters, directives = found.groups("")
            signature = (list(map(variable, split(listed))) for listed in (results, parameters))
            bound = _MOST_THREADS.search(directives)
            body, at = _body(text, at, variables)
            most_threads = int(bound[1]) if bound else None
            functions.append(Function(name, kind == "entry", *signature, most_threads, body))
    return variables, functions
