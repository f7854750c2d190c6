"""Writes the blocks around the agent, rotated in quarter turns so that it always faces the same way.

Reading the world is the expensive part, so each world caches the columns around its agent as vocabulary
indexes, eight layers to a 64-bit word. A turn or a jump then reads no block, and a step only the new row.
"""

from gymcraft.arrays.kernels.records import VIEW_LAYERS, ObservationRow, WorldBatch
from gymcraft.jit.decorators import kernel
from gymcraft.world.blocks.get_block import cell_index, state_at
from gymcraft.world.state.records import NONE

# The forward direction, by quarter turns from south. To the right is (-z, x).
AHEAD_X, AHEAD_Z = (0, -1, 0, 1), (1, 0, -1, 0)
_BELOW = VIEW_LAYERS // 2
_NOT_PLANNED = 0


@kernel
def _cache_columns(batch: WorldBatch, index: int, seen: ObservationRow) -> None:
    w, numbers, radius, kept = batch.episodes[index].world, batch.lexicon.blocks, batch.view_radius, seen.kept
    base = max(seen.y - 1, min(kept.y, seen.y))
    all_new = not seen.valid or base != kept.y or kept.block_changes != w.header.block_changes
    if not all_new and kept.x == seen.x and kept.z == seen.z:
        return
    low, area, side = base - _BELOW, w.header.area, batch.kept_side
    fits = area.y <= low < area.y + area.size_y - VIEW_LAYERS
    for x in range(seen.x - radius, seen.x + radius + 1):
        for z in range(seen.z - radius, seen.z + radius + 1):
            if all_new or max(abs(x - kept.x), abs(z - kept.z)) > radius:
                cell, word = cell_index(w, x, low, z) if fits else NONE, 0
                for up in range(VIEW_LAYERS + 1):
                    word |= (
                        numbers[w.blocks[cell + up] if cell != NONE else state_at(w, x, low + up, z)]
                        << 8 * up
                    )
                batch.kept_columns[(index * side + (x & side - 1)) * side + (z & side - 1)] = word
    kept.x, kept.y, kept.z, kept.block_changes = seen.x, base, seen.z, w.header.block_changes


@kernel
def write_blocks(batch: WorldBatch, index: int) -> None:
    seen, view, columns, radius = (
        batch.episodes[index].seen,
        batch.blocks,
        batch.kept_columns,
        batch.view_radius,
    )
    _cache_columns(batch, index, seen)
    ax, az, shift, side = (
        AHEAD_X[seen.facing],
        AHEAD_Z[seen.facing],
        8 * (seen.y - seen.kept.y),
        batch.kept_side,
    )
    at, first = index * (2 * radius + 1) ** 2 * VIEW_LAYERS, index * side * side
    for right in range(-radius, radius + 1):
        x, z = seen.x - radius * ax - right * az, seen.z - radius * az + right * ax
        for _ in range(2 * radius + 1):
            word = columns[first + (x & side - 1) * side + (z & side - 1)] >> shift
            for up in range(VIEW_LAYERS):
                view[at + up] = word >> 8 * up
            at, x, z = at + VIEW_LAYERS, x + ax, z + az


@kernel
def write_blueprint(batch: WorldBatch, index: int) -> None:
    w, goal, seen = batch.episodes[index].world, batch.episodes[index].goal, batch.episodes[index].seen
    radius, ax, az = batch.view_radius, AHEAD_X[seen.facing], AHEAD_Z[seen.facing]
    side = 2 * radius + 1
    first = index * side * side * VIEW_LAYERS
    for at in range(side * side * VIEW_LAYERS):
        batch.blueprint[first + at] = _NOT_PLANNED
    for place in range(goal.plan_count):
        cell = goal.plan[place]
        dx, dz, up = cell.x - seen.x, cell.z - seen.z, cell.y - seen.y + _BELOW
        right, ahead = dz * ax - dx * az + radius, dx * ax + dz * az + radius
        if 0 <= right < side and 0 <= ahead < side and 0 <= up < VIEW_LAYERS:
            state = w.tables.blocks[cell.block].first_state
            batch.blueprint[first + (right * side + ahead) * VIEW_LAYERS + up] = batch.lexicon.blocks[state]
