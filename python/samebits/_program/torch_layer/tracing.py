"""Records an operation in the run's trace."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

from .. import watch
from . import admitted, bridge
from .context import Arguments, Keywords, Operation, flattened
from .rehearsal import base_name


def _is_readable(tensor: Tensor) -> bool:
    is_plain = tensor.layout == torch.strided and not (tensor.is_nested or tensor.is_meta)
    return is_plain and tensor.dtype in bridge.NUMPY_DTYPES


def _values(*values: Any) -> list[Any]:
    return [
        bridge.as_operand(value.cpu()) if isinstance(value, Tensor) else value
        for value in flattened(values)
        if isinstance(value, float) or (isinstance(value, Tensor) and _is_readable(value))
    ]


def traced(
    run: Callable[[Operation, Arguments, Keywords], Any],
    operation: Operation,
    args: Arguments,
    kwargs: Keywords,
) -> Any:
    name, schema = base_name(operation), operation._schema
    if name in admitted.ALLOCATIONS:
        # What fresh memory happens to hold must not look like a difference between two runs.
        result = run(operation, args, kwargs)
        return result.zero_() if _is_readable(result) else result
    is_view = operation.is_view and not operation._can_decompose()
    if is_view or name in admitted.BOOKKEEPING or operation.namespace == "profiler":
        return run(operation, args, kwargs)

    outs = {argument.name for argument in schema.arguments if argument.is_out}
    inputs = _values(args, [value for key, value in kwargs.items() if key not in outs])
    if torch.Tag.nondeterministic_seeded in operation.tags:
        inputs += _values((kwargs.get("generator") or torch.default_generator).get_state())
    step = watch.begin(str(operation), inputs)
    result = run(operation, args, kwargs)
    written = [value for value, a in zip(args, schema.arguments, strict=False) if a.is_write]
    watch.end(step, _values(result if schema.returns else written))
    return result
