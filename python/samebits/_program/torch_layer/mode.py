"""The dispatch mode, which chooses each operation's route."""

import functools
from collections.abc import Callable
from typing import Any

import torch
from torch._C._dynamo import eval_frame
from torch.utils._python_dispatch import TorchDispatchMode, _get_current_dispatch_mode_stack

from .. import watch
from . import admitted, tracing
from .calls import Call
from .context import (
    Arguments,
    Keywords,
    Method,
    Operation,
    UnsupportedError,
    current,
    is_inexact,
    report,
    tensors_in,
)
from .definitions import DEFINITIONS, Definition, Kind
from .rehearsal import Signature, base_name, name_of

Route = Callable[[Arguments, Keywords], Any]

COMPOSITE_KEY = torch._C.DispatchKey.CompositeImplicitAutograd
_has_kernel = torch._C._dispatch_has_kernel_for_dispatch_key


def _definition(operation: Operation) -> Definition | None:
    if operation.namespace != "aten":
        return None
    name = name_of(operation)
    found = DEFINITIONS.get(f"{name}.{operation._overloadname}") or DEFINITIONS.get(name)
    inherited = DEFINITIONS.get(base_name(operation))
    return found or (inherited if inherited and inherited.kind is not Kind.COMPOSITE else None)


@functools.cache
def parts_of(operation: Operation) -> Callable[..., Any] | None:
    """What splits a composite into other operations. Autograd does that, where it is not off."""
    name = operation._name
    if not torch._C._dispatch_has_kernel(name) or not _has_kernel(name, COMPOSITE_KEY):
        return None
    definition = _definition(operation)
    if definition and definition.kind is Kind.COMPOSITE:
        return definition.function
    return None if _has_kernel(name, "CPU") else functools.partial(operation._op_dk, COMPOSITE_KEY)


def _unknown(operation: Operation, args: Arguments, kwargs: Keywords) -> Any:
    """Only work that is all in integers, and not random, passes without a report."""
    tensors = tensors_in(args, *kwargs.values())
    if tensors and all(tensor.is_meta for tensor in tensors):
        return operation(*args, **kwargs)
    if torch.Tag.nondeterministic_seeded in operation.tags or any(map(is_inexact, tensors)):
        report(operation, tensors)
        return operation(*args, **kwargs)
    result = operation(*args, **kwargs)
    if any(is_inexact(tensor) and not tensor.is_meta for tensor in tensors_in(result)):
        report(operation, tensors_in(result))
    return result


def _whole(function: Any, operation: Operation, args: Arguments, kwargs: Keywords) -> Any:
    with _STEPS:
        return function(operation, *args, **kwargs)


@functools.cache
def _route(operation: Operation) -> Route:
    if definition := _definition(operation):
        if definition.kind is Kind.WHOLE:
            return functools.partial(_whole, definition.function, operation)
        return Call(Signature(operation), definition, _STEPS)
    kernel = admitted.route(operation) if operation.namespace == "aten" else None
    return kernel or functools.partial(_unknown, operation)


def _run(operation: Operation, args: Arguments, kwargs: Keywords) -> Any:
    try:
        return _route(operation)(args, kwargs)
    except UnsupportedError as error:
        detail = str(error)
    report(operation, tensors_in(args, *kwargs.values()), detail)
    return operation(*args, **kwargs)


class _Mode(TorchDispatchMode):  # type: ignore[no-untyped-call]
    @classmethod
    def _should_skip_dynamo(cls) -> bool:
        return False  # its wrapper is slow, and imports all of Dynamo; see _NEVER_COMPILED


class _StepsMode(_Mode):  # type: ignore[no-untyped-call]
    """Routes the steps of a sequence. A trace shows the operation, not its steps."""

    # Threads share this mode, so it skips the base class's record of process-wide flags.
    def __enter__(self) -> "_StepsMode":
        torch._C._push_on_torch_dispatch_stack(self)
        return self

    def __exit__(self, *_: object) -> None:
        torch._C._pop_torch_dispatch_stack(None)

    def __torch_dispatch__(
        self, func: Operation, types: Any, args: Arguments = (), kwargs: Keywords | None = None
    ) -> Any:
        if parts := parts_of(func):
            with self:
                return parts(*args, **kwargs or {})
        return _run(func, args, kwargs or {})


_STEPS = _StepsMode()  # type: ignore[no-untyped-call]


class ProgramMode(_Mode):  # type: ignore[no-untyped-call]
    matmul: Method | None = None  # None leaves it to the run's settings

    def __torch_dispatch__(
        self, func: Operation, types: Any, args: Arguments = (), kwargs: Keywords | None = None
    ) -> Any:
        if any(kind.__torch_dispatch__ is not torch.Tensor.__torch_dispatch__ for kind in types):
            return NotImplemented  # a subclass goes first, and its operations come back here
        kwargs, observe = kwargs or {}, watch.settings.observe
        if not observe and (parts := parts_of(func)):
            with self:
                return parts(*args, **kwargs)
        current.matmul = self.matmul or watch.settings.matmul
        if watch.is_tracing():
            return tracing.traced(_natively if observe else _run, func, args, kwargs)
        return func(*args, **kwargs) if observe else _run(func, args, kwargs)


# torch.compile leaves alone what runs under a mode, but the mode's own code runs outside it.
_NEVER_COMPILED = eval_frame._FrameExecStrategy(*[eval_frame._FrameAction.SKIP] * 2)
eval_frame.set_code_exec_strategy(ProgramMode.__torch_dispatch__.__code__, _NEVER_COMPILED)


def _natively(operation: Operation, args: Arguments, kwargs: Keywords) -> Any:
    return operation(*args, **kwargs)


def current_mode() -> ProgramMode | None:
    modes = _get_current_dispatch_mode_stack()
    return next((mode for mode in modes if isinstance(mode, ProgramMode)), None)
