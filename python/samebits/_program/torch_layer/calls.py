"""Runs a primitive or a sequence, and gives its results the form that PyTorch's would have."""

from typing import Any, NamedTuple

import torch
from torch import Tensor

from . import bridge
from .context import Arguments, Keywords, UnsupportedError, is_inexact, shares_memory, tensors_in
from .definitions import Definition, Kind
from .layouts import Layout
from .rehearsal import Signature, once_for_each_kind, rehearse


def require_support(tensors: list[Tensor]) -> None:
    for tensor in tensors:
        if tensor.layout != torch.strided or tensor.is_nested:
            raise UnsupportedError("with a sparse, nested or opaque tensor")
        if not (tensor.is_cpu or tensor.is_cuda):
            raise UnsupportedError(f"({tensor.device.type})")
        if tensor.dtype not in bridge.INEXACT and is_inexact(tensor):
            raise UnsupportedError


def _store(out: Tensor, result: Tensor | None) -> Tensor:
    if result is None:
        return out.zero_()
    if result.shape != out.shape and result.numel() == out.numel():
        result = result.reshape(out.shape)
    if result.dtype == out.dtype or out.dtype not in bridge.INEXACT:
        return out.copy_(result)
    if result.shape == out.shape and result.device == out.device:
        return bridge.convert(out, result)
    return out.copy_(bridge.cast(result, out.dtype))


def _conformed(result: Tensor | None, layout: Layout, others: list[Tensor]) -> Tensor:
    if (
        result is not None
        and (result.shape, result.stride(), result.dtype, result.device) == layout
        and not (result.storage_offset() or result.is_conj() or result.is_neg())
        and not any([shares_memory(result, other) for other in others])  # noqa: C419 - it is quicker
    ):
        return result
    return _store(layout.empty(), result)


class _Plan(NamedTuple):
    """How to run one kind of call. With no definition, PyTorch's own kernel does that."""

    definition: Definition | None = None
    layouts: tuple[Any, ...] = ()  # None stands for a result that is not wanted
    # The arguments that a sequence takes in another dtype, or on another device, by position.
    conversions: tuple[tuple[int, torch.dtype, torch.device], ...] = ()


class Call:
    """The route of one overload that has a primitive or a sequence."""

    def __init__(
        self, signature: Signature, real: Definition, complex: Definition | None, steps: Any
    ) -> None:
        self._signature, self._real, self._complex, self._steps = signature, real, complex, steps

    def __call__(self, args: Arguments, kwargs: Keywords) -> Any:
        signature = self._signature
        plan = once_for_each_kind(self._plan, signature, args, kwargs)
        definition, layouts, _ = plan
        if definition is None:
            return signature.operation(*args, **kwargs)
        inputs = signature.inputs_among(kwargs) if signature.outs else kwargs
        if definition.kind is Kind.PRIMITIVE:
            in_place = signature.in_place and args[0].dtype == layouts[0].dtype
            out = args[0] if in_place else layouts[0].empty()
            definition.function(out, *args, **inputs)
            if in_place or not signature.written:
                return out
            results = [out]
        else:
            try:
                results = self._sequence(definition, plan, args, inputs)
            except (IndexError, RuntimeError):
                # A bad value gets PyTorch's own message.
                rehearse(signature, args, kwargs, definition.stand_in)
                raise
        return self._delivered(results, layouts, args, kwargs)

    def _plan(self, args: Arguments, kwargs: Keywords) -> _Plan:
        tensors = tensors_in(*args, *kwargs.values())
        if any(tensor.is_meta for tensor in tensors) or str(kwargs.get("device")) == "meta":
            return _Plan()
        require_support(tensors)
        definition = self._complex if any(map(Tensor.is_complex, tensors)) else self._real
        if definition is None:
            raise UnsupportedError
        layouts = rehearse(self._signature, args, kwargs, definition.stand_in)
        dtypes = [layout.dtype for layout in layouts if layout]
        inexact = [dtype for dtype in dtypes if dtype.is_floating_point or dtype.is_complex]
        if any(dtype.is_complex for dtype in dtypes):
            definition = self._complex
        if definition is None or any(dtype not in bridge.INEXACT for dtype in inexact):
            raise UnsupportedError(f"to {dtypes[0]}")
        if not (inexact or definition.integers):
            if any(map(is_inexact, tensors)):
                raise UnsupportedError("with an integer result")
            return _Plan()
        conversions = self._widenings(args, layouts[0]) if definition.widen else ()
        return _Plan(definition, tuple(layouts), conversions)

    def _widenings(self, args: Arguments, result: Any) -> tuple[Any, ...]:
        is_pointwise = torch.Tag.pointwise in self._signature.operation.tags
        conversions = []
        for position, value in enumerate(args):
            is_side_effect = position in self._signature.written and position > 0
            if isinstance(value, Tensor) and not is_side_effect:
                model = result if is_pointwise and result.dtype.is_floating_point else value
                wanted = bridge.working_dtype(model.dtype), model.device
                if wanted != (value.dtype, value.device):
                    conversions.append((position, *wanted))
        return tuple(conversions)

    def _sequence(
        self, definition: Definition, plan: _Plan, args: Arguments, inputs: Keywords
    ) -> list[Any]:
        operands = list(args)
        for position, dtype, device in plan.conversions:
            operands[position] = bridge.cast(args[position], dtype).to(device)
        if definition.takes_layout:
            operands.insert(0, plan.layouts[0])
        with self._steps:
            results = definition.function(*operands, **inputs)
        results = list(results) if isinstance(results, tuple) else [results]
        return results + [None] * (len(plan.layouts) - len(results))

    def _delivered(
        self, results: list[Any], layouts: tuple[Any, ...], args: Arguments, kwargs: Keywords
    ) -> Any:
        signature = self._signature
        outs = [args[0]] if signature.in_place else [kwargs[name] for name in signature.outs]
        for out, layout, result in zip(outs, layouts, results, strict=False):
            if result is not out:
                _store(out if out.shape == layout.shape else out.resize_(layout.shape), result)
        if not outs:
            taken = tensors_in(*args, *kwargs.values())
            for layout, result in zip(layouts, results, strict=True):
                outs.append(layout and _conformed(result, layout, taken))
                taken += outs[-1:] if layout else ()
        return outs[0] if len(outs) == 1 else tuple(outs)
