"""Writes the blocks around an agent, rotated in quarter turns so that it always faces the same way."""

from gymcraft.arrays.kernels.records import DEFAULT_VIEW_RADIUS, VIEW_LAYERS, VocabularyTables, WorldBatch
from gymcraft.jit.decorators import kernel, kernel_inlined
from gymcraft.jit.words import WORD_SIZE, load_word, store_word
from gymcraft.world.blocks.get_block import cell_index, state_at
from gymcraft.world.blocks.palette import state_in
from gymcraft.world.state.records import NONE, World

# The forward direction, by quarter turns from south. To the right is (-z, x).
AHEAD_X, AHEAD_Z = (0, -1, 0, 1), (1, 0, -1, 0)
_BELOW = VIEW_LAYERS // 2
_NOT_PLANNED = 0


@kernel
def _read_column(w: World, vocab: VocabularyTables, x: int, y: int, z: int) -> int:
    """The vocabulary's numbers of the blocks from y up, as the bytes of a word."""
    cell, word = cell_index(w, x, y, z), 0
    if cell != NONE and y + WORD_SIZE <= w.header.area.y + w.header.area.size_y:
        for up in range(WORD_SIZE):
            word |= vocab.blocks[state_in(w, cell + up)] << 8 * up
    else:
        for up in range(WORD_SIZE):
            word |= vocab.blocks[state_at(w, x, y + up, z)] << 8 * up
    return word


@kernel
def _cache_columns(batch: WorldBatch, index: int) -> None:
    """With the cache a turn or a jump reads no block of the world, and a step only the new row."""
    w, seen = batch.episodes[index].world, batch.episodes[index].seen
    cache, columns, radius = seen.cache, batch.column_cache, batch.view_radius
    side, base = 2 * radius + 1, max(seen.y - 1, min(cache.y, seen.y))
    first, dx, dz = index * side * side, seen.x - cache.x, seen.z - cache.z
    is_stale = not seen.valid or base != cache.y or cache.block_changes != w.header.block_changes
    if is_stale or max(abs(dx), abs(dz)) >= side:
        dx, dz = side, 0
    elif dx == 0 and dz == 0:
        return
    shift = dx * side + dz
    for number in range(side * side - abs(shift)):  # in the order that overwrites none before it has moved
        at = first + (number if shift > 0 else side * side - 1 - number)
        columns[at] = columns[at + shift]
    for x in range(side):
        start, stop = 0, side
        if 0 <= x + dx < side:  # only one end of this row is new
            start, stop = (side - dz, side) if dz > 0 else (0, -dz)
        for z in range(start, stop):
            word = _read_column(w, batch.vocab, seen.x - radius + x, base - _BELOW, seen.z - radius + z)
            columns[first + x * side + z] = word
    cache.x, cache.y, cache.z, cache.block_changes = seen.x, base, seen.z, w.header.block_changes


@kernel_inlined
def _rotate_columns(batch: WorldBatch, index: int, radius: int) -> None:
    seen, view, columns = batch.episodes[index].seen, batch.blocks, batch.column_cache
    side, ax, az = 2 * radius + 1, AHEAD_X[seen.facing], AHEAD_Z[seen.facing]
    # Offsets into the cache, in bytes.
    to_ahead, to_right = (ax * side + az) * WORD_SIZE, (ax - az * side) * WORD_SIZE
    middle = ((index * side + radius) * side + radius) * WORD_SIZE + seen.y - seen.cache.y
    to = index * side * side * VIEW_LAYERS
    for right in range(-radius, radius + 1):
        start = middle + right * to_right - radius * to_ahead
        for _ in range(side - 1):  # a word has a spare byte, which the next column overwrites
            store_word(view, to, load_word(columns, start))
            to, start = to + VIEW_LAYERS, start + to_ahead
        last = load_word(columns, start)
        if right < radius:
            store_word(view, to, last)
        else:  # the byte after it is another agent's
            for up in range(VIEW_LAYERS):
                view[to + up] = last >> 8 * up
        to += VIEW_LAYERS


@kernel
def write_blocks(batch: WorldBatch, index: int) -> None:
    _cache_columns(batch, index)
    if batch.view_radius == DEFAULT_VIEW_RADIUS:  # with a constant, the loops are unrolled
        _rotate_columns(batch, index, DEFAULT_VIEW_RADIUS)
    else:
        _rotate_columns(batch, index, batch.view_radius)


@kernel
def write_blueprint(batch: WorldBatch, index: int) -> None:
    w, goal, seen = batch.episodes[index].world, batch.episodes[index].goal, batch.episodes[index].seen
    view, radius, ax, az = batch.blueprint, batch.view_radius, AHEAD_X[seen.facing], AHEAD_Z[seen.facing]
    side = 2 * radius + 1
    first = index * side * side * VIEW_LAYERS
    for at in range(side * side * VIEW_LAYERS):
        view[first + at] = _NOT_PLANNED
    for place in range(goal.plan_count):
        cell = goal.plan[place]
        dx, dz, up = cell.x - seen.x, cell.z - seen.z, cell.y - seen.y + _BELOW
        right, ahead = dz * ax - dx * az + radius, dx * ax + dz * az + radius
        if 0 <= right < side and 0 <= ahead < side and 0 <= up < VIEW_LAYERS:
            state = w.tables.blocks[cell.block].first_state
            view[first + (right * side + ahead) * VIEW_LAYERS + up] = batch.vocab.blocks[state]
