"""The view from above and behind an agent: its camera, and the world without the blocks in the way."""

import functools
import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gymcraft.jit.structs import as_array
from gymcraft.rules import Rules
from gymcraft.world.render.buffers import VIEW_DISTANCE, Camera
from gymcraft.world.state.level import Level
from gymcraft.world.state.records import Entity, World
from gymcraft.world.tables.build import vanilla_tables
from gymcraft.world.tables.schema import AIR, CUBE

_PITCH = 42.0
_DISTANCE = 11.0
_ZOOM = 0.42
_ASIDE = 28.0  # degrees, so that the agent does not hide what it faces
_DEEP = 4  # blocks over the head
_REACH = 14  # of the cut along the line of sight
_WALLS = 4  # of the eight cells around the head

CameraAnchor = tuple[float, float, float, float]  # x, y, z and yaw


class Overview:
    """Draw its `world` with its `camera`. It owns the copies that `world` points to."""

    def __init__(
        self,
        level: Level,
        world: World,
        entities: NDArray[Any],
        viewer: int,
        gaze: tuple[float, float] | None,
        anchor: CameraAnchor,
    ) -> None:
        """`world` and `entities` are the level's, or a snapshot's. `viewer` is the agent's row."""
        self.camera, self._blocks = _overview_camera(level, entities[viewer], anchor)
        self._entities = entities = entities.copy()
        if self.camera.section:
            entities["id"][entities["y"] >= level.corner[1] + self.camera.section] = 0  # they would float
        if gaze:
            entities["yaw"][viewer], entities["pitch"][viewer] = gaze
        self.world = world = World.from_buffer_copy(world)
        world.blocks, world.entities = self._blocks.ctypes.data, entities.ctypes.data  # type: ignore[assignment]
        world.is_paletted = False


def _overview_camera(level: Level, agent: np.void, anchor: CameraAnchor) -> tuple[Camera, NDArray[np.uint16]]:
    """The camera, and a copy of the blocks without those that would hide the agent."""
    x, y, z, height = (float(agent[part]) for part in ("x", "y", "z", "height"))
    yaw = anchor[3] + _ASIDE
    turn, dip = math.radians(yaw), math.radians(_PITCH)
    back = np.array([math.sin(turn) * math.cos(dip), math.sin(dip), -math.cos(turn) * math.cos(dip)])
    rise = np.array([0, height * 0.6, 0])
    chest, eye = rise + np.array([x, y, z]), rise + anchor[:3] + _DISTANCE * back
    camera = Camera(*eye, yaw, _PITCH, _ZOOM, VIEW_DISTANCE, _DISTANCE)
    back = (eye - chest) / np.linalg.norm(eye - chest)
    blocks, chest = level.blocks.copy(order="K"), chest - level.corner
    feet = math.floor(y + 0.01) - level.corner[1]
    overhead = max(0, feet + math.ceil(height))
    if _is_roofed(level, math.floor(chest[0]), overhead, math.floor(chest[2])):
        blocks[:, overhead:] = AIR
        camera.section = overhead
    _cut_line_of_sight(level, blocks, chest, back, feet + 1)
    return camera, blocks


def is_walled_in(level: Level, agent: Entity) -> bool:
    """Whether the agent's own eyes would show little but the walls of a tunnel or a pit."""
    eyes = agent.x, agent.y + agent.eye_height, agent.z
    x, y, z = (max(0, math.floor(value) - low) for value, low in zip(eyes, level.corner, strict=True))
    around = level.blocks[max(x - 1, 0) : x + 2, y : y + 1, max(z - 1, 0) : z + 2]
    return bool(_state_masks(level.rules)[1][around].sum() >= _WALLS)


@functools.cache
def _state_masks(rules: Rules) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
    """For each state, whether it is part of a tree, and whether it is any other cube."""
    tables, wood = vanilla_tables(), [*rules.block_tag("leaves"), *rules.block_tag("logs")]
    trees = np.isin(as_array(tables.states)["block"], wood)
    return trees, (as_array(tables.flags) & CUBE != 0) & ~trees


def _is_roofed(level: Level, x: int, y: int, z: int) -> bool:
    """Trees do not count as a roof. The walls of a deep shaft do."""
    around = _state_masks(level.rules)[1][level.blocks[max(x - 1, 0) : x + 2, y:, max(z - 1, 0) : z + 2]]
    return bool(around.any(axis=1).all() or around[:, _DEEP:].any(axis=1).sum() >= 6)


def _cut_line_of_sight(
    level: Level,
    blocks: NDArray[np.uint16],
    chest: NDArray[np.float64],
    back: NDArray[np.float64],
    lowest: int,
) -> None:
    """Cuts a wide hole through trees, and a narrow one through other blocks."""
    low = np.clip([int(chest[0]) - _REACH, lowest, int(chest[2]) - _REACH], 0, blocks.shape)
    high = np.clip(chest.astype(int) + _REACH, low, blocks.shape)
    near = blocks[low[0] : high[0], low[1] : high[1], low[2] : high[2]]
    cells = np.argwhere(near)
    offsets = cells + low + 0.5 - chest
    along = offsets @ back
    aside = np.linalg.norm(offsets - np.outer(along, back), axis=1)
    width = np.where(
        _state_masks(level.rules)[0][near[tuple(cells.T)]], np.minimum(1 + 0.6 * along, 2.8), 1.1
    )
    near[tuple(cells[(along > 0.3) & (aside < width)].T)] = AIR
