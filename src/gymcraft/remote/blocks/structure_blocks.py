"""Copies boxes into the server's memory with a structure block. A reload or a restart forgets them."""

import uuid
from collections.abc import Iterator
from functools import partial

from gymcraft.remote.blocks.block_map import MemoryCopy
from gymcraft.remote.blocks.cells import BoundingBox, CellSet, offset, opposite
from gymcraft.remote.blocks.cleanup import Cleanup
from gymcraft.remote.blocks.probing import is_filled_with
from gymcraft.remote.interfaces import CommandRunner
from gymcraft.remote.world.entities import selector_in
from gymcraft.remote.world.geometry import format_position
from gymcraft.remote.world.probes import Probe
from gymcraft.util.errors import GymCraftError
from gymcraft.util.geometry import Cell, above

MAX_COPIES = 256
PLACED = "Loaded template"

_MAX_OFFSET = 48
_SAVE_DATA = 'mode:"SAVE",name:"{}",posX:{},posY:{},posZ:{},sizeX:{},sizeY:{},sizeZ:{},ignoreEntities:1b'
# The blocks that the structure block and its redstone block may briefly replace. All around must be the same.
_PLAIN_BLOCKS = ("air", "stone", "deepslate", "netherrack", "end_stone")


def copy_cells(commands: CommandRunner, cleanup: Cleanup, dimension: str, cells: CellSet) -> list[MemoryCopy]:
    boxes = list(cells.boxes())
    if len(boxes) > MAX_COPIES:
        raise GymCraftError(f"it would take over {MAX_COPIES} copies by a structure block")
    return [_copy(commands, cleanup, dimension, box) for box in boxes]


def exists(commands: CommandRunner, dimension: str, copy: MemoryCopy) -> bool:
    """Whether the server still has the copy. Placing it with an integrity of 0 changes nothing."""
    at = format_position(copy.box.low)
    command = f"execute in {dimension} run place template {copy.name} {at} none none 0"
    return PLACED in commands.change(command, PLACED)


def swap_command(dimension: str, cell: Cell, old: str, new: str) -> str:
    """Replaces a block only if it is the expected one."""
    at = format_position(cell)
    return f"execute in {dimension} if block {at} {old} run setblock {at} {new}"


def free_spots(probe: Probe, spots: list[Cell]) -> Iterator[tuple[Cell, str]]:
    """The spots that, with the cell above, lie amid one plain block and no player. Each with that block."""
    for filler in _PLAIN_BLOCKS:
        for spot in spots:
            room = BoundingBox(spot, above(spot)).inflated(1)
            tests = is_filled_with(room, filler), f"unless entity {selector_in(room, 'a')}"
            if all(map(probe.holds, tests)):
                yield spot, filler


def _copy(commands: CommandRunner, cleanup: Cleanup, dimension: str, box: BoundingBox) -> MemoryCopy:
    swap, (x, low, z) = partial(swap_command, dimension), box.low
    heights = (*range(box.high[1] + 3, low + _MAX_OFFSET + 1, 3), *range(low - 4, low - _MAX_OFFSET, -6))
    copy = MemoryCopy(f"gymcraft:undo_{uuid.uuid4().hex}", box)
    for spot, filler in free_spots(Probe(commands, dimension), [(x, y, z) for y in heights]):
        power, corner = above(spot), offset(box.low, opposite(spot))
        data = _SAVE_DATA.format(copy.name, *corner, *box.size)
        give_back = [swap(power, "redstone_block", filler), swap(spot, "structure_block", filler)]
        with cleanup.afterwards(give_back):
            commands.change(swap(spot, filler, f"structure_block[mode=save]{{{data}}}"))
            commands.change(swap(power, filler, "redstone_block"))
            if not commands.passes(f"in {dimension} if block {format_position(power)} redstone_block"):
                continue  # above the sandbox's top there is air that cannot be changed
        if not exists(commands, dimension, copy):
            raise GymCraftError("a structure block did not copy the blocks")
        return copy
    raise GymCraftError("there is no free spot nearby for a structure block to copy the blocks")
