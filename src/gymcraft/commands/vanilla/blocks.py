"""`setblock`, `fill` and `clone`."""

from typing import Any

import numpy as np

from gymcraft.commands import boxes
from gymcraft.commands.block_data import block_data, cells_with_data, forget_data, set_block_data, slots_at
from gymcraft.commands.block_states import BlockInput, BlockTest, Mask
from gymcraft.commands.boxes import Box
from gymcraft.commands.errors import CommandError
from gymcraft.commands.source import Source
from gymcraft.commands.tree import command
from gymcraft.world import tables
from gymcraft.world.commanding import break_block, put_block
from gymcraft.world.level import Cell, Level
from gymcraft.world.records import as_array

_HOW = "[how=force|move|normal]"


@command("setblock <pos:cell> <block:block> [mode=destroy|keep|replace]")
def setblock(source: Source, pos: Cell, block: BlockInput, mode: str = "replace") -> int:
    level, was = source.level, source.level.state_at(pos)
    if mode == "keep" and not _is_air(level, np.array(was)):
        raise CommandError("commands.setblock.failed")
    if mode == "destroy":
        break_block(level.world, *pos, bool(source.console.rule("doTileDrops")))
    elif was != block.state or slots_at(level, pos):  # the game empties a chest even if it then fails
        forget_data(level, pos.__eq__)
    if was == block.state and mode != "destroy":
        raise CommandError("commands.setblock.failed")
    put_block(level.world, *pos, block.state)
    if block.nbt is not None:
        set_block_data(level, pos, block.nbt)
    source.report("commands.setblock.success", *pos)
    return 1


@command(
    "fill <from:cell> <to:cell> <block:block>"
    " [mode=destroy|hollow|keep|outline | mode=replace [<filter=only:block_test>]]"
)
def fill(
    source: Source,
    from_: Cell,
    to: Cell,
    block: BlockInput,
    mode: str = "replace",
    only: BlockTest | None = None,
) -> int:
    level, box = source.level, _within_limit(source, boxes.between(from_, to), "fill")
    old, new = box.states(level), np.full(box.size, block.state, np.uint16)
    chosen = only.mask(level, box.corner, old) if only else _is_air(level, old) | (mode != "keep")
    if mode in ("hollow", "outline"):
        new[1:-1, 1:-1, 1:-1] = tables.AIR
        chosen[1:-1, 1:-1, 1:-1] = mode == "hollow"
    changed = chosen & (old != new)
    if mode == "destroy":
        changed |= ~_is_air(level, old)
        for index in np.argwhere(~_is_air(level, old)).tolist():
            break_block(level.world, *box.cell(index), bool(source.console.rule("doTileDrops")))
    if not (count := int(np.count_nonzero(changed))):
        raise CommandError("commands.fill.failed")
    box.put(level, new, changed, joins=True)
    for index in np.argwhere(changed & (new == block.state)).tolist() if block.nbt else ():
        set_block_data(level, box.cell(index), block.nbt or {})
    source.report("commands.fill.success", count)
    return count


@command(
    "clone [from <sourceDimension:dimension>] <begin:cell> <end:cell> [to <targetDimension:dimension>]"
    f" <destination:cell> [mode=replace|masked {_HOW} | filtered <filter=only:block_test> {_HOW}]"
)
def clone(
    source: Source,
    begin: Cell,
    end: Cell,
    destination: Cell,
    mode: str = "replace",
    only: BlockTest | None = None,
    how: str = "normal",
    **_: str,
) -> int:
    level, box = source.level, boxes.between(begin, end)
    target = box._replace(corner=destination)
    if how == "normal" and box.overlaps(target):
        raise CommandError("commands.clone.overlap")
    states = _within_limit(source, box, "clone").states(level).copy()
    target.states(level)  # all of it must be loaded before anything moves
    chosen = only.mask(level, box.corner, states) if only else ~_is_air(level, states) | (mode == "replace")
    if not (count := int(np.count_nonzero(chosen))):
        raise CommandError("commands.clone.failed")
    carried = {box.index(cell): block_data(level, cell) for cell in cells_with_data(level) if box.holds(cell)}
    if how == "move":
        box.put(level, tables.AIR, chosen, joins=False)
    target.put(level, states, chosen, joins=False)
    for index, data in carried.items():
        if data and chosen[index]:
            set_block_data(level, target.cell(index), data)
    source.report("commands.clone.success", count)
    return count


def _within_limit(source: Source, box: Box, name: str) -> Box:
    if box.volume > (limit := source.console.rule("commandModificationBlockLimit")):
        raise CommandError(f"commands.{name}.toobig", limit, box.volume)
    return box


def _is_air(level: Level, states: np.ndarray[Any, Any]) -> Mask:
    kinds = tables.EMPTY | tables.WATER | tables.LAVA
    is_air: Mask = as_array(level.tables.flags)[states] & kinds == tables.EMPTY
    return is_air
