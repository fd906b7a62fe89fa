"""Writes a typed Python function for each entry of functions.h."""

import re
from pathlib import Path

from python_examples import EXAMPLES

LIST = Path(__file__).resolve().parents[1] / "include" / "samebits" / "functions.h"

NOTICE = '"""Generated from samebits/functions.h. Do not edit: run `make tables`."""'

IMPORTS = """
from typing import Any

from numpy.typing import DTypeLike

from ._call.arrays import Array
from ._call.dispatch import perform
from ._plans.functions import FUNCTIONS
"""

DEFINITION = '''

def {name}(
    {parameters}
) -> Any:
    """{summary}, correctly rounded.{aliases}

    Parameters
    ----------
    {inputs}
        {kinds}
    out, where, dtype
        As for a NumPy ufunc, except that the format can only widen.

    Examples
    --------
    >>> sb.{name}({example[0]})
    np.float64({example[1]})
    """
    return perform(FUNCTIONS["{name}"], {arguments}, out, where, dtype)
'''

OPTIONS = [
    "/",
    "out: Array | None = None",
    "*",
    "where: Array = True",
    "dtype: DTypeLike | None = None",
]
ARGUMENTS = {1: ("x",), 2: ("x1", "x2"), 3: ("x1", "x2", "x3")}
COMPLEX_LISTS = ["COMPLEX_BASIC_FUNCTIONS", "COMPLEX_TWO_PATH_FUNCTIONS"]

# NumPy's and SciPy's spellings.
ALIASES = {
    "arccos": "acos",
    "arccosh": "acosh",
    "arcsin": "asin",
    "arcsinh": "asinh",
    "arctan": "atan",
    "arctan2": "atan2",
    "arctanh": "atanh",
    "expit": "sigmoid",
    "gamma": "tgamma",
    "gammaln": "lgamma",
    "power": "pow",
    "true_divide": "divide",
}


def _parameters(arguments: tuple[str, ...]) -> str:
    """As the formatter has them: one argument fits on a line with the options."""
    parameters = [*(f"{argument}: Array" for argument in arguments), *OPTIONS]
    return ", ".join(parameters) if len(arguments) == 1 else ",\n    ".join(parameters) + ","


def _natural_order(name: str) -> str:
    """log2 before log10, as the linter has them."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(2), name)


def listed() -> list[tuple[str, str, str]]:
    """The name, the arity and the summary of each function."""
    return re.findall(r"X\((\w+), (\d)\) +/\* (.+?) \*/", LIST.read_text(encoding="utf-8"))


def _tuple(items: tuple[str, ...]) -> str:
    return repr(items).replace("'", '"')


def _complex_list(macro: str) -> list[tuple[str, str]]:
    text = (LIST.parent / "complex" / LIST.name).read_text(encoding="utf-8")
    (body,) = re.findall(rf"#define {macro}\(X\)((?:.*\\\n)*.*)", text)
    return re.findall(r"X\((\w+), (\d)\)", body)


def _operations(variable: str, functions: list[tuple[str, str]], first_code: int) -> str:
    rows = "".join(
        f'    "{name}": Operation("{name}", Family.MAP, {code}, {_tuple(ARGUMENTS[int(arity)])}),\n'
        for code, (name, arity) in enumerate(functions, first_code)
    )
    return f"{variable} = {{\n{rows}}}\n"


def _complex_names(variable: str) -> list[str]:
    return [name for name, _ in _complex_list(f"SB_{variable}")]


def _names(variable: str) -> str:
    rows = "".join(f'    "{name}",\n' for name in _complex_names(variable))
    return f"{variable} = [\n{rows}]\n"


def table() -> str:
    real = [(name, arity) for name, arity, _ in listed()]
    sections = [
        f"{NOTICE}\n\nfrom .call import Operation\nfrom .codes import Family\n",
        _operations("FUNCTIONS", real, 0),
        _operations("POLAR_FUNCTIONS", _complex_list("SB_POLAR_FUNCTIONS"), len(real)),
        *map(_names, COMPLEX_LISTS),
    ]
    return "\n".join(sections)


def _definition(name: str, arity: str, summary: str) -> str:
    arguments = ARGUMENTS[int(arity)]
    takes_complex = any(name in _complex_names(variable) for variable in COMPLEX_LISTS)
    field = "Real or complex" if takes_complex else "Real"
    aliases = [alias for alias, own_name in ALIASES.items() if own_name == name]
    return DEFINITION.format(
        name=name,
        summary=summary,
        aliases="".join(f"\n\n    Also named `{alias}`." for alias in aliases),
        inputs=", ".join(arguments),
        kinds=f"{field} values{', which broadcast' * (len(arguments) > 1)}.",
        example=EXAMPLES[name],
        parameters=_parameters(arguments),
        arguments=_tuple(arguments).replace('"', ""),
    )


def functions() -> str:
    names = [name for name, _, _ in listed()]
    aliases = {alias: name for alias, name in ALIASES.items() if name in names}
    definitions = "".join(_definition(*entry) for entry in listed())
    if aliases:
        definitions += "\n\n" + "".join(f"{alias} = {name}\n" for alias, name in aliases.items())
    exported = "".join(
        f'    "{name}",\n' for name in sorted([*names, *aliases], key=_natural_order)
    )
    return f"{NOTICE}\n{IMPORTS}\n__all__ = [\n{exported}]\n{definitions}"
