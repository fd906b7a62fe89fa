"""Prefix sums. The second tier goes over the terms again only if some sum is undecided."""

from ..._plans.codes import Reduction
from ..._plans.formats import FLOAT64
from .grid import WARP_LANES, power_of_two_from
from .maps import copy_of
from .reductions import Folding
from .script import Script
from .sources import FIRST_FOLDS, LARGE_SCAN, SCAN, SECOND_FOLDS, Fold
from .structs import Struct, new
from .teams import Stage, stages_for

_WAVES = 2  # few, since a single warp scans a line's parts


def _first_stage(script: Script, plan: Struct, fold: Fold, one_lane: bool) -> Stage:
    return stages_for(script.shape, fold, plan.outputs, plan.terms, one_lane, _WAVES)[0]


def _first_tier(script: Script, plan: Struct, folding: Folding) -> None:
    fold, source, folds = FIRST_FOLDS[Reduction.SUM], folding.build_for_terms(SCAN), None
    stage = _first_stage(script, plan, fold, folding.one_lane)
    if stage.parts > 1:
        folds = script.reserve(plan.outputs * stage.parts * fold.size)
        folding.fold_stage(fold, stage, folds, None)
        lanes = min(power_of_two_from(stage.parts), WARP_LANES)
        folding.launch(
            fold, Stage.of(stage.parts, stage.parts, lanes), source, "sb_scan_folds", folds
        )
    folding.launch(fold, stage, source, "sb_scan_terms", folds)


def _second_tier(script: Script, plan: Struct, folding: Folding) -> None:
    fold, folds = SECOND_FOLDS[Reduction.SUM], None
    stage = _first_stage(script, plan, fold, one_lane=True)
    if stage.parts > 1:
        folds = script.reserve(plan.outputs * stage.parts * fold.size)
        folding.launch(fold, stage, LARGE_SCAN, "sb_scan_terms", None, folds)
        folding.launch(
            fold, Stage.of(stage.parts, stage.parts, 1), LARGE_SCAN, "sb_scan_folds", folds
        )
    folding.launch(fold, stage, LARGE_SCAN, "sb_scan_terms", folds, None)


def cumsum(script: Script, scan: Struct) -> None:
    plan = new("sb_reduce_plan", reduction=Reduction.SUM, format=FLOAT64.code)
    plan.outputs, plan.terms = scan.lines, scan.length
    plan.out, plan.where, plan.x = scan.along.out, scan.along.where, scan.along.x
    if scan.in_place:  # the second tier needs the terms
        plan.x = copy_of(script, plan.x, scan.lines * scan.length)

    folding = Folding(script, plan)
    folding.note_doubt()
    with script.releasing():
        _first_tier(script, plan, folding)
    _second_tier(script, plan, folding)
