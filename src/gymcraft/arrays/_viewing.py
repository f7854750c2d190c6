"""Writes the blocks around the agent. They are turned by quarters, so that it always faces the same way."""

from gymcraft.arrays._rows import VIEW_LAYERS, Batch
from gymcraft.world.compiling import kernel
from gymcraft.world.grid import cell_index, state_at
from gymcraft.world.state import NONE

# The step that goes ahead, by quarter turns from south. To the right is (-z, x).
AHEAD_X, AHEAD_Z = (0, -1, 0, 1), (1, 0, -1, 0)
_BELOW = VIEW_LAYERS // 2
_NOT_PLANNED = 0


@kernel
def write_blocks(batch: Batch, index: int) -> None:
    w, seen, numbers = batch.episodes[index].world, batch.episodes[index].seen, batch.lexicon.blocks
    radius, ax, az, low = batch.view_radius, AHEAD_X[seen.facing], AHEAD_Z[seen.facing], seen.y - _BELOW
    area, blocks, view = w.header.area, w.blocks, batch.blocks
    fits = area.y <= low <= area.y + area.size_y - VIEW_LAYERS
    at = index * (2 * radius + 1) ** 2 * VIEW_LAYERS
    for right in range(-radius, radius + 1):
        for ahead in range(-radius, radius + 1):
            x, z = seen.x + ahead * ax - right * az, seen.z + ahead * az + right * ax
            cell = cell_index(w, x, low, z) if fits else NONE
            if cell != NONE:
                for up in range(VIEW_LAYERS):
                    view[at + up] = numbers[blocks[cell + up]]
            else:
                for up in range(VIEW_LAYERS):
                    view[at + up] = numbers[state_at(w, x, low + up, z)]
            at += VIEW_LAYERS


@kernel
def write_blueprint(batch: Batch, index: int) -> None:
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
