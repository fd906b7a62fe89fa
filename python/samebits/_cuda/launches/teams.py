"""Chooses how threads share a reduction. kernels/teams.cuh tells what a team is."""

from typing import NamedTuple

from .grid import WARP_LANES, LaunchShape, divide_up, power_of_two_from
from .sources import Fold
from .structs import Struct

WAVES = 4  # with this many, the last one need not be full

_TERM_RUN = 8  # terms that a lane reads at once
_LINE_LANES = 4  # their runs of float32 fill a cache line
_LANE_TERMS = 64  # enough to repay a lane's part in merging
_LANE_FOLDS = 8
_MOST_PART_LENGTH = 1 << 32  # SB_TREE_HEIGHT
_FOLD_MEMORY = 1 << 24  # bytes


class Stage(NamedTuple):
    """One launch, as an sb_stage."""

    length: int
    parts: int
    part_length: int
    lanes: int

    @classmethod
    def of(cls, length: int, part_length: int, lanes: int) -> "Stage":
        return cls(length, max(divide_up(length, part_length), 1), part_length, lanes)


def _steps(view: Struct, terms: int) -> tuple[int, int]:
    """The bytes from a term to the next, and from an output's first term to the next one's."""
    in_pairs = view.axes[0].length == 2 < terms  # such as the parts of complex terms
    axis = 0
    while view.axes[axis].length <= terms:
        terms //= view.axes[axis].length
        axis += 1
    return abs(view.axes[int(in_pairs)].stride), abs(view.axes[axis].stride * terms)


def lies_in_columns(plan: Struct) -> bool:
    """Whether neighbouring outputs are closer than neighbouring terms. A view that they share does
    not count, since it stays in the cache."""
    if plan.outputs <= 1 or plan.terms <= 1:
        return False
    steps = [_steps(view, plan.terms) for view in (plan.x, plan.y) if view.rank]
    return sum(across - along for along, across in steps if across) < 0


def _fitted(lanes: int, fold: Fold) -> int:
    """A large fold's team is one lane, or all of a warp's that have one."""
    return 1 if fold.is_large and lanes < fold.lanes else min(lanes, fold.lanes)


def _lanes_for(terms: int, fold: Fold) -> int:
    runs = power_of_two_from(divide_up(terms, _TERM_RUN))
    return _fitted(max(power_of_two_from(terms // _LANE_TERMS), min(runs, _LINE_LANES)), fold)


def stages_for(
    shape: LaunchShape, fold: Fold, outputs: int, terms: int, one_lane: bool, waves: int = WAVES
) -> tuple[Stage, ...]:
    """The first takes the terms, and cuts the outputs into parts only as far as it takes to fill
    the device. Each later one merges what the one before it leaves."""
    lanes = 1 if one_lane else _lanes_for(terms, fold)
    resident = shape.resident_blocks * fold.lanes if fold.is_large else shape.resident_threads
    most_teams = min(waves * resident // lanes, _FOLD_MEMORY // fold.size)
    part_length = max(divide_up(terms, max(most_teams // outputs, 1)), lanes * _LANE_TERMS)
    stages = [Stage.of(terms, min(power_of_two_from(part_length), _MOST_PART_LENGTH), lanes)]
    while (parts := stages[-1].parts) > 1:
        lanes = _fitted(power_of_two_from(parts // _LANE_FOLDS), fold)
        stages.append(Stage.of(parts, WARP_LANES * _LANE_FOLDS, lanes))
    return tuple(stages)
