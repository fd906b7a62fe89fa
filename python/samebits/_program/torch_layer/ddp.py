"""Keeps DistributedDataParallel from a deadlock when a model is the last to hold its group.

A group that ends waits for its threads, and they need the GIL to free their tensors. The group's
Python object gives up the GIL meanwhile, but DDP's reducer does not. So the object must go last.
"""

import functools
import weakref
from typing import Any

from torch.nn.parallel import DistributedDataParallel


@functools.cache
def keep_groups_past_reducers() -> None:
    make_reducer = DistributedDataParallel._ddp_init_helper

    @functools.wraps(make_reducer)
    def make_and_tie(model: DistributedDataParallel, *args: Any, **kwargs: Any) -> None:
        make_reducer(model, *args, **kwargs)  # type: ignore[no-untyped-call]
        for owner in (model.reducer, model.logger):  # the logger holds the reducer too
            weakref.finalize(owner, lambda _: None, model.process_group)

    DistributedDataParallel._ddp_init_helper = make_and_tie  # type: ignore[method-assign,assignment]
