"""`Canvas`, which renders first-person and overview images from Python."""

import ctypes
import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gymcraft.jit.structs import as_array, lazy_zeros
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
from gymcraft.world.render.overview import CameraAnchor, Overview
from gymcraft.world.render.textures import vanilla_assets
from gymcraft.world.state.level import Level
from gymcraft.world.state.records import Entity, World

MIN_SIZE, MAX_SIZE = 8, 2048

Pixels = NDArray[np.uint8]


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
        anchor = anchor or (agent.x, agent.y, agent.z, agent.yaw)
        scene = Overview(level, level.world, level.entity_rows(), self.picture.viewer, gaze, anchor)
        return self.view(scene.camera, scene.world)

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
