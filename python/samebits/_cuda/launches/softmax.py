"""logsumexp, softmax and log_softmax. Each starts with the largest term of every row."""

import math

from ..._plans.codes import Reduction
from ..._plans.formats import FLOAT64
from .maps import copy_of, map_items
from .reductions import Folding, reduce
from .script import Script
from .sources import FIRST_FOLDS, LAST_STEPS, LONG_PASS_BYTES, LONG_PASSES, SECOND_FOLDS
from .structs import Address, Struct, new, pointer_to, view_of

_BATCH_ROWS = 1 << 20  # bounds the memory that the passes of logsumexp take


def _logsumexp(script: Script, plan: Struct, largest: Address) -> None:
    folding = Folding(script, plan)
    teams = folding.teams
    teams.largest = pointer_to(largest)
    folding.expect_second_tier()
    folding.run(FIRST_FOLDS[Reduction.LOGSUMEXP])

    passes = script.reserve(min(plan.outputs, _BATCH_ROWS) * LONG_PASS_BYTES)
    teams.passes, teams.only = pointer_to(passes), plan.out
    for first in range(0, plan.outputs, _BATCH_ROWS):
        teams.first_output, teams.outputs = first, min(plan.outputs - first, _BATCH_ROWS)
        for number in range(LONG_PASSES):
            teams.is_first_pass = number == 0
            folding.run(SECOND_FOLDS[Reduction.LOGSUMEXP])


def _last_step(script: Script, plan: Struct, *of_rows: Address) -> None:
    function, count, x = LAST_STEPS[plan.reduction], plan.outputs * plan.terms, plan.x
    step = new("sb_map_plan", function=function.code, count=count, out=plan.out)
    step.inputs[1:3] = [view_of(each, (plan.terms, 0), (plan.outputs, 1)) for each in of_rows]
    if plan.where.rank:  # first every item gets the result of one that is left out
        if x.address == plan.out.address:
            x = copy_of(script, x, count)
        step.inputs[0] = view_of(script.scalar(-math.inf), (count, 0))
        map_items(script, step, function)
    step.where, step.inputs[0] = plan.where, x
    map_items(script, step, function)


def softmax(script: Script, plan: Struct) -> None:
    largest = script.reserve(plan.outputs * FLOAT64.item_bytes)
    out = view_of(largest, (plan.outputs, 1))
    reduce(script, new("sb_reduce_plan", plan[0], reduction=Reduction.MAX, out=out))
    if plan.reduction == Reduction.LOGSUMEXP:
        _logsumexp(script, plan, largest)
        return

    normalisers = script.reserve(plan.outputs * FLOAT64.item_bytes)
    out = view_of(normalisers, (plan.outputs, 1))
    reduce(script, new("sb_reduce_plan", plan[0], out=out), pointer_to(largest))
    _last_step(script, plan, largest, normalisers)
