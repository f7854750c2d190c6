"""`Canvas`, which renders first-person and overview images from Python, and the overview's camera."""

import ctypes
import functools
import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gymcraft.jit.structs import as_array, lazy_zeros
from gymcraft.rules import Rules
from gymcraft.util.errors import BadInputError
from gymcraft.world.render.block_light import MAX_LIT_CELLS
from gymcraft.world.render.buffers import (
    EYE_ZOOM,
    PATCH,
    VIEW_DISTANCE,
    Camera,
    ColumnHeights,
    Frame,
    LightMap,
    Picture,
)
from gymcraft.world.render.frame import draw_frame
from gymcraft.world.render.textures import vanilla_assets
from gymcraft.world.state.level import Level
from gymcraft.world.state.records import Entity, World
from gymcraft.world.tables.build import vanilla_tables
from gymcraft.world.tables.schema import AIR, CUBE

MIN_SIZE, MAX_SIZE = 8, 2048

Pixels = NDArray[np.uint8]
_PITCH = 42.0
_DISTANCE = 11.0
_ZOOM = 0.42
_ASIDE = 28.0  # degrees, so that the agent does not hide what it faces
_DEEP = 4  # blocks over the head
_REACH = 14  # of the cut along the line of sight


CameraAnchor = tuple[float, float, float, float]  # x, y, z and yaw


class Canvas:
    """Owns all that a `Picture` points to, or borrows `rgb` and `depth`. For one thread at a time."""

    def __init__(
        self,
        level: Level,
        width: int,
        height: int,
        rgb: Pixels | None = None,
        depth: NDArray[np.float32] | None = None,
        player: int = 0,
    ) -> None:
        for name, size in (("width", width), ("height", height)):
            if not isinstance(size, int | np.integer) or not MIN_SIZE <= size <= MAX_SIZE:
                raise BadInputError(
                    f"a picture's {name} is a whole number from {MIN_SIZE} to {MAX_SIZE}, not {size!r:.80}"
                )
        self.level, self.player = level, player  # whose view it shows
        self.rgb: Pixels = _buffer("rgb", rgb, (height, width, 3), np.uint8)
        self.depth: NDArray[np.float32] = _buffer("depth", depth, (height, width), np.float32)
        # NumPy's zeros take no memory until they are written.
        self._columns = np.zeros(level.size[0] * level.size[2] * ctypes.sizeof(ColumnHeights), np.uint8)
        self._air = np.zeros(level.size[0] * level.size[2], np.int32)
        self._is_measured = np.zeros(
            math.ceil(level.size[0] / PATCH) * math.ceil(level.size[2] / PATCH), bool
        )
        self.frame: Frame = lazy_zeros(Frame)
        parts = self.rgb, self.depth, self._columns, self._air, self._is_measured, as_array(self.frame)
        cells = math.prod(level.size)
        self._light = np.zeros(cells, np.uint8), *np.zeros((2, min(cells, MAX_LIT_CELLS)), np.int32)
        light = LightMap(*(part.ctypes.data for part in self._light))
        self.picture = Picture(width, height, *(part.ctypes.data for part in parts), light)

    def first_person(self, hud: bool = False, gaze: tuple[float, float] | None = None) -> Pixels:
        """From the agent's eyes. `gaze` is a yaw and a pitch in place of the agent's own."""
        agent = self._viewer()
        yaw, pitch = gaze or (agent.yaw, agent.pitch)
        eyes = agent.x, agent.y + agent.eye_height, agent.z
        pixels = self.view(Camera(*eyes, yaw, pitch, EYE_ZOOM, VIEW_DISTANCE))
        if hud:
            from gymcraft.world.render.hud import with_hud  # loads Pillow

            return with_hud(pixels, self.level, agent)
        return pixels

    def overview(self, gaze: tuple[float, float] | None = None, anchor: CameraAnchor | None = None) -> Pixels:
        """From above and behind the agent, or behind `anchor`. Blocks that hide the agent are cut away."""
        level, agent = self.level, self._viewer()
        camera, blocks = _overview_camera(level, agent, anchor or (agent.x, agent.y, agent.z, agent.yaw))
        entities = level.entity_rows().copy()
        if camera.section:
            entities["id"][entities["y"] >= level.corner[1] + camera.section] = 0  # they would float
        if gaze:
            entities["yaw"][self.picture.viewer], entities["pitch"][self.picture.viewer] = gaze
        world = World.from_buffer_copy(level.world)
        world.blocks, world.entities = blocks.ctypes.data, entities.ctypes.data  # type: ignore[assignment]
        world.is_paletted = False
        return self.view(camera, world)

    def view(self, camera: Camera, world: World | None = None) -> Pixels:
        """From any camera. It recomputes the column heights, since Python may have changed blocks."""
        self.picture.camera, self.picture.stale = camera, True
        draw_frame(world or self.level.world, vanilla_assets(), self.picture)
        self.picture.stale = True
        return self.rgb.copy()

    def _viewer(self) -> Entity:
        self.picture.viewer = self.level.header.players[self.player].entity
        return self.level.body(self.player)


def _buffer(name: str, given: NDArray[Any] | None, shape: tuple[int, ...], dtype: type) -> NDArray[Any]:
    if given is None:
        return np.zeros(shape, dtype)
    if (
        given.shape != shape
        or given.dtype != dtype
        or not (given.flags.c_contiguous and given.flags.writeable)
    ):
        raise BadInputError(
            f"{name} must be a writable, C-contiguous {dtype.__name__} array of shape {shape}"
        )
    return given


def _overview_camera(level: Level, agent: Entity, anchor: CameraAnchor) -> tuple[Camera, NDArray[np.uint16]]:
    """The camera, and a copy of the blocks without those that would hide the agent."""
    yaw = anchor[3] + _ASIDE
    turn, dip = math.radians(yaw), math.radians(_PITCH)
    back = np.array([math.sin(turn) * math.cos(dip), math.sin(dip), -math.cos(turn) * math.cos(dip)])
    rise = np.array([0, agent.height * 0.6, 0])
    chest, eye = rise + np.array([agent.x, agent.y, agent.z]), rise + anchor[:3] + _DISTANCE * back
    camera = Camera(*eye, yaw, _PITCH, _ZOOM, VIEW_DISTANCE, _DISTANCE)
    back = (eye - chest) / np.linalg.norm(eye - chest)
    blocks, chest = level.blocks.copy(order="K"), chest - level.corner
    feet = math.floor(agent.y + 0.01) - level.corner[1]
    overhead = max(0, feet + math.ceil(agent.height))
    if _is_roofed(level, math.floor(chest[0]), overhead, math.floor(chest[2])):
        blocks[:, overhead:] = AIR
        camera.section = overhead
    _cut_line_of_sight(level, blocks, chest, back, feet + 1)
    return camera, blocks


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
