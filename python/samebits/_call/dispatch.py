"""The way of every call: strips what is foreign from its arguments, and puts it on the result."""

from collections.abc import Mapping
from typing import Any, Literal, TypeAlias

from .._cpu import CPU, core
from .._interop import pandas, pytorch, xarray
from .._interop.foreign import Kind, kind_of, without_xarray
from .._interop.labels import require_same_labels
from .._interop.words import LeadingWords, Words, wide_integer_error
from .._planner import RefusalError, run
from .._plans.call import CONVERT, WIDEN, Axis, Call, Operation
from .._plans.codes import Family, Reduction, WideRule
from .._plans.formats import ALL_FORMATS, BY_CODE, FLOAT64, result_format
from .arrays import Array
from .execution import after_refusal, execute, outline_of
from .operands import Operands

Method: TypeAlias = Literal["exact", "fixed"]

_MAY_HAVE_LABELS = frozenset({Kind.PANDAS, Kind.XARRAY, Kind.SEQUENCE})
_LABELLED_OR_LAZY = frozenset({Kind.PANDAS, Kind.XARRAY, Kind.DASK})
_SUM_OF_WORDS = Operation("astype", Family.REDUCE, Reduction.SUM, ("x", "its low words"))


def choose_method(methods: Mapping[str, Operation], method: object) -> Operation:
    if not isinstance(method, str) or method not in methods:
        raise ValueError(f"method must be {' or '.join(map(repr, methods))}, not {method!r}")
    return methods[method]


def perform(
    operation: Operation,
    inputs: tuple[Array, ...],
    out: Any = None,
    where: Any = True,
    dtype: Any = None,
    axis: Axis = None,
    keepdims: bool = False,
    ddof: int = 0,
) -> Any:
    format = None if dtype is None else result_format(dtype, "dtype", ALL_FORMATS).code
    # This is execute(Call(*fields), CPU), without the steps that would slow a small call.
    fields = operation, inputs, out, where, format, axis, keepdims, ddof, 0, None
    core()
    try:
        result = run(fields)
    except RefusalError as error:
        return after_refusal(Call._make(fields), CPU, error)
    return _perform_foreign(Call._make(fields)) if result is NotImplemented else result


def unwrapped(call: Call, *, takes_words: bool = False) -> tuple[Call, Operands]:
    """The call on bare arrays. Its labels, if it has any, agree."""
    arguments = call.arguments
    operands = Operands(arguments, call.out, takes_words=takes_words)
    if operands.were_bare:
        return call, operands
    bare = call.with_arguments(operands.arguments, operands.out)
    if len(arguments) > 1 and not _MAY_HAVE_LABELS.isdisjoint(map(kind_of, arguments.values())):
        require_same_labels(arguments, outline_of(bare).places(arguments))
    return bare, operands


def _with_words(call: Call, words: Mapping[str, Words]) -> Call:
    outline, (argument, both) = outline_of(call), next(iter(words.items()))
    if outline.wide_rule == WideRule.KEPT and not isinstance(both, LeadingWords):
        operation = call.operation._replace(arguments=_SUM_OF_WORDS.arguments)
        return call._replace(operation=operation, inputs=tuple(both))
    if outline.wide_rule != WideRule.ROUNDED:
        raise wide_integer_error(argument)
    part = BY_CODE[outline.format].part
    if part is FLOAT64 and isinstance(both, LeadingWords):
        return call  # its low word may have been rounded to a tie
    rounded = execute(Call(_SUM_OF_WORDS, tuple(both), format=part.code, axis=()), CPU)
    return call._replace(inputs=(rounded,))


def _align(call: Call, kinds: set[Kind]) -> Any:
    def compute(bare: dict[str, Any]) -> Any:
        return _perform_foreign(call.with_arguments(bare, call.out))

    def to_floats(argument: str, integers: Any) -> Any:
        if call.operation is CONVERT:
            return _perform_foreign(Call(CONVERT, (integers,), format=call.format))
        return _perform_foreign(Call(WIDEN._replace(arguments=(argument,)), (integers,)))

    if Kind.PANDAS in kinds:
        return pandas.apply(compute, call.arguments, call.out)
    return xarray.apply(compute, call.arguments, call.out, to_floats)


def _perform_on_device(call: Call) -> Any:
    call, operands = unwrapped(call, takes_words=True)
    if operands.words:
        call = _with_words(call, operands.words)
    with operands.device.current():
        return operands.result(execute(call, operands.device))


def _perform_foreign(call: Call) -> Any:
    kinds = set(map(kind_of, call.inputs))
    may_have_tensors = Kind.TENSOR in kinds or call.where is not True
    if may_have_tensors and pytorch.is_tracked(*call.inputs, call.where):
        from .autograd import perform_tracked

        return perform_tracked(call)
    if _LABELLED_OR_LAZY.isdisjoint(kinds) and call.where is True:
        return _perform_on_device(call)
    if call.operation.family is Family.MAP and (Kind.PANDAS in kinds or Kind.XARRAY in kinds):
        return _align(call, kinds)

    kinds.add(kind_of(call.where))
    if Kind.XARRAY in kinds:
        kinds.update(kind_of(without_xarray(value)) for value in call.arguments.values())
    if Kind.DASK in kinds:
        from .dask import build_graph

        return build_graph(call)
    return _perform_on_device(call)
