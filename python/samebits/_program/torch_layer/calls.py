"""Runs a primitive or a sequence, and gives its results the form that PyTorch's would have."""

from typing import Any

import torch
from torch import Tensor

from . import bridge
from .context import Arguments, Keywords, UnsupportedError, is_inexact, tensors_in
from .definitions import Definition, Kind
from .rehearsal import Layout, Signature, once_for_each_kind, rehearse


def require_support(tensors: list[Tensor]) -> None:
    for tensor in tensors:
        if tensor.layout != torch.strided or tensor.is_nested:
            raise UnsupportedError("with a sparse, nested or opaque tensor")
        if not (tensor.is_cpu or tensor.is_cuda):
            raise UnsupportedError(f"({tensor.device.type})")
        if tensor.dtype not in bridge.FLOATS and is_inexact(tensor):
            raise UnsupportedError


def _store(out: Tensor, result: Tensor | None) -> Tensor:
    if result is None:
        return out.zero_()
    if result.numel() == out.numel():
        result = result.reshape(out.shape)
    if result.dtype != out.dtype and out.dtype in bridge.FLOATS:
        result = bridge.cast(result, out.dtype)
    return out.copy_(result)


def _shares_memory(x: Tensor, y: Tensor) -> bool:
    return torch._C._is_alias_of(x, y)  # type: ignore[attr-defined, no-any-return]


def _conformed(result: Tensor | None, layout: Layout, others: list[Tensor]) -> Tensor:
    if (
        result is not None
        and Layout.of(result) == layout
        and not result.storage_offset()
        and not any(_shares_memory(result, other) for other in others)
    ):
        return result
    return _store(layout.empty(), result)


class Call:
    """The route of one overload that has a primitive or a sequence."""

    def __init__(self, signature: Signature, definition: Definition, steps: Any) -> None:
        self._signature, self._definition, self._steps = signature, definition, steps
        self._promotes = torch.Tag.pointwise in signature.operation.tags

    def __call__(self, args: Arguments, kwargs: Keywords) -> Any:
        signature, definition = self._signature, self._definition
        tensors = tensors_in(*args, *kwargs.values())
        if any(tensor.is_meta for tensor in tensors) or str(kwargs.get("device")) == "meta":
            return signature.operation(*args, **kwargs)
        require_support(tensors)
        layouts = once_for_each_kind(rehearse, signature, args, kwargs)
        dtypes = [layout.dtype for layout in layouts if layout]
        if any(d.is_complex or (d.is_floating_point and d not in bridge.FLOATS) for d in dtypes):
            raise UnsupportedError(f"to {dtypes[0]}")
        if not (definition.integers or any(dtype.is_floating_point for dtype in dtypes)):
            if any(map(is_inexact, tensors)):
                raise UnsupportedError("with an integer result")
            return signature.operation(*args, **kwargs)

        outs = [args[0]] if signature.in_place else [kwargs[name] for name in signature.outs]
        inputs = signature.inputs_among(kwargs) if signature.outs else kwargs
        if definition.kind is Kind.PRIMITIVE:
            results = [self._primitive(layouts[0], args, inputs)]
        else:
            results = self._sequence(layouts, args, inputs, kwargs)

        for out, layout, result in zip(outs, layouts, results, strict=False):
            if result is not out:
                _store(out if out.shape == layout.shape else out.resize_(layout.shape), result)
        if not outs:
            for layout, result in zip(layouts, results, strict=True):
                outs.append(layout and _conformed(result, layout, tensors_in(tensors, outs)))
        return outs[0] if len(outs) == 1 else tuple(outs)

    def _primitive(self, layout: Layout, args: Arguments, inputs: Keywords) -> Tensor:
        in_place = self._signature.in_place and args[0].dtype == layout.dtype
        out = args[0] if in_place else layout.empty()
        self._definition.function(out, *args, **inputs)
        return out

    def _sequence(
        self, layouts: list[Any], args: Arguments, inputs: Keywords, kwargs: Keywords
    ) -> list[Any]:
        operands = [self._operand(value, i, layouts[0]) for i, value in enumerate(args)]
        if self._definition.takes_layout:
            operands.insert(0, layouts[0])
        try:
            with self._steps:
                results = self._definition.function(*operands, **inputs)
        except (IndexError, RuntimeError):
            rehearse(self._signature, args, kwargs)  # a bad value gets PyTorch's own message
            raise
        results = list(results) if isinstance(results, tuple) else [results]
        return results + [None] * (len(layouts) - len(results))

    def _operand(self, value: Any, position: int, result: Layout) -> Any:
        is_side_effect = position in self._signature.written and position > 0
        if not isinstance(value, Tensor) or not self._definition.widen or is_side_effect:
            return value
        if self._promotes and result.dtype.is_floating_point:
            return bridge.cast(value, bridge.working_dtype(result.dtype)).to(result.device)
        return bridge.cast(value, bridge.working_dtype(value.dtype))
