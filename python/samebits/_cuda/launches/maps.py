"""Elementwise functions."""

from typing import Any

from ..._plans.call import CONVERT, Operation
from ..._plans.functions import COMPLEX_TWO_PATH_FUNCTIONS
from .grid import divide_up, launch
from .script import Script
from .sources import BY_FUNCTION_CODE, accurate_source, complex_map_source, for_kinds, map_source
from .structs import Struct, format_in, new, view_of

_RUN = 4  # items that a thread takes at once
_WORD_RUNS = 8  # a word of doubts has a byte for each


def _map_complex_items(script: Script, plan: Struct, function: Operation) -> None:
    source = complex_map_source(function)
    doubts = script.reserve(plan.count) if function.name in COMPLEX_TWO_PATH_FUNCTIONS else None
    launch(script, source, "sb_complex_map", plan.count, plan, doubts)
    if doubts:
        threads = min(plan.count, script.shape.resident_threads)
        launch(script, source, "sb_complex_map_accurate", threads, plan, doubts)


def map_items(script: Script, plan: Struct, function: Operation | None = None) -> None:
    function = function or BY_FUNCTION_CODE[plan.function]
    if plan.out.item_bytes > format_in(plan.out).item_bytes:
        _map_complex_items(script, plan, function)
        return
    accurate = accurate_source(function)
    words = divide_up(plan.count, _RUN * _WORD_RUNS)
    doubts = script.reserve(words * _WORD_RUNS) if accurate else None
    views = (plan.out, *plan.inputs)
    flat = not plan.where.rank and all(view.rank <= 1 for view in views)
    source = for_kinds(map_source(function), *views, flat=flat)
    launch(script, source, "sb_map", words * _WORD_RUNS, plan, doubts)
    if accurate:
        threads = min(words, script.shape.resident_threads)
        launch(script, accurate, "sb_map_accurate", threads, plan, doubts)


def copy_of(script: Script, x: Struct, count: int) -> dict[str, Any]:
    """A view of a copy in scratch memory."""
    format = format_in(x)
    copy = view_of(script.reserve(count * format.item_bytes), (count, 1), format=format)
    map_items(script, new("sb_map_plan", function=CONVERT.code, count=count, out=copy, inputs=[x]))
    return copy
