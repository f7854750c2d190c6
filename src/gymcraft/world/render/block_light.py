"""The light of torches, lava and the like. As in the game, it drops by one per block and stops at walls.

It is computed for a box around the eye. The sources are searched for again only when the box moves or a
source changes, and their light is spread again when any block changes.
"""

from gymcraft.jit.decorators import kernel
from gymcraft.world.blocks.get_block import block_of
from gymcraft.world.blocks.light import MAX_LIGHT
from gymcraft.world.blocks.palette import state_in
from gymcraft.world.render.buffers import LightMap, Picture
from gymcraft.world.state.records import World
from gymcraft.world.tables.schema import AIR, STEP_X, STEP_Y, STEP_Z

_REACH, _REACH_UP = 48, 32  # of the box
_GRID = 16  # the box moves in these steps
MAX_LIT_CELLS = 8 * _REACH * _REACH * _REACH_UP


@kernel
def _span(eye: float, reach: int, size: int) -> tuple[int, int]:
    middle = int(eye / _GRID + 0.5) * _GRID
    start = max(0, min(middle - reach, size - 2 * reach))
    return start, min(2 * reach, size - start)


@kernel
def _find_sources(w: World, light: LightMap) -> None:
    area, box, count = w.header.area, light.box, 0
    for x in range(box.x, box.x + box.size_x):
        for z in range(box.z, box.z + box.size_z):
            bottom, dark = (x * area.size_z + z) * area.size_y + box.y, AIR
            for cell in range(bottom, bottom + box.size_y):
                if state_in(w, cell) == dark:  # most cells are like the one below
                    continue
                if w.tables.states[state_in(w, cell)].light == 0:
                    dark = state_in(w, cell)
                else:
                    light.sources[count], count = cell, count + 1
    light.source_count = count


@kernel
def _light_cell(light: LightMap, cell: int, level: int) -> None:
    if light.levels[cell] == 0:
        light.levels[cell], light.lit[light.lit_count] = level, cell
        light.lit_count += 1


@kernel
def _spread_from(w: World, picture: Picture, cell: int) -> None:
    area, light, box = w.header.area, picture.light, picture.light.box
    column, y = divmod(cell, area.size_y)
    x, z = divmod(column, area.size_z)
    picture.columns[column].lit_top = max(picture.columns[column].lit_top, y + 1)
    light.top = max(light.top, y + 1)
    for side in range(6 if light.levels[cell] > 1 else 0):
        nx, ny, nz = x + STEP_X[side], y + STEP_Y[side], z + STEP_Z[side]
        if 0 <= nx - box.x < box.size_x and 0 <= ny - box.y < box.size_y and 0 <= nz - box.z < box.size_z:
            neighbour = (nx * area.size_z + nz) * area.size_y + ny
            if light.levels[neighbour] == 0 and not block_of(w, state_in(w, neighbour)).opaque:
                _light_cell(light, neighbour, light.levels[cell] - 1)


@kernel
def _spread(w: World, picture: Picture) -> None:
    """A breadth-first search from the brightest level down, so that each cell is set once."""
    light, done = picture.light, 0
    for index in range(light.lit_count):
        light.levels[light.lit[index]] = 0
        picture.columns[light.lit[index] // w.header.area.size_y].lit_top = 0
    light.lit_count = light.top = 0
    for level in range(MAX_LIGHT, 0, -1):
        for index in range(light.source_count):
            if w.tables.states[state_in(w, light.sources[index])].light == level:
                _light_cell(light, light.sources[index], level)
        first, done = done, light.lit_count
        for index in range(first, done):
            _spread_from(w, picture, light.lit[index])


@kernel
def update_block_light(w: World, picture: Picture, is_new: bool, blocks_changed: bool) -> None:
    """`is_new` says that nothing that was computed before can be trusted."""
    area, eye, light, box = w.header.area, picture.frame.eye, picture.light, picture.light.box
    x, size_x = _span(eye.x, _REACH, area.size_x)
    y, size_y = _span(eye.y, _REACH_UP, area.size_y)
    z, size_z = _span(eye.z, _REACH, area.size_z)
    if is_new or (x, y, z) != (box.x, box.y, box.z) or light.light_changes != w.header.light_changes:
        box.x, box.y, box.z, box.size_x, box.size_y, box.size_z = x, y, z, size_x, size_y, size_z
        light.light_changes, blocks_changed = w.header.light_changes, True
        _find_sources(w, light)
    if blocks_changed:
        _spread(w, picture)
