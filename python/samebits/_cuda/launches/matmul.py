"""Matrix products: by tiles where the outputs can fill them, and otherwise output by output."""

from ..._core import ffi
from ..._plans.codes import Reduction
from ..._plans.formats import BY_CODE
from .grid import divide_up, launch
from .reductions import Folding, reduce
from .script import Script
from .sources import CHAINS, FIRST_FOLDS, SECOND_FOLDS, TILE_SIDE, TILINGS, for_kinds
from .structs import Struct

_BLOCK_TERMS = 256  # of the fixed method
_MOST_WASTE = 16  # cells of tiles, for each output

# Tiles do not share out the terms. From this many on, there must be enough tiles.
_MANY_TERMS = 1 << 12
_BLOCKS_PER_TILE = 64


def _chain(script: Script, plan: Struct) -> None:
    format, sums = BY_CODE[plan.format], None
    blocks = divide_up(plan.terms, _BLOCK_TERMS)
    if blocks > 1 and plan.outputs < script.shape.resident_threads:
        sums = script.reserve(blocks * plan.outputs * format.item_bytes)
        launch(script, CHAINS[format], "sb_chain_blocks", blocks * plan.outputs, plan, sums)
    launch(script, CHAINS[format], "sb_chain_outputs", plan.outputs, plan, sums)


def _redo_undecided(script: Script, plan: Struct, general: bool) -> None:
    """Teams of one lane look at many outputs at once. Both parts of a complex product take the
    general build, which one of them needs anyway."""
    folding = Folding(script, plan, one_lane=True, general=general)
    folding.expect_second_tier()
    folding.teams.only = plan.out
    folding.run(FIRST_FOLDS[Reduction.DOT])
    folding.run(SECOND_FOLDS[Reduction.DOT])


def multiply(script: Script, product: Struct) -> None:
    stack, plan = ffi.addressof(product, "tiles"), ffi.addressof(product, "dots")
    if not plan.terms:
        plan.reduction = Reduction.DOT
        reduce(script, plan)
        return

    tiling = TILINGS[plan.reduction, BY_CODE[plan.format]]
    tiles = stack.matrices * divide_up(stack.rows, tiling.rows)
    tiles *= divide_up(stack.columns, tiling.columns)
    wasteful = tiles * tiling.rows * tiling.columns > _MOST_WASTE * plan.outputs
    too_few = plan.terms >= _MANY_TERMS and tiles * _BLOCKS_PER_TILE < script.shape.resident_blocks
    if wasteful or too_few:
        (_chain if stack.fixed else reduce)(script, plan)
        return

    has_gaps, block = stack.a.pair_gap or stack.b.pair_gap, TILE_SIDE**2
    source = tiling.source if has_gaps else for_kinds(tiling.source, plan.x, plan.y)
    launch(script, source, "sb_multiply", tiles * block, stack, block=block)
    if not stack.fixed:
        _redo_undecided(script, plan, general=source == tiling.source)
