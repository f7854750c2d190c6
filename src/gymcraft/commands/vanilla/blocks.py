"""`setblock`, `fill` and `clone`."""

from typing import Any

import numpy as np

from gymcraft.commands.arguments.block_states import BlockInput, BlockTest, CellMask
from gymcraft.commands.blocks import boxes
from gymcraft.commands.blocks.boxes import BlockBox
from gymcraft.commands.blocks.templates import update_structure_blocks
from gymcraft.commands.data.block_data import (
    block_data,
    cells_with_data,
    clear_block_entities,
    is_simulated_container,
    kind_at,
    set_block_data,
    slots_at,
)
from gymcraft.commands.errors import CommandError
from gymcraft.commands.parser.source import CommandSourceStack
from gymcraft.commands.parser.tree import command
from gymcraft.jit.structs import as_array
from gymcraft.util.geometry import Cell
from gymcraft.world.command_kernels import break_block, put_block
from gymcraft.world.state.level import Level
from gymcraft.world.storage.shulker_boxes import update_shulker_boxes
from gymcraft.world.tables import schema

_HOW = "[how=force|move|normal]"


@command("setblock <pos:cell> <block:block> [mode=destroy|keep|replace]")
def setblock(source: CommandSourceStack, pos: Cell, block: BlockInput, mode: str = "replace") -> int:
    level, was = source.level, source.level.state_at(pos)
    if mode == "keep" and not _is_air(level, np.array(was)):
        raise CommandError("commands.setblock.failed")
    if mode == "destroy":
        _destroy(source, pos)
        _update_beside(source, pos)
    elif was != block.state or slots_at(level, pos):  # the game empties a chest even if it then fails
        clear_block_entities(level, pos.__eq__)
    if was == block.state and mode != "destroy":
        raise CommandError("commands.setblock.failed")
    put_block(level.world, *pos, block.state)
    if block.nbt is not None:
        set_block_data(level, pos, block.nbt)
    _update_beside(source, pos)
    source.report("commands.setblock.success", *pos)
    return 1


@command(
    "fill <from:cell> <to:cell> <block:block>"
    " [mode=destroy|hollow|keep|outline | mode=replace [<filter=only:block_test>]]"
)
def fill(
    source: CommandSourceStack,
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
        new[1:-1, 1:-1, 1:-1] = schema.AIR
        chosen[1:-1, 1:-1, 1:-1] = mode == "hollow"
    changed = chosen & (old != new)
    if mode == "destroy":
        changed |= ~_is_air(level, old)
        for index in np.argwhere(~_is_air(level, old)).tolist():
            _destroy(source, box.cell(index))
    # As with setblock, the game empties a chest even where the block stays.
    clear_block_entities(
        level, lambda cell: box.holds(cell) and bool(chosen[box.index(cell)] and slots_at(level, cell))
    )
    if not (count := int(np.count_nonzero(changed))):
        raise CommandError("commands.fill.failed")
    box.put(level, new, changed, joins=True)
    if block.nbt:
        for index in np.argwhere(changed & (new == block.state)).tolist():
            set_block_data(level, box.cell(index), block.nbt)
    update_structure_blocks(source.console, box, changed)
    source.report("commands.fill.success", count)
    return count


@command(
    "clone [from <sourceDimension:dimension>] <begin:cell> <end:cell> [to <targetDimension:dimension>]"
    f" <destination:cell> [mode=replace|masked {_HOW} | filtered <filter=only:block_test> {_HOW}]"
)
def clone(
    source: CommandSourceStack,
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
        box.put(level, schema.AIR, chosen, joins=False)
    target.put(level, states, chosen, joins=False)
    for index, data in carried.items():
        if data and chosen[index]:
            set_block_data(level, target.cell(index), data)
    if how == "move":
        update_structure_blocks(source.console, box, chosen)
    update_structure_blocks(source.console, target, chosen)
    source.report("commands.clone.success", count)
    return count


def _update_beside(source: CommandSourceStack, cell: Cell) -> None:
    update_structure_blocks(source.console, BlockBox(cell, (1, 1, 1)), np.ones((1, 1, 1), bool))


def _destroy(source: CommandSourceStack, cell: Cell) -> None:
    """Breaks a block. A container spills its items, but a shulker box drops with them inside."""
    level, drops = source.level, bool(source.console.rule("doTileDrops"))
    is_lost = not drops and kind_at(level, cell) == "shulker_box"
    if is_lost or (kind_at(level, cell) and not is_simulated_container(level, cell)):
        clear_block_entities(level, cell.__eq__)
    break_block(level.world, *cell, drops)
    if level.header.shulker_boxes_changed:
        update_shulker_boxes(level)


def _within_limit(source: CommandSourceStack, box: BlockBox, name: str) -> BlockBox:
    if box.volume > (limit := source.console.rule("commandModificationBlockLimit")):
        raise CommandError(f"commands.{name}.toobig", limit, box.volume)
    return box


def _is_air(level: Level, states: np.ndarray[Any, Any]) -> CellMask:
    kinds = schema.EMPTY | schema.WATER | schema.LAVA
    is_air: CellMask = as_array(level.tables.flags)[states] & kinds == schema.EMPTY
    return is_air
