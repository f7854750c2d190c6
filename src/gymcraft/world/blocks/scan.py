"""The nearby-blocks observation: a flood fill that finds the blocks exposed to the air around the eyes."""

import math
from typing import Annotated

from gymcraft.jit.decorators import kernel
from gymcraft.jit.structs import I16, I64, U8, Record, clear, record
from gymcraft.world.blocks.get_block import state_at
from gymcraft.world.state.records import Entity, World
from gymcraft.world.tables.rows import BORDER, MAX_BLOCKS, SOLID, STEP_X, STEP_Y, STEP_Z

MAX_RADIUS = 15
MAX_SEEN = 4096
SPAN = 2 * MAX_RADIUS + 3  # the width of a sphere scan in columns, with an empty one at either end
_QUEUE = 8192  # a circular deque, with room for MAX_SEEN at either end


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
    shown: I64  # solids and fluids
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
