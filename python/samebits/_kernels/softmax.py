"""logsumexp, softmax and log_softmax. Each starts with the largest term of every row."""

from typing import TYPE_CHECKING

import numpy as np

from .._formats import FLOAT64
from .._plan import ReducePlan, Reduction
from .grid import divide_up, launch
from .reductions import reduce, run_fold, teams_for
from .sources import FIRST_FOLDS, LONG_PASS_BYTES, LONG_PASSES, NORMALISERS, SECOND_FOLDS

if TYPE_CHECKING:
    from .._cuda import Gpu

_RUN = 4  # items that a thread normalises at once
_BATCH_ROWS = 1 << 20  # bounds the memory that the passes of logsumexp take


def _logsumexp(gpu: "Gpu", plan: ReducePlan, largest: int) -> None:
    packed, fold = plan.pack(), FIRST_FOLDS[plan.reduction]
    run_fold(gpu, packed, fold, teams_for(gpu, plan, fold)._replace(largest=largest))

    fold = SECOND_FOLDS[plan.reduction]
    passes = gpu.xp.empty(min(plan.outputs, _BATCH_ROWS) * LONG_PASS_BYTES, np.uint8)
    teams = teams_for(gpu, plan, fold)
    teams = teams._replace(largest=largest, passes=gpu.address(passes), only=plan.out)
    for first in range(0, plan.outputs, _BATCH_ROWS):
        batch = teams._replace(first_output=first, outputs=min(plan.outputs - first, _BATCH_ROWS))
        for number in range(LONG_PASSES):
            run_fold(gpu, packed, fold, batch._replace(is_first_pass=number == 0))


def softmax(gpu: "Gpu", plan: ReducePlan) -> None:
    largest = gpu.allocate((plan.outputs,), FLOAT64)
    reduce(gpu, plan._replace(reduction=Reduction.MAX, out=gpu.view(largest)))
    if plan.reduction is Reduction.LOGSUMEXP:
        _logsumexp(gpu, plan, gpu.address(largest))
        return

    normalisers = gpu.allocate((plan.outputs,), FLOAT64)
    reduce(gpu, plan._replace(out=gpu.view(normalisers)), gpu.address(largest))
    source, threads = NORMALISERS[plan.reduction], divide_up(plan.outputs * plan.terms, _RUN)
    launch(gpu, source, "sb_normalise", threads, plan.pack(), largest, normalisers)
