"""`setblock`, `fill` and `clone`."""

from contextlib import AbstractContextManager
from typing import Any

import numpy as np

from gymcraft.commands.arguments.block_states import BlockInput, BlockTest, CellMask
from gymcraft.commands.blocks import boxes
from gymcraft.commands.blocks.boxes import BlockBox
from gymcraft.commands.blocks.broken_blocks import spill_note
from gymcraft.commands.blocks.structure_blocks import block_transaction, update_structure_blocks
from gymcraft.commands.data.block_data import (
    CopiedBlockEntities,
    clear_block_entity,
    fill_block_data,
    kind_at,
    notes_in,
    require_storable,
    set_block_data,
    slots_at,
)
from gymcraft.commands.errors import CommandError
from gymcraft.commands.parser.source import CommandSourceStack
from gymcraft.commands.parser.tree import command
from gymcraft.commands.transactions import TEXTS_PER_CONTAINER
from gymcraft.jit.structs import as_array
from gymcraft.util.geometry import Cell
from gymcraft.world.command_kernels import break_block, put_block
from gymcraft.world.entities.lifecycle import is_full
from gymcraft.world.state.level import Level
from gymcraft.world.state.limits import full_table
from gymcraft.world.state.records import SPARE_ENTITIES
from gymcraft.world.storage.block_entities import cells_of_containers, containers_in, remove_containers
from gymcraft.world.storage.shulker_boxes import update_shulker_boxes
from gymcraft.world.tables import schema

_HOW = "[how=force|move|normal]"


@command("setblock <pos:cell> <block:block> [mode=destroy|keep|replace]")
def setblock(source: CommandSourceStack, pos: Cell, block: BlockInput, mode: str = "replace") -> int:
    level, was = source.level, source.level.state_at(pos)
    if mode == "keep" and not _is_air(level, np.array(was)):
        raise CommandError("commands.setblock.failed")
    box, whole = BlockBox(pos, (1, 1, 1)), np.ones((1, 1, 1), bool)
    with _transaction(level, box, block, mode):
        if mode == "destroy":
            _destroy(source, box, whole)
            update_structure_blocks(source.console, box, whole)
        elif was != block.state or slots_at(level, pos):  # the game empties a chest even if it then fails
            clear_block_entity(level, pos)
        if was == block.state and mode != "destroy":
            raise CommandError("commands.setblock.failed")
        put_block(level.world, *pos, block.state)
        if block.nbt is not None:
            set_block_data(level, pos, block.nbt)
        update_structure_blocks(source.console, box, whole)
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
    with _transaction(level, box, block, mode):
        if mode == "destroy":
            changed |= ~_is_air(level, old)
            _destroy(source, box, ~_is_air(level, old))
        remove_containers(level, box.corner, chosen)  # the game empties a chest even where the block stays
        if not (count := int(np.count_nonzero(changed))):
            raise CommandError("commands.fill.failed")
        box.put(level, new, changed, joins=True)
        if block.nbt:
            fill_block_data(level, np.argwhere(changed & (new == block.state)) + box.corner, block.nbt)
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
    carried = CopiedBlockEntities.of(level, box.corner, chosen)
    with block_transaction(level, [box, target], containers=len(carried.containers)):
        if how == "move":
            box.put(level, schema.AIR, chosen, joins=False)
        target.put(level, states, chosen, joins=False)
        carried.paste(level, box.index(destination))
        if how == "move":
            update_structure_blocks(source.console, box, chosen)
        update_structure_blocks(source.console, target, chosen)
    source.report("commands.clone.success", count)
    return count


def _transaction(level: Level, box: BlockBox, block: BlockInput, mode: str) -> AbstractContextManager[None]:
    if block.nbt:
        require_storable(block.nbt)
    broken, filled = box.volume if mode == "destroy" else 0, box.volume if block.nbt else 0
    return block_transaction(
        level,
        [box],
        entities=broken * SPARE_ENTITIES,
        containers=filled,
        texts=(broken + bool(filled)) * TEXTS_PER_CONTAINER,
    )


def _destroy(source: CommandSourceStack, box: BlockBox, where: CellMask) -> None:
    """Breaks the marked blocks. A container spills its items, but a shulker box drops with them inside."""
    level, drops = source.level, bool(source.console.rule("doTileDrops"))
    for key in notes_in(level, box.corner, where):
        spill_note(source.console, key)
    containers = level.container_rows()[containers_in(level, box.corner, where)]
    stocked = set(map(tuple, cells_of_containers(containers).tolist()))
    for x, y, z in (np.argwhere(where & ~_is_air(level, box.states(level))) + box.corner).tolist():
        if not drops and (x, y, z) in stocked and kind_at(level, (x, y, z)) == "shulker_box":
            clear_block_entity(level, (x, y, z))
        elif (drops or (x, y, z) in stocked) and is_full(level.world):
            raise full_table(level.header)
        break_block(level.world, x, y, z, drops)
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
