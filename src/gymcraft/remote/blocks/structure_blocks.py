"""Copies boxes into the server's memory with a structure block. A reload or a restart forgets them."""

import uuid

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
    return "Loaded template" in commands.change(command)


def _copy(commands: CommandRunner, cleanup: Cleanup, dimension: str, box: BoundingBox) -> MemoryCopy:
    def swap(cell: Cell, old: str, new: str) -> str:
        at = format_position(cell)
        return f"execute in {dimension} if block {at} {old} run setblock {at} {new}"

    copy = MemoryCopy(f"gymcraft:undo_{uuid.uuid4().hex}", box)
    spot, filler = _find_spot(Probe(commands, dimension), box)
    power, corner = above(spot), offset(box.low, opposite(spot))
    data = _SAVE_DATA.format(copy.name, *corner, *box.size)
    with cleanup.afterwards([swap(power, "redstone_block", filler), swap(spot, "structure_block", filler)]):
        commands.change(swap(spot, filler, f"structure_block[mode=save]{{{data}}}"))
        commands.change(swap(power, filler, "redstone_block"))
    if not exists(commands, dimension, copy):
        raise GymCraftError("a structure block did not copy the blocks")
    return copy


def _find_spot(probe: Probe, box: BoundingBox) -> tuple[Cell, str]:
    """A spot above or below the box, with no player in it and nothing that the redstone could power."""
    x, low, z = box.low
    higher = range(box.high[1] + 3, low + _MAX_OFFSET + 1, 3)
    for filler in _PLAIN_BLOCKS:
        for y in (*higher, *range(low - 4, low - _MAX_OFFSET, -6)):
            room = BoundingBox((x, y, z), (x, y + 1, z)).inflated(1)
            if probe.holds(is_filled_with(room, filler), f"unless entity {selector_in(room, 'a')}"):
                return (x, y, z), filler
    raise GymCraftError("there is no free spot nearby for a structure block to copy the blocks")
