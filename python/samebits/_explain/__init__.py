"""Says which of several results is right, and what probably happened to the others.

calls        takes the call apart, into the inputs of each output
errors       measures a result, and picks some outputs as witnesses
search       tries replays on those: each of `formulas`, in each of `orders`, on `terms`
conditioning estimates condition numbers and ordinary errors
wording      writes it all down
"""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from .._call.arrays import Array
from .._compare import Index
from .._interop.labels import labels_of, require_agreeing
from . import wording
from .calls import Call, Row
from .conditioning import condition_number
from .errors import Errors, measure
from .search import Search, Witness

_MOST_TERMS_REPLAYED = 1 << 22  # beyond these, no further output is a witness


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Explanation:
    """What `explain` found. Print it for the findings in words.

    Attributes
    ----------
    true_value
        The right result, as a NumPy scalar or array.
    index
        The output that is worst in any result, or else the first. None if there are no outputs.
    condition
        That output's condition number, Σ|x·∂f/∂x| / |f| over its inputs: how much it magnifies
        their relative errors. NaN if it has none.
    errors
        For each result, its greatest `ulp_distance` from the true value.
    causes
        For each result, the likely cause. None if it is right, or if no replay gives it.

    Examples
    --------
    >>> report = sb.explain(sb.add, 1.0, 2.0)
    >>> report.true_value, report.condition
    (np.float64(3.0), 1.0)
    """

    true_value: Any
    index: Index | None
    condition: float
    errors: dict[Any, int]
    causes: dict[Any, str | None]
    _text: str = field(default="")

    def __repr__(self) -> str:
        return self._text


def _diagnose(call: Call, search: Search, errors: Errors) -> tuple[str | None, str]:
    tried: list[tuple[Witness, Row]] = []
    terms = 0
    for index in errors.samples:
        row = search.row(index, False)
        terms += len(row.inputs[0])
        if tried and terms > _MOST_TERMS_REPLAYED:
            break
        tried.append((Witness(index, errors.values[index], call.true_value[index]), row))
    match, near = search.find([witness for witness, _ in tried])
    if match:
        return match.cause, wording.cause_text(match, len(tried), errors.values.size)
    return None, wording.doubt_text(call, tried, near)


def explain(
    operation: Callable[..., Any],
    /,
    *arguments: Array,
    results: Mapping[Any, Array] | None = None,
    **options: Any,
) -> Explanation:
    """Says which of several results is right, and what probably happened to the others.

    It replays the computation as other libraries might do it, and names a cause only if a replay
    gives the same bits. No argument is changed, even by `add_at`.

    Parameters
    ----------
    operation
        A function of samebits on real numbers, such as `samebits.sum`, but not `abs` or
        `angle`.
    *arguments
        The operation's arguments.
    results
        What you got elsewhere, under names of your choice.
    **options
        The operation's keyword arguments, such as `axis` or `dtype`.

    Examples
    --------
    >>> x = [1.0, 2.0**-53, 2.0**-53]
    >>> report = sb.explain(sb.sum, x, results={"forwards": 1.0, "backwards": 1 + 2.0**-52})
    >>> report.true_value, report.errors
    (np.float64(1.0000000000000002), {'forwards': 1, 'backwards': 0})
    """
    if not isinstance(results, Mapping | None):
        raise TypeError(
            f"results is a {type(results).__name__}, but must map names to values: {{'gpu': y}}"
        )
    call = Call(operation, arguments, options)
    search, true = Search(call), call.true_value
    with np.errstate(all="ignore"):
        measured = {
            name: measure(call, result, f"results[{name!r}]")
            for name, result in (results or {}).items()
        }
        labels = {f"results[{name!r}]": labels_of(y) for name, y in (results or {}).items()}
        require_agreeing({"the true value": call.labels, **labels})
        index: Index | None = (0,) * true.ndim if true.size else None
        if any(errors.ulps for errors in measured.values()):
            index = max(measured.values(), key=lambda errors: errors.ulps).worst
        condition = math.nan if index is None else condition_number(call, search.row(index, False))

        lines = list(wording.heading(call, index, condition))
        causes: dict[Any, str | None] = dict.fromkeys(measured)
        for name, errors in measured.items():
            lines.append(wording.error_line(name, call, errors))
            if errors.samples:
                causes[name], text = _diagnose(call, search, errors)
                lines.append(wording.paragraph(text))
    return Explanation(
        true_value=true[()],
        index=index,
        condition=condition,
        errors={name: errors.ulps for name, errors in measured.items()},
        causes=causes,
        _text="\n".join(lines),
    )
