"""Learns what PyTorch would return, or raise, by running its kernel once on each kind of call.

Only the dtypes, shapes and strides are kept, never a value. So promotion, layouts and errors are
PyTorch's own on each device, where its meta kernels would only approximate them.
"""

from collections.abc import Callable, Iterable
from typing import Any, TypeVar

import torch
from torch import Tensor

from ..._locks import computed_once
from .context import (
    COMPOSITE_KEY,
    Arguments,
    Keywords,
    Operation,
    shares_memory,
    tensors_in,
    unrouted,
)
from .layouts import Layout as Layout
from .layouts import portable

_Found = TypeVar("_Found")

_MOST_REMEMBERED = 1 << 14

# Optimisers give these a new number at every step. Its value has no bearing on their layout, and
# none on their errors as long as every dtype can hold it.
_ANY_NUMBER = {"add", "sub", "rsub", "mul", "div", "pow", "lerp", "addcmul", "addcdiv"}
_LARGEST_FLOAT16 = 65504
# These write their running statistics, though their schemas do not say so.
_UNDECLARED_WRITERS = {"native_batch_norm", "cudnn_batch_norm"}


def name_of(operation: Operation) -> str:
    return str(operation.overloadpacket.__name__)


def base_name(operation: Operation) -> str:
    """That of the functional form."""
    name = name_of(operation)
    return name if name.endswith("__") else name.removesuffix("_")


def _inputs(operation: Operation) -> list[tuple[str, str]]:
    return [(a.name, str(a.type)) for a in operation._schema.arguments if not a.is_out]


class Signature:
    def __init__(self, operation: Operation) -> None:
        arguments = operation._schema.arguments
        self.operation = operation
        names = [a.name for a in arguments]
        self.generator_position = names.index("generator") if "generator" in names else None
        has_dtype_keyword = any(a.name == "dtype" and a.kwarg_only for a in arguments)
        # A norm's dtype is that of its terms, which may be complex.
        self._out_names_dtype = has_dtype_keyword and "norm" not in name_of(operation).split("_")
        self.outs = [a.name for a in arguments if a.is_out]
        self.in_place = name_of(operation) != base_name(operation)
        self.any_number = base_name(operation) in _ANY_NUMBER
        undeclared = name_of(operation) in _UNDECLARED_WRITERS
        self.written = {
            position
            for position, a in enumerate(arguments)
            if a.is_write or (undeclared and a.name.startswith("running_"))
        }

    def written_among(self, args: Arguments, kwargs: Keywords) -> list[Tensor]:
        positional = [args[position] for position in self.written if position < len(args)]
        return tensors_in(positional, [kwargs[name] for name in self.outs])

    @computed_once
    def functional(self) -> Operation | None:
        """For a form that writes in place or to `out`, the one that returns new tensors."""
        packet: Any = getattr(torch.ops.aten, base_name(self.operation), None)
        if packet is None or not (self.outs or self.in_place):
            return None
        for overload in (getattr(packet, name) for name in packet.overloads()):
            is_kernel = torch._C._dispatch_has_kernel(overload.name())
            same_inputs = _inputs(overload) == _inputs(self.operation)
            if is_kernel and same_inputs and not overload._schema.is_mutable:
                return overload  # type: ignore[no-any-return]
        return None

    def inputs_among(self, kwargs: Keywords) -> Keywords:
        """As in PyTorch, the dtype of `out` stands for a missing `dtype`."""
        inputs = {name: value for name, value in kwargs.items() if name not in self.outs}
        if self.outs and self._out_names_dtype and inputs.get("dtype") is None:
            inputs["dtype"] = kwargs[self.outs[0]].dtype
        return inputs


def _describe(values: Iterable[Any], any_number: bool, kind: list[Any]) -> None:
    for value in values:
        if (number := type(value)) is float or number is int:
            is_any = any_number and -_LARGEST_FLOAT16 <= value <= _LARGEST_FLOAT16
            kind += number, None if is_any else value
        elif isinstance(value, Tensor):
            if value.layout is not torch.strided or value.is_nested:
                kind += value.layout, value.device  # it has no strides
            else:
                kind += value.shape, value.stride(), value.dtype, value.is_cpu or value.device
        elif isinstance(value, list | tuple):
            kind.append(len(value))
            _describe(value, any_number, kind)
        else:
            kind += type(value), value.device if isinstance(value, torch.Generator) else value


def _extent(tensor: Tensor) -> range:
    """Its bytes in its storage, from the first to the last."""
    reach = sum((n - 1) * stride for n, stride in zip(tensor.shape, tensor.stride(), strict=True))
    start = int(tensor.storage_offset()) * tensor.itemsize
    return range(start, start + (reach + 1) * tensor.itemsize if tensor.numel() else start)


def _overlap(x: Tensor, y: Tensor) -> int | None:
    """How far y starts from x, if they may share items."""
    if not shares_memory(x, y):
        return None
    first, second = _extent(x), _extent(y)
    meet = max(first.start, second.start) < min(first.stop, second.stop)
    return second.start - first.start if meet else None


def kind_of_call(signature: Signature, args: Arguments, kwargs: Keywords) -> tuple[Any, ...]:
    """All that a rehearsal depends on, but for the values in the tensors."""
    kind = [signature, torch.get_default_dtype(), *kwargs]
    _describe(args, signature.any_number, kind)
    if kwargs:
        _describe(kwargs.values(), signature.any_number, kind)
    if signature.in_place and len(signature.written) == 1:
        target = args[0]
        for position in range(1, len(args)):
            if isinstance(other := args[position], Tensor) and shares_memory(target, other):
                kind += position, _overlap(target, other), other is target
    elif signature.written:
        tensors = tensors_in(args, *kwargs.values())
        for target in signature.written_among(args, kwargs):
            kind += [other is target or (_overlap(target, other),) for other in tensors]
    return tuple(kind)


def _copies(target: Tensor, tensors: list[Tensor]) -> dict[int, Tensor]:
    """Copies of the target and of the tensors that overlap it, which overlap in the same way."""
    group = [target, *(tensor for tensor in tensors if _overlap(target, tensor) is not None)]
    start = min(_extent(tensor).start for tensor in group)
    start -= start % max(tensor.itemsize for tensor in group)
    size = max(_extent(tensor).stop for tensor in group) - start
    storage, copies = target.new_empty(size, dtype=torch.uint8).untyped_storage(), {}
    for tensor in group:
        offset = (_extent(tensor).start - start) // tensor.itemsize
        copy = tensor.new_empty(0).set_(storage, offset, tensor.shape, tensor.stride())
        copies[id(tensor)] = copy.zero_() if 0 in tensor.stride() else copy.copy_(tensor)
    return copies


def _with_own_generator(
    position: int, args: Arguments, kwargs: Keywords
) -> tuple[Arguments, Keywords]:
    given = args[position] if position < len(args) else kwargs.get("generator")
    device = next((t.device for t in tensors_in(args)), kwargs.get("device") or "cpu")
    generator = torch.Generator(given.device if given else device)
    if position < len(args):
        return (*args[:position], generator, *args[position + 1 :]), kwargs
    return args, kwargs | {"generator": generator}


def rehearse(
    signature: Signature,
    args: Arguments,
    kwargs: Keywords,
    stand_in: Callable[[Any], Any] | None = None,
) -> list[Layout | None]:
    """It changes no argument and no generator."""
    with unrouted():
        args = tuple(map(stand_in, args)) if stand_in else args
        if signature.generator_position is not None:
            args, kwargs = _with_own_generator(signature.generator_position, args, kwargs)
        tensors, copies = tensors_in(args, *kwargs.values()), dict[int, Tensor]()
        for target in signature.written_among(args, kwargs):
            copies = _copies(target, tensors) | copies
        results = signature.operation(
            *[copies.get(id(value), value) for value in args],
            **{name: copies.get(id(value), value) for name, value in kwargs.items()},
        )
        if signature.functional is not None:
            # Arguments that equal their defaults are left out, and the other form may lack those.
            rest = signature.operation._schema.arguments[len(args) :]
            defaults = [a.default_value for a in rest if not a.kwarg_only]
            results = signature.functional(*args, *defaults, **signature.inputs_among(kwargs))
        results = results if isinstance(results, tuple) else (results,)
        name = base_name(signature.operation)
        return [None if r is None else portable(name, args, Layout.of(r)) for r in results]


_remembered: dict[Any, Any] = {}


def once_for_each_kind(
    learn: Callable[[Arguments, Keywords], _Found],
    signature: Signature,
    args: Arguments,
    kwargs: Keywords,
) -> _Found:
    kind = kind_of_call(signature, args, kwargs)
    if (found := _remembered.get(kind)) is None:
        if len(_remembered) >= _MOST_REMEMBERED:
            _remembered.clear()
        found = _remembered[kind] = learn(args, kwargs)
    return found


class ArgumentCheck:
    """Raises what PyTorch's own version of a composite would. The call must not be random."""

    def __init__(self, composite: Operation) -> None:
        self._signature = Signature(composite)

    def __call__(self, *args: Any, **kwargs: Any) -> None:
        once_for_each_kind(self._accepts, self._signature, args, kwargs)

    def _accepts(self, args: Arguments, kwargs: Keywords) -> bool:
        """Zeros stand in for the tensors, which may be wrappers with no memory."""
        with unrouted(), torch._C._DisableFuncTorch():
            zeros = [Layout.of(x).empty().zero_() if isinstance(x, Tensor) else x for x in args]
            self._signature.operation._op_dk(COMPOSITE_KEY, *zeros, **kwargs)
        return True
