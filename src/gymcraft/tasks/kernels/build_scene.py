"""Builds a world from a scene's rows, in one kernel."""

from gymcraft.jit.decorators import entry, kernel
from gymcraft.jit.structs import clear
from gymcraft.tasks.kernels.scene_rows import (
    DROP,
    FILL,
    GIVE,
    SCATTER,
    SPAWN,
    STOCK,
    SURROUND,
    PlacementRow,
    SceneRows,
)
from gymcraft.world.blocks.get_block import block_of, cell_index, state_at
from gymcraft.world.blocks.set_block import container_at, set_block
from gymcraft.world.entities.lifecycle import spawn
from gymcraft.world.inventory.stacks import new_container
from gymcraft.world.state.records import AGENT, NONE, World
from gymcraft.world.state.rng import next_int
from gymcraft.world.tables.rows import AIR


@kernel
def _fill(w: World, row: PlacementRow) -> None:
    joins = block_of(w, row.subject).joins != 0
    for x in range(row.low[0], row.high[0] + 1):
        for z in range(row.low[2], row.high[2] + 1):
            for y in range(row.low[1], row.high[1] + 1):
                if joins:
                    set_block(w, x, y, z, row.subject)
                else:
                    w.blocks[cell_index(w, x, y, z)] = row.subject


@kernel
def _scatter(w: World, row: PlacementRow, agent_x: int, agent_z: int) -> None:
    placed, low, high = 0, row.low, row.high
    for _ in range(1000 * row.count):  # a box may be full
        x, y, z = next_int(w, low[0], high[0]), next_int(w, low[1], high[1]), next_int(w, low[2], high[2])
        if state_at(w, x, y, z) == AIR and (x != agent_x or z != agent_z):
            set_block(w, x, y, z, row.subject)
            placed += 1
            if placed == row.count:
                return


@kernel
def _add(w: World, row: PlacementRow) -> None:
    x, y, z = row.low[0], row.low[1], row.low[2]
    if row.kind == GIVE or row.kind == STOCK:
        index = container_at(w, x, y, z) if row.kind == STOCK else w.entities[AGENT].inventory
        if index != NONE:
            stack = w.containers[index].slots[row.slot]
            stack.item, stack.count = row.subject, row.count
            stack.damage, stack.components = row.damage, row.components
    else:
        index = spawn(w, row.subject if row.kind == SPAWN else w.tables.item_type, x + 0.5, y, z + 0.5)
        if index != NONE and row.kind == DROP:
            w.entities[index].stack.item, w.entities[index].stack.count = row.subject, row.count
        elif index != NONE and row.count > 0:
            w.entities[index].effect_ticks[row.slot] = -1
            w.entities[index].effect_levels[row.slot] = row.count


@kernel
def place_blocks(w: World, scene: SceneRows) -> None:
    for index in range(scene.count):
        if scene.rows[index].kind == FILL:
            _fill(w, scene.rows[index])
        elif scene.rows[index].kind == SCATTER:
            _scatter(w, scene.rows[index], scene.origin[0], scene.origin[2])


@kernel
def place_items_and_mobs(w: World, scene: SceneRows) -> None:
    for index in range(scene.count):
        if SCATTER < scene.rows[index].kind < SURROUND:
            _add(w, scene.rows[index])


@kernel
def _copy_terrain(w: World, template: World) -> None:
    area, blocks, originals = w.header.area, w.blocks, template.blocks
    for index in range(area.size_x * area.size_y * area.size_z):
        blocks[index] = originals[index]
    w.header.land = template.header.land


@kernel
def _copy_containers(w: World, template: World) -> None:
    for index in range(template.header.container_count):
        if template.containers[index].used:
            w.containers[new_container(w, 0)] = template.containers[index]


@entry
def build_scene(w: World, scene: SceneRows, seed: int) -> None:
    """Resets a world: first the blocks, then the agent, then items and mobs.

    A scene with terrain gets no placements here: the terrain is generated next, then `place_on_terrain` runs.
    """
    area = w.header.area
    for index in range(0 if scene.has_land else area.size_x * area.size_y * area.size_z):
        w.blocks[index] = AIR
    extent = area.x, area.y, area.z, area.size_x, area.size_y, area.size_z
    clear(w.header)
    area.x, area.y, area.z, area.size_x, area.size_y, area.size_z = extent
    w.header.random, w.header.settings, w.header.day_time = seed, scene.settings, scene.day_time

    if scene.is_copied:
        _copy_terrain(w, scene.first)
    if not scene.has_land:
        place_blocks(w, scene)
    spawn(w, scene.agent_type, scene.origin[0] + 0.5, scene.origin[1], scene.origin[2] + 0.5)
    w.entities[AGENT].inventory = new_container(w, scene.agent_slots)
    if scene.is_copied:
        _copy_containers(w, scene.first)
    if not scene.has_land:
        place_items_and_mobs(w, scene)
