"""The world that a scene out of a file starts as. It is read once, and each reset copies it."""

import functools
import itertools
from pathlib import Path

import numpy as np

from gymcraft.formats.block_volume import VOID, BlockVolume
from gymcraft.formats.save import Save
from gymcraft.jit.structs import clear
from gymcraft.rules import vanilla
from gymcraft.tasks.from_files import read_structure, stamp_of
from gymcraft.tasks.kernels.scene_rows import absolute, size_of
from gymcraft.tasks.scene import Fill, Scene, SceneFile
from gymcraft.util.errors import BadInputError
from gymcraft.util.geometry import Cell
from gymcraft.world.state.level import Level
from gymcraft.world.storage.paste import paste, paste_biomes, warn_user
from gymcraft.world.worldgen import terrain_rows


def first_level(scene: Scene, source: SceneFile) -> Level:
    """Without the scene's placements. Plays share it, so nobody changes it."""
    low, high = absolute(scene.origin, scene.low), absolute(scene.origin, scene.high)
    size_of(scene)
    if source.dimension is None:
        cut = read_structure(source.path)
    else:
        regions = Save(source.path, source.dimension).regions
        xs, zs = (range(low[axis] >> 9, (high[axis] >> 9) + 1) for axis in (0, 2))
        stamps = tuple(stamp_of(regions / f"r.{x}.{z}.mca") for x, z in itertools.product(xs, zs))
        cut = _read_save(regions, low, high, stamps)
    fills = tuple(
        (tuple(each.start), tuple(each.end or each.start))
        for each in scene.placements
        if isinstance(each, Fill)
    )
    return _lay_out(cut, Scene(scene.low, scene.high, (), scene.origin), source, fills)


@functools.lru_cache(maxsize=4)
def _read_save(regions: Path, low: Cell, high: Cell, stamps: object) -> BlockVolume:
    return Save(regions).cut(low, high)


@functools.lru_cache(maxsize=4)
def _lay_out(
    cut: BlockVolume, scene: Scene, source: SceneFile, fills: tuple[tuple[Cell, Cell], ...]
) -> Level:
    level = Level(absolute(scene.origin, scene.low), size_of(scene))
    state_of, feet = level.rules.state_of, -scene.low[1]
    if source.dimension is None:
        level.blocks[:, :feet] = state_of("dirt")
        level.blocks[:, 0], level.blocks[:, feet - 1] = state_of("bedrock"), state_of("grass_block")
    elif cut.cells[-scene.low[0], feet, -scene.low[2]] == VOID:
        raise BadInputError(
            f"{source.path} has no finished chunk at {scene.origin}; go there in the game first"
        )
    elif (cut.cells == VOID).any():
        level.blocks[...] = state_of("barrier")
        warn_user(f"{source.path} lacks some chunks of the box; barriers stand there")
    paste(level, cut, absolute(scene.origin, source.corner))
    if cut.biomes is not None:
        paste_biomes(level, cut.biomes)
    level.header.land.tree_blocks[:] = terrain_rows(vanilla()).tree_blocks
    for container in level.containers[: level.header.container_count]:
        cell = np.subtract((container.x, container.y, container.z), scene.origin)
        if any(((np.minimum(*box) <= cell) & (cell <= np.maximum(*box))).all() for box in fills):
            clear(container)
    return level
