"""Reductions. The second tier is always launched, and does nothing where the first has decided."""

from ..._core import ffi, lib
from ..nvrtc import Source
from .grid import WARP_LANES, divide_up, launch
from .script import Script
from .sources import COMPLEX_SPREAD_FOLDS, FIRST_FOLDS, SECOND_FOLDS, Fold, for_kinds
from .structs import Address, Struct, pointer_to
from .teams import WAVES, Stage, lies_in_columns, stages_for


class Folding:
    """The launches of one reduction. Set the fields of `teams` between them, as the folds need."""

    def __init__(
        self, script: Script, plan: Struct, *, one_lane: bool = False, general: bool = False
    ) -> None:
        """With `general`, it takes no build for one format."""
        self._script, self._plan = script, plan
        self._general = general or plan.skip_nan == lib.SB_SKIP_EITHER_NAN
        self.one_lane = one_lane or lies_in_columns(plan)
        self.teams = ffi.new("sb_teams *", {"outputs": plan.outputs})

    def note_doubt(self) -> None:
        """The first tier will say whether it left any work, which spares the second its search."""
        self.teams.doubt = pointer_to(self._script.scalar(0.0))

    def expect_second_tier(self) -> None:
        """Among few outputs, the search costs less than the launch that clears the note."""
        if self._plan.outputs > self._script.shape.resident_blocks:
            self.note_doubt()

    def build_for_terms(self, source: Source) -> Source:
        return source if self._general else for_kinds(source, self._plan.x, self._plan.y)

    def launch(
        self, fold: Fold, stage: Stage, source: Source, kernel: str, *folds: Address | None
    ) -> None:
        """With threads for all of the stage's teams."""
        script, teams, block = self._script, self.teams, 0
        teams.stage, threads = stage, teams.outputs * stage.parts * stage.lanes
        if fold.is_large:
            warps = min(divide_up(threads, fold.lanes), WAVES * script.shape.resident_blocks)
            threads, block = warps * WARP_LANES, WARP_LANES
        launch(script, source, kernel, threads, self._plan, teams, *folds, block=block)

    def fold_stage(
        self, fold: Fold, stage: Stage, folds: Address | None, earlier: Address | None
    ) -> None:
        self.launch(fold, stage, self.build_for_terms(fold.source), "sb_reduce", folds, earlier)

    def run(self, fold: Fold, into: Address | None = None) -> None:
        """Writes the results; or with `into`, leaves a fold for each output there."""
        script, plan, folds = self._script, self._plan, None
        with script.releasing():
            for stage in stages_for(script.shape, fold, plan.outputs, plan.terms, self.one_lane):
                earlier, count = folds, self.teams.outputs * stage.parts
                folds = into if stage.parts == 1 else script.reserve(count * fold.size)
                self.fold_stage(fold, stage, folds, earlier)


def reduce(script: Script, plan: Struct, largest: Struct = ffi.NULL) -> None:
    folding, reduction = Folding(script, plan), plan.reduction
    folding.teams.largest = largest
    folds = FIRST_FOLDS[reduction], SECOND_FOLDS.get(reduction)
    first, second = COMPLEX_SPREAD_FOLDS if plan.complex_terms else folds
    if second:
        folding.expect_second_tier()
    folding.run(first)
    if second:
        folding.teams.only = plan.out
        folding.run(second)
