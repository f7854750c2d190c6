"""`Canvas`, the Python interface for rendering first-person and overview images of a world."""

import ctypes
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gymcraft.jit.structs import as_array
from gymcraft.util.errors import BadInputError
from gymcraft.world.render.buffers import EYE_ZOOM, VIEW_DISTANCE, Camera, ColumnHeights, Frame, Picture
from gymcraft.world.render.frame import draw_frame
from gymcraft.world.render.overview_camera import CameraAnchor, overview_camera
from gymcraft.world.render.textures import vanilla_assets
from gymcraft.world.state.level import Level
from gymcraft.world.state.records import AGENT, World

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
    ) -> None:
        for name, size in (("width", width), ("height", height)):
            if not isinstance(size, int | np.integer) or not MIN_SIZE <= size <= MAX_SIZE:
                raise BadInputError(
                    f"a picture's {name} is a whole number from {MIN_SIZE} to {MAX_SIZE}, not {size!r:.80}"
                )
        self.level = level
        self.rgb: Pixels = _buffer("rgb", rgb, (height, width, 3), np.uint8)
        self.depth: NDArray[np.float32] = _buffer("depth", depth, (height, width), np.float32)
        # NumPy's zeros take no memory until they are written.
        self._columns = np.zeros(level.size[0] * level.size[2] * ctypes.sizeof(ColumnHeights), np.uint8)
        self._frame = np.zeros(ctypes.sizeof(Frame), np.uint8)
        self.frame = Frame.from_buffer(self._frame.data)
        parts = self.rgb, self.depth, self._columns, self._frame
        self.picture = Picture(width, height, *(part.ctypes.data for part in parts))

    def first_person(self, hud: bool = False, gaze: tuple[float, float] | None = None) -> Pixels:
        """From the agent's eyes. `gaze` is a yaw and a pitch in place of the agent's own."""
        agent = self.level.agent
        yaw, pitch = gaze or (agent.yaw, agent.pitch)
        eyes = agent.x, agent.y + agent.eye_height, agent.z
        pixels = self.view(Camera(*eyes, yaw, pitch, EYE_ZOOM, VIEW_DISTANCE))
        if hud:
            from gymcraft.world.render.hud import with_hud  # loads Pillow

            return with_hud(pixels, self.level)
        return pixels

    def overview(self, gaze: tuple[float, float] | None = None, stand: CameraAnchor | None = None) -> Pixels:
        """From above and behind the agent, or behind `stand`. Blocks that hide the agent are cut away."""
        level, agent = self.level, self.level.agent
        camera, blocks = overview_camera(level, stand or (agent.x, agent.y, agent.z, agent.yaw))
        entities = as_array(level.entities)[: level.header.entity_count].copy()
        if camera.section:
            entities["id"][entities["y"] >= level.corner[1] + camera.section] = 0  # they would float
        if gaze:
            entities["yaw"][AGENT], entities["pitch"][AGENT] = gaze
        world = World.from_buffer_copy(level.world)
        world.blocks, world.entities = blocks.ctypes.data, entities.ctypes.data  # type: ignore[assignment]
        return self.view(camera, world)

    def view(self, camera: Camera, world: World | None = None) -> Pixels:
        """From any camera. It recomputes the column heights, since Python may have changed blocks."""
        self.picture.camera, self.picture.stale = camera, True
        draw_frame(world or self.level.world, vanilla_assets(), self.picture)
        self.picture.stale = True
        return self.rgb.copy()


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
