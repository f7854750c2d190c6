"""Converts blocks to `fill`, `setblock` and `data` commands, for a server whose folder is not writable."""

import re
from collections.abc import Iterator

from gymcraft.formats import snbt
from gymcraft.formats.block_volume import BlockState
from gymcraft.remote.blocks.block_map import BlockMap
from gymcraft.remote.blocks.cells import CellSet
from gymcraft.remote.blocks.kinds import falls, is_leaves
from gymcraft.remote.world.geometry import format_position
from gymcraft.util.geometry import Cell

_MAX_BYTES = 1000
_NOT_A_NUMBER = re.compile(r"[:,\[]nan[fd]")


def commands_for(blocks: BlockMap, cells: CellSet) -> Iterator[str]:
    """From the bottom up, except for the blocks that must wait for their support."""
    with_data = blocks.with_data(cells)
    boxes = [(box, state) for state, part in blocks.by_state(cells - with_data) for box in part.boxes()]
    for box, state in sorted(boxes, key=lambda each: (_turn_of(each[1]), each[0].low[1])):
        yield f"fill {format_position(box.low)} {format_position(box.high)} {state}"
    for cell in sorted(with_data, key=lambda cell: cell[1]):
        yield from _block_entity_commands(blocks, cell)


def cells_unfit_for_commands(blocks: BlockMap, cells: CellSet) -> CellSet:
    """The cells whose data is too long for a command, or would not survive the round trip."""

    def fits(command: str) -> bool:
        is_plain = not any(each in command for each in "\0\n\r") and not _NOT_A_NUMBER.search(command)
        return is_plain and len(command.encode(errors="replace")) <= _MAX_BYTES

    with_data = blocks.with_data(cells)
    return CellSet.of(cell for cell in with_data if not all(map(fits, _block_entity_commands(blocks, cell))))


def _turn_of(state: BlockState) -> tuple[bool, int]:
    """The game ticks between commands. So leaves go outwards from their logs, and what falls comes last."""
    distance = dict(state.properties).get("distance", "0") if is_leaves(state) else "0"
    return falls(state), int(distance)


def _block_entity_commands(blocks: BlockMap, cell: Cell) -> list[str]:
    """A full chest is too long for one command, so its stacks follow one by one."""
    at, state = format_position(cell), blocks[cell]
    data = {key: value for key, value in blocks.data[cell].items() if key != "id"}
    whole = f"setblock {at} {state}{snbt.dump(data)}"
    if len(whole.encode(errors="replace")) <= _MAX_BYTES or not isinstance(data.get("Items"), list):
        return [whole]
    empty = f"setblock {at} {state}{snbt.dump(data | {'Items': []})}"
    stacks = [f"data modify block {at} Items append value {snbt.dump(each)}" for each in data["Items"]]
    return [empty, *stacks]
