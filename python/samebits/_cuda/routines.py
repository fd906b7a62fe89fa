"""What is worked out for a call on a GPU, and serves every later call of the same form."""

import functools
import itertools
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any, NamedTuple

import numpy as np

from .._planner import outline as outline_fields
from .._planner import plan
from .._plans.call import Call, Outline
from .._plans.codes import Family
from .._plans.formats import BY_CODE, FLOAT64
from .launches import plans
from .launches.grid import Launcher, divide_up
from .launches.script import Script, placeholder

_OUT_SLOT = 1  # the arguments' follow it
_ARGUMENT_SLOTS = 2  # for an array's address, or for the words of a scalar


class Routine(NamedTuple):
    outline: Outline
    allocate: Callable[[], Any]  # an output
    script: Script


def outline_of(call: Call) -> Outline:
    return Outline(*outline_fields(call))


def _allocator(gpu: Launcher, call: Call, outline: Outline) -> Callable[[], Any]:
    masked = call.where is not True and call.operation.family is Family.MAP
    lengths = tuple(outline.shape[axis] for axis in outline.layout)
    create = functools.partial(
        gpu.xp.zeros if masked else gpu.xp.empty, lengths, BY_CODE[outline.format].dtype
    )
    axes = sorted(range(len(lengths)), key=outline.layout.__getitem__)
    return create if axes == sorted(axes) else lambda: create().transpose(axes)


def _moved(array: Any, address: int) -> SimpleNamespace:
    """As much of a CuPy array as the planner reads."""
    data = SimpleNamespace(ptr=address)
    return SimpleNamespace(data=data, dtype=array.dtype, shape=array.shape, strides=array.strides)


def _with_placeholders(gpu: Launcher, script: Script, call: Call, outline: Outline) -> Call:
    def moved(slot: int, name: str, value: Any) -> SimpleNamespace:
        if isinstance(value, gpu.xp.ndarray):
            in_place = call.out is not None and value.data.ptr == call.out.data.ptr
            return _moved(value, placeholder(_OUT_SLOT if in_place else slot))
        format = BY_CODE[outline.number_format]
        number_dtype = (format if type(value) is complex else format.part).dtype
        scalar = np.empty((), getattr(value, "dtype", bool if name == "where" else number_dtype))
        slots = range(slot, slot + divide_up(scalar.itemsize, FLOAT64.item_bytes))
        return _moved(scalar, script.scalar(*map(placeholder, slots)))

    named = zip(itertools.count(_OUT_SLOT + 1, _ARGUMENT_SLOTS), call.arguments.items())
    return call.with_arguments({name: moved(slot, name, value) for slot, (name, value) in named})


def for_result(gpu: Launcher, call: Call) -> Routine:
    outline, script = outline_of(call), Script(gpu)
    allocate = _allocator(gpu, call, outline)
    out = _moved(allocate() if call.out is None else call.out, placeholder(_OUT_SLOT))
    placed = _with_placeholders(gpu, script, call, outline)
    for number in range(
        1 if call.operation.family is Family.MAP else BY_CODE[outline.format].parts
    ):
        with script.releasing():
            plans.record(script, plan(placed, out, number))
    return Routine(outline, allocate, script.load())


def for_partial_sum(gpu: Launcher, call: Call) -> Routine:
    """Its output is a fold of all the terms."""
    outline, script = outline_of(call), Script(gpu)
    packed = plan(_with_placeholders(gpu, script, call, outline), None)
    plans.record_partial_sum(script, packed, placeholder(_OUT_SLOT))
    allocate = functools.partial(gpu.xp.empty, plans.PARTIAL_SUM.size, np.uint8)
    return Routine(outline, allocate, script.load())
