"""The block scan of the built-in tasks: within a sphere, every block that borders the open space around the
agent's eyes, nearest first.

The open space is found by a flood fill. Each column is a bit mask, so a few operations fill all of it.
"""

import math

from gymcraft.jit.decorators import kernel, rare_entry
from gymcraft.jit.intrinsics import trailing_zeros
from gymcraft.jit.structs import clear
from gymcraft.world.blocks.get_block import cell_index, flags_at, state_at
from gymcraft.world.blocks.scan import MAX_RADIUS, SPAN, BlockScan
from gymcraft.world.state.records import AGENT, NONE, World
from gymcraft.world.tables.rows import LAVA, SOLID, WATER

_MIDDLE = SPAN // 2
_EYE_BIT = 1 << MAX_RADIUS


@kernel
def _read_columns(w: World, scan: BlockScan, x: int, y: int, z: int) -> None:
    area, blocks, flags = w.header.area, w.blocks, w.tables.flags
    barriers = SOLID | (WATER | LAVA) & ~flags_at(w, x, y, z)
    clear(scan.columns)
    for index in range(SPAN * SPAN):
        dx, dz = index // SPAN - _MIDDLE, index % SPAN - _MIDDLE
        height_squared = scan.radius * scan.radius - dx * dx - dz * dz
        bottom = cell_index(w, x + dx, area.y, z + dz)
        if height_squared < 0 or bottom == NONE:
            continue
        reach, closed, shown = int(math.sqrt(height_squared)), 0, 0
        for dy in range(max(-reach, area.y - y), min(reach + 1, area.y + area.size_y - y)):
            cell_flags, bit = flags[blocks[bottom + y + dy - area.y]], 1 << dy + MAX_RADIUS
            closed |= bit if cell_flags & barriers else 0
            shown |= bit if cell_flags & (SOLID | WATER | LAVA) else 0
        scan.columns[index].open = ((2 << 2 * reach) - 1) << MAX_RADIUS - reach & ~closed
        scan.columns[index].shown = shown


@kernel
def _reached(scan: BlockScan, index: int) -> int:
    """The cells of a column that are flooded, or share a face with a flooded cell."""
    columns = scan.columns
    own = columns[index].flooded
    beside = columns[index - 1].flooded | columns[index + 1].flooded
    return own | own << 1 | own >> 1 | beside | columns[index - SPAN].flooded | columns[index + SPAN].flooded


@kernel
def _flood_fill(scan: BlockScan) -> None:
    """Sweeps the columns in alternating directions until nothing changes."""
    scan.columns[_MIDDLE * SPAN + _MIDDLE].flooded = _EYE_BIT
    forwards, spreading = True, True
    while spreading:
        forwards, spreading = not forwards, False
        for step in range(SPAN, SPAN * SPAN - SPAN):
            index = step if forwards else SPAN * SPAN - 1 - step
            column = scan.columns[index]
            while _reached(scan, index) & column.open & ~column.flooded:
                column.flooded |= _reached(scan, index) & column.open
                spreading = True


@kernel
def _list_nearest(w: World, scan: BlockScan, x: int, y: int, z: int, only_watched: bool) -> None:
    """A counting sort by squared distance: one pass counts, and the next puts each block in its place."""
    ranks = scan.ranks
    clear(ranks)
    for placing in range(2):
        for index in range(SPAN, SPAN * SPAN - SPAN):
            dx, dz = index // SPAN - _MIDDLE, index % SPAN - _MIDDLE
            cells = scan.columns[index].shown & _reached(scan, index)
            while cells:
                dy = trailing_zeros(cells) - MAX_RADIUS
                cells &= cells - 1
                distance_squared = dx * dx + dy * dy + dz * dz
                if placing and ranks[distance_squared] >= scan.max_blocks:
                    continue
                block = w.tables.states[state_at(w, x + dx, y + dy, z + dz)].block
                if scan.watched[block] or not only_watched:
                    if placing:
                        seen = scan.found[ranks[distance_squared]]
                        seen.dx, seen.dy, seen.dz, seen.block = dx, dy, dz, block
                    ranks[distance_squared + 1 - placing] += 1
        if not placing:
            for distance_squared in range(MAX_RADIUS * MAX_RADIUS + 1):
                ranks[distance_squared + 1] += ranks[distance_squared]
    scan.count = min(scan.max_blocks, ranks[MAX_RADIUS * MAX_RADIUS + 1])


@rare_entry
def scan_sphere(w: World, scan: BlockScan, only_watched: bool, flood_again: bool) -> None:
    """Lists what the agent sees. A second list from the same position can reuse the first flood fill."""
    agent = w.entities[AGENT]
    x, y, z = math.floor(agent.x), math.floor(agent.y + agent.eye_height), math.floor(agent.z)
    if flood_again:
        _read_columns(w, scan, x, y, z)
        _flood_fill(scan)
    _list_nearest(w, scan, x, y, z, only_watched)
