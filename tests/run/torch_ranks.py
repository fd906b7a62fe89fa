"""Runs collectives with gloo on loopback: `torch_ranks.py FOLDER RANKS`.

It reads each dtype's terms, a row for each rank, from FOLDER/terms, and writes what rank i obtains
to FOLDER/i.
"""

import copy
import faulthandler
import os
import sys
import time
import warnings
import weakref
from pathlib import Path

import torch
import torch._dynamo  # every rank needs it, so it is imported once, before the fork
from torch import distributed as dist
from torch import nn
from torch.distributed import _functional_collectives as functional
from torch.distributed.algorithms.ddp_comm_hooks.default_hooks import allreduce_hook
from torch.distributed.device_mesh import init_device_mesh
from torch.distributed.fsdp import fully_shard
from torch.distributed.tensor import DTensor, Partial

LARGE = 1_100_003  # so many float64 items go in shares, of unequal lengths
HANG_SECONDS = 120


def reduced(x, *args, **kwargs):
    x = x.clone()
    dist.all_reduce(x, *args, **kwargs)
    return x


def reductions(x, rank, ranks):
    results = {
        op: reduced(x, getattr(dist.ReduceOp, op)) for op in ["SUM", "AVG", "PRODUCT", "MAX", "MIN"]
    }
    results["transposed"] = reduced(x.view(6, -1).T.contiguous().T if rank else x.view(6, -1))
    results["functional"] = functional.all_reduce(x, "sum", dist.group.WORLD).wait()
    results["coalesced"] = x.clone()
    with dist._coalescing_manager():
        for half in results["coalesced"].chunk(2):
            dist.all_reduce(half)
    results["to rank 1"] = x.clone()
    dist.reduce(results["to rank 1"], 1)

    results["scattered"] = x.new_empty(len(x) // ranks)
    dist.reduce_scatter_single(results["scattered"], x)
    results["scattered, functional"] = functional.reduce_scatter_single(
        x, "sum", 0, dist.group.WORLD
    ).wait()
    parts = list(x.tensor_split([*range(1, ranks)]))
    results["scattered unevenly"] = torch.empty_like(parts[rank])
    dist.reduce_scatter(results["scattered unevenly"], parts)
    return results


def other_tensors(x, rank, ranks):
    pair = dist.new_group([0, ranks - 1])
    mesh = init_device_mesh("cpu", (ranks,))
    gathered = x.new_empty(ranks * len(x))
    dist.all_gather_single(gathered, x)
    return {
        "large": reduced(x[torch.arange(LARGE) % len(x)]),
        "complex": torch.view_as_real(reduced(torch.view_as_complex(x.view(-1, 2)))),
        "dtensor": DTensor.from_local(x, mesh, [Partial()]).full_tensor(),
        "first and last": reduced(x, group=pair) if rank in (0, ranks - 1) else None,
        "empty": reduced(x[:0]),
        "scalar": reduced(x[0]),
        "integers": reduced(torch.tensor([2**60 + rank])),
        "gathered": gathered,
    }


def ways_to_wait(x, rank):
    results = {way: x.clone() for way in ("after a message", "barrier", "poll", "future")}
    message = torch.zeros(1)
    if rank == 1:  # it joins only once the call on rank 0 has returned
        dist.recv(message, 0)
    work = dist.all_reduce(results["after a message"], async_op=True)
    if rank == 0:
        dist.send(message, 1)
    work.wait()

    for item in results["barrier"]:
        dist.all_reduce(item, async_op=True)
    dist.barrier()
    results["barrier"] = results["barrier"].clone()

    work = dist.all_reduce(results["poll"], async_op=True)
    while not work.is_completed():
        os.sched_yield()
    results["poll"] = results["poll"].clone()

    future = dist.all_reduce(results["future"], async_op=True).get_future()
    results["future"] = future.then(lambda done: done.value()[0].clone()).wait()

    rows = [torch.empty_like(x) for _ in range(dist.get_world_size())]
    future = dist.all_gather(rows, x, async_op=True).get_future()
    results["sum in a callback"] = future.then(lambda _: torch.stack(rows).sum(0)).wait()
    return results


def gradients(rank, ranks):
    torch.manual_seed(0)
    model = nn.Sequential(nn.Linear(9, 12), nn.BatchNorm1d(12), nn.GELU(), nn.Linear(12, 6))
    batches = torch.randn(ranks, 5, 9)

    def of(wrapped, batch=batches[rank]):
        for _ in range(2):  # DDP rebuilds its buckets after the first step
            wrapped.zero_grad()
            wrapped(batch).square().mean().backward()
        grads = [p.grad for p in wrapped.parameters()]
        return torch.cat(
            [(g.full_tensor() if isinstance(g, DTensor) else g).flatten() for g in grads]
        )

    def parallel(**options):
        return nn.parallel.DistributedDataParallel(copy.deepcopy(model), **options)

    hooked, compressed = parallel(), parallel()
    hooked.register_comm_hook(None, allreduce_hook)
    compressed._register_builtin_comm_hook(dist.BuiltinCommHookType.FP16_COMPRESS)
    return {
        "alone": of(copy.deepcopy(model)),
        "ddp": of(parallel()),
        "ranks in another order": of(parallel(), batches[rank - 1]),
        "small buckets": of(parallel(bucket_cap_mb=1e-4, find_unused_parameters=True)),
        "hooked": of(hooked),
        "compressed": of(compressed),
        "sharded": of(fully_shard(copy.deepcopy(model), mesh=init_device_mesh("cpu", (ranks,)))),
    }


def group_ends_with_its_model(rank):
    """Rank 0 drops the model while gloo's thread has yet to free a tensor, which takes the GIL."""
    faulthandler.dump_traceback_later(HANG_SECONDS, exit=True)
    model = nn.parallel.DistributedDataParallel(nn.Linear(2, 2), process_group=dist.new_group())
    group = weakref.ref(model.process_group)
    if rank != 0:
        time.sleep(1)
    with torch._C._DisableTorchDispatch():  # so that only gloo holds the tensor
        dist.broadcast(torch.ones(3), 1, group(), async_op=rank == 0)
    dist.destroy_process_group(group())
    del model
    faulthandler.cancel_dump_traceback_later()
    return group() is None


def message_of(call):
    try:
        call()
    except RuntimeError as error:
        return str(error)
    return None


def errors(rank):
    x = torch.ones(6)
    messages = {
        "length": message_of(lambda: dist.reduce_scatter_single(x.clone(), x)),
        "parts": message_of(lambda: dist.reduce_scatter(x, [x])),
        "root": message_of(lambda: dist.reduce(x, group_dst=7)),
    }
    dist.barrier()
    if rank == 0:  # the others leave
        messages["abandoned"] = message_of(lambda: dist.all_reduce(x, async_op=True).wait())
    return messages


def work(rank, folder, ranks):
    dist.init_process_group("gloo", f"file://{folder}/store", rank=rank, world_size=ranks)
    terms = {name: rows[rank] for name, rows in torch.load(folder / "terms").items()}
    results = {name: reductions(x, rank, ranks) for name, x in terms.items()}
    results["others"] = other_tensors(terms["float64"], rank, ranks)
    results["waits"] = ways_to_wait(terms["float32"], rank)
    results["gradients"] = gradients(rank, ranks)
    results["group ended"] = group_ends_with_its_model(rank)
    results["errors"] = errors(rank)
    torch.save(results, folder / str(rank))
    dist.destroy_process_group()


if __name__ == "__main__":
    warnings.simplefilter("error")
    os.environ["GLOO_SOCKET_IFNAME"] = "lo"
    folder, ranks = Path(sys.argv[1]), int(sys.argv[2])
    torch.multiprocessing.start_processes(work, (folder, ranks), ranks, start_method="fork")
