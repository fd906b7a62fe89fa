"""The dispatch mode, which chooses each operation's route."""

import contextlib
import functools
from collections.abc import Callable, Iterator
from typing import Any

import torch
from torch._C import DispatchKey, _len_torch_dispatch_stack, _TorchDispatchModeKey
from torch._C._dynamo import eval_frame
from torch.utils._python_dispatch import TorchDispatchMode

from .. import watch
from . import admitted, custom, tracing
from .calls import Call
from .context import (
    COMPOSITE_KEY,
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
from .definitions import COMPLEX_DEFINITIONS, DEFINITIONS, Definition, Kind
from .rehearsal import Signature, base_name, name_of

Route = Callable[[Arguments, Keywords], Any]

_has_kernel = torch._C._dispatch_has_kernel_for_dispatch_key


def _definition(
    operation: Operation, table: dict[str, Definition] = DEFINITIONS
) -> Definition | None:
    name = name_of(operation)
    if operation.namespace != "aten":
        return table.get(f"{operation.namespace}::{name}")
    found = table.get(f"{name}.{operation._overloadname}") or table.get(name)
    inherited = table.get(base_name(operation))
    return found or (inherited if inherited and inherited.kind is not Kind.COMPOSITE else None)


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
    if custom.is_declared(operation):
        with _STEPS:
            return custom.run_kernel(operation, args, kwargs)
    tensors = tensors_in(args, *kwargs.values())
    if tensors and all(tensor.is_meta for tensor in tensors):
        return operation(*args, **kwargs)
    if any(map(is_inexact, tensors)) or (tensors and not admitted.on_integers(operation)):
        report(operation, tensors)
        return operation(*args, **kwargs)
    result = operation(*args, **kwargs)
    made = [tensor for tensor in tensors_in(result) if not tensor.is_meta]
    if any(map(is_inexact, made)) or (made and not admitted.on_integers(operation)):
        report(operation, made)
    return result


def _whole(function: Any, operation: Operation, args: Arguments, kwargs: Keywords) -> Any:
    with _STEPS:
        return function(operation, *args, **kwargs)


def _new_route(operation: Operation) -> Route:
    if definition := _definition(operation):
        if definition.kind is Kind.WHOLE:
            return functools.partial(_whole, definition.function, operation)
        complex = _definition(operation, COMPLEX_DEFINITIONS)
        return Call(Signature(operation), definition, complex, _STEPS)
    return admitted.route(operation) or functools.partial(_unknown, operation)


# An operation's parts, or else its route. The key is its id, since its own hash is slow; the entry
# keeps it alive.
_Way = tuple[Callable[..., Any] | None, Route, Operation]
_ways: dict[int, _Way] = {}


def _find_way(operation: Operation) -> _Way:
    if isinstance(operation, torch._ops.HigherOrderOperator):
        return None, functools.partial(_higher_order, operation), operation
    return _ways.setdefault(id(operation), (parts_of(operation), _new_route(operation), operation))


def _higher_order(operator: Any, args: Arguments, kwargs: Keywords) -> Any:
    """One that `compilers` does not run step by step."""
    raise UnsupportedError


def _traced_sizes(operation: Operation, args: Arguments) -> list[int]:
    """Their positions. torch.jit.trace makes each size a tensor, but a mode gets it as a number."""
    if torch._C._should_allow_numbers_as_tensors(name_of(operation)):
        return []
    types = [argument.type for argument in operation._schema.arguments]
    return [i for i, x in enumerate(args) if type(x) is int and types[i] == torch.TensorType.get()]


def _run(route: Route, operation: Operation, args: Arguments, kwargs: Keywords) -> Any:
    try:
        return route(args, kwargs)
    except UnsupportedError as error:
        detail = str(error)
    except RuntimeError:
        if not (sizes := _traced_sizes(operation, args)):
            raise
        tensors = tuple(torch.tensor(x) if i in sizes else x for i, x in enumerate(args))
        return _run(route, operation, tensors, kwargs)
    report(operation, tensors_in(args, *kwargs.values()), detail)
    return operation(*args, **kwargs)


class _Mode(TorchDispatchMode):  # type: ignore[no-untyped-call]
    supports_higher_order_operators = True

    @classmethod
    def _should_skip_dynamo(cls) -> bool:
        return False  # its wrapper is slow, and imports all of Dynamo; see _NEVER_COMPILED

    def _split(self, parts: Callable[..., Any], args: Arguments, kwargs: Keywords) -> Any:
        """Below autograd, nothing else would resolve the parts' lazy conjugates and negations."""
        excluding = torch._C._SetExcludeDispatchKeyGuard
        torch._C._push_on_torch_dispatch_stack(self)
        try:
            with excluding(DispatchKey.Conjugate, False), excluding(DispatchKey.Negative, False):
                return parts(*args, **kwargs)
        finally:
            torch._C._pop_torch_dispatch_stack(None)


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
        parts, route, _ = _ways.get(id(func)) or _find_way(func)
        kwargs = kwargs or {}
        return self._split(parts, args, kwargs) if parts else _run(route, func, args, kwargs)


_STEPS = _StepsMode()  # type: ignore[no-untyped-call]


class ProgramMode(_Mode):  # type: ignore[no-untyped-call]
    matmul: Method | None = None  # None leaves it to the run's settings

    @classmethod
    def ignore_compile_internals(cls) -> bool:
        return torch.compiler.is_exporting()  # which needs Dynamo, and computes nothing

    def __torch_dispatch__(
        self, func: Operation, types: Any, args: Arguments = (), kwargs: Keywords | None = None
    ) -> Any:
        kwargs, settings = kwargs or {}, watch.settings
        if _len_torch_dispatch_stack() and _is_recording():
            return _recorded(func, args, kwargs)
        for kind in types:
            if kind.__torch_dispatch__ is not torch.Tensor.__torch_dispatch__:
                return NotImplemented  # a subclass goes first, and its operations come back here
        parts, route, _ = _ways.get(id(func)) or _find_way(func)
        if settings.observe:
            route = functools.partial(_natively, func)
        elif parts:
            return self._split(parts, args, kwargs)
        current.matmul = self.matmul or settings.matmul
        if settings.trace and isinstance(func, Operation) and watch.is_tracing():
            return tracing.traced(functools.partial(_run, route), func, args, kwargs)
        return _run(route, func, args, kwargs)


# torch.compile leaves alone what runs under a mode, but the mode's own code runs outside it.
_NEVER_COMPILED = eval_frame._FrameExecStrategy(*[eval_frame._FrameAction.SKIP] * 2)
eval_frame.set_code_exec_strategy(ProgramMode.__torch_dispatch__.__code__, _NEVER_COMPILED)


def _natively(operation: Operation, args: Arguments, kwargs: Keywords) -> Any:
    return operation(*args, **kwargs)


def _is_faking() -> bool:
    return torch._C._get_dispatch_mode(_TorchDispatchModeKey.FAKE) is not None


def _is_recording() -> bool:
    """Whether PyTorch is making a graph, which must have the operations and not our steps."""
    return _is_faking() or torch._C._get_dispatch_mode(_TorchDispatchModeKey.PROXY) is not None


def _recorded(operation: Operation, args: Arguments, kwargs: Keywords) -> Any:
    """Fake tensors have no values. Real ones get theirs from PyTorch's kernel."""
    tensors = tensors_in(args, *kwargs.values())
    if not _is_faking() and any(map(is_inexact, tensors)):
        report(operation, tensors, "in a graph that is traced with real tensors")
    return operation(*args, **kwargs)


def current_mode() -> ProgramMode | None:
    for index in range(_len_torch_dispatch_stack()):
        if isinstance(mode := torch._C._get_dispatch_stack_at(index), ProgramMode):
            return mode
    return None


def is_routing() -> bool:
    """Whether this thread's operations get their values from samebits just now."""
    is_off = torch._C._dispatch_tls_is_dispatch_key_excluded(DispatchKey.Python)
    return not is_off and current_mode() is not None and not _is_recording()


def current_method() -> Method:
    """That of matrix products, for code that runs above the mode."""
    mode = current_mode()
    return (mode.matmul or watch.settings.matmul) if mode else current.matmul


@contextlib.contextmanager
def new_mode() -> Iterator[ProgramMode]:
    """Backward passes stay on this thread too.

    Autograd's own threads, one for each GPU, know neither `allow()` nor the user's line. They also
    race with this one to add up the gradients of a graph that spans devices.
    """
    with ProgramMode() as mode, torch.autograd.set_multithreading_enabled(False):  # type: ignore[no-untyped-call]
        yield mode
