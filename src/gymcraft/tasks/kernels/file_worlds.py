"""The template world of a scene that comes from a file. It is read once, and each reset copies it."""

import functools
import itertools
import math
from pathlib import Path

import numpy as np

from gymcraft.formats.block_volume import VOID, BlockVolume
from gymcraft.formats.save import Save
from gymcraft.jit.structs import as_array, clear
from gymcraft.rules import vanilla
from gymcraft.tasks.from_files import file_stamp, read_structure
from gymcraft.tasks.kernels.scenes import size_of, to_world_cell
from gymcraft.tasks.scene import Fill, Scene, SceneFile
from gymcraft.util.errors import BadInputError
from gymcraft.util.geometry import Cell
from gymcraft.util.types import Array
from gymcraft.world.state.caches import PALETTE_SIZE
from gymcraft.world.state.level import Level
from gymcraft.world.storage.paste import paste, paste_biomes, warn_user
from gymcraft.world.tables.schema import AIR, MAX_STATES
from gymcraft.world.worldgen import terrain_rows


def template_level(scene: Scene, source: SceneFile) -> Level:
    """The world before the scene's placements. It is cached and shared, so it must not be modified."""
    low, high = to_world_cell(scene.origin, scene.low), to_world_cell(scene.origin, scene.high)
    size_of(scene)
    if source.dimension is None:
        volume = read_structure(source.path)
    else:
        regions = Save(source.path, source.dimension).regions
        xs, zs = (range(low[axis] >> 9, (high[axis] >> 9) + 1) for axis in (0, 2))
        stamps = tuple(file_stamp(regions / f"r.{x}.{z}.mca") for x, z in itertools.product(xs, zs))
        volume = _read_save(regions, low, high, stamps)
    fills = tuple(
        (tuple(each.start), tuple(each.end or each.start))
        for each in scene.placements
        if isinstance(each, Fill)
    )
    return _build_level(volume, Scene(scene.low, scene.high, (), scene.origin), source, fills)


@functools.lru_cache(maxsize=4)
def _read_save(regions: Path, low: Cell, high: Cell, stamps: object) -> BlockVolume:
    return Save(regions).read_box(low, high)


@functools.lru_cache(maxsize=4)
def _build_level(
    volume: BlockVolume, scene: Scene, source: SceneFile, fills: tuple[tuple[Cell, Cell], ...]
) -> Level:
    size = size_of(scene)
    palette_ids = np.zeros(math.prod(size), np.uint8)
    level = Level(to_world_cell(scene.origin, scene.low), size, palette_ids=palette_ids)
    state_of, feet = level.rules.state_of, -scene.low[1]
    if source.dimension is None:
        level.blocks[:, :feet] = state_of("dirt")
        level.blocks[:, 0], level.blocks[:, feet - 1] = state_of("bedrock"), state_of("grass_block")
    elif volume.cells[-scene.low[0], feet, -scene.low[2]] == VOID:
        raise BadInputError(
            f"{source.path} has no finished chunk at {scene.origin}; go there in the game first"
        )
    elif (volume.cells == VOID).any():
        level.blocks[...] = state_of("barrier")
        warn_user(f"{source.path} lacks some chunks of the box; barriers stand there")
    paste(level, volume, to_world_cell(scene.origin, source.corner))
    if volume.biomes is not None:
        paste_biomes(level, volume.biomes)
    level.header.land.tree_blocks[:] = terrain_rows(vanilla()).tree_blocks
    for container in level.containers[: level.header.container_count]:
        cell = np.subtract((container.x, container.y, container.z), scene.origin)
        if any(((np.minimum(*box) <= cell) & (cell <= np.maximum(*box))).all() for box in fills):
            clear(container)
    _fill_palette(level, palette_ids)
    return level


def _fill_palette(level: Level, palette_ids: Array) -> None:
    """Adds what the worlds of a batch copy. With too many states, the palette stays empty."""
    cells, is_used = level.blocks.transpose(0, 2, 1).ravel(), np.zeros(MAX_STATES, bool)
    is_used[AIR] = is_used[cells] = True
    states, palette = np.flatnonzero(is_used), level.world.palette
    if len(states) <= PALETTE_SIZE:
        palette.count = len(states)
        as_array(palette.entries)["state"][: len(states)] = states
        palette_ids[:] = (is_used.cumsum() - 1).astype(np.uint8)[cells]
