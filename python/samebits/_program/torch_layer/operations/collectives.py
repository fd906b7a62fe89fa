"""The collectives of torch.distributed. The back end only moves bytes, and samebits reduces them.

So a sum over the ranks is exact, and neither the topology nor the order of the ranks matters.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple, TypeVar

import torch
from torch import Tensor
from torch._C import _distributed_c10d as c10d

import samebits as sb

from ... import watch
from .. import bridge, custom
from ..calls import require_support
from ..context import (
    Arguments,
    Keywords,
    Operation,
    UnsupportedError,
    is_inexact,
    tensors_in,
    unrouted,
)
from ..definitions import whole
from ..rehearsal import base_name, name_of
from ..transfers import Collective, Handle, Transfer

_Function = TypeVar("_Function", bound=Callable[..., Any])

_REDUCTIONS: dict[str, Callable[..., Any]] = {
    "sum": sb.sum,
    "avg": sb.mean,
    "product": sb.prod,
    "max": sb.max,
    "min": sb.min,
}

# Up to this many bytes from all ranks together, each rank takes every term of an all-reduce.
_MOST_BYTES_WHOLE = 1 << 24
_DEFAULT_TIMEOUT = -1


def _whole_in(namespace: str, names: str) -> Callable[[_Function], _Function]:
    return whole(" ".join(f"{namespace}::{name}" for name in names.split()))


class _Reducer(NamedTuple):
    group: c10d.ProcessGroup
    reduction: str
    timeout: int = _DEFAULT_TIMEOUT

    def check(self, tensors: list[Tensor]) -> None:
        require_support(tensors)
        known = ("sum", "avg") if tensors[0].is_complex() else _REDUCTIONS
        if self.reduction not in known:
            raise UnsupportedError(f"with ReduceOp.{self.reduction.upper()}")

    def _exchange(self, parts: Sequence[Tensor], lengths: list[int]) -> tuple[c10d.Work, Tensor]:
        """Sends part i to rank i, which sends back lengths[i] items."""
        sent = torch.cat([part.detach().flatten() for part in parts])
        received, width = sent.new_empty(sum(lengths)), sent.element_size()
        work = torch.ops.c10d.alltoall_base_(
            received.view(torch.uint8),
            sent.view(torch.uint8),
            self.group.boxed(),
            [length * width for length in lengths],
            [part.numel() * width for part in parts],
            timeout=self.timeout,
        )
        return c10d.Work.unbox(work), received

    def scatter(self, out: Tensor, parts: Sequence[Tensor]) -> Transfer:
        """Rank i reduces part i of every rank."""
        ranks = self.group.size()
        if len(parts) != ranks:
            raise RuntimeError(f"there are {len(parts)} inputs for {ranks} ranks")
        own = parts[self.group.rank()]
        if own.numel() != out.numel() or any(part.dtype != out.dtype for part in parts):
            raise RuntimeError(
                f"the output has {out.numel()} items of {out.dtype}, "
                f"but this rank's part of the input has {own.numel()} of {own.dtype}"
            )
        work, terms = self._exchange(parts, [out.numel()] * ranks)
        reduce, terms = _REDUCTIONS[self.reduction], terms.view(ranks, *out.shape)
        return Transfer(work, lambda: bridge.compute(reduce, out, terms, axis=0))

    def scatter_flat(self, out: Tensor, x: Tensor) -> Transfer:
        if x.numel() != out.numel() * self.group.size():
            raise RuntimeError(
                f"the input has {x.numel()} items, "
                f"but {self.group.size()} ranks need {out.numel()} each"
            )
        return self.scatter(out, x.flatten().tensor_split(self.group.size()))

    def to_root(self, x: Tensor, root: int) -> Transfer:
        if not 0 <= root < self.group.size():
            raise RuntimeError(f"invalid root rank: {root}")
        parts = [x if rank == root else x.new_empty(0) for rank in range(self.group.size())]
        return self.scatter(parts[self.group.rank()], parts)

    def to_all(self, x: Tensor) -> Transfer:
        """Of a large tensor, each rank reduces a share, and then hands it out.

        All ranks must start their transfers in one order, so the first is waited for here.
        """
        ranks = self.group.size()
        if x.nbytes * ranks <= _MOST_BYTES_WHOLE:
            return self.scatter(x, [x] * ranks)
        shares = x.flatten().tensor_split(ranks)
        own = torch.empty_like(shares[self.group.rank()])
        self.scatter(own, shares).complete()
        work, result = self._exchange([own] * ranks, [len(share) for share in shares])
        return Transfer(work, lambda: bridge.convert(x, result.view(x.shape)))


def _only(tensors: list[Tensor]) -> Tensor:
    if len(tensors) != 1:
        raise UnsupportedError("of several tensors from one rank")
    return tensors[0]


# How each starts its transfers, from the reducer, its first two arguments, and its root.
_REDUCING: dict[str, Callable[[_Reducer, Any, Any, Any], Iterable[Transfer]]] = {
    "allreduce": lambda r, tensors, _, __: [r.to_all(_only(tensors))],
    "allreduce_coalesced": lambda r, tensors, _, __: map(r.to_all, tensors),
    "reduce": lambda r, tensors, _, root: [r.to_root(_only(tensors), root)],
    "reduce_scatter": lambda r, outs, lists, _: map(r.scatter, outs, lists),
    "_reduce_scatter_base": lambda r, out, x, _: [r.scatter_flat(out, x)],
    "reduce_scatter_tensor_coalesced": lambda r, outs, xs, _: map(r.scatter_flat, outs, xs),
}


def _by_name(operation: Operation, args: Arguments, kwargs: Keywords) -> Keywords:
    schema = operation._schema.arguments
    defaults = {a.name: a.default_value for a in schema if a.has_default_value()}
    return defaults | {a.name: value for a, value in zip(schema, args, strict=False)} | kwargs


@_whole_in("c10d", " ".join(f"{name}_" for name in _REDUCING))
@_whole_in(
    "c10d",
    """_allgather_base_ allgather_ allgather_coalesced_ allgather_into_tensor_coalesced_ alltoall_
    alltoall_base_ barrier broadcast_ gather_ scatter_""",
)
def collective(operation: Operation, *args: Any, **kwargs: Any) -> Any:
    call, tensors = _by_name(operation, args, kwargs), tensors_in(args)
    group = c10d.ProcessGroup.unbox(call["process_group"])
    has_outputs = len(operation._schema.returns) > 1  # before its work
    with unrouted():
        if any(tensor.is_meta for tensor in tensors):
            return operation(*args, **kwargs)
        if "reduce_op" in call and any(map(is_inexact, tensors)):
            reduction = c10d.ReduceOp.RedOpType(call["reduce_op"].op()).name.lower()
            reducer = _Reducer(group, reduction, call["timeout"])
            reducer.check(tensors)
            start = _REDUCING[base_name(operation)]
            transfers = list(start(reducer, args[0], args[1], call.get("root_rank")))
        else:
            returned = operation(**call | {"async_op": True})  # or else it may return no work
            transfers = [Transfer(c10d.Work.unbox(returned[1] if has_outputs else returned))]
    under_way = Collective(group, transfers)
    if not call["async_op"] or watch.is_tracing():  # a trace reads the results
        under_way.wait()
    handle = Handle(under_way, tensors_in(args[0])).boxed()
    return (args[0], handle) if has_outputs else handle


def _functional_output(name: str, x: Tensor, call: Keywords) -> Any:
    if "out" in call:
        return call["out"]
    if name.startswith("reduce_scatter"):
        return x.new_empty(len(x) // call["group_size"], *x.shape[1:])
    return x if name.endswith("_") else x.clone(memory_format=torch.contiguous_format)


@_whole_in(
    "_c10d_functional",
    """all_reduce all_reduce_ all_reduce_coalesced all_reduce_coalesced_ reduce_scatter_tensor
    reduce_scatter_tensor_coalesced reduce_scatter_tensor_out""",
)
def functional_reduction(operation: Operation, *args: Any, **kwargs: Any) -> Any:
    """These serve DTensor. They return at once, and `wait_tensor` waits for their results."""
    call, inputs, name = _by_name(operation, args, kwargs), tensors_in(args[0]), name_of(operation)
    with unrouted():
        if any(x.is_meta for x in inputs) or not any(map(is_inexact, inputs)):
            return operation(*args, **kwargs)
        group = call["group_name"]
        if not isinstance(group, c10d.ProcessGroup):
            group = c10d._resolve_process_group(group)
        reducer = _Reducer(group, call["reduce_op"])
        reducer.check(inputs)
        outs = [_functional_output(name, x, call) for x in inputs]
        if name.startswith("reduce_scatter"):
            under_way = Collective(group, list(map(reducer.scatter_flat, outs, inputs)))
        else:
            under_way = Collective(group, list(map(reducer.to_all, outs)))
        for out in outs:
            c10d._register_work(out, c10d.PythonCallbackWork(under_way.wait))
    if watch.is_tracing():
        under_way.wait()
    return outs if isinstance(args[0], list) else outs[0]


@_whole_in("c10d", "check_for_nan monitored_barrier_ recv_ recv_any_source_ send")
@_whole_in("_dtensor", "shard_dim_alltoall")
@_whole_in(
    "_c10d_functional",
    """_wrap_tensor_autograd all_gather_into_tensor all_gather_into_tensor_coalesced
    all_gather_into_tensor_out all_to_all_single batch_p2p_ops broadcast broadcast_ irecv isend
    wait_tensor""",
)
def move(operation: Operation, *args: Any, **kwargs: Any) -> Any:
    with unrouted():
        return operation(*args, **kwargs)


@_whole_in("fsdp", "all_gather_copy_in chunk_cat copy_ split_with_sizes_copy")
def pack(operation: Operation, *args: Any, **kwargs: Any) -> Any:
    """FSDP's own copies into and out of its buffers. Their kernels call covered operations."""
    return custom.run_kernel(operation, args, kwargs)
