"""Keeps torch.compile from compiling under the mode, and runs the operators that would need it.

Those operators, such as `cond`, take functions. Each runs its plain steps, above autograd.
"""

import functools
from collections.abc import Callable
from types import ModuleType
from typing import Any

import torch
from torch import Tensor
from torch._C import DispatchKey, _functorch
from torch._C._dynamo.eval_frame import set_fullgraph_compiled_frame_count
from torch._ops import HigherOrderOperator
from torch.utils._pytree import tree_map

from ..imports import when_imported
from .mode import is_routing

# The kernels at these keys adapt the arguments, and then call the operator again. That of `cond`
# under vmap needs Dynamo.
_ADAPTERS = (
    DispatchKey.FuncTorchDynamicLayerFrontMode,
    DispatchKey.AutocastCPU,
    DispatchKey.AutocastCUDA,
)


def _runs_eagerly() -> bool:
    return is_routing() and not torch.compiler.is_exporting()


def _keep_dynamo_out(eval_frame: ModuleType) -> None:
    """By itself it would skip each function for good, and raise an error under `fullgraph`."""
    choose = eval_frame._callback_from_stance

    def choose_callback(callback: Any) -> Any:
        exports = getattr(getattr(callback, "_torchdynamo_orig_backend", None), "_export", False)
        if exports or not (callback and _runs_eagerly()):
            return choose(callback)
        if set_fullgraph_compiled_frame_count(-1) >= 0:  # -1 stands for "not counting"
            set_fullgraph_compiled_frame_count(1)
        return None

    eval_frame._callback_from_stance = choose_callback  # type: ignore[attr-defined]


def _is_batched(x: Any) -> bool:
    while isinstance(x, Tensor) and _functorch.is_functorch_wrapped_tensor(x):
        if _functorch.is_batchedtensor(x):
            return True
        x = _functorch.get_unwrapped(x)
    return False


def _cond(_: Any, predicate: Any, if_true: Any, if_false: Any, operands: Any) -> Any:
    """As in PyTorch, a predicate that vmap has batched takes both branches."""
    if _is_batched(predicate):
        choose = functools.partial(torch.where, predicate.reshape(()).bool())
        return tree_map(choose, if_true(*operands), if_false(*operands))
    return (if_true if predicate else if_false)(*operands)


def _scan(_: Any, combine: Any, start: Any, items: Any, additional_inputs: Any) -> Any:
    from torch._higher_order_ops.scan import generic_scan

    return generic_scan(combine, start, items, additional_inputs=additional_inputs)  # type: ignore[no-untyped-call]


def _plain_kernel(operator: HigherOrderOperator, *args: Any, **kwargs: Any) -> Any:
    return operator.py_kernels[DispatchKey.CompositeExplicitAutograd](*args, **kwargs)


# The plain kernels of the first two refuse to run under a mode.
_STEPS: dict[str, Callable[..., Any]] = {"cond": _cond, "scan": _scan} | dict.fromkeys(
    ("associative_scan", "flex_attention", "map_impl", "while_loop"), _plain_kernel
)


@functools.cache
def register() -> None:
    when_imported("torch._dynamo.eval_frame", _keep_dynamo_out)
    dispatch: Callable[..., Any] = HigherOrderOperator.dispatch

    def dispatch_to_steps(operator: Any, key: DispatchKey, /, *args: Any, **kwargs: Any) -> Any:
        steps = _STEPS.get(operator.name())
        if steps and (key not in _ADAPTERS or steps is _cond) and _runs_eagerly():
            return steps(operator, *args, **kwargs)
        return dispatch(operator, key, *args, **kwargs)

    HigherOrderOperator.dispatch = dispatch_to_steps  # type: ignore[method-assign, assignment]
