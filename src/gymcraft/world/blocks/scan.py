"""The nearby-blocks observation: a flood fill finds the blocks that border the open space around the eyes.

`scan_blocks` visits one cell at a time, as the mod does. The built-in tasks use `scan_sphere`, which lists
every such block within a sphere, nearest first. It keeps each column as a bit mask, and fills it at once.
"""

import math
from typing import Annotated

from gymcraft.jit.decorators import kernel, rare_entry
from gymcraft.jit.intrinsics import trailing_zeros
from gymcraft.jit.structs import I16, I64, U8, Record, clear, record
from gymcraft.world.blocks.get_block import block_of, cell_index, flags_at, state_at
from gymcraft.world.blocks.palette import state_in
from gymcraft.world.state.records import NONE, Entity, World
from gymcraft.world.tables.schema import (
    AIR,
    BORDER,
    CROP,
    LAVA,
    MAX_BLOCKS,
    SAPLING,
    SOLID,
    STEP_X,
    STEP_Y,
    STEP_Z,
    WATER,
)

MAX_RADIUS = 15
MAX_SEEN = 4096
SPAN = 2 * MAX_RADIUS + 3  # the width of a sphere scan in columns, with an empty one at either end
_QUEUE = 8192  # a circular deque, with room for MAX_SEEN at either end
_MIDDLE = SPAN // 2
_EYE_BIT = 1 << MAX_RADIUS


@record
class ScanCell(Record):
    """A cell, relative to the cell of the eyes."""

    dx: I16
    dy: I16
    dz: I16
    block: I16


@record
class ScanColumn(Record):
    """A column of cells as bit masks. Bit MAX_RADIUS is at the height of the eyes."""

    open: I64
    filled: I64  # all but air
    flooded: I64


@record
class BlockScan(Record):
    radius: int
    max_cells: int
    max_blocks: int
    fluids: bool  # selects the sphere scan, which `max_cells` does not limit
    watched: Annotated[list[bool], MAX_BLOCKS]
    count: int
    found: Annotated[list[ScanCell], MAX_SEEN]
    queue: Annotated[list[ScanCell], _QUEUE]
    stamp: U8
    visited: Annotated[list[U8], 32 * 32 * 32]  # holds the stamp of the last scan that was there
    columns: Annotated[list[ScanColumn], SPAN * SPAN]  # of a sphere scan, by x, then z
    ranks: Annotated[list[int], MAX_RADIUS * MAX_RADIUS + 2]  # where each squared distance starts in `found`


@kernel
def _is_visible_solid(w: World, state: int) -> bool:
    return w.tables.flags[state] & SOLID != 0 and state != BORDER


@kernel
def _is_beside_surface(w: World, x: int, y: int, z: int) -> bool:
    for side in range(6):
        if _is_visible_solid(w, state_at(w, x + STEP_X[side], y + STEP_Y[side], z + STEP_Z[side])):
            return True
    return False


@kernel
def _first_visit(scan: BlockScan, dx: int, dy: int, dz: int) -> bool:
    index = (dx & 31) << 10 | (dz & 31) << 5 | dy & 31
    if dx * dx + dy * dy + dz * dz > scan.radius * scan.radius or scan.visited[index] == scan.stamp:
        return False
    scan.visited[index] = scan.stamp
    return True


@kernel
def scan_blocks(w: World, e: Entity, scan: BlockScan, only_watched: bool) -> None:
    """Flood-fills open cells from the eyes, along surfaces first, and lists the solid blocks it meets."""
    if scan.stamp == 255:
        clear(scan.visited)
    scan.stamp, scan.count = scan.stamp % 255 + 1, 0
    x, y, z = math.floor(e.x), math.floor(e.y + e.eye_height), math.floor(e.z)
    _first_visit(scan, 0, 0, 0)
    clear(scan.queue[0])
    front, back, cells = 0, 1, 1
    while front < back and cells < scan.max_cells and scan.count < scan.max_blocks:
        cell = scan.queue[front % _QUEUE]
        cx, cy, cz = cell.dx, cell.dy, cell.dz
        front += 1
        for side in range(6):
            dx, dy, dz = cx + STEP_X[side], cy + STEP_Y[side], cz + STEP_Z[side]
            state = state_at(w, x + dx, y + dy, z + dz) if _first_visit(scan, dx, dy, dz) else BORDER
            if state == BORDER:
                continue
            block = w.tables.states[state].block
            if not _is_visible_solid(w, state):
                cells += 1
                if _is_beside_surface(w, x + dx, y + dy, z + dz):
                    front -= 1
                    cell = scan.queue[front % _QUEUE]
                else:
                    cell = scan.queue[back % _QUEUE]
                    back += 1
            elif scan.count < scan.max_blocks and (scan.watched[block] or not only_watched):
                cell = scan.found[scan.count]
                scan.count += 1
            else:
                continue
            cell.dx, cell.dy, cell.dz, cell.block = dx, dy, dz, block


@kernel
def _read_columns(w: World, scan: BlockScan, x: int, y: int, z: int) -> None:
    area, flags = w.header.area, w.tables.flags
    barriers = SOLID | (WATER | LAVA) & ~flags_at(w, x, y, z)
    clear(scan.columns)
    for index in range(SPAN * SPAN):
        dx, dz = index // SPAN - _MIDDLE, index % SPAN - _MIDDLE
        height_squared = scan.radius * scan.radius - dx * dx - dz * dz
        bottom = cell_index(w, x + dx, area.y, z + dz)
        if height_squared < 0 or bottom == NONE:
            continue
        reach, closed, filled = int(math.sqrt(height_squared)), 0, 0
        for dy in range(max(-reach, area.y - y), min(reach + 1, area.y + area.size_y - y)):
            state, bit = state_in(w, bottom + y + dy - area.y), 1 << dy + MAX_RADIUS
            closed |= bit if flags[state] & barriers else 0
            filled |= bit if state != AIR else 0
        scan.columns[index].open = ((2 << 2 * reach) - 1) << MAX_RADIUS - reach & ~closed
        scan.columns[index].filled = filled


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
def _is_always_shown(w: World, state: int) -> bool:
    """Grass, flowers, torches and the like are listed only when they are watched."""
    return w.tables.flags[state] & (SOLID | WATER | LAVA) != 0 or block_of(w, state).kind in (CROP, SAPLING)


@kernel
def _list_nearest(w: World, scan: BlockScan, x: int, y: int, z: int, only_watched: bool) -> None:
    """A counting sort by squared distance: one pass counts, and the next puts each block in its place."""
    ranks = scan.ranks
    clear(ranks)
    for placing in range(2):
        for index in range(SPAN, SPAN * SPAN - SPAN):
            dx, dz = index // SPAN - _MIDDLE, index % SPAN - _MIDDLE
            cells = scan.columns[index].filled & _reached(scan, index)
            while cells:
                dy = trailing_zeros(cells) - MAX_RADIUS
                cells &= cells - 1
                distance_squared = dx * dx + dy * dy + dz * dz
                if placing and ranks[distance_squared] >= scan.max_blocks:
                    continue
                state = state_at(w, x + dx, y + dy, z + dz)
                block = w.tables.states[state].block
                if scan.watched[block] if only_watched else _is_always_shown(w, state):
                    if placing:
                        seen = scan.found[ranks[distance_squared]]
                        seen.dx, seen.dy, seen.dz, seen.block = dx, dy, dz, block
                    ranks[distance_squared + 1 - placing] += 1
        if not placing:
            for distance_squared in range(MAX_RADIUS * MAX_RADIUS + 1):
                ranks[distance_squared + 1] += ranks[distance_squared]
    scan.count = min(scan.max_blocks, ranks[MAX_RADIUS * MAX_RADIUS + 1])


@rare_entry
def scan_sphere(w: World, agent: Entity, scan: BlockScan, only_watched: bool, flood_again: bool) -> None:
    """Lists what an agent sees. A second list from the same position can reuse the first flood fill."""
    x, y, z = math.floor(agent.x), math.floor(agent.y + agent.eye_height), math.floor(agent.z)
    if flood_again:
        _read_columns(w, scan, x, y, z)
        _flood_fill(scan)
    _list_nearest(w, scan, x, y, z, only_watched)
